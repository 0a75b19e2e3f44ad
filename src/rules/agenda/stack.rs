use std::collections::VecDeque;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    frames::Offer,
    task::{ArrivalTask, EffectTask, GoodsTask, Resolution, Subject, Task, TaskKind, TurnTask},
};
use crate::{
    data::schema::{ActionDef, DamageDice, sparse},
    rules::{
        creature::blank,
        values::{Occasion, OccasionRef, Place},
    },
    units::{CreatureId, Id, Ticks},
};

/// How deep triggers, reflections and casts may set each other off.
pub const MAX_CHAIN: u8 = 64;
/// A chain that forks would otherwise take 2^64 steps to reach that depth.
const MAX_CHAIN_LINKS: u32 = 10_000;
/// In one round, or one tick of real time.
const MAX_SUMMONSES: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// Time passes, and nobody acts.
    Waiting,
    /// The same, except that those with a [`Pilot`](crate::Pilot) walk where it says.
    Steering,
    /// The autopilot plays everyone, and rolls and decides everything itself.
    Everyone,
    /// It plays turns that the game master hands it. Others are still asked for their rolls and reactions.
    Assisting,
}

/// Where a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Time(Ticks),
    /// When the order comes to this round and place; with no place, to the top of the round.
    Reaching(u32, Option<Place>),
    /// When the order has gone past this round and place.
    Past(u32, Option<Place>),
    /// When the turn is another side's, or this round begins.
    Side(Id, u32),
}

/// A stretch of time or of turns that is being played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub mode: Mode,
    pub limit: Limit,
    /// It ends early when one side is left.
    pub to_the_finish: bool,
    /// How many decisions the autopilot has made in the turn under way.
    pub decisions: u16,
    /// This holder is done, and so many of the legendary creatures have had their chance.
    pub legends: Option<(CreatureId, usize)>,
    /// For this long nobody has anything to decide, unless something falls due.
    #[serde(default, skip_serializing_if = "Ticks::is_zero")]
    pub idle: Ticks,
    /// Which of its options, best first, the holder of the turn begins with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub option: Option<usize>,
}

impl Run {
    pub fn new(mode: Mode, limit: Limit, to_the_finish: bool) -> Self {
        Self { mode, limit, to_the_finish, decisions: 0, legends: None, idle: Ticks::ZERO, option: None }
    }
}

/// What an arena cannot go on without.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Waiting {
    Offers(Vec<Offer>),
    /// The damage of this creature's real hit, in these parts.
    Damage(CreatureId, Vec<DamageDice>),
    /// The saves of these creatures.
    Saves(Vec<CreatureId>),
}

sparse! {
    /// A resolution that has stopped to let another finish.
    pub struct Frame {
        /// What goes on afterwards.
        rest: VecDeque<Task>,
        serial: u32,
        /// What it is open to answers about.
        pub occasions: Vec<Occasion>,
        /// Who has taken which reaction to which of them. With no reaction, it has passed them all.
        pub answered: Vec<(CreatureId, Option<(Id, usize)>)>,
    }
}

sparse! {
    /// An arena's work. It is blank unless the arena is busy or waiting.
    #[derive(Component)]
    pub struct Agenda {
        /// Of the innermost frame.
        queue: VecDeque<Task>,
        stack: Vec<Frame>,
        /// Each of these waits until all before it is settled.
        due: VecDeque<Task>,
        /// The occasions of the frame that has just ended, for the task that raised them.
        returned: Vec<Occasion>,
        /// How many tasks the one under way has put at the front.
        #[serde(skip)]
        cursor: usize,
        serial: u32,
        links: u32,
        endings: u32,
        /// The time of a run's last decision, and how many summonses there have been since the clock came to it.
        #[serde(skip)]
        summonses: (Ticks, u32),
        pub run: Option<Run>,
        pub waiting: Option<Waiting>,
        /// Nobody is asked anything until the work is done: every offer is passed.
        pub is_going_on: bool,
    }
}

blank!(Agenda);

impl Agenda {
    /// Does this next, after what the task under way has put here before.
    #[inline(always)]
    pub fn then(&mut self, task: impl Into<Task>) {
        if self.cursor < self.queue.len() {
            insert(&mut self.queue, self.cursor, task.into());
        } else {
            self.queue.push_back(task.into());
        }
        self.cursor += 1;
    }

