//! Movement that a creature does not choose: pushes and falls.

use bevy::prelude::*;

use super::bodies::{CLEARANCE, length_of};
use crate::{
    data::schema::{DamageDice, Outcome, Outline, Stat, WallKind},
    dice::Dice,
    rules::{
        access::{Fight, Resolver},
        agenda::{Arrival, Delivery, MovementTask, Resolution, Zone},
        creature::flags,
        journal::Fact,
        map::{self, Body, Route, Space},
        modifiers::Scope,
        values::{Cause, Ids, Occasion},
    },
    units::{CreatureId, Degrees, Feet, Point, Segment, Square, known},
};

/// A push is tried in at most this many pieces.
const PIECES: f64 = 400.0;

/// Moves a creature away from another, or from `centre`. It stops before a wall or a creature.
pub fn push(resolver: &mut Resolver, id: CreatureId, pusher: CreatureId, distance: Feet, centre: Option<Point>) {
    let fight = resolver.fight;
    let (who, from) = (fight.anyone(id), fight.anyone(pusher));
    let distance = if who == from { distance } else { resisted(resolver, who, pusher, distance) };
    let (body, origin, is_stepped) = (
        Body::of(fight, who),
        centre.unwrap_or(Body::of(fight, from).middle()),
        fight.rules.has_grid() && !fight.clock.is_realtime(),
    );
    let start = if is_stepped { body.spot } else { fight.spot(who) };
    let room = match centre {
        Some(centre) if centre == body.middle() => return,
        Some(centre) if is_stepped => length_of(fight, centre, body.middle()),
        Some(centre) => centre.distance(body.middle()),
        None if is_stepped => map::gap(fight, from, who) - Feet::SQUARE,
        None => origin.distance(start) + slant(origin, start) - Feet::SQUARE,
    };
    let distance = distance.max((Feet::ZERO - room).min(Feet::ZERO)).to_f64();
    let steered = fight.pilot(from).and_then(|pilot| pilot.heading);
    let direction = if origin == body.middle() {
        steered.unwrap_or(fight.position(from).facing)
    } else {
        origin.bearing(body.middle())
    };
    let (sine, cosine) = libm::sincos(direction.to_f64().to_radians());
    // On the grid a push of 10 ft is two squares, on a slant too.
    let stretch = if is_stepped { 1.0 / sine.abs().max(cosine.abs()) } else { 1.0 };
    let pieces = if is_stepped { (distance.abs() / 5.0).floor() } else { (distance.abs() * 2.0).ceil() }.min(PIECES);
    let length = if is_stepped { 5.0 * pieces * distance.signum() } else { distance };
    let mut here = start;
    for piece in 1..=pieces as u32 {
        let next = start.along(direction, Feet::from_f64(length * stretch * f64::from(piece) / pieces));
        let next = if is_stepped { Square::at(next).centre() } else { next };
        // Where every second diagonal costs double, a push on a slant is fewer squares.
        let is_spent =
            is_stepped && Space::at(start).gap(Space::at(next), fight.rules.distance).to_f64() > length.abs();
        if is_spent || (fight.rules.map && is_stopped(fight, (who, from), Segment::new(here, next), is_stepped)) {
            break;
        }
        here = next;
    }
    if here != start {
        resolver.agenda.then(MovementTask::Place { who: id, to: here, how: Arrival::Pushed });
    }
}

/// What a creature's modifiers leave of a push or a pull.
fn resisted(resolver: &mut Resolver, who: Entity, pusher: CreatureId, distance: Feet) -> Feet {
    let occasion = Occasion { source: Some(pusher), target: Some(resolver.fight.id(who)), ..default() };
    let (scope, length) = (Scope::of(resolver.fight, who).during(&occasion), distance.max(Feet::ZERO - distance));
    let left = Feet(scope.ratio(Stat::Pushed, length.0)).max(Feet::ZERO);
    if left != length {
        resolver.note(who, || {
            let by: Vec<_> = scope.applying(Stat::Pushed).iter().map(|applied| applied.holding.name()).collect();
            Fact::Said(format!("is moved {left} ft and not {length} ({}).", by.join(", ")))
        });
    }
    if distance < Feet::ZERO { Feet::ZERO - left } else { left }
}

