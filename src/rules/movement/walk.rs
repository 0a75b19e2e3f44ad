//! A creature's own movement, step by step: it is paid for, and it provokes.

use bevy::prelude::*;

use super::{
    arrival::{changes_zones, entered_reaches, first_entry},
    bodies::{MARGIN, length_of},
    lattice::{burden, is_dragged},
    paths::{Way, is_still_open, way_to},
};
use crate::{
    data::schema::{DoorState, Stage},
    rules::{
        access::{Fight, Resolver},
        agenda::{Arrival, EffectTask, GoodsTask, MovementTask, Resolution, Walk, Waypoint},
        creature::Life,
        journal::Obstacle,
        map,
        modifiers::Scope,
        triggers,
        values::Occasion,
    },
    units::{CreatureId, Feet, Point, Segment},
};

impl Walk {
    /// With `is_forced`, it goes on when its movement runs out.
    pub fn along(who: CreatureId, Way(mut ahead): Way, is_forced: bool) -> Box<Self> {
        ahead.reverse();
        Box::new(Self { who, ahead, is_forced, ..default() })
    }

    /// Whoever has been knocked prone on the way crawls the rest, and climbs no further. The autopilot stops instead,
    /// since it has planned a walk that no limit cuts short.
    fn reprice(&mut self, resolver: &Resolver, mut from: Point, burden: i64) {
        let fight = resolver.fight;
        let more = burden - std::mem::replace(&mut self.burden, burden);
        if !self.has_begun || more <= 0 {
            return;
        }
        if self.is_forced && resolver.agenda.run.is_some() {
            self.ahead.clear();
        } else if let Some(first_aloft) = self.ahead.iter().rposition(|step| step.z.is_some()) {
            self.ahead.drain(..=first_aloft);
        }
        for step in self.ahead.iter_mut().rev().filter(|step| step.cost > Feet::ZERO) {
            let length = length_of(fight, from, step.to);
            (step.cost, from) = (step.cost + Feet::from_f64(length.to_f64() * more as f64), step.to);
        }
    }

    fn go_part_of_the_way(&mut self, resolver: &mut Resolver, from: Point, gone: Feet) {
        let Some(step) = self.ahead.last_mut().filter(|_| gone > Feet::ZERO) else { return };
        let (to, cost) = (from.towards(step.to, gone), Feet((step.cost.0 * gone.0).over(from.distance(step.to).0)));
        resolver.agenda.then(MovementTask::Place { who: self.who, to, how: Arrival::Passing });
        resolver.agenda.then(GoodsTask::UseMovement(self.who, cost));
        (step.cost, self.reached, self.gone) = (step.cost - cost, Some(to), self.gone + gone);
    }

    /// Ends it as far along its next step as `left` pays for. On a grid, that is before the step.
    fn cut_short(&mut self, fight: &Fight, from: Point, left: Feet) {
        let Some(step) = self.ahead.last().copied() else { return };
        let length = Feet::from_f64(from.distance(step.to).to_f64() * left.to_f64() / step.cost.to_f64());
        let is_split = !fight.rules.has_grid() && step.z.is_none() && length > MARGIN;
        self.ahead.clear();
        self.ahead.extend(is_split.then(|| Waypoint { to: from.towards(step.to, length), cost: left, ..step }));
    }
}

