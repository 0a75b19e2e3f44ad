//! The designer's panels: real-time play, taking over a fighter, tuning, the timeline and reloading files.

mod action_bar;
mod behaviour;
mod bindings;
mod controls;
mod dummy;
mod frames;
mod gamepad;
mod playback;
mod reload;
mod timeline;
mod tuning;

pub use bindings::{Bindings, Rebinding};
pub use controls::Controls;
pub use frames::FrameStrip;
pub use playback::Playback;
pub use reload::Reloader;
pub use timeline::Timeline;
pub use tuning::Tuning;
