//! The designer's panels: real-time play, taking over a fighter, tuning, the timeline and reloading files.

mod controls;
mod reload;
mod timeline;
mod transport;
mod tuning;

pub use controls::Controls;
pub use reload::Reloader;
pub use timeline::Timeline;
pub use transport::Transport;
pub use tuning::Tuning;
