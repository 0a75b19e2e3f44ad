//! The lines of requests about the map's picture and those on tokens.

use super::{Speller, Text, file, text};
use crate::session::request::maps::{Fit, MapsRequest};

impl Speller<'_> {
    pub(super) fn maps(&self, request: &MapsRequest) -> Text {
        let fitted = |line: String, fit: &Fit| {
            text(line).option("square", fit.square).option("offset", fit.offset.map(|(x, y)| format!("{x} {y}")))
        };
        match request {
            MapsRequest::Lay { file: path, fit } => fitted(file("map", path), fit),
            MapsRequest::Align(fit) => fitted("map".into(), fit),
            MapsRequest::Remove => text("map --remove"),
            MapsRequest::Portray(ids, path) => {
                let line = format!("picture {}", self.names(ids));
                text(path.as_ref().map_or(format!("{line} --remove"), |path| file(&format!("{line} --file"), path)))
            }
        }
    }
}
