//! A chain of encounters and rests, played many times with the party's wounds and resources carried over.

use std::{
    collections::BTreeMap,
    fmt::{self, Formatter},
    path::Path,
};

use bevy::prelude::{Entity, default};
use serde::{Deserialize, Serialize};

use crate::{
    data::{
        load::{FileError, Source, read_text},
        schema::{Ability, Rest},
    },
    rules::{
        access::ask,
        arena::Clock,
        creature::{CreatureName, Health, Identity, Life, Reserves, Roster, Stats, read},
        repertoire,
    },
    session::{
        Refusal, Request, Session,
        replay::{play_out, stage},
        request::Use,
    },
    sim::{
        Cast, Scenario, Watch,
        lineup::{caveats, listed, unknown_players},
        table::write_rows,
        words::percent,
    },
    units::{Amount, CreatureId, Id, Ticks, fold, printable_line},
    view::words::count,
};

const VERSION: u32 = 1;
const MOST_STEPS: usize = 100;
/// Between encounters. It outlasts the spells of one fight.
const PAUSE: Ticks = Ticks(Ticks::HOUR.0 / 6);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    version: u32,
    /// Unset, the players of the first encounter.
    #[serde(default)]
    party: Option<String>,
    day: Vec<String>,
}

enum Step {
    Fight(Scenario),
    Rest(Rest),
}

/// How an encounter ends for the party.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Won,
    /// It has fled, or could not end the fight.
    Withdrew,
    Felled,
}

pub struct Day {
    party: Scenario,
    steps: Vec<(String, Step)>,
    caveats: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct DayReport {
    pub seed: u64,
    pub days: u64,
    pub steps: Vec<StepReport>,
    /// What a reader should know before trusting the figures.
    pub caveats: Vec<String>,
}

/// Shares of all days, and then means over the days on which the party came through this step.
#[derive(Clone, Debug, Default, Serialize)]
pub struct StepReport {
    pub name: String,
    pub comes_through: f64,
    /// By the end of this step. A defeat counts.
    pub someone_dead: f64,
    pub hp_left: f64,
    pub slots_left: f64,
}

/// Sums over days, for one step.
#[derive(Clone, Copy, Default)]
struct Count {
    through: u64,
    deadly: u64,
    hp: Amount,
    max_hp: Amount,
    slots: u64,
}

impl Day {
    /// Whether a file is meant as one, however faulty.
    pub fn is_in(path: &Path) -> bool {
        read_text(path)
            .and_then(|text| Source::parse(&text, path))
            .is_ok_and(|source| source.root.field("day").is_some())
    }

    /// `open` opens each file that the day names.
    pub fn read(path: &Path, open: impl Fn(&Path) -> Result<Session, Refusal>) -> Result<Self, Refusal> {
        let source = Source::parse(&read_text(path)?, path)?;
        let file: File = source.read(&source.root)?;
        let fault = |cause: String| Refusal::from(FileError::new(path, cause));
        if file.version > VERSION {
            return Err(fault(format!("its format is version {}; this program reads {VERSION}", file.version)));
        } else if file.day.len() > MOST_STEPS {
            return Err(fault(format!("it is past the limit of {MOST_STEPS} steps")));
        }
        let open = |name: &str| open(&path.with_file_name(name));
        let step = |name: &String| {
            let step = match fold(name).as_str() {
                "short_rest" => Step::Rest(Rest::Short),
                "long_rest" => Step::Rest(Rest::Long),
                _ => match open(name)? {
                    session if session.of_arena::<Clock>().is_realtime() => {
                        return Err(fault(format!("{name} is on the real-time clock")));
                    }
                    mut session => {
                        // Or a party that the encounter gives no places would stand on one spot.
                        session.execute_quietly(Request::Set(arena_field("rules.auto_place"), "true".into()))?;
                        Step::Fight(Scenario::of(&session))
                    }
                },
            };
            Ok((name.clone(), step))
        };
        let steps: Vec<_> = file.day.iter().map(step).collect::<Result<_, Refusal>>()?;
        let fights = || {
            steps
                .iter()
                .filter_map(|(name, step)| if let Step::Fight(fight) = step { Some((name, fight)) } else { None })
        };
        let (_, first) = fights().next().ok_or_else(|| fault("it has no encounter".into()))?;
        let has_own_party = file.party.is_some();
        let party =
            file.party.map_or_else(|| Ok(first.clone()), |name| open(&name).map(|session| Scenario::of(&session)))?;
        let names = |fight: &Scenario| {
            let session = fight.session();
            players(&session)
                .iter()
                .map(|(_, who)| read::<CreatureName>(session.world(), *who).to_string())
                .collect::<Vec<_>>()
        };
        let members = names(&party);
        if members.is_empty() {
            return Err(fault("it has no players. Name a file with them as `party`".into()));
        }
        let is_for_others = |own: Vec<String>| !own.is_empty() && !own.iter().any(|name| members.contains(name));
        if let Some((name, _)) = fights().find(|(_, fight)| is_for_others(names(fight))) {
            return Err(fault(format!("{name} has other players than the day's party")));
        }
        let (company, mut all) = (party.session().company(), Vec::from_iter(left_behind(&party, has_own_party)));
        for (name, fight) in fights() {
            let mut session = fight.session();
            session.receive(&company);
            let cast = Cast::of(&Scenario::of(&session));
            if let Some(reason) = unknown_players(&cast) {
                return Err(Refusal::new(reason));
            }
            let new: Vec<_> = caveats(&cast).into_iter().map(|caveat| format!("{name}: {caveat}")).collect();
            all.retain(|old| !new.contains(old));
            all.extend(new);
        }
        Ok(Self { party, steps, caveats: all })
    }

