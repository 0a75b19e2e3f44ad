//! In real time bodies slide along walls, and push each other apart.

use bevy::prelude::*;

use crate::{
    data::schema::WallKind,
    rules::{
        access::Fight,
        map::{self, Body},
        modifiers::Scope,
    },
    units::{Feet, Point, Ratio, Segment, Ticks},
};

/// A walk or a pull stops this far inside a range, so that rounding cannot leave it outside.
pub const MARGIN: Feet = Feet(Ratio::from_millionths(10));
/// A body keeps this far from a wall that it walks at.
pub const CLEARANCE: Feet = Feet::new(1);
/// Two that overlap part by at most this many feet in a tick.
const SHOVE: f64 = 0.25;

/// Where a step ends. One that meets a wall goes on along it, and one into a pit is not taken on foot.
pub fn slide(fight: &Fight, who: Entity, from: Point, mut to: Point) -> Point {
    for is_last_try in [false, true] {
        let step = Segment::new(from, to);
        let ahead = Segment::new(from, from.towards(step.at(1e4), step.length() + CLEARANCE));
        let met = map::first_of(fight, ahead, WallKind::stops_movement).filter(|(_, wall)| !wall.segment().holds(from));
        let Some((_, wall)) = met else { break };
        let ((x, y), (along_x, along_y)) = (from.offset(to), wall.from.offset(wall.to));
        let share = (x * along_x + y * along_y) / (along_x * along_x + along_y * along_y).max(1e-9);
        to = if is_last_try { from } else { from.shifted(along_x * share, along_y * share) };
    }
    let floor = |spot: Point| map::floor_under(fight, Body::standing(fight, who, spot));
    let is_a_drop = !fight.zones.0.is_empty() && floor(to) != floor(from) && !Scope::of(fight, who).can_fly();
    if is_a_drop { from } else { to }
}

/// Parts the bodies that overlap, and returns where each of those goes. `spot` is where one stands after its step.
pub fn separate(
    fight: &Fight,
    everyone: &[Entity],
    spot: impl Fn(Entity) -> Point,
    time: Ticks,
) -> Vec<(Entity, Point)> {
    struct Disc {
        row: i64,
        at: [f64; 3],
        radius: f64,
        who: Entity,
        shove: [f64; 2],
    }
    let is_solid = |who: &&Entity| map::takes_room(fight, **who) && !fight.life(**who).is_down();
    let disc = |who: &Entity| {
        let at = [spot(*who).x, spot(*who).y, fight.position(*who).z].map(Feet::to_f64);
        Disc { row: 0, at, radius: map::radius(fight, *who).to_f64(), who: *who, shove: [0.0; 2] }
    };
    let mut discs: Vec<_> = everyone.iter().filter(is_solid).map(disc).collect();
    // Sorted into rows as high as the widest body, each need only look ahead in its own row and the next.
    let span = 2.0 * discs.iter().map(|disc| disc.radius).fold(0.0, f64::max);
    discs.iter_mut().for_each(|disc| disc.row = (disc.at[1] / span).floor() as i64);
    discs.sort_by(|one, other| one.row.cmp(&other.row).then(one.at[0].total_cmp(&other.at[0])));
    let mut below = 0;
    for index in 0..discs.len() {
        let (row, [x, ..]) = (discs[index].row, discs[index].at);
        while discs.get(below).is_some_and(|disc| (disc.row, disc.at[0]) < (row + 1, x - span)) {
            below += 1;
        }
        for (first, row) in [(index + 1, row), (below, row + 1)] {
            // In a heap of bodies on one spot, a few neighbours are enough to start it spreading.
            for next in (first..discs.len()).take(12) {
                let (one, other) = (&discs[index], &discs[next]);
                if other.row != row || other.at[0] > x + span {
                    break;
                }
                let ([dx, dy, dz], room) =
                    ([0, 1, 2].map(|axis| other.at[axis] - one.at[axis]), one.radius + other.radius);
                let apart = (dx * dx + dy * dy).sqrt();
                if apart < room - 0.01 && dz.abs() < room {
                    let (sine, cosine) =
                        if apart > 0.0 { (dy / apart, dx / apart) } else { libm::sincos((next * 7 + index) as f64) };
                    let each = (room - apart) / 2.0;
                    for (place, sign) in [(index, -each), (next, each)] {
                        discs[place].shove =
                            [discs[place].shove[0] + sign * cosine, discs[place].shove[1] + sign * sine];
                    }
                }
            }
        }
    }
    let shoved = |disc: &Disc| {
        let ([x, y], from) = (disc.shove, spot(disc.who));
        let share = (SHOVE * time.0 as f64 / (x * x + y * y).sqrt()).min(1.0);
        (disc.who, slide(fight, disc.who, from, from.shifted(x * share, y * share)))
    };
    discs.iter().filter(|disc| disc.shove != [0.0; 2] && fight.stats(disc.who).speed > Feet::ZERO).map(shoved).collect()
}

/// On the grid, a diagonal is as long as a side.
pub(super) fn length_of(fight: &Fight, from: Point, to: Point) -> Feet {
    let ((east, south), straight) = (from.offset(to), from.distance(to));
    if fight.rules.has_grid() { Feet::from_f64(east.abs().max(south.abs())) } else { straight }
}
