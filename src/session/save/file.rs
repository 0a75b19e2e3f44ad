//! Putting a text on disk.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::data::load::{FileError, MAX_FILE_BYTES};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Replaces the file whole, or not at all.
pub fn write_atomically<T: AsRef<[u8]> + ?Sized>(path: &Path, text: &T) -> Result<(), FileError> {
    let write = || {
        if text.as_ref().len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other("it would be past the limit of 256 MiB for a file, and could not be opened"));
        }
        // A pipe or a device is written to, and never replaced.
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            return fs::write(path, text);
        }
        let target = real(path)?;
        if lock_beside(&target).is_some_and(|lock| is_anothers(&lock)) {
            return Err(io::Error::other("another copy of Skirmish is keeping its fight there"));
        }
        let mut file = atomic_write_file::AtomicWriteFile::open(&target)?;
        file.write_all(text.as_ref())?;
        file.commit()
    };
    write().map_err(|error| FileError::new(path, format!("cannot be written: {error}")))
}

/// Where a path leads, even if nothing is there yet.
fn real(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match (fs::read_link(&path), path.parent(), path.file_name()) {
            (Ok(next), Some(folder), _) => path = folder.join(next),
            (_, Some(folder), Some(name)) => return Ok(fs::canonicalize(folder)?.join(name)),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// A save is replaced whole each time, so the lock of whoever keeps a fight in it is on a hidden file beside it.
pub fn lock_beside(save: &Path) -> Option<PathBuf> {
    let save = real(save).ok().filter(|_| fs::metadata(save).ok().is_none_or(|existing| existing.is_file()))?;
    Some(save.with_file_name(format!(".{}.lock", save.file_name()?.to_string_lossy())))
}

fn is_anothers(lock: &Path) -> bool {
    !own_locks().iter().any(|own| own == lock)
        && lock.is_file()
        && File::open(lock).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// The system does not tell a process which locks are its own.
fn own_locks() -> MutexGuard<'static, Vec<PathBuf>> {
    static OWN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    OWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While it lives, the lock at its path counts as this process's own.
#[derive(Debug)]
pub struct Holding(pub PathBuf);

impl Holding {
    pub fn new(lock: PathBuf) -> Self {
        own_locks().push(lock.clone());
        Self(lock)
    }
}

impl Drop for Holding {
    fn drop(&mut self) {
        own_locks().retain(|own| *own != self.0);
    }
}
