//! What the window opens, and the list of fights that can be taken up again.

use std::{
    cmp::Reverse,
    fs::{self, File},
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    Autosave, Store,
    about::About,
    autosave::{ABOUT, AUTOSAVE, Claim, backups},
    failed, set_aside,
    settings::read_versioned,
};
use crate::{
    data::load::{is_save, read_text},
    session::{Refusal, Request, Session},
};

/// A fight that is ready to play, and what keeps it safe.
pub struct Opened {
    pub session: Session,
    pub autosave: Autosave,
    pub from: OpenedFrom,
    /// What the user must be told, such as that a damaged autosave was set aside.
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenedFrom {
    File,
    Autosave,
    /// The autosave could not be used, and this is its last good backup.
    Backup,
    /// The sample, or whatever else was given to [`Store::begin`].
    New,
}

/// A fight with an autosave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PausedFight {
    /// The name of its folder, which no other fight has: `goblin-ambush-2`.
    pub id: String,
    pub title: String,
    /// `round 3, 7 creatures`.
    pub status: String,
    pub saved: SystemTime,
    /// Its autosave.
    pub path: PathBuf,
}

impl Store {
    /// `file`, else the last autosave, else the sample. Only a bad `file` or a bad sample is an error.
    pub fn open(
        &self,
        file: Option<&Path>,
        sample: impl FnOnce() -> Result<Session, Refusal>,
    ) -> Result<Opened, Refusal> {
        let mut opened = file.map_or_else(|| self.open_last(sample), |file| self.open_file(file))?;
        opened.notices.extend(self.user_library().err().map(|refusal| refusal.to_string()));
        Ok(opened)
    }

    fn open_last(&self, sample: impl FnOnce() -> Result<Session, Refusal>) -> Result<Opened, Refusal> {
        let mut notices = Vec::new();
        let resumed = self
            .paused()
            .first()
            .and_then(|last| self.resume(last).inspect_err(|refusal| notices.push(refusal.to_string())).ok());
        match resumed {
            Some(opened) => Ok(opened),
            None => Ok(Opened { notices, ..self.begin("Sample encounter", sample()?) }),
        }
    }

    /// An encounter or a save as a new fight. The file, and every other fight, stays as it is.
    pub fn open_file(&self, file: &Path) -> Result<Opened, Refusal> {
        let session = self.session(Some(file))?;
        let title = file.file_stem().unwrap_or_default().to_string_lossy();
        let autosave = Autosave::new(self, About::new(&title, Some(file)), None, &session);
        Ok(Opened { session, autosave, from: OpenedFrom::File, notices: Vec::new() })
    }

    /// A new fight with its own autosave: an empty board, or a sample.
    pub fn begin(&self, title: &str, session: Session) -> Opened {
        let autosave = Autosave::new(self, About::new(title, None), None, &session);
        Opened { session, autosave, from: OpenedFrom::New, notices: Vec::new() }
    }

    /// Every fight with an autosave, the last played first.
    pub fn paused(&self) -> Vec<PausedFight> {
        let folders = fs::read_dir(self.fights_folder()).into_iter().flatten().flatten();
        let mut fights: Vec<_> = folders
            .filter_map(|folder| {
                let path = folder.path().join(AUTOSAVE);
                let saved = fs::metadata(&path).and_then(|file| file.modified()).ok()?;
                let About { title, status, .. } = about(&folder.path());
                Some(PausedFight { id: folder.file_name().to_string_lossy().into(), title, status, saved, path })
            })
            .collect();
        fights.sort_by_key(|fight| (Reverse(fight.saved), Reverse(fight.id.clone())));
        fights
    }

