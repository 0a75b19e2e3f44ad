//! The quick choice: the most damage on the foe at hand. Novices make it, and everyone does in real time.

use bevy::prelude::*;

use super::{
    moves::{Move, Moves, Role},
    plan::Plan,
    planner::Planner,
};
use crate::{
    data::schema::{Activation, Area},
    rules::{
        actions,
        agenda::{Agenda, GoodsTask},
        creature::Targets,
        effects, map,
        modifiers::Scope,
        movement, outcomes,
        values::Tags,
    },
    units::{Chance, Feet, Id},
};

/// These outweigh any amount of damage, in this order.
const RESCUE: f64 = 4e12;
const MEND: f64 = 3e12;
pub(super) const PREFERRED: f64 = 2e12;
const PREPARE: f64 = 1e12;
/// An area is tried on this many of the nearest foes.
const AIMS: usize = 8;

/// An area or a zone catches one foe for every 10 feet of its size, and at least two.
pub(super) fn caught_without_a_map(extent: Feet) -> usize {
    (extent.to_f64() / 10.0).ceil().max(2.0) as usize
}

/// What limits a choice.
#[derive(Clone, Copy)]
pub(super) struct Situation {
    pub foe: Option<Entity>,
    /// How far it could still walk first.
    pub stride: Feet,
    pub legendary: bool,
}

