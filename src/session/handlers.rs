//! A game's hit handlers, and the hit that each of them is shown.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    rules::{
        creature::{Changes, Departure, Departures, Health, Roster, read},
        journal::{Event, HitRecord, Journal, Who},
        values::Tags,
    },
    units::{Amount, Id},
};

/// Damage or healing has gone through the pipeline.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HitLanded {
    /// The combatant who dealt it.
    pub source: Option<Entity>,
    /// Who took it.
    #[event_target]
    pub target: Entity,
    /// What the defences left of it, even where that is more than the target had. Healing is negative.
    pub amount: Amount,
    /// What temporary HP took of it.
    pub absorbed: Amount,
    /// The HP that the target really gained or, if negative, lost.
    pub hp_change: Amount,
    /// The target's HP before it.
    pub hp_before: Amount,
    /// The target's health afterwards.
    pub health: Health,
    /// What kind of hit it was.
    pub tags: Tags,
    /// The type of its largest part.
    pub damage_type: Option<Id>,
    /// The weapon, action or effect behind it. A [`Hit`](crate::Hit) that you send has none.
    pub cause: Option<Id>,
}

pub type Handler = Arc<dyn Fn(&mut World, &HitLanded) + Send + Sync>;

#[derive(Resource, Clone, Default)]
pub struct Handlers(pub Vec<(Id, Handler)>);

/// The entity of someone in the journal, even one who has just left.
pub fn entity_of(world: &World, arena: Entity, who: &Who) -> Option<Entity> {
    let is_it = |gone: &&Departure| (gone.member.arena(), gone.member.id()) == (arena, who.id);
    let departed = || Some(world.get_resource::<Departures>()?.0.iter().rfind(is_it)?.entity);
    read::<Roster>(world, arena).entity(who.id).or_else(departed)
}

pub fn landed(world: &World, arena: Entity, hit: &HitRecord) -> Option<HitLanded> {
    let source = hit.source.as_ref().and_then(|source| entity_of(world, arena, source));
    let target = entity_of(world, arena, &hit.target).filter(|_| !hit.tags.has(Tags::CANCELLED))?;
    let damage_type = hit.parts.iter().rev().max_by_key(|part| part.amount.abs()).and_then(|part| part.damage_type);
    let HitRecord { total: amount, hp_before, health, tags, absorbed, .. } = *hit;
    let hp_change = health.current() - hp_before;
    Some(HitLanded {
        source,
        target,
        amount,
        absorbed,
        hp_change,
        hp_before,
        health,
        tags,
        damage_type,
        cause: hit.trace.cause_id,
    })
}

/// The handlers of an arena's hits from entry `from` on.
pub fn handlers_due(world: &World, arena: Entity, from: u64) -> Vec<(Handler, HitLanded)> {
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

pub fn play(world: &mut World, due: Vec<(Handler, HitLanded)>) {
    for (handle, landed) in due {
        if world.get_entity(landed.target).is_ok() {
            world.resource_mut::<Changes>().touch_anyone();
            handle(world, &landed);
        }
    }
}

/// Plays the handlers of the hits from entry `from` on, and returns whether there were any.
pub fn run_hit_handlers(world: &mut World, arena: Entity, from: u64) -> bool {
    let due = handlers_due(world, arena, from);
    let any = !due.is_empty();
    play(world, due);
    any
}
