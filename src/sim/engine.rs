//! One thread's worker: many copies of a fight in one world, played side by side and reset in place.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use bevy::{ecs::change_detection::Tick, prelude::*};

use super::Scenario;
use crate::{
    ai::Moves,
    data::{lookup::Libraries, schema::ActionDef},
    rules::{
        access::{self, ask, with_resolvers},
        arena::{Arena, Listeners, Timed},
        creature::{Combatant, DefaultArena, Health, Life, MANA, Reserves, Roster, STAMINA, Tally, read},
        drive,
        journal::{Journal, Sighting},
        registry::{Registry, Reset, Slot},
    },
    session::{
        build_world,
        history::{Record, Subject},
        replay::begin,
        save::FOREIGN_KEY,
    },
    units::{CreatureId, Id, Point, Ticks},
};

/// Enough creatures to spread each schedule pass over, and few enough to stay in the processor's cache.
const CREATURES_AT_ONCE: usize = 400;

/// Who takes part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cast {
    pub sides: Vec<Id>,
    pub fighters: Vec<Fighter>,
    pub realtime: bool,
    pub uses_map: bool,
    /// Players who take part, and are no fighters because they have no HP.
    pub players_without_hp: Vec<String>,
    /// The same for others who could strike a blow.
    pub others_without_hp: Vec<String>,
    /// The actions that a designer would want to hear of, if nobody ever used them.
    pub designed: BTreeMap<Id, String>,
}

impl Cast {
    pub fn of(scenario: &Scenario) -> Self {
        let staged = scenario.staged();
        ask(staged.world(), staged.arena(), cast_of)
    }