impl<'w> Planner<'w> {
    /// The best thing that can be done now, after a walk of at most `situation.stride`.
    #[inline]
    pub(super) fn choose(&self, who: Entity, moves: &'w Moves, situation: Situation) -> Option<Plan<'w>> {
        let mut best: Option<Plan> = None;
        for own in &moves.all {
            if own.is_obvious
                && !moves.tactics.priorities.names(own.action.id)
                && self.has_turn_for(who, own, situation.legendary)
                && self.is_ready(who, own)
                && let Some(mut plan) = self.plan(who, moves, own, situation)
            {
                if let Some(rank) = moves.tactics.prefer.iter().position(|id| *id == own.action.id) {
                    plan.worth = plan.worth.max(PREFERRED - rank as f64);
                }
                if best.as_ref().is_none_or(|best| plan.worth > best.worth) {
                    best = Some(plan);
                }
            }
        }
        best
    }

    #[inline(always)]
    pub(super) fn plan(&self, who: Entity, moves: &Moves, own: &'w Move, situation: Situation) -> Option<Plan<'w>> {
        match (own.role, own.action.area) {
            (Role::Harm, None) => self.plan_blow(who, moves, own, situation),
            _ => self.plan_other(who, moves, own, situation),
        }
    }

    #[inline(always)]
    fn plan_blow(&self, who: Entity, moves: &Moves, own: &'w Move, situation: Situation) -> Option<Plan<'w>> {
        let foe = situation.foe.filter(|foe| self.can_reach(who, own, *foe, situation.stride))?;
        let worth = if moves.all.len() == 1 && own.is_simple { own.value } else { self.worth_against(who, own, foe) };
        let novelty = own.opener.map_or(1.0, |id| if self.reserves(who).spent.contains_key(&id) { 0.99 } else { 1.01 });
        // It would have to leave out a part that this foe does not deserve.
        let is_barred = |id: &Id| {
            moves.find(*id).is_some_and(|part| !Scope::of(self.fight, who).about(foe).allows(&part.action.deserves))
        };
        let share = if !own.action.sequence.is_empty() && own.then.iter().any(is_barred) { 0.5 } else { 1.0 };
        (worth > 0.0).then(|| Plan::at(own, foe, worth * novelty * share))
    }

    fn plan_other(&self, who: Entity, moves: &Moves, own: &'w Move, situation: Situation) -> Option<Plan<'w>> {
        let aimed = |target: Entity, worth: f64| Plan::at(own, target, worth);
        match (own.role, own.action.area) {
            (Role::Other, _) | (Role::Harm, None) => None,
            (Role::Harm | Role::Hex(_), Some(area)) => self.plan_area(who, moves, own, area, situation),
            (Role::Hex(_), None) => {
                let foe = situation.foe.filter(|foe| self.can_reach(who, own, *foe, situation.stride))?;
                let worth = self.worth_against(who, own, foe);
                (worth > 0.0).then(|| self.widen(who, aimed(foe, self.urgency(own, worth))))
            }
            (Role::Surge, _) => {
                let (foe, range) = situation.foe.zip(self.fighting_range(who, moves))?;
                (self.economy(who).action && map::is_within(self.fight, who, range + situation.stride, foe))
                    .then(|| aimed(who, PREPARE))
            }
            (Role::Heal, _) => {
                let (patient, share) = self.most_hurt(who, own, situation.stride)?;
                let threshold = moves.tactics.heal_below;
                // A cheap heal does for the fallen; the wounded get the strongest.
                let worth = if share == 0.0 {
                    RESCUE + f64::from(own.action.activation() == Activation::Bonus)
                } else {
                    MEND + own.value
                };
                (threshold != Chance::NEVER && share <= threshold.ratio().to_f64())
                    .then(|| self.widen(who, aimed(patient, worth)))
            }
            (Role::Boon(_) | Role::Cure(_), _) => {
                let friends = self.sides.friends(self.identity(who).side());
                let friend = std::iter::once(&who).chain(friends).find(|friend| self.would_help(who, own, **friend))?;
                situation.foe.map(|_| self.widen(who, aimed(*friend, self.urgency(own, own.value))))
            }
        }
    }

    /// What takes no share of the action comes first, so that the action gains from it.
    fn urgency(&self, own: &Move, worth: f64) -> f64 {
        if own.action.takes.is_none() || own.action.activation() != Activation::Action {
            PREPARE + worth
        } else {
            worth
        }
    }

    /// Adds further targets, as far as the action allows.
    fn widen(&self, who: Entity, mut plan: Plan<'w>) -> Plan<'w> {
        let (own, side) = (plan.chosen, self.identity(who).side());
        let limit = actions::target_limit(
            self.fight,
            who,
            &own.action,
            actions::slot_for(self.fight, who, &own.action, None).ok().flatten(),
        ) as usize;
        if limit > 1 {
            let others: Targets = match own.role {
                Role::Harm | Role::Hex(_) => self
                    .sides
                    .foes(side)
                    .filter(|foe| {
                        self.can_reach(who, own, *foe, Feet::ZERO) && self.worth_against(who, own, *foe) > 0.0
                    })
                    .take(limit)
                    .collect(),
                _ => self
                    .sides
                    .friends(side)
                    .iter()
                    .copied()
                    .filter(|friend| self.would_help(who, own, *friend))
                    .take(limit)
                    .collect(),
            };
            let all: Targets = std::iter::once(plan.target)
                .chain(others.into_iter().filter(|other| *other != plan.target))
                .take(limit)
                .collect();
            plan.worth += own.value * (all.len() - 1) as f64 / 2.0;
            plan.others = Some(all);
        }
        plan
    }

    fn would_help(&self, who: Entity, own: &Move, friend: Entity) -> bool {
        let status = self.status(friend);
        !self.is_dead(friend)
            && self.can_reach(who, own, friend, Feet::ZERO)
            && match own.role {
                Role::Boon(effect) => status.effect(effect).is_none() && self.can_act(friend),
                Role::Cure(name) => {
                    self.effective(friend).has_flag(name)
                        || status.effects.iter().any(|effect| effect.def.answers_to(name))
                }
                _ => self.health(friend).is_some_and(|health| health.current() < health.max()),
            }
    }

    /// The friend in reach with the least share of its HP left, and that share.
    fn most_hurt(&self, who: Entity, own: &Move, stride: Feet) -> Option<(Entity, f64)> {
        let friends = if own.range.is_some() {
            self.sides.friends(self.identity(who).side())
        } else {
            std::slice::from_ref(&who)
        };
        let hurt = friends.iter().filter_map(|friend| {
            let health = self.health(*friend).filter(|health| health.current() < health.max())?;
            (!self.is_dead(*friend)
                && outcomes::works_on(self.fight, &own.action, *friend)
                && self.can_reach(who, own, *friend, stride))
            .then(|| (*friend, health.current() as f64 / health.max() as f64))
        });
        hurt.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// A move's worth against this foe: nothing if it cannot work, and little for what is wasted.
    pub(super) fn worth_against(&self, who: Entity, own: &Move, foe: Entity) -> f64 {
        let (action, status) = (&own.action, self.status(foe));
        if !self.suits(who, action, foe) {
            return 0.0;
        }
        let hp = self.health(foe).map_or(0.0, |health| health.current() as f64);
        let is_scarce = action.uses.is_some() || own.takes_a_slot();
        if let Role::Hex(effect) = own.role {
            let def = self.defs.get(|all| &all.effects, effect);
            let futile =
                status.effect(effect).is_some() || def.is_none_or(|def| effects::is_immune(self.fight, foe, def));
            return if futile { 0.0 } else { own.value.min(hp / 2.0) };
        }
        let damage_type =
            action.does.iter().find_map(|outcome| outcome.damage().first()).and_then(|part| part.damage_type);
        let hit = actions::HitTags::of(self.fight, who, action);
        let (share, tags) = (hit.share_taken(foe, damage_type), hit.plain);
        let crowded = tags.has(Tags::RANGED)
            && !tags.has(Tags::MELEE)
            && action.attack.is_some()
            && self.rules.map
            && map::is_within(self.fight, who, Feet::SQUARE, foe);
        // Even a blow that does nothing beats standing idle, unless it costs something or heals.
        let floor = if share < 0.0 || is_scarce { 0.0 } else { 0.001 };
        let worth = (own.value * share * if crowded { 0.65 } else { 1.0 }).max(floor);
        if is_scarce { worth.min(hp * 0.6) } else { worth }
    }

    /// The aim that catches the most foes and, unless it is reckless, no friend.
    fn plan_area(
        &self,
        who: Entity,
        moves: &Moves,
        own: &'w Move,
        area: Area,
        situation: Situation,
    ) -> Option<Plan<'w>> {
        let (side, here) = (self.identity(who).side(), self.spot(who));
        let foes = self.sides.foes(side);
        let wanted = (moves.tactics.area_foes as usize).min(foes.clone().count()).max(1);
        let appraise = |caught: &Targets| {
            let foes = caught.iter().filter(|other| {
                !self.are_friends(who, **other) && self.is_fighter(**other) && !self.life(**other).is_down()
            });
            let worths: smallvec::SmallVec<[f64; 8]> =
                foes.map(|foe| self.worth_against(who, own, *foe)).filter(|worth| *worth > 0.0).collect();
            let spares_friends = moves.tactics.reckless || !caught.iter().any(|other| self.are_friends(who, *other));
            (spares_friends && worths.len() >= wanted).then(|| worths.iter().sum::<f64>())
        };
        if !self.rules.map {
            let caught: Targets = foes.take(caught_without_a_map(area.extent())).collect();
            let worth = appraise(&caught)?;
            return Some(Plan { others: Some(caught), ..Plan::at(own, situation.foe?, worth) });
        }
        let mut aims: Targets = foes.filter(|foe| self.can_reach(who, own, *foe, Feet::ZERO)).collect();
        aims.sort_by_key(|foe| here.distance_squared(self.spot(*foe)));
        let spots = aims.iter().take(AIMS).flat_map(|foe| {
            let there = self.spot(*foe);
            // What spreads from its user is only pointed, so its aim need not lie as far off as the foe.
            let pointed = own.action.range.filter(|range| !area.is_thrown(Some(*range)) && !here.within(*range, there));
            let there = pointed.map_or(there, |range| here.towards(there, range - movement::MARGIN));
            // A burst that is thrown can also go behind a foe, to spare the friends in front of it.
            let behind = own
                .action
                .range
                .filter(|_| matches!(area, Area::Sphere(_)))
                .map(|_| there.along(here.bearing(there), area.extent() - Feet::new(1)));
            [Some(there), behind].into_iter().flatten().filter(|spot| {
                own.action.range.is_none_or(|range| map::distance_to_spot(self.fight, who, *spot) <= range)
            })
        });
        let plans =
            spots.filter_map(|spot| Some((spot, appraise(&map::caught_by(self.fight, who, &own.action, area, spot))?)));
        let (spot, worth) = plans.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        Some(Plan { others: Some(Targets::new()), at: Some(spot), ..Plan::at(own, who, worth) })
    }

    /// A smite after a hit, or the next attack that is owed. `stride` is how far it could walk for it.
    #[inline(always)]
    pub(super) fn follow_through(
        &self,
        agenda: &mut Agenda,
        who: Entity,
        moves: &'w Moves,
        situation: Situation,
    ) -> Option<Plan<'w>> {
        let economy = self.economy(who);
        if let Some((struck, _)) = economy.opening.filter(|_| moves.has_extras) {
            let smite = moves.all.iter().find(|own| self.can_follow_hit(who, own));
            if let Some((chosen, target)) = smite.zip(self.entity(struck).filter(|target| self.can_act_on(*target)))
                && self.worth_against(who, chosen, target) > 0.0
            {
                return Some(Plan::at(chosen, target, chosen.value));
            }
        }
        if economy.owed.is_empty() { None } else { self.next_owed(agenda, who, moves, situation) }
    }

    fn next_owed(&self, agenda: &mut Agenda, who: Entity, moves: &'w Moves, situation: Situation) -> Option<Plan<'w>> {
        let owed = &self.economy(who).owed;
        let next = owed.iter().enumerate().rev().find_map(|(index, id)| {
            let own = moves.all.iter().find(|own| own.action.id == *id && self.is_ready(who, own))?;
            Some((index, self.plan(who, moves, own, situation)?))
        });
        let (left, plan) = next.unzip();
        agenda.then(GoodsTask::Owe(self.id(who), owed[..left.unwrap_or(0)].to_vec()));
        plan
    }
}
