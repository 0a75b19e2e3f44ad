//! Requests that use an action, make an attack or loot a body.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;

use super::{context::Context, health};
use crate::{
    data::schema::{ActionDef, Activation},
    rules::{Arms, D20, Edge, Inventory, Life, Membership, Obstacle, Order, weapon_attack},
    session::{
        reply::{Done, Refusal, refuse},
        request::{Attack, AttackInput, Use},
    },
    units::{Amount, CreatureId, Id, unknown},
    view::{Line, Tone, words},
};

/// An action of this creature's or of the library, by its id or a prefix that only one of its own has.
fn action_of(cx: &mut Context, user: Entity, id: Id) -> Result<Arc<ActionDef>, Refusal> {
    let (found, usable) = cx.ask(|board| (board.find_action(user, id), board.repertoire(user)));
    let mut near = usable.iter().filter(|action| action.id.as_str().starts_with(id.as_str()));
    if let Some(action) = found.or(near.next().filter(|_| near.next().is_none()).cloned()) {
        return Ok(action);
    }
    let library = cx.defs().all(|all| &all.actions).into_keys();
    let own = usable.iter().map(|action| action.id).filter(|_| cx.viewer().knows_statistics(&cx.viewer().who(user)));
    Err(unknown("action", id.as_str(), own.chain(library)).into())
}

fn check(cx: &mut Context, user: Entity, action: &ActionDef, order: &Order) -> Done {
    let Some(obstacle) = cx.ask(|board| board.check(user, action, order).err()) else { return Ok(()) };
    let aims_at_secret =
        order.targets.iter().filter_map(|id| cx.viewer().entity(*id)).any(|target| cx.names().is_secret(target));
    let is_plain_to_see = matches!(obstacle, Obstacle::OutOfRange { .. } | Obstacle::Down(_) | Obstacle::TargetDead);
    if aims_at_secret || !(is_plain_to_see || cx.viewer().knows_statistics(&cx.viewer().who(user))) {
        return refuse("That cannot be done.");
    }
    cx.names().refuse_about(user, |name| words::obstacle(&name.to_string(), &action.title(), obstacle))
}

pub fn use_action(cx: &mut Context, wish: &Use) -> Done {
    let user = cx.names().creature(wish.user)?;
    let mut action = action_of(cx, user, wish.action)?;
    if wish.legendary && !matches!(action.takes, Some(Activation::Legendary(_))) {
        // A legendary action may share its name with the action that it repeats, and has its own cost.
        let own = cx.ask(|board| board.repertoire(user));
        let is_twin = |twin: &Arc<ActionDef>| twin.name == action.name && twin.sequence.contains(&vec![action.id]);
        action = own.into_iter().find(is_twin).unwrap_or(action);
    }
    let mut targets = smallvec::SmallVec::from_slice(&wish.targets);
    wish.targets.iter().try_for_each(|id| cx.names().creature(*id).map(drop))?;
    // Darts and blows may go to one target twice; an area catches it once.
    if action.strikes.is_none() && action.sequence.is_empty() {
        let mut seen = BTreeSet::new();
        targets.retain(|id| seen.insert(*id));
    }
    if wish.slot.is_some() && action.spell.as_ref().is_none_or(|spell| spell.level == 0) {
        return refuse(format!("{} takes no spell slot.", wish.action));
    }
    if let Some(total) = wish.total {
        if !action.has_one_amount() {
            return refuse(format!(
                "{} has no single roll of damage or healing that a total could replace.",
                wish.action
            ));
        }
        health::positive(total)?;
    }
    let order = Order {
        user: wish.user,
        targets,
        at: wish.at,
        slot: wish.slot,
        total: wish.total,
        edge: Edge::called(wish.adv, wish.dis),
        passed: wish.passed.clone(),
        force: wish.force,
        legendary: wish.legendary,
        part: false,
    };
    check(cx, user, &action, &order)?;
    cx.on_board(|board| board.begin(user, &action, order));
    Ok(())
}

/// The average of an action's one roll of damage or healing, if it has just one.
#[cfg(feature = "gui")]
pub fn usual_total(cx: &mut Context, wish: &Use) -> Option<Amount> {
    let user = cx.viewer().entity(wish.user)?;
    let action = action_of(cx, user, wish.action).ok()?;
    let formula = action.sole_amount()?;
    let order = Order { user: wish.user, slot: wish.slot, ..default() };
    let average = cx.on_board(|board| {
        let cause = board.cause_of(user, &action, &order);
        board.dice_for(formula, &cause, true).average()
    });
    Some(average as Amount).filter(|total| *total > 0)
}

