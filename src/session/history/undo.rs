//! Making undo steps of what requests change.

use std::borrow::Cow;

use bevy::prelude::*;

use super::{
    ledger::{Change, Ledger, Snapshot},
    step::{LogTail, Step, StoredRequests},
    steps::History,
};
use crate::{
    rules::{creature::read, journal::Journal},
    session::request::Request,
    units::Ticks,
};

/// Bounds what a refusal has to play again.
const MAX_DEFERRED: usize = 60;

pub struct Undo {
    pub ledger: Ledger,
    pub history: History,
    /// While a gesture is held, all requests make one step: a drag, or a stretch of real-time play.
    is_held: bool,
    open: Option<OpenStep>,
    /// Requests of the open step that the world has had and the ledger has not yet looked at.
    deferred: Vec<Request>,
    /// The fight before the request under way, if that has committed on its way. A refusal goes back to it.
    jump: Option<Snapshot>,
    /// The serial of the latest `load`, and the steps that its file held.
    pub loaded: Option<(u64, History)>,
}

struct OpenStep {
    base: Snapshot,
    label: String,
    log_from: u64,
    requests: Vec<Request>,
}

impl Undo {
    pub fn new(world: &mut World, arena: Entity) -> Self {
        let ledger = Ledger::new(world, arena);
        Self { ledger, history: default(), is_held: false, open: None, deferred: Vec::new(), jump: None, loaded: None }
    }

    /// The serial of the step under way.
    pub fn serial(&self) -> u64 {
        self.history.next_serial
    }

    pub fn journal<'w>(&self, world: &'w World) -> &'w Journal {
        read(world, self.ledger.arena())
    }

    /// The fight as the last accepted request left it.
    pub fn snapshot(&self, world: &World) -> Cow<'_, Snapshot> {
        if self.deferred.is_empty() {
            Cow::Borrowed(self.ledger.snapshot())
        } else {
            Cow::Owned(self.ledger.peek(world))
        }
    }

    /// The steps of the file, while loading it is the last step.
    pub fn loaded_history(&self) -> Option<&History> {
        let (serial, theirs) = self.loaded.as_ref()?;
        self.history.done().back().is_some_and(|last| last.serial == *serial && self.open.is_none()).then_some(theirs)
    }

    /// Lets `work` reach back into those steps, if there are any. It must add none.
    pub fn with_loaded_history<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let is_last = self.loaded_history().is_some();
        let Some((serial, theirs)) = self.loaded.take_if(|_| is_last) else { return work(self) };
        let own = std::mem::replace(&mut self.history, theirs);
        let result = work(self);
        self.loaded = Some((serial, std::mem::replace(&mut self.history, own)));
        result
    }

    pub fn undo_label(&self) -> Option<&str> {
        let last = self.history.done().back().map(|step| step.label.as_str());
        self.open.as_ref().map(|open| open.label.as_str()).or(last)
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.history.undone().last().filter(|_| self.open.is_none()).map(|step| step.label.as_str())
    }

    /// Records the world, and returns what has changed since the last commit or the jump.
    pub fn commit(&mut self, world: &mut World) -> Vec<Change> {
        self.deferred.clear();
        let changes = self.ledger.commit(world);
        self.jump.take().map_or(changes, |before| Change::all_between(&before, self.ledger.snapshot()))
    }

    /// Goes back to the last commit, or to before the jump.
    pub fn roll_back(&mut self, world: &mut World) {
        self.ledger.roll_back(world);
        if let Some(before) = self.jump.take() {
            self.ledger.restore(world, &before);
        }
    }

    /// For a request that is about to restore a snapshot, which the ledger takes for a commit.
    pub fn mark_jump(&mut self) {
        self.jump.get_or_insert_with(|| self.ledger.snapshot().clone());
    }

    /// Whether this request can do without a commit of its own.
    ///
    /// An open step takes its changes from its two ends. So a commit within it only tells whether a request changed
    /// anything, and one that lets time pass always does.
    pub fn can_defer(&self, request: &Request) -> bool {
        let passes_time = matches!(request, Request::Play(time) | Request::Wait(time) if !time.is_zero());
        passes_time && self.open.is_some() && self.deferred.len() < MAX_DEFERRED
    }

    /// Adds an accepted request to the open step, with no commit.
    pub fn defer(&mut self, request: Request) {
        self.deferred.push(request.clone());
        self.add_to_open_step(request);
    }

    pub fn commit_deferred(&mut self, world: &mut World) {
        if !self.deferred.is_empty() {
            self.commit(world);
        }
    }

    /// The accepted requests that a roll-back has taken back too.
    pub fn take_deferred(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.deferred)
    }

    pub fn begin_gesture(&mut self) {
        self.is_held = true;
    }

    pub fn end_gesture(&mut self, world: &mut World) {
        self.close_step(world);
        self.is_held = false;
    }

    pub fn has_open_step(&self) -> bool {
        self.open.is_some()
    }

    /// Where the gesture's step starts, if the next request is its first.
    pub fn base_of_gesture(&self) -> Option<Snapshot> {
        (self.is_held && self.open.is_none()).then(|| self.ledger.snapshot().clone())
    }

    pub fn open(&mut self, base: Snapshot, label: String, log_from: u64) {
        self.open = Some(OpenStep { base, label, log_from, requests: Vec::new() });
    }

    pub fn add_to_open_step(&mut self, request: Request) {
        let Some(open) = &mut self.open else { return };
        match (open.requests.last_mut(), request) {
            (Some(Request::Play(so_far)), Request::Play(more)) if *so_far + more <= Ticks::HOUR => {
                *so_far = *so_far + more
            }
            (_, request) => open.requests.push(request),
        }
    }

    /// The step that the gesture under way would make if it ended with the fight as `now` has it.
    pub fn open_step(&self, world: &World, now: &Snapshot) -> Option<Step> {
        let open = self.open.as_ref()?;
        let played = open.requests.iter().any(|request| matches!(request, Request::Play(_)));
        let label = if played { "Real-time play".into() } else { open.label.clone() };
        Some(Step {
            changes: Change::all_between(&open.base, now),
            ..self.new_step(world, label, &open.requests, open.log_from)
        })
    }

    /// Ends the open step. A gesture that is still held opens another with its next request.
    pub fn close_step(&mut self, world: &mut World) {
        self.commit_deferred(world);
        if let Some(step) = self.open_step(world, self.ledger.snapshot()) {
            self.history.push(step);
        }
        self.open = None;
    }

    /// A step that only added to the log, without its changes.
    pub fn new_step(&self, world: &World, label: String, requests: &[Request], log_from: u64) -> Step {
        Step {
            serial: self.serial(),
            label,
            requests: StoredRequests::of(requests),
            log_from,
            log_before: LogTail { entries: Vec::new(), end: log_from },
            log_after: LogTail::of(self.journal(world), log_from),
            ..default()
        }
    }

    /// Whether every change has been recorded, or is still to be. Tests hold every command to it.
    #[cfg(test)]
    pub fn is_true_to(&mut self, world: &mut World) -> bool {
        // Deriving a crowd again after each command would make its test take minutes.
        if self.ledger.snapshot().len() < 50 {
            assert!(
                crate::rules::modifiers::is_derived(world, self.ledger.arena()),
                "something derived is out of date"
            );
        }
        !self.deferred.is_empty() || self.ledger.is_true_to(world)
    }
}
