//! A turn that is weighed: which of its options a typical player or an expert takes next.

mod follow_up;
mod idle;
mod legend;
mod travel;

use std::cell::OnceCell;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    choice::{Approach, Choice, next_of},
    concentration,
    fighter::Fighter,
    footing::{Footing, NEAR},
    known::KnownMoves,
    moves::{Concern, Move, Moves, Role},
    options::Options,
    plan::Plan,
    planner::Planner,
    presence::needs_a_blow,
    survey::Survey,
};
use crate::{
    data::schema::{Activation, Targeting},
    rules::{
        access::Resolver,
        agenda::{EffectTask, GoodsTask},
        creature::{ActiveEffect, flags},
        modifiers::Scope,
        movement,
    },
    units::Feet,
};

/// With nothing better than this of its own, it thinks of what anyone can do.
const FEEBLE: f64 = 0.5;

/// The share of a round that someone who fights hand to hand loses by staying behind for a spell.
const DELAY: f64 = 0.5;
/// Damage of less than this share of its usual round is not worth staying behind for.
const PINPRICK: f64 = 0.25;
/// It looks for a way round walls and bodies for no more than this many options.
const WAYS_TRIED: usize = 12;

pub struct Tactician<'a, 'w> {
    planner: &'a Planner<'w>,
    pub survey: Survey<'w>,
    only: Option<Entity>,
    holds_in_vain: OnceCell<bool>,
}

impl<'a, 'w> Tactician<'a, 'w> {
    /// `picked` is the foe of its targeting rule. Only `nearest`, unless its tactics insist, leaves it a choice.
    pub fn new(
        planner: &'a Planner<'w>,
        known: &'w Query<&KnownMoves>,
        who: Entity,
        moves: &'w Moves,
        picked: Option<Entity>,
    ) -> Self {
        let is_bound = moves.tactics.targeting.is_some()
            || planner.rules.targeting != Targeting::Nearest
            || planner.effective(who).has_flag(flags::TAUNTED);
        let survey = Survey::of(planner, known, who, moves);
        Self { planner, survey, only: picked.filter(|_| is_bound), holds_in_vain: OnceCell::new() }
    }

    fn options(&self, stride: Feet) -> Options<'_, 'w> {
        Options { planner: self.planner, survey: &self.survey, stride, only: self.only }
    }

    fn stride(&self) -> Feet {
        let me = &self.survey.me;
        if self.planner.rules.map && !me.moves.tactics.hold_ground { self.planner.stride(me.who) } else { Feet::ZERO }
    }

    /// How much of its stride it could walk, and still act.
    fn run_up(&self, stride: Feet) -> Feet {
        if self.may_walk_and_act() { stride } else { Feet::ZERO }
    }

    fn may_walk_and_act(&self) -> bool {
        !self.planner.effective(self.survey.me.who).has_flag(flags::ONE_THING)
    }

