//! Cover and flanking.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    barriers::{barriers, has_barriers, is_clear, solid_zones},
    space::{Body, Space, takes_room},
};
use crate::{
    data::schema::{Cover, WallKind},
    rules::{access::Fight, creature::flags},
    units::{Feet, Point, Segment, known},
};

/// A square's corners are taken 0.1 ft inside it.
const CORNER: f64 = 2.4;

/// The corners of a square. One that a wall cuts off from its centre counts as the centre, so nobody sees through a
/// wall by standing close to it.
fn corners(fight: &Fight, centre: Point) -> [Point; 4] {
    let corners =
        [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)].map(|(x, y)| centre.shifted(CORNER * x, CORNER * y));
    if fight.zones.0.is_empty() && fight.walls().near([corners[0], corners[2]]).next().is_none() {
        return corners;
    }
    corners.map(
        |corner| if is_clear(fight, Segment::new(centre, corner), WallKind::stops_effects) { corner } else { centre },
    )
}

/// The centres of its squares, but for those behind a wall, past which a large body only squeezes.
fn squares_of(fight: &Fight, body: Body) -> impl Iterator<Item = Point> {
    let is_joined = move |centre: &Point| {
        *centre == body.spot || is_clear(fight, Segment::new(body.spot, *centre), WallKind::stops_movement)
    };
    body.centres().filter(is_joined)
}

/// Whether no wall comes into the box that holds both bodies.
fn is_in_the_open(fight: &Fight, [one, other]: [Body; 2]) -> bool {
    let far = |body: Body| body.spot.shifted(5.0 * f64::from(body.width), 5.0 * f64::from(body.width));
    let low = Point { x: one.spot.x.min(other.spot.x), y: one.spot.y.min(other.spot.y) };
    let high = Point { x: far(one).x.max(far(other).x), y: far(one).y.max(far(other).y) };
    solid_zones(fight).next().is_none() && fight.walls().near([low.shifted(-2.5, -2.5), high]).next().is_none()
}

/// The fewest of four lines, from any corner of one to the corners of a square of the other, that walls stop.
/// The search ends once `enough` or fewer are.
pub(super) fn lines_stopped(fight: &Fight, from: Body, to: Body, stops: fn(WallKind) -> bool, enough: usize) -> usize {
    if is_in_the_open(fight, [from, to]) {
        return 0;
    }
    let eyes: SmallVec<[Point; 4]> = match from.width {
        0 => SmallVec::from_slice(&[from.spot]),
        _ => squares_of(fight, from).flat_map(|centre| corners(fight, centre)).collect(),
    };
    let mut fewest = 4;
    for marks in squares_of(fight, to).map(|centre| corners(fight, centre)) {
        for &eye in &eyes {
            let stopped = marks.iter().filter(|mark| !is_clear(fight, Segment::new(eye, **mark), stops));
            fewest = stopped.take(fewest).count();
            if fewest <= enough {
                return fewest;
            }
        }
    }
    fewest
}

/// What walls give, to a creature at `to` against something at `from`.
pub fn cover_of_walls(fight: &Fight, from: Body, to: Body) -> Cover {
    if !has_barriers(fight) {
        return Cover::None;
    }
    let behind = match lines_stopped(fight, from, to, WallKind::stops_effects, 0) {
        0 => Cover::None,
        1 | 2 => Cover::Half,
        3 => Cover::ThreeQuarters,
        _ => Cover::Total,
    };
    let low = barriers(fight, Segment::new(from.middle(), to.middle())).filter(|wall| !wall.kind.stops_effects());
    low.map(|wall| wall.kind.cover()).fold(behind, Cover::max)
}

/// Whether no total cover from walls lies between the two.
#[inline]
pub fn has_line_of_effect(fight: &Fight, from: Body, to: Body) -> bool {
    !has_barriers(fight) || lines_stopped(fight, from, to, WallKind::stops_effects, 3) < 4
}

/// One that is swallowed reaches only what has swallowed it, and only that reaches it.
#[inline(always)]
pub fn is_shut_off(fight: &Fight, one: Entity, other: Entity) -> bool {
    fight.listeners.has_holds
        && one != other
        && (is_inside_another(fight, one, other) || is_inside_another(fight, other, one))
}

fn is_inside_another(fight: &Fight, who: Entity, than: Entity) -> bool {
    fight.effective(who).has_flag(flags::ENCLOSED)
        && !fight.givers_of(who, flags::ENCLOSED).any(|holder| holder == than)
}

/// Whether one can be aimed at by the other.
#[inline(always)]
pub fn is_exposed(fight: &Fight, user: Entity, target: Entity) -> bool {
    !is_shut_off(fight, user, target)
        && (!has_barriers(fight) || has_line_of_effect(fight, Body::of(fight, user), Body::of(fight, target)))
}

/// Whether any cover short of total is possible on this board.
#[inline]
pub fn may_have_cover(fight: &Fight) -> bool {
    fight.rules.map && (fight.rules.creature_cover || has_barriers(fight))
}

/// The best cover that `target` would have at `to` against something at `from`, which is `source` or what it has made.
pub fn cover_from(fight: &Fight, source: Entity, from: Body, target: Entity, to: Body) -> Cover {
    let line = Segment::new(from.middle(), to.middle());
    let is_between = |other: Entity| {
        let body = Body::of(fight, other);
        let (middle, half) = (body.middle(), 2.5 * f64::from(body.width) - 0.1);
        let is_at_an_end = || body.centres().any(|centre| centre == from.spot || centre == to.spot);
        line.enters([middle.shifted(-half, -half), middle.shifted(half, half)])
            && other != source
            && other != target
            && takes_room(fight, other)
            && !fight.life(other).is_down()
            && !is_at_an_end()
            && body.rise_to(body.z.clamp(from.z.min(to.z), from.z.max(to.z))) == Feet::ZERO
    };
    let is_screened = fight.rules.creature_cover && fight.rules.map && fight.roster.entities().any(is_between);
    cover_of_walls(fight, from, to).max(if is_screened { Cover::Half } else { Cover::None })
}

pub fn cover(fight: &Fight, attacker: Entity, target: Entity) -> Cover {
    if is_shut_off(fight, attacker, target) {
        return Cover::Total;
    }
    cover_from(fight, attacker, Body::of(fight, attacker), target, Body::of(fight, target))
}

/// Whether a friend of the attacker's who can act stands at the opposite side or corner of the target.
pub fn flanks(fight: &Fight, attacker: Entity, from: Space, target: Entity) -> bool {
    let middle = Space::of(fight, target);
    let side = |space: Space| Some(middle.steps_to(space)).filter(|steps| steps.iter().all(|step| step.abs() <= 1));
    let Some(own) = side(from).filter(|own| *own != [0; 3]) else { return false };
    fight.roster.entities().any(|friend| {
        side(Space::of(fight, friend)) == Some(own.map(|step| -step))
            && friend != attacker
            && fight.are_friends(friend, attacker)
            && fight.is_fighter(friend)
            && fight.can_act(friend)
            && is_exposed(fight, friend, target)
    })
}

/// The tag of an action against which half and three-quarters cover are no help.
pub const IGNORES_COVER: crate::units::Id = known!("ignores_cover");
