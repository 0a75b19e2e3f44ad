//! Tests and numbers of the rules language, the modifiers that use them, and what is derived from a creature's features.

mod bonuses;
mod derive;
mod details;
mod evaluate;
mod lasting;
mod measures;
mod noticing;
mod perception;
mod scope;
mod susceptibility;

pub use bonuses::features_of;
#[cfg(test)]
pub use derive::is_derived;
pub use derive::{Derive, NoticeChanges, REGENERATION_RATES, derive, has_timers, notice_changes};
pub use lasting::Lasting;
pub use noticing::marked_by;
pub use perception::{field_of_view, is_obscured, perceives, sees, sees_spot};
pub use scope::{Applied, Applying, Scope, charges_left, passing_holdings};
pub use susceptibility::{Susceptibility, susceptibility};
