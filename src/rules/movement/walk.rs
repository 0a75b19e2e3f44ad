//! A creature's own movement, which provokes, and what coming to a spot sets off.

use bevy::prelude::*;

use crate::{
    data::schema::Stage,
    rules::{
        access::{Fight, Resolver},
        agenda::{Arrival, GoodsTask, MovementTask, Resolution, Walk, Zone},
        creature::{Life, flags},
        journal::Obstacle,
        map::{self, Route},
        modifiers::Scope,
        triggers,
        values::{Occasion, Origin},
    },
    units::{CreatureId, Feet, Point, Ratio},
};

/// A walk stops this far inside a range, so that rounding cannot leave it outside.
pub const MARGIN: Feet = Feet(Ratio::from_millionths(10));

/// What a walk to a spot costs, if the creature can make it now. Outside combat it is free.
pub fn cost_of_walk(fight: &Fight, who: Entity, to: Point, force: bool) -> Result<Feet, Obstacle> {
    let is_counted = fight.initiative(who).in_combat() && (fight.order.is_running() || fight.clock.is_realtime());
    let (scope, effort) = (Scope::of(fight, who), map::effort(fight, fight.spot(who), to));
    // Crawling costs double.
    let cost = match (is_counted, fight.effective(who).has_flag(flags::PRONE)) {
        (false, _) => Feet::ZERO,
        (true, false) => effort,
        (true, true) => effort + effort,
    };
    match *fight.life(who) {
        Life::Dead => Err(Obstacle::Down(Life::Dead)),
        _ if force => Ok(cost),
        life if life != Life::Alive => Err(Obstacle::Down(life)),
        _ if scope.speed() == Feet::ZERO => Err(Obstacle::CannotMove),
        _ if cost > scope.movement_left() + MARGIN => Err(Obstacle::TooFar { cost, left: scope.movement_left() }),
        _ => map::open_way(fight, who, to).map(|_| cost),
    }
}

/// How far along the way from `from` to `to` it last lies within `radius` of `centre`, if it leaves that circle.
fn leaves_at(from: Point, to: Point, centre: Point, radius: Feet) -> Option<Feet> {
    if centre.within(radius, to) {
        return None;
    }
    let ((way_x, way_y), (x, y), length) = (from.offset(to), from.offset(centre), from.distance(to).to_f64());
    let (ahead, aside) = ((x * way_x + y * way_y) / length, (x * way_y - y * way_x) / length);
    let slack = radius.to_f64().powi(2) - aside * aside;
    let exit = ahead + slack.max(0.0).sqrt();
    let is_inside = from.within(radius, centre);
    (is_inside || (slack >= 0.0 && (0.0..length).contains(&exit))).then(|| {
        let edge = Feet::from_f64(exit).max(Feet::ZERO);
        if centre.within(radius, from.towards(to, edge)) { edge } else { (edge - MARGIN).max(Feet::ZERO) }
    })
}

/// The first point on the way at which someone answers the walker's leaving their reach.
fn first_provocation(resolver: &Resolver, walk: &Walk) -> Option<(Feet, Occasion)> {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(walk.who));
    if !fight.rules.map || !fight.listeners.heard.has(Stage::LeavingReach) || fight.spot(who) == walk.to {
        return None;
    }
    let exit = |&(id, other): &(CreatureId, Entity)| {
        let reach = fight
            .effective(other)
            .reach
            .filter(|_| other != who && !walk.provoked.contains(&id) && fight.takes_part(other))?;
        Some((
            leaves_at(fight.spot(who), walk.to, fight.spot(other), map::reach_between(fight, who, other, reach))?,
            id,
        ))
    };
    let mut exits: Vec<_> = fight.roster.members().iter().filter_map(exit).collect();
    exits.sort_unstable();
    exits.chunk_by(|one, next| next.0 - one.0 <= MARGIN).find_map(|together| {
        let occasion = Occasion {
            reach_of: together.iter().map(|(_, id)| *id).collect(),
            ..Occasion::about(walk.who, Stage::LeavingReach)
        };
        triggers::is_heard(fight, resolver.agenda, &occasion).then_some((together[0].0, occasion))
    })
}

/// Goes as far as the next place at which it provokes, and waits there for the answers.
pub fn walk(resolver: &mut Resolver, mut walk: Box<Walk>) {
    let (fight, id) = (resolver.fight, walk.who);
    let (who, from) = (fight.anyone(id), fight.spot(fight.anyone(id)));
    let is_stopped = *fight.life(who) != Life::Alive || Scope::of(fight, who).speed() == Feet::ZERO;
    if fight.is_dead(who) || (is_stopped && !walk.provoked.is_empty()) {
        return;
    }
    let provocation = first_provocation(resolver, &walk);
    let (to, cost, how) = match &provocation {
        Some((gone, _)) => {
            (from.towards(walk.to, *gone), Feet(walk.cost.0 * gone.0.over(from.distance(walk.to).0)), Arrival::Passing)
        }
        None => (walk.to, walk.cost, Arrival::Walked),
    };
    resolver.agenda.then(MovementTask::Place { who: id, to, how });
    if cost > Feet::ZERO {
        resolver.agenda.then(GoodsTask::UseMovement(id, cost));
    }
    if let Some((_, occasion)) = provocation {
        walk.provoked.extend(&occasion.reach_of);
        walk.cost = walk.cost - cost;
        resolver.agenda.raise(vec![occasion], Resolution::Walk(walk));
    }
}

pub fn moved(resolver: &mut Resolver, id: CreatureId, from: Point, how: Arrival) {
    let (fight, to) = (resolver.fight, resolver.fight.spot(resolver.fight.anyone(id)));
    let is_entered = |zone: &&Zone| {
        let centre = map::centre_of(fight, zone);
        let is_crossed =
            || how != Arrival::Teleported && from != to && leaves_at(from, to, centre, zone.radius).is_some();
        zone.follows != Some(id)
            && !centre.within(zone.radius, from)
            && (centre.within(zone.radius, to) || is_crossed())
    };
    let entered = fight.zones.0.iter().filter(is_entered).map(|zone| Occasion {
        origin: Origin { features: Some([zone.holding.clone()].into()), ..default() },
        ..Occasion::about(id, Stage::Entered)
    });
    let walked = (how == Arrival::Walked).then(|| Occasion::about(id, Stage::Moved));
    for occasion in entered.chain(walked) {
        if triggers::is_heard(fight, resolver.agenda, &occasion) {
            resolver.agenda.then(Resolution::Raise(vec![occasion]));
        }
    }
}

/// Moves a creature away from another, as far as the walls allow.
pub fn push(resolver: &mut Resolver, id: CreatureId, pusher: CreatureId, distance: Feet) {
    let fight = resolver.fight;
    let (who, from) = (fight.anyone(id), fight.anyone(pusher));
    let (origin, here) = (fight.spot(from), fight.spot(who));
    let distance = distance.max((Feet::SQUARE - origin.distance(here)).min(Feet::ZERO));
    let steered = fight.pilot(from).and_then(|pilot| pilot.heading);
    let direction = if origin == here { steered.unwrap_or(fight.position(from).facing) } else { origin.bearing(here) };
    let mut stops = (1..=8)
        .rev()
        .map(|eighths| here.along(direction, Feet(distance.0 * Ratio::from_f64(f64::from(eighths) / 8.0))));
    if let Some(to) = stops.find(|stop| matches!(map::route(fight, who, here, *stop), Route::Direct)) {
        resolver.agenda.then(MovementTask::Place { who: id, to, how: Arrival::Pushed });
    }
}
