//! Requests that make an attack, with the program's dice or the table's.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    actions::{action_of, check, require_d20},
    context::Context,
};
use crate::{
    data::schema::{ActionDef, DamageDice, Outcome},
    rules::{
        actions,
        agenda::{Agenda, Waiting},
        attack::{aim, damage_parts, edge_of},
        creature::Arms,
        modifiers::Scope,
        repertoire::weapon_attack,
        values::{Cause, Edge, Order, RealDamage, RealDice, Tags},
    },
    session::{
        reply::{Done, Refusal, refuse},
        request::{Attack, AttackInput},
    },
    units::{Amount, CreatureId, Id, MAX_AMOUNT, unknown},
    view::{Line, Tone, words},
};

/// One of the attacker's own attacks, or a library weapon. With none named and none held, it strikes unarmed.
pub fn attack_of(cx: &Context, attacker: Entity, named: Option<Id>) -> Result<Arc<ActionDef>, Refusal> {
    let (arms, weapons) = (cx.of::<Arms>(attacker), cx.defs().all(|all| &all.weapons));
    let from_rack = |id: Id| weapons.get(&id).map(|weapon| Arc::new(weapon_attack(weapon)));
    let Some(id) = named else {
        let unarmed = || from_rack(Id::new("unarmed_strike")).filter(|_| arms.actions.is_empty());
        return arms
            .usual_attack()
            .or_else(unarmed)
            .map_or_else(|| cx.names().refuse_about(attacker, |name| format!("{name} has no attack.")), Ok);
    };
    if let Some(action) = arms.own_actions().find(|action| action.id == id).or_else(|| from_rack(id)) {
        return Ok(action);
    }
    let own =
        arms.own_actions().map(|action| action.id).filter(|_| cx.viewer().knows_statistics(&cx.viewer().who(attacker)));
    let mistake = unknown("weapon", id.as_str(), own.chain(weapons.into_keys()));
    action_of(cx, attacker, id).map_err(|_| mistake.into())
}

pub fn attack(cx: &mut Context, attack: &Attack) -> Done {
    let target = cx.names().creature(attack.target)?;
    let attacker = cx
        .names()
        .source(attack.by)?
        .ok_or_else(|| Refusal::new("Nobody has the turn. Name the attacker with --by."))?;
    let action = attack_of(cx, attacker, attack.weapon)?;
    if attack.input != AttackInput::Rolled && action.attack.is_none() {
        return cx.names().refuse_about(attacker, |_| format!("{} has no attack roll of its own.", action.title()));
    }
    let order = Order {
        user: cx.id(attacker),
        targets: smallvec::smallvec![attack.target],
        edge: Edge::called(attack.adv, attack.dis),
        slot: attack.slot,
        force: attack.force,
        any_range: attack.any_range,
        real: real_dice(attack)?,
        ..default()
    };
    if attack.input == AttackInput::ShowMods {
        return show_modifiers(cx, attacker, target, &action, &order);
    }
    check(cx, attacker, &action, &order)?;
    if let RealDamage::Totals(totals) = &attack.damage {
        let parts = foreseen_parts(cx, attacker, attack.target, &action, &order);
        check_totals(cx, attacker, totals, &parts, own_parts(&action))?;
    }
    cx.resolve(|resolver| actions::begin(resolver, attacker, &action, order));
    Ok(())
}

fn real_dice(attack: &Attack) -> Result<Option<Box<RealDice>>, Refusal> {
    let (face, total) = match attack.input {
        AttackInput::Face(face) => require_d20(face).map(|()| (Some(face), None))?,
        AttackInput::Total(total) => (None, Some(total)),
        _ if attack.critical || attack.damage != RealDamage::Nothing => {
            return refuse("--damage and --crit are for real dice: give --roll FACE or --total N too.");
        }
        AttackInput::Rolled | AttackInput::ShowMods => return Ok(None),
    };
    Ok(Some(Box::new(RealDice { face, total, critical: attack.critical, damage: attack.damage.clone() })))
}

/// How many parts the attack's own damage has. Modifiers may add more.
fn own_parts(action: &ActionDef) -> usize {
    let count = |outcome: &Outcome| if let Outcome::Damage(parts) = outcome { Some(parts.len()) } else { None };
    action.does.iter().find_map(count).unwrap_or(0)
}

