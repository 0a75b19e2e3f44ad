//! The steps so far as requests that play the fight again.

use super::{
    context::Context,
    retake::{leaves_the_fight, requests_of},
};
use crate::{
    rules::{arena::Clock, drive, journal::Event},
    session::{
        history::{LogTail, Step, Undo},
        paths,
        reply::Refusal,
        request::Request,
        save,
    },
    units::Ticks,
};

pub struct Script {
    /// The save as of the oldest step that can be played again.
    pub start: String,
    pub requests: Vec<Request>,
    pub steps: usize,
}

/// Unless it goes `through_rewinds`, it starts after the last one.
pub fn script(cx: &mut Context, undo: &mut Undo, through_rewinds: bool) -> Result<Script, Refusal> {
    undo.close_step(&mut cx.world);
    let (done, mut steps) = (undo.history.done(), Vec::new());
    for (index, step) in done.iter().enumerate().rev() {
        let requests = requests_of(cx, index, step)?;
        if requests.iter().any(|request| is_unscriptable(request) && !(through_rewinds && is_rewind(request))) {
            break;
        }
        steps.push(as_it_landed(requests, step));
    }
    let mut first = done.len() - steps.len();
    // A late reaction needs the step that it amends.
    while let Some(offset) =
        done.range(first..).rposition(|step| step.amended.is_some_and(|amended| amended.step < done[first].serial))
    {
        first += offset + 1;
    }
    steps.truncate(done.len() - first);
    let log = LogTail::of(cx.journal(), 0);
    done.range(first..).rev().for_each(|step| step.cross(&mut cx.world, &mut undo.ledger, false));
    let (start, time) = (save::logged_text(&cx.world, undo), cx.of_arena::<Clock>().time);
    done.range(first..).for_each(|step| step.cross(&mut cx.world, &mut undo.ledger, true));
    log.restore(cx.journal_mut(), 0);
    drive::refresh(&mut cx.world);
    let is_tuning = |request: &Request| matches!(request, Request::Set(path, _) if paths::resolve(cx.names(), path).is_ok_and(|(found, _)| !found.field().is_state));
    let count = steps.len();
    Ok(Script { start, requests: unwound(steps.into_iter().rev().flatten(), time, is_tuning), steps: count })
}

fn is_rewind(request: &Request) -> bool {
    matches!(request, Request::Rewind(_))
}

/// Whether a scene cannot hold it: it takes something that the fight itself does not, or counts steps.
fn is_unscriptable(request: &Request) -> bool {
    match request {
        Request::Include(_) | Request::Mend { .. } => true,
        Request::Batch(requests) => requests.iter().any(is_unscriptable),
        other => leaves_the_fight(other),
    }
}

/// A step's single requests. A rewind comes to the last snapshot before the time that was asked for.
fn as_it_landed(requests: Vec<Request>, step: &Step) -> Vec<Request> {
    let mut entries = step.log_after.entries.iter().rev();
    let landed = entries.find_map(|entry| if let Event::Rewound(time) = entry.event { Some(time) } else { None });
    let singles = |request| match request {
        Request::Batch(requests) => as_it_landed(requests, step),
        Request::Rewind(asked) => vec![Request::Rewind(landed.unwrap_or(asked))],
        single => vec![single],
    };
    requests.into_iter().flat_map(singles).collect()
}

fn length_of(request: &mut Request) -> Option<&mut Ticks> {
    if let Request::Play(length) | Request::Wait(length) | Request::Auto(length) = request {
        Some(length)
    } else {
        None
    }
}

/// Cuts out the play that rewinds took back, and keeps the numbers that were tuned in it.
fn unwound(
    requests: impl Iterator<Item = Request>,
    mut now: Ticks,
    is_tuning: impl Fn(&Request) -> bool,
) -> Vec<Request> {
    let (mut kept, mut requests): (Vec<(Ticks, Request)>, _) = (Vec::new(), requests.peekable());
    while let Some(mut request) = requests.next() {
        let Request::Rewind(to) = request else {
            let then = now;
            now = now + length_of(&mut request).map_or(Ticks::ZERO, |length| *length);
            kept.push((then, request));
            continue;
        };
        if requests.peek().is_some_and(is_rewind) {
            continue;
        }
        let cut = kept.iter_mut().position(|(then, request)| {
            length_of(request).filter(|length| *then + **length >= to).map(|length| *length = to - *then).is_some()
        });
        let undone = kept.split_off(cut.map_or(kept.len(), |cut| cut + 1));
        kept.extend(undone.into_iter().filter(|(_, request)| is_tuning(request)).map(|(_, request)| (to, request)));
        now = to;
    }
    kept.into_iter().map(|(_, request)| request).collect()
}
