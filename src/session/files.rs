//! Opening, loading, saving and including files.

use std::path::{Path as FilePath, PathBuf};

use bevy::prelude::*;

use super::{Refusal, Request, Session, reply::Done};
use crate::{
    data::{
        load::{self, FileError, Loaded},
        lookup::Definitions,
        schema::Catalog,
    },
    dice::Roller,
    rules::Rules,
    session::{
        history::{Change, LogTail, Snapshot, Step, Subject},
        save::{self, Contents, Saved},
    },
    units::CreatureId,
};

impl Session {
    /// The fight in an encounter file or a save. A save keeps its dice and its undo steps.
    ///
    /// For a fight with your own plugins, run `load FILE` in a session made [`with_plugins`](Self::with_plugins).
    ///
    /// # Errors
    ///
    /// If the file cannot be read or has a mistake, which comes with its line and column.
    pub fn open(path: impl AsRef<FilePath>) -> Result<Self, Refusal> {
        let mut session = Self::new();
        session.open_file(path.as_ref())?;
        Ok(session)
    }

    /// Opens a file in a session that is still empty, which keeps its seed, library and `rules.auto_place`.
    pub(crate) fn open_file(&mut self, path: &FilePath) -> Done {
        self.open_text(&load::read_text(path)?, path)
    }

    pub(crate) fn open_text(&mut self, text: &str, path: &FilePath) -> Done {
        if let Some(history) = self.replace_fight(text, path)? {
            self.history = history;
        }
        self.jump = None;
        self.revision += 1;
        Ok(())
    }

    /// Turns `rules.auto_place` on, as no undo step.
    pub(crate) fn place_automatically(&mut self) {
        let rules = Rules { auto_place: true, ..self.of_arena::<Rules>().clone() };
        self.world.entity_mut(self.arena).insert(rules);
        self.ledger.commit(&mut self.world);
    }

    /// Makes the board and the log what a file says, committed. Returns a save's undo steps.
    fn replace_fight(
        &mut self,
        text: &str,
        path: &FilePath,
    ) -> Result<Option<crate::session::history::History>, Refusal> {
        if load::is_save(text) {
            let Saved { snapshot, log, history } = save::read(text, path, self.ledger.slots())?;
            self.ledger.restore(&mut self.world, &snapshot);
            log.restore(self.journal_mut(), 0);
            (self.on_file, self.sources) = default();
            return Ok(Some(history));
        }
        let loaded = self.read_definitions(text, path, false)?;
        let (auto_place, seed) = (self.of_arena::<Rules>().auto_place, self.of_arena::<Roller>().clone().draw());
        self.jump = Some(self.ledger.snapshot().clone());
        self.ledger.restore(
            &mut self.world,
            &Snapshot::from([(Subject::Arena, vec![None; self.ledger.slots().len()].into())]),
        );
        self.world.entity_mut(self.arena).insert((Rules { auto_place, ..default() }, Roller::seeded(seed)));
        (self.on_file, self.sources) = default();
        let log_from = self.journal().end();
        if let Err(error) = self.populate(&loaded) {
            self.take_back(log_from);
            return Err(error);
        }
        self.ledger.commit(&mut self.world);
        LogTail::default().restore(self.journal_mut(), 0);
        Ok(None)
    }

    /// The files to reload when they, or those listed with them, change.
    pub(crate) fn sources(&self) -> &std::collections::BTreeMap<PathBuf, Vec<PathBuf>> {
        &self.sources
    }

    /// Takes a file as the one that a saved fight came from, so that a reload applies only later edits.
    pub(crate) fn follow_file(&mut self, path: &FilePath) {
        let text = load::read_text(path).ok().filter(|text| !load::is_save(text));
        if let Some(loaded) = text.and_then(|text| self.read_definitions(&text, path, true).ok()) {
            self.remember_file(&loaded);
        }
    }

    pub(super) fn read_definitions(&self, text: &str, path: &FilePath, with_own: bool) -> Result<Loaded, FileError> {
        let known: Vec<&Catalog> = self.defs().layers().skip(usize::from(!with_own)).collect();
        let mut loaded = load::load_text(text, path, &known)?;
        loaded.files.insert(0, path.to_owned());
        Ok(loaded)
    }

