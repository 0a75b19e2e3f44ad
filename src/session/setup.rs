//! Building the world that a fight is played in.

use std::sync::Arc;

use bevy::prelude::*;

use super::fields;
use super::save::{FOREIGN_KEY, Foreign};
use crate::ai;
use crate::data::load;
use crate::data::lookup::Libraries;
use crate::data::picture::{Backdrop, Portrait};
use crate::rules::registry::Registry;
use crate::rules::{self};

/// Adds a game's own plugins to each world that a session or a simulation builds.
pub type Setup = Arc<dyn Fn(&mut App) + Send + Sync>;

/// The rules with nothing to drive them: what a session and a simulation build on.
pub struct RulesPlugin;

impl Plugin for RulesPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Libraries(vec![load::builtin().clone()]))
            .add_plugins(fields::plugin)
            .add_plugins((rules::plugin, ai::plugin));
        app.world_mut()
            .resource_mut::<Registry>()
            .enrol::<Foreign>(FOREIGN_KEY)
            .enrol::<Backdrop>("backdrop")
            .enrol::<Portrait>("portrait");
    }
}

/// A world with the rules, a game's plugins and an empty default arena.
pub fn build_world(setup: &Setup) -> World {
    let mut app = App::new();
    app.add_plugins(RulesPlugin);
    // A game's plugin may well have states. `StatesPlugin` would clash with one that `setup` adds.
    bevy::state::state::setup_state_transitions_in_world(app.world_mut());
    setup(&mut app);
    app.finish();
    app.cleanup();
    std::mem::take(app.world_mut())
}
