//! The quick choice: the most damage on the foe at hand. Novices make it, and everyone does in real time.

use bevy::prelude::*;

use super::moves::{Move, Moves, Role};
use crate::{
    data::schema::{ActionDef, Activation, Area, Outcome, Stat, StatSet},
    rules::{
        access::{Fight, Resolver},
        actions,
        agenda::{Agenda, Bill, GoodsTask, Resolution},
        creature::{SideIndex, Targets},
        effects, map,
        modifiers::Scope,
        movement, outcomes, triggers,
        values::{Handling, Order, Tags},
    },
    units::{Chance, Feet, Id, Point},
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

pub(super) struct Plan<'w> {
    pub chosen: &'w Move,
    /// Whom it must get within range of.
    pub target: Entity,
    /// All that it is aimed at, where that is more than `target`.
    pub others: Option<Targets>,
    pub at: Option<Point>,
    pub slot: Option<u32>,
    pub form: Option<Id>,
    pub handling: Option<Box<Handling>>,
    pub worth: f64,
}

/// What limits a choice.
#[derive(Clone, Copy)]
pub(super) struct Situation {
    pub foe: Option<Entity>,
    /// How far it could still walk first.
    pub stride: Feet,
    pub legendary: bool,
}

/// A fight and its sides: all that a choice depends on.
#[derive(Clone, Copy, Deref)]
pub(super) struct Planner<'w> {
    #[deref]
    pub fight: &'w Fight<'w>,
    pub sides: &'w SideIndex,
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

    #[inline]
    pub(super) fn has_turn_for(&self, who: Entity, own: &Move, legendary: bool) -> bool {
        let economy = self.economy(who);
        match own.action.takes {
            Some(Activation::Legendary(_)) => legendary,
            _ if legendary => false,
            None if self.clock.is_realtime() => true,
            Some(Activation::AfterHit) => false,
            // One free thing a turn keeps the turn from being endless, as these limits do by themselves.
            Some(Activation::Free) if !own.action.cooldown.is_zero() => true,
            Some(Activation::Free) if own.role == Role::Surge && own.action.uses.is_some() => true,
            // One spell with a slot a turn.
            _ if economy.cast && own.takes_a_slot() => false,
            _ => !economy.has_spent(own.action.activation()),
        }
    }

    #[inline]
    pub(super) fn is_ready(&self, who: Entity, own: &Move) -> bool {
        !(own.action.takes_concentration() && self.status(who).concentration.is_some()) && self.is_able(who, own)
    }

    /// The same if it would let go of the spell that it holds.
    #[inline]
    pub(super) fn is_able(&self, who: Entity, own: &Move) -> bool {
        (own.is_simple || self.has_means(who, &own.action))
            && actions::inhibition(self.fight, who, &own.action).is_none()
            && !triggers::would_be_stopped(self.fight, who, &own.action, None)
    }

    /// Whether it can follow a hit with this. A spell that does takes a bonus action and the turn's one slot.
    pub(super) fn can_follow_hit(&self, who: Entity, own: &Move) -> bool {
        let economy = self.economy(who);
        own.action.takes == Some(Activation::AfterHit)
            && !((economy.bonus || economy.cast) && own.action.hit_tags().has(Tags::SPELL))
            && self.is_ready(who, own)
    }

    fn has_means(&self, who: Entity, action: &ActionDef) -> bool {
        let order = &Order { part: true, ..default() };
        self.can_afford(who, action) && actions::check_timers(self.fight, who, action, order).is_ok()
    }

    /// Whether it has what an action takes, however soon it could use it.
    pub(super) fn can_afford(&self, who: Entity, action: &ActionDef) -> bool {
        actions::check_means(self.fight, who, action, &Order::default()).is_ok()
    }

    #[inline]
    pub(super) fn can_reach(&self, who: Entity, own: &Move, target: Entity, stride: Feet) -> bool {
        // A swing must find its target's middle.
        let is_beyond = |range: Feet| self.rules.map && !self.spot(who).within(range + stride, self.spot(target));
        if own.action.swing.is_some() && own.range.is_some_and(is_beyond) {
            return false;
        }
        target == who
            || own.range.is_some_and(|range| map::is_within(self.fight, who, range + stride, target))
                && (stride > Feet::ZERO || map::is_exposed(self.fight, who, target))
    }

    #[inline]
    pub(super) fn plan(&self, who: Entity, moves: &Moves, own: &'w Move, situation: Situation) -> Option<Plan<'w>> {
        let aimed = |target: Entity, worth: f64| Plan::at(own, target, worth);
        match (own.role, own.action.area) {
            (Role::Other, _) => None,
            (Role::Harm | Role::Hex(_), Some(area)) => self.plan_area(who, moves, own, area, situation),
            (Role::Harm, None) => {
                let foe = situation.foe.filter(|foe| self.can_reach(who, own, *foe, situation.stride))?;
                let worth =
                    if moves.all.len() == 1 && own.is_simple { own.value } else { self.worth_against(who, own, foe) };
                let novelty =
                    own.opener.map_or(1.0, |id| if self.reserves(who).spent.contains_key(&id) { 0.99 } else { 1.01 });
                // It would have to leave out a part that this foe does not deserve.
                let is_barred = |id: &Id| {
                    moves
                        .find(*id)
                        .is_some_and(|part| !Scope::of(self.fight, who).about(foe).allows(&part.action.deserves))
                };
                let share = if !own.action.sequence.is_empty() && own.then.iter().any(is_barred) { 0.5 } else { 1.0 };
                (worth > 0.0).then(|| aimed(foe, worth * novelty * share))
            }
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

    /// Whether a move can be aimed at this foe as it now is, and do anything.
    fn suits(&self, who: Entity, action: &ActionDef, foe: Entity) -> bool {
        let scope = Scope::of(self.fight, who).about(foe);
        let misfits = |outcome: &Outcome| matches!(outcome, Outcome::If(branch) if branch.otherwise.is_empty() && !outcomes::fits(scope, branch));
        action.needs.target_flags.iter().all(|flag| self.effective(foe).has_flag(*flag))
            && scope.allows(&action.needs.target)
            && scope.allows(&action.deserves)
            && !action.does.first().is_some_and(misfits)
            && outcomes::works_on(self.fight, action, foe)
    }

    /// False where a foe is immune to all the damage of a move. A multiattack is judged by its parts.
    pub(super) fn gets_through(&self, who: Entity, action: &ActionDef, foe: Entity) -> bool {
        let tags = actions::HitTags::of(self.fight, who, action);
        let tells = |outcome: &Outcome| tags.any_hurts(foe, outcome.damage());
        action.sequence.is_empty() && (action.any_outcome(tells) || !action.deals_damage())
    }

    pub(super) fn would_hurt(&self, who: Entity, own: &Move, foe: Entity) -> bool {
        self.suits(who, &own.action, foe) && self.gets_through(who, &own.action, foe)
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
    #[inline]
    pub(super) fn follow_through(
        &self,
        agenda: &mut Agenda,
        who: Entity,
        moves: &'w Moves,
        situation: Situation,
    ) -> Option<Plan<'w>> {
        if let Some((struck, _)) = self.economy(who).opening.filter(|_| moves.has_extras) {
            let smite = moves.all.iter().find(|own| self.can_follow_hit(who, own));
            if let Some((chosen, target)) = smite.zip(self.entity(struck).filter(|target| self.can_act_on(*target)))
                && self.worth_against(who, chosen, target) > 0.0
            {
                return Some(Plan::at(chosen, target, chosen.value));
            }
        }
        let owed = &self.economy(who).owed;
        if owed.is_empty() {
            return None;
        }
        let next = owed.iter().enumerate().rev().find_map(|(index, id)| {
            let own = moves.all.iter().find(|own| own.action.id == *id && self.is_ready(who, own))?;
            Some((index, self.plan(who, moves, own, situation)?))
        });
        let (left, plan) = next.unzip();
        agenda.then(GoodsTask::Owe(self.id(who), owed[..left.unwrap_or(0)].to_vec()));
        plan
    }

    /// Whether it is still up, and so worth a blow.
    pub(super) fn can_act_on(&self, foe: Entity) -> bool {
        !self.is_dead(foe) && !self.life(foe).is_down()
    }

    /// How near it must be for the best attack that it has the means for.
    pub(super) fn fighting_range(&self, who: Entity, moves: &Moves) -> Option<Feet> {
        let attacks =
            || moves.all.iter().filter(|own| own.role == Role::Harm && own.action.activation() == Activation::Action);
        let best = |a: &&Move, b: &&Move| a.value.total_cmp(&b.value);
        let usable = || attacks().filter(|own| own.action.area.is_none() && self.is_ready(who, own));
        // Someone who fights from afar does not come close for its strongest spell.
        let far = usable().filter(|own| moves.is_ranged && own.range >= Some(Feet::new(60))).max_by(best);
        let ready = far.or_else(|| usable().max_by(best));
        let seizes = |own: &&Move| matches!(own.role, Role::Hex(_)) && own.rolls_to_hit();
        let own = ready.or_else(|| attacks().max_by(best)).or_else(|| moves.all.iter().find(seizes))?;
        // A swing, and an area that spreads from its user, are measured from its middle and not from its edge.
        let is_from_the_middle =
            own.action.swing.is_some() || own.action.area.is_some_and(|area| !area.is_thrown(own.action.range));
        let bulk = Feet::new(
            5 * (self.identity(who).size.squares() - 1) * i64::from(is_from_the_middle && !self.rules.has_grid()),
        );
        own.range.map(|range| (range - bulk).max(Feet::new(1)))
    }
}

impl<'w> Plan<'w> {
    pub fn at(chosen: &'w Move, target: Entity, worth: f64) -> Self {
        Self { chosen, target, others: None, at: None, slot: None, form: None, handling: None, worth }
    }
    pub fn disengaging(own: &'w Move, who: Entity) -> Self {
        Self { form: own.travel.and_then(|travel| travel.form), ..Self::at(own, who, 0.0) }
    }

    /// Queues it. After a walk that is still to be made, its needs are checked again.
    ///
    /// Returns whether the creature may have more to do in its turn.
    #[inline]
    pub fn carry_out(&self, resolver: &mut Resolver, who: Entity, part: bool, after_walk: bool) -> bool {
        let (fight, own) = (resolver.fight, self.chosen);
        let mut order = Order { user: fight.id(who), at: self.at, slot: self.slot, form: self.form, part, ..default() };
        order.handling = self.handling.clone();
        match &self.others {
            Some(targets) => order.targets.extend(targets.iter().map(|target| fight.id(*target))),
            None => order.targets.push(fight.id(self.target)),
        }
        let activation = own.action.activation();
        let scope = Scope::of(fight, who);
        // Its moves are kept from turn to turn, so they count only the attacks that it always has.
        let is_recounted = !part
            && scope.is_modified(StatSet::of(&[Stat::ExtraAttacks]))
            && actions::is_one_of_its_attacks(&own.action);
        let owes = !part && (own.is_taken_in_parts() || is_recounted);
        if owes {
            let then =
                if is_recounted { vec![own.action.id; scope.extra_attacks(&own.action)] } else { own.then.clone() };
            resolver.agenda.then(GoodsTask::Owe(order.user, then));
        }
        if owes && !own.action.sequence.is_empty() {
            actions::bill_for(fight, who, &own.action, &mut order).send(resolver.agenda);
            if let Some(timer) = own.opener {
                Bill { who: order.user, timer, spends_use: true, ..default() }.send(resolver.agenda);
            }
            resolver.agenda.then(GoodsTask::Spend(order.user, activation));
        } else if after_walk {
            resolver.agenda.then(Resolution::Attempt(own.action.clone(), Box::new(order)));
        } else {
            let action = if fight.clock.is_realtime() {
                &actions::follow_combo(fight, who, &own.action, &mut order)
            } else {
                &own.action
            };
            actions::begin(resolver, who, action, order);
        }
        let economy = fight.economy(who);
        let has_acted = economy.action || (!part && matches!(activation, Activation::Action | Activation::Lair));
        owes || !has_acted || (part && economy.owed.len() > usize::from(activation != Activation::AfterHit))
    }
}
