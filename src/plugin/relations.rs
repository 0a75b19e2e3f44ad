//! Who belongs to an arena, as a Bevy relationship. Simulations do without it, and read the roster.

use bevy::prelude::*;

use crate::rules::{
    arena::Arena,
    creature::{Combatant, Membership},
};

/// The arena of a combatant. The plugin gives it to each one, and inserting it moves one to that arena.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[relationship(relationship_target = Combatants)]
#[reflect(Component)]
pub struct InArena(pub Entity);

/// On an [`Arena`]: all that is [`InArena`] there. `despawn_related::<Combatants>()` clears it.
#[derive(Component, Debug, Default, Reflect)]
#[relationship_target(relationship = InArena)]
#[reflect(Component)]
pub struct Combatants(Vec<Entity>);

/// What the plugin last put in [`InArena`], to tell a game's edit from its own.
#[derive(Component)]
pub(super) struct Related(Entity);

pub(super) fn move_house(
    mut commands: Commands,
    moved: Query<(Entity, &InArena, &Membership, Option<&Related>), Changed<InArena>>,
    arenas: Query<(), With<Arena>>,
) {
    for (who, &InArena(arena), member, related) in &moved {
        if arena != member.arena && related.is_none_or(|related| related.0 != arena) && arenas.contains(arena) {
            commands.entity(who).try_insert(Combatant::in_arena(arena));
        }
    }
}

pub(super) fn relate(
    mut commands: Commands,
    members: Query<(Entity, &Membership, Option<&InArena>), Or<(Changed<Membership>, Changed<InArena>)>>,
    arenas: Query<(), With<Arena>>,
) {
    for (who, member, related) in &members {
        if !arenas.contains(member.arena) {
            commands.entity(who).try_remove::<InArena>();
        } else {
            let is_news = || related != Some(&InArena(member.arena));
            commands.entity(who).try_insert(Related(member.arena)).try_insert_if(InArena(member.arena), is_news);
        }
    }
}
