//! Handles requests about running the table.

mod answer;

use super::{context::Context, fifth};
use crate::session::{reply::Done, request::table::TableRequest};

/// Whether the request ends what is waiting first.
pub fn goes_on(cx: &Context, request: &TableRequest) -> bool {
    match request {
        TableRequest::Answer(who, _) => !fifth::is_awaited(cx, *who),
    }
}

pub fn perform(cx: &mut Context, request: &TableRequest) -> Done {
    match request {
        TableRequest::Answer(who, given) => answer::answer(cx, *who, *given),
    }
}
