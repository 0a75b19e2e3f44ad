//! `skirmish run`: the console with no window.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use super::{output::Stop, prompt, table::Table};
use crate::store::{SaveLock, Store};

#[derive(clap::Args)]
pub struct Run {
    /// An encounter or a save; otherwise the board is empty
    file: Option<PathBuf>,
    /// Seeds the dice
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Writes the fight here after each accepted command, before that command's output
    #[arg(long, value_name = "OUT")]
    save: Option<PathBuf>,
}

impl Run {
    pub fn run(self) -> Result<(), Stop> {
        let store = Store::locate().ok();
        // First, because FILE may be OUT, which must not change once it is read.
        let lock = self.save.as_deref().map(SaveLock::take).transpose()?.flatten();
        let session = super::open::open_session(store.as_ref(), self.file.as_deref(), self.seed)?;
        let mut table = Table::new(session, self.save, lock);
        if io::stdin().is_terminal() { prompt::converse(table, store.as_ref()) } else { table.follow_pipe() }
    }
}
