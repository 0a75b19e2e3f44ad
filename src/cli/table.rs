//! The session behind `skirmish run`, whether a terminal or a pipe feeds it.

use std::{io, path::PathBuf};

use super::{
    input::Lines,
    output::{self, Stop},
};
use crate::{
    session::{Refusal, Session, save::write_again},
    store::{OldLog, SaveLock},
};

/// A session, and the file that keeps up with it.
pub struct Table {
    pub session: Session,
    save: Option<PathBuf>,
    lock: Option<SaveLock>,
    /// The revision that the file holds.
    saved: Option<u64>,
    old_log: OldLog,
    attendant: super::attendant::Attendant,
}

impl Table {
    pub fn new(session: Session, save: Option<PathBuf>, lock: Option<SaveLock>) -> Self {
        Self {
            session,
            save,
            lock,
            saved: None,
            old_log: OldLog::default(),
            attendant: super::attendant::Attendant::new(),
        }
    }

    pub fn follow_pipe(&mut self) -> Result<(), Stop> {
        let unreadable = |error| Stop::failed(format!("Cannot read the input: {error}"));
        let mut lines = Lines::new(io::stdin().lock()).map_err(unreadable)?;
        let mut all_well = true;
        let mut number = 0;
        while let Some(line) = lines.next_line().map_err(unreadable)?.filter(|line| !is_farewell(line)) {
            number += 1;
            match self.answer(&line, &format!("line {number}: ")) {
                Ok(well) => all_well &= well,
                Err(Stop::PipeClosed) => break,
                Err(stop) => return Err(stop),
            }
        }
        Stop::unless(all_well)
    }

    /// Applies, saves, and only then answers. Says whether all went well.
    pub fn answer(&mut self, line: &str, place: &str) -> Result<bool, Stop> {
        let reply = match self.attendant.run(&mut self.session, line) {
            Ok(reply) => reply,
            Err(refusal) => {
                output::complain(format!("{place}{refusal}"));
                return Ok(false);
            }
        };
        let is_command = !line.trim().is_empty() && !line.trim_start().starts_with('#');
        let saved = if is_command { self.keep() } else { Ok(()) };
        if let Err(refusal) = &saved {
            output::complain(format!(
                "{place}Not saved. {refusal}\nThe fight is still in memory: `save FILE` writes it elsewhere."
            ));
        }
        output::show(&reply)?;
        Ok(saved.is_ok())
    }

    fn keep(&mut self) -> Result<(), Refusal> {
        let Some(path) = &self.save else {
            // With no save there is no file for it to go beside.
            self.session.take_old_log();
            return Ok(());
        };
        let revision = Some(self.session.revision());
        if self.saved == revision {
            return Ok(());
        }
        if self.lock.is_none() {
            self.lock = SaveLock::take(path)?;
        }
        let spilled = self.old_log.spill(&mut self.session, path);
        write_again(self.session.world(), path, &self.session.save_text())?;
        self.saved = revision;
        spilled
    }
}

pub fn is_farewell(line: &str) -> bool {
    ["quit", "exit"].iter().any(|word| line.trim().trim_start_matches('/').eq_ignore_ascii_case(word))
}
