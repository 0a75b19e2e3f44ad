//! What the game master and the players see: projections of the fight, and all wording.

mod eyes;
mod line;
mod log;
pub mod words;

pub use eyes::{Eyes, health_word};
pub use line::{Line, Span, Tone};
pub use log::{LogItem, log_items, log_lines};