    pub(crate) fn locate(&self, path: &FilePath) -> PathBuf {
        self.folder.as_ref().map_or(path.to_owned(), |folder| folder.join(path))
    }

    pub(super) fn load(&mut self, path: &FilePath) -> Done {
        let text = load::read_text(&self.locate(path))?;
        self.close_open_step();
        let (before, log_before) = (self.ledger.snapshot().clone(), LogTail::of(self.journal(), 0));
        let theirs = self.replace_fight(&text, &self.locate(path)).map_err(|error| self.without_secrets(error))?;
        self.jump = None;
        // Entries are tied to steps by serial, and the file's must not be taken for this session's.
        self.history.next_serial = self.history.next_serial.max(theirs.map_or(0, |history| history.next_serial));
        let label = format!("Loaded {}", path.display());
        let step = Step {
            changes: Change::all_between(&before, self.ledger.snapshot()),
            log_before,
            ..self.step(label.clone(), &[Request::Load(path.to_owned())], 0)
        };
        self.history.push(step);
        (self.timeline, self.tunings) = default();
        self.switch = Some(super::Switch::Loaded(self.locate(path)));
        self.revision += 1;
        self.say(label)
    }

    /// A mistake in a file may quote any of it.
    fn without_secrets(&self, error: Refusal) -> Refusal {
        if self.viewer().is_gm() { error } else { Refusal::new("That file has a mistake. 'view gm' shows it.") }
    }

    /// The whole fight as a save, with its log and its last undo steps.
    pub(crate) fn save_text(&self) -> String {
        self.text_of(self.ledger.snapshot(), true, true)
    }

    /// A save of the board as it stands, with no log and no undo steps.
    pub(crate) fn board_text(&self) -> String {
        self.text_of(self.ledger.snapshot(), false, false)
    }

    /// A save of just these creatures, for `include`.
    pub(crate) fn party_text(&self, ids: &[CreatureId]) -> String {
        let is_wanted = |subject: &Subject| {
            matches!(subject, Subject::Creature(id) if ids.contains(id)) || *subject == Subject::Arena
        };
        let mut party: Snapshot = self
            .ledger
            .snapshot()
            .iter()
            .filter(|(subject, _)| is_wanted(subject))
            .map(|(subject, record)| (*subject, record.clone()))
            .collect();
        if let Some(arena) = party.get_mut(&Subject::Arena) {
            *arena = arena
                .iter()
                .map(|value| value.clone().filter(|stored| stored.get::<Definitions>().is_some()))
                .collect();
        }
        self.text_of(&party, false, false)
    }

    pub(super) fn text_of(&self, snapshot: &Snapshot, with_log: bool, with_steps: bool) -> String {
        let open = self.open_step().filter(|_| with_steps);
        save::write(&Contents {
            slots: self.ledger.slots(),
            snapshot,
            log: if with_log { LogTail::of(self.journal(), 0) } else { default() },
            done: open.iter().chain(self.history.done().iter().rev()).filter(|_| with_steps).collect(),
            undone: self.history.undone().iter().rev().filter(|_| with_steps && open.is_none()).collect(),
            next_serial: self.serial() + u64::from(open.is_some()),
        })
    }

    pub(super) fn save(&mut self, path: &FilePath) -> Done {
        save::write_atomically(&self.locate(path), &self.save_text())?;
        self.say(format!("Saved {}", path.display()))
    }

    pub(super) fn include(&mut self, path: &FilePath) -> Done {
        let (text, located) = (load::read_text(&self.locate(path))?, self.locate(path));
        let result = if load::is_save(&text) {
            save::read(&text, &located, self.ledger.slots())
                .map_err(Refusal::from)
                .and_then(|saved| self.adopt(&saved.snapshot))
        } else {
            self.read_definitions(&text, &located, true)
                .map_err(Refusal::from)
                .and_then(|loaded| self.populate(&loaded))
        };
        result.map_err(|error| self.without_secrets(error))?;
        self.say(format!("Included {}", path.display()))
    }
}