/// The walk to a spot, if the creature can make it now. Outside combat it is free.
pub fn plan_walk(fight: &Fight, who: Entity, to: Point, z: Option<Feet>, force: bool) -> Result<Way, Obstacle> {
    let (scope, life) = (Scope::of(fight, who), *fight.life(who));
    if life == Life::Dead || (life != Life::Alive && !force) {
        return Err(Obstacle::Down(life));
    }
    if scope.pace() == Feet::ZERO && !force {
        return Err(Obstacle::CannotMove);
    }
    let mut way = way_to(fight, who, to, z)?;
    if !(fight.initiative(who).in_combat() && (fight.order.is_running() || fight.clock.is_realtime())) {
        way.0.iter_mut().for_each(|step| (step.cost, step.is_odd) = (Feet::ZERO, false));
    }
    let (cost, left) = (way.cost(), scope.movement_left());
    if cost > left + MARGIN && !force { Err(Obstacle::TooFar { cost, left }) } else { Ok(way) }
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

/// Those whose reach the next step leaves from this spot, each with how far along the step that happens, in order.
fn exits(fight: &Fight, walk: &Walk, from: Point) -> Vec<(Feet, CreatureId)> {
    let who = fight.anyone(walk.who);
    let Some(step) = walk.ahead.last().filter(|_| fight.rules.map && fight.listeners.heard.has(Stage::LeavingReach))
    else {
        return Vec::new();
    };
    let exit = |&(id, other): &(CreatureId, Entity)| {
        let is_new = other != who && !walk.provoked.contains(&id) && fight.takes_part(other);
        let reach = fight.effective(other).reach.filter(|_| is_new && !is_dragged(fight, who, other))?;
        let rise = |z: Feet| (z - fight.position(other).z).max(fight.position(other).z - z);
        let (before, after) = (rise(fight.position(who).z), rise(step.z.unwrap_or(fight.position(who).z)));
        let is_within = |spot: Point| map::is_within_from(fight, who, spot, reach, other);
        let along = if after > reach && after > before {
            is_within(from).then_some(Feet::ZERO)
        } else if fight.rules.has_grid() || before != Feet::ZERO {
            (is_within(from) && !is_within(step.to)).then_some(Feet::ZERO)
        } else {
            leaves_at(from, step.to, fight.spot(other), map::reach_between(fight, who, other, reach))
        };
        Some((along?, id))
    };
    let mut exits: Vec<_> = fight.roster.members().iter().filter_map(exit).collect();
    exits.sort_unstable();
    exits
}

/// The first point of the next step at which someone answers the walker's leaving their reach.
fn first_provocation(resolver: &Resolver, walk: &Walk, from: Point) -> Option<(Feet, Occasion)> {
    exits(resolver.fight, walk, from).chunk_by(|one, next| next.0 - one.0 <= MARGIN).find_map(|together| {
        let reach_of = together.iter().map(|(_, id)| *id).collect();
        let occasion = Occasion { reach_of, ..Occasion::about(walk.who, Stage::LeavingReach) };
        triggers::is_heard(resolver.fight, resolver.agenda, &occasion).then_some((together[0].0, occasion))
    })
}

/// Goes as far as the next place at which something can happen, and waits there for that.
pub fn walk(resolver: &mut Resolver, mut walk: Box<Walk>) {
    let (fight, id) = (resolver.fight, walk.who);
    let (who, scope) = (fight.anyone(id), Scope::of(fight, fight.anyone(id)));
    let from = fight.spot(who);
    let left =
        if walk.is_forced { Feet::new(crate::units::MAX_AMOUNT) } else { scope.movement_left() + MARGIN + MARGIN };
    walk.reprice(resolver, from, burden(fight, who));
    if walk.has_begun && walk.ahead.last().is_some_and(|step| step.cost > left) {
        walk.cut_short(fight, from, scope.movement_left());
    }
    let Some(mut step) = walk.ahead.last().copied() else { return };
    let is_stopped = *fight.life(who) != Life::Alive
        || scope.pace() == Feet::ZERO
        || walk.reached.is_some_and(|reached| !reached.within(MARGIN, from))
        || resolver.agenda.is_leaving(id);

    if fight.is_dead(who) || (walk.has_begun && (is_stopped || !is_still_open(fight, who, from, &step))) {
        return;
    }
    (walk.has_begun, walk.reached) = (true, Some(from));
    if let Some(door) = walk.ahead.last_mut().and_then(|step| step.opens.take()) {
        resolver.agenda.then(EffectTask::Door { door, state: DoorState::Open, by: Some(id) });
        return resolver.agenda.then(Resolution::Walk(walk));
    }
    let provocation = first_provocation(resolver, &walk, from);
    let entry = step.z.is_none().then(|| first_entry(fight, who, Segment::new(from, step.to))).flatten();
    if let Some(gone) = entry.filter(|entry| provocation.as_ref().is_none_or(|(gone, _)| entry < gone)) {
        walk.go_part_of_the_way(resolver, from, gone);
        return resolver.agenda.then(Resolution::Walk(walk));
    } else if let Some((gone, occasion)) = provocation {
        walk.go_part_of_the_way(resolver, from, gone);
        walk.provoked.extend(&occasion.reach_of);
        return resolver.agenda.raise(vec![occasion], Resolution::Walk(walk));
    }
    walk.ahead.pop();
    walk.gone = walk.gone + length_of(fight, from, step.to);
    // Steps on which nothing happens are taken together.
    let looks_around = fight.rules.fog && resolver.is_recording();
    while let Some(next) = walk.ahead.last().copied().filter(|next| {
        fight.rules.has_grid()
            && !looks_around
            && next.opens.is_none()
            && next.z.is_none()
            && step.cost + next.cost <= left
    }) && !changes_zones(fight, who, from, step.to)
        && !changes_zones(fight, who, step.to, next.to)
        && exits(fight, &walk, step.to).is_empty()
        && entered_reaches(fight, who, from, step.to).next().is_none()
    {
        (step, walk.gone) = (Waypoint { cost: step.cost + next.cost, ..next }, walk.gone + Feet::SQUARE);
        walk.ahead.pop();
    }
    if step.cost > Feet::ZERO {
        resolver.agenda.then(GoodsTask::UseMovement(id, step.cost));
    }
    if step.is_odd != fight.economy(who).odd_diagonal {
        resolver.agenda.then(GoodsTask::Diagonal(id, step.is_odd));
    }

    let how = if walk.ahead.is_empty() { Arrival::Walked } else { Arrival::Passing };
    resolver.agenda.then(match step.z {
        Some(z) => MovementTask::Climb { who: id, to: step.to, z, how },
        None => MovementTask::Place { who: id, to: step.to, how },
    });
    if !walk.ahead.is_empty() {
        walk.reached = Some(step.to);
        resolver.agenda.then(Resolution::Walk(walk));
    } else if fight.listeners.heard.has(Stage::Moved) {
        resolver
            .agenda
            .then(Resolution::Raise(vec![Occasion { distance: Some(walk.gone), ..Occasion::about(id, Stage::Moved) }]));
    }
}