    /// Those that it could take now. `wanted` comes first, since the rest is dear to ask.
    fn ready(
        &self,
        moves: &'w [Move],
        legendary: bool,
        wanted: impl Fn(&Move) -> bool,
    ) -> impl Iterator<Item = &'w Move> {
        let me = self.survey.me;
        moves.iter().filter(move |own| {
            !own.is_covered
                && wanted(own)
                && self.planner.has_turn_for(me.who, own, legendary)
                && !me.moves.tactics.priorities.names(own.action.id)
                && (!own.action.takes_concentration() || self.can_concentrate_on(own))
                && self.planner.is_able(me.who, own)
        })
    }

    /// A spell that has done nothing is not cast a second time in its place.
    fn can_concentrate_on(&self, own: &Move) -> bool {
        self.planner.status(self.survey.me.who).concentration.as_ref().is_none_or(|held| {
            *self.holds_in_vain.get_or_init(|| concentration::is_in_vain(self.planner, &self.survey))
                && *held != own.action.title()
        })
    }

    /// Those that are worth weighing now. It thinks of throwing a weapon only when no foe is beside it.
    fn candidates(&self, wanted: impl Fn(&Move) -> bool + Copy) -> impl Iterator<Item = &'w Move> {
        let (planner, me) = (self.planner, self.survey.me);
        // Under the older rules, a blow as a bonus action follows the Attack action.
        let has_no_blows = planner.economy(me.who).abstained && !planner.rules.is_2024();
        let is_open =
            move |own: &Move| own.concern != Concern::Nobody && wanted(own) && !(has_no_blows && own.is_a_blow());
        let is_apart = self.survey.foes.first().is_some_and(|nearest| nearest.gap > Feet::SQUARE);
        let thrown = if is_apart { &me.moves.thrown[..] } else { &[] };
        self.ready(&me.moves.all, false, is_open).chain(self.ready(thrown, false, is_open))
    }

    /// Whether the walk that it needs can be made, and is worth it. Squares, walls and ground can make it longer
    /// and dearer than it looks.
    fn is_feasible(&self, choice: &Choice, stride: Feet) -> bool {
        choice.walk.filter(|_| self.planner.ways_wind()).is_none_or(|Approach { target, range, toll }| {
            let footing = Footing { planner: self.planner, survey: &self.survey };
            self.survey.way_to_strike(self.planner, target, range).is_some_and(|way| {
                let settling = way.end.map_or(0.0, |end| footing.cost_of_settling(end));
                way.cost <= stride
                    && footing.peril(way.blows, settling.max(way.ground)) * self.survey.me.price
                        < choice.plan.worth + toll
            })
        })
    }

    /// What it could do with its turn, the best first: each move once, and then the same moves on others.
    pub fn best(&self, count: usize) -> Vec<Choice<'w>> {
        let (planner, me, stride) = (self.planner, &self.survey.me, self.run_up(self.stride()));
        let mut all = self.options(stride).of(self.candidates(|_| true), true);
        let (worth, strikes) = self.prospect(&all);
        let footing = Footing { planner, survey: &self.survey };
        let way_in = (!planner.economy(me.who).action).then(|| self.way_in(&footing, worth, stride)).flatten();
        let is_idle = !me.moves.keeps_back && planner.rules.map && !footing.is_engaged();
        all.retain(|choice| strikes || !choice.only_readies(planner, me.who, is_idle));
        all.splice(..0, way_in.map(Choice::of));
        let (mut distinct, mut repeats) = (Vec::<Choice>::new(), Vec::new());
        for choice in all.into_iter().filter(|choice| self.is_feasible(choice, stride)) {
            let action = &choice.plan.chosen.action;
            let is_within =
                |other: &Choice| other.plan.chosen.then.contains(&action.id) && other.plan.target == choice.plan.target;
            if distinct.iter().any(|other| other.plan.chosen.action.id == action.id) {
                let is_same =
                    |other: &Choice| other.plan.chosen.action.id == action.id && other.caught == choice.caught;
                repeats.extend((!distinct.iter().chain(&repeats).any(is_same)).then_some(choice));
            } else if !distinct.iter().any(is_within) {
                distinct.push(choice);
            }
            if distinct.len() == count {
                break;
            }
        }
        distinct.into_iter().chain(self.search()).chain(repeats).take(count).collect()
    }

    /// Does one thing, and returns whether there may be more to do. `option` is one of [`Self::best`] to begin with.
    pub fn act(&self, resolver: &mut Resolver, option: Option<usize>) -> bool {
        let (planner, me, stride) = (self.planner, self.survey.me, self.stride());
        if let Some(choice) = option.and_then(|index| self.best(index + 1).into_iter().nth(index)) {
            return self.take(resolver, &choice, false);
        }
        let (may_walk_first, run_up) = (self.may_walk_and_act(), self.run_up(stride));
        if let Some(choice) = self.follow_through(resolver, run_up) {
            return self.take(resolver, &choice, true);
        }
        if self.let_go_of_the_fallen(resolver) || self.drop_spell_if(resolver, concentration::serves_the_foe) {
            return true;
        }
        let footing = Footing { planner, survey: &self.survey };
        let has_action = !planner.economy(me.who).action;
        let wants_room = has_action && may_walk_first && me.moves.keeps_back && footing.is_engaged();
        if wants_room && me.moves.is_ranged && self.break_away(resolver, &footing, stride) {
            return true;
        }
        let has_to_move = || footing.lost_to_silence(me.place.spot) > 0.0 || footing.is_in_a_burst();
        if has_action && has_to_move() && footing.step_away(resolver, stride) {
            return true;
        }
        let mut choices = self.open_choices(run_up);
        // What it summons arrives beside it.
        let summons = || self.best_action(&choices).is_some_and(|own| own.plan.chosen.summons());
        if footing.is_on_bad_ground() && summons() && footing.step_away(resolver, stride) {
            return true;
        }
        let shoots = || self.best_action(&choices).is_some_and(|own| own.plan.chosen.is_missile && own.walk.is_none());
        let can_slip_off = wants_room && me.moves.slips_away && !me.moves.is_ranged;
        if can_slip_off && shoots() && self.break_away(resolver, &footing, stride) {
            return true;
        }
        let (worth, strikes) = self.prospect(&choices);
        if let Some(plan) = has_action.then(|| self.way_in(&footing, worth, stride)).flatten() {
            return self.prepare(resolver, &plan);
        }
        let is_on_its_way = !strikes
            && !me.moves.keeps_back
            && planner.rules.map
            && (has_action || !footing.is_engaged() || planner.economy(me.who).abstained);
        let is_idle = is_on_its_way && (!footing.is_engaged() || (has_action && worth <= FEEBLE));
        choices.retain(|choice| strikes || !choice.only_readies(planner, me.who, is_idle));
        if worth > 0.0 && planner.effective(me.who).has_flag(flags::ONE_DEED) {
            choices.retain(|choice| !choice.takes(Activation::Bonus) || choice.plan.worth > 2.0 * worth);
        }
        if let Some(smite) = self.best_action(&choices).and_then(|blow| self.smite_after(blow, stride)) {
            choices.retain(|choice| !choice.takes(Activation::Bonus) || choice.plan.worth > smite);
        }
        let delay = if is_on_its_way && stride > Feet::ZERO { DELAY * me.threat } else { 0.0 };
        match self.take_next(resolver, &choices, delay) {
            Some(goes_on) => goes_on,
            // Only the sturdy give up a whole turn for a walk to the foe.
            None if has_action && me.hp < self.survey.foes.iter().map(|foe| foe.threat).sum() => {
                self.make_do(resolver, &footing, choices, run_up)
            }
            None if has_action => self.make_do(resolver, &footing, choices, stride),
            None => self.wind_up(resolver, &footing, stride),
        }
    }

    /// What is left once its action is spent: another, or a better place to stand.
    fn wind_up(&self, resolver: &mut Resolver, footing: &Footing<'_, 'w>, stride: Feet) -> bool {
        if let Some(plan) = self.surge(stride).or_else(|| self.way_back(footing, stride)) {
            return self.prepare(resolver, &plan);
        }
        if !(stride > Feet::ZERO && !self.survey.me.moves.keeps_back && footing.close_in(resolver, self.only, stride)) {
            footing.step_away(resolver, stride);
        }
        false
    }

    /// Returns whether it does.
    fn drop_spell_if(&self, resolver: &mut Resolver, is_a_burden: fn(&Planner, &Survey) -> bool) -> bool {
        let (planner, me) = (self.planner, self.survey.me.who);
        let drops = planner.status(me).concentration.is_some() && is_a_burden(planner, &self.survey);
        if drops {
            resolver.agenda.then(EffectTask::DropConcentration(planner.id(me)));
        }
        drops
    }

    /// A grip on someone who is down only keeps it from the others. Returns whether it had one.
    fn let_go_of_the_fallen(&self, resolver: &mut Resolver) -> bool {
        let (fight, holder) = (self.planner.fight, self.planner.id(self.survey.me.who));
        let is_let_go = |held: &Entity| {
            let is_its_grip = |dose: &ActiveEffect| dose.def.id == flags::GRAPPLED && dose.source == Some(holder);
            fight.life(*held).is_down() && fight.status(*held).effects.iter().any(is_its_grip)
        };
        let held = movement::dragged(fight, self.survey.me.who).find(is_let_go);
        held.map(|held| resolver.agenda.then(EffectTask::Release { holder, held: fight.id(held) })).is_some()
    }

    /// Does something that only makes way for more.
    fn prepare(&self, resolver: &mut Resolver, plan: &Plan) -> bool {
        plan.carry_out(resolver, self.survey.me.who, false, false);
        true
    }

    /// False for what deals no damage, and for a pinprick from afar by someone who could do far more from close by.
    fn is_a_real_blow(&self, choice: &Choice) -> bool {
        let me = &self.survey.me;
        let is_from_afar =
            || !me.moves.keeps_back && !choice.plan.chosen.is_a_blow() && choice.plan.chosen.range > Some(NEAR);
        // An archer will not come to it, and is hampered by a foe at its elbow.
        let can_be_run_down =
            |foe: &Fighter| foe.moves.is_ranged && foe.gap <= self.stride() + self.planner.speed(me.who);
        let is_a_poor_throw = || {
            !me.moves.keeps_back
                && choice.plan.chosen.is_missile
                && self.survey.find(choice.plan.target).is_some_and(can_be_run_down)
        };
        let is_a_pinprick = choice.plan.worth < PINPRICK * me.threat && (is_from_afar() || is_a_poor_throw());
        let keeps_something_up = || choice.plan.chosen.rolls_to_hit() && needs_a_blow(self.planner, me.who);
        choice.gain.damage > 0.0 && (!is_a_pinprick || keeps_something_up())
    }

    /// What it is likely to spend its action on.
    fn best_action<'c>(&self, choices: &'c [Choice<'w>]) -> Option<&'c Choice<'w>> {
        let me = &self.survey.me;
        let actions = || choices.iter().filter(|choice| choice.takes(Activation::Action));
        let is_likely = |choice: &&Choice| choice.gain.damage > 0.0 || choice.plan.worth > DELAY * me.threat;
        actions().find(|choice| me.moves.keeps_back || is_likely(choice)).or(actions().next())
    }

    /// The worth of that, and whether it is a real blow.
    fn prospect(&self, choices: &[Choice<'w>]) -> (f64, bool) {
        self.best_action(choices).map_or((0.0, false), |own| (own.plan.worth, self.is_a_real_blow(own)))
    }

    /// Takes the first of what is worth doing, if anything is. `delay` is what an action that is no real blow must beat.
    fn take_next(&self, resolver: &mut Resolver, choices: &[Choice<'w>], delay: f64) -> Option<bool> {
        let (planner, me) = (self.planner, &self.survey.me);
        let is_worth_it = |choice: &&Choice| {
            let only_seizes = choice.plan.chosen.role == Role::Harm && choice.gain.damage == 0.0;
            if choice.takes(Activation::Action) && !only_seizes && delay > FEEBLE.max(choice.plan.worth) {
                return self.is_a_real_blow(choice);
            }
            // What it would do for itself afterwards, it does first.
            let is_for_itself = !choice.takes(Activation::Action) && choice.plan.target == me.who;
            choice.plan.worth > FEEBLE || choice.gain.damage > 0.0 || is_for_itself || planner.economy(me.who).action
        };
        let worthwhile: SmallVec<[_; 16]> = choices.iter().filter(is_worth_it).collect();
        let choice = next_of(&worthwhile, |extra, action| extra.goes_with(action, planner, me.who, me.moves))?;
        if let Some(plan) =
            choice.walk.filter(|_| choice.takes(Activation::Action)).and_then(|walk| self.way_past(walk))
        {
            return Some(self.prepare(resolver, &plan));
        }
        let action = worthwhile.iter().find(|own| own.takes(Activation::Action) && own.plan.at.is_none());
        Some(match action.filter(|action| action.plan.target != choice.plan.target && choice.is_a_mark(planner)) {
            // It marks the foe that it is about to strike, or else waits until after the blow.
            Some(action) => {
                let aimed = Options { only: Some(action.plan.target), ..self.options(Feet::ZERO) };
                let mark = aimed.of([choice.plan.chosen].into_iter(), false).pop();
                self.take(resolver, mark.as_ref().unwrap_or(action), false)
            }
            None => self.take(resolver, choice, false),
        })
    }

    /// The best use of each move that it can take now, the best first.
    fn open_choices(&self, stride: Feet) -> Vec<Choice<'w>> {
        let moves = self.survey.me.moves;
        let is_helpless = |friend: &Fighter| !self.planner.can_act(friend.who);
        let is_needed = self.survey.is_clever && self.survey.friends.iter().any(is_helpless);
        let is_gagged = moves.casts && self.planner.effective(self.survey.me.who).has_flag(flags::SILENCED);
        let tending = self.ready(if is_needed || is_gagged { &moves.common } else { &[] }, false, |own| {
            own.concern == Concern::TheAfflicted && if own.range.is_some() { is_needed } else { is_gagged }
        });
        let mut choices = self.options(stride).of(self.candidates(|_| true).chain(tending), false);
        if self.planner.ways_wind() {
            let mut tries = 0..WAYS_TRIED;
            let mut is_barred = |choice: &mut Choice| {
                choice.walk.is_some() && !(tries.next().is_some() && self.is_feasible(choice, stride))
            };
            let barred: Vec<_> = choices.extract_if(.., &mut is_barred).map(|choice| choice.plan.chosen).collect();
            for own in barred {
                // The foe that it would like best is out of reach; another may not be.
                let others = self.options(stride).of([own].into_iter(), true).into_iter();
                let mut open = others.filter_map(|mut choice| (!is_barred(&mut choice)).then_some(choice));
                choices.extend(open.next().or_else(|| self.options(Feet::ZERO).of([own].into_iter(), false).pop()));
            }
            choices.sort_by(|one, other| other.plan.worth.total_cmp(&one.plan.worth));
        }
        choices
    }

    /// What gives it another action, if it has a good use for one.
    fn surge(&self, stride: Feet) -> Option<Plan<'w>> {
        let me = &self.survey.me;
        let is_a_surge =
            |own: &Move| own.role == Role::Surge && Scope::of(self.planner, me.who).allows(&own.action.deserves);
        let surge = self.ready(&me.moves.all, false, is_a_surge).next()?;
        let is_fresh = |own: &&Move| {
            !own.is_covered
                && own.action.activation() == Activation::Action
                && !(own.takes_a_slot() && self.planner.economy(me.who).cast)
                && self.planner.is_ready(me.who, own)
        };
        let choices = self.options(stride).of(me.moves.all.iter().filter(is_fresh), false);
        let best = choices.into_iter().find(|choice| self.is_feasible(choice, stride))?.plan;
        // Someone who fights hand to hand keeps it until the foe is in reach.
        let is_its_way = me.moves.is_ranged || best.chosen.range <= Some(Feet::new(20));
        // A caster does not pay for a stab of its dagger, which is what it would then choose.
        let is_a_stab = me.moves.casts && me.moves.keeps_back && best.chosen.is_a_blow() && !best.chosen.is_missile;
        (is_its_way && !is_a_stab && best.worth > 0.2 * me.threat).then(|| Plan::at(surge, me.who, 0.0))
    }

    fn take(&self, resolver: &mut Resolver, choice: &Choice<'w>, part: bool) -> bool {
        let (planner, me) = (self.planner, self.survey.me);
        if let Some(Approach { target, range, .. }) = choice.walk {
            let arrives = planner.walk_up(resolver, me.who, target, range, self.stride());
            // What is for several is aimed again where the walk ends, and a run-up may make another blow the best.
            let has_run_up = me.moves.has_a_run_up && !part && planner.economy(me.who).moved == Feet::ZERO;
            let is_for_several = !part && choice.plan.chosen.action.targets > Some(1);
            if !arrives || choice.plan.at.is_some() || is_for_several || has_run_up {
                return arrives || (!part && resolver.agenda.has_added());
            }
        }
        if me.moves.has_extras && !part && choice.takes(Activation::Action) && !choice.plan.chosen.is_a_blow() {
            resolver.agenda.then(GoodsTask::Abstain(planner.id(me.who)));
        }
        let plan = Plan { others: choice.plan.others.clone(), handling: self.spares_for(&choice.plan), ..choice.plan };
        plan.carry_out(resolver, me.who, part, choice.walk.is_some())
            || me.moves.has_extras
            || (planner.rules.map
                && (me.moves.keeps_back
                    || choice.plan.chosen.is_missile
                    || choice.gain.damage == 0.0
                    || !planner.zones.0.is_empty()))
    }
}
