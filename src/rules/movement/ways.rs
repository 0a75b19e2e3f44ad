//! Where a step or a walk ends. Nothing here moves anyone.

use bevy::prelude::*;

use super::{bodies::slide, paths::has_terrain};
use crate::{
    rules::{
        access::{Fight, Resolver},
        agenda::EffectTask,
        creature::flags,
        journal::Obstacle,
        map::{self, Route},
        modifiers::Scope,
    },
    units::{Degrees, Feet, Point, Ticks},
};

/// One straight stretch.
pub struct Leg {
    pub to: Point,
    pub cost: Feet,
    /// The door that it goes through.
    pub door: Option<Entity>,
}

impl Leg {
    /// A key opens the door on the way.
    pub fn unlock(&self, resolver: &mut Resolver) {
        if let Some(door) = self.door.filter(|door| resolver.fight.status(*door).flags.contains(&flags::LOCKED)) {
            resolver.agenda.then(EffectTask::Unlock(resolver.fight.id(door)));
        }
    }
}

/// Up to `budget` feet of open ground from `here` towards `goal`, stopping `gap` short.
pub fn approach(fight: &Fight, who: Entity, here: Point, goal: Point, gap: Feet, budget: Feet) -> Leg {
    let terrain = map::terrain_at(fight, here);
    let stride = Feet::from_f64(budget.to_f64() / terrain);
    let (to, door) = match map::route(fight, who, here, goal) {
        Route::Direct => {
            (here.towards(goal, (here.distance(goal) - gap).clamp(Feet::ZERO, stride.max(Feet::ZERO))), None)
        }
        Route::Through(door, beyond) if here.within(stride, fight.spot(door)) => {
            let inside = fight.spot(door).towards(beyond.middle(), Feet::new(1));
            (if beyond.holds(inside) { inside } else { beyond.middle() }, Some(door))
        }
        Route::Through(door, _) => (here.towards(fight.spot(door), stride), None),
        Route::Barred(_) => (here, None),
    };
    Leg { to, cost: Feet::from_f64(here.distance(to).to_f64() * terrain).min(budget), door }
}

/// One step in a direction, which a wall stops and an open door lets through.
pub fn stride(fight: &Fight, who: Entity, heading: Degrees, budget: Feet) -> Leg {
    let here = fight.spot(who);
    let to = here.along(heading, Feet::from_f64(budget.to_f64() / map::terrain_at(fight, here)));
    let to = if has_terrain(fight) { slide(fight, who, here, to) } else { to };
    match map::route(fight, who, here, to) {
        Route::Direct => Leg { to, cost: budget, door: None },
        Route::Through(door, beyond) if beyond.holds(to) && here.within(Feet::SQUARE, fight.spot(door)) => {
            Leg { to, cost: budget, door: Some(door) }
        }
        Route::Through(..) | Route::Barred(_) => Leg { to: here, cost: Feet::ZERO, door: None },
    }
}

/// Where the action of walking ends: at a spot, beside a creature, or in the room beyond a door.
pub fn destination(fight: &Fight, who: Entity, spot: Option<Point>, target: Option<Entity>) -> Result<Leg, Obstacle> {
    let leg = |to: Point, door| Leg { to, cost: Feet::ZERO, door };
    let target = match (spot, target) {
        (Some(spot), _) => {
            return map::open_way(fight, who, spot)
                .map(|to| leg(to, target.filter(|door| fight.door(*door).is_some())));
        }
        (None, target) => target.ok_or(Obstacle::TargetGone)?,
    };
    let Some(door) = fight.door(target) else {
        let (here, there) = (fight.spot(who), fight.spot(target));
        return map::open_way(fight, who, here.towards(there, (here.distance(there) - Feet::SQUARE).max(Feet::ZERO)))
            .map(|to| leg(to, None));
    };
    let room = map::room_of(fight, who).filter(|room| door.rooms.contains(room)).ok_or(Obstacle::NoWay)?;
    let beyond = door.rooms.iter().find(|other| **other != room).and_then(|other| fight.encounter.room(*other));
    map::may_pass(fight, who, target)?;
    beyond.map(|room| leg(room.middle(), Some(target))).ok_or(Obstacle::NoWay)
}

pub fn walking_time(fight: &Fight, who: Entity, goal: Point) -> Result<Ticks, Obstacle> {
    let speed = Some(Scope::of(fight, who).speed()).filter(|speed| *speed > Feet::ZERO).ok_or(Obstacle::CannotMove)?;
    Ok(Ticks(
        (map::effort(fight, fight.spot(who), goal).to_f64() / speed.to_f64() * Ticks::ROUND.0 as f64).round() as u64
    ))
}
