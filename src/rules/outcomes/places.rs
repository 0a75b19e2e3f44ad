//! Outcomes that concern a place: making and moving a zone, what it does to those in it, and where a teleport ends.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::schema::{Destination, FeatureDef, Outline, RoomDef, ZoneDef, ZoneMove},
    rules::{
        access::{Fight, Resolver},
        agenda::{Delivery, EffectTask, Resolution, Zone},
        journal::Fact,
        map::{self, Body},
        modifiers::Scope,
        movement, triggers,
        values::{Cause, Holding, Ids, Prompt, Tags},
    },
    units::{CreatureId, Degrees, Feet, HALF_SQUARE, Id, Point, Ratio},
};

pub fn spot_of(scope: Scope, place: Destination, cause: &Cause) -> Option<Point> {
    match place {
        Destination::Spot(spot) => Some(spot),
        Destination::Aim => cause.at,
        Destination::Room(id) => scope.fight.encounter.room(id).map(RoomDef::middle),
        Destination::Zone(name) => Some(scope.fight.zones.newest(cause.user?, name)?.spot),
        Destination::User => (scope.user != Entity::PLACEHOLDER).then(|| scope.fight.spot(scope.user)),
    }
}

pub fn teleport_to(scope: Scope, destination: Destination, cause: &Cause) -> Option<Point> {
    let (fight, mut spot) = (scope.fight, spot_of(scope, destination, cause)?);
    if destination == Destination::User {
        let side = if scope.user == scope.it { default() } else { spot.bearing(fight.spot(scope.it)) };
        spot = spot.along(side, Feet::SQUARE);
    }
    Some(movement::landing_square(fight, scope.it, spot))
}

pub fn shape_of(zone: &ZoneDef, maker: Point, spot: Point) -> Option<Outline> {
    let wall = zone.length.map(|length| {
        // It is set square to the grid or on its diagonal, so that it runs through the centres of squares.
        let across = Degrees::from_f64((maker.bearing(spot).to_f64() / 45.0).round() * 45.0 + 90.0);
        let half = Feet(length.0 * Ratio::HALF);
        Outline::Strip(spot.along(across, half), spot.along(across, Feet::ZERO - half), zone.radius.max(HALF_SQUARE))
    });
    wall.or(zone.cube.map(|side| Outline::cube(spot, side)))
}

/// With no map, those whom a zone that is aimed at them holds.
fn named(fight: &Fight, cause: &Cause, targets: &[CreatureId]) -> Vec<CreatureId> {
    if fight.rules.map || targets == cause.user.as_slice() { Vec::new() } else { targets.to_vec() }
}

pub fn make_zone(resolver: &mut Resolver, scope: Scope, zone: &ZoneDef, cause: &Cause, targets: &[CreatureId]) {
    let (fight, maker, anchor) = (resolver.fight, scope.user, targets.first().copied().or(cause.user));
    let own = Scope { me: maker, ..scope };
    let name = if zone.name.is_empty() { cause.id.unwrap_or_default().title() } else { zone.name.clone() };
    let (flags, modifiers, triggers) = (zone.flags.clone(), zone.modifiers.clone(), zone.triggers.clone());
    let def = Arc::new(FeatureDef { id: Id::new(&name), name, flags, modifiers, triggers, ..default() });
    let aim = cause.at.map(|at| map::landing_spot(fight, Body::of(fight, maker), at));
    let spot = aim.unwrap_or(fight.spot(fight.anyone(anchor)));
    // A solid wall goes beside the square that it is aimed at, so that nobody stands in it.
    let is_edge = zone.ground.solid.is_some() && fight.rules.has_grid();
    let spot = if is_edge { spot.towards(fight.spot(maker), HALF_SQUARE) } else { spot };
    let shape = shape_of(zone, fight.spot(maker), spot);
    resolver.agenda.then(EffectTask::Zone(Box::new(Zone {
        holding: Holding {
            giver: cause.user,
            magical: cause.tags.has(Tags::MAGICAL),
            slot: cause.slot,
            is_sustained: cause.concentration,
            form: cause.form,
            numbers: scope.numbers_to_keep(cause),
            ..Holding::of(&def)
        },
        spot: shape.map_or(spot, Outline::middle),
        z: map::height_aimed_at(fight, spot),
        radius: zone.radius,
        shape,
        ground: zone.ground,
        follows: anchor.filter(|_| zone.follows),
        remaining: zone.lasts.map(|lasts| own.duration(lasts)),
        concentration: cause.concentrating(),
        stops_at_walls: zone.stops_at_walls(),
        each_step: zone.each_step,
        sweeps: zone.sweeps,
        every: zone.every,
        next_tick: zone.every.unwrap_or_default(),
        tick: zone.tick.clone(),
        grows: zone.grows,
        ending: zone.ending.clone(),
        named: if zone.follows { Vec::new() } else { named(fight, cause, targets) },
        ..default()
    })));
}

