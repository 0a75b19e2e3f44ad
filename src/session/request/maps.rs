//! Requests about the map's picture and those on tokens.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::units::{CreatureId, Ratio};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MapsRequest {
    /// An image or a Universal VTT file.
    Lay { file: PathBuf, fit: Fit },
    /// Lines the grid up with the map that is there.
    Align(Fit),
    /// Takes the picture away, with the walls and lights that came in its file.
    Remove,
    /// Puts a picture on tokens, or takes it off.
    Portray(Vec<CreatureId>, Option<PathBuf>),
}

/// What is known of a picture's own grid, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fit {
    pub square: Option<Ratio>,
    pub offset: Option<(Ratio, Ratio)>,
}
