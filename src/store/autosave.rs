//! One fight's own folder: its autosave, its backups and its older log.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{Store, about::About, failed, keep, lock::lock, settings::write_versioned, slug};
use crate::session::{Refusal, Session, Switch};

pub(super) const AUTOSAVE: &str = "autosave.ron";
pub(super) const ABOUT: &str = "about.ron";
const BACKUPS: usize = 5;
/// The first backup is always the save before the last. The others are at least this far apart.
const BACKUP_SPACING: Duration = Duration::from_secs(300);

/// Keeps one fight safe. Its folder is made at the first change, so looking at a file leaves no trace.
#[derive(Debug)]
pub struct Autosave {
    store: Store,
    about: About,
    claim: Option<Claim>,
    saved_revision: Option<u64>,
    rotated: Option<Instant>,
    old_log: OldLog,
}

/// A fight's folder that no other copy of the program writes to while this lives.
#[derive(Debug)]
pub(super) struct Claim {
    pub folder: PathBuf,
    _lock: File,
}

impl Claim {
    /// `None` when another copy holds the folder.
    pub fn take(folder: &Path) -> io::Result<Option<Self>> {
        let claim = lock(&folder.join("lock"))?.map(|file| Self { folder: folder.to_owned(), _lock: file });
        Ok(claim.inspect(|_| sweep(folder)))
    }

    fn fresh(fights: &Path, title: &str) -> io::Result<Self> {
        fs::create_dir_all(fights)?;
        let mut number = 0;
        loop {
            number += 1;
            let folder = fights.join(format!("{}-{number}", slug(title)));
            match fs::create_dir(&folder) {
                Ok(()) => {
                    if let Some(claim) = Self::take(&folder)? {
                        return Ok(claim);
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Autosave {
    pub(super) fn new(store: &Store, about: About, claim: Option<Claim>, session: &Session) -> Self {
        let saved_revision = Some(session.revision());
        Self { store: store.clone(), about, claim, saved_revision, rotated: None, old_log: OldLog::default() }
    }

    /// The fight's name, for a title bar.
    pub fn title(&self) -> &str {
        &self.about.title
    }

    /// The file that the fight was opened from. It is never written to.
    pub fn origin(&self) -> Option<&Path> {
        self.about.origin.as_deref()
    }

    /// The autosave, once there is one.
    pub fn path(&self) -> Option<PathBuf> {
        self.claim.as_ref().map(|claim| claim.folder.join(AUTOSAVE))
    }

    /// Whether every change so far is on disk.
    pub fn is_current(&self, session: &Session) -> bool {
        self.saved_revision == Some(session.revision())
    }

    /// Writes the fight if it has changed. After a failure the old file is whole, and the next call tries again.
    pub fn save(&mut self, session: &mut Session) -> Result<(), Refusal> {
        if self.is_current(session) { Ok(()) } else { self.write(session) }
    }

    pub fn write(&mut self, session: &mut Session) -> Result<(), Refusal> {
        self.saved_revision = None;
        // The fight that `load` replaced keeps its own autosave.
        if let Some(switch) = session.files.switch.take() {
            self.claim = None;
            (self.about, self.claim) = match switch {
                Switch::Loaded(file) => self.store.place_for(&file),
                Switch::Travelled => {
                    (About::new(Some(session.title()).filter(|title| !title.is_empty()).unwrap_or("Fight"), None), None)
                }
            };
            self.rotated = None;
        }
        let folder = self.folder()?;
        let path = folder.join(AUTOSAVE);
        let spilled = self.old_log.spill(session, &path);
        // The backups and the listing are conveniences: the save itself must not wait on them.
        let had_backup = self.back_up(&folder).is_ok();
        let text = session.save_text();
        crate::session::save::write_again(session.world(), &path, &text)?;
        self.saved_revision = Some(session.revision());
        if !had_backup && !backup(&folder, 1).exists() {
            keep(&backup(&folder, 1), &text).ok();
        }
        let about = self.about.updated(session);
        if (about != self.about || !folder.join(ABOUT).exists()) && write_versioned(&folder.join(ABOUT), &about).is_ok()
        {
            self.about = about;
        }
        spilled
    }

    fn folder(&mut self) -> Result<PathBuf, Refusal> {
        // A folder that was deleted meanwhile has lost its lock too.
        let claim = match self.claim.take().filter(|claim| claim.folder.is_dir()) {
            Some(claim) => claim,
            None => {
                let fights = self.store.fights_folder();
                Claim::fresh(&fights, &self.about.title).map_err(|error| failed("autosave in", &fights, &error))?
            }
        };
        Ok(self.claim.insert(claim).folder.clone())
    }

    fn back_up(&mut self, folder: &Path) -> io::Result<()> {
        let (current, staged) = (folder.join(AUTOSAVE), folder.join("backup.partial"));
        fs::remove_file(&staged).ok();
        // A link takes no time and no room, and the next save replaces the autosave with a new file.
        fs::hard_link(&current, &staged).or_else(|_| fs::copy(&current, &staged).map(drop))?;
        if self.rotated.is_none_or(|rotated| rotated.elapsed() >= BACKUP_SPACING) {
            self.rotated = Some(Instant::now());
            for number in (1..BACKUPS).rev() {
                fs::rename(backup(folder, number), backup(folder, number + 1)).ok();
            }
        }
        fs::rename(&staged, backup(folder, 1))
    }
}

/// Removes the half-written saves that a kill left behind.
fn sweep(folder: &Path) {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    for file in files.filter(|file| file.file_name().to_string_lossy().starts_with(&format!(".{AUTOSAVE}."))) {
        fs::remove_file(file.path()).ok();
    }
}

fn backup(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("backup-{number}.ron"))
}

/// A fight's backups, the newest first.
pub(super) fn backups(folder: &Path) -> impl Iterator<Item = PathBuf> {
    (1..=BACKUPS).map(move |number| backup(folder, number)).filter(|path| path.is_file())
}

/// Log that has left the session's memory and is not yet on disk.
#[derive(Debug, Default)]
pub struct OldLog(String);

impl OldLog {
    /// Appends it to the file beside `save`. What cannot be written now is kept for the next call.
    pub fn spill(&mut self, session: &mut Session, save: &Path) -> Result<(), Refusal> {
        self.0.extend(session.take_old_log());
        if self.0.is_empty() {
            return Ok(());
        }
        let mut path = save.as_os_str().to_owned();
        path.push(".log");
        let append = || {
            let mut file = File::options().create(true).append(true).open(&path)?;
            let length = file.metadata()?.len();
            file.write_all(self.0.as_bytes()).inspect_err(|_| drop(file.set_len(length)))
        };
        append().map_err(|error| failed("write the older log to", path.as_ref(), &error))?;
        self.0.clear();
        Ok(())
    }
}
