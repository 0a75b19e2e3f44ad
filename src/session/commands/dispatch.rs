//! Hands each request to its handler.

use bevy::prelude::*;

use super::{
    actions, attack, board, combat, context::Context, dice, effects, explain, fifth, files, ground, health, log, maps,
    placing, play, populate, reactions, recruit, reload, rewind, table, undo, values,
};
use crate::{
    dice::Roller,
    rules::{
        agenda::{Agenda, Resolution},
        arena::Rules,
        drive,
    },
    session::{
        files::Files,
        handlers::run_hit_handlers,
        history::Undo,
        reply::{Done, refuse},
        request::{AttackInput, Enlist, Input, Recruits, Request},
        tuning::Tuning,
    },
    view::words,
};

/// Carries a request out, and goes back to the last commit if it is refused. It is not committed yet.
pub fn attempt(cx: &mut Context, undo: &mut Undo, tuning: &mut Tuning, files: &mut Files, request: &Request) -> Done {
    let log_from = cx.journal().end();
    cx.went_on_to = log_from;
    drive::refresh(&mut cx.world);
    let result = perform(cx, undo, tuning, files, request).and_then(|()| {
        if run_hit_handlers(&mut cx.world, cx.arena, log_from) {
            drive::notice_changes(&mut cx.world);
        }
        match cx.of_arena::<Roller>().misfit {
            Some((face, sides)) => refuse(format!("A d{sides} has no face {face}. Empty the queue with 'dice clear'.")),
            None => Ok(()),
        }
    });
    // What waits may be a secret.
    let has_gone_on = cx.went_on_to != log_from && cx.viewer().is_gm();
    result.or_else(|refusal| {
        undo::take_back(cx, undo, log_from);
        // Its reason is of a moment that has not come.
        let note = "That is after what waits has been passed; it still waits.";
        if has_gone_on { refuse(format!("{refusal} {note}")) } else { Err(refusal) }
    })
}

/// Whether a request ends what is waiting first. Those that only look, throw dice or answer it do not.
fn goes_on(cx: &Context, request: &Request) -> bool {
    use Request::*;
    match request {
        Status | Scoreboard | Summary | Log(_) | History | Get(_) | Expect(..) | Explain(_) | Save(_) | View(_) => {
            false
        }
        Roll(_) | QueueDice(_) | ClearDice | Seed(_) => false,
        React(_) | Pass(_) | AnswerDamage(_) | Player(..) => false,
        // A replay lets the autopilot answer, a rewind leaves the moment behind, and a batch asks for each of its parts.
        Replay { .. } | Rewind(_) | Batch(_) => false,
        Damage(damage) => damage.input != Input::ShowMods,
        Heal { input, .. } => *input != Input::ShowMods,
        Attack(attack) => attack.input != AttackInput::ShowMods,
        Answer(who, _) | RollAnswer(who) => !fifth::is_awaited(cx, *who),
        LegendaryResistance(who) => reactions::resistance_offered(cx, *who).is_none(),
        Ground(request) => ground::goes_on(request),
        Maps(_) => false,
        Table(request) => table::goes_on(cx, request),
        _ => true,
    }
}

fn perform(cx: &mut Context, undo: &mut Undo, tuning: &mut Tuning, files: &mut Files, request: &Request) -> Done {
    use Request::*;
    if cx.of_arena::<Agenda>().waiting.is_some() && goes_on(cx, request) {
        cx.touch_anyone();
        drive::go_on(&mut cx.world, cx.arena);
        cx.went_on_to = cx.journal().end();
    }
    // These say whom they touch, so that they cost the same on a board of any size.
    if !matches!(
        request,
        New { .. }
            | Add(Enlist { recruits: Recruits::Library { .. }, .. })
            | Damage(_)
            | Heal { .. }
            | TempHp(..)
            | AdjustHp(..)
            | Move { .. }
            | NextTurn
            | Set(..)
            | Get(_)
            | Expect(..)
            | Explain(_)
            | QueueDice(_)
            | Roll(_)
            | Batch(_)
    ) {
        cx.touch_anyone();
    }
    match request {
        New { name, fields } => board::new_creature(cx, name, fields),
        Delete(ids) => board::delete(cx, ids),
        Scale(ids, to) => super::rating::scale(cx, ids, *to),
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
        Explain(path) => explain::explain(cx, path),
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

        Attack(attack) => attack::attack(cx, attack),
        SavingThrow { targets, ability, dc, adv, dis, face } => {
            fifth::saving_throw(cx, targets, (*ability, *dc), (*adv, *dis), *face)
        }
        DeathSave(who, face) => fifth::death_save(cx, *who, *face),
        Stabilize(who) => fifth::stabilize(cx, *who),
        Condition(condition) => effects::condition(cx, condition),
        Concentrate(who, label) => fifth::concentrate(cx, *who, label.as_deref()),
        LegendaryResistance(who) => fifth::legendary_resistance(cx, *who, undo.loaded_history().is_some()),
        Answer(who, face) => fifth::answer_save(cx, *who, Some(*face)),
        RollAnswer(who) => fifth::answer_save(cx, *who, None),
        Rest(rest) => fifth::rest(cx, *rest),

        React(wish) => reactions::react(cx, wish),
        Pass(who) => reactions::pass(cx, *who),
        Ready { who, action, slot, when } => reactions::ready(cx, *who, *action, *slot, when),
        Walk { who, to, force } => board::walk(cx, *who, *to, None, *force),
        AnswerDamage(totals) => attack::answer_damage(cx, totals.as_deref()),
        Player(who, deed) => {
            super::player::perform(cx, *who, deed, |cx, plain| perform(cx, undo, tuning, files, plain))
        }
        Ground(request) => ground::perform(cx, request),
        Maps(request) => maps::perform(cx, files, request),
        Table(request) => table::perform(cx, request),

        Batch(requests) => requests.iter().try_for_each(|request| perform(cx, undo, tuning, files, request)),
        Undo(_) | Redo(_) | Amend(..) | Mend { .. } | Load(_) => refuse("That cannot be part of a batch."),
    }?;
    cx.settle();
    if cx.of_arena::<Rules>().fog && goes_on(cx, request) {
        cx.touch_anyone();
        cx.perform(Resolution::Look);
    }
    Ok(())
}
