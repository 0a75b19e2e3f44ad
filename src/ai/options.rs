//! Every legal use of a creature's moves, each with its worth.

use bevy::prelude::*;

use super::{
    aiming::{Aim, Aiming},
    choose::{PREFERRED, Plan, Planner},
    footing::Footing,
    moves::{Move, Role},
    survey::{Fighter, Survey},
    weighing::Weighing,
    worth::Worth,
};
use crate::{
    data::schema::{Activation, Outcome},
    rules::{
        actions,
        creature::{Targets, flags},
        modifiers::Scope,
    },
    units::{Chance, Feet},
};

/// One thing that a creature could do.
pub struct Choice<'w> {
    pub plan: Plan<'w>,
    /// Whom it has to walk up to first, and how near.
    pub walk: Option<(Entity, Feet)>,
    /// Summed over all whom it reaches.
    pub gain: Worth,
    /// That an attack hits.
    pub chance: Option<f64>,
    pub caught: Targets,
}

/// What one creature can do from where it stands.
pub struct Options<'a, 'w> {
    pub planner: &'a Planner<'w>,
    pub survey: &'a Survey<'w>,
    pub stride: Feet,
    /// The one foe that its targeting rule allows.
    pub only: Option<Entity>,
}

impl<'w> Options<'_, 'w> {
    /// The best first. With `each_target`, a move is there once for each creature that it could be aimed at.
    pub fn of(&self, moves: impl Iterator<Item = &'w Move>, each_target: bool) -> Vec<Choice<'w>> {
        let mut all = Vec::with_capacity(16);
        for own in moves {
            let first = all.len();
            self.add(own, &mut all);
            let prefers = self.survey.me.moves.tactics.prefer.iter().position(|id| *id == own.action.id);
            if let Some(best) =
                (first..all.len()).rev().max_by(|one, other| all[*one].plan.worth.total_cmp(&all[*other].plan.worth))
            {
                all[first..=best].rotate_right(1);
            }
            if let Some((rank, best)) = prefers.zip(all.get_mut(first)) {
                best.plan.worth = PREFERRED - rank as f64;
            }
            all.truncate(if each_target { all.len() } else { first + 1 });
        }
        all.sort_by(|one, other| other.plan.worth.total_cmp(&one.plan.worth));
        all
    }

    fn add(&self, own: &'w Move, all: &mut Vec<Choice<'w>>) {
        let (fight, me, action) = (self.planner.fight, self.survey.me.who, &*own.action);
        let lowest = actions::slot_for(fight, me, action, None).ok().flatten();
        let grows = action.spell.as_ref().is_some_and(|spell| {
            spell.upcast_dice.is_some() || spell.upcast_targets + spell.upcast_strikes > 0 || own.zone().is_some()
        });
        let left = (1..).zip(&fight.reserves(me).slots).filter(|(_, stock)| stock.left > 0).map(|(level, _)| level);
        let highest = left.last().filter(|_| grows && self.survey.style.upcasts && lowest.is_some());
        let forms = action.choices.iter().copied().map(Some).chain(action.choices.is_empty().then_some(None));
        for form in forms {
            for slot in [Some(lowest), highest.filter(|level| Some(*level) != lowest).map(Some)].into_iter().flatten() {
                let mut weighing = Weighing::new(fight, self.survey, action, slot);
                weighing.form = form;
                let (first, cost) = (all.len(), self.cost(own, slot));
                if action.area.is_none() && own.zone().is_none_or(|zone| zone.follows) {
                    self.add_targets(own, &weighing, all);
                } else if let Some(Aim { plan, walk, gain, caught }) =
                    Aiming::new(self.planner, own, &weighing).best(self.stride)
                {
                    all.push(Choice { plan, walk, gain, chance: None, caught });
                }
                for choice in &mut all[first..] {
                    (choice.plan.slot, choice.plan.form) = (slot.filter(|_| slot != lowest), form);
                    let worth = choice.plan.worth * if action.recharge.is_some() { 0.85 } else { 1.0 };
                    // Damage is never too dear for someone who has nothing else.
                    choice.plan.worth = (worth - cost).max(
                        if choice.gain.damage > 0.0 && own.action.activation() == Activation::Action {
                            0.02 * worth
                        } else {
                            0.0
                        },
                    );
                }
                all.extract_if(first.., |choice| choice.plan.worth <= 0.0 || choice.plan.worth.is_nan()).for_each(drop);
            }
        }
    }

    /// What it must bring to be worth what it uses up.
    fn cost(&self, own: &Move, slot: Option<u32>) -> f64 {
        let is_nearly_won = self.survey.horizon < 1.0;
        let levels = slot.map_or(f64::from(own.action.uses.is_some() || !own.action.cost.is_empty()), f64::from);
        levels * self.survey.style.thrift * if is_nearly_won { 2.0 } else { 1.0 }
    }

    /// Whether it may be aimed at this creature, and if so whether it has to walk first.
    fn needs_walk(&self, own: &Move, target: &Fighter) -> Option<bool> {
        let (fight, me, action) = (self.planner.fight, self.survey.me.who, &own.action);
        if target.gap > own.range.unwrap_or_default() + self.stride + Feet::SQUARE {
            return None;
        }
        let is_meant = if target.is_friend {
            let limit = self.survey.me.moves.tactics.heal_below;
            own.role != Role::Heal || (limit != Chance::NEVER && target.hp <= limit.ratio().to_f64() * target.max_hp)
        } else {
            self.only.is_none_or(|only| only == target.who)
                && !fight.givers_of(me, flags::CHARMED).any(|charmer| charmer == target.who)
        };
        let is_fit = is_meant
            && action.needs.target_flags.iter().all(|flag| fight.effective(target.who).has_flag(*flag))
            && Scope::of(fight, me).about(target.who).allows(&action.needs.target);
        let is_feared = || fight.givers_of(me, flags::FRIGHTENED).any(|feared| feared == target.who);
        if !is_fit {
            None
        } else if self.planner.can_reach(me, own, target.who, Feet::ZERO) {
            (!action.sequence.is_empty() || actions::check_target(fight, me, action, target.who).is_ok())
                .then_some(false)
        } else {
            (self.stride > Feet::ZERO && self.planner.can_reach(me, own, target.who, self.stride) && !is_feared())
                .then_some(true)
        }
    }

    fn add_targets(&self, own: &'w Move, weighing: &Weighing<'_, 'w>, all: &mut Vec<Choice<'w>>) {
        let (fight, survey, first) = (self.planner.fight, self.survey, all.len());
        let (foes, friends) = match own.role {
            _ if own.range.is_none() || own.is_for_itself => (&[][..], &survey.friends[..1.min(survey.friends.len())]),
            Role::Harm | Role::Hex(_) => (&survey.foes[..], &[][..]),
            Role::Heal | Role::Boon(_) | Role::Cure(_) if own.action.attack.is_none() && !own.is_two_edged => {
                (&[][..], &survey.friends[..])
            }
            _ => (&survey.foes[..], &survey.friends[..]),
        };
        if own.opener.is_some_and(|id| fight.reserves(survey.me.who).spent.contains_key(&id)) {
            return;
        }
        let (mut blows, mut swept) = (Vec::new(), 0.0);
        for run in own.then.chunk_by(PartialEq::eq).filter(|_| !own.action.sequence.is_empty()) {
            let (Some(part), count) = (survey.me.moves.find(run[0]), run.len() as f64) else { continue };
            if part.action.area.is_some() {
                // It catches its area whoever the blows are for.
                swept += count * self.of([part].into_iter(), false).pop().map_or(0.0, |choice| choice.plan.worth);
            } else if self.planner.is_ready(survey.me.who, part) {
                blows.push((part, Weighing::new(fight, survey, &part.action, None), count));
            }
        }
        let mut minded = 0;
        for target in foes.iter().chain(friends) {
            let stands_out = || 2.0 * target.hp <= target.max_hp || fight.status(target.who).concentration.is_some();
            if own.role == Role::Harm && minded >= survey.style.attention && !stands_out() {
                continue;
            }
            let Some(walks) = self.needs_walk(own, target) else { continue };
            let (mut gain, lands) = self.routine(own, weighing, &blows, target);
            // Blows that are left over when it falls go to another.
            let spare =
                if own.then.is_empty() || survey.foes.len() < 2 { 0.0 } else { (gain.damage - target.hp).max(0.0) };
            let footing = Footing { planner: self.planner, survey };
            // Whoever gets to a foe ahead of sturdier friends draws its blows.
            let daring = match walks && !target.is_friend && own.range <= Some(Feet::new(10)) {
                true if survey.me.moves.is_ranged => 0.5 * target.threat,
                true if footing.would_be_alone(target.who) => {
                    (0.3 * target.threat).min(0.8 * gain.damage * target.price)
                }
                _ => 0.0,
            };
            let toll = if walks { footing.toll(target, own.range.unwrap_or_default()) + daring } else { 0.0 };
            let worth = weighing.total(&gain, target) + gain.once + 0.5 * spare + swept - toll;
            minded += usize::from(worth > 0.0 && own.action.targets.is_none());
            // Even a blow that does next to nothing beats standing idle.
            let worth = if own.role == Role::Harm && own.is_simple && !walks && gain.damage >= 0.0 {
                worth.max(0.001)
            } else {
                worth
            };
            gain.damage = gain.damage.min(target.hp);
            all.push(Choice {
                plan: Plan::at(own, target.who, worth),
                walk: walks.then(|| (target.who, own.range.unwrap_or_default())),
                gain,
                chance: own.action.attack.map(|_| lands),
                caught: Targets::from_slice(&[target.who]),
            });
        }
        self.widen(own, weighing, &mut all[first..]);
        if own.action.does.iter().any(|outcome| matches!(outcome, Outcome::Revive(_))) {
            let is_ours = |dead: &Entity| fight.is_dead(*dead) && fight.are_friends(survey.me.who, *dead);
            let dead = fight.roster.entities().filter(is_ours);
            for dead in dead.filter(|dead| self.planner.can_reach(survey.me.who, own, *dead, self.stride)) {
                let walks = !self.planner.can_reach(survey.me.who, own, dead, Feet::ZERO);
                let (plan, walk) =
                    (Plan::at(own, dead, weighing.revival(dead)), walks.then(|| (dead, own.range.unwrap_or_default())));
                all.push(Choice {
                    plan,
                    walk,
                    gain: Worth { healing: 1.0, ..default() },
                    chance: None,
                    caught: Targets::from_slice(&[dead]),
                });
            }
        }
    }

    /// An action with all the attacks that come with it, on one creature.
    fn routine(
        &self,
        own: &Move,
        weighing: &Weighing,
        parts: &[(&Move, Weighing, f64)],
        target: &Fighter,
    ) -> (Worth, f64) {
        if own.action.sequence.is_empty() {
            let (gain, lands) = weighing.against(target);
            return (Worth { damage: gain.damage * (own.then.len() + 1) as f64, ..gain }, lands);
        }
        let mut sum = Worth::default();
        for (_, weighing, count) in parts.iter().filter(|(part, ..)| self.needs_walk(part, target).is_some()) {
            let (gain, _) = weighing.against(target);
            sum += Worth { damage: gain.damage * count, ..gain };
        }
        (sum, 1.0)
    }

    /// Gives the best of these the next best as further targets, as far as the action allows.
    fn widen(&self, own: &Move, weighing: &Weighing, choices: &mut [Choice<'w>]) {
        let (fight, me) = (self.planner.fight, self.survey.me.who);
        let limit = actions::target_limit(fight, me, &own.action, weighing.slot) as usize;
        // Darts and rays do most when they all go for one.
        if limit < 2 || !own.action.sequence.is_empty() || actions::strikes(fight, me, &own.action, weighing.slot) > 1 {
            return;
        }
        choices.sort_by(|one, other| other.plan.worth.total_cmp(&one.plan.worth));
        // Those who are in reach now may not be after a walk.
        let Some((best, rest)) = choices.split_first_mut().filter(|(best, _)| best.walk.is_none()) else { return };
        for more in rest.iter().filter(|more| more.walk.is_none() && more.plan.worth > more.gain.once).take(limit - 1) {
            best.plan.worth += more.plan.worth - more.gain.once;
            best.gain += more.gain;
            best.caught.push(more.plan.target);
        }
        best.plan.others = Some(best.caught.clone());
    }
}

impl Choice<'_> {
    pub fn takes(&self, share: Activation) -> bool {
        self.plan.chosen.action.activation() == share
    }

    /// Whether it is no use in a turn without a blow. To someone on its way to the fight, that is all that has few uses.
    pub fn only_readies(&self, user: Entity, is_on_its_way: bool) -> bool {
        let is_for_a_blow = self.takes(Activation::Free) || (is_on_its_way && self.plan.chosen.action.uses.is_some());
        is_for_a_blow && self.plan.target == user && self.gain.damage + self.gain.healing + self.gain.once <= 0.0
    }

    pub fn takes_a_slot(&self) -> bool {
        self.plan.chosen.action.spell.as_ref().is_some_and(|spell| spell.level > 0)
    }
}
