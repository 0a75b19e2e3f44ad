//! The designer's panels: real-time play, taking over a fighter, tuning, the timeline and reloading files.

mod controls;
mod playback;
mod reload;
mod timeline;
mod tuning;

pub use controls::Controls;
pub use playback::Playback;
pub use reload::Reloader;
pub use timeline::Timeline;
pub use tuning::Tuning;
