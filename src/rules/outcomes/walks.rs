//! Outcomes that have a creature walk or rise.

use bevy::prelude::*;

use crate::{
    rules::{
        access::{Fight, Resolver},
        agenda::{GoodsTask, MovementTask, Resolution, Walk},
        creature::Life,
        journal::Fact,
        map::{self, Body},
        modifiers::Scope,
        movement::{self, Way},
        values::Cause,
    },
    units::{Feet, Point},
};

/// The user of `scope` walks up to so far, and pays nothing for it.
pub fn move_freely(resolver: &mut Resolver, scope: Scope, most: Feet, cause: &Cause) {
    let (fight, who, target) = (resolver.fight, scope.user, scope.it);
    let reach = fight.effective(who).reach.unwrap_or(Feet::SQUARE);
    let way = match cause.at {
        _ if !fight.can_act(who) || !can_walk(fight, who) => None,
        Some(spot) => way_near(fight, who, spot),
        None if target == who => {
            return resolver.agenda.then(GoodsTask::ForgoMovement(fight.id(who), Feet::ZERO - most));
        }
        None => way_up_to(fight, who, target, reach),
    };
    way.into_iter().for_each(|way| walk(resolver, who, way, most, true));
}

/// The target of `scope` walks away from its user or, without `flees`, towards the aim or the user.
pub fn compel(resolver: &mut Resolver, scope: Scope, most: Feet, cause: &Cause, flees: bool) {
    let (fight, who, user) = (resolver.fight, scope.it, scope.user);
    let is_its_turn = fight.holder() == Some(who);
    let most = if is_its_turn { most.min(Scope::of(fight, who).movement_left()) } else { most };
    let way = match cause.at {
        _ if !can_walk(fight, who) || user == who || user == Entity::PLACEHOLDER => None,
        _ if flees => movement::way_off(fight, who, user, most),
        Some(spot) => way_near(fight, who, spot),
        None => way_up_to(fight, who, user, Feet::SQUARE),
    };
    way.into_iter().for_each(|way| walk(resolver, who, way, most, !is_its_turn));
}

pub fn rise(resolver: &mut Resolver, who: Entity, by: Feet) {
    let (fight, from) = (resolver.fight, resolver.fight.position(who).z);
    let to = (from + by).max(map::floor_under(fight, Body::of(fight, who)));
    if to != from {
        resolver.note(who, || Fact::Said(format!("{} to {to} ft.", if to > from { "rises" } else { "sinks" })));
        resolver.agenda.then(MovementTask::Rise(fight.id(who), to));
    }
}

fn can_walk(fight: &Fight, who: Entity) -> bool {
    fight.rules.map && *fight.life(who) == Life::Alive && Scope::of(fight, who).pace() > Feet::ZERO
}

fn way_near(fight: &Fight, who: Entity, spot: Point) -> Option<Way> {
    movement::way_to(fight, who, movement::landing_square(fight, who, spot), None).ok()
}

fn way_up_to(fight: &Fight, who: Entity, target: Entity, reach: Feet) -> Option<Way> {
    (!map::is_within(fight, who, reach, target)).then(|| movement::way_to_strike(fight, who, target, reach))?
}

fn walk(resolver: &mut Resolver, who: Entity, way: Way, most: Feet, is_free: bool) {
    let mut way = movement::shortened(resolver.fight, who, way, most);
    way.0.iter_mut().filter(|_| is_free).for_each(|step| step.cost = Feet::ZERO);
    resolver.agenda.then(Resolution::Walk(Walk::along(resolver.fight.id(who), way, true)));
}
