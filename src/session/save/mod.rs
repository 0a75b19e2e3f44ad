//! The save format, and writing files so that a crash leaves the old one or the new one.
//!
//! A save is RON. Each component stands under its registry key, in its serde form, and what is untouched
//! is left out. `tests/fixtures/saves` holds a frozen file of each version.

mod file;
mod format_1;
mod pictures;
mod read;
mod text;
mod write;

use std::collections::BTreeMap;

use bevy::prelude::Component;
use serde::{Deserialize, Serialize};

pub use file::{Holding, lock_beside, write_atomically};
pub use pictures::{gather, with_pictures, write_again, write_whole};
pub use read::{Saved, read};
pub use text::{board_text, fight_text, logged_text, party_text};

/// The newest format that this program reads, and the one that it writes.
pub const VERSION: u32 = 2;

/// The components of plugins that this program lacks, by key. They are written back as they came.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Foreign(BTreeMap<String, String>);

pub const FOREIGN_KEY: &str = "foreign";
