//! The data folder: autosaves and their backups, parties, prepared encounters, the library and settings.
//!
//! The window calls [`Store::locate`], then [`Store::open`], and [`Autosave::save`] after each change.

mod about;
mod autosave;
mod campaign;
mod fights;
mod lock;
mod settings;
#[cfg(test)]
mod tests;
mod user_library;

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use autosave::{Autosave, OldLog};
pub use fights::{Opened, OpenedFrom, PausedFight};
#[cfg(feature = "cli")]
pub use lock::SaveLock;
pub use user_library::{Change, Kept, OnClash};

use crate::{
    session::{Refusal, Session, save::write_atomically},
    units::fold,
};

/// The data folder. It is created when there is first something to keep in it.
#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
    library: user_library::Cache,
}

impl Store {
    /// `SKIRMISH_HOME`, else the platform's data folder.
    pub fn locate() -> Result<Self, Refusal> {
        std::env::var_os("SKIRMISH_HOME")
            .filter(|home| !home.is_empty())
            .map(PathBuf::from)
            .or_else(|| directories::ProjectDirs::from("", "", "Skirmish").map(|dirs| dirs.data_dir().to_owned()))
            .map(Self::at)
            .ok_or_else(|| Refusal::new("This system has no data folder. Set SKIRMISH_HOME to a folder of your own."))
    }

    pub fn at(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        Self { root: std::path::absolute(&root).unwrap_or(root), library: user_library::Cache::default() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A session for the window, on an encounter or a save, or else on an empty board. No two tokens start on one spot.
    pub fn session(&self, file: Option<&Path>) -> Result<Session, Refusal> {
        let mut session = Session::new();
        self.equip(&mut session);
        session.place_automatically();
        session.offer_reactions();
        file.map_or(Ok(()), |file| session.open_file(file)).map(|()| session)
    }

    /// Gives a session the user's library, parties and encounters. A damaged library stops no fight.
    pub fn equip(&self, session: &mut Session) {
        if let Ok(library) = self.user_library() {
            session.set_user_library(library);
        }
        session.campaign = Some(Arc::new(self.clone()));
    }

    /// Where the terminal's console keeps what was typed.
    #[cfg(feature = "cli")]
    pub fn history_file(&self) -> Option<PathBuf> {
        fs::create_dir_all(&self.root).ok().map(|()| self.root.join("history.txt"))
    }
}

/// Writes a whole file or nothing, making its folder if need be.
fn keep(path: &Path, text: &str) -> Result<(), Refusal> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(|error| failed("create", folder, &error))?;
    }
    Ok(write_atomically(path, text)?)
}

fn failed(verb: &str, path: &Path, error: &io::Error) -> Refusal {
    Refusal::new(format!("Cannot {verb} {}: {error}", path.display()))
}

/// Renames a file that cannot be used, so that nothing is ever written over it.
fn set_aside(path: &Path) -> Result<PathBuf, Refusal> {
    let mut number = 1;
    loop {
        let aside = path.with_extension(format!("set-aside-{number}.ron"));
        if !aside.exists() {
            return fs::rename(path, &aside).map(|()| aside).map_err(|error| failed("set aside", path, &error));
        }
        number += 1;
    }
}

/// In characters. At four bytes each they still fit a file name.
const MAX_SLUG: usize = 50;

/// A title as part of a file name that every system accepts.
fn slug(title: &str) -> String {
    let plain: String = title.chars().map(|c| if c.is_alphanumeric() { c } else { ' ' }).take(MAX_SLUG).collect();
    match fold(&plain).replace('_', "-") {
        slug if slug.is_empty() => "untitled".into(),
        slug => slug,
    }
}
