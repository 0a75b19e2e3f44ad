//! The rules in someone else's Bevy app.

#[cfg(feature = "asset")]
mod assets;
mod drive;
mod extend;
mod host;
mod inspect;
mod news;
mod offers;
mod orders;
mod pausing;
mod publish;
mod reflect;
mod relations;
mod rollback;
mod transforms;

#[cfg(feature = "asset")]
pub use assets::{Library, LibraryRead};
use bevy::prelude::*;
pub use extend::SkirmishAppExt;
pub use inspect::{
    ActionState, ArenaView, Arenas, OpenOffer, Statistics, actions_of, get_field, run_command, statistics_of,
    usable_actions,
};
pub use news::{Acted, Blocked, Died, EffectChanged, Fell, LastStood, Missed, Refused, SaveMade, TurnStarted, Won};
pub use orders::{Direct, UseAction};
pub use pausing::{Paused, default_arena, fight_is_paused, fight_is_waiting};
pub use relations::{Combatants, InArena};
pub use rollback::{FightState, Rollback};
pub use transforms::FollowTransform;

pub use crate::session::handlers::HitLanded;
use crate::{rules::damage::Hit, session::RulesPlugin};

/// Adds the rules to an app, under `MinimalPlugins` or `DefaultPlugins`.
///
/// It reads the [`Hit`], [`UseAction`] and [`Direct`] messages in [`SkirmishSystems`], and writes [`Acted`],
/// [`Missed`], [`HitLanded`], [`Blocked`], [`LastStood`], [`Fell`], [`Died`], [`Won`], [`EffectChanged`],
/// [`SaveMade`], [`TurnStarted`] and [`Refused`] there. It writes
/// no file, prints nothing and leaves the app's timestep alone: on the real-time clock it turns `Time` into ticks of
/// its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct SkirmishPlugin;

/// The set in `PostUpdate` in which the rules run. Order a system before it to send, and after it to read.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SkirmishSystems;

impl Plugin for SkirmishPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<RulesPlugin>() {
            app.add_plugins(RulesPlugin);
        }
        app.add_message::<Hit>().add_plugins(drive::plugin);
    }

    // A game's own plugin may add it whether or not the app has it already.
    fn is_unique(&self) -> bool {
        false
    }
}