    /// Takes a fight up again. One that another copy of the program holds goes on under a new autosave.
    pub fn resume(&self, fight: &PausedFight) -> Result<Opened, Refusal> {
        let folder = self.fights_folder().join(&fight.id);
        let (claim, notices) = match Claim::take(&folder) {
            Ok(Some(claim)) => (Some(claim), Vec::new()),
            Ok(None) => (None, vec!["This fight is open in another window. Changes here go to a copy.".into()]),
            Err(error) => (None, vec![failed("autosave in", &folder, &error).to_string()]),
        };
        let session = match self.saved_session(&fight.path) {
            Ok(session) => session,
            Err(cause) => return self.recover(&folder, claim, &cause),
        };
        if claim.is_some() {
            // It is now the last fight played, even before its next change.
            File::options().write(true).open(&fight.path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        }
        let autosave = Autosave::new(self, about(&folder), claim, &session);
        Ok(Opened { session, autosave, from: OpenedFrom::Autosave, notices })
    }

    /// Sets an unusable autosave aside and goes on from a backup, in a new folder so that the old one stays whole.
    fn recover(&self, folder: &Path, claim: Option<Claim>, cause: &Refusal) -> Result<Opened, Refusal> {
        let path = folder.join(AUTOSAVE);
        let kept = claim.and_then(|_claim| set_aside(&path).ok()).unwrap_or(path);
        let problem = format!("The autosave cannot be opened: {cause}\nIt was set aside as {}.", kept.display());
        let good = backups(folder).find_map(|backup| Some((self.saved_session(&backup).ok()?, backup)));
        let Some((mut session, backup)) = good else {
            return Err(Refusal::new(format!("{problem} None of its backups can be opened either.")));
        };
        let mut notices = vec![problem, format!("This is its last good backup, {}.", backup.display())];
        let mut autosave = Autosave::new(self, about(folder), None, &session);
        notices.extend(autosave.write(&mut session).err().map(|refusal| refusal.to_string()));
        Ok(Opened { session, autosave, from: OpenedFrom::Backup, notices })
    }

    /// An autosave that was emptied or overwritten must not pass for an encounter with nobody in it.
    fn saved_session(&self, path: &Path) -> Result<Session, Refusal> {
        let text = read_text(path)?;
        if !is_save(&text) {
            return Err(Refusal::new(format!("{}: it is not a save", path.display())));
        }
        let mut session = self.session(None)?;
        session.open_text(&text, path).map(|()| session)
    }

    /// Where the fight in `file` is kept from now on: its own folder if it is a paused fight, else a new one.
    pub(super) fn place_for(&self, file: &Path) -> (About, Option<Claim>) {
        match self.paused().into_iter().find(|fight| fight.path == file) {
            Some(fight) => {
                let folder = self.fights_folder().join(fight.id);
                (about(&folder), Claim::take(&folder).ok().flatten())
            }
            None => (About::new(&file.file_stem().unwrap_or_default().to_string_lossy(), Some(file)), None),
        }
    }

    /// Gives a paused fight another title. Its folder stays.
    pub(super) fn retitle(&self, autosave: &Path, title: &str) -> Result<(), Refusal> {
        let claim = claim_of(autosave)?;
        let mut session = self.saved_session(autosave)?;
        session.execute(Request::Set(crate::session::Path::Arena("encounter.title".into()), title.into()))?;
        let about = About { title: title.into(), ..about(&claim.folder) };
        // The fight that was played last is the one that the window opens on, so this one keeps its time.
        let saved = fs::metadata(autosave).and_then(|file| file.modified());
        super::keep(autosave, &session.save_text())?;
        saved.and_then(|saved| File::options().write(true).open(autosave)?.set_modified(saved)).ok();
        super::settings::write_versioned(&claim.folder.join(ABOUT), &about)
    }

    pub(super) fn fights_folder(&self) -> PathBuf {
        self.root.join("fights")
    }
}

/// The right to change a paused fight, unless it is being played.
pub(super) fn claim_of(autosave: &Path) -> Result<Claim, Refusal> {
    let folder = autosave.parent().unwrap_or(autosave);
    let claim = Claim::take(folder).map_err(|error| failed("change", folder, &error))?;
    claim.ok_or_else(|| Refusal::new("That fight is open in a window."))
}

fn about(folder: &Path) -> About {
    read_versioned(&folder.join(ABOUT))
        .unwrap_or_else(|| About::new(&folder.file_name().unwrap_or_default().to_string_lossy(), None))
}
