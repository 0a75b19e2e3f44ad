//! An action's course: its needs, its preparation, its launch and flight, and its landing.

mod economy;
mod hit_tags;
mod impact;
mod landing;
mod launch;
mod needs;
mod projectile;
mod swing;
mod windows;

pub use economy::{count_attack, is_one_of_its_attacks, spent_share, takes_turns};
pub use hit_tags::HitTags;
pub use impact::{stagger, take_impact};
pub use landing::{answer_damage, land, resume_landing, resume_strike, strike};
pub use launch::{attempt, begin, bill_for, cause_of, finish_preparing, resume_launch, share_of_turn};
pub use needs::{
    check, check_means, check_target, check_timers, check_user, inhibition, is_a_blind_leap, is_violent,
    legendary_cost, slot_for, strikes, target_limit,
};
pub use swing::{glide, sweep_on};
pub use windows::{buffer, follow_combo};
