//! Requests that let time pass or hand the fight to the autopilot.

use std::collections::BTreeSet;

use super::{combat, context::Context, recruit};
use crate::{
    rules::{
        agenda::{Agenda, GoodsTask, Limit, Mode, Run},
        arena::{Clock, Phase, TurnOrder},
        creature::{Changes, Identity, Life, Pilot},
        drive,
    },
    session::{
        history::Undo,
        replay::{MAX_ROUNDS, play_out, stage},
        reply::{Done, Refusal, refuse},
        request::{Enlist, Recruits},
        tuning::Tuning,
    },
    units::{CreatureId, Id, Ticks},
    view::{Line, Tone},
};

/// A side that is handed all of its turns, with nobody else left to take one, stops when the round is this far on.
const SIDE_ROUNDS: u32 = 2;

fn run_to(cx: &mut Context, mode: Mode, limit: Limit, to_the_finish: bool) {
    drive::play(&mut cx.world, cx.arena, Run::new(mode, limit, to_the_finish));
}

/// The time on the real-time clock at which a run of this length ends.
fn end_of(cx: &mut Context, undo: &Undo, tuning: &mut Tuning, length: Ticks) -> Result<Limit, Refusal> {
    let clock = *cx.of_arena::<Clock>();
    if !clock.is_realtime() {
        return refuse(
            "That needs the real-time clock: 'set encounter.clock realtime'. On the turn clock, use 'nextturn'.",
        );
    }
    tuning.take_frame(clock.time, undo);
    Ok(Limit::Time(clock.time + within_limit(length)?))
}

pub fn wait(cx: &mut Context, undo: &Undo, tuning: &mut Tuning, length: Ticks) -> Done {
    let end = end_of(cx, undo, tuning, length)?;
    run_to(cx, Mode::Waiting, end, false);
    cx.say(Line::toned(Tone::Dim, format!("Time: {}", cx.of_arena::<Clock>().time)))
}

pub fn play(cx: &mut Context, undo: &Undo, tuning: &mut Tuning, length: Ticks) -> Done {
    let end = end_of(cx, undo, tuning, length)?;
    run_to(cx, Mode::Everyone, end, false);
    Ok(())
}

pub fn auto(cx: &mut Context, undo: &Undo, tuning: &mut Tuning, length: Ticks) -> Done {
    let realtime = cx.of_arena::<Clock>().is_realtime();
    let limit = if realtime {
        end_of(cx, undo, tuning, length)?
    } else {
        let rounds = within_limit(length)?.rounds() as u32;
        begin_if_need_be(cx)?;
        let order = cx.of_arena::<TurnOrder>();
        Limit::Reaching(order.round.saturating_add(rounds), order.cursor)
    };
    run_to(cx, Mode::Everyone, limit, true);
    tell_ending(cx)
}

pub fn tell_ending(cx: &mut Context) -> Done {
    // It has not stopped, but waits for an answer.
    if cx.of_arena::<Agenda>().waiting.is_some() {
        return Ok(());
    }
    let standing: BTreeSet<_> = cx.ask(|fight| {
        let fighters = fight.roster.entities().filter(|who| fight.is_fighter(*who) && *fight.life(*who) == Life::Alive);
        fighters.map(|who| fight.identity(who).side()).collect()
    });
    let when = if cx.of_arena::<Clock>().is_realtime() {
        format!("at {}", cx.of_arena::<Clock>().time)
    } else {
        format!("in round {}", cx.of_arena::<TurnOrder>().round)
    };
    cx.confide(Line::toned(
        Tone::Turn,
        match standing.first().filter(|_| standing.len() == 1) {
            Some(side) => format!("The autopilot stops {when}: only {side} is left."),
            None if standing.is_empty() => format!("The autopilot stops {when}: nobody is left standing."),
            None => format!("The autopilot stops {when}, with the fight still open."),
        },
    ))
}

/// Turns need an order: with no combat, everyone on the board joins one.
fn begin_if_need_be(cx: &mut Context) -> Done {
    if cx.of_arena::<TurnOrder>().phase == Phase::Idle {
        combat::start(cx)?;
    }
    if cx.of_arena::<TurnOrder>().seats.is_empty() {
        recruit::add(cx, &Enlist::new(Recruits::Everyone))?;
    }
    if !cx.of_arena::<TurnOrder>().is_running() {
        combat::roll_initiative(cx)?;
        // The first turn may have begun with an offer, and nobody is there to take it.
        drive::go_on(&mut cx.world, cx.arena);
    }
    Ok(())
}

/// Plays the turn under way or, with a side, all of that side's turns in a row.
pub fn auto_turn(cx: &mut Context, side: Option<Id>) -> Done {
    combat::require_running(cx)?;
    if cx.of_arena::<Clock>().is_realtime() {
        return refuse("The real-time clock has no turns to hand over. Use 'auto DURATION'.");
    }
    let TurnOrder { round, cursor, turn, .. } = *cx.of_arena::<TurnOrder>();
    let holder = turn.and_then(|id| cx.viewer().entity(id)).ok_or_else(|| Refusal::new("Nobody has the turn."))?;
    let limit = match side {
        Some(side) if cx.of::<Identity>(holder).side() != side => {
            return cx
                .names()
                .refuse_about(holder, |name| format!("It is {name}'s turn, who is not on the side {side}."));
        }
        Some(side) => Limit::Side(side, round.saturating_add(SIDE_ROUNDS)),
        None => Limit::Past(round, cursor),
    };
    run_to(cx, Mode::Assisting, limit, false);
    Ok(())
}

pub fn steer(cx: &mut Context, id: CreatureId, pilot: Option<Pilot>) -> Done {
    let who = cx.names().creature(id)?;
    cx.world.resource_mut::<Changes>().touched.iter_mut().for_each(|touched| touched.ids.push(id));
    match pilot {
        Some(pilot) => cx.world.entity_mut(who).insert(pilot),
        None => cx.world.entity_mut(who).remove::<Pilot>(),
    };
    // A block is up from this moment, and not only from the next tick that is played.
    let is_up = pilot.is_some_and(|pilot| pilot.blocking) && cx.ask(|fight| fight.can_act(who));
    cx.resolve(|resolver| resolver.agenda.then(GoodsTask::Guard(id, is_up)));
    Ok(())
}

pub fn replay_fight(cx: &mut Context, seed: u64, number: u64, max_rounds: u32) -> Done {
    if max_rounds > MAX_ROUNDS {
        return refuse("That is past the limit of 1,000,000 rounds.");
    }
    stage(&mut cx.world, cx.arena);
    play_out(&mut cx.world, cx.arena, seed, number, max_rounds);
    tell_ending(cx)
}

fn within_limit(length: Ticks) -> Result<Ticks, Refusal> {
    if length.0 > 24 * Ticks::HOUR.0 {
        refuse("That is past the limit of 24 hours for one wait or auto.")
    } else {
        Ok(length)
    }
}
