//! Which legendary action it takes at the end of another's turn.

use super::Tactician;
use crate::{
    ai::{choice::Choice, plan::Plan},
    data::schema::{Activation, Outcome},
    rules::modifiers::Scope,
    units::Feet,
};

impl<'w> Tactician<'_, 'w> {
    pub fn legendary(&self) -> Option<Plan<'w>> {
        let choices = self.options(Feet::ZERO).of(self.ready(&self.survey.me.moves.all, true, |_| true), false);
        let price = |choice: &Choice| match choice.plan.chosen.action.takes {
            Some(Activation::Legendary(cost)) => f64::from(cost.max(1)),
            _ => 1.0,
        };
        let best = choices
            .into_iter()
            .filter(|choice| !self.falls_short(choice))
            .rev()
            .max_by(|one, other| (one.plan.worth / price(one)).total_cmp(&(other.plan.worth / price(other))));
        best.map(|choice| choice.plan)
    }

    /// Whether the free move that comes before a blow would not get it there, or would cost more than the blow brings.
    fn falls_short(&self, choice: &Choice) -> bool {
        let (planner, me, target) = (self.planner, &self.survey.me, choice.plan.target);
        let [Outcome::Move(most), _, ..] = &choice.plan.chosen.action.does[..] else { return false };
        let reach = planner.effective(me.who).reach.unwrap_or(Feet::SQUARE);
        planner.rules.map
            && !planner.can_strike(me.who, reach, target)
            && self.survey.way_to_strike(planner, target, reach).is_none_or(|way| {
                let is_stuck = planner.speed(me.who) == Feet::ZERO;
                is_stuck
                    || way.cost > Feet(Scope::of(planner, me.who).number(most))
                    || way.blows * me.price > choice.plan.worth
            })
    }
}
