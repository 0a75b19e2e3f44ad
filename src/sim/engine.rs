//! One thread's worker: many copies of a fight in one world, played side by side and reset in place.

use std::{ops::Range, sync::Arc};

use bevy::{ecs::change_detection::Tick, prelude::*};

use super::Scenario;
use crate::{
    data::{lookup::Libraries, schema::ActionDef},
    rules::{
        Arena, Board, Combatant, DefaultArena, Drills, Journal, Life, Limit, MANA, STAMINA, SideIndex, Tally,
        refresh_moves,
        registry::{Registry, Slot},
        run_arenas, settle, with_board, with_boards,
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
const CREATURES_AT_ONCE: usize = 1100;

/// Who takes part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cast {
    pub sides: Vec<Id>,
    pub fighters: Vec<Fighter>,
    pub realtime: bool,
    pub uses_map: bool,
    /// Players who take part, and are no fighters because they have no HP.
    pub players_without_hp: Vec<String>,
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
    pub can_attack: bool,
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
}

pub struct Engine {
    world: World,
    arenas: Vec<Entity>,
    /// By arena: who takes the field, once that is known to be the same in every fight.
    openings: Vec<SideIndex>,
    slots: Vec<Slot>,
    /// By entity index: what each arena and creature starts a fight with.
    starts: Vec<Option<(Entity, Record)>>,
    /// What was written after this tick has to be reset.
    since: Tick,
    cast: Cast,
    start_time: Ticks,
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
        let arenas: Vec<_> =
            (0..width).map(|_| world.spawn((Arena, Journal { muted: true, ..default() })).id()).collect();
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
        settle(&mut world);
        refresh_moves(&mut world);
        let drills = with_board(&mut world, arenas[0], Drills::of).unwrap_or_default();
        world.insert_resource(drills);
        let (cast, start_time) =
            with_board(&mut world, arenas[0], |board| (cast_of(board), board.clock.time)).unwrap_or_default();
        Self {
            since: world.increment_change_tick(),
            world,
            openings: arenas.iter().map(|_| SideIndex::default()).collect(),
            arenas,
            slots,
            starts,
            cast,
            start_time,
            max_rounds,
        }
    }

    pub fn cast(&self) -> &Cast {
        &self.cast
    }

    /// How many fights it plays at once.
    pub fn width(&self) -> u64 {
        self.arenas.len() as u64
    }

    /// Plays these fights, and reports them in order. A fight depends on the seed and its number alone.
    pub fn play(&mut self, seed: u64, fights: Range<u64>, mut report: impl FnMut(&Fight)) {
        let mut fates = vec![Fate::default(); self.cast.fighters.len()];
        for first in fights.clone().step_by(self.arenas.len()) {
            let batch = || (first..fights.end).zip(&self.arenas);
            with_boards(&mut self.world, |boards| {
                for ((number, arena), opening) in batch().zip(&mut self.openings) {
                    let Some(mut board) = boards.enter(*arena) else { continue };
                    begin(&mut board, seed, number, self.max_rounds);
                    // Only in a calm arena can nothing have happened to anyone yet.
                    if opening.calm {
                        board.autopilot.muster.copy_from(opening);
                    } else if board.muster().calm {
                        opening.copy_from(board.muster());
                    }
                }
            });
            run_arenas(&mut self.world, self.cast.realtime);
            with_boards(&mut self.world, |boards| {
                for (number, arena) in batch() {
                    if let Some(mut board) = boards.enter(*arena) {
                        report(&outcome(&mut board, &self.cast, self.start_time, number, &mut fates));
                    }
                }
            });
            self.reset();
        }
    }

    fn reset(&mut self) {
        let start_of =
            |entity: Entity| self.starts.get(entity.index_u32() as usize)?.as_ref().map(|(_, record)| record);
        let mut is_a_plugins = false;
        for (index, slot) in self.slots.iter().enumerate() {
            (slot.reset)(&mut self.world, self.since, &|entity| start_of(entity).map(|record| &record[index]));
            // The rules never take a component away, but another crate's step may take its own.
            for (entity, record) in self.starts.iter().flatten().take(if is_a_plugins { usize::MAX } else { 0 }) {
                if let (Ok(mut entity), Some(_)) = (self.world.get_entity_mut(*entity), &record[index]) {
                    (slot.restore)(&mut entity, &record[index]);
                }
            }
            is_a_plugins |= slot.key == FOREIGN_KEY;
        }
        // Or the record of removed components would grow with every fight.
        self.world.clear_trackers();
        self.since = self.world.increment_change_tick();
    }
}

fn cast_of(board: &mut Board) -> Cast {
    let mut cast = Cast { realtime: board.clock.is_realtime(), uses_map: board.rules.map, ..default() };
    for who in board.roster.entities().filter(|who| board.is_fighter(*who)) {
        let (identity, moves) = (board.identity(who), board.moves(who));
        let side = cast.sides.iter().position(|side| *side == identity.side()).unwrap_or_else(|| {
            cast.sides.push(identity.side());
            cast.sides.len() - 1
        });
        cast.fighters.push(Fighter {
            id: board.id(who),
            name: board.name(who).to_string(),
            side,
            is_player: identity.is_player(),
            is_dead: board.is_dead(who),
            spot: board.spot(who),
            can_attack: moves.can_harm(),
            unaffordable: unaffordable(board, who),
            unmodelled: moves.unmodelled.clone(),
        });
    }
    let others = board.roster.entities().filter(|who| board.takes_part(*who) && !board.is_fighter(*who));
    let players = others.filter(|who| board.identity(*who).is_player());
    cast.players_without_hp = players.map(|who| board.name(who).to_string()).collect();
    cast
}

fn outcome<'a>(board: &mut Board, cast: &Cast, start_time: Ticks, number: u64, fates: &'a mut [Fate]) -> Fight<'a> {
    for (fate, fighter) in fates.iter_mut().zip(&cast.fighters) {
        let who = board.entity(fighter.id).unwrap_or(Entity::PLACEHOLDER);
        let life = *board.life(who);
        *fate = Fate { tally: *board.tally(who), dead: life == Life::Dead, standing: life == Life::Alive };
        fate.tally.fell |= life != Life::Alive;
    }
    let winner = board.muster().winner().and_then(|winner| cast.sides.iter().position(|side| *side == winner));
    let time = board.clock.time - start_time;
    let rounds = match board.autopilot.limit {
        Limit::Reaching(limit, _) => board.order.round.min(limit.saturating_sub(1)),
        _ => time.rounds().try_into().unwrap_or(u32::MAX),
    };
    Fight { number, winner, rounds, time, fates }
}

fn unaffordable(board: &Board, who: Entity) -> Vec<String> {
    let most = |what: Id| match what {
        pool if pool == STAMINA => board.pools(who).stamina.max(),
        pool if pool == MANA => board.pools(who).mana.max(),
        item => board.holding(who, item),
    };
    let known = board.knowledge(who).knows.iter().filter_map(|id| board.defs.get(|all| &all.actions, *id));
    let too_dear = |action: &Arc<ActionDef>| {
        let (what, cost) = action.cost.iter().find(|(what, cost)| most(**what) < **cost)?;
        Some(format!("{} ({cost} {what})", action.title()))
    };
    known.chain(&board.arms(who).actions).filter_map(too_dear).collect()
}
