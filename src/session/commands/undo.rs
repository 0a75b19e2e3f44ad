//! Naming undo steps, listing them, and going back and forth.

use super::context::Context;
use crate::{
    rules::{drive, journal::Audience},
    session::{
        campaign::Switch,
        files::Files,
        history::Undo,
        reply::{Done, refuse},
        request::Request,
        tuning::Tuning,
    },
    view::{Line, Tone, Viewer, log_items, words},
};

/// Puts the fight back as it was at the last commit, and the log as it was at `log_from`.
pub fn take_back(cx: &mut Context, undo: &mut Undo, log_from: u64) {
    undo.roll_back(&mut cx.world);
    cx.journal_mut().truncate(log_from);
    drive::refresh(&mut cx.world);
}

/// A step is known by the first thing that it did, as the game master saw it.
pub fn label(cx: &Context, request: &Request, log_from: u64) -> String {
    let log_from = log_from.max(cx.went_on_to);
    let entries = cx.journal().since(log_from).map(|entry| &**entry).take(1);
    let first_item = || {
        log_items(Viewer { audience: Audience::Gm, ..cx.viewer() }, log_from, entries)
            .pop()
            .map(|item| item.headline.to_string())
    };
    let label = match request {
        Request::Wait(time) => format!("Wait {time}"),
        Request::Auto(time) => format!("Autopilot for {time}"),
        Request::Play(_) | Request::Steer(..) => "Real-time play".into(),
        Request::AutoTurn | Request::AutoSide(_) => "The autopilot's turn".into(),
        Request::Replay { number, .. } => format!("Replay of fight {number}"),
        Request::Damage(damage) if damage.targets.len() > 1 || damage.save.is_some() => match damage.targets[..] {
            [only] => format!("Damage to {}", cx.names().true_name(only)),
            _ => format!("Damage to {} creatures", damage.targets.len()),
        },
        Request::RollInitiative => "Roll initiative".into(),
        _ => first_item().or_else(|| cx.reply.lines.first().map(Line::to_string)).unwrap_or("A change".into()),
    };
    label.trim_end_matches('.').chars().take(120).collect()
}

/// Undoes steps or, `forwards`, redoes them.
pub fn travel(
    cx: &mut Context,
    undo: &mut Undo,
    tuning: &mut Tuning,
    files: &mut Files,
    count: usize,
    forwards: bool,
) -> Done {
    undo.close_step(&mut cx.world);
    let (verb, past, held) = if forwards {
        ("redo", "Redone", undo.history.undone().len())
    } else {
        ("undo", "Undone", undo.history.done().len())
    };
    match (count, held) {
        (0, _) => return refuse(format!("Say how many steps to {verb}: 1 or more.")),
        (_, 0) => return refuse(format!("There is nothing to {verb}.")),
        _ if count > held && cx.audience == Audience::Gm => {
            return refuse(format!("Only {} can be {}.", words::count(held as u64, "step"), past.to_lowercase()));
        }
        _ if count > held => return refuse(format!("There is not that much to {verb}.")),
        _ => {}
    }
    for _ in 0..count {
        let Some(step) = (if forwards { undo.history.redo() } else { undo.history.undo() }) else { break };
        step.cross(&mut cx.world, &mut undo.ledger, forwards);
        // Undo works from a step's changes, so it does not mind requests that cannot be read.
        if matches!(step.requests.read().as_deref(), Ok([Request::Load(_)])) {
            files.switch = Some(Switch::Travelled);
        }
        files.cross(step.serial);
        tuning.forget_from(step.serial);
        cx.confide(format!("{past}: {}", step.label))?;
    }
    if cx.audience == Audience::Gm { Ok(()) } else { cx.say(format!("{past}.")) }
}

pub fn print_history(cx: &mut Context, undo: &Undo) -> Done {
    const SHOWN: usize = 50;
    if cx.audience != Audience::Gm {
        return cx.say("The history is for the game master's eyes.");
    }
    let done = undo.history.done();
    let numbered = (1..)
        .zip(done)
        .skip(done.len().saturating_sub(SHOWN))
        .map(|(number, step)| Line::from(format!("{number}. {}", step.label)));
    let undone = undo
        .history
        .undone()
        .iter()
        .rev()
        .take(SHOWN)
        .map(|step| Line::toned(Tone::Dim, format!("(undone) {}", step.label)));
    let lines: Vec<_> = numbered.chain(undone).collect();
    if lines.is_empty() { cx.say("Nothing has been done yet.") } else { cx.say_all(lines) }
}