    pub fn play(&self, seed: u64, days: u64, threads: usize, watch: Watch) -> Result<DayReport, Refusal> {
        let share = |first: usize| {
            let (mut counts, mut played) = (vec![Count::default(); self.steps.len()], 0);
            for number in (first as u64..days).step_by(threads).take_while(|_| !watch.is_stopped()) {
                self.play_one(seed, number, &mut counts)?;
                played += 1;
                (watch.played)(1);
            }
            Ok::<_, Refusal>((counts, played))
        };
        let parts = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..threads).map(|first| scope.spawn(move || share(first))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect::<Result<Vec<_>, _>>()
        })?;
        let days: u64 = parts.iter().map(|(_, played)| played).sum();
        let report = |(index, (name, _)): (usize, &(String, Step))| {
            let sum = |figure: fn(&Count) -> f64| parts.iter().map(|(counts, _)| figure(&counts[index])).sum::<f64>();
            let through = sum(|count| count.through as f64);
            StepReport {
                name: name.clone(),
                comes_through: through / days.max(1) as f64,
                someone_dead: sum(|count| count.deadly as f64) / days.max(1) as f64,
                hp_left: sum(|count| count.hp as f64) / sum(|count| count.max_hp as f64).max(1.0),
                slots_left: sum(|count| count.slots as f64) / through.max(1.0),
            }
        };
        let steps = self.steps.iter().enumerate().map(report).collect();
        Ok(DayReport { seed, days, steps, caveats: self.caveats.clone() })
    }

    fn play_one(&self, seed: u64, number: u64, counts: &mut [Count]) -> Result<(), Refusal> {
        let (mut session, mut spent_dice, mut ending) = (self.party.session(), BTreeMap::new(), Ending::Won);
        for (index, ((_, step), count)) in self.steps.iter().zip(counts).enumerate() {
            match step {
                _ if ending != Ending::Won => {}
                Step::Fight(fight) => {
                    let company = session.company();
                    session = fight.session();
                    session.receive(&company);
                    ending = fight_out(&mut session, seed, number * MOST_STEPS as u64 + index as u64)?;
                }
                Step::Rest(length) => rest(&mut session, *length, &mut spent_dice)?,
            }
            let (world, party) = (session.world(), players(&session));
            let is_dead = |(_, who): &(CreatureId, Entity)| *read::<Life>(world, *who) == Life::Dead;
            count.deadly += u64::from(ending == Ending::Felled || party.iter().any(is_dead));
            count.through += u64::from(ending == Ending::Won);
            for (_, who) in party.into_iter().filter(|_| ending == Ending::Won) {
                let (hp, max_hp) = world.get::<Health>(who).map_or((0, 0), |health| (health.current(), health.max()));
                (count.hp, count.max_hp) = (count.hp + hp, count.max_hp + max_hp);
                count.slots += u64::from(read::<Reserves>(world, who).slots_left());
            }
        }
        Ok(())
    }
}

fn players(session: &Session) -> Vec<(CreatureId, Entity)> {
    let members = session.of_arena::<Roster>().members().iter().copied();
    members.filter(|(_, who)| read::<Identity>(session.world(), *who).is_player()).collect()
}

fn arena_field(path: &str) -> crate::session::Path {
    crate::session::Path::Arena(path.into())
}

