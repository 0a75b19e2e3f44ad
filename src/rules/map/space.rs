//! The squares that a creature fills, and distances on the grid.

use bevy::prelude::*;

use crate::{
    rules::{access::Fight, arena::Distance},
    units::{Feet, Point, Square, squares},
};

/// A cube of squares, from its lowest corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space {
    pub first: Square,
    pub level: i32,
    pub width: i32,
}

impl Space {
    #[inline]
    pub fn of(fight: &Fight, who: Entity) -> Self {
        let own = fight.row(who);
        let (position, width) = (own.position(), own.identity().size.squares() as i32);
        Self { first: Square::at(position.spot), level: squares(position.z), width }
    }

    pub fn at(spot: Point) -> Self {
        Self { first: Square::at(spot), level: 0, width: 1 }
    }

    pub fn moved_to(self, first: Square) -> Self {
        Self { first, ..self }
    }

    pub fn last(self) -> Square {
        self.first.plus(Square(self.width - 1, self.width - 1))
    }

    pub fn squares(self) -> impl Iterator<Item = Square> + Clone {
        self.first.block(self.width)
    }

    /// The steps along each axis from its nearest square to the other's.
    #[inline]
    pub fn steps_to(self, other: Self) -> [i32; 3] {
        let along =
            |own: i32, theirs: i32| (theirs - own - self.width + 1).max(0) + (theirs + other.width - 1 - own).min(0);
        [along(self.first.0, other.first.0), along(self.first.1, other.first.1), along(self.level, other.level)]
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.steps_to(other) == [0; 3]
    }

    #[inline]
    pub fn gap(self, other: Self, rule: Distance) -> Feet {
        let [x, y, z] = self.steps_to(other).map(|steps| i64::from(steps.abs()));
        let (most, least) = (x.max(y).max(z), x.min(y).min(z));
        match rule {
            Distance::Grid => Feet::new(5 * most),
            Distance::Alternating => Feet::new(5 * (most + (x + y + z - most - least) / 2)),
            Distance::Straight => Feet::from_f64(5.0 * ((x * x + y * y + z * z) as f64).sqrt()),
        }
    }
}

/// A creature as the ground sees it: where it stands, or where it is thinking of standing.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub spot: Point,
    pub z: Feet,
    /// How many squares it fills each way. Off the grid a creature is a point, and this is 1.
    pub width: i32,
}

impl Body {
    #[inline]
    pub fn of(fight: &Fight, who: Entity) -> Self {
        Self::standing(fight, who, fight.spot(who))
    }

    #[inline]
    pub fn standing(fight: &Fight, who: Entity, spot: Point) -> Self {
        let z = fight.position(who).z;
        if fight.rules.has_grid() {
            Self { spot: Square::at(spot).centre(), z, width: fight.identity(who).size.squares() as i32 }
        } else {
            Self { spot, z, width: 1 }
        }
    }

    pub fn point(spot: Point) -> Self {
        Self { spot, z: Feet::ZERO, width: 0 }
    }

    /// The centres of its squares.
    pub fn centres(self) -> impl Iterator<Item = Point> + Clone {
        let shifted = move |Square(x, y): Square| Point {
            x: self.spot.x + Feet::new(5 * i64::from(x)),
            y: self.spot.y + Feet::new(5 * i64::from(y)),
        };
        Square(0, 0).block(self.width.max(1)).map(shifted)
    }

    #[inline]
    pub fn any_centre(self, test: impl Fn(Point) -> bool) -> bool {
        if self.width <= 1 { test(self.spot) } else { self.centres().any(test) }
    }

    #[inline]
    pub fn middle(self) -> Point {
        if self.width <= 1 {
            return self.spot;
        }
        let shift = 2.5 * f64::from(self.width - 1);
        self.spot.shifted(shift, shift)
    }

    /// The centre of its square that is nearest to a spot.
    #[inline]
    pub fn nearest_to(self, spot: Point) -> Point {
        if self.width <= 1 {
            return self.spot;
        }
        self.centres().min_by_key(|own| own.distance_squared(spot)).unwrap_or(self.spot)
    }

    /// How far a height lies above or below its nearest square.
    #[inline]
    pub fn rise_to(self, z: Feet) -> Feet {
        z - z.clamp(self.z, self.z + Feet::new(5 * i64::from(self.width.max(1) - 1)))
    }
}

/// A little less than half of its space, so that neighbours in reach do not touch.
pub fn radius(fight: &Fight, who: Entity) -> Feet {
    let squares = if fight.rules.has_grid() { 1 } else { fight.identity(who).size.squares() };
    Feet::from_f64(2.5 * squares as f64 - 0.5)
}

/// Off the grid, whether a creature could stand here and not be on top of another.
pub fn is_vacant(fight: &Fight, who: Entity, spot: Point) -> bool {
    let own = radius(fight, who);
    let is_there =
        |other| other != who && fight.spot(other).within(own + radius(fight, other), spot) && takes_room(fight, other);
    !fight.roster.entities().any(is_there)
}

/// Whether others have to go round it.
#[inline]
pub fn takes_room(fight: &Fight, who: Entity) -> bool {
    let own = fight.row(who);
    !own.is_dead() && own.identity().kind.holds_a_side() && !own.is_absent()
}
