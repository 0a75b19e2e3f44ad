//! A combat engine on Bevy's ECS.

mod defs;
mod dice;
mod library;
mod registry;
mod rules;
mod units;
