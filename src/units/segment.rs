//! Straight lines between two spots. Whether two of them touch is decided in integers.

use super::{Feet, Point};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub from: Point,
    pub to: Point,
}

impl Segment {
    pub const fn new(from: Point, to: Point) -> Self {
        Self { from, to }
    }

    /// Which side of its line a spot is on: 1, -1, or 0 on the line.
    fn side_of(self, spot: Point) -> i32 {
        let part = |feet: Feet| i128::from(feet.0.millionths());
        let (x, y) = (part(self.to.x) - part(self.from.x), part(self.to.y) - part(self.from.y));
        (x * (part(spot.y) - part(self.from.y)) - y * (part(spot.x) - part(self.from.x))).signum() as i32
    }

    /// The lowest and the highest corner of the box that holds it.
    pub fn corners(self) -> [Point; 2] {
        let Self { from, to } = self;
        [Point { x: from.x.min(to.x), y: from.y.min(to.y) }, Point { x: from.x.max(to.x), y: from.y.max(to.y) }]
    }

    /// Whether the two have any point in common, their ends included.
    pub fn touches(self, other: Self) -> bool {
        let ([low, high], [other_low, other_high]) = (self.corners(), other.corners());
        low.x <= other_high.x
            && other_low.x <= high.x
            && low.y <= other_high.y
            && other_low.y <= high.y
            && self.side_of(other.from) * self.side_of(other.to) <= 0
            && other.side_of(self.from) * other.side_of(self.to) <= 0
    }

    pub fn holds(self, spot: Point) -> bool {
        self.touches(Self::new(spot, spot))
    }

    /// Whether it has any point in the box with these lowest and highest corners.
    pub fn enters(self, [low, high]: [Point; 2]) -> bool {
        let [own_low, own_high] = self.corners();
        if own_low.x > high.x || low.x > own_high.x || own_low.y > high.y || low.y > own_high.y {
            return false;
        }
        let rises = (self.to.x > self.from.x) == (self.to.y > self.from.y);
        let across = if rises { [Point { x: low.x, y: high.y }, Point { x: high.x, y: low.y }] } else { [low, high] };
        self.side_of(across[0]) * self.side_of(across[1]) <= 0
    }

    pub fn length(self) -> Feet {
        self.from.distance(self.to)
    }

    /// The spot at this share of the way.
    pub fn at(self, share: f64) -> Point {
        let (x, y) = self.from.offset(self.to);
        self.from.shifted(x * share, y * share)
    }

    /// The share of the way at which it comes nearest to a spot.
    pub fn share_nearest(self, spot: Point) -> f64 {
        let ((way_x, way_y), (x, y)) = (self.from.offset(self.to), self.from.offset(spot));
        let length_squared = way_x * way_x + way_y * way_y;
        if length_squared == 0.0 { 0.0 } else { ((x * way_x + y * way_y) / length_squared).clamp(0.0, 1.0) }
    }

    pub fn nearest_to(self, spot: Point) -> Point {
        self.at(self.share_nearest(spot))
    }

    /// The share of the way at which it meets a segment that it touches.
    pub fn share_meeting(self, other: Self) -> f64 {
        let ((way_x, way_y), (other_x, other_y)) = (self.from.offset(self.to), other.from.offset(other.to));
        let (x, y) = self.from.offset(other.from);
        match way_x * other_y - way_y * other_x {
            0.0 => self.share_nearest(other.from).min(self.share_nearest(other.to)),
            slant => ((x * other_y - y * other_x) / slant).clamp(0.0, 1.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn segment([x1, y1, x2, y2]: [i64; 4]) -> Segment {
        Segment::new(Point::new(x1, y1), Point::new(x2, y2))
    }

    #[test]
    fn an_end_counts_as_touching() {
        assert!(segment([0, 0, 10, 10]).touches(segment([5, 5, 5, 20])));
        assert!(!segment([0, 0, 10, 10]).touches(segment([5, 6, 5, 20])));
        assert!(segment([0, 0, 10, 0]).touches(segment([10, 0, 20, 0])));
        assert!(!segment([0, 0, 10, 0]).touches(segment([11, 0, 20, 0])));
    }

    #[test]
    fn a_line_that_passes_a_corner_does_not_enter_the_box() {
        let square = [Point::new(0, 0), Point::new(10, 10)];
        assert!(segment([-5, 5, 15, 5]).enters(square));
        assert!(segment([5, 15, 15, 5]).enters(square));
        assert!(!segment([6, 15, 15, 6]).enters(square));
        assert!(!segment([-5, 6, 4, 15]).enters(square));
    }
}
