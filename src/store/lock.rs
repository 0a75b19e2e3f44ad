//! Keeps two copies of the program from writing to one place.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
};

/// Holds the file at `path` until it is dropped or the program dies. `None` when another copy does.
pub(super) fn lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).append(true).read(true).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Ok(None),
        // A file system with no locks must still take saves.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(Some(file)),
    }
}

/// The right to keep a fight in a file of the user's.
#[cfg(feature = "cli")]
#[derive(Debug)]
pub struct SaveLock {
    held: crate::session::save::Holding,
    _file: File,
}

#[cfg(feature = "cli")]
impl SaveLock {
    /// `None` where no lock can be made. Then no save can be either, and that has the better message.
    pub fn take(save: &Path) -> Result<Option<Self>, crate::session::Refusal> {
        let Some(path) = crate::session::save::lock_beside(save) else { return Ok(None) };
        loop {
            match lock(&path) {
                // Its last holder removed it between the opening and the locking.
                Ok(Some(file)) if !is_at(&file, &path) => {}
                Ok(Some(file)) => {
                    return Ok(Some(Self { held: crate::session::save::Holding::new(path), _file: file }));
                }
                Ok(None) => {
                    return Err(crate::session::Refusal::new(format!(
                        "Another copy of Skirmish is keeping its fight in {}. End that one, or --save to another file.",
                        save.display()
                    )));
                }
                Err(_) => return Ok(None),
            }
        }
    }
}

#[cfg(feature = "cli")]
fn is_at(file: &File, path: &Path) -> bool {
    file.try_clone().and_then(same_file::Handle::from_file).ok() == same_file::Handle::from_path(path).ok()
}

#[cfg(feature = "cli")]
impl Drop for SaveLock {
    fn drop(&mut self) {
        std::fs::remove_file(&self.held.0).ok();
    }
}
