//! Requests that take an offer or pass it, and that ready an action and release it.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    actions::{action_of, check, check_slot, refuse_for, targets_of},
    attack::attack_of,
    context::Context,
};
use crate::{
    data::schema::{ActionDef, Activation, Outcome},
    rules::{
        actions,
        agenda::{Agenda, Offer},
        arrival::clean,
        creature::{Arms, LEGENDARY_RESISTANCES, Readied},
        drive, map, reactions, repertoire,
        values::Order,
    },
    session::{
        reply::{Done, refuse},
        request::React,
    },
    units::{CreatureId, Feet, Id, MAX_NAME, known},
};

/// In `ready` and `react`, it stands for one attack with whatever the creature usually strikes with.
const ATTACK: Id = known!("attack");

/// An open offer, with the action behind it and the order that takes it as it stands.
type Choice = (Offer, Arc<ActionDef>, Order);

fn choices_of(cx: &Context, id: CreatureId) -> Vec<Choice> {
    let agenda = cx.of_arena::<Agenda>();
    cx.ask(|fight| {
        let own = agenda.offers().iter().filter(|offer| offer.who == id);
        own.filter_map(|offer| {
            reactions::order_for(fight, agenda, offer).map(|(action, order)| (*offer, action, order))
        })
        .collect()
    })
}

/// The action that this creature is offered for one of its legendary resistances.
pub fn resistance_offered(cx: &Context, id: CreatureId) -> Option<Id> {
    let mut offered = choices_of(cx, id).into_iter().map(|(_, action, _)| action);
    offered.find(|action| action.cost.contains_key(&LEGENDARY_RESISTANCES)).map(|action| action.id)
}

pub fn react(cx: &mut Context, wish: &React) -> Done {
    let who = cx.names().creature(wish.who)?;
    let (mut choices, readied) = (choices_of(cx, wish.who), cx.ask(|fight| reactions::readied(fight, who).cloned()));
    let mut open: Vec<_> = choices.iter().map(|(offer, ..)| offer.action).collect();
    open.extend(readied.as_ref().map(|readied| readied.action));
    open.sort_unstable();
    open.dedup();
    let named = wish.action.or(open.first().copied().filter(|_| open.len() == 1));
    choices.retain(|(offer, ..)| Some(offer.action) == named);
    if !choices.is_empty() {
        return take_offer(cx, who, wish, choices);
    }
    if let Some((readied, action)) = readied.zip(named).and_then(|(readied, named)| {
        let action = released_as(
            cx,
            who,
            &readied,
            wish.with.filter(|_| named == ATTACK || named == readied.action).unwrap_or(named),
        )?;
        Some((readied, action))
    }) {
        return release(cx, who, wish, &readied, action);
    }
    if !cx.viewer().knows_statistics(&cx.viewer().who(who)) {
        return refuse("That cannot be done.");
    }
    let list = open.iter().map(|id| id.title()).collect::<Vec<_>>().join(" or ");
    cx.names().refuse_about(who, |name| match wish.action {
        _ if open.is_empty() => format!("{name} has no offer and nothing readied. 'use' spends a reaction by hand."),
        _ if named.is_some_and(|named| open.contains(&named)) && wish.with.is_none() => {
            format!("{name} no longer has what it readied.")
        }
        Some(action) => format!("{name} cannot react with {} now, only with {list}.", wish.with.unwrap_or(action)),
        None => format!("Say what {name} reacts with: {list}."),
    })
}

fn take_offer(cx: &mut Context, who: Entity, wish: &React, choices: Vec<Choice>) -> Done {
    let is_aimed_so = |(.., order): &Choice| wish.targets.iter().all(|id| order.targets.contains(id));
    let fitting = choices.iter().position(is_aimed_so);
    let Some((offer, action, mut order)) = choices.into_iter().nth(fitting.unwrap_or(0)) else { return Ok(()) };
    if fitting.is_none() && !wish.force {
        let offered = order.targets.iter().map(|id| cx.names().name(*id)).collect::<Vec<_>>().join(", ");
        return refuse_in_private(
            cx,
            who,
            format!("{} is offered for {offered}. --force aims it at others.", action.title()),
        );
    }
    if !wish.targets.is_empty() {
        order.targets = targets_of(cx, who, &action, &wish.targets, wish.slot)?;
    }
    check_slot(&action, wish.slot)?;
    if let Some(with) = wish.with {
        let attack = cx.ask(|fight| repertoire::melee_attacks(fight, who).into_iter().find(|attack| attack.id == with));
        let is_in_reach = |reach: Feet| {
            cx.ask(|fight| order.targets.iter().all(|id| map::is_within(fight, who, reach, fight.anyone(*id))))
        };
        if !action.any_outcome(|outcome| *outcome == Outcome::Strike) {
            return refuse_in_private(cx, who, format!("{} makes no attack, so it takes no --with.", action.title()));
        }
        match attack.and_then(|attack| Some((attack.melee_reach()?, attack.title()))) {
            None => return refuse_in_private(cx, who, format!("{with} is none of its melee attacks.")),
            Some((reach, name)) if !is_in_reach(reach) => {
                return refuse_in_private(cx, who, format!("Its target is beyond {name}'s reach of {reach} ft."));
            }
            Some(_) => {}
        }
    }
    let order = Order { slot: wish.slot, at: wish.at, with: wish.with, force: wish.force, ..order };
    check(cx, who, &action, &order)?;
    cx.resolve(|resolver| reactions::take(resolver.agenda, &offer, action, order));
    Ok(())
}

