//! An action's course: its needs, its preparation, its launch and flight, and its landing.

mod economy;
mod landing;
mod launch;
mod needs;

pub use economy::{count_attack, spent_share, takes_turns};
pub use landing::{answer_damage, land, resume_landing, strike};
pub use launch::{attempt, begin, bill_for, cause_of, finish_preparing, resume_launch, share_of_turn};
pub use needs::{check, check_means, check_timers, check_user, inhibition, legendary_cost, slot_for, target_limit};
