//! Hands each request to its handler.

use bevy::prelude::*;

use super::{
    actions, board, combat, context::Context, dice, effects, fifth, files, health, log, placing, play, populate,
    recruit, reload, rewind, undo, values,
};
use crate::{
    dice::Roller,
    plugin::run_hit_handlers,
    rules::{Agenda, settle},
    session::{
        files::Files,
        history::Undo,
        reply::{Done, refuse},
        request::Request,
        tuning::Tuning,
    },
    view::words,
};

/// Carries a request out, and goes back to the last commit if it is refused. It is not committed yet.
pub fn attempt(cx: &mut Context, undo: &mut Undo, tuning: &mut Tuning, files: &mut Files, request: &Request) -> Done {
    let log_from = cx.journal().end();
    let result = perform(cx, undo, tuning, files, request).and_then(|()| {
        run_hit_handlers(&mut cx.world, cx.arena, log_from);
        match cx.of_arena::<Roller>().misfit {
            Some((face, sides)) => refuse(format!("A d{sides} has no face {face}. Empty the queue with 'dice clear'.")),
            None => Ok(()),
        }
    });
    if result.is_err() {
        undo::take_back(cx, undo, log_from);
    }
    result
}

fn perform(cx: &mut Context, undo: &mut Undo, tuning: &mut Tuning, files: &mut Files, request: &Request) -> Done {
    use Request::*;
    // These say whom they touch, so that they cost the same on a board of any size.
    if !matches!(
        request,
        New { .. }
            | Damage(_)
            | Heal { .. }
            | TempHp(..)
            | AdjustHp(..)
            | Move { .. }
            | Set(..)
            | Get(_)
            | Expect(..)
            | QueueDice(_)
            | Roll(_)
            | Batch(_)
    ) {
        cx.world.resource_mut::<Agenda>().touch_anyone();
    }
    match request {
        New { name, fields } => board::new_creature(cx, name, fields),
        Delete(ids) => board::delete(cx, ids),
        ClearDead => board::clear_dead(cx),
        Move { who, to } => board::move_to(cx, *who, *to),
        Marker(spot) => board::place_marker(cx, *spot),
        Arrange => placing::arrange(cx),

        Start => combat::start(cx),
        End => combat::end(cx),
        Status => cx.say_all(words::status(cx.viewer())),
        Scoreboard => cx.say_all(words::scoreboard(cx.viewer())),
        Summary => cx.say_all(words::summary(cx.viewer())),
        Log(count) => log::print_log(cx, *count),
        Add(enlist) => recruit::add(cx, enlist),
        Remove(ids) => combat::remove(cx, ids),
        Surprise(ids) => combat::surprise(cx, ids),
        Conceal(ids, secrecy) => combat::conceal(cx, ids, *secrecy),

        RollInitiative => combat::roll_initiative(cx),
        SetInitiative(who, score) => combat::set_initiative(cx, *who, *score),
        InitiativeBefore(who, other) => combat::put_before(cx, *who, *other),
        NextTurn => combat::next_turn(cx, None),
        EndTurn(who) => combat::next_turn(cx, Some(*who)),
        GiveTurn(who) => combat::give_turn(cx, *who),

        Damage(damage) => health::damage(cx, damage),
        Heal { targets, input, by } => health::heal(cx, targets, input, *by),
        TempHp(ids, amount) => health::temp_hp(cx, ids, *amount),
        AdjustHp(who, by) => health::adjust_hp(cx, *who, *by),

        Set(path, value) => values::set(cx, path, value),
        Get(path) => values::get(cx, path),
        Expect(path, value) => values::expect(cx, path, value),

        Roll(dice) => dice::roll(cx, dice),
        QueueDice(faces) => dice::queue_dice(cx, faces),
        ClearDice => dice::clear_dice(cx),
        Seed(seed) => dice::seed(cx, *seed),

        History => undo::print_history(cx, undo),
        Save(path) => files::save(cx, undo, files, path),
        Include(path) => files::include(cx, undo, files, path),
        Reload(path) => reload::reload(cx, undo, tuning, files, path),
        Define(def) => populate::define(cx, def),
        View(audience) => {
            cx.audience = *audience;
            cx.say(format!("View: {audience}"))
        }

        Use(order) => actions::use_action(cx, order),
        Effect { targets, effect, lasts } => effects::put_effect(cx, targets, *effect, *lasts),
        RemoveEffect(ids, effect) => effects::remove_effect(cx, ids, *effect),
        Loot { body, to } => actions::loot(cx, *body, *to),
        Wait(time) => play::wait(cx, undo, tuning, *time),
        Auto(time) => play::auto(cx, undo, tuning, *time),
        Play(time) => play::play(cx, undo, tuning, *time),
        AutoTurn => play::auto_turn(cx, None),
        AutoSide(side) => play::auto_turn(cx, Some(*side)),
        Steer(who, pilot) => play::steer(cx, *who, *pilot),
        Rewind(time) => rewind::rewind(cx, undo, tuning, files, *time),
        Replay { seed, number, max_rounds } => play::replay_fight(cx, *seed, *number, *max_rounds),

        Attack(attack) => actions::attack(cx, attack),
        SavingThrow { targets, ability, dc, adv, dis, face } => {
            fifth::saving_throw(cx, targets, (*ability, *dc), (*adv, *dis), *face)
        }
        DeathSave(who, face) => fifth::death_save(cx, *who, *face),
        Stabilize(who) => fifth::stabilize(cx, *who),
        Condition(condition) => effects::condition(cx, condition),
        Concentrate(who, label) => fifth::concentrate(cx, *who, label.as_deref()),
        LegendaryResistance(who) => fifth::legendary_resistance(cx, *who),
        Answer(who, face) => fifth::answer_save(cx, *who, Some(*face)),
        RollAnswer(who) => fifth::answer_save(cx, *who, None),
        Rest(rest) => fifth::rest(cx, *rest),

        Batch(requests) => requests.iter().try_for_each(|request| perform(cx, undo, tuning, files, request)),
        Undo(_) | Redo(_) | Amend(..) | Load(_) => refuse("That cannot be part of a batch."),
    }?;
    settle(&mut cx.world);
    Ok(())
}
