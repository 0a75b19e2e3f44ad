//! The 5e requests: saves, dying, concentration and rests.

use super::{actions::require_d20, attack, context::Context, reactions};
use crate::{
    data::schema::{Ability, Rest},
    rules::{
        agenda::{Agenda, EffectTask, GoodsTask, LifeTask, Resolution, SaveCall, SaveTerms, Saves, Stake, Waiting},
        arena::Questions,
        arrival::clean,
        creature::{LEGENDARY_RESISTANCES, Life, Reserves, Status},
        life::owes_death_save,
        values::Edge,
    },
    session::{Refusal, reply::Done, request::React},
    units::{CreatureId, Id},
};

pub fn saving_throw(
    cx: &mut Context,
    ids: &[CreatureId],
    (ability, dc): (Ability, i32),
    (adv, dis): (bool, bool),
    face: Option<u32>,
) -> Done {
    call_for(cx, ids, SaveCall { edge: Edge::called(adv, dis), ..SaveCall::new(ability, dc, "", Stake::Nothing) }, face)
}

pub fn call_for(cx: &mut Context, ids: &[CreatureId], call: SaveCall, face: Option<u32>) -> Done {
    let targets =
        cx.names().creatures(ids)?.into_iter().map(|who| cx.names().living(who)).collect::<Result<Vec<_>, _>>()?;
    face.map(require_d20).transpose()?;

    let savers = targets.iter().map(|who| (cx.id(*who), face.map_or(SaveTerms::Roll, SaveTerms::Face))).collect();
    cx.submit(Resolution::Saves(Box::new(Saves { call, savers })));
    Ok(())
}

fn require_dying(cx: &Context, id: CreatureId) -> Done {
    let who = cx.names().creature(id)?;
    match *cx.of::<Life>(who) {
        Life::Unconscious => Ok(()),
        life => cx.names().refuse_about(who, |name| format!("{name} is {life}, not dying.")),
    }
}

pub fn death_save(cx: &mut Context, id: CreatureId, face: Option<u32>) -> Done {
    require_dying(cx, id)?;
    face.map(require_d20).transpose()?;
    cx.submit(Resolution::DeathSave(id, face));
    Ok(())
}

pub fn stabilize(cx: &mut Context, id: CreatureId) -> Done {
    require_dying(cx, id)?;
    cx.submit(LifeTask::Set { who: id, life: Life::Stable, is_correction: true, depth: 0 });
    Ok(())
}

pub fn concentrate(cx: &mut Context, id: CreatureId, label: Option<&str>) -> Done {
    let who = cx.names().creature(id)?;
    match label.map(clean) {
        None if cx.of::<Status>(who).concentration.is_none() => {
            return cx.names().refuse_about(who, |name| format!("{name} is not concentrating."));
        }
        None => cx.submit(EffectTask::DropConcentration(id)),
        Some(_) if !cx.ask(|fight| fight.can_act(who)) => {
            return cx.names().refuse_about(who, |name| format!("{name} is incapacitated, and cannot concentrate."));
        }
        Some(label) => {
            label.parse::<Id>()?;
            cx.submit(EffectTask::Concentrate(id, label));
        }
    }
    Ok(())
}

pub fn legendary_resistance(cx: &mut Context, id: CreatureId, follows_a_load: bool) -> Done {
    let who = cx.names().living(cx.names().creature(id)?)?;
    if let Some(action) = reactions::resistance_offered(cx, id) {
        reactions::react(cx, &React { who: id, action: Some(action), ..React::default() })
    } else if follows_a_load {
        cx.names().refuse_about(who, |name| format!("{name} has no failed save to resist in what was loaded."))
    } else if cx.of::<Reserves>(who).legendary_resistances.left > 0 {
        cx.submit(GoodsTask::Give(id, LEGENDARY_RESISTANCES, -1));
        cx.confide("The last step held no failed save of its own, so nothing was taken back.")
    } else {
        cx.names().refuse_about(who, |name| format!("{name} has no legendary resistance left."))
    }
}

/// Whether the resolution waits for this creature's dice. A save that it owes does not cost it its own offer.
pub fn is_awaited(cx: &Context, id: CreatureId) -> bool {
    let agenda = cx.of_arena::<Agenda>();
    let owes_a_save = || cx.of_arena::<Questions>().0.iter().any(|question| question.who == id);
    agenda.asked().contains(&id) && (agenda.offers().is_empty() || owes_a_save())
}

pub fn answer_save(cx: &mut Context, id: CreatureId, face: Option<u32>) -> Done {
    let who = cx.names().creature(id)?;
    if matches!(cx.of_arena::<Agenda>().waiting, Some(Waiting::Damage(attacker, _)) if attacker == id) {
        return attack::answer_damage(cx, face.map(|total| [total.into()]).as_ref().map(|total| &total[..]));
    }
    face.map(require_d20)
        .transpose()
        .map_err(|refusal| Refusal::new(format!("{refusal} Give a total with --total.")))?;
    if cx.of_arena::<Questions>().0.iter().any(|question| question.who == id) {
        cx.resolve(|resolver| {
            resolver.agenda.waiting = None;
            resolver.agenda.then(EffectTask::Answer(id, face.map_or(SaveTerms::Throw, SaveTerms::Face)));
        });
        return Ok(());
    }
    if cx.ask(|fight| {
        fight.order.turn == Some(id) && owes_death_save(*fight.life(who), fight.economy(who), fight.effective(who))
    }) {
        return death_save(cx, id, face);
    }
    cx.names().refuse_about(who, |name| format!("{name} has not been asked for a save."))
}

pub fn rest(cx: &mut Context, rest: Rest) -> Done {
    cx.submit(Resolution::Rest(rest));
    Ok(())
}
