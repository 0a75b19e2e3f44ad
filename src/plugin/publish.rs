//! Turns what happened into messages and events, and plays the hit handlers.

use bevy::prelude::*;

use super::news::{Acted, Blocked, Died, EffectChanged, Fell, LastStood, Missed, Refused, SaveMade, TurnStarted, Won};
use crate::{
    data::schema::Kind,
    rules::{
        creature::{Health, Identity, Life, Roster, read},
        journal::{EffectChange, Event, Fact, Journal, Sighting},
        values::Tags,
    },
    session::handlers::{HitLanded, entity_of, handlers_due, landed, play},
};

/// The events that wait until the rules have run, since an observer may change anything.
#[derive(Resource, Default)]
struct Unobserved(bevy::ecs::world::CommandQueue);

/// More than one side stood in this arena when that was last looked at.
#[derive(Component)]
struct Contested;

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Acted>().add_message::<Missed>().add_message::<Refused>().add_message::<HitLanded>();
    app.add_message::<Blocked>().add_message::<LastStood>().add_message::<Died>().add_message::<TurnStarted>();
    app.add_message::<Fell>().add_message::<Won>().add_message::<EffectChanged>().add_message::<SaveMade>();
    app.init_resource::<Unobserved>();
}

pub(super) fn tell<News>(world: &mut World, news: News)
where
    News: Message + EntityEvent + Clone,
    for<'a> News::Trigger<'a>: Default,
{
    world.write_message(news.clone());
    world.resource_mut::<Unobserved>().0.push(move |world: &mut World| world.trigger(news));
}

/// Writes every message, and only then calls the observers and the handlers, which may despawn anyone.
pub(super) fn publish(world: &mut World, arenas: &[Entity]) {
    let due = arenas.iter().flat_map(|arena| handlers_due(world, *arena, 0)).collect();
    arenas.iter().for_each(|arena| publish_journal(world, *arena));
    arenas.iter().for_each(|arena| publish_sightings(world, *arena));
    arenas.iter().for_each(|arena| publish_win(world, *arena));
    std::mem::take(&mut world.resource_mut::<Unobserved>().0).apply(world);
    play(world, due);
}

fn publish_sightings(world: &mut World, arena: Entity) {
    let sightings = world.get_mut::<Journal>(arena).and_then(|mut journal| journal.sightings.replace(Vec::new()));
    for sighting in sightings.unwrap_or_default() {
        match sighting {
            Sighting::Acted { user, action, targets, spot, progress } => {
                tell(world, Acted { user, action, targets: targets.into_vec(), spot, progress })
            }
            Sighting::Missed { source, target, action } => tell(world, Missed { source, target, action }),
        }
    }
}

/// A fight can be decided in the very update in which its sides arrive.
pub(super) fn note_contests(world: &mut World, arenas: &[Entity]) {
    for &arena in arenas {
        if world.get::<Contested>(arena).is_none() {
            publish_win(world, arena);
        }
    }
}

fn publish_win(world: &mut World, arena: Entity) {
    let (first, is_contested) = {
        let is_up = |who: &Entity| *read::<Life>(world, *who) == Life::Alive && world.get::<Health>(*who).is_some();
        let standing = read::<Roster>(world, arena).entities().filter(is_up).map(|who| read::<Identity>(world, who));
        let mut sides =
            standing.filter(|identity| !matches!(identity.kind, Kind::Lair | Kind::Thing)).map(Identity::side);
        let first = sides.next();
        (first, sides.any(|side| Some(side) != first))
    };
    let Ok(mut entity) = world.get_entity_mut(arena) else { return };
    if is_contested {
        entity.insert_if_new(Contested);
    } else if let Some((_, side)) = entity.take::<Contested>().zip(first) {
        tell(world, Won { arena, side });
    }
}

/// Turns an arena's journal into news, and empties it.
fn publish_journal(world: &mut World, arena: Entity) {
    let entries = world.get_mut::<Journal>(arena).map(|mut journal| journal.shed(0)).unwrap_or_default();
    for entry in entries {
        let subject = match &entry.event {
            Event::Hit(hit) => &hit.target,
            Event::Save(save) => &save.who,
            Event::About(who, _) | Event::Turn { who, .. } => who,
            _ => continue,
        };
        let Some(creature) = entity_of(world, arena, subject) else { continue };
        match &entry.event {
            Event::Hit(record) => {
                let Some(hit) = landed(world, arena, record) else { continue };
                world.write_message_batch(hit.tags.has(Tags::BLOCKED).then(|| Blocked { hit: hit.clone() }));
                world.write_message_batch(hit.tags.has(Tags::LAST_STAND).then(|| LastStood { hit: hit.clone() }));
                let (killer, is_fatal) = (hit.source, hit.tags.has(Tags::FATAL));
                tell(world, hit);
                if is_fatal {
                    tell(world, Died { creature, killer });
                } else if record.hp_before > 0
                    && record.life.is_some_and(|life| life != Life::Alive && life != Life::Dead)
                {
                    tell(world, Fell { creature });
                }
            }
            Event::About(_, Fact::Life { life: Life::Dead, .. }) => tell(world, Died { creature, killer: None }),
            Event::About(_, Fact::Life { life: Life::Unconscious, .. }) => tell(world, Fell { creature }),
            Event::About(_, Fact::Effect { name, change: change @ (EffectChange::Began(_) | EffectChange::Ended) }) => {
                tell(world, EffectChanged { creature, name: name.clone(), began: *change != EffectChange::Ended });
            }
            Event::Save(save) if !save.is_check => {
                tell(
                    world,
                    SaveMade {
                        creature,
                        dc: save.dc,
                        total: save.roll.as_ref().map(|roll| roll.total),
                        passed: save.passed,
                    },
                );
            }
            Event::Turn { .. } => tell(world, TurnStarted { creature, round: entry.round }),
            _ => {}
        }
    }
}
