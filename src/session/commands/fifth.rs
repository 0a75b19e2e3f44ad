//! The 5e requests: saves, dying, concentration and rests.

use bevy::prelude::*;

use super::{actions::require_d20, context::Context};
use crate::{
    data::schema::{Ability, Rest},
    rules::{Edge, Life, SaveCall, SaveTerms, Stake, Status},
    session::{
        fields::clean,
        reply::{Done, Refusal},
    },
    units::{CreatureId, Id},
};

pub fn saving_throw(
    cx: &mut Context,
    ids: &[CreatureId],
    (ability, dc): (Ability, i32),
    (adv, dis): (bool, bool),
    face: Option<u32>,
) -> Done {
    let targets =
        cx.names().creatures(ids)?.into_iter().map(|who| cx.names().living(who)).collect::<Result<Vec<_>, _>>()?;
    face.map(require_d20).transpose()?;
    let call = SaveCall { edge: Edge::called(adv, dis), ..SaveCall::new(ability, dc, "", Stake::Nothing) };
    cx.on_board(|board| {
        targets
            .into_iter()
            .for_each(|who| board.call_for_save(who, call.clone(), face.map_or(SaveTerms::Roll, SaveTerms::Face)))
    });
    Ok(())
}

fn dying(cx: &Context, id: CreatureId) -> Result<Entity, Refusal> {
    let who = cx.names().creature(id)?;
    match *cx.of::<Life>(who) {
        Life::Unconscious => Ok(who),
        life => cx.names().refuse_about(who, |name| format!("{name} is {life}, not dying.")),
    }
}

pub fn death_save(cx: &mut Context, id: CreatureId, face: Option<u32>) -> Done {
    let who = dying(cx, id)?;
    face.map(require_d20).transpose()?;
    cx.on_board(|board| board.death_save(who, face));
    Ok(())
}

pub fn stabilize(cx: &mut Context, id: CreatureId) -> Done {
    let who = dying(cx, id)?;
    cx.on_board(|board| board.set_life(who, Life::Stable));
    Ok(())
}

pub fn concentrate(cx: &mut Context, id: CreatureId, label: Option<&str>) -> Done {
    let who = cx.names().creature(id)?;
    match label.map(clean) {
        None if cx.of::<Status>(who).concentration.is_none() => {
            return cx.names().refuse_about(who, |name| format!("{name} is not concentrating."));
        }
        None => cx.on_board(|board| board.drop_concentration(who)),
        Some(_) if !cx.ask(|board| board.can_act(who)) => {
            return cx.names().refuse_about(who, |name| format!("{name} is incapacitated, and cannot concentrate."));
        }
        Some(label) => {
            label.parse::<Id>()?;
            cx.on_board(|board| board.concentrate(who, label));
        }
    }
    Ok(())
}

pub fn legendary_resistance(cx: &mut Context, id: CreatureId) -> Done {
    let who = cx.names().living(cx.names().creature(id)?)?;
    if cx.on_board(|board| board.resist_legendarily(who)) {
        cx.confide("The last step held no failed save of its own, so nothing was taken back.")
    } else {
        cx.names().refuse_about(who, |name| format!("{name} has no legendary resistance left."))
    }
}

pub fn answer_save(cx: &mut Context, id: CreatureId, face: Option<u32>) -> Done {
    let who = cx.names().creature(id)?;
    face.map(require_d20).transpose()?;
    if cx.on_board(|board| board.answer(who, face.map_or(SaveTerms::Throw, SaveTerms::Face))) {
        return Ok(());
    }
    if cx.ask(|board| board.order.turn == Some(id) && board.owes_death_save(who)) {
        return death_save(cx, id, face);
    }
    cx.names().refuse_about(who, |name| format!("{name} has not been asked for a save."))
}

pub fn rest(cx: &mut Context, rest: Rest) -> Done {
    cx.on_board(|board| board.rest(rest));
    Ok(())
}
