//! The way from room to room.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::{
    data::schema::RoomDef,
    rules::{access::Fight, creature::flags, journal::Obstacle},
    units::{Feet, Id, Point},
};

/// The next leg of the way to another spot.
pub enum Route<'a> {
    Direct,
    Through(Entity, &'a RoomDef),
    Barred(Obstacle),
}

pub fn room_of(fight: &Fight, who: Entity) -> Option<Id> {
    fight.encounter.room_at(fight.spot(who)).map(|room| room.id)
}

pub fn terrain_at(fight: &Fight, spot: Point) -> f64 {
    fight.encounter.room_at(spot).and_then(|room| room.terrain).map_or(1.0, |terrain| terrain.to_f64().max(0.001))
}

/// What the straight way between two spots costs. Half of it counts as each end's terrain.
pub fn effort(fight: &Fight, from: Point, to: Point) -> Feet {
    Feet::from_f64(from.distance(to).to_f64() * (terrain_at(fight, from) + terrain_at(fight, to)) / 2.0)
}

pub fn may_pass(fight: &Fight, who: Entity, door: Entity) -> Result<(), Obstacle> {
    let key = fight.door(door).and_then(|door| door.key);
    let locked = !fight.is_dead(door) && fight.effective(door).has_flag(flags::LOCKED);
    if locked && key.is_none_or(|key| fight.inventory(who).count(key) == 0) {
        Err(Obstacle::Locked(key))
    } else {
        Ok(())
    }
}

pub fn open_way(fight: &Fight, who: Entity, goal: Point) -> Result<Point, Obstacle> {
    match route(fight, who, fight.spot(who), goal) {
        Route::Barred(obstacle) => Err(obstacle),
        Route::Direct | Route::Through(..) => Ok(goal),
    }
}

/// A room has walls only if some door names it.
pub fn route<'a>(fight: &Fight<'a>, who: Entity, here: Point, goal: Point) -> Route<'a> {
    if fight.encounter.rooms.is_empty() {
        return Route::Direct;
    }
    let [from, to] = [here, goal].map(|spot| fight.encounter.room_at(spot).map(|room| room.id));
    if from == to {
        return Route::Direct;
    }
    let doors: Vec<_> = fight.roster.entities().filter_map(|door| Some((door, fight.door(door)?))).collect();
    let walled = |room: Option<Id>| room.is_some_and(|room| doors.iter().any(|(_, door)| door.rooms.contains(&room)));
    if !walled(from) && !walled(to) {
        return Route::Direct;
    }
    let mut obstacle = Obstacle::NoWay;
    let mut seen: Vec<Id> = from.into_iter().collect();
    let mut frontier: VecDeque<(Id, Option<(Entity, &RoomDef)>)> = from.into_iter().map(|room| (room, None)).collect();
    while let Some((room, first_leg)) = frontier.pop_front() {
        if let Some((door, beyond)) = first_leg.filter(|_| Some(room) == to) {
            return Route::Through(door, beyond);
        }
        for (entity, door) in doors.iter().filter(|(_, door)| door.rooms.contains(&room)) {
            let Some(next) =
                door.rooms.iter().find(|next| !seen.contains(next)).and_then(|next| fight.encounter.room(*next))
            else {
                continue;
            };
            match may_pass(fight, who, *entity) {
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
