//! How far apart two creatures are, by the arena's rule.

use bevy::prelude::*;

use super::space::Space;
use crate::{
    rules::{access::Fight, arena::Rules},
    units::{Feet, Point, Square, squares},
};

/// All that distances need of a creature. Whoever measures often looks it up once.
#[derive(Clone, Copy)]
pub struct Standpoint {
    pub spot: Point,
    z: Feet,
    /// How many squares its size fills each way.
    width: i64,
}

impl Standpoint {
    #[inline(always)]
    pub fn of(fight: &Fight, who: Entity) -> Self {
        let own = fight.row(who);
        let position = own.position();
        Self { spot: position.spot, z: position.z, width: own.identity().size.squares() }
    }

    #[inline(always)]
    pub fn at(self, spot: Point) -> Self {
        Self { spot, ..self }
    }

    #[inline(always)]
    fn space(self) -> Space {
        Space { first: Square::at(self.spot), level: squares(self.z), width: self.width as i32 }
    }

    /// What `range` comes to between these two. Off the grid, each that is larger than Medium adds its extra size.
    #[inline(always)]
    fn reach(self, rules: &Rules, range: Feet, other: Self) -> Feet {
        let squares = self.width + other.width - 2;
        if squares == 0 || rules.has_grid() { range } else { range + Feet::new(5 * squares) }
    }

    /// With no map, everyone is.
    #[inline(always)]
    pub fn is_within(self, rules: &Rules, range: Feet, other: Self) -> bool {
        if !rules.map {
            return true;
        } else if rules.has_grid() {
            return self.distance(rules, other) <= range;
        }
        self.spot.distance_squared(other.spot) + (other.z - self.z).squared()
            <= self.reach(rules, range, other).squared()
    }

    #[inline(always)]
    fn distance(self, rules: &Rules, other: Self) -> Feet {
        if rules.has_grid() {
            return self.space().gap(other.space(), rules.distance);
        }
        let level = self.spot.distance(other.spot);
        if self.z == other.z { level } else { Point::default().distance(Point { x: level, y: other.z - self.z }) }
    }

    /// The least range that reaches from one to the other. With no map, everyone is in reach.
    #[inline]
    pub fn gap(self, rules: &Rules, other: Self) -> Feet {
        if !rules.map {
            return Feet::ZERO;
        }
        (self.distance(rules, other) - self.reach(rules, Feet::ZERO, other)).max(Feet::ZERO)
    }
}

#[inline]
pub fn reach_between(fight: &Fight, one: Entity, other: Entity, range: Feet) -> Feet {
    Standpoint::of(fight, one).reach(fight.rules, range, Standpoint::of(fight, other))
}

#[inline]
pub fn is_within(fight: &Fight, one: Entity, range: Feet, other: Entity) -> bool {
    // This spares a fight with no map the look-ups.
    !fight.rules.map || Standpoint::of(fight, one).is_within(fight.rules, range, Standpoint::of(fight, other))
}

/// The same if the first stood at another spot.
pub fn is_within_from(fight: &Fight, one: Entity, spot: Point, range: Feet, other: Entity) -> bool {
    Standpoint::of(fight, one).at(spot).is_within(fight.rules, range, Standpoint::of(fight, other))
}

/// Between their nearest squares or, off the grid, between their positions.
pub fn distance(fight: &Fight, one: Entity, other: Entity) -> Feet {
    Standpoint::of(fight, one).distance(fight.rules, Standpoint::of(fight, other))
}

pub fn distance_to_spot(fight: &Fight, who: Entity, spot: Point) -> Feet {
    if fight.rules.has_grid() {
        let own = Space::of(fight, who);
        own.gap(Space { level: own.level, ..Space::at(spot) }, fight.rules.distance)
    } else {
        fight.spot(who).distance(spot)
    }
}

pub fn gap(fight: &Fight, one: Entity, other: Entity) -> Feet {
    Standpoint::of(fight, one).gap(fight.rules, Standpoint::of(fight, other))
}

pub fn gap_from(fight: &Fight, one: Entity, spot: Point, other: Entity) -> Feet {
    Standpoint::of(fight, one).at(spot).gap(fight.rules, Standpoint::of(fight, other))
}
