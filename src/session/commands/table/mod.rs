//! Handles requests about running the table.

use super::context::Context;
use crate::session::{reply::Done, request::table::TableRequest};

/// Whether the request ends what is waiting first.
pub fn goes_on(request: &TableRequest) -> bool {
    match *request {}
}

pub fn perform(_cx: &mut Context, request: &TableRequest) -> Done {
    match *request {}
}
