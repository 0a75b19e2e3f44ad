//! The board. Bevy draws its shapes, under a gap in egui's panels; egui takes its input and sets its words.

pub mod camera;
pub mod canvas;
mod cosmetics;
mod crowd;
mod hands;
mod scenery;
mod stage;
mod tokens;

pub use hands::Hands;
pub use stage::Stage;
