//! Reading the log.

use super::{Session, reply::Done};
use crate::{
    rules::Audience,
    view::{LogItem, log_items, log_lines},
};
use bevy::prelude::*;

impl Session {
    /// The items of the log from entry `from` on.
    pub(crate) fn log(&self, audience: Audience, from: u64) -> Vec<LogItem> {
        let from = from.max(self.journal().first);
        log_items(self.viewer_for(audience), from, self.journal().since(from).map(|entry| &**entry))
    }

    pub(super) fn print_log(&mut self, count: Option<usize>) -> Done {
        let items = count
            .map(|count| self.log(self.audience, 0).into_iter().rev().take(count).map(|item| item.number).next_back());
        let from = items.map_or(self.journal().first, |first| first.unwrap_or(self.journal().end()));
        let lines = log_lines(self.viewer(), from, self.journal().since(from).map(|entry| &**entry));
        self.say("[Combat Log]")?;
        self.say_all(lines)
    }

    /// The entries that no longer fit the log, as the game master's text.
    pub(crate) fn take_old_log(&mut self) -> Option<String> {
        let old = Some(std::mem::take(&mut self.old_log)).filter(|old| !old.is_empty())?;
        let first = self.journal().first.saturating_sub(old.len() as u64);
        let lines = log_lines(self.viewer_for(Audience::Gm), first, old.iter().map(|entry| &**entry));
        Some(lines.iter().map(|line| format!("{line}\n")).collect())
    }
}
