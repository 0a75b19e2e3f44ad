//! Every step that a creature takes, and every other way in which it comes to another spot.

mod arrival;
mod bodies;
mod forced;
mod lattice;
mod paths;
mod position;
mod walk;
mod ways;

pub use arrival::{moved, swept};
pub use bodies::{MARGIN, separate, slide};
pub use forced::{fall, fall_damage, is_falling, landing_square, make_way, push, return_to_the_field};
pub use lattice::{burden, dragged, threat_of};
pub use paths::{Way, has_terrain, is_afraid_of, provokers, shortened, way_off, way_to, way_to_strike};
pub use position::change_positions;
pub use walk::{plan_walk, walk};
pub use ways::{Leg, approach, destination, stride, walking_time};
