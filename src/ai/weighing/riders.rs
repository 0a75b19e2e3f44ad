//! The worth of what comes with an action besides its outcomes: its own modifiers and triggers, its user's, and its target's.

use bevy::prelude::*;

use super::Weighing;
use crate::{
    ai::{
        fighter::Fighter,
        worth::{OVERKILL, Worth},
    },
    data::schema::{Cue, DamageDice, Outcome, Role, Stat, StatSet, Trigger, Whom},
    rules::{
        attack, damage,
        modifiers::Scope,
        triggers,
        values::{Cause, Edge, Occasion, Part, total_of},
    },
    units::Amount,
};

impl Weighing<'_, '_> {
    /// Its first damage on a creature, as the tests of modifiers and triggers would see that.
    fn foreseen(&self, scope: &Scope, edge: Edge) -> Occasion {
        damage::foresee(
            scope,
            attack::first_damage(self.action),
            &self.cause(scope, edge),
            Some(self.fight.id(scope.it)),
        )
    }

    pub(super) fn cause(&self, scope: &Scope, edge: Edge) -> Cause {
        let (user, id) = (Some(self.fight.id(scope.me)), Some(self.action.id));
        Cause { user, id, tags: self.tags.plain, attack: self.action.attack, edge, ..default() }
    }

    /// The dice that the modifiers of its user and its target would add to a hit.
    pub(super) fn additions(&self, target: Entity, edge: Edge) -> f64 {
        let (fight, scope) = (self.fight, self.scope(target));
        if !scope.is_modified(StatSet::of(&[Stat::Damage]))
            && !fight.effective(target).modifies.has(Stat::DamageAgainst)
        {
            return 0.0;
        }
        let occasion = self.foreseen(&scope, edge);
        let applying = damage::damage_modifiers(fight, &occasion);
        let taken = |(_, added): (_, DamageDice)| {
            added.amount.dice.average() * self.tags.share_taken(target, added.damage_type)
        };
        damage::additions(&applying, occasion.parts.first().and_then(|first| first.damage_type)).map(taken).sum()
    }

    /// What is left of so much damage once the triggers of its target have stopped it, passed it on or fed on it.
    #[inline(never)]
    pub(super) fn answered(&self, scope: &Scope, parts: &[DamageDice], target: &Fighter, mut left: f64) -> f64 {
        let (fight, cause) = (self.fight, self.cause(scope, default()));
        let occasion = damage::foresee(scope, parts, &cause, Some(fight.id(target.who)));
        for holding in &fight.effective(target.who).holdings {
            let own = Scope::of(fight, target.who).with(holding).during(&occasion);
            let is_sure = |trigger: &&Trigger| {
                let is_limited = trigger.chance.is_some()
                    || trigger.uses.is_some()
                    || trigger.once_a_turn
                    || !trigger.cooldown.is_zero();
                trigger.on == Cue::WouldTakeDamage && !is_limited && triggers::matches(own, trigger).is_some()
            };
            let sure = holding.def.triggers.iter().filter(is_sure);
            for (to, outcome) in sure.flat_map(|trigger| trigger.does.iter().map(|outcome| (&trigger.to, outcome))) {
                match outcome {
                    Outcome::Divert(share) => {
                        let (me, diverted) = (&self.survey.me, share.ratio().to_f64() * left);
                        left = match triggers::pick(own, to.as_ref(), None).first() {
                            None => left,
                            Some(victim) if *victim == me.who && OVERKILL * diverted >= me.hp => -left,
                            Some(_) => left - diverted,
                        }
                    }
                    // A ward that will run out is worth wearing down.
                    _ if to.is_some() || holding.is_dose => {}
                    Outcome::Cancel => left = left.min(0.01 * left),
                    Outcome::ReduceDamage(less) => {
                        let is_covered =
                            |part: &&Part| less.damage_type.is_none_or(|name| own.covers(name, part.damage_type));
                        let covered: Amount = occasion.parts.iter().filter(is_covered).map(|part| part.amount).sum();
                        let most = if covered == total_of(&occasion.parts) { f64::INFINITY } else { covered as f64 };
                        left = (left - own.dice(&less.amount).average().min(most)).max(left.min(0.01 * left))
                    }
                    Outcome::Heal(amount) => left -= own.dice(amount).average().min(target.max_hp - target.hp),
                    _ => {}
                }
            }
        }
        left
    }

    /// What its own modifiers and triggers add, once it has hit. `lands` is the chance that its damage then comes.
    #[inline(never)]
    pub(super) fn own_riders(&self, target: &Fighter, lands: f64, depth: u8) -> Worth {
        let (action, me) = (self.action, &self.survey.me);
        let occasion = self.foreseen(&self.scope(target.who), default());
        let scope = self.scope(target.who).during(&occasion);
        let first_type = occasion.parts.first().and_then(|first| first.damage_type);
        let adding = action.modifiers.iter().filter(|own| own.of == Stat::Damage && scope.allows(&own.when));
        let added = adding.filter_map(|own| own.add.as_ref()).map(|add| {
            self.amount(&scope, &add.amount, false) * self.tags.share_taken(target.who, add.damage_type.or(first_type))
        });
        let mut sum = Worth { damage: lands * added.sum::<f64>(), ..default() };
        let as_user = scope.about(me.who);
        let follows_a_hit = |trigger: &&Trigger| {
            trigger.of.is_none()
                && (trigger.on == Cue::DealsDamage || (trigger.on == Cue::Hits && action.attack.is_some()))
                && as_user.allows(&trigger.when)
        };
        for trigger in action.triggers.iter().filter(follows_a_hit) {
            let worth = match trigger.to {
                Some(Whom::One(Role::Target)) => self.of(scope, &trigger.does, target, depth + 1),
                None => self.elsewhere(scope, &trigger.does, me, depth + 1),
                Some(_) => continue,
            };
            let chance = trigger.chance.as_ref().map_or(1.0, |chance| self.number(&as_user, chance.node()));
            // An effect that only lends its bearer a way out is no gift.
            let worth = Worth { other: worth.other.max(0.0), ..worth };
            sum += worth.times(chance * if trigger.on == Cue::Hits { 1.0 } else { lands });
        }
        sum
    }
}
