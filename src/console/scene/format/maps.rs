//! The lines of requests about maps, pictures and the players' fog.

use super::{Speller, Text};
use crate::session::request::maps::MapsRequest;

impl Speller<'_> {
    pub(super) fn maps(&self, request: &MapsRequest) -> Text {
        match *request {}
    }
}
