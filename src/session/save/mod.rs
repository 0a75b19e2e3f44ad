//! The save format, and writing files so that a crash leaves the old one or the new one.
//!
//! A save is RON. Each component stands under its registry key, in its serde form, and what is untouched
//! is left out. `tests/fixtures/saves` holds a frozen file of each version.

mod format_1;
mod pictures;
mod read;
mod text;
mod write;

use std::{collections::BTreeMap, io::Write, path::Path};

use bevy::prelude::Component;
pub use pictures::{gather, with_pictures, write_again, write_whole};
pub use read::{Saved, read};
use serde::{Deserialize, Serialize};
pub use text::{board_text, fight_text, logged_text, party_text};

use crate::data::load::FileError;

/// The newest format that this program reads, and the one that it writes.
pub const VERSION: u32 = 2;

/// The components of plugins that this program lacks, by key. They are written back as they came.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Foreign(BTreeMap<String, String>);

pub const FOREIGN_KEY: &str = "foreign";

/// Replaces the file whole, or not at all.
pub fn write_atomically<T: AsRef<[u8]> + ?Sized>(path: &Path, text: &T) -> Result<(), FileError> {
    let write = || {
        // A link stays a link, and a device is never replaced by a file.
        let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if std::fs::metadata(&target).is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(&target, text);
        }
        let mut file = atomic_write_file::AtomicWriteFile::open(&target)?;
        file.write_all(text.as_ref())?;
        file.commit()
    };
    write().map_err(|error| FileError {
        path: path.to_owned(),
        line: 0,
        column: 0,
        cause: format!("cannot be written: {error}"),
    })
}