pub fn move_zone(resolver: &mut Resolver, terms: &ZoneMove, cause: &Cause, targets: &[CreatureId]) {
    let fight = resolver.fight;
    let Some((maker, zone)) =
        cause.user.and_then(|maker| Some((fight.anyone(maker), fight.zones.newest(maker, terms.zone)?)))
    else {
        return;
    };
    let (from, own) = (zone.spot, fight.position(maker));
    let goal = match cause.at.or_else(|| Some(fight.spot(fight.entity(*targets.first()?)?))) {
        _ if terms.away => from.along(if own.spot == from { own.facing } else { own.spot.bearing(from) }, terms.by),
        Some(aim) => from.towards(aim, terms.by.min(from.distance(aim))),
        None => return,
    };
    let spot = map::landing_spot(fight, Body::point(from), goal);
    let named = if terms.away { zone.named.clone() } else { named(fight, cause, targets) };
    let moved = Box::new(Zone { spot, shape: zone.shape.map(|shape| shape.about(spot)), named, ..zone.clone() });
    resolver.note(maker, || Fact::Said(format!("moves {}.", zone.holding.name())));
    resolver.agenda.then(EffectTask::MoveZone(moved.clone()));
    if zone.sweeps && fight.rules.map {
        resolver.agenda.then(Resolution::Drifted(moved, from));
    } else if zone.sweeps && moved.named != zone.named {
        resolver.agenda.then(Resolution::Swept(moved));
    }
}

fn occupants<'a>(fight: &'a Fight, zone: &'a Zone) -> impl Iterator<Item = (CreatureId, Entity)> + 'a {
    fight.roster.members().iter().copied().filter(|(_, who)| !fight.is_dead(*who) && map::zone_has(fight, zone, *who))
}

pub fn end_zone(resolver: &mut Resolver, zone: &Zone) {
    let targets: Ids = occupants(resolver.fight, zone).map(|(id, _)| id).collect();
    let Some(owner) = zone.holding.giver.or(targets.first().copied()).filter(|_| resolver.may_end()) else { return };
    let prompt = Prompt { owner, holding: Some(zone.holding.clone()), ..default() };
    let at = Some(zone.spot).filter(|_| zone.follows.is_none() && resolver.fight.rules.map);
    let cause = Cause { concentration: false, is_area: true, at, ..triggers::cause_of_feature(resolver, prompt, &[]) };
    resolver.agenda.then(Resolution::Deliver(Box::new(Delivery { outcomes: zone.ending.clone(), cause, targets })));
}

pub fn tick_zone(resolver: &mut Resolver, zone: &Zone, periods: u64) {
    for (id, who) in occupants(resolver.fight, zone) {
        let prompt = Prompt { owner: id, holding: Some(zone.holding.clone()), ..default() };
        let cause = triggers::cause_of_feature(resolver, prompt, &[who]);
        let cause = Cause { tags: cause.tags | Tags::PERIODIC, ..cause };
        let delivery = Delivery { outcomes: zone.tick.clone(), cause, targets: Ids::from_slice(&[id]) };
        (0..periods).for_each(|_| resolver.agenda.then(Resolution::Deliver(Box::new(delivery.clone()))));
    }
}
