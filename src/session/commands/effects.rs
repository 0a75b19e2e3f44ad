//! Requests that put an effect or a condition on someone, or take it off.

use std::sync::Arc;

use bevy::prelude::*;

use super::context::Context;
use crate::{
    data::schema::EffectDef,
    rules::{Deadline, Status, Terms},
    session::{
        fields::clean,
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
    cx.on_board(|board| {
        bearers.into_iter().for_each(|who| board.apply_effect(who, &def, Terms { lasts, ..default() }))
    });
    Ok(())
}

pub fn remove_effect(cx: &mut Context, ids: &[CreatureId], effect: Id) -> Done {
    let bearers = cx.names().creatures(ids)?;
    let removed = cx.on_board(|board| {
        let remove = |who: &&Entity| {
            !board.end_effects(**who, |held| held.def.id == effect).is_empty() || board.cure(**who, effect)
        };
        bearers.iter().filter(remove).count()
    });
    if removed > 0 {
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
    if cx.ask(|board| bearers.iter().all(|who| board.is_immune(*who, &def))) {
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
    cx.on_board(|board| {
        if let Some(caster) = caster.filter(|caster| board.status(*caster).concentration.is_none()) {
            board.concentrate(caster, name);
        }
        bearers.into_iter().for_each(|who| board.apply_effect(who, &def, terms));
    });
    Ok(())
}
