//! What each kind of outcome does. One set serves actions, reactions, triggers, ticks and zones.

mod alter;
mod checks;
mod context;
mod deliver;
mod doses;
mod places;
mod strikes;
mod walks;

pub use deliver::{deliver, deliver_next, fits, works_on};
pub use places::{end_zone, shape_of, spot_of, tick_zone};
pub use strikes::best_strike;
