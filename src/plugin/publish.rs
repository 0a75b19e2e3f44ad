//! Turns what happened into messages, and plays the hit handlers.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Acted, Blocked, Died, HitLanded, LastStood, Missed, TurnStarted};
use crate::{
    rules::{Agenda, Event, Fact, HitRecord, Journal, Life, Membership, Roster, Sighting, Tags, Who, read},
    units::Id,
};

type Handler = Arc<dyn Fn(&mut World, &HitLanded) + Send + Sync>;

#[derive(Resource, Clone, Default)]
pub(super) struct Handlers(pub Vec<(Id, Handler)>);

/// The entity of someone in the journal, even one whose body has just been removed.
fn entity_of(world: &World, arena: Entity, who: &Who) -> Option<Entity> {
    let mut departed = world.resource::<Agenda>().watch.iter().flat_map(|watch| &watch.departed);
    let present = read::<Roster>(world, arena).entity(who.id);
    present.or_else(|| departed.find(|(member, _)| *member == Membership { arena, id: who.id }).map(|(_, body)| *body))
}

fn landed(world: &World, arena: Entity, hit: &HitRecord) -> Option<HitLanded> {
    let source = hit.source.as_ref().and_then(|source| entity_of(world, arena, source));
    let target = entity_of(world, arena, &hit.target).filter(|_| !hit.tags.has(Tags::CANCELLED))?;
    let damage_type = hit.parts.iter().rev().max_by_key(|part| part.amount.abs()).and_then(|part| part.damage_type);
    let HitRecord { total: amount, health, tags, .. } = *hit;
    Some(HitLanded { source, target, amount, health, tags, damage_type, cause: hit.trace.cause_id })
}

/// Plays the handlers of the hits from entry `from` on.
pub fn run_hit_handlers(world: &mut World, arena: Entity, from: u64) {
    let Some(handlers) = world.get_resource::<Handlers>().cloned() else { return };
    let mut due = Vec::new();
    for entry in read::<Journal>(world, arena).since(from) {
        if let Event::Hit(hit) = &entry.event
            && let Some(landed) = landed(world, arena, hit).filter(|_| !hit.tags.has(Tags::HEALING))
        {
            due.extend(
                hit.handlers
                    .iter()
                    .flat_map(|name| handlers.0.iter().filter(move |(own, _)| own == name))
                    .map(|(_, handle)| (handle, landed)),
            );
        }
    }
    for (handle, landed) in due {
        world.resource_mut::<Agenda>().touch_anyone();
        handle(world, &landed);
    }
}

/// Turns an arena's journal into messages, and empties it.
pub(super) fn publish_journal(world: &mut World, arena: Entity) {
    run_hit_handlers(world, arena, 0);
    let entries = world.get_mut::<Journal>(arena).map(|mut journal| journal.shed(0)).unwrap_or_default();
    for entry in entries {
        match &entry.event {
            Event::Hit(record) => {
                let Some(hit) = landed(world, arena, record) else { continue };
                world.write_message(hit);
                world.write_message_batch(hit.tags.has(Tags::BLOCKED).then_some(Blocked(hit)));
                world.write_message_batch(hit.tags.has(Tags::LAST_STAND).then_some(LastStood(hit)));
                world.write_message_batch(
                    hit.tags.has(Tags::FATAL).then_some(Died { creature: hit.target, killer: hit.source }),
                );
            }
            Event::About(who, Fact::Life { life: Life::Dead, .. }) => {
                _ = world
                    .write_message_batch(entity_of(world, arena, who).map(|creature| Died { creature, killer: None }));
            }
            Event::Turn { who, .. } => {
                _ = world.write_message_batch(
                    entity_of(world, arena, who).map(|creature| TurnStarted { creature, round: entry.round }),
                )
            }
            _ => {}
        }
    }
}

pub(super) fn publish_sightings(world: &mut World) {
    for sighting in world.resource_mut::<Agenda>().watch.take().into_iter().flat_map(|watch| watch.sightings) {
        match sighting {
            Sighting::Acted { user, action, targets, progress } => {
                world.write_message(Acted { user, action, targets: targets.into_vec(), progress });
            }
            Sighting::Missed { source, target, action } => _ = world.write_message(Missed { source, target, action }),
        }
    }
}
