//! What follows a blow: a smite, the further attacks that it is owed, and the rays that are left over.

use bevy::prelude::default;

use super::Tactician;
use crate::{
    ai::{choice::Choice, fighter::Fighter, moves::Move, options::Options, plan::Plan},
    data::schema::Activation,
    rules::{
        access::Resolver,
        actions,
        agenda::GoodsTask,
        values::{Handling, Tags},
    },
    units::Feet,
};

impl<'w> Tactician<'_, 'w> {
    /// The worth of a spell that it could follow this blow with, if it kept its bonus action for that.
    pub(super) fn smite_after(&self, blow: &Choice, stride: Feet) -> Option<f64> {
        let (me, own) = (&self.survey.me, blow.plan.chosen);
        if !self.planner.effective(me.who).follows_hits || !own.is_a_blow() || own.is_missile {
            return None;
        }
        let is_a_spell = |own: &&Move| {
            own.action.takes == Some(Activation::AfterHit)
                && own.action.hit_tags().has(Tags::SPELL)
                && !self.planner.economy(me.who).cast
                && self.planner.can_afford(me.who, &own.action)
        };
        let options = Options { only: Some(blow.plan.target), ..self.options(stride) };
        let best = options.of(me.moves.all.iter().filter(is_a_spell), false).into_iter().next()?;
        let is_helpless = !self.planner.can_act(blow.plan.target);
        Some(blow.gain.lands * best.plan.worth * if is_helpless { 2.0 } else { 1.0 })
    }

    /// Whom the rays of an attack go for once their own target has fallen: the weakest first.
    pub(super) fn spares_for(&self, plan: &Plan) -> Option<Box<Handling>> {
        let (planner, me, own) = (self.planner, self.survey.me.who, plan.chosen);
        if !own.rolls_to_hit() || self.only.is_some() || actions::strikes(planner, me, &own.action, plan.slot) < 2 {
            return None;
        }
        let is_open = |foe: &&Fighter| {
            !foe.can_wait && !planner.is_charmed_by(me, foe.who) && planner.would_hurt(me, own, foe.who)
        };
        let mut foes: Vec<_> = self.survey.foes.iter().filter(is_open).collect();
        foes.sort_by(|one, other| one.hp.total_cmp(&other.hp));
        Some(Box::new(Handling { spares: foes.iter().map(|foe| planner.id(foe.who)).collect(), ..default() }))
    }

    /// A smite after a hit, or the next attack that is owed.
    pub(super) fn follow_through(&self, resolver: &mut Resolver, stride: Feet) -> Option<Choice<'w>> {
        let (planner, me) = (self.planner, self.survey.me);
        let economy = planner.economy(me.who);
        if let Some(struck) = economy.opening.filter(|_| me.moves.has_extras).and_then(|(id, _)| planner.entity(id)) {
            let smites = me.moves.all.iter().filter(|own| planner.can_follow_hit(me.who, own));
            let best = Options { only: Some(struck), ..self.options(Feet::ZERO) }.of(smites, false).into_iter().next();
            if best.is_some() {
                return best;
            }
        }
        if economy.owed.is_empty() {
            return None;
        }
        let next = economy.owed.iter().enumerate().rev().find_map(|(index, id)| {
            let own = me.moves.find(*id).filter(|own| planner.is_ready(me.who, own))?;
            let best_of = |own: &'w Move| {
                let choices = self.options(stride).of([own].into_iter(), true);
                choices.into_iter().take(3).find(|choice| self.is_feasible(choice, stride))
            };
            // Each of the attacks of an Attack action may be made with another weapon.
            let can_stand_in = |other: &&Move| {
                let is_another = !own.then.is_empty() && !other.then.is_empty() && other.action.sequence.is_empty();
                let uses_a_grip = index == 0 && other.needs_a_grip() && me.moves.may_end_with(*id, other.action.id);
                (is_another
                    || other.action.id == *id
                    || uses_a_grip
                    || me.moves.are_interchangeable(*id, other.action.id))
                    && !std::ptr::eq(*other, own)
                    && planner.is_ready(me.who, other)
            };
            let first = best_of(own);
            // Someone who has taken to wrestling goes on with it.
            let (others, more) = match own.action.needs.nothing {
                true => (&me.moves.common, &[][..]),
                false => (&me.moves.all, &me.moves.thrown[..]),
            };
            let others = others.iter().chain(more);
            // It may have walked to where it is for the sake of a throw.
            let would_walk_again = |first: &Choice| first.walk.is_some() && economy.moved > Feet::ZERO;
            let may_hold = index == 0 && me.moves.grip > 0.0 && planner.listeners.has_holds;
            let wants_others = first.as_ref().is_none_or(would_walk_again)
                || (own.is_missile && !me.moves.is_ranged)
                || may_hold
                || me.moves.has_a_stand_in;
            let others = others.filter(|_| wants_others).filter(can_stand_in).filter_map(best_of);
            let long_shot = || {
                self.options(Feet::ZERO).of(me.moves.long_shots.iter().filter(can_stand_in), false).into_iter().next()
            };
            Some((
                index,
                others
                    .chain(first)
                    .max_by(|one, other| one.plan.worth.total_cmp(&other.plan.worth))
                    .or_else(long_shot)?,
            ))
        });
        let (left, choice) = next.unzip();
        let is_aimed_again = choice.as_ref().is_some_and(|choice| choice.walk.is_some() && choice.plan.at.is_some());
        let left = left.unwrap_or(0) + usize::from(is_aimed_again);
        resolver.agenda.then(GoodsTask::Owe(planner.id(me.who), economy.owed[..left].to_vec()));
        choice
    }
}