    /// Whether it is no player, on a side that has some.
    pub fn only_helps(&self, fighter: &Fighter) -> bool {
        !fighter.is_player && self.fighters.iter().any(|other| other.is_player && other.side == fighter.side)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fighter {
    pub id: CreatureId,
    pub name: String,
    /// An index into [`Cast::sides`].
    pub side: usize,
    pub is_player: bool,
    pub is_dead: bool,
    pub spot: Point,
    pub health: Health,
    /// The spell slots that it has left.
    pub slots: u32,
    pub can_attack: bool,
    pub has_an_area: bool,
    /// Its actions that cost more than it can ever have, each with that cost.
    pub unaffordable: Vec<String>,
    /// What it has that the autopilot does not play.
    pub unmodelled: Vec<String>,
}

/// How one fight went.
pub struct Fight<'a> {
    pub number: u64,
    /// An index into [`Cast::sides`]. Unset, it was a draw.
    pub winner: Option<usize>,
    /// The round in which it ended. In real time, the rounds of six seconds that it took.
    pub rounds: u32,
    /// The time that it took.
    pub time: Ticks,
    /// By [`Cast::fighters`].
    pub fates: &'a [Fate],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fate {
    pub tally: Tally,
    pub dead: bool,
    /// It ended the fight above 0 HP.
    pub standing: bool,
    /// How many HP and spell slots it has fewer than at the start.
    pub hp_lost: u64,
    pub slots_spent: u32,
}

type Ending = (&'static Life, &'static Tally, &'static Health, Option<&'static Reserves>);

impl Fate {
    fn of(fighter: &Fighter, ending: Option<(&Life, &Tally, &Health, Option<&Reserves>)>) -> Self {
        let (life, tally) = ending.map_or((Life::Dead, Tally::default()), |(life, tally, ..)| (*life, *tally));
        let (hp, slots) = ending.map_or((0, fighter.slots), |(.., health, reserves)| {
            (health.current(), reserves.map_or(0, Reserves::slots_left))
        });
        let (standing, was_down) = (life == Life::Alive, fighter.health.current() == 0 && !fighter.is_dead);
        Self {
            tally: Tally { fell: tally.fell || (!standing && !was_down), ..tally },
            dead: life == Life::Dead,
            standing,
            hp_lost: (fighter.health.current() - hp).max(0).unsigned_abs(),
            slots_spent: fighter.slots.saturating_sub(slots),
        }
    }
}

/// Where an arena has come to.
#[derive(Clone, Copy, Default)]
struct Standing {
    winner: Option<usize>,
    round: u32,
    time: Ticks,
}

impl Standing {
    /// The summoned count too, so a side can win with none of its fighters left.
    fn of(fight: &access::Fight, cast: &Cast) -> Self {
        let standing = fight.roster.entities().filter(|who| *fight.life(*who) == Life::Alive && fight.is_fighter(*who));
        let mut sides = standing.map(|who| fight.identity(who).side());
        let winner = sides.next().filter(|first| sides.all(|side| side == *first));
        let winner = winner.and_then(|winner| cast.sides.iter().position(|side| *side == winner));
        Self { winner, round: fight.order.round, time: fight.clock.time }
    }
}

pub struct Engine {
    world: World,
    arenas: Vec<Entity>,
    /// How many creatures an arena starts with. Any more have been summoned.
    headcount: usize,
    slots: Vec<(Reset, Slot)>,
    /// Those that a fight starts with. They only grow, and would make each fight slower than the last.
    indices: (Listeners, Timed),
    fates: QueryState<Ending>,
    /// What is left of [`Cast::designed`] after the fights so far.
    unused: BTreeMap<Id, String>,
    /// By entity index: what each arena and creature starts a fight with.
    starts: Vec<Option<(Entity, Record)>>,
    /// What was written after this tick has to be reset.
    since: Tick,
    cast: Cast,
    start_time: Ticks,
    /// The round in which a fight on the turn clock is called a draw.
    last_round: u32,
    max_rounds: u32,
}

impl Engine {
    pub fn new(scenario: &Scenario, max_rounds: u32, expected_fights: u64) -> Self {
        let staged = scenario.staged();
        let mut world = build_world(staged.setup());
        world.insert_resource(staged.world().resource::<Libraries>().clone());
        let slots = world.resource::<Registry>().slots.clone();
        let width = (CREATURES_AT_ONCE / staged.snapshot().len())
            .min(usize::try_from(expected_fights).unwrap_or(usize::MAX))
            .max(1);
        // Arenas, and then creatures, are spawned in a row, which makes them quickest to find.
        let unused = world.resource::<DefaultArena>().0;
        world.entity_mut(unused).clear();
        let arenas: Vec<_> = (0..width)
            .map(|_| world.spawn((Arena, Journal { muted: true, sightings: Some(Vec::new()), ..default() })).id())
            .collect();
        let mut starts = Vec::new();
        for &arena in &arenas {
            for (subject, record) in staged.snapshot() {
                let mut entity = match subject {
                    Subject::Creature(id) => world.spawn(Combatant::returning(arena, *id)),
                    Subject::Arena => world.entity_mut(arena),
                };
                slots
                    .iter()
                    .zip(record.iter())
                    .filter(|(_, value)| value.is_some())
                    .for_each(|(slot, value)| (slot.restore)(&mut entity, value));
                let index = entity.id().index_u32() as usize;
                starts.resize(starts.len().max(index + 1), None);
                starts[index] = Some((entity.id(), record.clone()));
            }
        }
        drive::notice_changes(&mut world);
        crate::ai::share_moves(&mut world, &arenas);
        let (cast, start_time, round) =
            ask(&world, arenas[0], |fight| (cast_of(fight), fight.clock.time, fight.order.round));
        let mut engine = Self {
            unused: cast.designed.clone(),
            fates: world.query(),
            slots: slots.into_iter().map(|slot| ((slot.reset)(&mut world), slot)).collect(),
            indices: (read::<Listeners>(&world, arenas[0]).clone(), read::<Timed>(&world, arenas[0]).clone()),
            since: world.increment_change_tick(),
            world,
            headcount: staged.snapshot().len() - 1,
            arenas,
            starts,
            cast,
            start_time,
            last_round: round.max(1).saturating_add(max_rounds) - 1,
            max_rounds,
        };
        engine.note_uses();
        engine
    }

