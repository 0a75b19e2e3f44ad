//! A chain of encounters and rests, played many times with the party's wounds and resources carried over.

use std::{
    collections::BTreeMap,
    fmt::{self, Formatter},
    path::Path,
};

use bevy::prelude::Entity;
use serde::{Deserialize, Serialize};

use crate::{
    data::{
        load::{FileError, Source, read_text},
        schema::{Ability, Rest},
    },
    rules::{
        arena::Clock,
        creature::{CreatureName, Health, Identity, Life, Reserves, Roster, Stats, read},
    },
    session::{
        Refusal, Request, Session,
        replay::{play_out, stage},
    },
    sim::{Scenario, Watch, table::write_rows, words::percent},
    units::{Amount, CreatureId, Ticks, fold},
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

pub struct Day {
    party: Scenario,
    steps: Vec<(String, Step)>,
}

#[derive(Debug, Serialize)]
pub struct DayReport {
    pub seed: u64,
    pub days: u64,
    pub steps: Vec<StepReport>,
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
                    session => Step::Fight(Scenario::of(&session)),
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
        match fights().find(|(_, fight)| is_for_others(names(fight))) {
            Some((name, _)) => Err(fault(format!("{name} has other players than the day's party"))),
            None => Ok(Self { party, steps }),
        }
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
        Ok(DayReport { seed, days, steps: self.steps.iter().enumerate().map(report).collect() })
    }

    fn play_one(&self, seed: u64, number: u64, counts: &mut [Count]) -> Result<(), Refusal> {
        let (mut session, mut spent_dice, mut is_defeated) = (self.party.session(), BTreeMap::new(), false);
        for (index, ((_, step), count)) in self.steps.iter().zip(counts).enumerate() {
            match step {
                _ if is_defeated => {}
                Step::Fight(fight) => {
                    let company = session.company();
                    session = fight.session();
                    session.receive(&company);
                    is_defeated = !win(&mut session, seed, number * MOST_STEPS as u64 + index as u64)?;
                }
                Step::Rest(length) => rest(&mut session, *length, &mut spent_dice)?,
            }
            let (world, party) = (session.world(), players(&session));
            count.deadly +=
                u64::from(is_defeated || party.iter().any(|(_, who)| *read::<Life>(world, *who) == Life::Dead));
            count.through += u64::from(!is_defeated);
            for (_, who) in party.into_iter().filter(|_| !is_defeated) {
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

/// Plays an encounter out. If a player still stands, the fallen are brought round with 1 HP, and a while passes.
fn win(session: &mut Session, seed: u64, number: u64) -> Result<bool, Refusal> {
    session.rig(|world, arena| {
        stage(world, arena);
        play_out(world, arena, seed, number, super::hardness::MAX_ROUNDS);
    });
    let with_life = |life: Life| -> Vec<_> {
        players(session)
            .into_iter()
            .filter(|(_, who)| *read::<Life>(session.world(), *who) == life)
            .map(|(id, _)| id)
            .collect()
    };
    if with_life(Life::Alive).is_empty() {
        return Ok(false);
    }
    let mut after: Vec<_> =
        [Life::Unconscious, Life::Stable].into_iter().flat_map(with_life).map(|id| Request::AdjustHp(id, 1)).collect();
    let clock = |kind: &str| Request::Set(crate::session::Path::Arena("encounter.clock".into()), kind.into());
    after.extend([Request::End, clock("realtime"), Request::Wait(PAUSE), clock("turns")]);
    session.execute_quietly(Request::Batch(after)).map(|_| true)
}

/// In a short rest each character spends hit dice, at their mean, for as long as a whole one is of use.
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
    session.execute_quietly(Request::Batch(requests)).map(drop)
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
        writeln!(out, "HP and slots are means over the days on which the party is still going.")
    }
}
