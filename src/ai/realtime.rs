//! The autopilot in real time, and the fighters that a person steers.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{
    choose::{Planner, Situation},
    known::KnownMoves,
    moves::Moves,
    targeting::Trees,
};
use crate::{
    data::schema::{DoorState, Targeting, WallKind},
    dice::Roller,
    rules::{
        access::Resolver,
        agenda::{Bill, EffectTask, GoodsTask, Mode, MovementTask, Stride},
        creature::Intent,
        map,
        movement::{self, Leg, MARGIN},
    },
    units::{Degrees, Feet, Point, Ratio, Segment, Ticks},
};

/// Fighters with nothing to do look around four times a second.
const THINK: u64 = 15;
/// A legendary creature acts again every two seconds.
const LEGENDARY: u64 = 120;

/// The steps of one tick. Each walker sees where those before it have gone.
#[derive(Default)]
struct Steps {
    all: Vec<Stride>,
    spots: EntityHashMap<Point>,
}

impl<'w> Planner<'w> {
    /// Everyone's decisions for one tick.
    pub(super) fn play_tick(
        &self,
        resolver: &mut Resolver,
        known: &'w Query<&KnownMoves>,
        intents: &mut Query<&mut Intent>,
        mode: Mode,
    ) {
        let (steps, trees) = (&mut Steps::default(), &mut Trees::new());
        let moves = |who: Entity| known.get(who).ok().map(|known| known.get(self.fight, who));
        if mode == Mode::Steering {
            self.roster.entities().for_each(|who| self.obey(resolver, steps, who));
        } else {
            let thinks = self.clock.time.0.is_multiple_of(THINK);
            // All decide where they stand, and only then does anyone move: nobody gains by coming first.
            for &who in &self.sides.actors {
                if let Ok(mut intent) = intents.get_mut(who)
                    && (thinks || !intent.waiting)
                    && !self.activity(who).is_busy()
                    && self.pilot(who).is_none()
                    && let Some(decided) =
                        moves(who).and_then(|moves| self.decide(resolver, trees, who, moves, *intent))
                {
                    intent.set_if_neq(decided);
                }
            }
            for &who in &self.sides.actors {
                if self.pilot(who).is_some() {
                    self.obey(resolver, steps, who);
                } else if let Some(mut intent) =
                    intents.get_mut(who).ok().filter(|intent| intent.waiting && self.rules.map)
                    && moves(who).is_some_and(|moves| self.walk_on(resolver, steps, who, moves, *intent))
                {
                    *intent = Intent { foe: intent.foe, ..default() };
                }
            }
        }
        if self.rules.collision && self.rules.map && mode == Mode::Everyone {
            let spot = |who: Entity| steps.spots.get(&who).copied().unwrap_or(self.spot(who));
            let shoved = movement::separate(self.fight, &self.sides.actors, spot);
            steps.all.extend(shoved.into_iter().map(|(who, to)| Stride { who: self.id(who), to, facing: None }));
        }
        if !steps.all.is_empty() {
            resolver.agenda.then(MovementTask::Strides(std::mem::take(&mut steps.all)));
        }
    }

    fn step_length(&self, who: Entity) -> Feet {
        // The steps of a round differ by a millionth, so that they add up to the speed exactly.
        let (speed, round) = (self.speed(who).0.millionths(), Ticks::ROUND.0 as i64);
        let tick = (self.clock.time.0 % Ticks::ROUND.0) as i64;
        Feet(Ratio::from_millionths(speed * (tick + 1) / round - speed * tick / round))
    }

    fn step(&self, resolver: &mut Resolver, steps: &mut Steps, who: Entity, leg: &Leg, facing: Option<Degrees>) {
        leg.unlock(resolver);
        steps.spots.insert(who, leg.to);
        steps.all.push(Stride { who: self.id(who), to: leg.to, facing });
    }

    fn obey(&self, resolver: &mut Resolver, steps: &mut Steps, who: Entity) {
        let Some(pilot) = self.pilot(who).filter(|_| self.can_act(who)) else { return };
        if pilot.blocking != self.activity(who).is_guarding {
            resolver.agenda.then(GoodsTask::Guard(self.id(who), pilot.blocking));
        }
        let standing = Leg { to: self.spot(who), cost: Feet::ZERO, door: None };
        let leg =
            pilot.heading.map_or(standing, |heading| movement::stride(self.fight, who, heading, self.step_length(who)));
        if let Some(facing) = pilot.facing.or(pilot.heading) {
            self.step(resolver, steps, who, &leg, Some(facing));
        }
    }

