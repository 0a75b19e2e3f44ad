//! The session behind `skirmish run`, whether a terminal or a pipe feeds it.

use std::{
    io,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::{
    input::Lines,
    output::{self, Stop},
};
#[cfg(feature = "web")]
use crate::web::{Host, News};
use crate::{
    session::{Refusal, Reply, Session, save::write_again},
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
    #[cfg(feature = "web")]
    pub host: Option<Host>,
    /// Prints what the phones do above the line that is being typed.
    #[cfg(feature = "web")]
    pub aside: Option<Box<dyn rustyline::ExternalPrinter + Send>>,
}

/// The console and the phones take turns at the table.
#[derive(Clone)]
pub struct SharedTable(Arc<Mutex<Table>>);

impl SharedTable {
    pub fn new(table: Table) -> Self {
        Self(Arc::new(Mutex::new(table)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn follow_pipe(&self) -> Result<(), Stop> {
        let unreadable = |error| Stop::failed(format!("Cannot read the input: {error}"));
        let mut lines = Lines::new(io::stdin().lock()).map_err(unreadable)?;
        let mut all_well = true;
        let mut number = 0;
        while let Some(line) = lines.next_line().map_err(unreadable)?.filter(|line| !is_farewell(line)) {
            number += 1;
            match self.lock().answer(&line, &format!("line {number}: ")) {
                Ok(well) => all_well &= well,
                Err(Stop::PipeClosed) => break,
                Err(stop) => return Err(stop),
            }
        }
        Stop::unless(all_well)
    }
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
            #[cfg(feature = "web")]
            host: None,
            #[cfg(feature = "web")]
            aside: None,
        }
    }

    fn run(&mut self, line: &str) -> Result<Reply, Refusal> {
        #[cfg(feature = "web")]
        if let Some(host) = &mut self.host
            && let Some(errand) = crate::console::phones_errand(&self.session, line)
        {
            return host.obey(&mut self.session, errand);
        }
        self.attendant.run(&mut self.session, line)
    }

    /// Carries out what the phones have asked, saves, and only then answers them.
    #[cfg(feature = "web")]
    pub fn attend(&mut self) {
        self.host.iter_mut().for_each(|host| host.attend(&mut self.session));
        if let Err(refusal) = self.keep() {
            output::complain(format!("Not saved. {refusal}"));
        }
        self.publish();
    }

    /// Brings the phones up to date, and prints what they have done.
    #[cfg(feature = "web")]
    fn publish(&mut self) {
        let Some(host) = &mut self.host else { return };
        host.publish(&self.session);
        for news in host.take_news() {
            let (words, mut reply) = match news {
                News::Asked(number, words) => (format!("{words}: phones allow {number}"), Reply::default()),
                News::Did(words, reply) => (format!("{words}."), reply),
                News::Trouble(refusal) => {
                    output::complain(refusal);
                    continue;
                }
            };
            reply.lines.insert(0, crate::view::Line::toned(crate::view::Tone::Effect, format!("[phone] {words}")));
            if self.aside.as_mut().is_none_or(|aside| aside.print(output::styled(&reply)).is_err()) {
                output::show(&reply).ok();
            }
        }
    }

    /// Applies, saves, and only then answers. Says whether all went well.
    pub fn answer(&mut self, line: &str, place: &str) -> Result<bool, Stop> {
        let reply = match self.run(line) {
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
        #[cfg(feature = "web")]
        self.publish();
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
