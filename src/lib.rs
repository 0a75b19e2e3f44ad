//! A combat engine on Bevy's ECS.

#[cfg(feature = "cli")]
mod cli;
mod console;
mod defs;
mod dice;
mod fields;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(feature = "gui")]
mod gui;
mod history;
mod library;
mod plugin;
mod registry;
mod rules;
mod save;
mod session;
mod sim;
#[cfg(any(feature = "cli", feature = "gui"))]
mod store;
mod units;
mod view;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use console::{SceneFailures, run_scenes};
pub use defs::{Kind, Resistance};
#[cfg(feature = "gui")]
#[doc(hidden)]
pub use gui::open as open_window;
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