/// One of the attacker's own attacks, or a library weapon. With none named and none held, it strikes unarmed.
fn attack_of(cx: &mut Context, attacker: Entity, named: Option<Id>) -> Result<Arc<ActionDef>, Refusal> {
    let (arms, weapons) = (cx.of::<Arms>(attacker), cx.defs().all(|all| &all.weapons));
    let from_rack = |id: Id| weapons.get(&id).map(|weapon| Arc::new(weapon_attack(weapon)));
    let Some(id) = named else {
        let unarmed = || from_rack(Id::known("unarmed_strike")).filter(|_| arms.actions.is_empty());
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
    let edge = Edge::called(attack.adv, attack.dis);
    let targets = smallvec::smallvec![attack.target];
    let mut order = Order {
        user: cx.of::<Membership>(attacker).id,
        targets,
        edge,
        slot: attack.slot,
        force: attack.force,
        ..default()
    };
    if attack.input != AttackInput::Rolled && action.attack.is_none() {
        return cx.names().refuse_about(attacker, |_| format!("{} has no attack roll of its own.", action.title()));
    }
    if attack.input == AttackInput::ShowMods {
        return show_attack_modifiers(cx, attacker, target, &action, edge);
    }
    if let AttackInput::Face(face) = attack.input {
        require_d20(face)?;
    }
    // Real dice have been thrown already, and need only an armor class: not HP, nor tokens in the right place.
    let is_waived = |result| matches!(result, Err(Obstacle::TargetHasNoHp | Obstacle::OutOfRange { .. }));
    if attack.input == AttackInput::Rolled || !cx.ask(|board| is_waived(board.check(attacker, &action, &order))) {
        check(cx, attacker, &action, &order)?;
    }
    cx.on_board(|board| {
        let tags = board.tags_of(attacker, &action);
        match attack.input {
            AttackInput::Face(face) => _ = board.roll_attack(attacker, target, &action, tags, edge, Some(face)),
            AttackInput::Total(total) => {
                _ = board.judge_attack(attacker, target, &action, tags, D20 { total, ..default() })
            }
            AttackInput::Rolled | AttackInput::ShowMods => return board.begin(attacker, &action, order),
        }
        board.pay(attacker, &action, &mut order);
        board.economy_mut(attacker).spend(action.activation());
    });
    Ok(())
}

fn show_attack_modifiers(cx: &mut Context, attacker: Entity, target: Entity, action: &ActionDef, edge: Edge) -> Done {
    if !cx.viewer().knows_statistics(&cx.viewer().who(attacker)) || cx.names().is_secret(target) {
        return cx.say("The modifiers are for the game master's eyes.");
    }
    let Some(roll) = action.attack else { return Ok(()) };
    let line = cx.ask(|board| {
        let (stats, status) = (board.stats(attacker), board.status(attacker));
        let magic = Some(board.arms(attacker).weapon_bonus)
            .filter(|bonus| *bonus != 0)
            .map(|bonus| format!(", {bonus:+} magic"));
        let parts = roll.ability(stats, status).map(|ability| {
            format!(
                " ({:+} {}, {:+} proficiency{})",
                stats.modifier(ability, status),
                ability.label(),
                stats.proficiency(),
                magic.unwrap_or_default()
            )
        });
        let edge = board.attack_edge(attacker, target, action, board.tags_of(attacker, action), edge);
        let leaning = match (edge.advantage, edge.disadvantage) {
            (Some(_), None) => ", with advantage",
            (None, Some(_)) => ", with disadvantage",
            _ => "",
        };
        format!(
            "{} attack: {:+} to hit{}{leaning}",
            action.title(),
            board.attack_bonus(attacker, roll),
            parts.unwrap_or_default()
        )
    });
    cx.say(line)?;
    cx.say(Line::toned(Tone::Dim, "[Roll a d20 and use --roll <face> or --total <total>]"))
}

pub fn loot(cx: &mut Context, body: CreatureId, to: CreatureId) -> Done {
    let (body, looter) = (cx.names().creature(body)?, cx.names().living(cx.names().creature(to)?)?);
    if *cx.of::<Life>(body) != Life::Dead {
        return cx.names().refuse_about(body, |name| format!("{name} is not dead, so it cannot be looted."));
    }
    if cx.of::<Inventory>(body).items.is_empty() {
        return cx.confide("There is nothing to take.");
    }
    cx.on_board(|board| board.loot(body, looter));
    Ok(())
}

pub fn require_d20(face: u32) -> Done {
    if (1..=20).contains(&face) { Ok(()) } else { refuse(format!("A d20 has no face {face}.")) }
}
