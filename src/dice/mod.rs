//! Dice expressions, and the seeded roller that throws them.

mod expression;
mod roller;
mod tape;

pub use expression::{Dice, MAX_SIDES};
pub use roller::{Luck, Roller, Throw, split_mix};
pub use tape::Tape;
