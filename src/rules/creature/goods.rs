//! What a creature has and spends: stamina, mana, gold, items, knowledge, slots and uses.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use super::changes::outdate;
use crate::{
    data::schema::{Wear, sparse},
    units::{Amount, Chance, Id, MAX_AMOUNT, Ratio, Ticks, known},
};

/// Costs can name these as they name an item.
pub const LEGENDARY_RESISTANCES: Id = known!("legendary_resistances");
pub const STAMINA: Id = known!("stamina");
pub const MANA: Id = known!("mana");
pub const HP: Id = known!("hp");
/// What a cost can name without needing an item.
pub const POOLS: [Id; 3] = [STAMINA, MANA, HP];
pub const POISE: Id = known!("poise");
pub const GOLD: Id = known!("gold");

sparse! {
    /// Stamina or mana.
    #[derive(Copy)]
    pub struct Pool {
        pub(crate) current: Amount,
        pub(crate) max: Option<Amount>,
        /// Regained each second.
        pub(crate) regen: Ratio,
        /// The part of a point regained so far, in millionths of a point times ticks a second.
        pub(crate) carry: i64,
    }
}

impl Pool {
    /// A full pool that regains `regen` each second.
    pub fn new(max: Amount, regen: Ratio) -> Self {
        let max = max.clamp(0, MAX_AMOUNT);
        Self { current: max, max: Some(max), regen, carry: 0 }
    }

    /// What is left.
    pub fn current(&self) -> Amount {
        self.current
    }

    /// Its size: 0 for a creature that has no such pool.
    pub fn max(&self) -> Amount {
        self.max.unwrap_or(0).max(0)
    }

    /// Sets what is left, within 0 and its size.
    pub fn set(&mut self, amount: Amount) {
        self.current = amount.clamp(0, self.max());
    }

    /// Whether time passing at this rate would change it.
    pub(crate) fn is_moving(&self, rate: Ratio) -> bool {
        match rate.cmp(&Ratio::ZERO) {
            std::cmp::Ordering::Greater => self.current < self.max.unwrap_or(0),
            std::cmp::Ordering::Less => self.current > 0,
            std::cmp::Ordering::Equal => false,
        }
    }

    /// One long step gives exactly what many short ones do.
    pub(crate) fn regenerate(&mut self, rate: Ratio, elapsed: Ticks) {
        if !self.is_moving(rate) {
            return;
        }
        let point = i128::from(Ratio::ONE.millionths()) * i128::from(Ticks::SECOND.0);
        let gathered = i128::from(self.carry) + i128::from(rate.millionths()) * i128::from(elapsed.0);
        self.set(crate::units::saturate(i128::from(self.current) + gathered / point));
        self.carry = if self.is_moving(rate) { (gathered % point) as i64 } else { 0 };
    }
}

sparse! {
    /// What a creature pays for its actions and blocks with.
    #[derive(Component, Copy)]
    #[component(on_insert = outdate)]
    #[non_exhaustive]
    pub struct Pools {
        /// Its stamina.
        pub stamina: Pool,
        /// Its mana.
        pub mana: Pool,
        /// What hits must wear down to stagger it.
        pub poise: Pool,
    }
}

impl Pools {
    /// The same with this stamina.
    pub fn with_stamina(self, stamina: Pool) -> Self {
        Self { stamina, ..self }
    }

    /// The same with this mana.
    pub fn with_mana(self, mana: Pool) -> Self {
        Self { mana, ..self }
    }
}

sparse! {
    #[derive(Component)]
    pub struct Inventory {
        /// Gold is the item `gold`.
        pub items: BTreeMap<Id, Amount>,
        /// The uses that the one in hand has had.
        pub wear: BTreeMap<Id, Amount>,
    }
}

impl Inventory {
    pub fn count(&self, item: Id) -> Amount {
        self.items.get(&item).copied().unwrap_or(0)
    }

    pub fn set(&mut self, item: Id, count: Amount) {
        if count > 0 {
            self.items.insert(item, count.min(MAX_AMOUNT));
        } else {
            self.items.remove(&item);
            self.wear.remove(&item);
        }
    }

    /// Counts one use, and says whether the item broke.
    pub fn wear_down(&mut self, wear: Wear) -> bool {
        if self.count(wear.item) == 0 {
            return false;
        }
        let worn = self.wear.entry(wear.item).or_default();
        *worn = worn.saturating_add(1);
        let broke = *worn >= wear.lasts;
        if broke {
            self.wear.remove(&wear.item);
            self.set(wear.item, self.count(wear.item) - 1);
        }
        broke
    }
}

sparse! {
    #[derive(Component)]
    #[component(on_insert = outdate)]
    pub struct Knowledge {
        pub knows: BTreeSet<Id>,
        /// Spells cast with no slot, and how often a day; 0 is at will.
        pub innate: BTreeMap<Id, u32>,
        pub skill: BTreeMap<Id, Chance>,
    }
}

impl Knowledge {
    pub fn has(&self, action: Id) -> bool {
        self.knows.contains(&action) || self.innate.contains_key(&action)
    }
}

sparse! {
    /// Something that is counted down and comes back whole.
    #[derive(Copy)]
    pub struct Stock {
        pub left: u32,
        pub max: u32,
    }
}

impl Stock {
    pub fn full(max: u32) -> Self {
        Self { left: max, max }
    }

    /// Sets what is left. More than the maximum raises that.
    pub fn set(&mut self, left: u32) {
        *self = Self { left, max: self.max.max(left) };
    }

    pub fn spend(&mut self, count: u32) {
        self.left = self.left.saturating_sub(count);
    }

    pub fn refill(&mut self) {
        self.left = self.max;
    }
}

sparse! {
    /// The 5e resources that turns and rests bring back.
    #[derive(Component)]
    #[component(on_insert = outdate)]
    pub struct Reserves {
        /// Spell slots, from the first level up.
        pub slots: Vec<Stock>,
        /// Uses spent, by the action's timer.
        pub spent: BTreeMap<Id, u32>,
        /// What waits for a recharge, and the face that it needs.
        pub recharging: BTreeMap<Id, u32>,
        pub legendary_actions: Stock,
        pub legendary_resistances: Stock,
    }
}

impl Reserves {
    /// Whether the start of its owner's turn has anything to bring back.
    pub fn needs_upkeep(&self) -> bool {
        !self.recharging.is_empty() || self.legendary_actions.left < self.legendary_actions.max
    }

    pub fn slots_left(&self) -> u32 {
        self.slots.iter().map(|slots| slots.left).sum()
    }

    /// The lowest level, from `level` up, that has a slot left.
    pub fn lowest_slot(&self, level: u32) -> Option<u32> {
        (1..).zip(&self.slots).find(|(own, stock)| *own >= level && stock.left > 0).map(|(own, _)| own)
    }
}

/// Where [`Reserves::slots`] keeps the spell slots that files name as goods: `spell_slot_1` to `spell_slot_9`.
pub fn slot_index(goods: Id) -> Option<usize> {
    match goods.as_str().strip_prefix("spell_slot_")?.as_bytes() {
        [level @ b'1'..=b'9'] => Some(usize::from(level - b'1')),
        _ => None,
    }
}
