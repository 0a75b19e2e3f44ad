//! The lines of requests about running the table.

use super::{Speller, Text};
use crate::session::request::table::TableRequest;

impl Speller<'_> {
    pub(super) fn table(&self, request: &TableRequest) -> Text {
        match *request {}
    }
}
