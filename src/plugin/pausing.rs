//! Stopping an arena's time, and run conditions for a game's own systems.

use bevy::prelude::*;

use super::Arenas;
use crate::rules::creature::DefaultArena;

/// On an [`Arena`](crate::Arena): no time passes and the autopilot rests. Messages are still carried out.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component)]
pub struct Paused;

/// A run condition: the default arena is [`Paused`].
pub fn fight_is_paused(arenas: Arenas, paused: Query<(), With<Paused>>) -> bool {
    arenas.default_arena().is_some_and(|arena| paused.contains(arena.entity()))
}

/// A run condition: the default arena waits for the answer to an offer.
pub fn fight_is_waiting(arenas: Arenas) -> bool {
    arenas.default_arena().is_some_and(super::ArenaView::is_waiting)
}

/// The entity of the arena that combatants are in unless they name another.
pub fn default_arena(world: &World) -> Option<Entity> {
    world.get_resource::<DefaultArena>().map(|arena| arena.0)
}