    /// Does this after all that its frame has queued.
    #[inline]
    pub fn soon(&mut self, task: impl Into<Task>) {
        self.queue.push_back(task.into());
    }

    /// Does this after all that any frame has queued.
    pub fn later(&mut self, task: impl Into<Task>) {
        self.stack.first_mut().map_or(&mut self.queue, |frame| &mut frame.rest).push_back(task.into());
    }

    /// Does this once the reaction under way is over or, with none, as [`Self::later`] does.
    pub fn after_the_action(&mut self, task: impl Into<Task>) {
        // A reaction has the frame above the one that it answers, and the next frame up holds its queue.
        let below = &self.stack[..self.stack.len().saturating_sub(1)];
        let holder = below.iter().rposition(|frame| !frame.answered.is_empty()).map_or(0, |answered| answered + 2);
        self.stack.get_mut(holder).map_or(&mut self.queue, |frame| &mut frame.rest).push_back(task.into());
    }

    /// Does this once all else is settled.
    #[inline]
    pub fn finally(&mut self, task: impl Into<Task>) {
        self.due.push_back(task.into());
    }

    /// Does this once the queues are empty, ahead of what [`Self::finally`] has put off.
    pub fn when_settled(&mut self, task: impl Into<Task>) {
        self.due.push_front(task.into());
    }

    /// Does this once all else is settled, but before the next decision or tick of a run.
    #[inline]
    pub fn before_the_run_goes_on(&mut self, task: impl Into<Task>) {
        match self.first_due(Task::drives_a_run) {
            Some(next) => insert(&mut self.due, next, task.into()),
            None => self.due.push_back(task.into()),
        }
    }

    /// Takes creatures off the board, once what hung on them has ended.
    pub fn remove_creatures(&mut self, ids: Vec<CreatureId>) {
        for &id in &ids {
            self.soon(EffectTask::DropConcentration(id));
        }
        self.soon(TurnTask::Withdraw(ids.clone()));
        self.before_the_run_goes_on(ArrivalTask::Despawn(ids));
    }

    /// Pays for a modifier or a trigger that has worked. An effect with no charge left ends afterwards.
    pub fn pay_for(&mut self, costs: impl IntoIterator<Item = Task>) {
        for cost in costs {
            if let Task::Effects(EffectTask::SpendCharge(who, ..)) = cost {
                self.soon(EffectTask::DiscardSpent(who));
            }
            self.then(cost);
        }
    }

    /// Takes a task out of this frame's queue, unless the task under way has put it at the front.
    pub fn withdraw(&mut self, task: &Task) {
        let mut places = 0..;
        self.queue.retain(|queued| places.next() < Some(self.cursor) || queued != task);
    }

    #[inline]
    pub fn is_due(&self, is_it: impl Fn(&Task) -> bool) -> bool {
        self.first_due(is_it).is_some()
    }

    /// The list is so short that making its iterator would cost more than the search.
    #[inline(always)]
    fn first_due(&self, is_it: impl Fn(&Task) -> bool) -> Option<usize> {
        (0..self.due.len()).find(|index| is_it(&self.due[*index]))
    }

    /// Whether the task under way has put anything at the front.
    #[inline]
    pub fn has_added(&self) -> bool {
        self.cursor > 0
    }

    /// What it has put there.
    pub fn added(&self) -> impl Iterator<Item = &Task> {
        self.queue.iter().take(self.cursor)
    }

    /// Gives that a frame of its own, so that all which follows from it is over before anything else goes on.
    pub fn nest_added(&mut self) {
        let added = self.queue.drain(..std::mem::take(&mut self.cursor)).collect();
        self.then(Task::Nest(added));
    }

    /// Whether any of that pays for a modifier, or sets off triggers.
    pub fn has_added_consequences(&self) -> bool {
        self.added().any(|task| {
            matches!(
                task,
                Task::Goods(GoodsTask::Pay(_))
                    | Task::Effects(EffectTask::SpendCharge(..))
                    | Task::Resolution(Resolution::Raise(_))
            )
        })
    }

    /// Whether anything is queued in this frame.
    #[inline]
    pub fn is_busy(&self) -> bool {
        !self.queue.is_empty()
    }

    /// The system whose task is next. With none, the arena is idle or waiting.
    #[inline(always)]
    pub fn next_subject(&mut self) -> Option<Subject> {
        self.cursor = 0;
        match self.queue.front() {
            _ if self.waiting.is_some() => None,
            Some(task) if let Some(subject) = task.subject() => Some(subject),
            _ => self.unpack(),
        }
    }

