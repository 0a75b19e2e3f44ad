//! Putting an effect on a creature, and what it does while it is there.

use std::sync::Arc;

use bevy::prelude::*;

use super::{ActiveEffect, Deadline, MAX_EFFECTS, flags};
use crate::{
    data::schema::{Ability, EffectDef, Outcome, Stacking, Ward},
    rules::{Board, Cause, Chore, EffectChange, Fact, Hit, Life, Tags, Targets},
    units::{Chance, CreatureId, Id, Ratio, Ticks},
};

/// The terms on which one dose is given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub source: Option<CreatureId>,
    /// Unset, the effect's own duration.
    pub lasts: Option<Ticks>,
    pub until: Option<Deadline>,
    pub save_ends: Option<(Ability, i32)>,
    pub concentration: Option<CreatureId>,
    pub strength: Option<u32>,
    pub magical: bool,
    /// A ward has sent it back, so no other does.
    pub reflected: bool,
}

/// A ward's chance, given the levels of its bearer and of the source.
pub fn ward_chance(ward: &Ward, (own, source): (u32, Option<u32>)) -> Chance {
    let lead = Ratio::whole(i64::from(own) - i64::from(source.unwrap_or(own)));
    Chance::new(ward.chance.unwrap_or(Chance::ALWAYS).ratio() + ward.per_level * lead)
}

