//! How the autopilot gets about on the turn clock.

use bevy::prelude::*;

use super::{choose::Situation, moves::Moves, planner::Planner};
use crate::{
    data::schema::Activation,
    rules::{
        access::Resolver,
        agenda::{Agenda, EffectTask, GoodsTask, Resolution, Walk, Waypoint},
        creature::flags,
        journal::Fact,
        map,
        modifiers::Scope,
        movement::{self, MARGIN, Way},
    },
    units::{Degrees, Feet, Point, Ratio, Segment},
};

impl Planner<'_> {
    /// Feet in six seconds. Lairs and things stay where they are.
    pub(super) fn speed(&self, who: Entity) -> Feet {
        if self.identity(who).kind.holds_a_side() { Scope::of(self.fight, who).pace() } else { Feet::ZERO }
    }

    /// How far it can still walk in this turn.
    pub(super) fn stride(&self, who: Entity) -> Feet {
        if self.identity(who).kind.holds_a_side() { Scope::of(self.fight, who).movement_left() } else { Feet::ZERO }
    }

    /// Getting up takes half of its speed. Returns whether it does.
    #[inline]
    pub(super) fn stand_up(&self, agenda: &mut Agenda, who: Entity) -> bool {
        let can = self.effective(who).has_flag(flags::PRONE)
            && self.speed(who) > Feet::ZERO
            && self.economy(who).moved == Feet::ZERO;
        if can {
            agenda.then(EffectTask::Cure(self.id(who), flags::PRONE));
            agenda.then(GoodsTask::ForgoMovement(self.id(who), Feet(self.speed(who).0 * Ratio::HALF)));
        }
        can
    }

    /// Spends its action on a dash. Whoever asks for that makes the walk.
    pub(super) fn dash(&self, resolver: &mut Resolver, who: Entity) {
        resolver.note(who, || Fact::Said("dashes.".into()));
        resolver.agenda.then(GoodsTask::Abstain(self.id(who)));
        resolver.agenda.then(GoodsTask::Spend(self.id(who), Activation::Action));
    }

    pub(super) fn has_rooms(&self) -> bool {
        !self.encounter.rooms.is_empty()
    }

    /// With nothing in reach, it gives up its action for a dash.
    pub(super) fn close_in(&self, resolver: &mut Resolver, who: Entity, moves: &Moves, situation: Situation) {
        let Some((foe, range)) = situation.foe.zip(self.fighting_range(who, moves)) else { return };
        let has_a_way = || !self.ways_wind() || movement::way_to_strike(self.fight, who, foe, range).is_some();
        if !moves.tactics.hold_ground && !self.economy(who).action && !self.can_strike(who, range, foe) && has_a_way() {
            self.dash(resolver, who);
            self.walk_up(resolver, who, foe, range, situation.stride + self.speed(who));
        }
    }

    /// Whether squares, walls, ground or a load can make a walk anything but a straight line at its usual cost.
    pub(super) fn ways_wind(&self) -> bool {
        self.rules.has_grid() || movement::has_terrain(self.fight) || self.is_hauling()
    }

    fn is_hauling(&self) -> bool {
        self.listeners.has_holds && self.holder().is_some_and(|who| movement::burden(self.fight, who) > 0)
    }

    /// Queues a walk towards a creature, and returns whether it will end within range.
    pub(super) fn walk_up(
        &self,
        resolver: &mut Resolver,
        who: Entity,
        target: Entity,
        range: Feet,
        budget: Feet,
    ) -> bool {
        if self.ways_wind() {
            return self.walk_round(resolver, who, target, range, budget);
        }
        let (start, goal) = (self.spot(who), self.spot(target));
        let reach = map::reach_between(self.fight, who, target, range);
        let gap = reach - MARGIN;
        // On a slant, rounding could leave it a hair short of a goal that is just in reach.
        let is_tight = start.within(reach + budget, goal) && start.x != goal.x && start.y != goal.y;
        let allowance = if is_tight { MARGIN + MARGIN } else { Feet::ZERO };
        let (mut here, mut left) = (start, budget + allowance);
        // Each leg ends at a door or at the goal.
        for _ in 0..=self.encounter.rooms.len() {
            let leg = movement::approach(self.fight, who, here, goal, gap, left);
            leg.unlock(resolver);
            (here, left) = (leg.to, left - leg.cost);
        }
        if !self.has_rooms() {
            let has_no_blow =
                budget > self.stride(who) || (self.economy(who).action && self.economy(who).owed.is_empty());
            here =
                self.elbow_room(who, Segment::new(start, here), goal, budget + allowance, has_no_blow).unwrap_or(here);
            left = left.min(budget - start.distance(here));
        }
        if here != start {
            let cost = (budget - left).clamp(Feet::ZERO, budget);
            let way = Way(vec![Waypoint { to: here, cost, ..default() }]);
            resolver.agenda.then(Resolution::Walk(Walk::along(self.id(who), way, true)));
        }
        here.within(reach, goal)
    }

    pub(super) fn can_strike(&self, who: Entity, range: Feet, target: Entity) -> bool {
        map::is_within(self.fight, who, range, target) && map::is_exposed(self.fight, who, target)
    }

    /// Walks as far as `budget` goes, and dashes if that is not far enough and its action is unspent.
    fn walk_round(&self, resolver: &mut Resolver, who: Entity, target: Entity, range: Feet, mut budget: Feet) -> bool {
        let Some(way) = movement::way_to_strike(self.fight, who, target, range) else { return false };
        let (arrives, stride) = (way.cost() <= budget, self.stride(who));
        if !arrives && budget <= stride && !self.economy(who).action {
            self.dash(resolver, who);
            budget = budget + self.speed(who);
        }
        let way = movement::shortened(self.fight, who, way, budget);
        resolver.agenda.then(Resolution::Walk(Walk::along(self.id(who), way, budget > stride)));
        arrives
    }

    /// A free spot as far from the goal as the one that it came to, if that one is taken, and no more blows meet it
    /// on the way there. With no such spot, one who `may_wait` stops behind the crowd.
    fn elbow_room(&self, who: Entity, line: Segment, goal: Point, budget: Feet, may_wait: bool) -> Option<Point> {
        /// In a larger crowd, looking for room would cost more than the fight.
        const CROWD: usize = 64;
        let is_free = |spot: Point| map::is_vacant(self.fight, who, spot);
        let start = line.from;
        let here = Some(line.to).filter(|here| self.roster.members().len() <= CROWD && !is_free(*here))?;
        let (radius, bearing) = (goal.distance(here), goal.bearing(here).to_f64());
        let step = (2.1 / radius.to_f64().max(5.0)).to_degrees();
        let blows = |to: Point| movement::provokers(self.fight, who, &Way(vec![Waypoint { to, ..default() }])).len();
        let enters_a_zone = |to: Point| {
            let holds = |zone, spot| map::zone_holds(self.fight, zone, map::Body::standing(self.fight, who, spot));
            self.zones.0.iter().any(|zone| zone.follows.is_none() && holds(zone, to) && !holds(zone, here))
        };
        let turns = (1..=12).flat_map(|steps| [steps, -steps]).map(|steps| f64::from(steps) * step);
        let around = turns.map(|turn| goal.along(Degrees::from_f64(bearing + turn), radius));
        let steps_back = (1..=6).map(|steps| Feet::new(3 * steps)).filter(|back| may_wait && *back < line.length());
        around.chain(steps_back.map(|back| here.towards(start, back))).find(|spot| {
            start.within(budget, *spot)
                && is_free(*spot)
                && blows(*spot) <= blows(here)
                && !movement::is_afraid_of(self.fight, who, *spot)
                && !enters_a_zone(*spot)
        })
    }
}
