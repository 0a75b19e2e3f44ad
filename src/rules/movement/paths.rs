//! The way that a walk takes, and what it costs.

use std::cmp::Reverse;

use bevy::prelude::*;

use super::{
    bodies::MARGIN,
    lattice::{Lattice, Step, burden, feared, threat_of},
};
use crate::{
    data::schema::{DoorState, WallKind},
    rules::{
        access::Fight,
        agenda::{Waypoint, Zone},
        creature::{Targets, flags},
        journal::Obstacle,
        map::{self, Body, Space},
        modifiers::{self, Scope},
    },
    units::{Feet, Point, Segment, Square, squares},
};

/// Past this many squares, a walk across open ground is one straight line.
const FAR: i32 = 1000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Way(pub Vec<Waypoint>);

impl Way {
    pub fn cost(&self) -> Feet {
        self.0.iter().fold(Feet::ZERO, |sum, step| sum + step.cost)
    }

    pub fn end(&self) -> Option<Point> {
        self.0.last().map(|step| step.to)
    }

    /// The line of each step, for someone who sets out from `start`.
    pub fn lines(&self, start: Point) -> impl Iterator<Item = Segment> + Clone {
        let starts = std::iter::once(start).chain(self.0.iter().map(|step| step.to));
        starts.zip(&self.0).map(|(from, step)| Segment::new(from, step.to))
    }

    fn of_steps(steps: &[Step]) -> Self {
        let waypoint = |step: &Step| Waypoint {
            to: step.to.0.centre(),
            cost: step.cost,
            opens: step.opens,
            is_odd: step.to.1,
            z: None,
        };
        Self(steps.iter().map(waypoint).collect())
    }

    /// Climbs or dives to a height, 5 ft with each step, and straight up or down for the rest.
    fn rising(mut self, start: Point, from: Feet, to: Feet) -> Self {
        let mut z = from;
        for step in &mut self.0 {
            z = to.clamp(z - step.cost, z + step.cost).clamp(z - Feet::SQUARE, z + Feet::SQUARE);
            step.z = Some(z);
        }
        if z != to {
            let last = self.0.last().copied().unwrap_or(Waypoint { to: start, ..default() });
            self.0.push(Waypoint { z: Some(to), cost: (to - z).max(z - to), opens: None, ..last });
        }
        self
    }
}

/// Whether walls or ground could make a straight line the wrong way to go.
pub fn has_terrain(fight: &Fight) -> bool {
    fight.rules.map
        && (map::has_barriers(fight)
            || fight.zones.0.iter().any(|zone| zone.ground.difficult || zone.ground.pit > Feet::ZERO))
}

/// What a straight line costs off the grid, unless something stops it.
fn cost_of_line(fight: &Fight, who: Entity, line: Segment) -> Option<Feet> {
    let effort = map::effort(fight, line.from, line.to);
    let mut cost = Feet::from_f64(effort.to_f64() * (1 + burden(fight, who)) as f64);
    if !has_terrain(fight) {
        return Some(cost);
    }
    let (body, flies) = (Body::of(fight, who), Scope::of(fight, who).can_fly());
    let floor = map::floor_under(fight, body);
    let is_solid = !fight.effective(who).has_flag(flags::INCORPOREAL);
    for wall in map::barriers(fight, line).filter(|wall| is_solid && !wall.segment().holds(line.from)) {
        cost = cost + if wall.kind.stops_movement() { return None } else { Feet::new(5 * i64::from(body.z <= floor)) };
    }
    let matters = |zone: &&Zone| {
        (zone.ground.difficult || zone.ground.pit > Feet::ZERO) && map::outline_of(fight, zone).meets(line)
    };
    let zones: Vec<_> = fight.zones.0.iter().filter(matters).collect();
    let pieces = if zones.is_empty() { 0 } else { (line.length().to_f64() * 2.0).ceil().min(4000.0) as u32 };
    let (mut difficult, is_hindered) = (0, body.z <= floor && !fight.effective(who).has_flag(flags::UNHINDERED));
    for piece in 0..pieces {
        let body = Body { spot: line.at((f64::from(piece) + 0.5) / f64::from(pieces)), ..body };
        if !flies && map::floor_under(fight, body) != floor {
            return None;
        }
        difficult += u32::from(
            is_hindered && zones.iter().any(|zone| zone.ground.difficult && map::zone_holds(fight, zone, body)),
        );
    }
    Some(cost + Feet::from_f64(line.length().to_f64() * f64::from(difficult) / f64::from(pieces.max(1))))
}

