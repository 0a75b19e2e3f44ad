//! What coming to a spot sets off: zones that are entered and left, and whoever is dragged along.

use bevy::prelude::*;

use super::{bodies::length_of, lattice::dragged};
use crate::{
    data::schema::{Cue, Stage, WallKind},
    rules::{
        access::{Fight, Resolver},
        agenda::{Arrival, EffectTask, MovementTask, Resolution, Zone},
        creature::flags,
        map::{self, Body},
        triggers,
        values::{Occasion, Origin},
    },
    units::{CreatureId, Feet, Point, Segment, Square},
};

/// Whether a step between two spots could mean anything to a zone.
pub fn changes_zones(fight: &Fight, who: Entity, from: Point, to: Point) -> bool {
    fight.zones.0.iter().any(|zone| {
        let holds = |spot: Point| map::zone_holds(fight, zone, Body::standing(fight, who, spot));
        if zone.follows == Some(fight.id(who)) {
            zone.sweeps
        } else {
            holds(from) != holds(to) || (zone.each_step && holds(to))
        }
    })
}

/// Those whose reach it is in at `to` and was not at `from`, if anyone listens for that.
pub fn entered_reaches(fight: &Fight, who: Entity, from: Point, to: Point) -> impl Iterator<Item = CreatureId> {
    let others =
        if fight.rules.map && fight.listeners.heard.has(Stage::EnteredReach) { fight.roster.members() } else { &[] };
    let is_entered = move |other: Entity| {
        let reach =
            fight.effective(other).reach.filter(|_| other != who && !fight.is_dead(other) && fight.takes_part(other));
        reach.is_some_and(|reach| {
            map::is_within_from(fight, who, to, reach, other) && !map::is_within_from(fight, who, from, reach, other)
        })
    };
    others.iter().filter(move |(_, other)| is_entered(*other)).map(|(id, _)| *id)
}

/// Off the grid, how far along a step it first comes into a zone or a reach where that may be answered, if that is
/// short of the step's end.
pub fn first_entry(fight: &Fight, who: Entity, line: Segment) -> Option<Feet> {
    let answers = |zone: &&Zone| {
        zone.follows != Some(fight.id(who)) && zone.holding.def.triggers.iter().any(|trigger| trigger.on == Cue::Enters)
    };
    let entry = |zone: &Zone| {
        let holds = |spot: Point| map::zone_holds(fight, zone, Body::standing(fight, who, spot));
        (map::outline_of(fight, zone).meets(line) && !holds(line.from)).then(|| first_along(line, holds))?
    };
    if !fight.rules.map || fight.rules.has_grid() {
        return None;
    }
    let is_in_a_reach = |spot: Point| entered_reaches(fight, who, line.from, spot).next().is_some();
    let reach = fight.listeners.heard.has(Stage::EnteredReach).then(|| first_along(line, is_in_a_reach)).flatten();
    fight.zones.0.iter().filter(answers).filter_map(entry).chain(reach).min()
}

fn first_along(line: Segment, holds: impl Fn(Point) -> bool) -> Option<Feet> {
    let pieces = pieces_of(line.length().to_f64());
    let mut lengths =
        (1..pieces).map(|piece| Feet::from_f64(line.length().to_f64() * f64::from(piece) / f64::from(pieces)));
    lengths.find(|gone| holds(line.from.towards(line.to, *gone)))
}

/// Whether it comes into another row of squares, in the direction in which it mostly goes.
fn crosses_a_row(line: Segment) -> bool {
    let ((right, up), [from, to]) = (line.from.offset(line.to), [line.from, line.to].map(Square::at));
    if right.abs() >= 0.99 * up.abs() { from.0 != to.0 } else { from.1 != to.1 }
}

/// A line is tried against a zone every half foot.
fn pieces_of(feet: f64) -> u32 {
    (feet * 2.0).ceil().clamp(1.0, 4000.0) as u32
}

/// Whether, at a spot, it would set off another zone of the same name that is stronger, or as strong and older.
fn is_outdone(fight: &Fight, zone: &Zone, who: Entity, spot: Point) -> bool {
    let is_set_off = |other: &&Zone| {
        other.holding.def.id == zone.holding.def.id
            && (std::ptr::eq(*other, zone)
                || (map::zone_holds(fight, other, Body::standing(fight, who, spot))
                    && triggers::triggered(fight, &crossing(other, fight.id(who), Stage::Entered))
                        .iter()
                        .any(|own| own.holding.def.id == zone.holding.def.id)))
    };
    let strongest = fight.zones.0.iter().rev().filter(is_set_off).max_by_key(|other| other.holding.potency());
    strongest.is_some_and(|strongest| !std::ptr::eq(strongest, zone))
}

