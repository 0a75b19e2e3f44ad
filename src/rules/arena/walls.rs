//! An arena's walls, with an index that is made when it is first needed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bevy::{platform::collections::HashMap, prelude::*};
use rstar::{
    AABB, RTree, SelectionFunction,
    primitives::{GeomWithData, Rectangle},
};
use serde::{Deserialize, Serialize};

use crate::{
    data::schema::{Wall, WallKind},
    units::{Point, Segment, Square, SquareSet},
};

/// Copies share one list and one index, so undo and simulations pay nothing for a large map.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Wall>", into = "Vec<Wall>")]
pub struct Walls(Option<Arc<Indexed>>);

#[derive(Debug)]
struct Indexed {
    all: Vec<Wall>,
    tree: OnceLock<RTree<Entry>>,
    tiles: Mutex<HashMap<Square, Arc<Tile>>>,
}

type Entry = GeomWithData<Rectangle<[f64; 2]>, Wall>;

/// Which of [`Square::STEPS`] meet a wall, a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Crossings {
    pub stopped: u8,
    pub doors: u8,
    pub low: u8,
}

/// The crossings of 16 by 16 squares.
#[derive(Debug)]
pub struct Tile([Crossings; 256]);

impl Tile {
    pub fn of(Square(x, y): Square) -> Square {
        Square(x >> 4, y >> 4)
    }

    fn place(Square(x, y): Square) -> usize {
        ((y & 15) * 16 + (x & 15)) as usize
    }

    pub fn at(&self, square: Square) -> Crossings {
        self.0[Self::place(square)]
    }
}

impl From<Vec<Wall>> for Walls {
    fn from(all: Vec<Wall>) -> Self {
        Self((!all.is_empty()).then(|| Arc::new(Indexed { all, tree: default(), tiles: default() })))
    }
}

impl From<Walls> for Vec<Wall> {
    fn from(walls: Walls) -> Self {
        walls.all().to_vec()
    }
}

impl PartialEq for Walls {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.all(), other.all()) || self.all() == other.all()
    }
}

fn coordinates(spot: Point) -> [f64; 2] {
    [spot.x.to_f64(), spot.y.to_f64()]
}

/// Opens only the boxes that a line passes through.
struct Along {
    middle: [f64; 2],
    half: [f64; 2],
}

impl SelectionFunction<Entry> for Along {
    fn should_unpack_parent(&self, envelope: &AABB<[f64; 2]>) -> bool {
        // Floats only narrow the search, so they err towards opening a box.
        const SLACK: f64 = 0.01;
        let (low, high) = (envelope.lower(), envelope.upper());
        let size = [0, 1].map(|axis| (high[axis] - low[axis]) / 2.0 + SLACK);
        let gap = [0, 1].map(|axis| (high[axis] + low[axis]) / 2.0 - self.middle[axis]);
        let [x, y] = self.half;
        gap[0].abs() <= size[0] + x.abs()
            && gap[1].abs() <= size[1] + y.abs()
            && (x * gap[1] - y * gap[0]).abs() <= size[0] * y.abs() + size[1] * x.abs()
    }
}

impl Indexed {
    fn tree(&self) -> &RTree<Entry> {
        let entry =
            |wall: &Wall| Entry::new(Rectangle::from_corners(coordinates(wall.from), coordinates(wall.to)), *wall);
        self.tree.get_or_init(|| RTree::bulk_load(self.all.iter().map(entry).collect()))
    }
}

impl Walls {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn all(&self) -> &[Wall] {
        self.0.as_ref().map_or(&[], |own| &own.all)
    }

    /// Those that a line touches, in no fixed order.
    pub fn along(&self, line: Segment) -> impl Iterator<Item = &Wall> {
        let (from, to) = (coordinates(line.from), coordinates(line.to));
        let near = self.0.as_ref().map(|own| {
            let (middle, half) =
                ([0, 1].map(|axis| (from[axis] + to[axis]) / 2.0), [0, 1].map(|axis| (to[axis] - from[axis]) / 2.0));
            own.tree().locate_with_selection_function(Along { middle, half })
        });
        near.into_iter().flatten().map(|entry| &entry.data).filter(move |wall| wall.segment().touches(line))
    }

    /// Those that may have a point in the box between two corners.
    pub fn near(&self, [one, other]: [Point; 2]) -> impl Iterator<Item = &Wall> {
        let envelope = AABB::from_corners(coordinates(one), coordinates(other));
        self.0.iter().flat_map(move |own| own.tree().locate_in_envelope_intersecting(envelope)).map(|entry| &entry.data)
    }

    /// The lowest and the highest square that any wall lies in.
    pub fn extent(&self) -> Option<[Square; 2]> {
        let envelope = self.0.as_ref()?.tree().root().envelope();
        Some([envelope.lower(), envelope.upper()].map(|[x, y]| Square::at(Point::default().shifted(x, y))))
    }

    pub fn tile(&self, tile: Square) -> Option<Arc<Tile>> {
        let mut tiles = self.0.as_ref()?.tiles.lock().unwrap_or_else(PoisonError::into_inner);
        Some(tiles.entry(tile).or_insert_with(|| Arc::new(self.survey(tile))).clone())
    }

    fn survey(&self, Square(x, y): Square) -> Tile {
        let (first, last, mut tile) =
            (Square(x * 16, y * 16), Square(x * 16 + 15, y * 16 + 15), Tile([default(); 256]));
        for wall in self.near([first.plus(Square(-1, -1)).centre(), last.plus(Square(1, 1)).centre()]) {
            let (line, [low, high]) = (wall.segment(), wall.segment().corners().map(Square::at));
            let low = Square((low.0 - 1).max(first.0), (low.1 - 1).max(first.1));
            let high = Square((high.0 + 1).min(last.0), (high.1 + 1).min(last.1));
            // Whoever was put right on a wall may step off it.
            for square in low.up_to(high).filter(|square| !line.holds(square.centre())) {
                let own = &mut tile.0[Tile::place(square)];
                let bits = match wall.kind {
                    WallKind::Door => &mut own.doors,
                    kind if kind.stops_movement() => &mut own.stopped,
                    _ => &mut own.low,
                };
                for (index, step) in Square::STEPS.into_iter().enumerate() {
                    *bits |= u8::from(line.touches(Segment::new(square.centre(), square.plus(step).centre()))) << index;
                }
            }
        }
        tile
    }
}

/// The squares that the party has seen, or that the game master has uncovered.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Explored(pub SquareSet);
