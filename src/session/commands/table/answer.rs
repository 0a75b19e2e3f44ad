//! A player's total, or a bare pass or fail.

use bevy::prelude::*;

use crate::{
    rules::{
        agenda::{Agenda, EffectTask, LifeTask, SaveTerms, Waiting},
        arena::Questions,
        d20,
        life::owes_death_save,
        saves::DEATH_SAVE_DC,
        values::{D20, Occasion, Test},
    },
    session::{
        commands::{attack, context::Context},
        reply::{Done, refuse},
        request::table::RealAnswer,
    },
    units::CreatureId,
};

pub fn answer(cx: &mut Context, id: CreatureId, given: RealAnswer) -> Done {
    let who = cx.names().creature(id)?;
    if matches!(cx.of_arena::<Agenda>().waiting, Some(Waiting::Damage(attacker, _)) if attacker == id) {
        return match given {
            RealAnswer::Total(total) => attack::answer_damage(cx, Some(&[total.into()])),
            RealAnswer::Passed(_) => refuse("That hit waits for its damage, which is a total."),
        };
    }
    if cx.of_arena::<Questions>().0.iter().any(|question| question.who == id) {
        let terms = match given {
            RealAnswer::Total(total) => SaveTerms::Total(total),
            RealAnswer::Passed(passed) => SaveTerms::Given(passed),
        };
        cx.resolve(|resolver| {
            resolver.agenda.waiting = None;
            resolver.agenda.then(EffectTask::Answer(id, terms));
        });
        return Ok(());
    }
    let is_dying = cx.ask(|fight| {
        fight.order.turn == Some(id) && owes_death_save(*fight.life(who), fight.economy(who), fight.effective(who))
    });
    if !is_dying {
        return cx.names().refuse_about(who, |name| format!("{name} has not been asked for a save."));
    }
    let roll = death_save(cx, id, given);
    cx.submit(LifeTask::DeathSave(id, Box::new(roll)));
    Ok(())
}

/// With nothing to add, a total is the face, so a 1 and a 20 count as such.
fn death_save(cx: &Context, id: CreatureId, given: RealAnswer) -> D20 {
    let total = match given {
        RealAnswer::Total(total) => total,
        RealAnswer::Passed(passed) => return D20 { total: DEATH_SAVE_DC - i32::from(!passed), ..default() },
    };
    let save = Occasion { target: Some(id), test: Some(Test::Save(None)), ..default() };
    let is_bare = cx.ask(|fight| d20::modifiers_of(fight, &save).iter().all(|applied| applied.modifier.add.is_none()));
    D20 { total, natural: u32::try_from(total).ok().filter(|_| is_bare).unwrap_or(0), ..default() }
}
