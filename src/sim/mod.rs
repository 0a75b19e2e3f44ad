//! Plays one fight many times, through the same systems that the window runs.

mod engine;
mod scenario;

pub use engine::{Cast, Engine, Fate, Fight, Fighter};
pub use scenario::Scenario;
