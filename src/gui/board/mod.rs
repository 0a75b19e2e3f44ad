//! The board. Bevy draws its shapes, under a gap in egui's panels; egui takes its input and sets its words.

pub mod camera;
pub mod canvas;
mod cosmetics;
mod crowd;
mod display;
mod input;
mod scenery;
mod tokens;

pub use display::BoardDisplay;
pub use input::BoardInput;
