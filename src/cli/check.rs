//! `skirmish check`: validates files by opening them as the window would.

use std::path::PathBuf;

use super::output::{self, Stop};
use crate::store::{Store, open_session};

#[derive(clap::Args)]
pub struct Check {
    /// Encounter, library, overlay or save files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Check {
    pub fn run(self) -> Result<(), Stop> {
        let store = Store::locate().ok();
        let mut all_well = true;
        let mut said = Ok(());
        for file in &self.files {
            match open_session(store.as_ref(), Some(file), Some(0)) {
                Ok(_) => said = said.and(output::say(format!("{}: ok", file.display()))),
                Err(refusal) => {
                    output::complain(refusal);
                    all_well = false;
                }
            }
        }
        Stop::unless(all_well).and(said)
    }
}