/// The nearest centre of a square that no wall parts from a spot.
fn entry(fight: &Fight, spot: Point) -> Option<Square> {
    let about = Square::at(spot).plus(Square(-1, -1)).block(3);
    let open =
        about.filter(|square| map::is_clear(fight, Segment::new(spot, square.centre()), WallKind::stops_movement));
    open.min_by_key(|square| spot.distance_squared(square.centre()))
}

/// Off the grid, a way from square to square is pulled as straight as it will go without touching harmful ground.
fn straightened(fight: &Fight, who: Entity, start: Square, steps: &[Step], end: Option<Point>) -> Way {
    let mut rough = Way::of_steps(steps).0;
    let link = |from: Point, to: Point| Waypoint { to, cost: from.distance(to), ..default() };
    rough.insert(0, link(fight.spot(who), start.centre()));
    rough.extend(end.zip(rough.last().copied()).map(|(end, last)| link(last.to, end)));
    let (mut way, mut from) = (Way::default(), fight.spot(who));
    for step in rough {
        let last = way.0.last().copied();
        let is_cut = |zone: &Zone| {
            map::outline_of(fight, zone).meets(Segment::new(from, step.to)) && map::harms(fight, zone, who)
        };
        let joined = last.filter(|_| step.opens.is_none() && !fight.zones.0.iter().any(is_cut)).and_then(|last| {
            let cost = cost_of_line(fight, who, Segment::new(from, step.to))?;
            (cost <= last.cost + step.cost + Feet::from_f64(0.5)).then_some(Waypoint { to: step.to, cost, ..last })
        });
        match joined {
            Some(joined) => _ = way.0.pop().map(|_| way.0.push(joined)),
            None => {
                from = last.map_or(from, |last| last.to);
                let cost = cost_of_line(fight, who, Segment::new(from, step.to)).unwrap_or(step.cost);
                way.0.push(Waypoint { cost, ..step });
            }
        }
    }
    way
}

/// Whether a spot is nearer than its own to someone whom it fears.
pub fn is_afraid_of(fight: &Fight, who: Entity, spot: Point) -> bool {
    fight.rules.map
        && feared(fight, who).any(|other| map::gap_from(fight, who, spot, other) < map::gap(fight, who, other))
}

