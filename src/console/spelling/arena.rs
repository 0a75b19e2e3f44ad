//! The lines of requests about play in real time.

use super::{Speller, Text};
use crate::session::request::arena::ArenaRequest;

impl Speller<'_> {
    pub(super) fn arena(&self, request: &ArenaRequest) -> Text {
        match *request {}
    }
}
