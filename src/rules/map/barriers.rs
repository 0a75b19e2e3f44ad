//! What stands across a line: walls, doors that are not open, and zones that are solid.

use crate::{
    data::schema::{DoorState, Outline, Wall, WallKind},
    rules::access::Fight,
    units::{Feet, Point, Segment},
};

/// Whether anything at all could stand across a line.
#[inline]
pub fn has_barriers(fight: &Fight) -> bool {
    fight.rules.map && (!fight.walls().is_empty() || solid_zones(fight).next().is_some())
}

pub fn solid_zones<'a>(fight: &Fight<'a>) -> impl Iterator<Item = Wall> + use<'a> {
    fight.zones.0.iter().filter_map(|zone| match (zone.ground.solid?, zone.shape?) {
        (kind, Outline::Strip(from, to, _)) => Some(Wall { name: zone.holding.def.id, from, to, kind }),
        _ => None,
    })
}

pub fn barriers<'a>(fight: &Fight<'a>, line: Segment) -> impl Iterator<Item = Wall> + use<'a> {
    let encounter = fight.encounter;
    let stands = move |wall: &Wall| wall.kind != WallKind::Door || encounter.door(wall.name) != DoorState::Open;
    let conjured = solid_zones(fight).filter(move |wall| wall.segment().touches(line));
    fight.walls().along(line).copied().filter(stands).chain(conjured)
}

pub fn is_clear(fight: &Fight, line: Segment, stops: impl Fn(WallKind) -> bool) -> bool {
    !has_barriers(fight) || !barriers(fight, line).any(|wall| stops(wall.kind))
}

/// The nearest wall of those that `stops` picks, and the share of the way at which it stands.
pub fn first_of(fight: &Fight, line: Segment, stops: impl Fn(WallKind) -> bool) -> Option<(f64, Wall)> {
    let met = has_barriers(fight).then(|| barriers(fight, line))?.filter(|wall| stops(wall.kind));
    met.map(|wall| (line.share_meeting(wall.segment()), wall))
        .min_by(|one, other| one.0.total_cmp(&other.0).then(one.1.name.cmp(&other.1.name)))
}

/// Where something that flies along a line is stopped, just short of the wall.
pub fn first_barrier(fight: &Fight, line: Segment) -> Option<Point> {
    let (share, _) = first_of(fight, line, WallKind::stops_effects)?;
    Some(line.from.towards(line.to, Feet::from_f64((line.length().to_f64() * share - 0.5).max(0.0))))
}
