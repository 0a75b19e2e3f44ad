//! Requests that put an effect or a condition on someone, or take it off.

use std::sync::Arc;

use bevy::prelude::*;

use super::context::Context;
use crate::{
    data::schema::EffectDef,
    rules::{
        agenda::{Dose, EffectTask, Terms},
        arrival::clean,
        creature::Status,
        effects::is_immune,
        values::Deadline,
    },
    session::{
        reply::{Done, Refusal, refuse},
        request::Condition,
    },
    units::{CreatureId, Id, MAX_EFFECTS, Ticks, unknown},
};

pub fn effect_def(cx: &Context, what: &str, id: Id) -> Result<Arc<EffectDef>, Refusal> {
    let defs = cx.defs();
    let offered = || {
        defs.all(|all| &all.effects)
            .into_iter()
            .filter(|(_, def)| what != "condition" || def.condition)
            .map(|(id, _)| id)
    };
    defs.get(|all| &all.effects, id).cloned().ok_or_else(|| unknown(what, id.as_str(), offered()).into())
}

/// Those who can take one more effect.
pub fn bearers(cx: &Context, ids: &[CreatureId], effect: Id) -> Result<Vec<Entity>, Refusal> {
    let has_room = |who: Entity| match cx.of::<Status>(who) {
        status if status.effects.len() >= MAX_EFFECTS && status.effect(effect).is_none() => {
            refuse("That is past the limit of 1,000 effects on one creature.")
        }
        _ => cx.names().living(who),
    };
    cx.names().creatures(ids)?.into_iter().map(has_room).collect()
}

pub fn put_effect(cx: &mut Context, ids: &[CreatureId], effect: Id, lasts: Option<Ticks>) -> Done {
    let (def, bearers) = (effect_def(cx, "effect", effect)?, bearers(cx, ids, effect)?);
    if lasts == Some(Ticks::ZERO) {
        return refuse("An effect must last longer than 0s.");
    }
    bearers.into_iter().for_each(|who| cx.submit(Dose::task(cx.id(who), &def, Terms { lasts, ..default() })));
    Ok(())
}

pub fn remove_effect(cx: &mut Context, ids: &[CreatureId], effect: Id) -> Done {
    let bearers = cx.names().creatures(ids)?;
    let removal = |who: &Entity| {
        let status = cx.of::<Status>(*who);
        if status.effect(effect).is_some() {
            return Some(EffectTask::Remove(cx.id(*who), effect));
        }
        let has_it = status.flags.contains(&effect) || status.effects.iter().any(|dose| dose.def.answers_to(effect));
        has_it.then(|| EffectTask::Cure(cx.id(*who), effect))
    };
    let removals: Vec<_> = bearers.iter().filter_map(removal).collect();
    if !removals.is_empty() {
        removals.into_iter().for_each(|removal| cx.submit(removal));
        return Ok(());
    }
    effect_def(cx, "effect", effect)?;
    cx.names().refuse_about(bearers[0], |name| format!("{name} does not have {effect}."))
}

pub fn condition(cx: &mut Context, condition: &Condition) -> Done {
    let (name, id) = (clean(&condition.name), condition.name.parse::<Id>()?);
    let def = if condition.tag {
        Arc::new(EffectDef { id, name: name.clone(), flags: vec![id], ..default() })
    } else {
        effect_def(cx, "condition", id)?
    };
    let bearers = bearers(cx, &condition.targets, id)?;
    if cx.ask(|fight| bearers.iter().all(|who| is_immune(fight, *who, &def))) {
        return cx.names().refuse_about(bearers[0], |bearer| format!("{bearer} is immune to {id}."));
    }
    if condition.rounds == Some(0) {
        return refuse("A condition lasts 1 round or more.");
    }
    condition.until.map(|(_, mover)| cx.names().creature(mover)).transpose()?;
    let caster = condition.concentration.map(|caster| cx.names().living(cx.names().creature(caster)?)).transpose()?;
    let terms = Terms {
        lasts: condition.rounds.map(|rounds| Ticks(Ticks::ROUND.0 * u64::from(rounds))),
        until: condition.until.map(|(edge, who)| Deadline { edge, who, begun: false }),
        save_ends: condition.save_ends,
        concentration: condition.concentration,
        ..default()
    };
    if let Some(caster) = caster.filter(|caster| cx.of::<Status>(*caster).concentration.is_none()) {
        cx.submit(EffectTask::Concentrate(cx.id(caster), name));
    }
    bearers.into_iter().for_each(|who| cx.submit(Dose::task(cx.id(who), &def, terms.clone())));
    Ok(())
}
