//! What an import found.

use super::{
    block::{Entry, StatBlock},
    encounter::Encounter,
    text::excerpt,
};

/// What one file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Imported {
    pub creatures: Vec<Entry>,
    pub encounters: Vec<Encounter>,
    pub failed: Vec<Failure>,
    /// About the file as a whole.
    pub warnings: Vec<String>,
}

/// A record that gave nothing.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Failure {
    /// Its name, or else its place in the file.
    pub name: String,
    pub reason: String,
}

impl Imported {
    pub(super) fn is_empty(&self) -> bool {
        self.creatures.is_empty() && self.encounters.is_empty() && self.failed.is_empty()
    }

    pub(super) fn add(&mut self, name: &str, place: impl FnOnce() -> String, block: Result<StatBlock, String>) {
        match block.and_then(StatBlock::build) {
            Ok(entry) => self.creatures.push(entry),
            Err(reason) => self.fail(name, place, reason),
        }
    }

    /// `name` is empty if the record has none; `place` then stands in for it.
    pub(super) fn fail(&mut self, name: &str, place: impl FnOnce() -> String, reason: String) {
        let name = Some(excerpt(name)).filter(|name| !name.is_empty()).unwrap_or_else(place);
        self.failed.push(Failure { name, reason });
    }
}
