//! Going back along the timeline, with the numbers that were tuned since.

use super::{context::Context, populate, reload, values};
use crate::{
    rules::{drive, journal::Event},
    session::{
        files::Files,
        history::Undo,
        reply::{Done, refuse},
        tuning::{Tuned, Tuning},
    },
    units::Ticks,
};

pub fn rewind(cx: &mut Context, undo: &mut Undo, tuning: &mut Tuning, files: &mut Files, time: Ticks) -> Done {
    let Some(frame) = tuning.timeline.at(time) else {
        return refuse("Nothing has been played in real time yet, so there is nothing to rewind.");
    };
    let time = frame.time;
    undo.mark_jump();
    undo.ledger.roll_back(&mut cx.world);
    undo.ledger.restore(&mut cx.world, &frame.snapshot);
    drive::refresh(&mut cx.world);
    let (latest, mut unread) = (std::mem::take(&mut files.on_file), None);
    for (step, tuned) in tuning.since(frame) {
        let before = matches!(tuned, Tuned::Reload(_)).then(|| files.before_reload(*step).unwrap_or(&latest));
        let before = before.cloned().inspect(|before| files.on_file = before.clone());
        // One that was for a creature that has not yet arrived is refused, and left out. So is the reload of a
        // file that is broken now, whose edits are then news again once it is mended.
        if cx.silently(|cx| populate::keeping_pools_full(cx, |cx| tune_again(cx, undo, tuning, files, tuned))).is_err()
        {
            unread = unread.or(before);
        }
    }
    files.forget_reload(undo.serial());
    files.on_file = unread.unwrap_or(latest);
    cx.reply.lines.clear();
    // Dragging the timeline rewinds many times over, and the log needs only the last.
    let journal = cx.journal_mut();
    if journal.entries.back().is_some_and(|last| last.step == journal.step && matches!(last.event, Event::Rewound(_))) {
        journal.entries.pop_back();
    }
    cx.resolve(|resolver| resolver.record(|| Event::Rewound(time)));
    Ok(())
}

fn tune_again(cx: &mut Context, undo: &Undo, tuning: &Tuning, files: &mut Files, tuned: &Tuned) -> Done {
    match tuned {
        Tuned::Set(path, value) => values::set(cx, path, value),
        Tuned::Reload(path) => {
            cx.touch_anyone();
            reload::reload(cx, undo, tuning, files, path)
        }
    }?;
    cx.settle();
    Ok(())
}