/// On a slant, rounding could leave whoever is pulled a hair out of reach.
fn slant(from: Point, to: Point) -> Feet {
    if from.x == to.x || from.y == to.y { Feet::ZERO } else { super::bodies::MARGIN }
}

fn is_stopped(fight: &Fight, (who, pusher): (Entity, Entity), line: Segment, is_stepped: bool) -> bool {
    let parts = Body::standing(fight, who, line.from).centres().zip(Body::standing(fight, who, line.to).centres());
    let meets_a_wall = if is_stepped {
        parts.into_iter().any(|(from, to)| !map::is_clear(fight, Segment::new(from, to), WallKind::stops_movement))
    } else {
        let ahead = line.from.towards(line.at(100.0), line.length() + CLEARANCE);
        !map::is_clear(fight, Segment::new(line.from, ahead), WallKind::stops_movement)
    };
    let meets = |other: Entity| {
        if is_stepped {
            return Space::of(fight, who).moved_to(Square::at(line.to)).overlaps(Space::of(fight, other));
        }
        let (there, apart) = (fight.spot(other), map::radius(fight, who) + map::radius(fight, other));
        let is_level = Space::of(fight, who).steps_to(Space::of(fight, other))[2] == 0;
        is_level && line.to.within(apart, there) && line.to.distance_squared(there) < line.from.distance_squared(there)
    };
    // Bodies have a size on a grid and in real time. With straight distance on the turn clock they are spots.
    let has_bodies = fight.rules.has_grid() || fight.clock.is_realtime() || map::has_barriers(fight);
    let is_solid =
        |other: Entity| has_bodies && other != who && (is_stepped || other != pusher) && map::takes_room(fight, other);
    meets_a_wall
        || !matches!(map::route(fight, who, line.from, line.to), Route::Direct)
        || fight.roster.entities().any(|other| is_solid(other) && meets(other))
}

/// Whether it has nothing to hold it up. One with no wings that was put on a height is taken to stand on something.
pub fn is_falling(fight: &Fight, who: Entity) -> bool {
    let z = fight.position(who).z;
    if (z == Feet::ZERO && fight.zones.0.is_empty()) || z <= map::floor_under(fight, Body::of(fight, who)) {
        return false;
    }
    let (scope, hovers) = (Scope::of(fight, who), fight.effective(who).has_flag(flags::HOVER) && !fight.is_dead(who));
    let has_wings = fight.stats(who).fly_speed > Feet::ZERO || scope.fly_speed() > Feet::ZERO;
    !hovers
        && !fight.is_absent(who)
        && !scope.can_fly()
        && (has_wings || z <= Feet::ZERO)
        && fight.identity(who).kind.holds_a_side()
}

/// It drops to the ground, takes 1d6 for each 10 ft up to 20d6, and lands prone if that hurts.
pub fn fall(resolver: &mut Resolver, id: CreatureId) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
    let floor = map::floor_under(fight, Body::of(fight, who));
    let height = fight.position(who).z - floor;
    if height <= Feet::ZERO {
        return;
    }
    resolver.note(who, || Fact::Fell(height));
    resolver.agenda.then(MovementTask::Rise(id, floor));
    if let Some(damage) = fall_damage(height) {
        let is_upright =
            !fight.effective(who).has_flag(flags::PRONE) && !fight.effective(who).has_flag(flags::FALLS_SOFTLY);
        let hurts = !fight.effective(who).has_flag(flags::FALLS_SOFTLY);
        let outcomes = hurts
            .then(|| Outcome::Damage(vec![damage]))
            .into_iter()
            .chain(is_upright.then_some(Outcome::Effect(flags::PRONE)));
        let cause = Cause { id: Some(known!("fall")), name: Some("the fall".into()), is_rider: true, ..default() };
        resolver.agenda.then(Resolution::Deliver(Box::new(Delivery {
            outcomes: outcomes.collect(),
            cause,
            targets: Ids::from_slice(&[id]),
        })));
    }
}

