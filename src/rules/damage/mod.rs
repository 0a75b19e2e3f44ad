//! The one pipeline that every hit takes, a file a step.

mod admit;
mod armor;
mod conclude;
mod dice;
mod global;
mod guard;
mod hit;
mod hit_points;
mod last_stand;
mod pipeline;
mod resist;
mod roll;
mod steps;
mod throw;
mod wave;

pub use dice::{additions, as_healing, damage_modifiers, dice_for, foresee, replaced, send, strike, strike_all};
pub use hit::Hit;
pub use pipeline::{add_step, exposed_steps, plugin};
pub use resist::{lasting_wards, share_taken};
pub use steps::{DamagePipeline, Step};
pub use throw::{Throwing, Thrown};
pub use wave::Wave;
