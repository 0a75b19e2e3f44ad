//! A projectile flies a tick at a time, until a body or a wall stops it or its range is spent.

use bevy::prelude::*;

use super::swing::{body_radius, is_fair_game, meet};
use crate::{
    data::schema::Projectile,
    rules::{
        access::{Fight, Resolver},
        agenda::{Flight, Launched, TimeTask},
        journal::Fact,
        map,
        values::{Ids, Shot},
    },
    units::{CreatureId, Feet, Point, Ratio, Segment, Ticks},
};

/// How far along its line a shot first touches a body, if it does between two distances.
fn touches(shot: &Shot, (near, far): (Feet, Feet), centre: Point, radius: f64) -> Option<Feet> {
    let ((way_x, way_y), (x, y)) =
        (shot.from.offset(shot.from.along(shot.heading, Feet::new(1))), shot.from.offset(centre));
    let (ahead, aside) = (x * way_x + y * way_y, x * way_y - y * way_x);
    let slack = radius * radius - aside * aside;
    let half = slack.max(0.0).sqrt();
    let is_met = slack >= 0.0 && ahead >= 0.0 && ahead - half <= far.to_f64() && ahead + half >= near.to_f64();
    is_met.then(|| Feet::from_f64(ahead - half))
}

/// The bodies on a stretch of its way, the nearest first.
fn bodies(fight: &Fight, user: Entity, shot: &Shot, projectile: Projectile, stretch: (Feet, Feet)) -> Vec<CreatureId> {
    let met = fight.roster.members().iter().filter_map(|&(id, other)| {
        let radius = (body_radius(fight, other) + projectile.radius).to_f64();
        let distance = touches(shot, stretch, fight.spot(other), radius)?;
        let is_open = || map::first_barrier(fight, Segment::new(shot.from, fight.spot(other))).is_none();
        (is_fair_game(fight, user, other) && !shot.struck.contains(&id) && is_open()).then_some((distance, id))
    });
    let mut met: Vec<_> = met.collect();
    met.sort_unstable();
    met.into_iter().map(|(_, id)| id).take(projectile.pierces as usize + 1 - shot.struck.len()).collect()
}

/// The launch, or one tick of the flight. On the turn clock it flies all the way at once.
pub(super) fn fly(resolver: &mut Resolver, Launched { action, mut order, cause, .. }: Launched) {
    let (fight, user) = (resolver.fight, resolver.fight.anyone(order.user));
    let (Some(projectile), Some(speed), Some(range)) = (action.projectile, action.speed, action.range) else { return };
    let mut shot = order.handling.as_mut().and_then(|handling| handling.shot.take()).unwrap_or_else(|| {
        let position = fight.position(user);
        let aim = order.at.or_else(|| Some(fight.spot(fight.entity(*order.targets.first()?)?)));
        let heading = aim.filter(|aim| *aim != position.spot).map_or(position.facing, |aim| position.spot.bearing(aim));
        Shot { from: position.spot, heading, ..default() }
    });
    let after = |ticks: Ticks| {
        let millionths = i128::from(speed.0.millionths()) * i128::from(ticks.0) / i128::from(Ticks::SECOND.0);
        Feet(Ratio::from_millionths(millionths.min(range.0.millionths().into()) as i64))
    };
    let far = if fight.clock.is_realtime() { after(shot.ticks) } else { range };
    let (before, here) = (shot.from.along(shot.heading, shot.flown), shot.from.along(shot.heading, far));
    let met = if far > Feet::ZERO { bodies(fight, user, &shot, projectile, (shot.flown, far)) } else { Vec::new() };
    if !met.is_empty() {
        meet(resolver, &action, &order, cause.clone(), Ids::from_slice(&met));
        shot.struck.extend(met);
    }
    if shot.struck.len() > projectile.pierces as usize {
        return;
    } else if before != here && map::first_barrier(fight, Segment::new(before, here)).is_some() {
        return resolver.note(user, || Fact::Said(format!("hits a wall with {}.", action.title())));
    } else if far >= range {
        if shot.struck.is_empty() {
            resolver.note(user, || Fact::Said(format!("hits nobody with {}.", action.title())));
        }
        return;
    }
    (shot.flown, shot.ticks) = (far, shot.ticks + Ticks(1));
    (order.targets, order.at) = (Ids::new(), Some(shot.from.along(shot.heading, after(shot.ticks))));
    order.handling.get_or_insert_default().shot = Some(shot);
    let flight =
        Flight { action, order, remaining: Ticks(1), total: Ticks(1), from: here, cause: Some(cause), ..default() };
    resolver.agenda.then(TimeTask::Fly(Box::new(flight)));
}
