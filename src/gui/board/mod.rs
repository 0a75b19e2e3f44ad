//! The board. Bevy draws its shapes, under a gap in egui's panels; egui takes its input and sets its words.

pub mod camera;
pub mod canvas;
mod cosmetics;
mod crowd;
mod display;
mod fog;
mod hints;
mod input;
pub mod pictures;
mod scenery;
mod strokes;
mod tokens;
mod tools;
mod walls;

pub use display::BoardDisplay;
pub use hints::Hints;
pub use input::BoardInput;
pub use tools::Tools;
