//! Which zones lie on a spot or a creature.

use bevy::prelude::*;

use super::{
    cover::{has_line_of_effect, is_shut_off},
    space::Body,
};
use crate::{
    data::schema::{Cue, Outline, Trigger},
    rules::{access::Fight, agenda::Zone},
    units::{Feet, Id, Point, Segment, Square},
};

pub fn centre_of(fight: &Fight, zone: &Zone) -> Point {
    zone.follows.and_then(|id| fight.entity(id)).map_or(zone.spot, |leader| Body::of(fight, leader).middle())
}

/// Where a zone lies when its centre is at a spot.
pub fn outline_about(fight: &Fight, zone: &Zone, centre: Point) -> Outline {
    match (zone.shape, zone.follows.and_then(|id| fight.entity(id))) {
        (Some(shape), None) if centre == zone.spot => shape,
        (Some(shape), _) => shape.about(centre),
        // About a large creature it starts from the middles of the outer squares.
        (None, leader) => {
            let more = leader.map_or(0, |leader| Body::of(fight, leader).width - 1);
            Outline::Sphere(centre, zone.radius + Feet::from_f64(2.5 * f64::from(more)))
        }
    }
}

pub fn outline_of(fight: &Fight, zone: &Zone) -> Outline {
    outline_about(fight, zone, centre_of(fight, zone))
}

pub fn zone_holds(fight: &Fight, zone: &Zone, body: Body) -> bool {
    !fight.rules.map || outline_holds(fight, zone, outline_of(fight, zone), body)
}

/// Whether a creature is in it, as it now stands.
pub fn zone_has(fight: &Fight, zone: &Zone, who: Entity) -> bool {
    let is_named = || fight.rules.map || zone.named.is_empty() || zone.named.contains(&fight.id(who));
    let is_shut_off = || zone.holding.giver.is_some_and(|maker| is_shut_off(fight, fight.anyone(maker), who));
    !fight.is_absent(who) && !is_shut_off() && is_named() && zone_holds(fight, zone, Body::of(fight, who))
}

/// A zone that a creature has made stops at walls, unless it spreads round corners. The ground's own lie as drawn.
pub fn outline_holds(fight: &Fight, zone: &Zone, outline: Outline, body: Body) -> bool {
    let rise = body.rise_to(zone.follows.map_or(zone.z, |id| fight.position(fight.anyone(id)).z));
    // A rectangle that is drawn on the map has no top, but a cube has.
    let is_too_high = |[low, high]: [Point; 2]| high.x - low.x + rise <= Feet::ZERO;
    let is_above = matches!(outline, Outline::Rect(..)) && !zone.is_fixed && is_too_high(outline.corners());
    !is_above
        && body.any_centre(|centre| outline.holds(centre, rise))
        && (!zone.stops_at_walls || has_line_of_effect(fight, Body::point(outline.middle()), body))
}

/// The height of the ground. It is below 0 in a pit.
pub fn floor_at(fight: &Fight, spot: Point) -> Feet {
    let spot = if fight.rules.has_grid() { Square::at(spot).centre() } else { spot };
    let pits = fight.zones.0.iter().filter(|zone| zone.ground.pit > Feet::ZERO && fight.rules.map);
    let depths = pits.filter(|zone| outline_of(fight, zone).holds(spot, Feet::ZERO)).map(|zone| zone.ground.pit);
    Feet::ZERO - depths.max().unwrap_or_default()
}

/// The highest ground under any part of a creature.
pub fn floor_under(fight: &Fight, body: Body) -> Feet {
    body.centres().map(|centre| floor_at(fight, centre)).max().unwrap_or_default()
}

/// Whether a room flag holds where a creature stands, by the encounter, its room or a zone.
pub fn has_flag_on(fight: &Fight, who: Entity, flag: Id) -> bool {
    fight.encounter.has_flag_at(fight.spot(who), flag)
        || fight.zones.0.iter().any(|zone| zone.holding.def.flags.contains(&flag) && zone_has(fight, zone, who))
}

/// Whether a creature stands in a room or a zone of this name, or where this room flag holds.
pub fn is_in(fight: &Fight, who: Entity, place: Id) -> bool {
    who != Entity::PLACEHOLDER
        && (has_flag_on(fight, who, place)
            || fight.encounter.room_at(fight.spot(who)).is_some_and(|room| room.id == place)
            || fight.zones.0.iter().any(|zone| zone.holding.def.id == place && zone_has(fight, zone, who)))
}

/// Whether a zone of this name lies between two creatures, or on one of them.
pub fn crosses(fight: &Fight, from: Entity, to: Entity, name: Id) -> bool {
    let line = Segment::new(Body::of(fight, from).middle(), Body::of(fight, to).middle());
    let is_between = |zone: &Zone| match fight.rules.map {
        true => outline_of(fight, zone).meets(line),
        false => zone_has(fight, zone, from) || zone_has(fight, zone, to),
    };
    ![from, to].contains(&Entity::PLACEHOLDER)
        && fight.zones.0.iter().any(|zone| zone.holding.def.id == name && is_between(zone))
}

/// Whether a zone does something to whoever is in it. One that follows a friend is taken to spare them.
pub fn harms(fight: &Fight, zone: &Zone, who: Entity) -> bool {
    let acts = |trigger: &Trigger| matches!(trigger.on, Cue::Enters | Cue::StartsTurn | Cue::EndsTurn);
    (!zone.tick.is_empty() || zone.holding.def.triggers.iter().any(acts))
        && !zone.follows.is_some_and(|id| fight.are_friends(fight.anyone(id), who))
}