/// Only players go on from one fight to the next. Those of the first encounter's side at least take part in that.
fn left_behind(party: &Scenario, has_own_file: bool) -> Option<String> {
    let cast = Cast::of(party);
    let side = cast.fighters.iter().find(|fighter| fighter.is_player)?.side;
    let allies = cast.fighters.iter().filter(|fighter| fighter.side == side && !fighter.is_player);
    let names: Vec<_> = allies.map(|ally| &ally.name).collect();
    let fights = if has_own_file { "any fight" } else { "a later fight" };
    (!names.is_empty())
        .then(|| format!("Only players come along, so {} must be in the file of {fights} to join it.", listed(&names)))
}

/// Plays an encounter out. After a win the fallen are brought round with 1 HP, and a while passes.
fn fight_out(session: &mut Session, seed: u64, number: u64) -> Result<Ending, Refusal> {
    session.rig(|world, arena| {
        stage(world, arena);
        play_out(world, arena, seed, number, super::hardness::MAX_ROUNDS);
    });
    let party = players(session);
    let with_life = |life: Life| -> Vec<_> {
        party.iter().filter(|(_, who)| *read::<Life>(session.world(), *who) == life).map(|(id, _)| *id).collect()
    };
    let foes_stand = ask(session.world(), session.arena(), |fight| {
        let is_a_foe = |who: Entity| party.iter().all(|(_, player)| !fight.are_friends(*player, who));
        fight.roster.entities().any(|who| *fight.life(who) == Life::Alive && fight.is_fighter(who) && is_a_foe(who))
    });
    if with_life(Life::Alive).is_empty() {
        return Ok(Ending::Felled);
    } else if foes_stand {
        return Ok(Ending::Withdrew);
    }
    let mut after: Vec<_> =
        [Life::Unconscious, Life::Stable].into_iter().flat_map(with_life).map(|id| Request::AdjustHp(id, 1)).collect();
    let clock = |kind: &str| Request::Set(arena_field("encounter.clock"), kind.into());
    after.extend([Request::End, clock("realtime"), Request::Wait(PAUSE), clock("turns")]);
    session.execute_quietly(Request::Batch(after)).map(|_| Ending::Won)
}

/// In a short rest each character spends hit dice, at their mean, for as long as a whole one is of use. Then it takes
/// its actions that are for a rest.
fn rest(session: &mut Session, length: Rest, spent_dice: &mut BTreeMap<String, u32>) -> Result<(), Refusal> {
    let (world, mut requests) = (session.world(), vec![Request::Rest(length)]);
    for (id, who) in players(session).into_iter().filter(|(_, who)| *read::<Life>(world, *who) == Life::Alive) {
        let (stats, spent) =
            (read::<Stats>(world, who), spent_dice.entry(read::<CreatureName>(world, who).to_string()).or_default());
        let class = read::<Identity>(world, who).class.and_then(|id| session.defs().get(|all| &all.classes, id));
        let (level, sides) = (stats.level.unwrap_or(1), class.map_or(8, |class| class.hit_die));
        if length == Rest::Long {
            *spent = spent.saturating_sub((level / 2).max(1));
            continue;
        }
        let each = (Amount::from(sides / 2 + 1)
            + Amount::from(Ability::modifier(stats.abilities[Ability::Con as usize])))
        .max(1);
        let missing = world.get::<Health>(who).map_or(0, |health| health.max() - health.current());
        let dice = (missing / each).min(level.saturating_sub(*spent).into());
        *spent += dice as u32;
        requests.extend((dice > 0).then_some(Request::AdjustHp(id, dice * each)));
    }
    session.execute_quietly(Request::Batch(requests))?;
    for (user, who) in players(session) {
        let known = ask(session.world(), session.arena(), |fight| repertoire::all_of(fight, who));
        for action in known.iter().filter(|action| action.has_tag(Id::new("resting"))).map(|action| action.id) {
            // One that is spent, or not due, is refused and changes nothing.
            _ = session.execute_quietly(Request::Use(Use { user, action, ..default() }));
        }
    }
    Ok(())
}

impl fmt::Display for DayReport {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{}, seed {}", count(self.days, "day"), self.seed)?;
        let mut rows = vec![["After", "Still going", "Someone dead", "HP left", "Slots left"].map(String::from).into()];
        for step in &self.steps {
            let [through, dead, hp] =
                [step.comes_through, step.someone_dead, step.hp_left].map(|rate| percent(rate, 1));
            rows.push(vec![step.name.clone(), through, dead, hp, format!("{:.1}", step.slots_left)]);
        }
        write_rows(out, &rows, 1)?;
        writeln!(out, "HP and slots are means over the days on which the party is still going.")?;
        self.caveats.iter().try_for_each(|caveat| writeln!(out, "{}", printable_line(caveat)))
    }
}
