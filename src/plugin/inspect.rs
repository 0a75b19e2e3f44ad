//! Reads any field, for what has no public component.

use bevy::prelude::*;

use crate::{
    fields::{self, Found},
    rules::{Arena, Membership},
    units::ParseError,
};

/// A field's value as `get` prints it in the console, effects applied.
///
/// `subject` is a combatant or an arena. A path that starts with `rules.`, `encounter.` or `actions.` is that of
/// the arena in either case.
///
/// ```
/// # use bevy::prelude::*;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, skirmish::SkirmishPlugin));
/// let orc = app.world_mut().spawn(skirmish::Health::new(15)).id();
/// assert_eq!(skirmish::get_field(app.world(), orc, "ac")?, "10");
/// assert_eq!(skirmish::get_field(app.world(), orc, "encounter.clock")?, "turns");
/// # Ok::<(), skirmish::ParseError>(())
/// ```
///
/// # Errors
///
/// If there is no such field, or `subject` is neither of the two.
pub fn get_field(world: &World, subject: Entity, path: &str) -> Result<String, ParseError> {
    let (found, owner) = find_field(world, subject, path)?;
    Ok(found.get(world, arena_of(world, subject)?, owner))
}

pub(super) fn arena_of(world: &World, subject: Entity) -> Result<Entity, ParseError> {
    let arena = world.get::<Membership>(subject).map_or(subject, Membership::arena);
    world.get::<Arena>(arena).map(|_| arena).ok_or_else(|| ParseError("It is no combatant and no arena.".into()))
}

/// The field, and whose it is: the subject's or its arena's.
pub(super) fn find_field(world: &World, subject: Entity, path: &str) -> Result<(Found, Entity), ParseError> {
    let arena = arena_of(world, subject)?;
    let of_arena = path.split_once('.').is_some_and(|(root, _)| fields::is_root(root));
    match fields::find(world, arena, path, of_arena)? {
        found if of_arena => Ok((found, arena)),
        _ if subject == arena => Err(ParseError(format!("'{path}' is a field of a combatant, and none is named."))),
        found => Ok((found, subject)),
    }
}
