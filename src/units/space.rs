use std::{fmt, ops, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{ParseError, Ratio, Ticks, number_or_text};

/// A distance or a coordinate, exact to a millionth of a foot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde_with::SerializeDisplay)]
pub struct Feet(pub(crate) Ratio);

impl Feet {
    /// No distance.
    pub const ZERO: Self = Self::new(0);
    /// The side of a square on the board.
    pub const SQUARE: Self = Self::new(5);

    /// A whole number of feet.
    pub const fn new(feet: i64) -> Self {
        Self(Ratio::whole(feet))
    }

    /// The nearest distance to a float.
    pub fn from_f64(feet: f64) -> Self {
        Self(Ratio::from_f64(feet))
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        self.0.to_f64()
    }

    /// How long this distance takes at so many feet a second, a started tick included.
    pub(crate) fn time_at(self, speed: Self) -> Ticks {
        let (distance, speed) = (self.0.millionths().unsigned_abs(), speed.0.millionths().max(1).unsigned_abs());
        Ticks((distance * Ticks::SECOND.0).div_ceil(speed))
    }

    pub(crate) fn squared(self) -> i128 {
        i128::from(self.0.millionths()).pow(2)
    }
}

impl ops::Add for Feet {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl ops::Sub for Feet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl FromStr for Feet {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let number = text.trim().trim_end_matches("ft");
        if number.contains(|c: char| c == '%' || c.is_alphabetic()) {
            return Err(ParseError(format!("'{text}' is not a number of feet")));
        }
        number.parse().map(Self)
    }
}

impl fmt::Display for Feet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// An angle. As a direction, 0 is +x and 90 is +y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde_with::SerializeDisplay)]
pub struct Degrees(pub(crate) Ratio);

impl Degrees {
    /// The shortest turn from this heading to another: above -180, and at most 180.
    pub(crate) fn turn_to(self, other: Self) -> Self {
        Self::from_f64(180.0 - (180.0 + self.to_f64() - other.to_f64()).rem_euclid(360.0))
    }
    /// A whole turn.
    pub const CIRCLE: Self = Self::new(360);

    /// A whole number of degrees.
    pub const fn new(degrees: i64) -> Self {
        Self(Ratio::whole(degrees))
    }

    /// The nearest angle to a float.
    pub fn from_f64(degrees: f64) -> Self {
        Self(Ratio::from_f64(degrees))
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        self.0.to_f64()
    }

    /// Whether `direction` lies in an arc this wide about `centre`, edges included.
    pub(crate) fn spans(self, centre: Self, direction: Self) -> bool {
        let circle = Self::CIRCLE.0.millionths();
        let turn = (direction.0.millionths() - centre.0.millionths()).rem_euclid(circle);
        2 * turn.min(circle - turn) <= self.0.millionths()
    }
}

impl FromStr for Degrees {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text.contains(|c: char| c == '%' || c.is_alphabetic()) {
            return Err(ParseError(format!("'{text}' is not a number of degrees")));
        }
        text.trim().trim_end_matches('°').parse().map(Self)
    }
}

impl fmt::Display for Degrees {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

number_or_text!(Feet, Degrees);

/// A spot on the board. Files write it `(x, y)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "(Feet, Feet)", into = "(Feet, Feet)")]
pub struct Point {
    /// Feet along the x axis.
    pub x: Feet,
    /// Feet along the y axis.
    pub y: Feet,
}

// Trigonometry comes from `libm`, whose results are the same on every platform.
impl Point {
    /// A spot in whole feet.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x: Feet::new(x), y: Feet::new(y) }
    }

    /// The straight line to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> Feet {
        let (x, y) = self.offset(other);
        Feet::from_f64((x * x + y * y).sqrt())
    }

    /// Orders by distance with no rounding.
    #[inline]
    pub(crate) fn distance_squared(self, other: Self) -> i128 {
        let squared = |from: Feet, to: Feet| i128::from(to.0.millionths() - from.0.millionths()).pow(2);
        squared(self.x, other.x) + squared(self.y, other.y)
    }

    /// Whether `other` is at most `range` away. The edge counts.
    #[inline]
    pub(crate) fn within(self, range: Feet, other: Self) -> bool {
        self.distance_squared(other) <= range.squared()
    }

    /// The direction of `other`, from 0 up to 360.
    pub(crate) fn bearing(self, other: Self) -> Degrees {
        let (x, y) = self.offset(other);
        Degrees::from_f64(libm::atan2(y, x).to_degrees().rem_euclid(360.0))
    }

    /// The spot `length` away in `direction`.
    pub(crate) fn along(self, direction: Degrees, length: Feet) -> Self {
        let (sine, cosine) = libm::sincos(direction.to_f64().to_radians());
        self.shifted(cosine * length.to_f64(), sine * length.to_f64())
    }

    /// The spot `length` nearer to `goal`, never past it. A negative length backs away.
    pub(crate) fn towards(self, goal: Self, length: Feet) -> Self {
        let distance = self.distance(goal);
        if distance <= length || distance == Feet::ZERO {
            return goal;
        }
        let (x, y) = self.offset(goal);
        let share = length.to_f64() / distance.to_f64();
        self.shifted(x * share, y * share)
    }

    #[inline]
    pub(crate) fn offset(self, other: Self) -> (f64, f64) {
        ((other.x - self.x).to_f64(), (other.y - self.y).to_f64())
    }

    pub(crate) fn shifted(self, x: f64, y: f64) -> Self {
        Self { x: self.x + Feet::from_f64(x), y: self.y + Feet::from_f64(y) }
    }
}

impl From<(Feet, Feet)> for Point {
    fn from((x, y): (Feet, Feet)) -> Self {
        Self { x, y }
    }
}

impl From<Point> for (Feet, Feet) {
    fn from(point: Point) -> Self {
        (point.x, point.y)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, {}", self.x, self.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_count() {
        let origin = Point::default();
        assert!(origin.within(Feet::new(30), Point::new(18, 24)));
        assert!(!origin.within(Feet::new(30), Point::new(18, 25)));
        let diagonal = origin.bearing(Point::new(5, -5));
        assert!(Degrees::new(90).spans(Degrees::new(0), diagonal));
        assert!(!Degrees::new(89).spans(Degrees::new(720), diagonal));
    }
}
