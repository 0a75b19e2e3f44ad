//! Playing steps again: for a late reaction.

use bevy::prelude::Entity;

use super::{
    context::Context,
    reactions,
    retake::{Correction, Retake, play_again},
};
use crate::{
    rules::{
        creature::{Arms, Reserves},
        journal::{Amended, Amendment, Audience, Event, Fact, HitRef},
    },
    session::{
        files::Files,
        history::{Step, Undo},
        reply::{Done, refuse},
        request::Request,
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
    let amended = Amended { step, who, nth, amendment };
    let retake = play_again(cx, undo, files, Correction::Hit(amended))?;
    keep(cx, undo, tuning, retake, amended, verb, Request::Amend(HitRef(number), amendment))
}

/// The last step and, if that only passed offers, those back to the one that made them. After a `load` they are those of
/// the save that was loaded.
fn last_steps(undo: &Undo) -> Vec<&Step> {
    let passes = |step: &Step| step.requests.read().is_ok_and(|all| matches!(all[..], [Request::Pass(_)]));
    let done = undo.loaded_history().unwrap_or(&undo.history).done().iter().rev();
    done.clone().take(1 + done.take_while(|step| passes(step)).count()).collect()
}

/// The entry and the step of a save that this creature has just failed, if it can resist that only by playing the step again.
pub fn failed_save_of(cx: &Context, undo: &Undo, who: CreatureId) -> Option<(u64, u64)> {
    // That very save may have cost it the shape that has them.
    let put_by = |who: Entity| Some(cx.of::<Arms>(who).true_form.as_ref()?.legendary?[1]);
    cx.viewer()
        .entity(who)
        .filter(|who| put_by(*who).unwrap_or(cx.of::<Reserves>(*who).legendary_resistances).left > 0)?;
    let steps = last_steps(undo);
    let earliest = steps.last().filter(|step| step.amended.is_none() && !undo.has_open_step())?;
    if reactions::resistance_offered(cx, who).is_some() {
        return None;
    }
    let (entries, first) = (cx.journal().since(earliest.log_from), earliest.log_from.max(cx.journal().first));
    let is_failure = |event: &Event| matches!(event, Event::Save(save) if save.who.id == who && !save.passed);
    let is_recent = |serial: u64| steps.iter().any(|step| step.serial == serial);
    let (number, entry) =
        (first..).zip(entries).filter(|(_, entry)| is_recent(entry.step) && is_failure(&entry.event)).last()?;
    let is_resistance =
        |event: &Event| matches!(event, Event::About(own, Fact::LegendaryResistance { .. }) if own.id == who);
    let has_resisted = cx.journal().since(number + 1).any(|entry| is_resistance(&entry.event));
    (!has_resisted).then_some((number, entry.step))
}

pub fn amend_save(cx: &mut Context, undo: &mut Undo, tuning: &mut Tuning, files: &mut Files, who: CreatureId) -> Done {
    let Some((number, step)) = failed_save_of(cx, undo, who) else {
        return Ok(());
    };
    let amended =
        Amended { step, who, nth: cx.journal().count_before(number, step, who, true), amendment: Amendment::Resist };
    let retake = undo.with_loaded_history(|undo| play_again(cx, undo, files, Correction::Hit(amended)))?;
    keep(cx, undo, tuning, retake, amended, "Resisted", Request::LegendaryResistance(who))
}

fn keep(
    cx: &mut Context,
    undo: &mut Undo,
    tuning: &mut Tuning,
    retake: Retake,
    amended: Amended,
    verb: &str,
    request: Request,
) -> Done {
    retake.retell(cx, amended.step);
    for out in &retake.left_out {
        cx.confide(Line::toned(Tone::Dim, format!("No longer happens: {}", out.label)))?;
    }
    let label = format!("{verb} for {}", cx.names().true_name(amended.who));
    retake.keep(cx, undo, tuning, label, request, Some(amended));
    Ok(())
}