    fn unpack(&mut self) -> Option<Subject> {
        loop {
            match self.queue.front() {
                Some(task) if let Some(subject) = task.subject() => return Some(subject),
                None if self.stack.is_empty() => {
                    (self.serial, self.links, self.endings) = (0, 0, 0);
                    if !self.returned.is_empty() {
                        self.returned.clear();
                    }
                    let Some(task) = self.due.pop_front() else {
                        (self.is_going_on, self.summonses) = (false, default());
                        return None;
                    };
                    self.queue.push_back(task);
                }
                _ => self.enter_or_leave(),
            }
        }
    }

    /// Spreads out the tasks that the next one holds or, with none, ends the frame.
    #[inline(never)]
    fn enter_or_leave(&mut self) {
        match self.queue.pop_front() {
            Some(Task::All(tasks)) => tasks.into_iter().rev().for_each(|task| self.queue.push_front(task)),
            Some(Task::Nest(tasks)) => {
                self.open(Vec::new());
                self.queue.extend(tasks);
            }
            _ => self
                .stack
                .pop()
                .into_iter()
                .for_each(|frame| (self.queue, self.returned) = (frame.rest, frame.occasions)),
        }
    }

    /// The next task, if it is of this kind.
    #[inline(always)]
    pub fn take<T: TaskKind>(&mut self) -> Option<T> {
        if self.next_subject()? == T::SUBJECT { T::from_task(self.queue.pop_front()?) } else { None }
    }

    /// Whether the next task is the autopilot's, which this takes.
    #[inline(always)]
    pub fn take_decision(&mut self) -> bool {
        self.next_subject() == Some(Subject::Autopilot) && matches!(self.queue.pop_front(), Some(Task::Autopilot))
    }

    /// The next task of this frame.
    #[inline]
    pub fn front_mut(&mut self) -> Option<&mut Task> {
        self.queue.front_mut()
    }

    /// The action whose real hit waits for its damage.
    pub fn held_action(&self) -> Option<&ActionDef> {
        let Some(Task::Resolution(Resolution::Strike(launched, _))) = self.queue.front() else { return None };
        Some(&launched.action)
    }

    pub fn queued_mut(&mut self) -> impl Iterator<Item = &mut Task> {
        self.queue.iter_mut()
    }

    /// Stops what is queued, and begins a frame in which these occasions are answered.
    pub fn open(&mut self, occasions: Vec<Occasion>) -> u32 {
        let serial = self.new_serial();
        self.stack.push(Frame { rest: std::mem::take(&mut self.queue), serial, occasions, answered: Vec::new() });
        self.cursor = 0;
        serial
    }

    /// Opens occasions to answers, and then goes on with `resume`, which finds them in [`Self::returned`].
    pub fn raise(&mut self, occasions: Vec<Occasion>, resume: impl Into<Task>) {
        self.then(Resolution::Raise(occasions));
        self.then(resume);
    }

    /// Does this right after the task that raised an occasion has gone on.
    pub fn after_resuming(&mut self, place: OccasionRef, task: impl Into<Task>) {
        match self.stack.iter_mut().rfind(|frame| frame.serial == place.frame) {
            Some(frame) => frame.rest.insert(frame.rest.len().min(1), task.into()),
            None => self.then(task),
        }
    }

    pub fn returned(&mut self) -> Vec<Occasion> {
        std::mem::take(&mut self.returned)
    }

    /// The innermost frame, and its serial.
    pub fn frame(&self) -> Option<(&Frame, u32)> {
        self.stack.last().map(|frame| (frame, frame.serial))
    }

    pub fn frame_mut(&mut self) -> Option<&mut Frame> {
        self.stack.last_mut()
    }

    pub fn occasion(&self, place: OccasionRef) -> Option<&Occasion> {
        self.stack.iter().rfind(|frame| frame.serial == place.frame)?.occasions.get(place.index)
    }

    pub fn occasion_mut(&mut self, place: OccasionRef) -> Option<&mut Occasion> {
        self.stack.iter_mut().rfind(|frame| frame.serial == place.frame)?.occasions.get_mut(place.index)
    }

    /// A number that nothing else under way has. It is never 0.
    #[inline]
    pub fn new_serial(&mut self) -> u32 {
        self.serial = self.serial.checked_add(1).unwrap_or(1);
        self.serial
    }

