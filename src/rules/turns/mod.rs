//! The turn order: who is in combat, where they stand in it, and whose turn it is.

mod advance;
mod initiative;
mod seating;

pub use advance::change_turns;
pub use initiative::roll_initiative;
pub use seating::pass_turn;
