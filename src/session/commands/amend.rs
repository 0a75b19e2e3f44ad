//! Playing steps again: for a late reaction, and for an exported scene.

use super::{context::Context, dispatch, reactions};
use crate::{
    dice::Roller,
    rules::{
        creature::Reserves,
        drive,
        journal::{Amended, Amendment, Audience, Event, Fact, HitRef},
    },
    session::{
        files::Files,
        history::{Change, LogTail, Step, Undo},
        reply::{Done, Refusal, refuse},
        request::Request,
        save,
        tuning::Tuning,
    },
    units::CreatureId,
    view::{Line, Tone, Viewer, words},
};

pub fn amend_hit(
    cx: &mut Context,
    undo: &mut Undo,
    tuning: &mut Tuning,
    files: &mut Files,
    HitRef(number): HitRef,
    amendment: Amendment,
) -> Done {
    undo.close_step(&mut cx.world);
    let found = cx.journal().get(number).and_then(|entry| match &entry.event {
        Event::Hit(hit) => words::HitWords::new(Viewer { audience: Audience::Gm, ..cx.viewer() }, hit)
            .filter(|words| words.is_amendable())
            .map(|_| (entry.step, hit.target.id)),
        _ => None,
    });
    let Some((step, who)) = found.filter(|_| amendment != Amendment::Resist) else {
        return refuse(format!("The log holds no hit #{number} that could be halved or negated."));
    };
    let nth = cx.journal().count_before(number, step, who, false);
    let verb = if amendment == Amendment::Halve { "Halved" } else { "Negated" };
    amend(
        cx,
        undo,
        tuning,
        files,
        Amended { step, who, nth, amendment },
        verb,
        Request::Amend(HitRef(number), amendment),
    )
}

/// The entry of a save that this creature failed in the last step, if it can resist that only by playing the step again.
pub fn failed_save_of(cx: &Context, undo: &Undo, who: CreatureId) -> Option<u64> {
    let last = undo.history.done().back().filter(|step| step.amended.is_none() && !undo.has_open_step())?;
    cx.viewer().entity(who).filter(|who| cx.of::<Reserves>(*who).legendary_resistances.left > 0)?;
    if reactions::resistance_offered(cx, who).is_some() {
        return None;
    }
    let (entries, first) = (cx.journal().since(last.log_from), last.log_from.max(cx.journal().first));
    let is_failure = |event: &Event| matches!(event, Event::Save(save) if save.who.id == who && !save.passed);
    let (number, _) =
        (first..).zip(entries).filter(|(_, entry)| entry.step == last.serial && is_failure(&entry.event)).last()?;
    let is_resistance =
        |event: &Event| matches!(event, Event::About(own, Fact::LegendaryResistance { .. }) if own.id == who);
    let has_resisted = cx.journal().since(number + 1).any(|entry| is_resistance(&entry.event));
    (!has_resisted).then_some(number)
}

pub fn amend_save(cx: &mut Context, undo: &mut Undo, tuning: &mut Tuning, files: &mut Files, who: CreatureId) -> Done {
    let Some((number, step)) = failed_save_of(cx, undo, who).zip(undo.history.done().back().map(|step| step.serial))
    else {
        return Ok(());
    };
    let nth = cx.journal().count_before(number, step, who, true);
    amend(
        cx,
        undo,
        tuning,
        files,
        Amended { step, who, nth, amendment: Amendment::Resist },
        "Resisted",
        Request::LegendaryResistance(who),
    )
}

/// Goes back to before a step and plays everything since again, each step on the dice that it had.
fn amend(
    cx: &mut Context,
    undo: &mut Undo,
    tuning: &mut Tuning,
    files: &mut Files,
    amended: Amended,
    verb: &str,
    request: Request,
) -> Done {
    // Everything that can refuse comes before anything is taken back.
    let (requests, amendments) = reach_of(cx, undo, amended)?;
    let replayed = undo.history.done().iter().rev().zip(requests);
    let log_from = replayed.clone().map(|(step, _)| step.log_from).min().unwrap_or_default();
    let (before, log_before, dice) =
        (undo.ledger.snapshot().clone(), LogTail::of(cx.journal(), log_from), cx.of_arena::<Roller>().clone());
    let mut script = Vec::new();
    for (step, requests) in replayed {
        step.cross(&mut cx.world, &mut undo.ledger, false);
        let dice = cx.of_arena::<Roller>().clone();
        script.extend(step.amended.is_none().then(|| (step.serial, step.label.clone(), dice, requests)));
    }
    cx.journal_mut().amendments = amendments;
    let dropped: Vec<_> = script
        .into_iter()
        .rev()
        .filter_map(|(serial, label, dice, requests)| {
            (!replay(cx, undo, tuning, files, serial, dice, &requests)).then_some(label)
        })
        .collect();
    cx.journal_mut().amendments.clear();
    cx.world.entity_mut(cx.arena).insert(dice);
    undo.ledger.commit(&mut cx.world);

    let retold = cx.journal().since(log_from).filter(|entry| entry.step == amended.step).map(|entry| &**entry);
    cx.reply.lines = words::reply(cx.viewer(), retold);
    dropped.iter().try_for_each(|label| cx.confide(Line::toned(Tone::Dim, format!("No longer happens: {label}"))))?;
    let label = format!("{verb} for {}", cx.names().true_name(amended.who));
    let step = Step {
        amended: Some(amended),
        changes: Change::all_between(&before, undo.ledger.snapshot()),
        log_before,
        ..undo.new_step(&cx.world, label, &[request], log_from)
    };
    undo.history.push(step);
    tuning.timeline.forget_from(amended.step);
    Ok(())
}

