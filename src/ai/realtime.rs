//! The autopilot in real time, and the fighters that a person steers.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{
    choose::Situation, known::KnownMoves, moves::Moves, plan::Plan, planner::Planner, priorities::Step,
    targeting::Trees,
};
use crate::{
    data::schema::{DoorState, Targeting, WallKind},
    dice::Roller,
    rules::{
        access::{Fight, Resolver},
        actions,
        agenda::{Bill, EffectTask, GoodsTask, Mode, MovementTask, Stride},
        creature::{Intent, flags},
        map,
        movement::{self, Leg, MARGIN},
    },
    units::{CreatureId, Degrees, Feet, Point, Ratio, Segment, Ticks},
};

/// Fighters with nothing to do look around four times a second.
const THINK: u64 = 15;
/// A legendary creature acts again every two seconds.
const LEGENDARY: u64 = 120;

/// Someone who slips up does nothing for this long.
const HESITATION: Ticks = Ticks(20);
/// A crowd of this many decides and walks on every so many ticks, by as much more. Its bodies are parted half as often.
const CROWDS: [(usize, u64); 2] = [(4096, 6), (256, 3)];

/// What is gathered while everyone decides.
#[derive(Default)]
struct Tick {
    trees: Trees,
    /// How many are attacking each creature, where that is limited.
    attackers: BTreeMap<CreatureId, u32>,
}

/// The steps of one tick. Each walker sees where those before it have gone.
#[derive(Default)]
struct Steps {
    all: Vec<Stride>,
    /// By entity index.
    spots: Vec<Option<Point>>,
}

impl Steps {
    fn spot(&self, fight: &Fight, who: Entity) -> Point {
        self.spots.get(who.index_u32() as usize).copied().flatten().unwrap_or_else(|| fight.spot(who))
    }
}

impl<'w> Planner<'w> {
    /// Everyone's decisions for one tick. Returns for how long nobody will have another to make.
    pub(super) fn play_tick(
        &self,
        resolver: &mut Resolver,
        known: &'w Query<&KnownMoves>,
        intents: &mut Query<&mut Intent>,
        mode: Mode,
    ) -> Ticks {
        let (steps, tick) = (&mut Steps::default(), &mut Tick::default());
        for &who in self.sides.actors.iter().filter(|who| self.rules.max_attackers > 0 && self.can_act(**who)) {
            let attacked = intents.get(who).ok().and_then(|intent| intent.foe).filter(|_| self.activity(who).is_busy());
            attacked.into_iter().for_each(|foe| *tick.attackers.entry(foe).or_default() += 1);
        }
        let (beat, now) = (self.beat(), self.clock.time.0);
        let next_beat = Ticks(beat - now % beat);
        let mut idle = if mode == Mode::Steering { Ticks(1) } else { Ticks(THINK - now % THINK).max(next_beat) };
        let moves = |who: Entity| known.get(who).ok().map(|known| known.get(self.fight, who));
        if mode == Mode::Steering {
            self.roster.entities().for_each(|who| self.obey(resolver, steps, who));
        } else {
            let thinks = self.clock.time.0.is_multiple_of(THINK);
            // All decide where they stand, and only then does anyone move: nobody gains by coming first.
            for &who in &self.sides.actors {
                // A priority list is gone through on every tick, so that a parry can come on the right one.
                let is_alert = self.listeners.has_priorities
                    && moves(who).is_some_and(|moves| !moves.tactics.priorities.0.is_empty());
                if !is_alert && !now.is_multiple_of(beat) && self.pilot(who).is_none() {
                    continue;
                }
                let Ok(mut intent) = intents.get_mut(who) else { continue };
                // A crowd wakes on every beat anyway, so those who wait in it need no look until they think.
                if beat > 1 && intent.waiting && !thinks && !is_alert && self.pilot(who).is_none() {
                    continue;
                }
                let activity = self.activity(who);
                if is_alert || self.pilot(who).is_some() {
                    idle = Ticks(1);
                } else if activity.is_busy() && activity.preparing.is_none() {
                    idle = idle.min(activity.recovery.max(activity.general_cooldown).max(next_beat));
                }
                if (is_alert || ((thinks || !intent.waiting) && !activity.is_busy()))
                    && self.pilot(who).is_none()
                    && self.clock.time >= intent.hesitates_until
                    && let Some(decided) =
                        moves(who).and_then(|moves| self.decide(resolver, known, tick, who, moves, *intent))
                {
                    intent.set_if_neq(decided);
                }
                if !intent.waiting && !activity.is_busy() && self.can_act(who) {
                    idle = idle.min(next_beat);
                }
            }
            for &who in &self.sides.actors {
                if self.pilot(who).is_some() {
                    self.obey(resolver, steps, who);
                } else if now.is_multiple_of(beat)
                    && let Some(mut intent) =
                        intents.get_mut(who).ok().filter(|intent| intent.waiting && self.rules.map)
                    && self.walk_on(resolver, steps, who, || Some(moves(who)?.tactics.keep_away), *intent)
                {
                    *intent = Intent { foe: intent.foe, followed: intent.followed, ..default() };
                }
            }
        }
        let period = if beat == 1 { 1 } else { 2 * beat };
        if self.rules.collision && self.rules.map && mode == Mode::Everyone && self.clock.time.0.is_multiple_of(period)
        {
            let shoved =
                movement::separate(self.fight, &self.sides.actors, |who| steps.spot(self.fight, who), Ticks(period));
            steps.all.extend(shoved.into_iter().map(|(who, to)| Stride { who: self.id(who), to, facing: None }));
        }
        if !steps.all.is_empty() {
            resolver.agenda.then(MovementTask::Strides(std::mem::take(&mut steps.all)));
        }
        if resolver.agenda.is_busy() || beat > 1 { idle.min(next_beat) } else { idle }
    }

