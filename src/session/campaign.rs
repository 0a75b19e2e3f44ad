//! What a session needs of the place where parties and encounters are kept. The data folder is one.

use std::path::PathBuf;

use super::reply::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    Parties,
    /// Encounters that are ready to run. Running one never changes it.
    Prepared,
    /// Fights with an autosave.
    Paused,
}

/// One thing on a shelf.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kept {
    /// No other on its shelf has this name.
    pub name: String,
    /// `Ann 12/30, Bob 20/20`, or `round 3, 7 creatures`.
    pub detail: String,
    pub path: PathBuf,
}

pub trait Campaign: Send + Sync {
    fn list(&self, shelf: Shelf) -> Vec<Kept>;

    /// Refuses an unknown name with the nearest one.
    fn find(&self, shelf: Shelf, name: &str) -> Result<Kept, Refusal>;

    /// Keeps a save under a name. What had that name before becomes a backup.
    fn put(&self, shelf: Shelf, name: &str, detail: &str, save: &str) -> Result<Kept, Refusal>;

    /// Refuses a name that another party or prepared encounter has.
    fn rename(&self, shelf: Shelf, kept: &Kept, name: &str) -> Result<(), Refusal>;

    /// Takes something off its shelf, and leaves it as a backup.
    fn discard(&self, shelf: Shelf, kept: &Kept) -> Result<(), Refusal>;
}

/// How one fight came to replace another in a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Switch {
    Loaded(PathBuf),
    /// A `load` was undone or redone.
    Travelled,
}
