//! Requests that begin and end a combat, change its order and move its turn.

use bevy::prelude::*;

use super::{board, context::Context};
use crate::{
    rules::{
        agenda::TurnTask,
        arena::{Phase, Reroll, Rules, Ties, TurnOrder},
        creature::{Initiative, Secrecy, change},
        journal::Fact,
        turns::pass_turn,
    },
    session::reply::{Done, Refusal, refuse},
    units::CreatureId,
    view::{Line, Tone, words},
};

pub fn require_combat(cx: &Context) -> Done {
    match cx.of_arena::<TurnOrder>().phase {
        Phase::Idle => refuse("No combat is running. Begin one with 'start'."),
        Phase::Setup | Phase::Running => Ok(()),
    }
}

pub fn require_running(cx: &Context) -> Done {
    require_combat(cx)?;
    if cx.of_arena::<TurnOrder>().is_running() {
        Ok(())
    } else {
        refuse("Initiative is not rolled yet. Roll it with 'rollforinitiative'.")
    }
}

fn seated(cx: &Context, who: Entity) -> Result<Entity, Refusal> {
    require_combat(cx)?;
    if cx.of::<Initiative>(who).in_combat() {
        Ok(who)
    } else {
        cx.names().refuse_about(who, |name| format!("{name} is not in combat."))
    }
}

fn all_seated(cx: &Context, ids: &[CreatureId]) -> Result<Vec<Entity>, Refusal> {
    cx.names().creatures(ids)?.into_iter().map(|who| seated(cx, who)).collect()
}

pub fn start(cx: &mut Context) -> Done {
    if require_combat(cx).is_ok() {
        return refuse("A combat is already under way. End it first with 'end'.");
    }
    cx.perform(TurnTask::Start);
    Ok(())
}

pub fn end(cx: &mut Context) -> Done {
    require_combat(cx)?;
    if cx.of_arena::<TurnOrder>().is_running() {
        cx.say_all(words::summary(cx.viewer()))?;
    }
    cx.submit(TurnTask::End);
    Ok(())
}

pub fn remove(cx: &mut Context, ids: &[CreatureId]) -> Done {
    let leaving = all_seated(cx, ids)?;
    let made: Vec<_> = leaving.iter().copied().filter(|who| cx.of::<Initiative>(*who).provisional).collect();
    leaving.iter().for_each(|who| cx.note(*who, Fact::Left));
    cx.submit(TurnTask::Withdraw(cx.ids(&leaving)));
    board::discard(cx, &made);
    Ok(())
}

pub fn surprise(cx: &mut Context, ids: &[CreatureId]) -> Done {
    all_seated(cx, ids)?.into_iter().for_each(|who| cx.submit(TurnTask::Surprise(cx.id(who))));
    Ok(())
}

pub fn conceal(cx: &mut Context, ids: &[CreatureId], secrecy: Secrecy) -> Done {
    for who in cx.names().creatures(ids)? {
        change(&mut cx.world, who, |own: &mut Secrecy| *own = secrecy);
        cx.perform(TurnTask::Concealed(cx.id(who)));
    }
    Ok(())
}

pub fn roll_initiative(cx: &mut Context) -> Done {
    require_combat(cx)?;
    let order = cx.of_arena::<TurnOrder>();
    if order.reroll == Reroll::Due {
        return next_turn(cx, None);
    }
    if order.is_running() {
        return refuse("Initiative is already rolled. Change one with 'initiative NAME set N'.");
    }
    if order.seats.is_empty() {
        return refuse("There are no combatants yet. Add some with 'add'.");
    }
    cx.submit(TurnTask::Roll);
    cx.settle();
    if cx.of_arena::<Rules>().ties == Ties::Manual {
        point_out_ties(cx)?;
    }
    Ok(())
}

fn point_out_ties(cx: &mut Context) -> Done {
    let score = |id: CreatureId| cx.viewer().entity(id).and_then(|who| cx.of::<Initiative>(who).score);
    let seats =
        cx.of_arena::<TurnOrder>().seats.chunk_by(|a, b| score(a.id) == score(b.id)).filter(|tied| tied.len() > 1);
    let ties: Vec<_> = seats
        .map(|tied| tied.iter().map(|seat| cx.names().true_name(seat.id)).collect::<Vec<_>>().join(", "))
        .collect();
    ties.into_iter().try_for_each(|tied| {
        cx.confide(Line::toned(Tone::Strong, format!("Tie: {tied}. Settle it with 'initiative NAME before NAME'.")))
    })
}

pub fn set_initiative(cx: &mut Context, id: CreatureId, score: i32) -> Done {
    cx.names().creature(id)?;
    if score.unsigned_abs() > 1_000_000 {
        return refuse("That initiative is past the limit of 1,000,000.");
    }
    cx.submit(TurnTask::SetInitiative(id, score));
    Ok(())
}

pub fn put_before(cx: &mut Context, id: CreatureId, other_id: CreatureId) -> Done {
    let (who, other) = (seated(cx, cx.names().creature(id)?)?, seated(cx, cx.names().creature(other_id)?)?);
    let score = |who: Entity| cx.of::<Initiative>(who).score;
    if who == other || score(who).is_none() || score(who) != score(other) {
        return refuse("'before' settles a tie: the two must be different creatures with the same initiative.");
    }
    cx.submit(TurnTask::PutBefore(id, other_id));
    cx.confide(format!("{} goes before {}.", cx.names().true_name(id), cx.names().true_name(other_id)))?;
    cx.confide("Turn order updated.")
}

pub fn next_turn(cx: &mut Context, of: Option<CreatureId>) -> Done {
    require_running(cx)?;
    if let Some(id) = of.filter(|id| cx.of_arena::<TurnOrder>().turn != Some(*id)) {
        return cx.names().refuse_about(cx.names().creature(id)?, |name| format!("It is not {name}'s turn."));
    }
    if cx.of_arena::<TurnOrder>().seats.iter().all(|seat| cx.names().is_dead(seat.id)) {
        return refuse("Nobody is left to take a turn. End the combat with 'end'.");
    }
    cx.resolve(|resolver| pass_turn(resolver.agenda));
    cx.settle();
    if cx.of_arena::<TurnOrder>().reroll == Reroll::Due {
        cx.say(
            "The round is over. Give the players' rolls with 'initiative NAME set N', and then 'rollforinitiative'.",
        )?;
    }
    Ok(())
}

pub fn give_turn(cx: &mut Context, id: CreatureId) -> Done {
    require_running(cx)?;
    cx.names().living(seated(cx, cx.names().creature(id)?)?)?;
    cx.submit(TurnTask::Give(id));
    Ok(())
}
