//! Outcomes that concern a place: making a zone, what it does to those in it, and where a teleport ends.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::schema::{Destination, FeatureDef, Outline, RoomDef, ZoneDef},
    rules::{
        access::Resolver,
        agenda::{Delivery, EffectTask, GoodsTask, Resolution, Walk, Zone},
        map::{self, Body},
        modifiers::Scope,
        movement, triggers,
        values::{Cause, Holding, Ids, Prompt, Tags},
    },
    units::{CreatureId, Degrees, Feet, HALF_SQUARE, Id, Point, Ratio},
};

pub fn teleport_to(scope: Scope, destination: Destination, cause: &Cause) -> Option<Point> {
    let (fight, from) = (scope.fight, scope.fight.spot(scope.user));
    let spot = match destination {
        Destination::Spot(spot) => spot,
        Destination::Aim => cause.at?,
        Destination::Room(id) => fight.encounter.room(id).map(RoomDef::middle)?,
        Destination::User if scope.user == Entity::PLACEHOLDER => return None,
        Destination::User => from
            .along(if scope.user == scope.it { default() } else { from.bearing(fight.spot(scope.it)) }, Feet::SQUARE),
    };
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

pub fn make_zone(resolver: &mut Resolver, zone: &ZoneDef, cause: &Cause, anchor: Option<CreatureId>) {
    let (fight, maker) = (resolver.fight, resolver.fight.anyone(cause.user));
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
            ..Holding::of(&def)
        },
        spot: shape.map_or(spot, Outline::middle),
        z: map::height_aimed_at(fight, spot),
        radius: zone.radius,
        shape,
        ground: zone.ground,
        follows: anchor.filter(|_| zone.follows),
        remaining: zone.lasts,
        concentration: cause.concentrating(),
        stops_at_walls: !zone.spreads && zone.length.is_none(),
        each_step: zone.each_step,
        sweeps: zone.sweeps,
        every: zone.every,
        next_tick: zone.every.unwrap_or_default(),
        tick: zone.tick.clone(),
        ..default()
    })));
}

pub fn tick_zone(resolver: &mut Resolver, zone: &Zone, periods: u64) {
    let fight = resolver.fight;
    let is_inside = |who: Entity| {
        !fight.is_dead(who) && !fight.is_absent(who) && map::zone_holds(fight, zone, Body::of(fight, who))
    };
    for &(id, who) in fight.roster.members().iter().filter(|(_, who)| is_inside(*who)) {
        let prompt = Prompt { owner: id, holding: Some(zone.holding.clone()), ..default() };
        let cause = triggers::cause_of_feature(resolver, prompt, &[who]);
        let cause = Cause { tags: cause.tags | Tags::PERIODIC, ..cause };
        let delivery = Delivery { outcomes: zone.tick.clone(), cause, targets: Ids::from_slice(&[id]) };
        (0..periods).for_each(|_| resolver.agenda.then(Resolution::Deliver(Box::new(delivery.clone()))));
    }
}

/// The user of `scope` walks up to so far, and pays nothing for it.
pub fn move_freely(resolver: &mut Resolver, scope: Scope, most: Feet, cause: &Cause) {
    let (fight, who, target) = (resolver.fight, scope.user, scope.it);
    let reach = fight.effective(who).reach.unwrap_or(Feet::SQUARE);
    let way = match cause.at {
        _ if !fight.rules.map || !fight.can_act(who) || Scope::of(fight, who).pace() == Feet::ZERO => None,
        Some(spot) => movement::way_to(fight, who, spot, None).ok(),
        None if target == who => return resolver.agenda.then(GoodsTask::UseMovement(fight.id(who), Feet::ZERO - most)),
        None if map::is_within(fight, who, reach, target) => None,
        None => movement::way_to_strike(fight, who, target, reach),
    };
    if let Some(mut way) = way.map(|way| movement::shortened(fight, who, way, most)) {
        way.0.iter_mut().for_each(|step| step.cost = Feet::ZERO);
        resolver.agenda.then(Resolution::Walk(Walk::along(fight.id(who), way, true)));
    }
}
