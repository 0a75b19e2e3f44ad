//! The autopilot on the turn clock: one action a decision, so that each sees what the last one did.

use bevy::prelude::*;

use super::{
    choose::Situation, known::KnownMoves, moves::Moves, planner::Planner, priorities::Step, tactician::Tactician,
    targeting::Trees,
};
use crate::{
    data::schema::{ActionDef, Expertise, Targeting},
    rules::{
        access::Resolver,
        actions,
        agenda::{Limit, Mode, Resolution, Run, Task, Walk},
        creature::Life,
        journal::Fact,
        life, movement, turns,
    },
    units::{Feet, Ticks},
};

/// Free actions that never run out would otherwise make a turn endless.
const MAX_DECISIONS: u16 = 256;

impl<'w> Planner<'w> {
    /// Makes the next decision of a run, and returns the run if it goes on.
    #[inline(always)]
    pub(super) fn play_turn(
        &self,
        resolver: &mut Resolver,
        known: &'w Query<&KnownMoves>,
        mut run: Run,
    ) -> Option<Run> {
        let who = self.holder().filter(|who| !self.has_reached(run.limit, *who))?;
        resolver.agenda.finally(Task::Autopilot);
        if run.legends.is_none() {
            let moves = known.get(who).ok()?.get(self.fight, who);
            if run.decisions < MAX_DECISIONS && self.act(resolver, known, who, moves, &mut run.option) {
                return Some(Run { decisions: run.decisions + 1, ..run });
            }
            if run.mode == Mode::Everyone && !self.sides.legends.is_empty() {
                return Some(Run { legends: Some((self.id(who), 0)), ..run });
            }
        }
        // Each legendary creature takes one legendary action at the end of another's turn.
        if let Some((holder, done)) = run.legends.take() {
            if holder != self.id(who) {
                return Some(Run { decisions: 0, ..run });
            }
            for (index, &legend) in
                self.sides.legends.iter().enumerate().skip(done).filter(|(_, legend)| **legend != who)
            {
                let moves = known.get(legend).ok()?.get(self.fight, legend);
                if self.act_legendarily(resolver, known, &mut Trees::new(), legend, moves).is_some() {
                    return Some(Run { legends: Some((holder, index + 1)), ..run });
                }
            }
        }
        turns::pass_turn(resolver.agenda);
        Some(Run { decisions: 0, ..run })
    }

    #[inline(always)]
    fn has_reached(&self, limit: Limit, holder: Entity) -> bool {
        let now = (self.order.round, self.order.cursor);
        match limit {
            Limit::Reaching(round, _) if self.order.round < round => false,
            Limit::Reaching(round, place) => now >= (round, place),
            Limit::Past(round, place) => now > (round, place),
            Limit::Side(side, round) => self.identity(holder).side() != side || self.order.round >= round,
            Limit::Time(_) => true,
        }
    }

