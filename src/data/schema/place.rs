use serde::{Deserialize, Serialize};

use super::{ground::Outline, sparse};
use crate::units::{Feet, Id, Point, Ratio};

/// The shape that an action covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Area {
    /// A radius about the spot aimed at, or about the user when the action has no range.
    Sphere(Feet),
    /// A length from the user; it is as wide as it is far.
    Cone(Feet),
    /// A length from the user, and a width.
    Line(Feet, Feet),
    /// With a range it is centred where it is aimed. With none, one of its faces touches the user.
    Cube(Feet),
}

impl Area {
    /// Whether the shape, laid from `origin` towards `aim`, holds `spot`. A sphere is centred on `aim`.
    pub fn covers(self, origin: Point, aim: Point, spot: Point) -> bool {
        const ROUNDING: f64 = 1e-6;
        let (aim_x, aim_y) = if aim == origin { (1.0, 0.0) } else { origin.offset(aim) };
        let (x, y) = origin.offset(spot);
        let aim_length = (aim_x * aim_x + aim_y * aim_y).sqrt();
        let ahead = (x * aim_x + y * aim_y) / aim_length;
        let aside = (x * aim_y - y * aim_x).abs() / aim_length;
        match self {
            Self::Sphere(radius) => aim.within(radius, spot),
            Self::Cone(length) => origin.within(length, spot) && 2.0 * aside <= ahead + ROUNDING,
            Self::Cube(side) => ahead > ROUNDING && Self::Line(side, side).covers(origin, aim, spot),
            Self::Line(length, width) => {
                (-ROUNDING..=length.to_f64() + ROUNDING).contains(&ahead) && 2.0 * aside <= width.to_f64() + ROUNDING
            }
        }
    }

    /// Its radius or length.
    pub fn extent(self) -> Feet {
        match self {
            Self::Sphere(feet) | Self::Cone(feet) | Self::Line(feet, _) | Self::Cube(feet) => feet,
        }
    }

    /// Whether it is centred on a spot within `range`, and so does not start from its user.
    pub(crate) fn is_thrown(self, range: Option<Feet>) -> bool {
        matches!(self, Self::Sphere(_) | Self::Cube(_)) && range.is_some()
    }

    /// Whether, centred on `centre`, it holds what is `above` that much over `spot`.
    pub(crate) fn reaches(self, centre: Point, spot: Point, above: Feet) -> bool {
        match self {
            Self::Cube(side) => Outline::cube(centre, side).holds(spot, above) && above.squared() <= side.squared(),
            round => Outline::Sphere(centre, round.extent()).holds(spot, above),
        }
    }
}

sparse! {
    /// A walled rectangle of the board.
    pub struct RoomDef {
        /// In a file's `rooms` map, the key fills this in.
        pub id: Id,
        pub name: String,
        /// Opposite corners.
        pub from: Point,
        pub to: Point,
        pub flags: Vec<Id>,
        /// How many times as long it takes to cross; 1 when unset.
        pub terrain: Option<Ratio>,
    }
}

impl RoomDef {
    pub fn holds(&self, spot: Point) -> bool {
        let between = |a: Feet, b: Feet, value: Feet| (a.min(b)..=a.max(b)).contains(&value);
        between(self.from.x, self.to.x, spot.x) && between(self.from.y, self.to.y, spot.y)
    }

    pub fn middle(&self) -> Point {
        let halfway = |a: Feet, b: Feet| Feet(a.0 * Ratio::HALF + b.0 * Ratio::HALF);
        Point { x: halfway(self.from.x, self.to.x), y: halfway(self.from.y, self.to.y) }
    }
}
