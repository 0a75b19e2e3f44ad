//! Loads and checks definitions: encounter, library and overlay files, and the built-in data.

mod builtin;
mod check;
mod class;
mod document;
mod error;
mod fault;
mod lower;
mod normalise;
mod outline;
mod reading;
mod rebase;
#[cfg(feature = "cli")]
mod slips;
mod source;
#[cfg(test)]
mod tests;
mod text;

pub use builtin::{
    Sample, bestiary, built_in_creature, builtin, revised, revised_bestiary, revised_namesake, sample_map, samples,
    stat_block, stat_blocks,
};
pub use check::{check_creature, check_test};
pub use class::class_profile;
pub use document::{Located, Placement, Terrain, to_ron};
pub use error::{FileError, Place};
pub use lower::implied_features;
pub use normalise::{normalise, normalise_creature};
pub use outline::is_save;
#[cfg(feature = "cli")]
pub use reading::review;
pub use reading::{Loaded, load_text};
pub use rebase::rebase;
pub use source::Source;
#[cfg(any(test, fuzzing, feature = "asset"))]
pub use text::decode;
pub use text::{MAX_FILE_BYTES, decode_lossy, read_bytes, read_text};
