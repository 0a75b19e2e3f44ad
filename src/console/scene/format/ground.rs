//! The lines of requests about walls, doors, zones and measuring.

use super::{Speller, Text};
use crate::session::request::ground::GroundRequest;

impl Speller<'_> {
    pub(super) fn ground(&self, request: &GroundRequest) -> Text {
        match *request {}
    }
}
