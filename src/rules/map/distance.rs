//! How far apart two creatures are, by the arena's rule.

use bevy::prelude::*;

use super::space::Space;
use crate::{
    rules::access::Fight,
    units::{Feet, Point},
};

/// What `range` comes to between these two. Off the grid, each that is larger than Medium adds its extra size.
#[inline]
pub fn reach_between(fight: &Fight, one: Entity, other: Entity, range: Feet) -> Feet {
    let squares = fight.identity(one).size.squares() + fight.identity(other).size.squares() - 2;
    if squares == 0 || fight.rules.has_grid() { range } else { range + Feet::new(5 * squares) }
}

#[inline]
pub fn is_within(fight: &Fight, one: Entity, range: Feet, other: Entity) -> bool {
    !fight.rules.map || is_within_from(fight, one, fight.spot(one), range, other)
}

/// The same if the first stood at another spot.
#[inline]
pub fn is_within_from(fight: &Fight, one: Entity, spot: Point, range: Feet, other: Entity) -> bool {
    if fight.rules.has_grid() {
        return distance_from(fight, one, spot, other) <= range;
    }
    let there = fight.position(other);
    spot.distance_squared(there.spot) + (there.z - fight.position(one).z).squared()
        <= reach_between(fight, one, other, range).squared()
}

#[inline]
fn distance_from(fight: &Fight, one: Entity, spot: Point, other: Entity) -> Feet {
    if fight.rules.has_grid() {
        let own = Space::of(fight, one).moved_to(crate::units::Square::at(spot));
        return own.gap(Space::of(fight, other), fight.rules.distance);
    }
    let (z, there) = (fight.position(one).z, fight.position(other));
    let level = spot.distance(there.spot);
    if z == there.z { level } else { Point::default().distance(Point { x: level, y: there.z - z }) }
}

/// Between their nearest squares or, off the grid, between their positions.
pub fn distance(fight: &Fight, one: Entity, other: Entity) -> Feet {
    distance_from(fight, one, fight.spot(one), other)
}

pub fn distance_to_spot(fight: &Fight, who: Entity, spot: Point) -> Feet {
    if fight.rules.has_grid() {
        let own = Space::of(fight, who);
        own.gap(Space { level: own.level, ..Space::at(spot) }, fight.rules.distance)
    } else {
        fight.spot(who).distance(spot)
    }
}

/// The least range that reaches from one to the other. With no map, everyone is in reach.
pub fn gap(fight: &Fight, one: Entity, other: Entity) -> Feet {
    gap_from(fight, one, fight.spot(one), other)
}

pub fn gap_from(fight: &Fight, one: Entity, spot: Point, other: Entity) -> Feet {
    if !fight.rules.map {
        return Feet::ZERO;
    }
    (distance_from(fight, one, spot, other) - reach_between(fight, one, other, Feet::ZERO)).max(Feet::ZERO)
}
