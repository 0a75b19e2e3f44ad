//! Universal VTT files: JSON with an image, walls, portals and lights, measured in squares with y running down.

use std::{borrow::Cow, fmt, marker::PhantomData};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{
    Deserialize, Deserializer,
    de::{Error, SeqAccess, Visitor},
};

use super::file::{Picture, PictureError};
use crate::{
    data::schema::{MAX_WALLS, WallKind},
    units::{Feet, Point, Segment},
};

const MAX_LIGHTS: usize = 1_000;
/// In squares.
const FARTHEST: f64 = 100_000.0;
const TOO_MANY_WALLS: &str = "it is past the limit of 100,000 wall segments";

/// What a file brings, in the board's feet.
pub struct Survey {
    /// Columns and rows.
    pub squares: (f64, f64),
    pub walls: Vec<(Segment, WallKind)>,
    /// Each light's spot and reach.
    pub lights: Vec<(Point, Feet)>,
    pub is_dark: bool,
}

#[derive(Deserialize)]
struct File<'a> {
    resolution: Resolution,
    line_of_sight: Option<Lines>,
    objects_line_of_sight: Option<Lines>,
    portals: Option<Capped<Portal, MAX_WALLS>>,
    lights: Option<Capped<Light, MAX_LIGHTS>>,
    environment: Option<Environment>,
    #[serde(borrow)]
    image: Option<Base64<'a>>,
}

/// Serde borrows a `Cow` only where it is a field of its own.
#[derive(Deserialize)]
struct Base64<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
struct Spot {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
struct Resolution {
    #[serde(default)]
    map_origin: Spot,
    map_size: Spot,
}

#[derive(Deserialize)]
struct Portal {
    bounds: [Spot; 2],
    closed: Option<bool>,
}

#[derive(Deserialize)]
struct Light {
    position: Spot,
    range: f64,
}

#[derive(Deserialize)]
struct Environment {
    /// `AARRGGBB`.
    ambient_light: Option<String>,
}

/// Hands on a list's items as they are read, so that a limit stops the reading and not the machine.
fn each<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    list: D,
    take: impl FnMut(T) -> Result<(), &'static str>,
) -> Result<(), D::Error> {
    struct Each<T, F>(F, PhantomData<T>);

    impl<'de, T: Deserialize<'de>, F: FnMut(T) -> Result<(), &'static str>> Visitor<'de> for Each<T, F> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
            while let Some(item) = items.next_element()? {
                (self.0)(item).map_err(Error::custom)?;
            }
            Ok(())
        }
    }

    list.deserialize_seq(Each(take, PhantomData))
}

struct Capped<T, const MOST: usize>(Vec<T>);

impl<'de, T: Deserialize<'de>, const MOST: usize> Deserialize<'de> for Capped<T, MOST> {
    fn deserialize<D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        let limit = if MOST == MAX_LIGHTS { "it is past the limit of 1,000 lights" } else { TOO_MANY_WALLS };
        let mut items = Vec::new();
        each(list, |item| (items.len() < MOST).then(|| items.push(item)).ok_or(limit))?;
        Ok(Self(items))
    }
}

/// The segments of a list of polylines.
struct Lines(Vec<[Spot; 2]>);

impl<'de> Deserialize<'de> for Lines {
    fn deserialize<D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        let mut segments = Vec::new();
        each(list, |Capped(corners): Capped<Spot, { MAX_WALLS + 1 }>| {
            segments.extend(corners.windows(2).map(|ends| [ends[0], ends[1]]));
            if segments.len() > MAX_WALLS { Err(TOO_MANY_WALLS) } else { Ok(()) }
        })?;
        Ok(Self(segments))
    }
}

/// An image past a limit refuses the file. Any other fault in it costs only the picture.
pub fn read(bytes: &[u8]) -> Result<(Result<Picture, PictureError>, Survey), String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let file: File = serde_json::from_slice(bytes).map_err(|error| match error.to_string() {
        cause if cause.contains("past the limit") => cause,
        cause => format!("it is neither an image nor a whole Universal VTT file: {cause}"),
    })?;
    let Resolution { map_origin: origin, map_size: size } = file.resolution;
    if ![size.x, size.y].iter().all(|side| (0.01..=16_384.0).contains(side)) {
        return Err(format!("its map_size is {} by {}, and a map is 1 to 16,384 squares a side", size.x, size.y));
    }
    let place = |spot: Spot| match (spot.x - origin.x, spot.y - origin.y) {
        (x, y) if x.abs().max(y.abs()) <= FARTHEST => Ok(Point::default().shifted(x * 5.0 - 2.5, 2.5 - y * 5.0)),
        _ => Err(format!("the spot {}, {} is past the limit of 100,000 squares from the map", spot.x, spot.y)),
    };

    let lines = [file.line_of_sight, file.objects_line_of_sight].into_iter().flatten().flat_map(|lines| lines.0);
    let portals = file.portals.into_iter().flat_map(|portals| portals.0);
    let kind = |portal: &Portal| if portal.closed == Some(false) { WallKind::Window } else { WallKind::Door };
    let all = lines.map(|ends| (ends, WallKind::Wall)).chain(portals.map(|portal| (portal.bounds, kind(&portal))));
    let walls = all
        .filter(|([from, to], _)| from != to)
        .map(|([from, to], kind)| Ok((Segment::new(place(from)?, place(to)?), kind)));
    let walls: Vec<_> = walls.collect::<Result<_, String>>()?;
    if walls.len() > MAX_WALLS {
        return Err(TOO_MANY_WALLS.into());
    }

    let lights = file.lights.into_iter().flat_map(|lights| lights.0).filter(|light| light.range > 0.0);
    let lights = lights.map(|light| Ok((place(light.position)?, Feet::from_f64(light.range.min(1_000.0) * 5.0))));
    let lights: Vec<_> = lights.collect::<Result<_, String>>()?;
    // A file with no lights is not meant to be played in the dark, whatever its tint.
    let is_dark =
        !lights.is_empty() && file.environment.and_then(|all| all.ambient_light).is_some_and(|tint| is_dim(&tint));

    match picture(file.image) {
        Err(error) if error.is_limit() => Err(error.to_string()),
        picture => Ok((picture, Survey { squares: (size.x, size.y), walls, lights, is_dark })),
    }
}

fn is_dim(colour: &str) -> bool {
    u32::from_str_radix(colour, 16).is_ok_and(|colour| colour.to_be_bytes()[1..].iter().all(|part| *part < 0x60))
}

fn picture(image: Option<Base64>) -> Result<Picture, PictureError> {
    let text = image.map(|image| image.0).filter(|text| !text.is_empty());
    let text = text.ok_or_else(|| PictureError::Damaged("the file holds none".into()))?;
    let bytes = BASE64_STANDARD.decode(text.as_bytes());
    Picture::checked(bytes.map_err(|_| PictureError::Damaged("it is not base64".into()))?)
}