    /// The titles of the designed actions that nobody has used in any of its fights.
    pub fn unused(&self) -> BTreeSet<String> {
        self.unused.values().cloned().collect()
    }

    /// Sightings cost time, so they stop once every action has been seen.
    fn note_uses(&mut self) {
        for arena in &self.arenas {
            let Some(mut journal) = self.world.get_mut::<Journal>(*arena) else { continue };
            for sighting in journal.sightings.take().into_iter().flatten() {
                if let Sighting::Acted { action, .. } = sighting {
                    self.unused.remove(&action);
                }
            }
            journal.sightings = (!self.unused.is_empty()).then(Vec::new);
        }
    }

    pub fn cast(&self) -> &Cast {
        &self.cast
    }

    /// How many fights it plays at once.
    pub fn width(&self) -> u64 {
        self.arenas.len() as u64
    }

    #[cfg(test)]
    pub fn play(&mut self, seed: u64, fights: Range<u64>, report: impl FnMut(&Fight)) {
        self.play_while(seed, fights, || true, report);
    }

    /// Plays these fights, and reports them in order. A fight depends on the seed and its number alone.
    /// False if `goes_on` stopped them half way; the engine must then play no more.
    pub fn play_while(
        &mut self,
        seed: u64,
        fights: Range<u64>,
        mut goes_on: impl FnMut() -> bool,
        mut report: impl FnMut(&Fight),
    ) -> bool {
        let mut fates = vec![Fate::default(); self.cast.fighters.len()];
        let mut standings = vec![Standing::default(); self.arenas.len()];
        for first in fights.clone().step_by(self.arenas.len()) {
            let arenas = &self.arenas[..self.arenas.len().min((fights.end - first).try_into().unwrap_or(usize::MAX))];
            for (number, arena) in (first..).zip(arenas) {
                begin(&mut self.world, *arena, seed, number, self.max_rounds);
            }
            if !drive::settle_while(&mut self.world, arenas, &mut |_| goes_on()) {
                return false;
            }
            with_resolvers(&mut self.world, |fights, _| {
                for (standing, arena) in standings.iter_mut().zip(arenas) {
                    *standing = Standing::of(&fights.get(*arena), &self.cast);
                }
            });
            self.fates.update_archetypes(&self.world);
            for ((number, arena), standing) in (first..).zip(arenas).zip(&standings) {
                let roster = read::<Roster>(&self.world, *arena);
                for (fate, fighter) in fates.iter_mut().zip(&self.cast.fighters) {
                    let own = roster.entity(fighter.id).and_then(|who| self.fates.get_manual(&self.world, who).ok());
                    *fate = Fate::of(fighter, own);
                }
                let time = standing.time - self.start_time;
                let rounds = match self.cast.realtime {
                    true => time.rounds().try_into().unwrap_or(u32::MAX),
                    false => standing.round.min(self.last_round),
                };
                report(&Fight { number, winner: standing.winner, rounds, time, fates: &fates });
            }
            self.note_uses();
            self.reset();
        }
        true
    }

