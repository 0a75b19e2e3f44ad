//! Turns what happened into messages, and plays the hit handlers.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Acted, Blocked, Died, HitLanded, LastStood, Missed, TurnStarted};
use crate::{
    rules::{Agenda, Event, Fact, HitRecord, Journal, Life, Roster, Sighting, Tags, Who, read},
    units::Id,
};

type Handler = Arc<dyn Fn(&mut World, &HitLanded) + Send + Sync>;

#[derive(Resource, Clone, Default)]
pub(super) struct Handlers(pub Vec<(Id, Handler)>);

/// The entity of someone in the journal, even one who has just left.
fn entity_of(world: &World, arena: Entity, who: &Who) -> Option<Entity> {
    let departed = || world.resource::<Agenda>().watch.as_ref()?.departed.get(&(arena, who.id)).copied();
    read::<Roster>(world, arena).entity(who.id).or_else(departed)
}

fn landed(world: &World, arena: Entity, hit: &HitRecord) -> Option<HitLanded> {
    let source = hit.source.as_ref().and_then(|source| entity_of(world, arena, source));
    let target = entity_of(world, arena, &hit.target).filter(|_| !hit.tags.has(Tags::CANCELLED))?;
    let damage_type = hit.parts.iter().rev().max_by_key(|part| part.amount.abs()).and_then(|part| part.damage_type);
    let HitRecord { total: amount, hp_before, health, tags, .. } = *hit;
    Some(HitLanded { source, target, amount, hp_before, health, tags, damage_type, cause: hit.trace.cause_id })
}

/// The handlers of an arena's hits from entry `from` on.
fn handlers_due(world: &World, arena: Entity, from: u64) -> Vec<(Handler, HitLanded)> {
    let Some(handlers) = world.get_resource::<Handlers>() else { return Vec::new() };
    let mut due = Vec::new();
    for entry in read::<Journal>(world, arena).since(from) {
        if let Event::Hit(hit) = &entry.event
            && let Some(landed) = landed(world, arena, hit).filter(|_| !hit.tags.has(Tags::HEALING))
        {
            let named = hit.handlers.iter().flat_map(|name| handlers.0.iter().filter(move |(own, _)| own == name));
            due.extend(named.map(|(_, handle)| (handle.clone(), landed.clone())));
        }
    }
    due
}

fn play(world: &mut World, due: Vec<(Handler, HitLanded)>) {
    for (handle, landed) in due {
        if world.get_entity(landed.target).is_ok() {
            world.resource_mut::<Agenda>().touch_anyone();
            handle(world, &landed);
        }
    }
}

/// Plays the handlers of the hits from entry `from` on.
pub fn run_hit_handlers(world: &mut World, arena: Entity, from: u64) {
    play(world, handlers_due(world, arena, from));
}

/// Writes every message, and only then plays the handlers, which may despawn anyone.
pub(super) fn publish(world: &mut World, arenas: &[Entity]) {
    let due = arenas.iter().flat_map(|arena| handlers_due(world, *arena, 0)).collect();
    arenas.iter().for_each(|arena| publish_journal(world, *arena));
    let watch = world.resource_mut::<Agenda>().into_inner().watch.get_or_insert_default();
    watch.departed.clear();
    for sighting in std::mem::take(&mut watch.sightings) {
        match sighting {
            Sighting::Acted { user, action, targets, spot, progress } => {
                world.write_message(Acted { user, action, targets: targets.into_vec(), spot, progress });
            }
            Sighting::Missed { source, target, action } => _ = world.write_message(Missed { source, target, action }),
        }
    }
    play(world, due);
}

/// Turns an arena's journal into messages, and empties it.
fn publish_journal(world: &mut World, arena: Entity) {
    let entries = world.get_mut::<Journal>(arena).map(|mut journal| journal.shed(0)).unwrap_or_default();
    for entry in entries {
        match &entry.event {
            Event::Hit(record) => {
                let Some(hit) = landed(world, arena, record) else { continue };
                world.write_message_batch(hit.tags.has(Tags::BLOCKED).then(|| Blocked { hit: hit.clone() }));
                world.write_message_batch(hit.tags.has(Tags::LAST_STAND).then(|| LastStood { hit: hit.clone() }));
                world.write_message_batch(
                    hit.tags.has(Tags::FATAL).then_some(Died { creature: hit.target, killer: hit.source }),
                );
                world.write_message(hit);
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
