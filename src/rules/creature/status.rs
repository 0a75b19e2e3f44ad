//! Flags, and the effects that stay on a creature.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;

use super::changes::outdate;
use crate::{
    data::schema::{Ability, EffectDef, Stat, sparse},
    dice::Dice,
    rules::values::{Deadline, Holding, Place, UserNumbers},
    units::{Amount, CreatureId, Id, Ticks},
};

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
        /// It ends once its bearer no longer has this effect from the same source.
        pub during: Option<Id>,
        pub save_ends: Option<(Ability, i32)>,
        /// It ends with this creature's concentration.
        pub concentration: Option<CreatureId>,
        pub magical: bool,
        /// The type of the damage that set off the trigger that applied it.
        pub damage_type: Option<Id>,
        /// The effect whose event did.
        pub effect: Option<Id>,
        /// The level at which the spell that left it was cast.
        pub slot: u32,
        /// The DC of the check that gets its bearer free.
        pub escape: Option<i32>,
        /// What `value` stands for in its rules.
        pub value: Option<Dice>,
        /// The choice that the action which left it was used with.
        pub form: Option<Id>,
        /// Those of its source.
        pub numbers: Option<Arc<UserNumbers>>,
    }
}

impl ActiveEffect {
    pub fn name(&self) -> String {
        self.def.title()
    }

    /// Its rules, as its bearer has them.
    pub fn holding(&self) -> Holding {
        let types = self.damage_type.into_iter().collect();
        Holding {
            giver: self.source,
            stacks: self.strength,
            types,
            effect: self.effect,
            is_dose: true,
            magical: self.magical,
            slot: self.slot,
            value: self.value.clone(),
            form: self.form,
            numbers: self.numbers.clone(),
            ..Holding::of(self.def.feature())
        }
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
    pub fn age(&mut self, elapsed: Ticks) -> u64 {
        count_periods(&mut self.remaining, self.def.every, &mut self.next_tick, elapsed)
    }
}

/// Ages something that acts `every` so often, and says how many times it has come due.
pub fn count_periods(remaining: &mut Option<Ticks>, every: Option<Ticks>, next: &mut Ticks, elapsed: Ticks) -> u64 {
    let lived = remaining.map_or(elapsed, |remaining| remaining.min(elapsed));
    *remaining = remaining.map(|remaining| remaining - elapsed);
    let Some(period) = every.map(|period| period.0.max(1)) else { return 0 };
    if lived < *next {
        *next = *next - lived;
        return 0;
    }
    let beyond = (lived - *next).0;
    *next = Ticks(period - beyond % period);
    1 + beyond / period
}

sparse! {
    /// A creature's flags and effects.
    #[derive(Component)]
    #[component(on_insert = outdate)]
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

    /// The dose of this effect that counts: the strongest, by its slot too, and of those the one that lasts longest.
    pub(crate) fn effect(&self, id: Id) -> Option<&ActiveEffect> {
        let doses = self.effects.iter().filter(|effect| effect.def.id == id);
        doses.max_by_key(|effect| (effect.strength, effect.slot, effect.remaining.unwrap_or(Ticks(u64::MAX))))
    }

    pub(crate) fn dose(&self, id: Id, source: Option<CreatureId>) -> Option<&ActiveEffect> {
        self.effects.iter().find(|effect| effect.def.id == id && effect.source == source)
    }
}

sparse! {
    /// What modifiers have added to each maximum. Everything clamps to the maxima, so they are stored with it applied.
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
