//! What an action does in each tick: its swing meets whoever is inside, and its user turns, lunges or dashes.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::schema::{ActionDef, Swing},
    rules::{
        access::{Fight, Resolver},
        agenda::{GoodsTask, Launched, MovementTask, Resolution, StanceTask, Stride},
        creature::{Preparing, Stroke},
        journal::Fact,
        map, movement,
        values::{Cause, Ids, Order},
    },
    units::{CreatureId, Degrees, Feet, Ratio, Segment, Ticks},
};

/// Whether a swing or a projectile of `user`'s can hit this creature.
pub(super) fn is_fair_game(fight: &Fight, user: Entity, other: Entity) -> bool {
    !fight.is_dead(other) && fight.health(other).is_some() && !fight.are_friends(user, other) && fight.takes_part(other)
}

pub(super) fn body_radius(fight: &Fight, who: Entity) -> Feet {
    Feet(Ratio::whole(5 * fight.identity(who).size.squares()) * Ratio::HALF)
}

/// Lands an action on those whom it has met.
pub(super) fn meet(resolver: &mut Resolver, action: &Arc<ActionDef>, order: &Order, cause: Cause, targets: Ids) {
    let mut order = Order { targets, ..order.clone() };
    order.handling.get_or_insert_default().has_met = true;
    resolver.agenda.then(Resolution::Land(Box::new(Launched { action: action.clone(), order, cause, ..default() })));
}

fn inside(fight: &Fight, user: Entity, swing: Swing, struck: &[CreatureId]) -> Ids {
    let position = fight.position(user);
    let is_met = |(id, other): &&(CreatureId, Entity)| {
        swing.covers(position.spot, position.facing, fight.spot(*other))
            && (fight.position(*other).z == position.z || map::is_within(fight, user, swing.reach, *other))
            && is_fair_game(fight, user, *other)
            && !struck.contains(id)
            && map::first_barrier(fight, Segment::new(position.spot, fight.spot(*other))).is_none()
    };
    fight.roster.members().iter().filter(is_met).map(|(id, _)| *id).collect()
}

/// One tick of a swing. `stroke` is unset where it has no time to last in.
pub(super) fn sweep(resolver: &mut Resolver, action: &Arc<ActionDef>, order: &Order, stroke: Option<&Stroke>) {
    let (fight, user) = (resolver.fight, resolver.fight.anyone(order.user));
    let Some(swing) = action.swing else { return };
    let struck = stroke.map_or(&[][..], |stroke| &stroke.struck);
    let met = if fight.rules.map {
        inside(fight, user, swing, struck)
    } else {
        let is_new = |id: &CreatureId| !struck.contains(id) && is_fair_game(fight, user, fight.anyone(*id));
        order.targets.iter().copied().filter(is_new).collect()
    };
    if !met.is_empty() {
        resolver.agenda.then(GoodsTask::Stance(order.user, StanceTask::Struck(met.to_vec())));
        meet(resolver, action, order, Cause::default(), met);
    } else if struck.is_empty() && stroke.is_none_or(|stroke| stroke.elapsed + Ticks(1) >= action.active) {
        resolver.note(user, || Fact::Said(format!("hits nobody with {}.", action.title())));
    }
}

/// A later tick of a swing, unless something has stopped it since it fell due.
pub fn sweep_on(resolver: &mut Resolver, id: CreatureId) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
    let stroke = fight.activity(who).stroke.as_deref();
    if let Some(stroke) = stroke.filter(|stroke| super::needs::inhibition(fight, who, &stroke.action).is_none()) {
        sweep(resolver, &stroke.action, &stroke.order, Some(stroke));
    }
}

/// The `tick`th of `ticks` steps. They differ by a millionth, so that they add up exactly.
fn step_of(distance: Feet, tick: Ticks, ticks: Ticks) -> Feet {
    let covered = |tick: Ticks| i128::from(distance.0.millionths()) * i128::from(tick.0) / i128::from(ticks.0.max(1));
    Feet(Ratio::from_millionths((covered(tick) - covered(tick - Ticks(1))) as i64))
}

/// One tick of a wind-up's tracking and lunge, or of a dash.
pub fn glide(resolver: &mut Resolver, id: CreatureId) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
    let (activity, position) = (fight.activity(who), fight.position(who));
    let (heading, length, facing) = match (activity.preparing.as_deref(), activity.stroke.as_deref()) {
        _ if !fight.rules.map || !fight.can_act(who) => return,
        (Some(preparing), _) => {
            let (facing, length) = close_in(fight, who, preparing);
            (facing, length, Some(facing))
        }
        (None, Some(Stroke { action, elapsed, order, .. })) => {
            let chosen = || order.handling.as_ref()?.heading;
            let Some(heading) = fight.pilot(who).and_then(|pilot| pilot.heading).or_else(chosen) else { return };
            (heading, step_of(action.dash, *elapsed, action.active), None)
        }
        (None, None) => return,
    };
    let to = if length > Feet::ZERO { movement::stride(fight, who, heading, length).to } else { position.spot };
    resolver.agenda.then(MovementTask::Strides(vec![Stride { who: id, to, facing }]));
}

/// The way that it faces after this tick of its wind-up, and how far it lunges.
fn close_in(
    fight: &Fight,
    who: Entity,
    Preparing { action, order, remaining, total, .. }: &Preparing,
) -> (Degrees, Feet) {
    let position = fight.position(who);
    let target = order.targets.first().and_then(|id| fight.entity(*id)).filter(|target| *target != who);
    let facing = target.filter(|_| action.tracking > Degrees::default()).map_or(position.facing, |target| {
        let most = action.tracking.to_f64() / Ticks::SECOND.0 as f64;
        let turn = position.facing.turn_to(position.spot.bearing(fight.spot(target))).to_f64();
        Degrees::from_f64((position.facing.to_f64() + turn.clamp(-most, most)).rem_euclid(360.0))
    });
    // A charge or a delay comes first, and the lunge takes the wind-up's own time.
    let time = action.prepare.min(*total);
    let length = step_of(action.lunge, time - *remaining, time);
    let room = target.map(|target| {
        position.spot.distance(fight.spot(target)) - body_radius(fight, who) - body_radius(fight, target)
    });
    (facing, room.map_or(length, |room| length.min(room)))
}
