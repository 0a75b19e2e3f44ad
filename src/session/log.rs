//! Reading the log, and keeping what no longer fits it.

use std::sync::Arc;

use super::history::LOG_LENGTH;
use crate::{
    rules::journal::{Entry, Journal},
    view::{LogItem, Viewer, log_items, log_lines},
};

/// How many entries may wait for a file before the oldest are forgotten.
const OVERFLOW_LENGTH: usize = 50_000;

/// The items of the log from entry `from` on.
pub fn log_since(viewer: Viewer, from: u64) -> Vec<LogItem> {
    let journal = viewer.of_arena::<Journal>();
    let from = from.max(journal.first);
    log_items(viewer, from, journal.since(from).map(|entry| &**entry))
}

/// Entries that no longer fit the log, until someone takes them to a file.
#[derive(Default)]
pub struct Overflow(Vec<Arc<Entry>>);

impl Overflow {
    pub fn take_from(&mut self, journal: &mut Journal) {
        self.0.extend(journal.shed(LOG_LENGTH));
        if self.0.len() > 2 * OVERFLOW_LENGTH {
            self.0.drain(..self.0.len() - OVERFLOW_LENGTH);
        }
    }

    pub fn take_text(&mut self, viewer: Viewer) -> Option<String> {
        let old = Some(std::mem::take(&mut self.0)).filter(|old| !old.is_empty())?;
        let first = viewer.of_arena::<Journal>().first.saturating_sub(old.len() as u64);
        let lines = log_lines(viewer, first, old.iter().map(|entry| &**entry));
        Some(lines.iter().map(|line| format!("{line}\n")).collect())
    }
}