/// The cheapest legal way to a spot and, among those, the one that provokes least. `z` is a height to fly to.
pub fn way_to(fight: &Fight, who: Entity, to: Point, z: Option<Feet>) -> Result<Way, Obstacle> {
    let (here, body) = (fight.spot(who), Body::standing(fight, who, to));
    let (from, z) = (body.z, z.filter(|z| *z != body.z).map(|z| z.max(map::floor_under(fight, body))));
    if z.is_some() && !Scope::of(fight, who).can_fly() {
        return Err(Obstacle::CannotFly);
    }
    map::open_way(fight, who, to)?;
    let straight = |cost: Feet| Way(vec![Waypoint { to: body.spot, cost, ..default() }]);
    let goal = Space { level: squares(z.unwrap_or(from)), ..Space::of(fight, who).moved_to(Square::at(to)) };
    let is_far = Space::of(fight, who).steps_to(goal).iter().any(|steps| steps.abs() > FAR);
    let line = (!fight.rules.has_grid() || is_far).then(|| cost_of_line(fight, who, Segment::new(here, to))).flatten();
    let is_in_the_way =
        |other: Entity| other != who && map::takes_room(fight, other) && Space::of(fight, other).overlaps(goal);
    let way = match line {
        _ if is_afraid_of(fight, who, to) => return Err(Obstacle::Afraid),
        _ if fight.rules.has_grid() && fight.roster.entities().any(is_in_the_way) => return Err(Obstacle::Taken),
        Some(cost) if is_far || !has_terrain(fight) || (burden(fight, who) == 0 && cost <= here.distance(to)) => {
            straight(cost)
        }
        _ if fight.rules.has_grid() => {
            let lattice = Lattice::new(fight, who, z.unwrap_or(from), goal.first, false);
            let steps = lattice.search(lattice.start(), Space { width: 1, ..goal }, 0, |square| square == goal.first);
            Way::of_steps(&steps.ok_or(Obstacle::NoWay)?)
        }
        _ => {
            let round = entry(fight, here).zip(entry(fight, to)).and_then(|(start, last)| {
                let lattice = Lattice::new(fight, who, z.unwrap_or(from), last, false);
                let steps = lattice.search((start, false), Space::at(last.centre()), 0, |square| square == last)?;
                Some(straightened(fight, who, start, &steps, Some(to)))
            });
            line.map(straight).into_iter().chain(round).min_by_key(Way::cost).ok_or(Obstacle::NoWay)?
        }
    };
    Ok(match z {
        Some(z) => way.rising(here, from, z),
        None => way,
    })
}

/// The autopilot's way to the first spot that `arrives` takes, all of which lie within `range` of `target`.
/// It opens doors that are not locked. `z` is a height to fly to.
fn way_towards(
    fight: &Fight,
    who: Entity,
    (target, range): (Space, Feet),
    z: Feet,
    mut arrives: impl FnMut(Point) -> bool,
) -> Option<Way> {
    let (here, from) = (fight.spot(who), fight.position(who).z);
    let lattice = Lattice::new(fight, who, z, target.first, true).widened(target.width);
    let start = if fight.rules.has_grid() { lattice.start() } else { (entry(fight, here)?, false) };
    let steps =
        lattice.search(start, target, squares(range), |square| lattice.is_free(square) && arrives(square.centre()))?;
    let way =
        if fight.rules.has_grid() { Way::of_steps(&steps) } else { straightened(fight, who, start.0, &steps, None) };
    Some(if z == from { way } else { way.rising(here, from, z) })
}

/// The way to the nearest place from which it has `target` in range, with nothing in between.
pub fn way_to_strike(fight: &Fight, who: Entity, target: Entity, range: Feet) -> Option<Way> {
    let (own, theirs) = (fight.position(who).z, fight.position(target).z);
    let z = if Scope::of(fight, who).can_fly() { own.clamp(theirs - range, theirs + range) } else { own };
    let (goal, space) = (Space::of(fight, target), Space { level: squares(z), ..Space::of(fight, who) });
    let arrives = |spot: Point| {
        let is_near = if fight.rules.has_grid() {
            space.moved_to(Square::at(spot)).gap(goal, fight.rules.distance) <= range
        } else {
            map::is_within_from(fight, who, spot, range, target)
        };
        is_near && map::has_line_of_effect(fight, Body::standing(fight, who, spot), Body::of(fight, target))
    };
    let straight = (z == own).then(|| way_straight_at(fight, who, target, range)).flatten();
    let search = |arrives: &dyn Fn(Point) -> bool| way_towards(fight, who, (goal, range), z, arrives);
    let way = straight.filter(|way| way.end().is_some_and(arrives)).or_else(|| search(&arrives))?;
    let has_room = |way: &Way| way.end().is_none_or(|end| arrives(end) && map::is_vacant(fight, who, end));
    // Off the grid nobody bars a spot, but a table does not stack its figures while there is room.
    if fight.rules.has_grid() || fight.clock.is_realtime() || has_room(&way) {
        return Some(way);
    }
    let most = way.cost().max(Scope::of(fight, who).movement_left());
    let round = || search(&|spot| arrives(spot) && map::is_vacant(fight, who, spot)).filter(|way| way.cost() <= most);
    let short = stopped_short(fight, who, &way, target, range).filter(|way| way.end().is_some_and(arrives));
    if short.as_ref().is_some_and(has_room) { short } else { round().or(short).or(Some(way)) }
}

