//! Plays one fight many times, through the same systems that the window runs.
//!
//! A [`Study`] plays a [`Scenario`] on [`Engine`]s and keeps [`Findings`]: whole numbers, which add up alike on any
//! threads and machines. A [`Report`] makes rates of them.

#[cfg(feature = "cli")]
mod autopsy;
mod crew;
mod dummy;
mod engine;
mod evidence;
mod forecast;
mod kinds;
mod lineup;
mod odds;
#[cfg(feature = "cli")]
mod page;
pub mod prep;
mod report;
mod scenario;
mod shard;
mod solve;
mod spreadsheet;
mod stages;
mod stats;
mod study;
mod sums;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod weights;
pub mod words;
mod yardstick;

#[cfg(feature = "cli")]
pub use autopsy::Autopsy;
pub use dummy::Practice;
pub use engine::{Cast, Engine, Fight};
pub use evidence::Evidence;
pub use forecast::{Forecast, Outlook, Prospect, forecast};
pub use odds::Odds;
pub use report::{Report, Variant};
pub use scenario::Scenario;
pub use shard::{Portion, Shard, merge};
pub use solve::Search;
pub use stats::Estimate;
pub use study::{Design, Findings, MAX_FIGHTS, Study, USUAL_FIGHTS, Watch, all_threads, fresh_seed};
pub use sweep::Axis;
pub use weights::Weights;
pub use yardstick::damage_a_round;