/// What the table would have to throw if this attack hit.
fn foreseen_parts(
    cx: &Context,
    attacker: Entity,
    target: CreatureId,
    action: &ActionDef,
    order: &Order,
) -> Vec<DamageDice> {
    let is_critical = order.real.as_ref().is_some_and(|real| real.critical || real.face == Some(20));
    cx.ask(|fight| {
        let cause = actions::cause_of(fight, attacker, action, order, false);
        let edge = edge_of(fight, action, &aim(&cause, order, target));
        let tags = cause.tags | Tags::CRITICAL.when(is_critical);
        damage_parts(fight, action, &Cause { edge, tags, ..cause }, target)
    })
}

/// The first `needed` parts must have a total. The dice that modifiers add may be left out, and the log says so.
fn check_totals(cx: &Context, attacker: Entity, totals: &[Amount], parts: &[DamageDice], needed: usize) -> Done {
    if let Some(total) = totals.iter().find(|total| !(0..=MAX_AMOUNT).contains(*total)) {
        return refuse(format!("Damage runs from 0 to the limit of 1,000,000,000, and {total} is outside that."));
    }
    if (needed..=parts.len()).contains(&totals.len()) && !totals.is_empty() {
        return Ok(());
    }
    if !cx.viewer().knows_statistics(&cx.viewer().who(attacker)) {
        return refuse("That cannot be done.");
    }
    if parts.is_empty() {
        return refuse("That attack throws no damage of its own. Use --damage roll to play its hit.");
    }
    refuse(format!(
        "The damage has {} ({}), and takes a total for each, not {}.",
        words::count(parts.len() as u64, "part"),
        words::damage_parts(parts),
        totals.len()
    ))
}

/// Gives the real hit that is waiting its totals or, with none, has the program throw them.
pub fn answer_damage(cx: &mut Context, totals: Option<&[Amount]>) -> Done {
    let agenda = cx.of_arena::<Agenda>();
    let Some(Waiting::Damage(attacker, parts)) = &agenda.waiting else {
        return refuse("No hit is waiting for its damage.");
    };
    if let Some(totals) = totals {
        let needed = agenda.held_action().map_or(parts.len(), own_parts);
        check_totals(cx, cx.names().creature(*attacker)?, totals, parts, needed)?;
    }
    let damage = totals.map_or(RealDamage::Thrown, |totals| RealDamage::Totals(totals.to_vec()));
    cx.resolve(|resolver| actions::answer_damage(resolver.agenda, damage));
    Ok(())
}

fn show_modifiers(cx: &mut Context, attacker: Entity, target: Entity, action: &ActionDef, order: &Order) -> Done {
    if !cx.viewer().knows_statistics(&cx.viewer().who(attacker)) || cx.names().is_secret(target) {
        return cx.say("The modifiers are for the game master's eyes.");
    }
    let Some(roll) = action.attack else { return Ok(()) };
    let line = cx.ask(|fight| {
        let scope = Scope::of(fight, attacker);
        let magic = Some(fight.arms(attacker).weapon_bonus)
            .filter(|bonus| *bonus != 0)
            .map(|bonus| format!(", {bonus:+} magic"));
        let parts = scope.ability_for(roll).map(|ability| {
            format!(
                " ({:+} {}, {:+} proficiency{})",
                scope.modifier(ability),
                ability.label(),
                fight.stats(attacker).proficiency(),
                magic.unwrap_or_default()
            )
        });
        let cause = actions::cause_of(fight, attacker, action, order, false);
        let edge = edge_of(fight, action, &aim(&cause, order, fight.id(target)));
        let leaning = match (edge.advantage, edge.disadvantage) {
            (Some(_), None) => ", with advantage",
            (None, Some(_)) => ", with disadvantage",
            _ => "",
        };
        let bonus = scope.bonus_to_hit(action).unwrap_or_default();
        format!("{} attack: {bonus:+} to hit{}{leaning}", action.title(), parts.unwrap_or_default())
    });
    cx.say(line)?;
    cx.say(Line::toned(Tone::Dim, "[Roll a d20 and use --roll <face> or --total <total>]"))
}
