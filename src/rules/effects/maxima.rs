//! Effects on max HP, stamina and mana.
//!
//! Everything clamps to these, so unlike other statistics they are stored with their effects applied, and what the
//! effects add is kept beside them.

use bevy::prelude::*;

use crate::{
    data::schema::{Stat, sparse},
    rules::{Board, Health, Pool, Rules, Status},
    units::{Amount, Ratio},
};

sparse! {
    /// What effects have added to each maximum.
    #[derive(Copy)]
    pub struct Boosts {
        pub hp: Amount,
        pub stamina: Amount,
        pub mana: Amount,
    }
}

impl Boosts {
    pub fn of(&mut self, maximum: Stat) -> &mut Amount {
        match maximum {
            Stat::MaxStamina => &mut self.stamina,
            Stat::MaxMana => &mut self.mana,
            _ => &mut self.hp,
        }
    }
}

impl Status {
    /// What its effects add to a maximum with this base value.
    pub(crate) fn boost(&self, maximum: Stat, base: Amount, rules: &Rules) -> Amount {
        let is_hp = maximum == Stat::MaxHp;
        let effective = self.ratio(maximum, Ratio::whole(base)).truncated();
        let is_halved = is_hp && self.exhaustion() >= 4 && !rules.is_2024();
        (effective / if is_halved { 2 } else { 1 }).max(is_hp.into()).saturating_sub(base)
    }
}

/// What comes with a raised maximum. The end of a penalty gives nothing back.
fn gain(before: Amount, after: Amount) -> Amount {
    (after.max(0) - before.max(0)).max(0)
}

impl Board<'_, '_, '_> {
    /// Brings the maxima into line with the effects. What is left rises with a bonus, and is only clamped otherwise.
    #[inline]
    pub fn fit_maxima(&mut self, who: Entity) {
        let status = self.status(who);
        let before = status.boosts;
        if status.effects.is_empty() && before == Boosts::default() {
            return;
        }
        let boost = |stat: Stat, max: Option<Amount>, held: Amount| {
            max.map_or(0, |max| status.boost(stat, max.saturating_sub(held), self.rules))
        };
        let (health, pools) = (self.health(who), *self.pools(who));
        let after = Boosts {
            hp: boost(Stat::MaxHp, health.map(|health| health.max()), before.hp),
            stamina: boost(Stat::MaxStamina, pools.stamina.max, before.stamina),
            mana: boost(Stat::MaxMana, pools.mana.max, before.mana),
        };
        if after == before {
            return;
        }
        self.agenda.touch(who);
        self.status_mut(who).boosts = after;
        let moved = |max: Amount, before: Amount, after: Amount| max.saturating_sub(before).saturating_add(after);
        if let Some(health) = self.health_mut(who) {
            // It neither wakes nor revives.
            let current = health.current() + gain(before.hp, after.hp) * health.current().signum();
            *health = Health::new(moved(health.max(), before.hp, after.hp)).with_current(current);
        }
        let resize = |pool: &mut Pool, before: Amount, after: Amount| {
            pool.max = pool.max.map(|max| moved(max, before, after).max(0));
            pool.set(pool.current.saturating_add(gain(before, after)));
        };
        let pools = self.pools_mut(who);
        resize(&mut pools.stamina, before.stamina, after.stamina);
        resize(&mut pools.mana, before.mana, after.mana);
    }
}
