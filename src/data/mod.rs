//! Definitions: the rules language, the files that hold it, and other programs' formats.

pub mod difficulty;
pub mod import;
pub mod load;
pub mod lookup;
pub mod picture;
pub mod scale;
pub mod schema;
pub mod search;