    /// Does one thing, and returns whether there may be more to do in this turn.
    #[inline(always)]
    fn act(
        &self,
        resolver: &mut Resolver,
        known: &'w Query<&KnownMoves>,
        who: Entity,
        moves: &'w Moves,
        option: &mut Option<usize>,
    ) -> bool {
        let own = self.row(who);
        if !own.effective().flags.is_empty() {
            if resolver.agenda.is_played_by(Mode::Everyone) && self.is_routed(who) {
                self.leave(resolver, who);
                return false;
            } else if self.is_absent(who) && self.can_act(who) {
                return false;
            }
        }
        if !own.can_act() {
            let owes = life::owes_death_save(*self.life(who), self.economy(who), self.effective(who));
            if owes {
                resolver.agenda.then(Resolution::DeathSave(self.id(who), None));
            } else if !self.economy(who).action && *self.life(who) == Life::Alive && self.is_fighter(who) {
                resolver.note(who, || Fact::Said("cannot act.".into()));
            }
            return owes;
        }
        let activity = own.activity();
        if activity.preparing.is_some() || activity.recovery >= Ticks::ROUND {
            return false;
        }
        if self.stand_up(resolver.agenda, who) {
            return true;
        }
        if moves.all.is_empty() {
            return false;
        }
        // Flight, or else what its priority list says, is the first of the options that are shown.
        let (flees, is_chosen) = (self.would_flee(who, moves), option.is_some());
        if flees || (is_chosen && self.listed_step(who, moves).is_some()) {
            *option = option.and_then(|index| index.checked_sub(1));
            if flees && option.is_none() {
                return self.flee(resolver, who, moves);
            }
        }
        let trees = &mut Trees::new();
        let foe = self.pick_foe(resolver.dice, trees, who, self.targeting(moves));
        if option.is_some() {
            return Tactician::new(self, known, who, moves, None).act(resolver, option.take());
        }
        let listed = if is_chosen {
            self.listed_step(who, moves)
        } else {
            self.first_priority(who, foe, &moves.tactics.priorities.0).map(|(_, step)| step)
        };
        match listed {
            Some(Step::Use(action, order)) if self.economy(who).owed.is_empty() => {
                actions::count_attack(resolver, who, &action);
                actions::begin(resolver, who, &action, *order);
                return true;
            }
            Some(Step::Retreat(heading)) => {
                let goal = self.spot(who).along(heading, self.stride(who));
                let way = movement::way_to(self, who, goal, None).ok().filter(|_| self.rules.map);
                way.into_iter()
                    .for_each(|way| resolver.agenda.then(Resolution::Walk(Walk::along(self.id(who), way, false))));
                return false;
            }
            Some(Step::Wait) => return false,
            _ if self.weighs(moves) => return Tactician::new(self, known, who, moves, foe).act(resolver, None),
            _ => {}
        }
        let stride = if self.rules.map && !moves.tactics.hold_ground { self.stride(who) } else { Feet::ZERO };
        let mut situation = Situation { foe, stride, legendary: false };
        let owed = self.follow_through(resolver.agenda, who, moves, situation);
        let part = owed.is_some();
        let mut plan = if part { owed } else { self.choose(who, moves, situation) };
        if plan.is_none() {
            // The foe that it wants is too far; the nearest may not be.
            situation.foe = self.nearest_foe(trees, who).filter(|_| self.rules.map);
            plan = self.choose(who, moves, situation);
        }
        let Some(plan) = &plan else {
            self.close_in(resolver, who, moves, situation);
            return false;
        };
        let walks = self.rules.map && !self.can_reach(who, plan.chosen, plan.target, Feet::ZERO);
        if walks && !self.walk_up(resolver, who, plan.target, plan.chosen.range.unwrap_or_default(), stride) {
            return false;
        }
        plan.carry_out(resolver, who, part, walks) || moves.has_extras
    }

    /// What its priority list says about the nearest foe, which takes no die to pick.
    pub(super) fn listed_step(&self, who: Entity, moves: &Moves) -> Option<Step> {
        let foe = self.nearest_foe(&mut Trees::new(), who);
        self.first_priority(who, foe, &moves.tactics.priorities.0).map(|(_, step)| step)
    }

    #[inline]
    /// Whether it weighs its options. With one plain attack, no map and its target set by a rule, it has none.
    fn weighs(&self, moves: &Moves) -> bool {
        let has_options = self.rules.map || moves.all.len() > 1 || self.targeting(moves) == Targeting::Nearest;
        has_options && moves.tactics.skill.unwrap_or(self.rules.skill) != Expertise::Novice && !self.clock.is_realtime()
    }

    pub(super) fn targeting(&self, moves: &Moves) -> Targeting {
        moves.tactics.targeting.unwrap_or(self.rules.targeting)
    }

    /// Returns the action that it takes, if it takes one.
    pub(super) fn act_legendarily(
        &self,
        resolver: &mut Resolver,
        known: &'w Query<&KnownMoves>,
        trees: &mut Trees,
        legend: Entity,
        moves: &'w Moves,
    ) -> Option<&'w ActionDef> {
        if !self.can_act(legend)
            || self.is_absent(legend)
            || self.reserves(legend).legendary_actions.left == 0
            || self.activity(legend).preparing.is_some()
        {
            return None;
        }
        let foe = self.pick_foe(resolver.dice, trees, legend, self.targeting(moves));
        let plan = match self.weighs(moves) {
            true => Tactician::new(self, known, legend, moves, foe).legendary(),
            false => self.choose(legend, moves, Situation { foe, stride: Feet::ZERO, legendary: true }),
        }?;
        plan.carry_out(resolver, legend, false, false);
        Some(&plan.chosen.action)
    }
}
