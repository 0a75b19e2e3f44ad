//! Maps and portraits. Components hold only a picture's key, so undo steps and autosaves stay small.

mod backdrop;
mod file;
mod key;
#[cfg(test)]
pub mod tests;
pub mod vtt;

pub use backdrop::{Backdrop, Grid, Portrait};
pub use file::{Picture, Pictures};
pub use key::PictureKey;