    /// It goes by the roster. The index of sides keeps the dead until a run begins, and how time is cut must not count.
    fn beat(&self) -> u64 {
        CROWDS.iter().find(|(least, _)| self.roster.members().len() >= *least).map_or(1, |(_, beat)| *beat)
    }

    fn step_length(&self, who: Entity) -> Feet {
        let ticks = if self.pilot(who).is_some() { 1 } else { self.beat().cast_signed() };
        // The steps of a round differ by a millionth, so that they add up to the speed exactly.
        let (speed, round) = (self.speed(who).0.millionths(), Ticks::ROUND.0 as i64);
        let tick = (self.clock.time.0 % Ticks::ROUND.0) as i64;
        Feet(Ratio::from_millionths(speed * (tick + ticks) / round - speed * tick / round))
    }

    fn step(&self, resolver: &mut Resolver, steps: &mut Steps, who: Entity, leg: &Leg, facing: Option<Degrees>) {
        leg.unlock(resolver);
        let index = who.index_u32() as usize;
        steps.spots.resize(steps.spots.len().max(index + 1), None);
        steps.spots[index] = Some(leg.to);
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
        let locked =
            pilot.lock_on.and_then(|id| self.entity(id)).filter(|foe| !self.is_dead(*foe) && self.spot(*foe) != leg.to);
        if let Some(facing) = locked.map(|foe| leg.to.bearing(self.spot(foe))).or(pilot.facing).or(pilot.heading) {
            self.step(resolver, steps, who, &leg, Some(facing));
        }
    }

