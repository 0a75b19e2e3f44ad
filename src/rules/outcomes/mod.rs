//! What each kind of outcome does. One set serves actions, reactions, triggers, ticks and zones.

mod alter;
mod checks;
mod deliver;
mod places;

pub use deliver::{deliver, deliver_next, fits, works_on};
pub use places::{shape_of, tick_zone};
