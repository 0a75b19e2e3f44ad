//! Every step that a creature takes, and every other way in which it comes to another spot.

mod position;
mod walk;
mod ways;

pub use position::change_positions;
pub use walk::{MARGIN, cost_of_walk, moved, push, walk};
pub use ways::{Leg, approach, destination, stride, walking_time};
