//! The map as a page gets it. What the party has not explored is cut out here, and never sent.

use std::{
    io::Cursor,
    sync::{Arc, OnceLock},
};

use image::{DynamicImage, ImageFormat, Rgb};
use serde_json::{Value, json};

use crate::{
    data::{picture::Picture, schema::Outline},
    units::{Point, Square, SquareSet},
    view::{Scenery, ZoneShape},
};

/// Enough for a phone or a television.
const LONGEST_SIDE: u32 = 2048;

pub fn spot(point: Point) -> [f64; 2] {
    [point.x.to_f64(), point.y.to_f64()]
}

/// Each stretch of a row: its first square's column, the row, and its length.
fn runs(squares: &SquareSet) -> Vec<[i32; 3]> {
    let mut squares: Vec<_> = squares.iter().map(|Square(x, y)| (y, x)).collect();
    squares.sort_unstable();
    let stretches = squares.chunk_by(|one, next| (one.0, one.1 + 1) == *next);
    stretches.map(|run| [run[0].1, run[0].0, run.len() as i32]).collect()
}

fn zone(zone: &ZoneShape) -> Value {
    let shape = match zone.outline {
        Outline::Sphere(centre, radius) => json!(["sphere", spot(centre), radius.to_f64()]),
        Outline::Rect(from, to) => json!(["rect", spot(from), spot(to)]),
        Outline::Strip(from, to, spread) => json!(["strip", spot(from), spot(to), spread.to_f64()]),
    };
    json!({"shape": shape, "fixed": zone.is_fixed, "murky": zone.ground.obscured || zone.ground.dark})
}

pub fn ground(scenery: &Scenery, image: Option<&MapImage>) -> Value {
    let walls = scenery.walls.iter().map(|wall| json!([spot(wall.from), spot(wall.to), wall.kind, wall.state]));
    json!({
        "walls": walls.collect::<Value>(),
        "zones": scenery.zones.iter().map(zone).collect::<Value>(),
        "fog": scenery.fog.as_ref().map(|fog| json!({"seen": runs(&fog.seen), "explored": runs(&fog.explored)})),
        "image": image.map(|image| json!({"version": image.version, "box": [spot(image.low), spot(image.high)]})),
    })
}

#[derive(Debug)]
pub struct MapImage {
    /// It changes whenever the image that is served would.
    version: String,
    picture: Arc<Picture>,
    low: Point,
    high: Point,
    explored: Option<SquareSet>,
    jpeg: OnceLock<Option<Vec<u8>>>,
}

impl MapImage {
    /// Keeps `last` while it still holds, since encoding takes a while.
    pub fn of(scenery: &Scenery, last: Option<Arc<Self>>) -> Option<Arc<Self>> {
        let (picture, (low, high)) = scenery.picture.clone().zip(scenery.bounds)?;
        let explored = scenery.fog.as_ref().map(|fog| fog.explored.clone());
        let shown = json!([picture.key.to_string(), spot(low), spot(high), explored.as_ref().map(runs)]);
        let version = blake3::hash(shown.to_string().as_bytes()).to_hex()[..16].to_owned();
        let fresh = |version| Arc::new(Self { version, picture, low, high, explored, jpeg: OnceLock::new() });
        Some(last.filter(|last| last.version == version).unwrap_or_else(|| fresh(version)))
    }

    pub fn jpeg(&self) -> Option<Vec<u8>> {
        self.jpeg.get_or_init(|| self.encode()).clone()
    }

    fn encode(&self) -> Option<Vec<u8>> {
        let mut pixels = DynamicImage::from(self.picture.decode(LONGEST_SIDE).ok()?).into_rgb8();
        let (across, up) = self.low.offset(self.high);
        let (wide, tall) = (across / f64::from(pixels.width()), up / f64::from(pixels.height()));
        if let Some(explored) = &self.explored {
            let is_known = |x: f64, y: f64| explored.holds(Square::at(self.low.shifted(x * wide, up - y * tall)));
            for (x, y, pixel) in pixels.enumerate_pixels_mut() {
                // A pixel that was scaled down holds a little of all that it covers.
                let (x, y) = (f64::from(x), f64::from(y));
                if !(is_known(x + 0.01, y + 0.01) && is_known(x + 0.99, y + 0.99)) {
                    *pixel = Rgb([0; 3]);
                }
            }
        }
        let mut bytes = Cursor::new(Vec::new());
        pixels.write_to(&mut bytes, ImageFormat::Jpeg).ok()?;
        Some(bytes.into_inner())
    }
}
