//! The autopilot on the turn clock: one action a pass, so that each sees what the last one did.

use bevy::prelude::*;

use super::{
    Drills, Limit, Mode,
    choose::{Plan, Situation},
    drill::Drill,
    moves::Moves,
};
use crate::{
    rules::{Board, Fact, Fights, flags},
    units::{Degrees, Feet, Point, Ratio},
};

/// A walk stops this far inside its range, so that rounding cannot leave it short.
pub(super) const MARGIN: Feet = Feet(Ratio::from_millionths(10));

pub(super) fn play_turns(fights: Fights, drills: Res<Drills>) {
    let mut boards = fights.open();
    let mut running = std::mem::take(&mut boards.agenda.running);
    running.retain(|arena| boards.enter(*arena).is_some_and(|mut board| board.play_turns(&drills)));
    boards.agenda.running = running;
}

impl<'w> Board<'_, 'w, '_> {
    /// Plays on until something has to be resolved. Returns whether the run goes on.
    #[inline(always)]
    fn play_turns(&mut self, drills: &Drills) -> bool {
        let queued = self.agenda.queue.len();
        loop {
            if self.is_over() {
                return false;
            }
            let mut fresh = None;
            if std::mem::take(&mut self.autopilot.turn_is_done) {
                if !self.muster().calm {
                    self.pass_turn();
                    return true;
                }
                fresh = self.pass_turn_at_once();
            }
            let Some(who) = fresh.or_else(|| self.holder()).filter(|who| !self.has_reached_limit(*who)) else {
                return false;
            };
            let is_fresh = fresh.is_some() || (self.muster().calm && !self.is_dead(who) && !self.economy(who).action);
            let drill = self.order.turn.and_then(|id| drills.get(id)).filter(|_| is_fresh);
            self.autopilot.turn_is_done = self.play_turn(who, drill);
            if !self.autopilot.turn_is_done || self.agenda.queue.len() > queued {
                return true;
            }
        }
    }

    /// Does one thing in a turn, and returns whether the turn is done.
    #[inline(always)]
    fn play_turn(&mut self, who: Entity, drill: Option<&Drill>) -> bool {
        let mut foe = None;
        if let Some(drill) = drill {
            foe = self.pick_foe_of(drill.side, who, drill.targeting);
            if foe.is_some_and(|foe| self.run_drill(who, drill, foe)) {
                return true;
            }
        }
        if std::mem::take(&mut self.autopilot.legends_turn) {
            self.play_legends(who);
            return true;
        }
        if self.act(who, foe) {
            return false;
        }
        self.autopilot.legends_turn =
            self.autopilot.mode == Mode::Everyone && !self.autopilot.muster.legends.is_empty();
        !self.autopilot.legends_turn
    }

    #[inline(always)]
    fn has_reached_limit(&self, holder: Entity) -> bool {
        let now = (self.order.round, self.order.cursor);
        match self.autopilot.limit {
            Limit::Reaching(round, _) if self.order.round < round => false,
            Limit::Reaching(round, place) => now >= (round, place),
            Limit::Past(round, place) => now > (round, place),
            Limit::Side(side, round) => self.identity(holder).side() != side || self.order.round >= round,
            Limit::Time(_) => true,
        }
    }

    /// Does one thing, and returns whether there may be more to do in this turn.
    #[inline(never)]
    fn act(&mut self, who: Entity, chosen_foe: Option<Entity>) -> bool {
        let calm = self.muster().calm;
        if !calm {
            self.roll_due_death_save(who);
            if !self.can_act(who)
                || self.activity(who).preparing.is_some()
                || self.activity(who).recovery >= crate::units::Ticks::ROUND
            {
                return false;
            }
            self.stand_up(who);
        } else if self.is_dead(who) {
            return false;
        }
        let moves = self.moves(who);
        if moves.all.is_empty() {
            return false;
        }
        let mut situation = self.survey(who, moves, chosen_foe);
        let owed = self.follow_through(who, moves, situation);
        let part = owed.is_some();
        let plan = owed.or_else(|| self.choose(who, moves, situation)).or_else(|| {
            // The foe that it wants is too far; the nearest may not be.
            situation.foe = self.nearest_foe(who, self.identity(who).side()).filter(|_| self.rules.map);
            self.choose(who, moves, situation)
        });
        let Some(plan) = plan else {
            self.close_in(who, moves, situation);
            return false;
        };
        if self.rules.map && !self.walk_into_range(who, &plan, situation.stride) {
            return false;
        }
        self.carry_out(who, &plan, part);
        let economy = self.economy(who);
        moves.has_extras || !economy.action || !economy.owed.is_empty()
    }