/// Pushes those in whose place a wall has risen to a side with room, and rather away from its maker. On the grid it
/// lies between squares.
pub fn make_way(resolver: &mut Resolver, zone: &Zone) {
    let fight = resolver.fight;
    let Some(Outline::Strip(from, to, spread)) = zone.shape.filter(|_| fight.rules.map && !fight.rules.has_grid())
    else {
        return;
    };
    let (wall, maker) = (Segment::new(from, to), fight.spot(fight.anyone(zone.holding.giver)));
    let foot = wall.nearest_to(maker);
    let away = if foot == maker { Degrees::from_f64(from.bearing(to).to_f64() + 90.0) } else { maker.bearing(foot) };
    for &(id, who) in fight.roster.members().iter().filter(|(_, who)| map::takes_room(fight, *who)) {
        let on_it = wall.nearest_to(fight.spot(who));
        let is_open = |side: &Segment| map::is_clear(fight, *side, WallKind::stops_movement);
        let side = |sign: f64| {
            let [from, to] =
                [CLEARANCE, spread + CLEARANCE].map(|feet| on_it.along(away, Feet::from_f64(sign * feet.to_f64())));
            Segment::new(from, to)
        };
        let sides =
            [1.0, -1.0].into_iter().filter(|_| fight.spot(who).within(CLEARANCE, on_it)).map(side).filter(is_open);
        if let Some(side) = sides.min_by_key(|side| !map::is_vacant(fight, who, side.to)) {
            resolver.agenda.then(MovementTask::Place { who: id, to: side.to, how: Arrival::Pushed });
        }
    }
}

/// Whoever comes back to a square that has been taken appears in the nearest free one.
pub fn return_to_the_field(resolver: &mut Resolver, id: CreatureId) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
    if !fight.rules.map || !map::takes_room(fight, who) || fight.effective(who).has_flag(flags::ENCLOSED) {
        return;
    }
    let to = landing_square(fight, who, fight.spot(who));
    if to != Body::of(fight, who).spot {
        resolver.agenda.then(MovementTask::Place { who: id, to, how: Arrival::Teleported });
    }
}

/// The free spot nearest to the one that a creature is sent to by teleport. On the grid that is a square's centre.
pub fn landing_square(fight: &Fight, who: Entity, spot: Point) -> Point {
    if !fight.rules.has_grid() {
        return spot;
    }
    let (own, aim) = (Space::of(fight, who), Square::at(spot));
    let is_free = |square: &Square| {
        let space = own.moved_to(*square);
        fight
            .roster
            .entities()
            .all(|other| other == who || !Space::of(fight, other).overlaps(space) || !map::takes_room(fight, other))
            && space
                .squares()
                .all(|part| map::is_clear(fight, Segment::new(aim.centre(), part.centre()), WallKind::stops_movement))
    };
    if is_free(&aim) {
        return aim.centre();
    }
    let mut about: Vec<_> = aim.plus(Square(-6, -6)).block(13).collect();
    about.sort_by_cached_key(|square| (square.centre().distance_squared(spot), *square));
    let is_no_drop = |square: &Square| map::floor_at(fight, square.centre()) >= map::floor_at(fight, spot);
    about.into_iter().filter(is_no_drop).find(is_free).unwrap_or(aim).centre()
}

pub fn fall_damage(height: Feet) -> Option<DamageDice> {
    let count = u32::try_from((height.0.truncated() / 10).min(20)).ok().filter(|count| *count > 0)?;
    let amount = Dice::default().plus_dice(&"1d6".parse().ok()?, count).into();
    Some(DamageDice { amount, damage_type: Some(known!("bludgeoning")) })
}
