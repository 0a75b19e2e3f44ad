//! One fight: its rules, place, clock and order, and the indices that are derived from its creatures.

mod definitions;
mod entity;
mod indices;
mod order;
mod settings;
mod walls;

pub use entity::{Arena, Encounter, Flights, Questions, Zones};
pub use indices::{Listeners, Timed, Watcher};
pub use order::{Clock, ClockKind, Phase, Reroll, Seat, TurnOrder};
pub use settings::{
    Distance, InitiativeRule, MassiveDamage, NpcHealth, PlayerDice, Preset, ReactionRule, ResistAndVulnerable, Rules,
    StaminaCost, Ties,
};
pub use walls::{Crossings, Explored, Tile, Walls};
