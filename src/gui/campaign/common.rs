//! What these dialogs share.

use bevy_egui::egui::{Context, RichText, Ui};

use crate::{
    gui::{fight::Fight, request::AppRequest, theme},
    rules::arena::Phase,
    session::{Enlist, Recruits, Refusal, Request},
    store::Store,
};

/// Stops real-time play, ahead of a request that a dialog sends by itself.
pub fn pause(fight: &mut Fight, app_requests: &mut Vec<AppRequest>) {
    fight.end_play();
    app_requests.push(AppRequest::Pause);
}

/// Adds creatures as one step. With no combat, it starts one for all on the board.
pub fn enlist(
    fight: &mut Fight,
    all: impl IntoIterator<Item = Enlist>,
    app_requests: &mut Vec<AppRequest>,
) -> Result<usize, Refusal> {
    let start = [Request::Start, Request::Add(Enlist::new(Recruits::Everyone))];
    let start = start.into_iter().filter(|_| fight.table.phase == Phase::Idle);
    let mut requests: Vec<_> = start.chain(all.into_iter().map(Request::Add)).collect();
    let request = if requests.len() == 1 { requests.remove(0) } else { Request::Batch(requests) };
    pause(fight, app_requests);
    Ok(fight.session.execute(request)?.created.len())
}

/// Gives the open fight the user's library as it is now.
pub fn share_library(fight: &mut Fight, store: &Store) -> Result<(), Refusal> {
    let (library, session) = (store.user_library()?, &mut fight.session);
    // Each new library counts as a change, which would give an untouched board an autosave.
    if session.world().resource::<crate::data::lookup::Libraries>().0.first() != Some(&library) {
        session.set_user_library(library);
    }
    Ok(())
}

/// How the last thing that a dialog tried went.
pub type Feedback = Option<Result<String, Refusal>>;

pub fn feedback(ui: &mut Ui, feedback: &Feedback) {
    match feedback {
        Some(Ok(news)) => ui.label(RichText::new(news).size(13.0).color(theme::HEALTH)),
        Some(Err(refusal)) => ui.label(RichText::new(refusal.to_string()).size(13.0).color(theme::DAMAGE)),
        None => ui.label(RichText::new(" ").size(13.0)),
    };
}

/// The height for a dialog's lists, when the rest of it takes `reserved`.
pub fn list_height(ctx: &Context, reserved: f32) -> f32 {
    (ctx.content_rect().height() - reserved).clamp(120.0, 560.0)
}