/// The requests of each step that must be played again, the latest first, and all amendments in force among them.
fn reach_of(cx: &Context, undo: &Undo, amended: Amended) -> Result<(Vec<Vec<Request>>, Vec<Amended>), Refusal> {
    let (mut script, mut amendments, mut earliest) = (Vec::new(), vec![amended], amended.step);
    for (index, step) in undo.history.done().iter().enumerate().rev() {
        let requests = requests_of(cx, index, step)?;
        if requests.iter().any(reads_outside) {
            return refuse(
                "A file was loaded or the fight was rewound since then, so it cannot be played again. Correct the HP instead.",
            );
        }
        script.push(requests);
        amendments.extend(step.amended);
        earliest = earliest.min(step.amended.map_or(u64::MAX, |earlier| earlier.step));
        if step.serial == earliest {
            return Ok((script, amendments));
        }
    }
    refuse("That is further back than undo reaches. Correct the HP instead.")
}

/// Returns whether all of the step's requests were accepted again.
fn replay(
    cx: &mut Context,
    undo: &mut Undo,
    tuning: &mut Tuning,
    files: &mut Files,
    serial: u64,
    dice: Roller,
    requests: &[Request],
) -> bool {
    cx.journal_mut().step = serial;
    cx.world.entity_mut(cx.arena).insert(dice);
    undo.ledger.commit(&mut cx.world);
    let mut whole = true;
    for request in requests {
        whole &= dispatch::attempt(cx, undo, tuning, files, request).is_ok();
        undo.ledger.commit(&mut cx.world);
    }
    whole
}

/// The save as of the oldest step that can be played again, and the requests of each step since.
pub fn replay_script(cx: &mut Context, undo: &mut Undo) -> Result<(String, Vec<Vec<Request>>), Refusal> {
    undo.close_step(&mut cx.world);
    let (done, mut script) = (undo.history.done(), Vec::new());
    for (index, step) in done.iter().enumerate().rev() {
        let requests = requests_of(cx, index, step)?;
        if requests.iter().any(reads_outside) {
            break;
        }
        script.push(requests);
    }
    let mut first = done.len() - script.len();
    // A late reaction needs the step that it amends.
    while let Some(offset) =
        done.range(first..).rposition(|step| step.amended.is_some_and(|amended| amended.step < done[first].serial))
    {
        first += offset + 1;
    }
    script.truncate(done.len() - first);
    script.reverse();
    let log = LogTail::of(cx.journal(), 0);
    done.range(first..).rev().for_each(|step| step.cross(&mut cx.world, &mut undo.ledger, false));
    let start = save::logged_text(&cx.world, undo);
    done.range(first..).for_each(|step| step.cross(&mut cx.world, &mut undo.ledger, true));
    log.restore(cx.journal_mut(), 0);
    drive::refresh(&mut cx.world);
    Ok((start, script))
}

/// A refusal names the step as `history` lists it, which is for the game master's eyes.
fn requests_of(cx: &Context, index: usize, step: &Step) -> Result<Vec<Request>, Refusal> {
    step.requests.read().or_else(|cause| match cx.audience {
        Audience::Gm => refuse(format!("Step {} ({}) cannot be played again: {cause}.", index + 1, step.label)),
        Audience::Players => refuse("A step cannot be played again. 'view gm' shows which."),
    })
}

/// Whether it takes something that the fight itself does not hold, so that it cannot be played again.
fn reads_outside(request: &Request) -> bool {
    match request {
        Request::Maps(_) | Request::Load(_) | Request::Include(_) | Request::Reload(_) | Request::Rewind(_) => true,
        Request::Batch(requests) => requests.iter().any(reads_outside),
        _ => false,
    }
}
