//! Names, and the numbers that tell namesakes apart.

use crate::units::printable;
use bevy::prelude::*;

use crate::{
    rules::{
        arena::TurnOrder,
        creature::{Changes, CreatureName, NameKey, Roster, read},
    },
    units::{MAX_NAME, ParseError, fold},
};

/// The first words of the paths that are not a creature's.
pub const ROOTS: [&str; 3] = ["rules", "encounter", "actions"];

/// The words that are no names.
pub fn reserved_words() -> impl Iterator<Item = &'static str> {
    ROOTS.into_iter().chain(["none"])
}

/// A name with single spaces, and a mark in place of anything that a terminal would obey.
pub fn clean(name: &str) -> String {
    name.split_whitespace().map(printable).collect::<Vec<_>>().join(" ")
}

/// `wolf 2`, `wolf#2`, `wolf2` and `Wolf (2)` as the name and the number.
pub fn split_number(name: &str) -> Option<(&str, u32)> {
    let name = name.trim_end().trim_end_matches(')');
    let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = name[base.len()..].parse().ok()?;
    Some((base.trim_end_matches(['(', '#', '_', ' ']), number)).filter(|(base, _)| !base.is_empty())
}

/// Names a creature, numbering it among its namesakes. One of many is numbered even if it is the first.
pub fn assign_name(
    world: &mut World,
    arena: Entity,
    who: Entity,
    name: &str,
    one_of_many: bool,
) -> Result<(), ParseError> {
    let name = clean(name);
    if name.chars().count() > MAX_NAME {
        return Err(ParseError("A name is past the limit of 256 characters.".into()));
    }
    let (base, asked) =
        split_number(&name).filter(|(_, number)| name.ends_with(&format!(" #{number}")) && *number > 0).unzip();
    let base = base.unwrap_or(&name);
    let folded = fold(base);
    if folded.is_empty()
        || reserved_words().any(|word| word == folded)
        || base.starts_with('@')
        || base.starts_with("--")
        || base.contains('"')
    {
        return Err(ParseError(format!(
            "'{name}' cannot be a name: it is empty, a reserved word, starts with @ or --, or holds a \"."
        )));
    }
    let roster = read::<Roster>(world, arena);
    let is_other = |key: &&NameKey| roster.entity(key.2) != Some(who);
    let last = roster.namesakes(&folded).rev().find(is_other).map(|key| (key.1, roster.entity(key.2)));
    let free = asked.filter(|number| !roster.numbered(&folded, *number, *number).any(|key| is_other(&key)));
    let number = free.or(last.map(|(highest, _)| highest.saturating_add(1))).or(one_of_many.then_some(1));
    if let Some((_, Some(elder))) =
        last.filter(|(highest, _)| *highest == 1 && !read::<TurnOrder>(world, arena).is_running())
    {
        renumber(world, elder, Some(1));
    }
    world.entity_mut(who).insert(CreatureName { base: base.into(), number });
    Ok(())
}

/// Numbers those with this name from 1 again, unless initiative is rolled.
pub fn close_up(world: &mut World, arena: Entity, base: &str) {
    if read::<TurnOrder>(world, arena).is_running() {
        return;
    }
    let roster = read::<Roster>(world, arena);
    let namesakes: Vec<_> = roster.namesakes(&fold(base)).filter_map(|key| roster.entity(key.2)).collect();
    for (number, who) in (1..).zip(&namesakes) {
        renumber(world, *who, (namesakes.len() > 1).then_some(number));
    }
}

fn renumber(world: &mut World, who: Entity, number: Option<u32>) {
    let name = read::<CreatureName>(world, who);
    if name.number != number {
        let name = CreatureName { base: name.base.clone(), number };
        world.entity_mut(who).insert(name);
        world.resource_mut::<Changes>().touch(who);
    }
}
