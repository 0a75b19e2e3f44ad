//! Opening, loading, saving and including files.

use std::path::Path as FilePath;

use bevy::prelude::*;

use super::{company::Company, context::Context, populate, undo};
use crate::{
    data::load,
    dice::Roller,
    rules::arena::Rules,
    session::{
        campaign::Switch,
        files::{Files, read_definitions},
        history::{Change, History, LogTail, Snapshot, Step, Subject, Undo},
        reply::{Done, Refusal},
        request::Request,
        save::{self, Saved},
        tuning::Tuning,
    },
    view::lost_pictures,
};

/// Makes the board and the log what a file says, committed. Returns a save's undo steps.
pub fn replace_fight(
    cx: &mut Context,
    undo: &mut Undo,
    files: &mut Files,
    text: &str,
    path: &FilePath,
) -> Result<Option<History>, Refusal> {
    if load::is_save(text) {
        let Saved { pictures, snapshot, log, history } = save::read(text, path, undo.ledger.slots())?;
        save::gather(&mut cx.world, text, path, &pictures);
        undo.ledger.restore(&mut cx.world, &snapshot);
        log.restore(cx.journal_mut(), 0);
        files.forget();
        return Ok(Some(history));
    }
    let loaded = read_definitions(cx.defs(), text, path, false)?;
    let (auto_place, seed) = (cx.of_arena::<Rules>().auto_place, cx.of_arena::<Roller>().clone().draw());
    undo.mark_jump();
    let empty = Snapshot::from([(Subject::Arena, vec![None; undo.ledger.slots().len()].into())]);
    undo.ledger.restore(&mut cx.world, &empty);
    let reactions = files.usual_reactions.unwrap_or(Rules::default().reactions);
    cx.world.entity_mut(cx.arena).insert((Rules { auto_place, reactions, ..default() }, Roller::seeded(seed)));
    files.forget();
    let log_from = cx.journal().end();
    if let Err(error) = populate::populate(cx, files, &loaded) {
        undo::take_back(cx, undo, log_from);
        return Err(error);
    }
    undo.commit(&mut cx.world);
    LogTail::default().restore(cx.journal_mut(), 0);
    Ok(None)
}

pub fn load(
    cx: &mut Context,
    undo: &mut Undo,
    tuning: &mut Tuning,
    files: &mut Files,
    path: &FilePath,
    company: Option<&Company>,
) -> Done {
    let located = files.locate(path);
    let text = load::read_text(&located)?;
    undo.close_step(&mut cx.world);
    let (before, log_before) = (undo.ledger.snapshot().clone(), LogTail::of(cx.journal(), 0));
    let theirs = replace_fight(cx, undo, files, &text, &located).map_err(|error| without_secrets(cx, error))?;
    // Entries are tied to steps by serial, and the file's must not be taken for this session's.
    let theirs = theirs.unwrap_or_default();
    undo.history.next_serial = undo.serial().max(theirs.next_serial);
    undo.loaded = Some((undo.serial(), theirs));
    if let Some(company) = company {
        company.arrive(cx, undo);
    }
    // They are the fight, and no newcomers to it.
    cx.reply.created.clear();
    let label = format!("Loaded {}", path.display());
    let step = Step {
        changes: Change::all_between(&before, undo.ledger.snapshot()),
        log_before,
        ..undo.new_step(&cx.world, label.clone(), &[Request::Load(path.to_owned())], 0)
    };
    undo.history.push(step);
    *tuning = default();
    files.switch = Some(Switch::Loaded(located));
    let lost = lost_pictures(&cx.world, cx.arena);
    lost.into_iter().try_for_each(|line| cx.confide(line))?;
    if company.is_some() { Ok(()) } else { cx.say(label) }
}

/// A mistake in a file may quote any of it.
fn without_secrets(cx: &Context, error: Refusal) -> Refusal {
    if cx.viewer().is_gm() { error } else { Refusal::new("That file has a mistake. 'view gm' shows it.") }
}

pub fn save(cx: &mut Context, undo: &Undo, files: &Files, path: &FilePath) -> Done {
    save::write_whole(&cx.world, &files.locate(path), save::fight_text(&cx.world, undo))?;
    cx.say(format!("Saved {}", path.display()))
}

pub fn include(cx: &mut Context, undo: &Undo, files: &mut Files, path: &FilePath) -> Done {
    let (located, slots) = (files.locate(path), undo.ledger.slots());
    let text = load::read_text(&located)?;
    let result = if load::is_save(&text) {
        save::read(&text, &located, slots).map_err(Refusal::from).and_then(|saved| {
            save::gather(&mut cx.world, &text, &located, &saved.pictures);
            populate::adopt(cx, slots, &saved.snapshot)
        })
    } else {
        read_definitions(cx.defs(), &text, &located, true)
            .map_err(Refusal::from)
            .and_then(|loaded| populate::populate(cx, files, &loaded))
    };
    result.map_err(|error| without_secrets(cx, error))?;
    let lost = lost_pictures(&cx.world, cx.arena);
    lost.into_iter().try_for_each(|line| cx.confide(line))?;
    cx.say(format!("Included {}", path.display()))
}