fn crossing(zone: &Zone, id: CreatureId, stage: Stage) -> Occasion {
    let origin = Origin { features: Some([zone.holding.clone()].into()), ..default() };
    Occasion { origin, ..Occasion::about(id, stage) }
}

fn tell(resolver: &mut Resolver, zone: &Zone, id: CreatureId, stage: Stage) {
    let occasion = crossing(zone, id, stage);
    if triggers::is_heard(resolver.fight, resolver.agenda, &occasion) {
        resolver.agenda.then(Resolution::Raise(vec![occasion]));
    }
}

/// A zone that `sweeps` has come from another spot, or from nowhere: it is entered by those that it now lies on.
pub fn swept(resolver: &mut Resolver, zone: &Zone, from: Option<Point>, climb: Feet) {
    let fight = resolver.fight;
    let before = from.map(|from| map::outline_about(fight, zone, from));
    for &(id, who) in
        fight.roster.members().iter().filter(|(id, who)| zone.follows != Some(*id) && !fight.is_dead(*who))
    {
        // It lay lower by the climb, which is as if all others had been higher.
        let body = Body { z: fight.position(who).z + climb, ..Body::of(fight, who) };
        if map::zone_has(fight, zone, who) && before.is_none_or(|before| !map::outline_holds(fight, zone, before, body))
        {
            tell(resolver, zone, id, Stage::Entered);
        }
    }
}

pub fn moved(resolver: &mut Resolver, id: CreatureId, (from, from_height): (Point, Option<Feet>), how: Arrival) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
    let line = Segment::new(from, fight.spot(who));
    let height = fight.position(who).z;
    let climb = (height - from_height.unwrap_or(height)).to_f64();
    if fight.listeners.has_holds {
        let_go_of_those_below(resolver, who);
        if from != line.to {
            keep_holds(resolver, who, line, how);
        } else if climb != 0.0 {
            fight.givers_of(who, flags::GRAPPLED).for_each(|holder| let_go_if_far(resolver, holder, who));
        }
    }
    for zone in fight.zones.0.iter().filter(|_| fight.rules.map && !fight.is_absent(who)) {
        if zone.follows == Some(id) {
            if zone.sweeps {
                swept(resolver, zone, Some(Body::standing(fight, who, from).middle()), Feet::from_f64(climb));
            }
            continue;
        }
        let holds = |spot: Point, gone: f64| {
            let z = height - Feet::from_f64(climb * (1.0 - gone));
            map::zone_holds(fight, zone, Body { z, ..Body::standing(fight, who, spot) })
        };
        // A walk on the grid stops wherever a zone begins or ends. Anything else may pass right through one.
        let is_stepwise = fight.rules.has_grid() && how != Arrival::Pushed && !fight.clock.is_realtime();
        let pieces = if how == Arrival::Teleported || is_stepwise {
            1
        } else {
            pieces_of(line.length().to_f64().max(climb.abs()))
        };
        let (mut was_in, mut inside) = (holds(from, 0.0), 0.0);
        let is_met = pieces == 1 || fight.rules.has_grid() || map::outline_of(fight, zone).meets(line);
        for piece in (1..=pieces).filter(|_| is_met) {
            let gone = f64::from(piece) / f64::from(pieces);
            let spot = line.at(gone);
            let is_in = holds(spot, gone);
            inside += if is_stepwise { 5.0 } else { line.length().to_f64() / f64::from(pieces) };
            // In real time a walk comes in stretches of one tick, so the squares that it crosses are its steps.
            let has_crossed =
                || fight.clock.is_realtime() && piece == pieces && line.length() < Feet::SQUARE && crosses_a_row(line);
            let has_stepped =
                zone.each_step && (inside >= 4.999 || has_crossed()) && how != Arrival::Teleported && from != line.to;
            if is_in && (!was_in || has_stepped) {
                inside = 0.0;
                if !is_outdone(fight, zone, who, spot) {
                    tell(resolver, zone, id, Stage::Entered);
                }
            } else if was_in && !is_in {
                tell(resolver, zone, id, Stage::Left);
            }
            was_in = is_in;
        }
    }
    if !matches!(how, Arrival::Walked | Arrival::Passing) {
        if from != line.to && fight.listeners.heard.has(Stage::Displaced) {
            let occasion =
                Occasion { distance: Some(length_of(fight, from, line.to)), ..Occasion::about(id, Stage::Displaced) };
            resolver.agenda.then(Resolution::Raise(vec![occasion]));
        }
    } else if fight.listeners.heard.has(Stage::EnteredReach) {
        let reach_of = entered_reaches(fight, who, from, line.to).collect();
        let occasion = Occasion { reach_of, ..Occasion::about(id, Stage::EnteredReach) };
        if !occasion.reach_of.is_empty() && triggers::is_heard(fight, resolver.agenda, &occasion) {
            resolver.agenda.then(Resolution::Raise(vec![occasion]));
        }
    }
}