impl Board<'_, '_, '_> {
    pub fn is_immune_to_flag(&self, who: Entity, name: Id) -> bool {
        self.stats(who).immune.contains(&name)
            || self.status(who).effects.iter().any(|held| held.def.immune.contains(&name))
    }

    /// An effect is known by its id, its element and its first flag. Its other flags are only implied.
    pub fn is_immune(&self, who: Entity, def: &EffectDef) -> bool {
        let mut names = [Some(def.id), def.element, def.flags.first().copied()].into_iter().flatten();
        names.any(|name| self.is_immune_to_flag(who, name))
            || (def.element.is_some()
                && self.resistances(who).facing(def.element, Tags::MAGICAL, self.status(who), self.defs).immune)
    }

    pub fn apply_effect(&mut self, who: Entity, def: &Arc<EffectDef>, terms: Terms) {
        if self.is_dead(who) {
            return;
        }
        self.autopilot.muster.calm = false;
        let dose = ActiveEffect {
            def: def.clone(),
            source: terms.source,
            remaining: terms.lasts.or(def.lasts),
            next_tick: def.every.unwrap_or_default(),
            charges: def.charges,
            strength: terms.strength.unwrap_or(1),
            place: self.order.cursor,
            until: terms.until,
            save_ends: terms.save_ends,
            concentration: terms.concentration,
            magical: terms.magical,
        };
        let name = if self.is_recording() { dose.name() } else { String::new() };
        let mut is_sent_back = false;
        let change = if self.is_immune(who, def) {
            EffectChange::Immune
        } else if let Some((ward, reflects)) = self.ward_off(who, &dose) {
            is_sent_back = reflects && !terms.reflected;
            EffectChange::Warded(ward)
        } else {
            self.take_dose(who, dose)
        };
        self.note(who, || Fact::Effect { name, change });
        self.discard_spent_effects(who);
        self.review(who);
        if let Some(source) =
            terms.source.and_then(|id| self.entity(id)).filter(|source| is_sent_back && *source != who)
        {
            self.apply_effect(source, def, Terms { source: Some(self.id(who)), reflected: true, ..terms });
        }
    }

    /// The name of the ward that cancels this dose, if one does, and whether it reflects.
    fn ward_off(&mut self, who: Entity, dose: &ActiveEffect) -> Option<(String, bool)> {
        let levels = (self.level(who), dose.source.and_then(|id| self.entity(id)).map(|source| self.level(source)));
        let index = self.creatures.status(who).effects.iter().position(|held| {
            let fitting =
                held.def.ward.as_ref().filter(|ward| ward.effects.iter().any(|name| dose.def.answers_to(*name)));
            fitting.is_some_and(|ward| self.dice.test(ward_chance(ward, levels)))
        })?;
        let ward = &mut self.status_mut(who).effects[index];
        ward.spend_charge();
        Some((ward.name(), ward.def.ward.as_ref().is_some_and(|ward| ward.reflects)))
    }

    fn take_dose(&mut self, who: Entity, dose: ActiveEffect) -> EffectChange {
        let side_by_side = dose.def.condition && dose.def.stacking == Stacking::Refresh;
        let same = |held: &&mut ActiveEffect| {
            held.def.id == dose.def.id
                && (!side_by_side || (held.source, held.concentration) == (dose.source, dose.concentration))
        };
        let effects = &mut self.status_mut(who).effects;
        let Some(held) = effects.iter_mut().find(same) else {
            if effects.len() >= MAX_EFFECTS {
                return EffectChange::TooMany;
            }
            let lasts = dose.remaining;
            effects.push(dose);
            return EffectChange::Began(lasts);
        };
        let renewed = ActiveEffect { next_tick: held.next_tick, ..dose };
        *held = match renewed.def.stacking {
            Stacking::Strongest if renewed.strength < held.strength => return EffectChange::TooWeak,
            Stacking::Refresh | Stacking::Strongest => renewed,
            Stacking::Extend => {
                let remaining = held.remaining.zip(renewed.remaining).map(|(left, more)| left + more);
                ActiveEffect { remaining, place: held.place, ..renewed }
            }
            Stacking::Stack(cap) => {
                ActiveEffect { strength: held.strength.saturating_add(renewed.strength).min(cap.max(1)), ..renewed }
            }
        };
        EffectChange::Renewed { strength: held.strength }
    }

    /// Gives every dose of this effect its new definition.
    pub fn redefine_doses(&mut self, def: &Arc<EffectDef>) {
        let is_stale = |dose: &ActiveEffect| dose.def.id == def.id && dose.def != *def;
        for who in self.roster.entities() {
            if self.status(who).effects.iter().any(is_stale) {
                self.status_mut(who)
                    .effects
                    .iter_mut()
                    .filter(|dose| is_stale(dose))
                    .for_each(|dose| dose.redefine(def));
                self.review(who);
            }
        }
    }

    /// Draws the consequences of a creature's flags, after any change to them or to where it stands.
    pub fn review(&mut self, who: Entity) {
        self.fit_maxima(who);
        if self
            .activity(who)
            .preparing
            .as_ref()
            .is_some_and(|preparing| self.inhibition(who, &preparing.action).is_some())
        {
            self.cancel_preparing(who);
        }
        let status = self.status(who);
        let (exhaustion, distracted) =
            (status.exhaustion(), status.concentration.is_some() && status.has_any(flags::INCAPACITATING));
        if distracted {
            self.drop_concentration(who);
        }
        if self.arms(who).can_grapple() && !self.can_act(who) {
            self.let_go(self.id(who));
        }
        if exhaustion >= 6 {
            self.set_life(who, Life::Dead);
        }
    }

    /// Queues what an effect does to `target`.
    pub(super) fn act_out(
        &mut self,
        effect: &ActiveEffect,
        outcomes: &[Outcome],
        target: Entity,
        tags: Tags,
        depth: u8,
    ) {
        let cause = Cause {
            user: effect.source,
            id: Some(effect.def.id),
            name: self.is_recording().then(|| effect.name().into()),
            tags: tags | Tags::MAGICAL.when(effect.magical),
            depth,
            strength: effect.strength,
            ..default()
        };
        for outcome in outcomes {
            self.later(Chore::Deliver(outcome.clone(), cause.clone(), Targets::from_slice(&[target])));
        }
    }

    pub fn tick_effect(&mut self, who: Entity, id: Id, periods: u64) {
        let Some(effect) = self.status(who).effect(id).cloned() else { return };
        for _ in 0..periods {
            self.act_out(&effect, &effect.def.tick, who, Tags::PERIODIC, 0);
        }
    }

    pub fn fire_triggers(&mut self, hit: &mut Hit) {
        let who = hit.target;
        for index in 0..self.status(who).effects.len() {
            let effect = &self.status(who).effects[index];
            let Some(trigger) = effect.def.trigger.as_ref().filter(|_| !effect.is_spent()) else { continue };
            let matches = trigger.on.is_empty()
                || hit.parts.iter().any(|part| part.amount > 0 && self.defs.any_covers(&trigger.on, part.damage_type));
            if !matches || !hit.test(trigger.chance.unwrap_or(Chance::ALWAYS)) {
                continue;
            }
            let effect = effect.clone();
            if !self.may_chain(hit.depth) {
                return;
            }
            self.status_mut(who).effects[index].spend_charge();
            self.note(who, || Fact::Effect { name: effect.name(), change: EffectChange::Triggered });
            let Some(trigger) = &effect.def.trigger else { continue };
            let depth = hit.depth.saturating_add(1);
            self.act_out(&effect, &trigger.does, who, Tags::default(), depth);
            if let Some(source) = hit.source {
                let retort = ActiveEffect { source: Some(self.id(who)), ..effect.clone() };
                self.act_out(&retort, &trigger.to_source, source, Tags::default(), depth);
            }
        }
    }
}
