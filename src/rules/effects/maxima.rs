//! Effects on max HP, stamina and mana.
//!
//! Everything clamps to these, so unlike other statistics they are stored with their effects applied, and what the
//! effects add is kept beside them.

use bevy::prelude::*;

use crate::{
    defs::{Stat, sparse},
    rules::{Board, Health, Pool},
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
        let is_halved = |stat| stat == Stat::MaxHp && status.exhaustion() >= 4 && !self.rules.is_2024();
        let boost = |stat: Stat, max: Option<Amount>, held: Amount, least: Amount| {
            max.map(|max| max.saturating_sub(held).max(least)).map_or(0, |base| {
                let effective = status.ratio(stat, Ratio::whole(base)).truncated();
                if is_halved(stat) { effective / 2 } else { effective }.max(least) - base
            })
        };
        let (health, pools) = (self.health(who), *self.pools(who));
        let after = Boosts {
            hp: boost(Stat::MaxHp, health.map(|health| health.max()), before.hp, 1),
            stamina: boost(Stat::MaxStamina, pools.stamina.max, before.stamina, 0),
            mana: boost(Stat::MaxMana, pools.mana.max, before.mana, 0),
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