/// How far it can be from those that it has grappled.
fn grip_of(fight: &Fight, holder: Entity) -> Feet {
    fight.effective(holder).reach.unwrap_or_default().max(Feet::SQUARE)
}

/// A flier does not lift those that it has grappled.
fn let_go_of_those_below(resolver: &mut Resolver, who: Entity) {
    let (fight, body, reach) = (resolver.fight, Body::of(resolver.fight, who), grip_of(resolver.fight, who));
    for held in dragged(fight, who).filter(|held| Body::of(fight, *held).rise_to(body.z) > reach) {
        resolver.agenda.then(EffectTask::Release { holder: fight.id(who), held: fight.id(held) });
    }
}

fn let_go_if_far(resolver: &mut Resolver, holder: Entity, held: Entity) {
    let fight = resolver.fight;
    if !map::is_within(fight, holder, grip_of(fight, holder), held) {
        resolver.agenda.then(EffectTask::Release { holder: fight.id(holder), held: fight.id(held) });
    }
}

/// The nearest to a square that is taken, where a holder can put someone down.
fn free_square_in_the_grip(fight: &Fight, holder: Entity, held: Entity, taken: Point) -> Option<Point> {
    let around = Square::STEPS.into_iter().map(|step| Square::at(taken).plus(step).centre());
    let is_open = |spot: &Point| {
        map::is_vacant(fight, held, *spot)
            && map::is_within_from(fight, held, *spot, grip_of(fight, holder), holder)
            && map::is_clear(fight, Segment::new(taken, *spot), WallKind::stops_movement)
    };
    around.filter(is_open).min_by_key(|spot| spot.distance_squared(fight.spot(held)))
}

/// A walker takes those that it holds along. A grapple ends when anything else parts the two.
fn keep_holds(resolver: &mut Resolver, who: Entity, line: Segment, how: Arrival) {
    let fight = resolver.fight;
    for held in dragged(fight, who) {
        let (here, is_inside) = (fight.spot(held), fight.effective(held).has_flag(flags::ENCLOSED));
        let beside = Point { x: here.x + line.to.x - line.from.x, y: here.y + line.to.y - line.from.y };
        let to = if map::is_clear(fight, Segment::new(line.to, beside), WallKind::stops_movement) {
            beside
        } else {
            line.from
        };
        let is_taken = how == Arrival::Walked && fight.rules.has_grid() && !map::is_vacant(fight, held, to);
        let to = if is_taken { free_square_in_the_grip(fight, who, held, to).unwrap_or(to) } else { to };
        if is_inside || matches!(how, Arrival::Walked | Arrival::Passing) {
            resolver.agenda.then(MovementTask::Place {
                who: fight.id(held),
                to: if is_inside { line.to } else { to },
                how: Arrival::Dragged,
            });
        } else {
            let_go_if_far(resolver, who, held);
        }
    }
    if how == Arrival::Teleported && fight.effective(who).has_flag(flags::ENCLOSED) {
        resolver.agenda.then(EffectTask::Cure(fight.id(who), flags::ENCLOSED));
    }
    let drags_it = |holder: &Entity| how == Arrival::Dragged && fight.holder() == Some(*holder);
    for holder in fight.givers_of(who, flags::GRAPPLED).filter(|holder| !drags_it(holder)) {
        let_go_if_far(resolver, holder, who);
    }
}