    fn reset(&mut self) {
        for &arena in &self.arenas {
            // Ids only grow, and nobody leaves a simulation, so the summoned are last on the roster.
            let summoned: Vec<_> = read::<Roster>(&self.world, arena).entities().skip(self.headcount).collect();
            summoned.into_iter().rev().for_each(|who| _ = self.world.despawn(who));
            self.world.entity_mut(arena).insert(self.indices.clone());
        }
        let start_of =
            |entity: Entity| self.starts.get(entity.index_u32() as usize)?.as_ref().map(|(_, record)| record);
        let mut is_a_plugins = false;
        for (index, (reset, slot)) in self.slots.iter_mut().enumerate() {
            reset(&mut self.world, self.since, &|entity| start_of(entity).map(|record| &record[index]));
            // The rules never take a component away, but another crate's step may take its own.
            for (entity, record) in self.starts.iter().flatten().take(if is_a_plugins { usize::MAX } else { 0 }) {
                if let (Ok(mut entity), Some(_)) = (self.world.get_entity_mut(*entity), &record[index]) {
                    (slot.restore)(&mut entity, &record[index]);
                }
            }
            is_a_plugins |= slot.key == FOREIGN_KEY;
        }
        drive::notice_changes(&mut self.world);
        // Or the record of removed components would grow with every fight.
        self.world.clear_trackers();
        self.since = self.world.increment_change_tick();
    }
}

fn cast_of(fight: &access::Fight) -> Cast {
    let mut cast = Cast { realtime: fight.clock.is_realtime(), uses_map: fight.rules.map, ..default() };
    for who in fight.roster.entities().filter(|who| fight.is_fighter(*who)) {
        let (identity, moves) = (fight.identity(who), Moves::of(fight, who));
        let side = cast.sides.iter().position(|side| *side == identity.side()).unwrap_or_else(|| {
            cast.sides.push(identity.side());
            cast.sides.len() - 1
        });
        cast.fighters.push(Fighter {
            id: fight.id(who),
            name: fight.name(who).to_string(),
            side,
            is_player: identity.is_player(),
            is_dead: fight.is_dead(who),
            spot: fight.spot(who),
            health: fight.health(who).copied().unwrap_or(Health::new(1)),
            slots: fight.reserves(who).slots_left(),
            can_attack: moves.can_harm(),
            has_an_area: moves.blast.is_some(),
            unaffordable: unaffordable(fight, who),
            unmodelled: moves.unmodelled,
        });
        cast.designed.extend(designed(fight, who).map(|action| (action.id, action.title())));
    }
    for who in fight.roster.entities().filter(|who| fight.takes_part(*who) && !fight.is_fighter(*who)) {
        let (identity, name) = (fight.identity(who), fight.name(who).to_string());
        if identity.is_player() {
            cast.players_without_hp.push(name);
        } else if identity.kind.holds_a_side() && fight.health(who).is_none() && Moves::of(fight, who).can_harm() {
            cast.others_without_hp.push(name);
        }
    }
    cast
}

/// In real time every action is part of a design. At a table only those are that the encounter itself defines.
fn designed<'a>(fight: &'a access::Fight, who: Entity) -> impl Iterator<Item = &'a Arc<ActionDef>> {
    let (own, is_realtime) = (fight.defs.layers().next(), fight.clock.is_realtime());
    let is_own_creature = own.zip(fight.identity(who).origin).is_some_and(|(own, id)| own.bestiary.contains_key(&id));
    let known = fight
        .knowledge(who)
        .knows
        .iter()
        .filter(move |id| is_realtime || own.is_some_and(|own| own.actions.contains_key(id)));
    let arms = fight.arms(who).actions.iter().filter(move |_| is_realtime || is_own_creature);
    let all = known.filter_map(|id| fight.defs.get(|all| &all.actions, *id)).chain(arms);
    all.filter(|action| action.is_playable() && action.sequence.is_empty() && !action.is_flavour() && !action.is_walk())
}

fn unaffordable(fight: &access::Fight, who: Entity) -> Vec<String> {
    let most = |what: Id| match what {
        pool if pool == STAMINA => fight.pools(who).stamina.max(),
        pool if pool == MANA => fight.pools(who).mana.max(),
        item => fight.holding(who, item),
    };
    let known = fight.knowledge(who).knows.iter().filter_map(|id| fight.defs.get(|all| &all.actions, *id));
    let too_dear = |action: &Arc<ActionDef>| {
        let (what, cost) = action.cost.iter().find(|(what, cost)| most(**what) < **cost)?;
        Some(format!("{} ({cost} {what})", action.title()))
    };
    known.chain(&fight.arms(who).actions).filter_map(too_dear).collect()
}
