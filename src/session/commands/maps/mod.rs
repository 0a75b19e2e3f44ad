//! Handles requests about maps, pictures and the players' fog.

use super::context::Context;
use crate::session::{reply::Done, request::maps::MapsRequest};

/// Whether the request ends what is waiting first.
pub fn goes_on(request: &MapsRequest) -> bool {
    match *request {}
}

pub fn perform(_cx: &mut Context, request: &MapsRequest) -> Done {
    match *request {}
}
