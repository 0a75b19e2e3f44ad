//! The queue of what is still to happen, shared by all arenas.

use std::collections::VecDeque;

use bevy::{
    ecs::{entity::EntityHashMap, schedule::ScheduleLabel},
    prelude::*,
};

use super::{Board, Cause, Event, Fights, Flight, Hit, Order, SaveCall, Targets, private_schedule};
use crate::data::lookup::Libraries;
use crate::{
    data::schema::{ActionDef, Outcome},
    units::{Amount, CreatureId, Id},
};

/// How deep triggers, reflections and casts may set each other off.
pub const MAX_CHAIN: u8 = 64;
/// A chain that forks would otherwise take 2^64 steps to reach that depth.
const MAX_CHAIN_LINKS: u32 = 10_000;

#[allow(clippy::large_enum_variant, reason = "hits are the common case, and must not allocate")]
pub enum Work {
    Hit(Hit),
    /// An arena, and something other than a hit to do in it.
    Chore(Entity, Box<Chore>),
}

pub enum Chore {
    /// One outcome of a parcel, for all of its targets.
    Deliver(Outcome, Cause, Targets),
    /// One action of a sequence.
    Continue(std::sync::Arc<ActionDef>, Order),
    ConcentrationSave(Entity, Amount),
    Save(Entity, SaveCall),
    DropConcentration(Entity),
    LetGo(Entity),
    ReviewConcentration(Entity),
    KnockBack(Entity, Entity),
    Land(Vec<Flight>),
    /// Bearers, effects, and how many periods each has completed.
    Tick(Vec<(Entity, Id, u64)>),
    Expire(Vec<Entity>),
    Launch(Vec<Entity>),
    /// Six more seconds of real time have passed.
    NewRound,
}

/// What falls due together happens in this order.
#[derive(Clone, Copy)]
pub enum Stage {
    Landings,
    Ticks,
    Expiries,
    Launches,
}

/// What a command may have changed, so that undo need not look at everyone.
#[derive(Default)]
pub struct Touched {
    pub entities: Vec<Entity>,
    /// Those who arrived or left.
    pub ids: Vec<CreatureId>,
    /// Something happened that can reach anyone.
    pub anyone: bool,
}

#[derive(Resource, Default)]
pub struct Agenda {
    pub queue: VecDeque<Work>,
    /// The chores taken from the queue for this pass, one an arena.
    pub chores: Vec<(Entity, Box<Chore>)>,
    /// By [`Stage`]: each is queued when all before it is settled.
    pub due: [Vec<Work>; 4],
    /// Arenas whose turn is to pass on, and those in which a turn is about to begin.
    pub passing: Vec<Entity>,
    pub beginning: Vec<Entity>,
    /// Arenas that the clock or the autopilot is advancing.
    pub running: Vec<Entity>,
    /// Bodies whose time is up.
    pub removals: Vec<Entity>,
    /// Kept only in a game.
    pub watch: Option<super::Watch>,
    /// Kept only where there is undo.
    pub touched: Option<Touched>,
    /// Another crate has added steps to the pipeline, so nothing may be skipped as idle.
    pub is_extended: bool,
    pub chain_links: EntityHashMap<u32>,
    parcels: u32,
}

impl Agenda {
    pub fn touch(&mut self, who: Entity) {
        if let Some(touched) = self.touched.as_mut().filter(|touched| !touched.anyone) {
            touched.entities.push(who);
        }
    }

    pub fn touch_anyone(&mut self) {
        if let Some(touched) = &mut self.touched {
            touched.anyone = true;
        }
    }

    /// A token that ties a hit to the rest of its parcel. 0 ties it to nothing.
    pub fn new_parcel(&mut self) -> u32 {
        self.parcels = self.parcels.checked_add(1).unwrap_or(1);
        self.parcels
    }

    /// Forgets all that was still to happen, after a refusal.
    pub fn abandon(&mut self) {
        *self = Self { touched: self.touched.take(), ..default() };
    }
}

impl Board<'_, '_, '_> {
    /// Puts a chore at the back of the queue.
    pub fn later(&mut self, chore: Chore) {
        self.agenda.queue.push_back(Work::Chore(self.arena, Box::new(chore)));
    }

    pub fn when_due(&mut self, stage: Stage, chore: Chore) {
        self.agenda.due[stage as usize].push(Work::Chore(self.arena, Box::new(chore)));
    }

    /// Whether something at this depth may set off more. The first refusal is logged.
    pub fn may_chain(&mut self, depth: u8) -> bool {
        if depth == 0 {
            return true;
        }
        let links = self.agenda.chain_links.entry(self.arena).or_default();
        let stopped_before = *links > MAX_CHAIN_LINKS;
        *links = if depth >= MAX_CHAIN { u32::MAX } else { links.saturating_add(1) };
        let stopped = *links > MAX_CHAIN_LINKS;
        if stopped && !stopped_before {
            self.record(|_| Event::ChainStopped);
        }
        !stopped
    }

    fn perform(&mut self, chore: Chore) {
        match chore {
            Chore::Deliver(outcome, cause, targets) => self.deliver_outcome(&outcome, &cause, &targets),
            Chore::Continue(action, order) => self.continue_sequence(&action, &order),
            Chore::ConcentrationSave(who, damage) => self.test_concentration(who, damage),
            Chore::Save(who, call) => self.call_for_save(who, call, default()),
            Chore::DropConcentration(who) => self.drop_concentration(who),
            Chore::ReviewConcentration(who) => self.review_concentration(who),
            Chore::LetGo(who) => self.let_go(self.id(who)),
            Chore::KnockBack(target, source) => self.knock_back(target, source),
            Chore::Land(flights) => flights.iter().for_each(|flight| self.arrive(flight)),
            Chore::Tick(ticks) => {
                ticks.into_iter().for_each(|(who, effect, times)| self.tick_effect(who, effect, times))
            }
            Chore::Expire(bearers) => bearers.into_iter().for_each(|who| self.expire_effects(who)),
            Chore::Launch(users) => users.into_iter().for_each(|who| self.finish_preparing(who)),
            Chore::NewRound => self.new_realtime_round(),
        }
    }
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct DoChores;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Libraries>().add_schedule(private_schedule(DoChores)).add_systems(DoChores, do_chores);
}

fn do_chores(fights: Fights, mut waiting: Local<VecDeque<Work>>) {
    let mut boards = fights.open();
    boards.agenda.touch_anyone();
    // What a chore queues takes the chore's own place, at the front.
    std::mem::swap(&mut boards.agenda.queue, &mut waiting);
    let mut chores = std::mem::take(&mut boards.agenda.chores);
    for (arena, chore) in chores.drain(..) {
        if let Some(mut board) = boards.enter(arena) {
            board.perform(*chore);
        }
    }
    boards.agenda.chores = chores;
    while let Some(work) = boards.agenda.queue.pop_back() {
        waiting.push_front(work);
    }
    std::mem::swap(&mut boards.agenda.queue, &mut waiting);
}
