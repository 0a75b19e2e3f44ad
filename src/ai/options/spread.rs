//! An action that can be aimed at several: who else gets it, besides its best target.

use super::{Blow, Options};
use crate::{
    ai::{
        choice::Choice,
        moves::{Move, Role},
        subdual::may_come_round,
        weighing::Weighing,
    },
    rules::{actions, creature::Targets, map},
};

impl<'w> Options<'_, 'w> {
    /// Darts, rays and a flurry's blows go for the best of these, and those that it does not take for the next.
    pub(super) fn share_out(&self, own: &Move, weighing: &Weighing, blows: &[Blow], choices: &mut [Choice<'w>]) {
        let count = match blows {
            [] if own.action.sequence.is_empty() => weighing.strikes() as usize,
            [only] if !own.is_taken_in_parts() && only.count == own.then.len() => only.count,
            _ => 1,
        };
        if count < 2 || choices.len() < 2 || own.role != Role::Harm {
            return;
        }
        choices.sort_by(|one, other| other.plan.worth.total_cmp(&one.plan.worth));
        let takes = |choice: &Choice| {
            let foe = self.survey.find(choice.plan.target).filter(|foe| choice.gain.dealt() >= foe.hp);
            foe.map_or(count, |foe| {
                let each = self.routine(own, weighing, blows, foe, None).0.damage / count as f64;
                ((1.1 * foe.hp / each).ceil() as usize).clamp(1, count)
            })
        };
        let Some((best, rest)) = choices.split_first_mut().filter(|(best, _)| best.walk.is_none()) else { return };
        let mut aims: Targets = std::iter::repeat_n(best.plan.target, takes(best)).collect();
        let is_open = |more: &&Choice| {
            more.walk.is_none() && more.plan.worth > 0.001 && !may_come_round(self.planner, more.plan.target)
        };
        for more in rest.iter().filter(is_open) {
            if aims.len() == count {
                break;
            }
            let wanted = takes(more);
            let given = wanted.min(count - aims.len());
            best.plan.worth += more.plan.worth * given as f64 / wanted as f64;
            best.gain += more.gain.times(given as f64 / wanted as f64);
            best.caught.push(more.plan.target);
            aims.extend(std::iter::repeat_n(more.plan.target, given));
        }
        best.plan.others = Some(aims).filter(|_| best.caught.len() > 1);
    }

    /// Gives the best of these the next best as further targets, as far as the action allows.
    pub(super) fn widen(&self, own: &Move, weighing: &Weighing, choices: &mut [Choice<'w>]) {
        let (fight, me) = (self.planner.fight, self.survey.me.who);
        let limit = actions::target_limit(fight, me, &own.action, weighing.slot) as usize;
        if limit < 2 || !own.action.sequence.is_empty() || actions::strikes(fight, me, &own.action, weighing.slot) > 1 {
            return;
        }
        choices.sort_by(|one, other| other.plan.worth.total_cmp(&one.plan.worth));
        // Those who are in reach now may not be after a walk.
        let walks = choices.iter().take_while(|choice| choice.walk.is_some()).count();
        let Some((best, rest)) = choices[walks..].split_first_mut() else { return };
        for more in rest.iter().filter(|more| more.walk.is_none() && more.plan.worth > more.gain.once) {
            let is_near = |most| best.caught.iter().all(|other| map::is_within(fight, *other, most, more.plan.target));
            if best.caught.len() == limit || !own.action.targets_within.is_none_or(is_near) {
                continue;
            }
            best.plan.worth += more.plan.worth - more.gain.once;
            best.gain += more.gain;
            best.caught.push(more.plan.target);
        }
        best.plan.others = Some(best.caught.clone());
    }
}