    /// Returns what it has in mind now, if it has made up its mind.
    fn decide(
        &self,
        resolver: &mut Resolver,
        known: &'w Query<&KnownMoves>,
        tick: &mut Tick,
        who: Entity,
        moves: &'w Moves,
        before: Intent,
    ) -> Option<Intent> {
        let (trees, lines) = (&mut tick.trees, &moves.tactics.priorities.0);
        if (moves.all.is_empty() && lines.is_empty()) || !self.can_act(who) {
            return None;
        }
        let (thinks, general_cooldown) = (self.clock.time.0.is_multiple_of(THINK), self.rules.general_cooldown);
        let (is_busy, now) = (self.activity(who).is_busy(), self.clock.time);
        if thinks && !is_busy {
            self.stand_up(resolver.agenda, who);
        }
        if self.clock.time.0 % LEGENDARY == LEGENDARY / 2
            && !is_busy
            && let Some(action) = self.act_legendarily(resolver, known, trees, who, moves)
            && !(general_cooldown + action.prepare + action.recovery).is_zero()
        {
            return None;
        }
        let foe = self.keep_or_pick_foe(resolver.dice, trees, who, self.targeting(moves), before);
        let mut intent =
            Intent { foe: foe.map(|foe| self.id(foe)).or(before.foe), followed: before.followed, ..default() };
        let slips = |dice: &mut Roller| dice.test(moves.tactics.error_rate.unwrap_or_default());
        let hesitating = Intent { hesitates_until: now + HESITATION, ..intent };
        if let Some((line, step)) = self.first_priority(who, foe, lines) {
            let is_new = !matches!(before.followed, Some((last, when)) if last == line && when + Ticks(1) >= now);
            if is_new && slips(resolver.dice) {
                return Some(hesitating);
            }
            intent.followed = Some((line, now));
            match step {
                Step::Use(action, order) => actions::begin(resolver, who, &action, *order),
                Step::Retreat(heading) if !is_busy => {
                    (intent.waiting, intent.via) = (true, Some(self.spot(who).along(heading, Feet::SQUARE)));
                }
                Step::Retreat(_) | Step::Wait => intent.waiting = true,
            }
            return Some(intent);
        }
        let has_just_followed = before.followed.is_some_and(|(_, when)| when + Ticks(1) >= now);
        if is_busy || (before.waiting && !thinks && !has_just_followed) {
            return None;
        }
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
        let limit = self.rules.max_attackers;
        let has_room =
            |plan: &Plan| plan.target != foe || tick.attackers.get(&self.id(foe)).is_none_or(|count| *count < limit);
        if let Some(plan) = owed.or_else(|| self.choose(who, moves, situation).filter(has_room)) {
            if slips(resolver.dice) {
                return Some(hesitating);
            }
            if limit > 0 {
                *tick.attackers.entry(self.id(foe)).or_default() += 1;
            }
            plan.carry_out(resolver, who, part, false);
            // The attacks of one action come a general cooldown apart.
            if part && plan.chosen.action.prepare.is_zero() {
                Bill { who: self.id(who), general_cooldown, ..default() }.send(resolver.agenda);
            }
        } else {
            intent.waiting = true;
            let range = self.fighting_range(who, moves).filter(|range| {
                let is_near = self.spot(who).within(self.closing_distance(who, moves, foe, *range), self.spot(foe));
                !moves.tactics.hold_ground && !(self.can_strike(who, *range, foe) && (is_near || !moves.swings))
            });
            intent.via = range.and_then(|range| self.next_corner(resolver, who, foe, range));
            intent.closing_to = range.map(|range| self.closing_distance(who, moves, foe, range));
            resolver.agenda.then(MovementTask::Face(self.id(who), self.spot(foe)));
        }
        Some(intent)
    }

    /// How near it walks up. A swing must find its foe's middle, however large that foe is.
    fn closing_distance(&self, who: Entity, moves: &Moves, foe: Entity, range: Feet) -> Feet {
        let bulk =
            Feet::new(5 * (self.identity(foe).size.squares() - 1) * i64::from(moves.swings && !self.rules.has_grid()));
        map::reach_between(self.fight, who, foe, range) - bulk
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
            Some(_) if thinks && (targeting == Targeting::Threat || self.effective(who).has_flag(flags::TAUNTED)) => {
                self.pick_foe(dice, trees, who, targeting)
            }
            Some(foe) if engaged || !thinks || targeting == Targeting::Random => Some(foe),
            None if intent.foe.is_some() && !thinks => None,
            _ => self.pick_foe(dice, trees, who, targeting),
        }
    }

    /// Takes a step, if it has a reason to. Returns whether that brings it as near as it wants to be.
    fn walk_on(
        &self,
        resolver: &mut Resolver,
        steps: &mut Steps,
        who: Entity,
        keep_away: impl FnOnce() -> Option<Feet>,
        intent: Intent,
    ) -> bool {
        let has_a_goal = intent.closing_to.is_some() || intent.via.is_some();
        let keep_away = if has_a_goal { Feet::ZERO } else { keep_away().unwrap_or_default() };
        if !has_a_goal && keep_away == Feet::ZERO {
            return false;
        }
        let Some(foe) = intent.foe.and_then(|id| self.entity(id)).filter(|_| self.can_act(who)) else { return false };
        let (here, goal) = (self.spot(who), steps.spot(self.fight, foe));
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
        let way = movement::way_to_strike(fight, who, foe, range)?;
        let next = way.0.iter().find(|step| step.opens.is_some() || !step.to.within(Feet::new(1), here))?;
        if let Some(door) = next.opens {
            resolver.agenda.then(EffectTask::Door { door, state: DoorState::Open, by: Some(self.id(who)) });
        }
        Some(next.to)
    }
}
