//! Where pictures lie: one under the board, and one on a token.

use bevy::prelude::Component;
use serde::{Deserialize, Serialize};

use super::key::PictureKey;
use crate::units::{ParseError, Point, Ratio};

/// Pixels a square that map makers use, the likeliest first.
const USUAL: [u32; 8] = [140, 100, 70, 256, 128, 150, 72, 50];

/// How a picture's own grid lies in it, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    /// The side of a square.
    pub square: Ratio,
    /// From the picture's top left corner to that of the square at 0, 0.
    pub offset: (Ratio, Ratio),
}

impl Grid {
    /// From a count of squares in the file's name, as in `crypt 30x20.png`, or else from a usual size that fits.
    pub fn guess(name: &str, (width, height): (u32, u32)) -> Self {
        let name = name.to_lowercase();
        let counts = name.split(|c: char| !c.is_ascii_digit() && c != 'x').filter_map(|word| {
            let (columns, rows) = word.trim_matches('x').split_once('x')?;
            Some([f64::from(width) / columns.parse::<f64>().ok()?, f64::from(height) / rows.parse::<f64>().ok()?])
        });
        let named = counts.into_iter().find(|[across, down]| *across >= 10.0 && (across / down - 1.0).abs() < 0.02);
        let fitting = USUAL.into_iter().find(|side| width % side == 0 && height % side == 0).unwrap_or(70);
        Self::of(named.map_or(fitting.into(), |[across, _]| across))
    }

    pub fn of(square: f64) -> Self {
        Self { square: Ratio::from_f64(square), offset: Default::default() }
    }

    pub fn check(self) -> Result<Self, ParseError> {
        if !(1.0..=16_384.0).contains(&self.square.to_f64()) {
            Err(ParseError(format!("A square is 1 to 16,384 pixels wide, not {}.", self.square)))
        } else if [self.offset.0, self.offset.1].iter().any(|part| part.to_f64().abs() > 16_384.0) {
            Err(ParseError("The offset is past the limit of 16,384 pixels.".into()))
        } else {
            Ok(self)
        }
    }
}

/// The map under an arena.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Backdrop {
    /// Its file's name, for messages.
    pub name: String,
    /// Unset when a file brought walls and no image that could be read.
    pub picture: Option<PictureKey>,
    pub pixels: (u32, u32),
    pub grid: Grid,
}

impl Backdrop {
    /// The picture's bottom left and top right corners on the board.
    pub fn corners(&self) -> (Point, Point) {
        let (feet, (left, top)) = (5.0 / self.grid.square.to_f64().max(1.0), self.grid.offset);
        let spot = |x: u32, y: u32| {
            let (x, y) = (f64::from(x) - left.to_f64(), f64::from(y) - top.to_f64());
            Point::default().shifted(x * feet - 2.5, 2.5 - y * feet)
        };
        (spot(0, self.pixels.1), spot(self.pixels.0, 0))
    }

    /// The grid in which two spots on the board are opposite corners of a block so many squares wide.
    #[cfg(any(feature = "gui", test))]
    pub fn grid_through(&self, one: Point, other: Point, squares: u32) -> Grid {
        let ((low, high), scale) = (self.corners(), self.grid.square.to_f64() / 5.0);
        let pixel = |spot: Point| [(spot.x - low.x).to_f64() * scale, (high.y - spot.y).to_f64() * scale];
        let (one, other) = (pixel(one), pixel(other));
        let [across, down] = [0, 1].map(|axis| (one[axis] - other[axis]).abs());
        // Two corners along one grid line serve as well as a diagonal.
        let span = if across.min(down) < across.max(down) * 0.8 { across.max(down) } else { (across + down) / 2.0 };
        let rough = span / f64::from(squares.max(1));
        // Most maps hold a whole number of squares, which is more exact than any click.
        let (width, height) = (f64::from(self.pixels.0), f64::from(self.pixels.1));
        let whole = width / (width / rough).round();
        let is_on_line = |at: f64| (at / whole - (at / whole).round()).abs() < 0.08;
        if (whole / rough - 1.0).abs() < 0.03 && [height].iter().chain(&one).chain(&other).all(|at| is_on_line(*at)) {
            return Grid::of(whole);
        }
        let offset = |at: f64| Ratio::from_f64((at.rem_euclid(rough.max(1.0)) * 100.0).round() / 100.0);
        Grid { offset: (offset(one[0]), offset(one[1])), ..Grid::of((rough * 100.0).round() / 100.0) }
    }
}

/// The picture on a creature's token.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Portrait(pub PictureKey);
