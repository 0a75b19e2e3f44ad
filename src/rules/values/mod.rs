//! Plain values that components, frames and the journal are made of. They hold stable ids, so all can be saved.

mod d20;
mod handling;
mod holding;
mod occasion;
mod order;
mod parts;
mod place;
mod tags;

pub use d20::{D20, Edge, Term, Test};
pub use handling::{Handling, Impact, Shot};
pub use holding::{Adjustment, Holding, UserNumbers};
pub use occasion::{Occasion, OccasionRef, Origin, Prompt, outlive};
pub use order::{Cause, Ids, Order, RealDamage, RealDice, Tested};
pub use parts::{Part, Parts, add_to, share_out, total_of};
pub use place::{Deadline, Place, Sweep, TurnEdge};
pub use tags::Tags;
