//! Outcomes that have their user take another action.

use std::sync::Arc;

use bevy::prelude::*;

use super::context::doer;
use crate::{
    data::schema::{ActionDef, Activation, Outcome, Stage},
    rules::{
        access::{Fight, Resolver},
        agenda::{Resolution, Task},
        creature::Life,
        map,
        modifiers::Scope,
        repertoire,
        values::{Cause, Order},
    },
    units::{Amount, CreatureId, Id},
};

/// The attack that was named, or else the one in reach with the highest average damage.
pub fn best_strike(scope: Scope, named: Option<Id>, may_shoot: bool) -> Option<Arc<ActionDef>> {
    let (fight, user) = (scope.fight, scope.user);
    let average = |attack: &Arc<ActionDef>| {
        let scope = Scope { attack: attack.attack, ..Scope::of(fight, user) };
        attack
            .does
            .iter()
            .flat_map(Outcome::damage)
            .map(|part| (scope.dice(&part.amount).average() * 2.0) as Amount)
            .sum::<Amount>()
    };
    let is_free = |attack: &ActionDef| {
        let (needs, own) = (&attack.needs, Scope::of(fight, user));
        attack.recharge.is_none()
            && attack.uses.is_none()
            && needs.target_flags.is_empty()
            && own.allows(&needs.when)
            && own.about(scope.it).allows(&needs.target)
            && own.about(scope.it).allows(&attack.deserves)
    };
    let mut attacks = repertoire::melee_attacks(fight, user);
    attacks.retain(|attack| {
        Scope::of(fight, user).reach_of(attack).is_some_and(|reach| map::is_within(fight, user, reach, scope.it))
    });
    if may_shoot && attacks.is_empty() {
        attacks.extend(
            fight.arms(user).own_actions().filter(|own| own.attack.is_some() && own.activation() == Activation::Action),
        );
        attacks.extend(repertoire::sidearms(fight, user).cloned());
        attacks.retain(|attack| attack.farthest().is_some_and(|range| map::is_within(fight, user, range, scope.it)));
    }
    attacks.into_iter().rev().max_by_key(|attack| (Some(attack.id) == named, is_free(attack), average(attack)))
}

/// Whether it answers its user's own fall, which leaves that creature unable to do anything else.
fn is_a_last_act(fight: &Fight, cause: &Cause) -> bool {
    let occasion = cause.prompt.as_ref().and_then(|prompt| prompt.occasion.as_ref());
    occasion.is_some_and(|fall| fall.stage == Stage::Fell && fall.target == cause.user)
        && *fight.life(fight.anyone(cause.user)) != Life::Alive
}

/// With `is_a_strike`, it is the attack of the action behind `cause`.
pub fn take_action(
    resolver: &mut Resolver,
    action: Arc<ActionDef>,
    cause: &Cause,
    targets: &[CreatureId],
    is_a_strike: bool,
) {
    let is_of_an_action = !cause.is_delegated && cause.prompt.as_ref().is_none_or(|prompt| prompt.holding.is_none());
    if let Some(user) = doer(cause).filter(|_| resolver.may_chain(cause.depth)) {
        let (fight, other) = (resolver.fight, targets.iter().find(|id| **id != user));
        // An area finds its own targets, unless it is thrown at some who are named. A kindness with no range is for its user.
        let is_an_area =
            fight.rules.map && action.area.is_some_and(|area| cause.at.is_some() || !area.is_thrown(action.range));
        let at = cause.at.or(other.map(|id| fight.spot(fight.anyone(*id)))).filter(|_| is_an_area);
        let strikes =
            || action.deals_damage() || action.any_outcome(|own| matches!(own, Outcome::Strike | Outcome::Attack));
        let is_for_itself = (action.area, action.farthest()) == (None, None)
            && action.answers.is_empty()
            && action.sequence.is_empty()
            && !strikes();
        let targets = if is_an_area || is_for_itself { &[] } else { targets };
        let is_last_act = is_a_last_act(resolver.fight, cause);
        let order = Order {
            user,
            targets: targets.into(),
            at,
            part: true,
            reaction: true,
            force: is_last_act,
            is_last_act,
            within: cause.id.filter(|_| is_a_strike && is_of_an_action),
            depth: cause.depth.saturating_add(1),
            ..default()
        };
        resolver.agenda.then(Task::Nest(vec![Resolution::Attempt(action, Box::new(order)).into()]));
    }
}
