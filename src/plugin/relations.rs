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

pub(super) fn move_house(
    mut commands: Commands,
    moved: Query<(Entity, &InArena, &Membership), Changed<InArena>>,
    arenas: Query<(), With<Arena>>,
) {
    for (who, InArena(arena), _) in moved.iter().filter(|(_, to, member)| to.0 != member.arena && arenas.contains(to.0))
    {
        commands.entity(who).try_insert(Combatant::in_arena(*arena));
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
        } else if related != Some(&InArena(member.arena)) {
            commands.entity(who).try_insert(InArena(member.arena));
        }
    }
}