    #[inline]
    fn survey(&mut self, who: Entity, moves: &Moves, chosen_foe: Option<Entity>) -> Situation {
        let foe = chosen_foe.or_else(|| self.pick_foe(who, moves.tactics.targeting.unwrap_or(self.rules.targeting)));
        let walks = self.rules.map && !moves.tactics.hold_ground;
        let stride = if walks { (self.speed(who) - self.economy(who).moved).max(Feet::ZERO) } else { Feet::ZERO };
        Situation { foe, stride, legendary: false }
    }

    /// Feet in six seconds. Lairs and things stay where they are.
    pub(super) fn speed(&self, who: Entity) -> Feet {
        let rooted = !self.identity(who).kind.holds_a_side();
        if rooted { Feet::ZERO } else { self.stats(who).current_speed(self.status(who), self.rules) }
    }

    /// Getting up takes half of its speed.
    pub(super) fn stand_up(&mut self, who: Entity) {
        if self.status(who).first_of(&[flags::PRONE]).is_some()
            && self.speed(who) > Feet::ZERO
            && self.economy(who).moved == Feet::ZERO
        {
            self.cure(who, flags::PRONE);
            self.economy_mut(who).moved = Feet(self.speed(who).0 * Ratio::HALF);
        }
    }

    /// Returns whether it got there.
    fn walk_into_range(&mut self, who: Entity, plan: &Plan, stride: Feet) -> bool {
        let arrived = |board: &Self| board.can_reach(who, plan.chosen, plan.target, Feet::ZERO);
        if !arrived(self) {
            self.walk_up(who, plan.target, plan.chosen.range.unwrap_or_default(), stride);
        }
        arrived(self)
    }

    /// With nothing in reach, it gives up its action for a dash.
    fn close_in(&mut self, who: Entity, moves: &Moves, situation: Situation) {
        let Some((foe, range)) = situation.foe.zip(self.fighting_range(who, moves)) else { return };
        if !moves.tactics.hold_ground && !self.economy(who).action && !self.is_within(who, range, foe) {
            self.economy_mut(who).action = true;
            self.walk_up(who, foe, range, situation.stride + self.speed(who));
        }
    }

    fn walk_up(&mut self, who: Entity, target: Entity, range: Feet, budget: Feet) {
        let (start, goal) = (self.spot(who), self.spot(target));
        let gap = self.reach_between(who, target, range) - MARGIN;
        // On a slant, rounding could leave it a hair short of a goal that is just in reach.
        let allowance = if start.within(gap + budget + MARGIN, goal) && (start.x != goal.x && start.y != goal.y) {
            MARGIN + MARGIN
        } else {
            Feet::ZERO
        };
        let mut left = budget + allowance;
        // Each leg ends at a door or at the goal.
        for _ in 0..=self.encounter.rooms.len() {
            left = left - self.approach(who, goal, gap, left);
        }
        if self.encounter.rooms.is_empty()
            && let Some(spot) = self.elbow_room(who, start, goal, budget + allowance)
        {
            self.position_mut(who).spot = spot;
        }
        let economy = self.economy_mut(who);
        economy.moved = economy.moved + (budget - left).clamp(Feet::ZERO, budget);
        let spot = self.spot(who);
        if spot != start {
            self.note(who, || Fact::Moved(spot));
        }
    }

    /// A free spot as far from the goal as the one that it came to, if that one is taken.
    fn elbow_room(&self, who: Entity, start: Point, goal: Point, budget: Feet) -> Option<Point> {
        /// In a larger crowd, looking for room would cost more than the fight.
        const CROWD: usize = 64;
        let actors = Some(&self.autopilot.muster.actors).filter(|actors| actors.len() <= CROWD)?;
        let is_free = |spot: Point| {
            !actors
                .iter()
                .any(|other| *other != who && self.spot(*other).within(Feet::new(4), spot) && !self.is_dead(*other))
        };
        let here = Some(self.spot(who)).filter(|here| !is_free(*here))?;
        let (radius, bearing) = (goal.distance(here), goal.bearing(here).to_f64());
        let step = (5.2 / radius.to_f64().max(5.0)).to_degrees();
        let around = [1.0, -1.0, 2.0, -2.0, 3.0, -3.0]
            .map(|steps| goal.along(Degrees::from_f64(bearing + steps * step), radius));
        around.into_iter().find(|spot| start.within(budget, *spot) && is_free(*spot))
    }

    /// Each legendary creature takes one legendary action at the end of another's turn.
    fn play_legends(&mut self, holder: Entity) {
        for legend in self.muster().legends.clone() {
            if legend != holder {
                self.act_legendarily(legend);
            }
        }
    }

    pub(super) fn act_legendarily(&mut self, legend: Entity) {
        if self.can_act(legend)
            && self.reserves(legend).legendary_actions.left > 0
            && self.activity(legend).preparing.is_none()
        {
            let moves = self.moves(legend);
            let situation = Situation { stride: Feet::ZERO, legendary: true, ..self.survey(legend, moves, None) };
            if let Some(plan) = self.choose(legend, moves, situation) {
                self.carry_out(legend, &plan, false);
            }
        }
    }
}