    /// Returns what it has in mind now, if it has made up its mind.
    fn decide(
        &self,
        resolver: &mut Resolver,
        trees: &mut Trees,
        who: Entity,
        moves: &'w Moves,
        before: Intent,
    ) -> Option<Intent> {
        if moves.all.is_empty() || !self.can_act(who) {
            return None;
        }
        let (thinks, general_cooldown) = (self.clock.time.0.is_multiple_of(THINK), self.rules.general_cooldown);
        if thinks {
            self.stand_up(resolver.agenda, who);
        }
        if self.clock.time.0 % LEGENDARY == LEGENDARY / 2
            && let Some(action) = self.act_legendarily(resolver, trees, who, moves)
            && !(general_cooldown + action.prepare + action.recovery).is_zero()
        {
            return None;
        }
        let foe = self.keep_or_pick_foe(resolver.dice, trees, who, self.targeting(moves), before);
        let situation = Situation { foe, stride: Feet::ZERO, legendary: false };
        let Some(foe) = foe else {
            // With no foe left it may still heal a friend.
            if let Some(plan) = self.choose(who, moves, situation) {
                plan.carry_out(resolver, who, false, false);
            }
            return Some(Intent { waiting: true, ..default() });
        };
        let owed = self.follow_through(resolver.agenda, who, moves, situation);
        let part = owed.is_some();
        let mut intent = Intent { foe: Some(self.id(foe)), ..default() };
        if let Some(plan) = owed.or_else(|| self.choose(who, moves, situation)) {
            plan.carry_out(resolver, who, part, false);
            // The attacks of one action come a general cooldown apart.
            if part && plan.chosen.action.prepare.is_zero() {
                Bill { who: self.id(who), general_cooldown, ..default() }.send(resolver.agenda);
            }
        } else {
            intent.waiting = true;
            let range = self
                .fighting_range(who, moves)
                .filter(|range| !moves.tactics.hold_ground && !self.can_strike(who, *range, foe));
            intent.via = range.and_then(|range| self.next_corner(resolver, who, foe, range));
            intent.closing_to = range.map(|range| map::reach_between(self.fight, who, foe, range));
            resolver.agenda.then(MovementTask::Face(self.id(who), self.spot(foe)));
        }
        Some(intent)
    }

    /// It stays on a foe that is up. While it is still closing in, it turns to a nearer one.
    fn keep_or_pick_foe(
        &self,
        dice: &mut Roller,
        trees: &mut Trees,
        who: Entity,
        targeting: Targeting,
        intent: Intent,
    ) -> Option<Entity> {
        let thinks = self.clock.time.0.is_multiple_of(THINK);
        let current = intent
            .foe
            .and_then(|id| self.entity(id))
            .filter(|foe| self.can_act_on(*foe) && !self.are_friends(who, *foe));
        let engaged = current.is_some_and(|foe| map::is_within(self.fight, who, Feet::SQUARE, foe));
        match current {
            Some(foe) if engaged || !thinks || targeting == Targeting::Random => Some(foe),
            None if intent.foe.is_some() && !thinks => None,
            _ => self.pick_foe(dice, trees, who, targeting),
        }
    }

    /// Takes a step, if it has a reason to. Returns whether that brings it as near as it wants to be.
    fn walk_on(&self, resolver: &mut Resolver, steps: &mut Steps, who: Entity, moves: &Moves, intent: Intent) -> bool {
        let keep_away = moves.tactics.keep_away;
        if intent.closing_to.is_none() && keep_away == Feet::ZERO {
            return false;
        }
        let Some(foe) = intent.foe.and_then(|id| self.entity(id)).filter(|_| self.can_act(who)) else { return false };
        let (here, goal) = (self.spot(who), steps.spots.get(&foe).copied().unwrap_or(self.spot(foe)));
        if let Some(via) = intent.via {
            let leg =
                movement::stride(self.fight, who, here.bearing(via), self.step_length(who).min(here.distance(via)));
            self.step(resolver, steps, who, &leg, None);
            return leg.to != here && leg.to.within(Feet::new(1), via);
        }
        let leg = match intent.closing_to {
            Some(gap) => movement::approach(self.fight, who, here, goal, gap - MARGIN, self.step_length(who)),
            None if here.within(keep_away, goal) => {
                movement::stride(self.fight, who, goal.bearing(here), self.step_length(who))
            }
            None => return false,
        };
        let leg = if movement::has_terrain(self.fight) {
            Leg { to: movement::slide(self.fight, who, here, leg.to), ..leg }
        } else {
            leg
        };
        self.step(resolver, steps, who, &leg, None);
        intent.closing_to.is_some_and(|gap| leg.to.within(gap, goal))
    }

    /// Where it heads first when the straight way to its foe will not do. It opens a door that it has come to.
    fn next_corner(&self, resolver: &mut Resolver, who: Entity, foe: Entity, range: Feet) -> Option<Point> {
        let (fight, here) = (self.fight, self.spot(who));
        let is_open = |to: Point| map::is_clear(fight, Segment::new(here, to), WallKind::stops_movement);
        let has_pits = fight.zones.0.iter().any(|zone| zone.ground.pit > Feet::ZERO);
        if !has_pits && is_open(self.spot(foe)) {
            return None;
        }
        let way = self.way_to_strike(who, foe, range)?;
        let next = way.0.iter().find(|step| step.opens.is_some() || !step.to.within(Feet::new(1), here))?;
        if let Some(door) = next.opens {
            resolver.agenda.then(EffectTask::Door { door, state: DoorState::Open, by: Some(self.id(who)) });
        }
        Some(next.to)
    }
}
