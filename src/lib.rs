//! A combat engine on Bevy's ECS: one damage pipeline, turns or real time, actions and effects as data.
//!
//! ```
//! use bevy::prelude::*;
//! use skirmish::{Health, Hit, Life, SkirmishPlugin};
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, SkirmishPlugin));
//! let wolf = app.world_mut().spawn(Health::new(11)).id();
//! app.world_mut().write_message(Hit::new(wolf, 14).of_type("slashing"));
//! app.update();
//! assert_eq!(app.world().get::<Life>(wolf), Some(&Life::Dead));
//! ```
//!
//! - [`SkirmishPlugin`] puts the rules in an app, and lists the messages that go in and come out.
//! - [`DamagePipeline`], [`Step`] and [`SkirmishAppExt`] extend them.
//! - [`Session`] and [`run_scenes`] play and test whole fights with console commands.
//!
//! The default features `cli`, `gui` and `web` are the `skirmish` program. A game turns them off.

// The program uses much of the crate's inside. With all of its features on, what is unused is an error in CI.
#![cfg_attr(not(all(feature = "cli", feature = "gui", feature = "web")), allow(dead_code, unused_imports))]

mod ai;
#[cfg(feature = "cli")]
mod cli;
mod console;
mod data;
mod dice;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(feature = "gui")]
mod gui;
mod plugin;
mod rules;
mod session;
mod sim;
#[cfg(any(feature = "cli", feature = "gui"))]
mod store;
mod units;
mod view;
#[cfg(feature = "web")]
mod web;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use console::{SceneFailures, run_scenes};
pub use data::load::FileError;
pub use data::schema::{Kind, Resistance};
#[cfg(feature = "gui")]
#[doc(hidden)]
pub use gui::open as open_window;
pub use plugin::{
    Acted, ActionState, ArenaView, Arenas, Blocked, Combatants, Died, Direct, EffectChanged, Fell, FightState,
    FollowTransform, HitLanded, InArena, LastStood, Missed, OpenOffer, Paused, Refused, Rollback, SaveMade,
    SkirmishAppExt, SkirmishPlugin, SkirmishSystems, Statistics, TurnStarted, UseAction, Won, actions_of,
    default_arena, fight_is_paused, fight_is_waiting, get_field, run_command, statistics_of, usable_actions,
};
#[cfg(feature = "asset")]
pub use plugin::{Library, LibraryRead};
pub use rules::{
    arena::Arena,
    creature::{
        Activity, Armor, Block, Combatant, CreatureName, Defense, Guard, Health, HitHandlers, Identity, Initiative,
        LastStand, Life, Membership, Pilot, Pool, Pools, Position, Resistances, Status, TempHp,
    },
    damage::{DamagePipeline, Hit, Step, Wave},
    journal::Progress,
    values::{Part, Tags},
};
pub use rules::{custom::CustomOutcome, registry::Persistent};
pub use session::{Refusal, Reply, Session};
pub use sim::Odds;
pub use units::{Amount, Chance, CreatureId, Degrees, Feet, Id, ParseError, Point, Ratio, Ticks};

/// What most games need. None of it has the name of anything in Bevy's prelude.
pub mod prelude {
    pub use crate::{
        Acted, Arena, Arenas, Block, Chance, Combatant, Combatants, CreatureName, Died, Direct, EffectChanged, Feet,
        Fell, FollowTransform, Health, Hit, HitLanded, Identity, InArena, Kind, Life, Missed, Paused, Pilot, Point,
        Pool, Pools, Position, Refused, SaveMade, SkirmishAppExt, SkirmishPlugin, SkirmishSystems, Ticks, TurnStarted,
        UseAction, Won, fight_is_paused, fight_is_waiting,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/plugin.md")]
struct Manual;
