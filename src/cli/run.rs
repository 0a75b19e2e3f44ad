//! `skirmish run`: the console with no window.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use super::{
    output::Stop,
    prompt,
    table::{SharedTable, Table},
};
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
    /// Invites the players' phones, and prints their link on standard error. 0.0.0.0 is every network
    #[cfg(feature = "web")]
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "127.0.0.1")]
    serve: Option<crate::web::Address>,
}

impl Run {
    pub fn run(self) -> Result<(), Stop> {
        let store = Store::locate().ok();
        // First, because FILE may be OUT, which must not change once it is read.
        let lock = self.save.as_deref().map(SaveLock::take).transpose()?.flatten();
        let session = super::open::open_session(store.as_ref(), self.file.as_deref(), self.seed)?;
        let table = SharedTable::new(Table::new(session, self.save.clone(), lock));
        #[cfg(feature = "web")]
        let _attendant = {
            // Only a fight that is saved can be taken up again, so only its invitation is kept.
            let file =
                store.as_ref().zip(self.save).map(|(store, save)| crate::web::file_for(store.root(), Some(&save)));
            self.serve.map(|address| super::serve::invite(&table, address, file)).transpose()?
        };
        if io::stdin().is_terminal() { prompt::converse(table, store.as_ref()) } else { table.follow_pipe() }
    }
}
