//! Replacing an earlier step, and saying what that changes.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use super::{
    context::Context,
    retake::{Correction, Retake, leaves_the_fight, play_again},
};
use crate::{
    rules::{
        creature::{Reserves, Status},
        journal::Audience,
    },
    session::{
        fields,
        files::Files,
        history::{Change, Subject, Undo},
        reply::{Done, Forecast, Refusal, refuse},
        request::Request,
        tuning::Tuning,
    },
    view::{Line, Tone},
};

/// The fields that a game master watches, each with the words for it.
const OF_A_CREATURE: [(&str, &str); 19] = [
    ("name", "name"),
    ("life", "state"),
    ("hp", "HP"),
    ("max_hp", "max HP"),
    ("temp_hp", "temporary HP"),
    ("death_saves.successes", "death saves passed"),
    ("death_saves.failures", "death saves failed"),
    ("concentration", "concentration"),
    ("ac", "AC"),
    ("in_combat", "in combat"),
    ("initiative", "initiative"),
    ("hidden", "hidden"),
    ("x", "x"),
    ("y", "y"),
    ("stamina", "stamina"),
    ("mana", "mana"),
    ("gold", "gold"),
    ("legendary.actions", "legendary actions"),
    ("legendary.resistances", "legendary resistances"),
];
const OF_THE_FIGHT: [(&str, &str); 4] = [
    ("encounter.round", "round"),
    ("encounter.turn", "turn"),
    ("encounter.time", "time"),
    ("encounter.waiting", "waiting for"),
];
/// Past this many creatures nobody reads the list.
const LISTED: usize = 40;

fn retake(
    cx: &mut Context,
    undo: &mut Undo,
    files: &mut Files,
    step: u64,
    with: &[Request],
) -> Result<Retake, Refusal> {
    if !with.iter().all(can_stand_in) {
        return refuse("That command cannot take the place of a step. To remove the step, use --drop.");
    }
    undo.close_step(&mut cx.world);
    play_again(cx, undo, files, Correction::Step(step, with.to_vec()))
}

fn can_stand_in(request: &Request) -> bool {
    use Request::*;
    match request {
        Undo(_) | Redo(_) | Amend(..) | Mend { .. } | Save(_) | View(_) => false,
        Status | Scoreboard | Summary | Log(_) | History | Get(_) | Expect(..) | Explain(_) => false,
        Batch(requests) => requests.iter().all(can_stand_in),
        other => !leaves_the_fight(other),
    }
}

pub fn mend(
    cx: &mut Context,
    undo: &mut Undo,
    tuning: &mut Tuning,
    files: &mut Files,
    step: u64,
    with: Vec<Request>,
) -> Done {
    let retake = retake(cx, undo, files, step, &with)?;
    retake.retell(cx, step);
    let old = undo.history.done().iter().find(|own| own.serial == step).map_or("", |own| &own.label);
    let label = format!("{}: {old}", if with.is_empty() { "Dropped" } else { "Amended" }).chars().take(120).collect();
    retake.keep(cx, undo, tuning, label, Request::Mend { step, with }, None);
    Ok(())
}

/// What [`mend`] would change. The fight stays as it is.
pub fn foresee(
    cx: &mut Context,
    undo: &mut Undo,
    files: &mut Files,
    step: u64,
    with: &[Request],
) -> Result<Forecast, Refusal> {
    let retake = retake(cx, undo, files, step, with)?;
    let changes = Change::all_between(&retake.before, undo.ledger.snapshot());
    let portraits =
        |cx: &Context| -> Vec<_> { changes.iter().map(|change| Portrait::of(cx, change.subject)).collect() };
    let after = portraits(cx);
    retake.abandon(cx, undo);
    if cx.audience != Audience::Gm {
        return Ok(Forecast::default());
    }
    let mut differences: Vec<_> = portraits(cx).into_iter().zip(after).filter_map(difference).collect();
    if let Some(more) = differences.len().checked_sub(LISTED).filter(|more| *more > 0) {
        differences.truncate(LISTED);
        differences.push(Line::toned(Tone::Dim, format!("… and {more} more")));
    }
    Ok(Forecast { differences, left_out: retake.left_out })
}

struct Portrait {
    name: String,
    values: Vec<(String, String)>,
    effects: BTreeSet<String>,
}

impl Portrait {
    fn of(cx: &Context, subject: Subject) -> Option<Self> {
        let read = |entity: Entity, fields: &[(&str, &str)]| -> Vec<_> {
            let value = |(path, words): &(&str, &str)| {
                let found = fields::find(&cx.world, cx.arena, path, entity == cx.arena).ok()?;
                Some(((*words).to_owned(), found.get(&cx.world, cx.arena, entity)))
            };
            fields.iter().filter_map(value).collect()
        };
        let Subject::Creature(id) = subject else {
            let values = read(cx.arena, &OF_THE_FIGHT);
            return Some(Self { name: "The fight".into(), values, effects: default() });
        };
        let who = cx.viewer().entity(id)?;
        let (mut values, status) = (read(who, &OF_A_CREATURE), cx.of::<Status>(who));
        let slots = (1..).zip(&cx.of::<Reserves>(who).slots);
        values.extend(slots.map(|(level, stock)| (format!("level {level} slots"), stock.left.to_string())));
        let effects = status.effects.iter().map(|effect| effect.name().to_string());
        let effects = effects.chain(status.flags.iter().map(|flag| flag.title())).collect();
        Some(Self { name: cx.names().true_name(id), values, effects })
    }
}

fn difference(both: (Option<Portrait>, Option<Portrait>)) -> Option<Line> {
    let (name, what) = match both {
        (None, None) => return None,
        (Some(old), None) => (old.name, "is gone".into()),
        (None, Some(new)) => (new.name, "is on the board".into()),
        (Some(old), Some(new)) => {
            let earlier: BTreeMap<_, _> = old.values.into_iter().collect();
            let moved = new.values.iter().filter_map(|(what, now)| {
                earlier.get(what).filter(|was| *was != now).map(|was| format!("{what} {was} → {now}"))
            });
            let gained = new.effects.difference(&old.effects).map(|effect| format!("gains {effect}"));
            let lost = old.effects.difference(&new.effects).map(|effect| format!("loses {effect}"));
            (old.name, moved.chain(gained).chain(lost).collect::<Vec<_>>().join("; "))
        }
    };
    (!what.is_empty()).then(|| Line::toned(Tone::Strong, format!("  {name}: ")).then(Tone::Plain, what))
}
