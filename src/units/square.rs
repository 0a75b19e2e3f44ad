//! The squares of the grid. They are 5 ft wide, and centred on multiples of 5.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Feet, Point, Ratio};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Square(pub i32, pub i32);

/// From a square's centre to its edge.
pub const HALF_SQUARE: Feet = Feet(Ratio::from_millionths(2_500_000));

/// The number of the square that a coordinate lies in.
#[inline]
pub fn squares(feet: Feet) -> i32 {
    (feet.0.millionths() + HALF_SQUARE.0.millionths()).div_euclid(Feet::SQUARE.0.millionths()) as i32
}

impl Square {
    /// The eight steps to a neighbour, the straight ones first.
    pub const STEPS: [Self; 8] =
        [Self(1, 0), Self(0, 1), Self(-1, 0), Self(0, -1), Self(1, 1), Self(-1, 1), Self(-1, -1), Self(1, -1)];

    #[inline]
    pub fn at(spot: Point) -> Self {
        Self(squares(spot.x), squares(spot.y))
    }

    #[inline]
    pub fn centre(self) -> Point {
        Point::new(5 * i64::from(self.0), 5 * i64::from(self.1))
    }

    #[inline]
    pub fn plus(self, step: Self) -> Self {
        Self(self.0 + step.0, self.1 + step.1)
    }

    /// The squares of a rectangle, both corners included.
    pub fn up_to(self, last: Self) -> impl Iterator<Item = Self> + Clone {
        (self.1..=last.1).flat_map(move |y| (self.0..=last.0).map(move |x| Self(x, y)))
    }

    /// The squares that a creature this wide fills from here.
    pub fn block(self, width: i32) -> impl Iterator<Item = Self> + Clone {
        self.up_to(self.plus(Self(width - 1, width - 1)))
    }
}

/// Any squares, as a bit for each in tiles of 8 by 8.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SquareSet(BTreeMap<Square, u64>);

impl SquareSet {
    fn place(Square(x, y): Square) -> (Square, u64) {
        (Square(x >> 3, y >> 3), 1 << ((y & 7) * 8 + (x & 7)))
    }

    pub fn holds(&self, square: Square) -> bool {
        let (tile, bit) = Self::place(square);
        self.0.get(&tile).is_some_and(|bits| bits & bit != 0)
    }

    /// Returns whether it was new.
    pub fn insert(&mut self, square: Square) -> bool {
        let (tile, bit) = Self::place(square);
        let bits = self.0.entry(tile).or_default();
        std::mem::replace(bits, *bits | bit) & bit == 0
    }

    pub fn remove(&mut self, square: Square) {
        let (tile, bit) = Self::place(square);
        if self.0.get_mut(&tile).is_some_and(|bits| std::mem::replace(bits, *bits & !bit) == bit) {
            self.0.remove(&tile);
        }
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(tile, bits)| *self.0.entry(*tile).or_default() |= bits);
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.0.iter().all(|(tile, bits)| self.0.get(tile).is_some_and(|own| own & bits == *bits))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = Square> + '_ {
        self.0.iter().flat_map(|(tile, bits)| {
            (0..64)
                .filter(move |bit| bits >> bit & 1 != 0)
                .map(|bit| Square(tile.0 * 8 + bit % 8, tile.1 * 8 + bit / 8))
        })
    }
}

impl FromIterator<Square> for SquareSet {
    fn from_iter<I: IntoIterator<Item = Square>>(all: I) -> Self {
        let mut set = Self::default();
        all.into_iter().for_each(|square| _ = set.insert(square));
        set
    }
}
