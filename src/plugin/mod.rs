//! The rules in someone else's Bevy app.

mod drive;
mod extend;
mod host;
mod inspect;
mod news;
mod offers;
mod orders;
mod publish;

use bevy::prelude::*;
pub use extend::SkirmishAppExt;
pub use inspect::{ActionState, ArenaView, Arenas, OpenOffer, actions_of, get_field};
pub use news::{Acted, Blocked, Died, LastStood, Missed, Refused, TurnStarted};
pub use orders::{Direct, UseAction};

pub use crate::session::handlers::HitLanded;
use crate::{rules::damage::Hit, session::RulesPlugin};

/// Adds the rules to an app, under `MinimalPlugins` or `DefaultPlugins`.
///
/// It reads the [`Hit`], [`UseAction`] and [`Direct`] messages in [`SkirmishSystems`], and writes [`Acted`],
/// [`Missed`], [`HitLanded`], [`Blocked`], [`LastStood`], [`Died`], [`TurnStarted`] and [`Refused`] there. It writes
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
