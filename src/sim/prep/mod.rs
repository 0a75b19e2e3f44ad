//! A game master's preparation, checked by simulation: balancing, scaling, making an encounter, and a whole day.

mod balance;
mod day;
mod hardness;
mod ladders;
mod make;
mod scaling;

pub use balance::{Proposal, balance};
pub use day::Day;
pub use hardness::{Hardness, Trial};
pub use make::{Band, make};
pub use scaling::{Scaled, scale};
