//! Turns what happened into messages, and plays the hit handlers.

use bevy::prelude::*;

use super::{Acted, Blocked, Died, LastStood, Missed, TurnStarted};
use crate::{
    rules::{
        creature::Life,
        journal::{Event, Fact, Journal, Sighting},
        values::Tags,
    },
    session::handlers::{entity_of, handlers_due, landed, play},
};

/// Writes every message, and only then plays the handlers, which may despawn anyone.
pub(super) fn publish(world: &mut World, arenas: &[Entity]) {
    let due = arenas.iter().flat_map(|arena| handlers_due(world, *arena, 0)).collect();
    arenas.iter().for_each(|arena| publish_journal(world, *arena));
    arenas.iter().for_each(|arena| publish_sightings(world, *arena));
    play(world, due);
}

fn publish_sightings(world: &mut World, arena: Entity) {
    let sightings = world.get_mut::<Journal>(arena).and_then(|mut journal| journal.sightings.replace(Vec::new()));
    for sighting in sightings.unwrap_or_default() {
        match sighting {
            Sighting::Acted { user, action, targets, spot, progress } => {
                world.write_message(Acted { user, action, targets: targets.into_vec(), spot, progress });
            }
            Sighting::Missed { source, target, action } => _ = world.write_message(Missed { source, target, action }),
        }
    }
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
