//! Handles requests about running the table.

mod advice;
mod answer;

use super::{context::Context, fifth};
use crate::{
    rules::{
        agenda::{SaveCall, Stake},
        values::Edge,
    },
    session::{reply::Done, request::table::TableRequest},
};

/// Whether the request ends what is waiting first.
pub fn goes_on(cx: &Context, request: &TableRequest) -> bool {
    match request {
        TableRequest::Answer(who, _) => !fifth::is_awaited(cx, *who),
        TableRequest::Check { .. } | TableRequest::TakeSuggestion(_) => true,
        TableRequest::Suggest | TableRequest::Why(_) => false,
    }
}

pub fn perform(cx: &mut Context, request: &TableRequest) -> Done {
    match request {
        TableRequest::Suggest => advice::suggest(cx),
        TableRequest::TakeSuggestion(index) => advice::take(cx, *index),
        TableRequest::Why(who) => advice::why(cx, *who),
        TableRequest::Answer(who, given) => answer::answer(cx, *who, *given),
        TableRequest::Check { targets, ability, skill, dc, adv, dis } => {
            let call = SaveCall::new(*ability, *dc, "", Stake::Nothing);
            fifth::call_for(
                cx,
                targets,
                SaveCall { edge: Edge::called(*adv, *dis), is_check: true, skill: *skill, ..call },
                None,
            )
        }
    }
}
