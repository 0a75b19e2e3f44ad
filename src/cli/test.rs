//! `skirmish test`: runs scenes.

use std::path::PathBuf;

use super::output::{self, Stop};
use crate::{
    console::{SceneResult, junit, run_scenes_in},
    session::{Session, save::write_atomically},
};

#[derive(clap::Args)]
pub struct Test {
    /// Scene files, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also writes the results here as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Test {
    pub fn run(self) -> Result<(), Stop> {
        let mut report = |result: &SceneResult| {
            if let Some(report) = result.report() {
                // The verdict stands whether or not anyone is reading.
                output::say(format!("FAILED {report}\n")).ok();
            }
        };
        let results = run_scenes_in(&self.paths, &Session::seeded, &mut report);
        let failed = results.iter().filter(|result| result.failure.is_some()).count();
        if results.is_empty() {
            output::complain("No scene was found. A scene starts with a line `== title` in a .scene file.");
        }
        let said = output::say(format!("{} passed, {failed} failed", results.len() - failed));
        if let Some(file) = &self.junit {
            write_atomically(file, &junit(&results))?;
        }
        Stop::unless(failed == 0 && !results.is_empty()).and(said)
    }
}