/// A refusal that tells what a creature can do, which the players learn only of their own.
fn refuse_in_private(cx: &Context, who: Entity, text: String) -> Done {
    let is_known = cx.viewer().knows_statistics(&cx.viewer().who(who));
    cx.names().refuse_about(who, |_| if is_known { text } else { "That cannot be done.".into() })
}

/// The action that `named` releases. Whoever readied one attack with a weapon may make it with another of its own.
fn released_as(cx: &Context, who: Entity, readied: &Readied, named: Id) -> Option<Arc<ActionDef>> {
    let held = attack_of(cx, who, Some(readied.action)).ok()?;
    let is_weapon_attack = |action: &ActionDef| {
        action.attack.is_some() && action.spell.is_none() && action.activation() == Activation::Action
    };
    if named == held.id || (named == ATTACK && is_weapon_attack(&held)) {
        return Some(held);
    }
    cx.of::<Arms>(who).own_actions().find(|own| own.id == named && is_weapon_attack(own) && is_weapon_attack(&held))
}

fn release(cx: &mut Context, who: Entity, wish: &React, readied: &Readied, action: Arc<ActionDef>) -> Done {
    if let Some(obstacle) = cx.ask(|fight| reactions::hindrance(fight, who)).filter(|_| !wish.force) {
        return refuse_for(cx, who, &action.title(), &[], obstacle);
    }
    check_slot(&action, wish.slot)?;
    if wish.slot.is_some_and(|slot| Some(slot) != readied.slot) {
        return refuse("A readied spell has spent its slot already.");
    }
    let order = Order {
        user: wish.who,
        targets: targets_of(cx, who, &action, &wish.targets, readied.slot)?,
        at: wish.at,
        slot: readied.slot,
        force: wish.force,
        reaction: true,
        prepaid: readied.held_by.is_some(),
        ..default()
    };
    check(cx, who, &action, &order)?;
    cx.resolve(|resolver| reactions::release(resolver.agenda, readied, action, order));
    Ok(())
}

pub fn pass(cx: &mut Context, only: Option<CreatureId>) -> Done {
    let agenda = cx.of_arena::<Agenda>();
    let (asked, has_offers) = (agenda.asked(), !agenda.offers().is_empty());
    match only {
        None if asked.is_empty() => return refuse("Nobody is being asked, so there is nothing to pass."),
        Some(id) if !asked.contains(&id) => {
            return cx.names().refuse_about(cx.names().creature(id)?, |name| format!("{name} has no offer to pass."));
        }
        _ if has_offers => cx.resolve(|resolver| reactions::pass(resolver, only)),
        // It is dice that are waited for.
        _ => drive::go_on(&mut cx.world, cx.arena),
    }
    Ok(())
}

pub fn ready(cx: &mut Context, id: CreatureId, named: Id, slot: Option<u32>, when: &str) -> Done {
    let (who, when) = (cx.names().creature(id)?, clean(when));
    let action = if named == ATTACK {
        attack_of(cx, who, None)?
    } else {
        attack_of(cx, who, Some(named)).or_else(|_| action_of(cx, who, named))?
    };
    if action.activation() != Activation::Action {
        return refuse_in_private(
            cx,
            who,
            format!("{} does not take an action, so it cannot be readied.", action.title()),
        );
    }
    if when.chars().count() > MAX_NAME {
        return refuse("--when is past the limit of 256 characters.");
    }
    check_slot(&action, slot)?;
    let order = Order { user: id, slot, ..default() };
    if let Err(obstacle) = cx.ask(|fight| actions::check_user(fight, who, &action, &order)) {
        return refuse_for(cx, who, &action.title(), &[], obstacle);
    }
    cx.resolve(|resolver| reactions::ready(resolver, who, &action, order, when));
    Ok(())
}
