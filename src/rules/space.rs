//! Positions, reach, rooms and doors.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{Board, Fact, Life, Obstacle, Targets, flags};
use crate::{
    data::schema::{Area, RoomDef, sparse},
    units::{Degrees, Feet, Id, Point, Ratio, Ticks},
};

sparse! {
    /// Where a creature stands, and which way it faces.
    #[derive(Component, Copy)]
    #[non_exhaustive]
    pub struct Position {
        /// Its spot, in feet.
        pub spot: Point,
        /// 0 is +x, and 90 is +y.
        pub facing: Degrees,
    }
}

impl Position {
    /// At this spot, facing +x.
    pub fn at(spot: Point) -> Self {
        Self { spot, facing: Degrees::default() }
    }
}

sparse! {
    /// Joins two rooms. The flag `locked` bars it until its key is used or it is broken.
    #[derive(Component)]
    pub struct Door {
        pub rooms: Vec<Id>,
        pub key: Option<Id>,
    }
}

/// The next leg of the way to another spot.
enum Route<'a> {
    Direct,
    Through(Entity, &'a RoomDef),
    Barred(Obstacle),
}

impl<'a> Board<'a, '_, '_> {
    /// `range` between these two: each that is larger than Medium adds its extra size.
    pub fn reach_between(&self, one: Entity, other: Entity, range: Feet) -> Feet {
        let extra = |who: Entity| self.identity(who).size.squares() - 1;
        range + Feet::new(5 * (extra(one) + extra(other)))
    }

    #[inline]
    pub fn is_within(&self, one: Entity, range: Feet, other: Entity) -> bool {
        !self.rules.map || self.spot(one).within(self.reach_between(one, other, range), self.spot(other))
    }

    pub fn room_of(&self, who: Entity) -> Option<Id> {
        self.encounter.room_at(self.spot(who)).map(|room| room.id)
    }

    pub fn face(&mut self, who: Entity, spot: Point) {
        let here = self.spot(who);
        if self.rules.map && here != spot {
            self.position_mut(who).facing = here.bearing(spot);
        }
    }

    pub fn relocate(&mut self, who: Entity, spot: Point) {
        self.position_mut(who).spot = spot;
        self.note(who, || Fact::Moved(spot));
        self.review(who);
    }

    /// Those with HP to lose in an area. One that spreads from its user spares the user.
    pub fn caught(&self, user: Entity, area: Area, aim: Point, spares_user: bool) -> Targets {
        let origin = self.spot(user);
        let exposed = |who: &Entity| {
            area.covers(origin, aim, self.spot(*who))
                && !(spares_user && *who == user)
                && !self.is_dead(*who)
                && self.health(*who).is_some()
                && self.takes_part(*who)
        };
        self.roster.entities().filter(exposed).collect()
    }

    pub(super) fn knock_back(&mut self, target: Entity, source: Entity) {
        let distance = self.handlers.get(target).ok().and_then(|handlers| handlers.knock_back);
        self.push(target, source, distance.unwrap_or(Feet::SQUARE));
    }

    /// Moves `target` away from `from`, as far as the walls allow.
    pub(super) fn push(&mut self, target: Entity, from: Entity, distance: Feet) {
        let (origin, here) = (self.spot(from), self.spot(target));
        let distance = distance.max((Feet::SQUARE - origin.distance(here)).min(Feet::ZERO));
        let steered = self.pilots.get(from).ok().and_then(|pilot| pilot.heading);
        let direction =
            if origin == here { steered.unwrap_or(self.position(from).facing) } else { origin.bearing(here) };
        let stops = (1..=8)
            .rev()
            .map(|eighths| here.along(direction, Feet(distance.0 * Ratio::from_f64(f64::from(eighths) / 8.0))));
        if let Some(stop) = stops.into_iter().find(|stop| matches!(self.route(target, *stop), Route::Direct)) {
            self.position_mut(target).spot = stop;
        }
    }

    /// Walks up to `budget` feet of open ground towards `goal`, stopping `gap` short. Returns what it used.
    pub fn approach(&mut self, who: Entity, goal: Point, gap: Feet, budget: Feet) -> Feet {
        let here = self.spot(who);
        let terrain = self.terrain_at(here);
        let stride = Feet::from_f64(budget.to_f64() / terrain);
        let stop = match self.route(who, goal) {
            Route::Direct => here.towards(goal, (here.distance(goal) - gap).clamp(Feet::ZERO, stride.max(Feet::ZERO))),
            Route::Through(door, beyond) if here.within(stride, self.spot(door)) => {
                self.unlock(door);
                let inside = self.spot(door).towards(beyond.middle(), Feet::new(1));
                if beyond.holds(inside) { inside } else { beyond.middle() }
            }
            Route::Through(door, _) => here.towards(self.spot(door), stride),
            Route::Barred(_) => here,
        };
        self.position_mut(who).spot = stop;
        Feet::from_f64(here.distance(stop).to_f64() * terrain).min(budget)
    }

