//! Handles requests about walls, doors, zones and measuring.

use super::context::Context;
use crate::session::{reply::Done, request::ground::GroundRequest};

/// Whether the request ends what is waiting first.
pub fn goes_on(request: &GroundRequest) -> bool {
    match *request {}
}

pub fn perform(_cx: &mut Context, request: &GroundRequest) -> Done {
    match *request {}
}
