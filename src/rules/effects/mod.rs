//! Flags, and the effects that stay on a creature.

mod apply;
mod ending;
pub mod flags;
mod maxima;

use std::{collections::BTreeSet, sync::Arc};

pub use apply::{Terms, ward_chance};
use bevy::prelude::*;
pub use maxima::Boosts;

use super::{Place, TurnEdge};
use crate::data::lookup::Lookup;
use crate::{
    data::schema::{Ability, EffectDef, Resistance, Stat, sparse},
    units::{Chance, CreatureId, Id, Ratio, Ticks},
};

use crate::units::MAX_EFFECTS;

sparse! {
    /// One dose of an effect. It holds its definition, so that a save needs no library.
    pub struct ActiveEffect {
        pub def: Arc<EffectDef>,
        pub source: Option<CreatureId>,
        pub remaining: Option<Ticks>,
        pub next_tick: Ticks,
        pub charges: Option<u32>,
        /// Multiplies its additions, and the amounts of its ticks.
        pub strength: u32,
        /// The place in the order at which it ages on the turn clock; unset, the top of the round.
        pub place: Option<Place>,
        pub until: Option<Deadline>,
        pub save_ends: Option<(Ability, i32)>,
        /// It ends with this creature's concentration.
        pub concentration: Option<CreatureId>,
        pub magical: bool,
    }
}

/// An edge of someone's next turn to begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Deadline {
    pub edge: TurnEdge,
    pub who: CreatureId,
    /// That turn has begun.
    pub begun: bool,
}

impl ActiveEffect {
    pub fn name(&self) -> String {
        if self.def.name.is_empty() { self.def.id.title() } else { self.def.name.clone() }
    }

    /// Takes a new version of its definition. A count that has not begun to run down starts from the new number.
    pub fn redefine(&mut self, def: &Arc<EffectDef>) {
        let old = std::mem::replace(&mut self.def, def.clone());
        if self.remaining == old.lasts && self.until.is_none() && self.save_ends.is_none() {
            self.remaining = def.lasts;
        }
        if self.charges == old.charges {
            self.charges = def.charges;
        }
        let period = def.every.unwrap_or_default();
        self.next_tick =
            if self.next_tick == old.every.unwrap_or_default() { period } else { self.next_tick.min(period) };
    }

    pub fn is_spent(&self) -> bool {
        self.charges == Some(0)
    }

    pub fn spend_charge(&mut self) {
        self.charges = self.charges.map(|charges| charges.saturating_sub(1));
    }

    pub fn is_timed(&self) -> bool {
        self.remaining.is_some() || self.def.every.is_some()
    }

    /// Lets time pass, and returns how many periods were completed before it ran out.
    pub(super) fn age(&mut self, elapsed: Ticks) -> u64 {
        let lived = self.remaining.map_or(elapsed, |remaining| remaining.min(elapsed));
        self.remaining = self.remaining.map(|remaining| remaining - elapsed);
        let Some(period) = self.def.every.map(|period| period.0.max(1)) else { return 0 };
        if lived < self.next_tick {
            self.next_tick = self.next_tick - lived;
            return 0;
        }
        let beyond = (lived - self.next_tick).0;
        self.next_tick = Ticks(period - beyond % period);
        1 + beyond / period
    }
}

sparse! {
    /// A creature's flags and effects. Modifiers never touch a base value: they are applied as it is read.
    #[derive(Component)]
    pub struct Status {
        /// The flags that were set directly.
        pub(crate) flags: BTreeSet<Id>,
        pub(crate) effects: Vec<ActiveEffect>,
        /// What it is concentrating on.
        pub(crate) concentration: Option<String>,
        pub(crate) boosts: Boosts,
    }
}

impl Status {
    /// Whether a flag, such as `poisoned` or `invulnerable`, is set directly or by an effect.
    pub fn has(&self, flag: impl Into<Id>) -> bool {
        let flag = flag.into();
        self.flags.contains(&flag) || self.effects.iter().any(|effect| effect.def.flags.contains(&flag))
    }

    /// Its effects and conditions, each with the time that it has left, if it is timed.
    pub fn effects(&self) -> impl Iterator<Item = (Id, Option<Ticks>)> {
        self.effects.iter().map(|effect| (effect.def.id, effect.remaining))
    }

    /// Sets or clears a flag directly.
    pub fn set_flag(&mut self, flag: impl Into<Id>, on: bool) {
        if on {
            self.flags.insert(flag.into());
        } else {
            self.flags.remove(&flag.into());
        }
    }

    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.effects.is_empty() && self.flags.is_empty() && self.concentration.is_none()
    }

    #[inline]
    pub(crate) fn first_of(&self, flags: &[Id]) -> Option<Id> {
        if self.is_plain() { None } else { flags.iter().copied().find(|flag| self.has(*flag)) }
    }

    /// What sets the first of these flags: an effect's id, or else the flag itself.
    pub(crate) fn cause_of(&self, flags: &[Id]) -> Option<Id> {
        let flag = self.first_of(flags)?;
        Some(self.effects.iter().find(|effect| effect.def.flags.contains(&flag)).map_or(flag, |effect| effect.def.id))
    }

    pub(crate) fn has_any(&self, flags: &[Id]) -> bool {
        self.first_of(flags).is_some()
    }

    pub(crate) fn effect(&self, id: Id) -> Option<&ActiveEffect> {
        self.effects.iter().find(|effect| effect.def.id == id)
    }

    pub(crate) fn exhaustion(&self) -> u32 {
        self.effect(flags::EXHAUSTION).map_or(self.has(flags::EXHAUSTION).into(), |effect| effect.strength)
    }

    /// `base` with all additions, and then all multipliers.
    #[inline]
    pub(crate) fn ratio(&self, stat: Stat, base: Ratio) -> Ratio {
        let added = self.effects.iter().fold(base, |sum, effect| {
            effect.def.add.get(&stat).map_or(sum, |add| sum + *add * Ratio::whole(effect.strength.into()))
        });
        self.effects
            .iter()
            .filter_map(|effect| effect.def.multiply.get(&stat))
            .fold(added, |product, times| product * *times)
    }

    #[inline]
    pub(crate) fn whole(&self, stat: Stat, base: i32) -> i32 {
        if self.effects.is_empty() {
            return base;
        }
        // Small enough that any sum of bonuses still fits an `i32`.
        self.ratio(stat, Ratio::whole(base.into())).truncated().clamp(-100_000_000, 100_000_000) as i32
    }

    #[inline]
    pub(crate) fn chance(&self, stat: Stat, base: Chance) -> Chance {
        if self.effects.is_empty() { base } else { Chance::new(self.ratio(stat, base.ratio())) }
    }

    pub(crate) fn resistances(&self, damage_type: Option<Id>, defs: Lookup) -> impl Iterator<Item = Resistance> {
        let of = move |effect: &ActiveEffect| {
            defs.closest(effect.def.resist.iter().map(|(name, value)| (*name, *value)), damage_type)
        };
        self.effects.iter().filter_map(of)
    }
}