    /// One step in a direction, which a wall stops and an open door lets through.
    pub fn stride(&mut self, who: Entity, heading: Degrees, budget: Feet) {
        let here = self.spot(who);
        let next = here.along(heading, Feet::from_f64(budget.to_f64() / self.terrain_at(here)));
        match self.route(who, next) {
            Route::Direct => {}
            Route::Through(door, beyond) if beyond.holds(next) && here.within(Feet::SQUARE, self.spot(door)) => {
                self.unlock(door)
            }
            Route::Through(..) | Route::Barred(_) => return,
        }
        self.position_mut(who).spot = next;
    }

    /// Where a walk to `target` ends: beside a creature, or in the room beyond a door.
    pub(super) fn walk_goal(&self, who: Entity, target: Entity) -> Result<Point, Obstacle> {
        let Ok(door) = self.doors.get(target) else {
            let (here, there) = (self.spot(who), self.spot(target));
            return self.open_way(who, here.towards(there, (here.distance(there) - Feet::SQUARE).max(Feet::ZERO)));
        };
        let room = self.room_of(who).filter(|room| door.rooms.contains(room)).ok_or(Obstacle::NoWay)?;
        let beyond = door.rooms.iter().find(|other| **other != room).and_then(|other| self.encounter.room(*other));
        self.may_pass(who, target)?;
        beyond.map(RoomDef::middle).ok_or(Obstacle::NoWay)
    }

    pub(super) fn open_way(&self, who: Entity, goal: Point) -> Result<Point, Obstacle> {
        match self.route(who, goal) {
            Route::Barred(obstacle) => Err(obstacle),
            Route::Direct | Route::Through(..) => Ok(goal),
        }
    }

    /// How long a walk takes. Half of it counts as each end's terrain.
    pub(super) fn walking_time(&self, who: Entity, goal: Point) -> Result<Ticks, Obstacle> {
        let speed = self.stats(who).current_speed(self.status(who), self.rules);
        if speed == Feet::ZERO {
            return Err(Obstacle::CannotMove);
        }
        let here = self.spot(who);
        let effort = here.distance(goal).to_f64() * (self.terrain_at(here) + self.terrain_at(goal)) / 2.0;
        Ok(Ticks((effort / speed.to_f64() * Ticks::ROUND.0 as f64).round() as u64))
    }

    pub(super) fn unlock(&mut self, door: Entity) {
        if self.doors.contains(door) && self.status(door).flags.contains(&flags::LOCKED) {
            self.status_mut(door).flags.remove(&flags::LOCKED);
        }
    }

    fn terrain_at(&self, spot: Point) -> f64 {
        self.encounter.room_at(spot).and_then(|room| room.terrain).map_or(1.0, |terrain| terrain.to_f64().max(0.001))
    }

    fn may_pass(&self, who: Entity, door: Entity) -> Result<(), Obstacle> {
        let key = self.doors.get(door).ok().and_then(|door| door.key);
        let locked = *self.life(door) != Life::Dead && self.status(door).has(flags::LOCKED);
        if locked && key.is_none_or(|key| self.inventory(who).count(key) == 0) {
            Err(Obstacle::Locked(key))
        } else {
            Ok(())
        }
    }

    /// A room has walls only if some door names it.
    fn route(&self, who: Entity, goal: Point) -> Route<'a> {
        if self.encounter.rooms.is_empty() {
            return Route::Direct;
        }
        let (from, to) = (self.room_of(who), self.encounter.room_at(goal).map(|room| room.id));
        if from == to {
            return Route::Direct;
        }
        let doors: Vec<_> =
            self.roster.entities().filter_map(|door| Some((door, self.doors.get(door).ok()?))).collect();
        let walled =
            |room: Option<Id>| room.is_some_and(|room| doors.iter().any(|(_, door)| door.rooms.contains(&room)));
        if !walled(from) && !walled(to) {
            return Route::Direct;
        }
        let mut obstacle = Obstacle::NoWay;
        let mut seen: Vec<Id> = from.into_iter().collect();
        let mut frontier: VecDeque<(Id, Option<(Entity, &RoomDef)>)> =
            from.into_iter().map(|room| (room, None)).collect();
        while let Some((room, first_leg)) = frontier.pop_front() {
            if let Some((door, beyond)) = first_leg.filter(|_| Some(room) == to) {
                return Route::Through(door, beyond);
            }
            for (entity, door) in doors.iter().filter(|(_, door)| door.rooms.contains(&room)) {
                let Some(next) =
                    door.rooms.iter().find(|next| !seen.contains(next)).and_then(|next| self.encounter.room(*next))
                else {
                    continue;
                };
                match self.may_pass(who, *entity) {
                    Ok(()) => {
                        seen.push(next.id);
                        frontier.push_back((next.id, first_leg.or(Some((*entity, next)))));
                    }
                    Err(locked) => obstacle = locked,
                }
            }
        }
        Route::Barred(obstacle)
    }
}