    #[inline]
    pub fn note_time(&mut self, now: Ticks) {
        if self.summonses.0 != now {
            self.summonses = (now, 0);
        }
    }

    /// Counts one, and returns its depth in its chain. Newcomers who summon in their own turns are a chain too, though
    /// each turn is settled by itself.
    pub fn count_summons(&mut self, depth: u8) -> u8 {
        self.summonses.1 += 1;
        if self.summonses.1 > MAX_SUMMONSES { MAX_CHAIN } else { depth.max(1) }
    }

    /// Whether a creature has vanished, and only waits to be taken off the board.
    #[inline]
    pub fn is_leaving(&self, id: CreatureId) -> bool {
        self.is_due(|task| matches!(task, Task::Arrival(ArrivalTask::Despawn(ids)) if ids.contains(&id)))
    }

    /// As [`Self::link`], for endings that bring about endings. They count apart, so that a chain that has been cut off
    /// is still cleared up after.
    pub fn count_ending(&mut self) -> Result<(), bool> {
        self.endings = self.endings.saturating_add(1);
        if self.endings > MAX_CHAIN_LINKS { Err(self.endings == MAX_CHAIN_LINKS + 1) } else { Ok(()) }
    }

    /// Counts a link of a chain at this depth. Past a limit it fails, with `true` the first time.
    pub fn link(&mut self, depth: u8) -> Result<(), bool> {
        // A push or a walk carries no depth, but each trigger that is under way holds two frames.
        let depth = usize::from(depth).max(self.stack.len().saturating_sub(2) / 2);
        if depth == 0 {
            return Ok(());
        }
        let stopped_before = self.links > MAX_CHAIN_LINKS;
        self.links = if depth >= MAX_CHAIN.into() { u32::MAX } else { self.links.saturating_add(1) };
        if self.links > MAX_CHAIN_LINKS { Err(!stopped_before) } else { Ok(()) }
    }

    #[inline]
    pub fn is_played_by(&self, mode: Mode) -> bool {
        self.run.is_some_and(|run| run.mode == mode)
    }

    /// Begins a run, in place of any that was waiting. What waited is decided by the new run's rules.
    pub fn start(&mut self, run: Run) {
        self.due.retain(|task| !task.drives_a_run());
        (self.run, self.waiting) = (Some(run), None);
        self.finally(Task::Autopilot);
    }

    pub fn offers(&self) -> &[Offer] {
        if let Some(Waiting::Offers(offers)) = &self.waiting { offers } else { &[] }
    }

    /// Those who are being asked, each once.
    pub fn asked(&self) -> Vec<CreatureId> {
        let mut asked = match &self.waiting {
            None => Vec::new(),
            Some(Waiting::Offers(offers)) => offers.iter().map(|offer| offer.who).collect(),
            Some(Waiting::Damage(who, _)) => vec![*who],
            Some(Waiting::Saves(savers)) => savers.clone(),
        };
        asked.dedup();
        asked
    }
}

/// `VecDeque::insert` takes no account of the front, where most tasks go.
#[inline]
fn insert(tasks: &mut VecDeque<Task>, index: usize, task: Task) {
    if index == 0 { tasks.push_front(task) } else { tasks.insert(index, task) }
}

/// By subject: the arenas whose next task is of that subject.
#[derive(Resource, Default)]
pub struct Inboxes([Vec<Entity>; <Subject as strum::EnumCount>::COUNT]);

impl Inboxes {
    /// Hands an arena to the system that it needs next, if any.
    #[inline(always)]
    pub fn route(&mut self, arena: Entity, agenda: &mut Agenda) {
        if let Some(subject) = agenda.next_subject() {
            self.0[subject as usize].push(arena);
        }
    }

    /// The next subject in turn that has work. One with far less than another waits for more, since a system costs
    /// as much to start for one arena as for all.
    pub fn next_from(&self, first: usize) -> Option<Subject> {
        let enough = self.0.iter().map(Vec::len).max().unwrap_or(0).div_ceil(4).max(1);
        let all = <Subject as strum::VariantArray>::VARIANTS;
        all[first..].iter().chain(all).copied().find(|subject| self.0[*subject as usize].len() >= enough)
    }

    /// Hands a subject's arenas over, for a buffer that is empty.
    pub fn swap(&mut self, subject: Subject, buffer: &mut Vec<Entity>) {
        std::mem::swap(&mut self.0[subject as usize], buffer);
    }
}
