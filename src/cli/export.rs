//! `skirmish export`: a creature or a prepared encounter as one file.

use std::path::PathBuf;

use super::{
    open::open_session,
    output::{self, Stop},
};
use crate::{
    session::{Campaign, Shelf, save::write_atomically},
    store::Store,
};

#[derive(clap::Args)]
pub struct Export {
    /// A creature's id or name, or a prepared encounter's name
    name: String,
    /// The file to write; otherwise it is printed
    out: Option<PathBuf>,
    /// Takes the prepared encounter, where a creature has the same name
    #[arg(long)]
    encounter: bool,
}

impl Export {
    pub fn run(self) -> Result<(), Stop> {
        let store = Store::locate()?;
        let creature =
            if self.encounter { None } else { Some(open_session(Some(&store), None, None)?.creature_file(&self.name)) };
        let text = match (creature, store.find(Shelf::Prepared, &self.name)) {
            (Some(Ok(text)), _) => text,
            (_, Ok(kept)) => open_session(Some(&store), Some(&kept.path), None)?.encounter_file(&kept.name),
            (Some(Err(refusal)), _) | (None, Err(refusal)) => return Err(refusal.into()),
        };
        match &self.out {
            Some(path) => Ok(write_atomically(path, &text)?),
            None => output::say(text.trim_end()),
        }
    }
}
