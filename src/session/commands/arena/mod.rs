//! Handles requests about play in real time.

use super::context::Context;
use crate::session::{reply::Done, request::arena::ArenaRequest};

/// Whether the request ends what is waiting first.
pub fn goes_on(request: &ArenaRequest) -> bool {
    match *request {}
}

pub fn perform(_cx: &mut Context, request: &ArenaRequest) -> Done {
    match *request {}
}