/// The same way with its last stretch cut off where `target` comes within range.
fn stopped_short(fight: &Fight, who: Entity, way: &Way, target: Entity, range: Feet) -> Option<Way> {
    let (last, before) = way.0.split_last()?;
    let from = before.last().map_or(fight.spot(who), |step| step.to);
    let to = fight.spot(target).towards(from, map::reach_between(fight, who, target, range) - MARGIN);
    let last = Waypoint { to, cost: cost_of_line(fight, who, Segment::new(from, to))?, ..*last };
    Some(Way([before, &[last]].concat()))
}

/// Off the grid no search can better a straight line that meets no wall, hard ground or blow, and ends on a free spot.
fn way_straight_at(fight: &Fight, who: Entity, target: Entity, range: Feet) -> Option<Way> {
    let (here, length) = (fight.spot(who), map::gap(fight, who, target) - range);
    if fight.rules.has_grid() || length <= Feet::ZERO || feared(fight, who).next().is_some() {
        return None;
    }
    let mut ends = [length, length + MARGIN].into_iter().map(|length| here.towards(fight.spot(target), length));
    let line = Segment::new(here, ends.find(|end| map::is_within_from(fight, who, *end, range, target))?);
    let is_in_the_way = |zone: &Zone| map::outline_of(fight, zone).meets(line);
    let space = Space::of(fight, who).moved_to(Square::at(line.to));
    let is_there = |other| other != who && Space::of(fight, other).overlaps(space) && map::takes_room(fight, other);
    if fight.zones.0.iter().any(is_in_the_way)
        || map::barriers(fight, line).next().is_some()
        || fight.roster.entities().any(is_there)
    {
        return None;
    }
    let way = Way(vec![Waypoint { to: line.to, cost: cost_of_line(fight, who, line)?, ..default() }]);
    provokers(fight, who, &way).is_empty().then_some(way)
}

/// Whether a way leads into a harmful zone that the creature is not in yet.
fn leads_into_harm(fight: &Fight, who: Entity, way: &Way) -> bool {
    let lines = way.lines(fight.spot(who));
    let mut harmful =
        fight.zones.0.iter().filter(|zone| map::harms(fight, zone, who) && !map::zone_has(fight, zone, who));
    harmful.any(|zone| lines.clone().any(|line| map::outline_of(fight, zone).meets(line)))
}

/// Of a few ways that lead off and into no harm, the one that ends farthest from `feared`.
pub fn way_off(fight: &Fight, who: Entity, feared: Entity, most: Feet) -> Option<Way> {
    let (here, there) = (fight.spot(who), fight.spot(feared));
    let away = there.bearing(here).to_f64();
    let ways = [0.0, 45.0, -45.0, 90.0, -90.0].into_iter().filter_map(|turn| {
        let goal = map::landing_spot(
            fight,
            Body::of(fight, who),
            here.along(crate::units::Degrees::from_f64(away + turn), most),
        );
        let way = way_to(fight, who, super::forced::landing_square(fight, who, goal), None).ok()?;
        let way = Some(shortened(fight, who, way, most)).filter(|way| !leads_into_harm(fight, who, way))?;
        Some((map::gap_from(fight, who, way.end()?, feared), way))
    });
    let farthest = |best: (Feet, Way), next: (Feet, Way)| if next.0 > best.0 { next } else { best };
    let straight = ways.reduce(farthest);
    let is_cornered =
        !fight.walls().is_empty() && straight.as_ref().is_none_or(|(_, way)| way.cost() + Feet::SQUARE < most);
    let blows = |(_, way): &(Feet, Way)| provokers(fight, who, way).len();
    let winding = is_cornered.then(|| way_out(fight, who, feared, most)).flatten();
    let winding =
        winding.filter(|own| blows(own) <= straight.as_ref().map_or(0, blows) && !leads_into_harm(fight, who, &own.1));
    let best = straight.into_iter().chain(winding).reduce(farthest);
    best.filter(|(gap, _)| *gap > map::gap(fight, who, feared)).map(|(_, way)| way)
}

