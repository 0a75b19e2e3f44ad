//! A combat engine on Bevy's ECS.

mod defs;
mod dice;
mod fields;
mod history;
mod library;
mod plugin;
mod registry;
mod rules;
mod save;
mod session;
mod units;
mod view;

pub use defs::{Kind, Resistance};
pub use library::FileError;
pub use plugin::{
    Blocked, Died, Direct, HitLanded, LastStood, Refused, SkirmishAppExt, SkirmishPlugin, SkirmishSystems, TurnStarted,
    UseAction,
};
pub use registry::Persistent;
pub use rules::{
    Arena, Armor, Block, Combatant, CreatureName, DamagePipeline, Defense, Guard, Health, Hit, HitHandlers, Identity,
    Initiative, LastStand, Life, Membership, Part, Pilot, Position, Resistances, Status, Step, Tags, TempHp, Wave,
};
pub use session::{Refusal, Reply, Session};
pub use units::{Amount, Chance, CreatureId, Degrees, Feet, Id, ParseError, Point, Ratio, Ticks};
