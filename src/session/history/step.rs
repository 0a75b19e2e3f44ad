//! One undo step.

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;

use super::ledger::{Change, Ledger};
use crate::{
    rules::{
        arena::TurnOrder,
        journal::{Amended, Entry, Journal},
        registry::{Value, saved_form},
    },
    session::request::Request,
};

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

/// What a step asked, in its saved form, to be played again; or why that could not be written down.
pub struct StoredRequests(pub Result<Vec<String>, String>);

impl Default for StoredRequests {
    fn default() -> Self {
        Self(Ok(Vec::new()))
    }
}

impl StoredRequests {
    pub fn of(requests: &[Request]) -> Self {
        let texts: Result<_, _> = requests.iter().map(|request| saved_form().to_string(request)).collect();
        let stored = Self(texts.map_err(|error| format!("its request could not be stored: {error}")));
        #[cfg(test)]
        assert!(stored.0.is_err() || stored.read().is_ok(), "{requests:?} cannot be read back");
        stored
    }

    /// All of them, or the cause: with one left out, the step would play as something else.
    pub fn read(&self) -> Result<Vec<Request>, String> {
        let requests: Result<_, _> = self.0.as_ref()?.iter().map(|text| saved_form().from_str(text)).collect();
        requests.map_err(|error| format!("its request cannot be read: {}", error.code))
    }
}

/// One accepted command, with all that followed from it.
#[derive(Default)]
pub struct Step {
    pub serial: u64,
    pub label: String,
    pub requests: StoredRequests,
    pub amended: Option<Amended>,
    pub changes: Vec<Change>,
    pub log_from: u64,
    pub log_before: LogTail,
    pub log_after: LogTail,
    /// Its text in a save, made once; or why it has none.
    pub saved: OnceLock<Result<String, String>>,
}

impl Step {
    /// Takes the step back or, `forwards`, makes it again.
    pub fn cross(&self, world: &mut World, ledger: &mut Ledger, forwards: bool) {
        ledger.apply(world, &self.changes, forwards);
        if let Some(mut journal) = world.get_mut::<Journal>(ledger.arena()) {
            if forwards { &self.log_after } else { &self.log_before }.restore(&mut journal, self.log_from);
        }
    }

    pub(super) fn weight(&self) -> usize {
        let values = self.changes.iter().flat_map(|change| &change.values);
        let seats = |value: &Value| Some(value.as_ref()?.get::<TurnOrder>()?.seats.clone());
        let new_seats = |before, after| {
            seats(after).filter(|after| seats(before).is_none_or(|before| !std::sync::Arc::ptr_eq(&before, after)))
        };
        values.map(|(_, before, after)| 1 + new_seats(before, after).map_or(0, |seats| seats.len() / 8)).sum::<usize>()
            + ENTRY_WEIGHT * (self.log_before.entries.len() + self.log_after.entries.len())
            + self.requests.0.as_ref().map_or(0, Vec::len)
    }
}