/// The way through doors and round corners that ends farthest from `feared`, and how far that is.
fn way_out(fight: &Fight, who: Entity, feared: Entity, most: Feet) -> Option<(Feet, Way)> {
    let (here, z) = (fight.spot(who), fight.position(who).z);
    let lattice = Lattice::new(fight, who, z, Square::at(here), true).widened(squares(most));
    let start = if fight.rules.has_grid() { lattice.start() } else { (entry(fight, here)?, false) };
    let gap = |spot: Point| map::gap_from(fight, who, spot, feared);
    let goal = lattice.within(start, most).map(Square::centre).min_by_key(|spot| Reverse(gap(*spot)))?;
    let way =
        shortened(fight, who, way_towards(fight, who, (Space::at(goal), Feet::ZERO), z, |spot| spot == goal)?, most);
    Some((gap(way.end()?), way))
}

/// As much of a way as this much movement pays for, ending on nobody's square.
pub fn shortened(fight: &Fight, who: Entity, mut way: Way, budget: Feet) -> Way {
    let (mut left, mut from) = (budget, fight.spot(who));
    let paid = way
        .0
        .iter()
        .take_while(|step| (step.cost <= left).then(|| (left, from) = (left - step.cost, step.to)).is_some())
        .count();
    let next = way.0.drain(paid..).next();
    if let Some(next) = next.filter(|_| !fight.rules.has_grid() && left > Feet::ZERO) {
        let to = Segment::new(from, next.to).at(left.to_f64() / next.cost.to_f64());
        way.0.push(Waypoint { to, cost: left, z: None, ..next });
    }
    let is_taken = |step: &Waypoint| {
        let own = Space::of(fight, who).moved_to(Square::at(step.to));
        let own = Space { level: step.z.map_or(own.level, squares), ..own };
        fight
            .roster
            .entities()
            .any(|other| other != who && Space::of(fight, other).overlaps(own) && map::takes_room(fight, other))
    };
    while fight.rules.has_grid() && way.0.last().is_some_and(is_taken) {
        way.0.pop();
    }
    way
}

/// Whether a step that opens a door may still be taken.
pub fn is_still_open(fight: &Fight, who: Entity, from: Point, step: &Waypoint) -> bool {
    let is_opened = |wall: &crate::data::schema::Wall| {
        Some(wall.name) == step.opens && fight.encounter.door(wall.name) != DoorState::Locked
    };
    let from = if fight.rules.has_grid() { Square::at(from).centre() } else { from };
    fight.effective(who).has_flag(flags::INCORPOREAL)
        || !map::has_barriers(fight)
        || map::barriers(fight, Segment::new(from, step.to))
            .all(|wall| !wall.kind.stops_movement() || is_opened(&wall) || wall.segment().holds(from))
}

/// Those who could strike at a creature that takes this way, as it leaves their reach.
pub fn provokers(fight: &Fight, who: Entity, way: &Way) -> Targets {
    let spots = || std::iter::once(fight.spot(who)).chain(way.0.iter().map(|step| step.to));
    let is_left = |other: Entity, reach: Feet| {
        spots().zip(spots().skip(1)).any(|(from, to)| {
            let nearest =
                if fight.rules.has_grid() { from } else { Segment::new(from, to).nearest_to(fight.spot(other)) };
            map::is_within_from(fight, who, nearest, reach, other) && !map::is_within_from(fight, who, to, reach, other)
        })
    };
    let provokes = |other: &Entity| {
        fight.rules.map
            && threat_of(fight, *other, who).is_some_and(|reach| is_left(*other, reach))
            && !fight.effective(who).has_flag(flags::DISENGAGED)
            && modifiers::sees(fight, *other, who)
    };
    fight.roster.entities().filter(provokes).collect()
}
