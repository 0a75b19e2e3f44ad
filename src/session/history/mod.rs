//! Undo: before and after records of what each command changed.

mod ledger;
mod timeline;

use std::{
    collections::VecDeque,
    sync::{Arc, OnceLock},
};

pub use ledger::{Change, Ledger, Record, Snapshot, Subject};
pub use timeline::Timeline;

use crate::rules::{Amended, Entry, Journal, TurnOrder};

/// How far back undo reaches.
const MAX_STEPS: usize = 2000;
/// Older steps are dropped once all together hold this many component values and entries: about 200 MiB.
const MAX_WEIGHT: usize = 1_000_000;
/// An entry takes as much memory as this many values.
const ENTRY_WEIGHT: usize = 4;
/// The entries that the log holds in memory and in a save.
pub const LOG_LENGTH: usize = 2000;

/// One side of a step's change to the log: the entries from the step's first number on, and where they end.
#[derive(Clone, Debug, Default)]
pub struct LogTail {
    pub entries: Vec<Arc<Entry>>,
    pub end: u64,
}

impl LogTail {
    pub fn of(journal: &Journal, from: u64) -> Self {
        let start = from.max(journal.end().saturating_sub(LOG_LENGTH as u64));
        Self { entries: journal.since(start).cloned().collect(), end: journal.end() }
    }

    /// Makes this the end of the journal, from entry `from` on.
    pub fn restore(&self, journal: &mut Journal, from: u64) {
        journal.truncate(from);
        let start = self.end.saturating_sub(self.entries.len() as u64);
        // Where entries in between were dropped, what came before them no longer joins on.
        if journal.end() != start {
            journal.entries.clear();
            journal.first = start;
        }
        journal.entries.extend(self.entries.iter().cloned());
    }
}

/// One accepted command, with all that followed from it.
#[derive(Default)]
pub struct Step {
    pub serial: u64,
    pub label: String,
    /// What was asked, in the saved form of the session's requests, to be played again.
    pub requests: Vec<String>,
    pub amended: Option<Amended>,
    pub changes: Vec<Change>,
    pub log_from: u64,
    pub log_before: LogTail,
    pub log_after: LogTail,
    /// Its text in a save, made once.
    pub saved: OnceLock<String>,
}

impl Step {
    fn weight(&self) -> usize {
        let values = self.changes.iter().flat_map(|change| &change.values);
        let seats = |value: &crate::rules::registry::Value| {
            value.as_ref().and_then(|stored| stored.get::<TurnOrder>()).map_or(0, |order| order.seats.len() / 8)
        };
        values.map(|(_, _, after)| 1 + seats(after)).sum::<usize>()
            + ENTRY_WEIGHT * (self.log_before.entries.len() + self.log_after.entries.len())
            + self.requests.len()
    }
}

#[derive(Default)]
pub struct History {
    done: VecDeque<Step>,
    /// The next to redo is last.
    undone: Vec<Step>,
    weight: usize,
    pub next_serial: u64,
}

impl History {
    pub fn resumed(done: Vec<Step>, undone: Vec<Step>, next_serial: u64) -> Self {
        let weight = done.iter().chain(&undone).map(Step::weight).sum();
        Self { done: done.into(), undone, weight, next_serial }
    }

    pub fn done(&self) -> &VecDeque<Step> {
        &self.done
    }

    pub fn undone(&self) -> &[Step] {
        &self.undone
    }

    pub fn push(&mut self, step: Step) {
        self.weight -= self.undone.drain(..).map(|step| step.weight()).sum::<usize>();
        self.weight += step.weight();
        self.next_serial = self.next_serial.max(step.serial.saturating_add(1));
        self.done.push_back(step);
        while self.done.len() > MAX_STEPS || (self.weight > MAX_WEIGHT && self.done.len() > 1) {
            self.weight -= self.done.pop_front().map_or(0, |step| step.weight());
        }
    }

    /// Moves the last step to the other pile, and returns it for the caller to take back.
    pub fn undo(&mut self) -> Option<&Step> {
        self.undone.push(self.done.pop_back()?);
        self.undone.last()
    }

    pub fn redo(&mut self) -> Option<&Step> {
        self.done.push_back(self.undone.pop()?);
        self.done.back()
    }
}
