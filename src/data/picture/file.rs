//! A PNG, JPEG or WebP file, kept as it came.

use std::{collections::BTreeMap, fmt, io::Cursor, sync::Arc};

use bevy::prelude::Resource;
use image::{ImageFormat, ImageReader, Limits, RgbaImage};

use super::key::PictureKey;

const MAX_SIDE: u32 = 16_384;
/// As base64 it still fits a save.
const MAX_BYTES: usize = 128 << 20;
/// A picture with more pixels than this is decoded only to be drawn.
const CHECKED_PIXELS: u64 = 4096 * 4096;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PictureError {
    #[error("it is not a PNG, JPEG or WebP image")]
    Unknown,
    #[error("the image is damaged: {0}")]
    Damaged(String),
    #[error("the image is {0} by {1} pixels, past the limit of 16,384 a side")]
    TooWide(u32, u32),
    #[error("the image is past the limit of 128 MiB")]
    TooLong,
}

impl PictureError {
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::TooWide(..) | Self::TooLong)
    }
}

fn damaged(cause: impl fmt::Display) -> PictureError {
    PictureError::Damaged(cause.to_string().trim().trim_end_matches('.').into())
}

pub struct Picture {
    pub key: PictureKey,
    /// Width and height.
    pub pixels: (u32, u32),
    format: ImageFormat,
    bytes: Vec<u8>,
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {:?}", self.key, self.pixels)
    }
}

impl Picture {
    /// Whether a file starts as an image does.
    pub fn starts(bytes: &[u8]) -> bool {
        image::guess_format(bytes).is_ok()
    }

    /// Reads only the header, so an image past a limit is refused before it takes any memory.
    pub fn new(bytes: Vec<u8>) -> Result<Self, PictureError> {
        let format =
            image::guess_format(&bytes).ok().filter(ImageFormat::reading_enabled).ok_or(PictureError::Unknown)?;
        if bytes.len() > MAX_BYTES {
            return Err(PictureError::TooLong);
        }
        let mut reader = ImageReader::with_format(Cursor::new(&bytes), format);
        reader.no_limits();
        match reader.into_dimensions().map_err(damaged)? {
            (width, height) if width.max(height) > MAX_SIDE => Err(PictureError::TooWide(width, height)),
            (0, _) | (_, 0) => Err(damaged("it has no pixels")),
            pixels => Ok(Self { key: PictureKey::of(&bytes), pixels, format, bytes }),
        }
    }

    /// For a file that is seen for the first time: one of a usual size is decoded once, to find damage now.
    pub fn checked(bytes: Vec<u8>) -> Result<Self, PictureError> {
        let picture = Self::new(bytes)?;
        if u64::from(picture.pixels.0) * u64::from(picture.pixels.1) <= CHECKED_PIXELS {
            picture.reader().decode().map_err(damaged)?;
        }
        Ok(picture)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn file_name(&self) -> String {
        format!("{}.{}", self.key, self.format.extensions_str().first().unwrap_or(&"image"))
    }

    fn reader(&self) -> ImageReader<Cursor<&[u8]>> {
        let (mut reader, mut limits) =
            (ImageReader::with_format(Cursor::new(self.bytes()), self.format), Limits::default());
        // Eight bytes for each pixel that the header states, and room for the decoder's own tables.
        limits.max_alloc = Some(u64::from(self.pixels.0) * u64::from(self.pixels.1) * 8 + (64 << 20));
        (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
        reader.limits(limits);
        reader
    }

    /// Its pixels, scaled down if a side is longer than `longest`.
    #[cfg_attr(not(feature = "gui"), allow(dead_code, reason = "only what draws needs pixels"))]
    pub fn decode(&self, longest: u32) -> Result<RgbaImage, PictureError> {
        let image = self.reader().decode().map_err(damaged)?;
        let fits = image.width().max(image.height()) <= longest;
        Ok(if fits { image } else { image.thumbnail(longest, longest) }.into_rgba8())
    }
}

/// Every picture that a session has met. Undo may want any of them back, so none is dropped.
#[derive(Resource, Clone, Debug, Default)]
pub struct Pictures(BTreeMap<PictureKey, Arc<Picture>>);

impl Pictures {
    pub fn get(&self, key: PictureKey) -> Option<&Arc<Picture>> {
        self.0.get(&key)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, picture: Picture) -> PictureKey {
        self.0.entry(picture.key).or_insert_with(|| Arc::new(picture)).key
    }
}
