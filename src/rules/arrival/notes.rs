//! What the journal keeps of an arrival.

use bevy::prelude::*;

use crate::rules::{
    access::{Fight, with_resolver},
    creature::read,
    journal::{Fact, Journal},
};

/// Leaves no entries: a creature that is being made has no story yet, and may be about to become a secret.
pub fn silently<T>(world: &mut World, arena: Entity, work: impl FnOnce(&mut World) -> T) -> T {
    let end = read::<Journal>(world, arena).end();
    let result = work(world);
    world.get_mut::<Journal>(arena).into_iter().for_each(|mut journal| journal.truncate(end));
    result
}

pub(super) fn note(world: &mut World, arena: Entity, who: Entity, fact: impl FnOnce(&Fight) -> Fact) {
    with_resolver(world, arena, |resolver| resolver.note(who, || fact(resolver.fight)));
}
