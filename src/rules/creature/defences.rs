//! The layers that a hit may meet.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    data::{
        lookup::Lookup,
        schema::{Against, Resistance, Wear, sparse},
    },
    rules::values::Tags,
    units::{Amount, Chance, CreatureId, Degrees, Feet, Id, Ratio, known},
};

/// The numbers that [`Block`] and [`Defense`] share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Guard {
    /// How often it works.
    pub chance: Chance,
    /// The share of the damage that it prevents.
    pub reduction: Chance,
    /// The most that it prevents; 0 is no cap.
    pub cap: Amount,
    /// Stamina for each point of damage left after it.
    pub cost: Ratio,
}

impl Guard {
    /// A guard with no cap and no cost.
    pub fn new(chance: Chance, reduction: Chance) -> Self {
        Self { chance, reduction, cap: 0, cost: Ratio::ZERO }
    }
}

impl Default for Guard {
    fn default() -> Self {
        Self::new(Chance::NEVER, Chance::ALWAYS)
    }
}

/// A shield: a [`Guard`] that covers an arc about the creature's facing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Block {
    /// Its chance, reduction, cap and cost.
    pub guard: Guard,
    /// The whole arc, edges included.
    pub angle: Degrees,
    /// The item that it needs, and that each block wears.
    pub(crate) wear: Option<Wear>,
}

impl Block {
    /// A block over `angle`.
    pub fn new(guard: Guard, angle: Degrees) -> Self {
        Self { guard, angle, wear: None }
    }
}

impl Default for Block {
    fn default() -> Self {
        Self::new(Guard::default(), Degrees::CIRCLE)
    }
}

/// A second [`Guard`], after the block and from every side.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Defense(pub Guard);

sparse! {
    /// Takes a share off each hit, then a flat amount.
    #[derive(Component)]
    #[non_exhaustive]
    pub struct Armor {
        /// The share.
        pub reduction: Chance,
        /// The flat amount, once a hit.
        pub flat: Amount,
        /// The damage types or groups that it covers; all when empty.
        pub types: Vec<Id>,
    }
}

impl Armor {
    /// Armor against every type.
    pub fn new(reduction: Chance, flat: Amount) -> Self {
        Self { reduction, flat, types: Vec::new() }
    }
}

sparse! {
    /// Turns a hit that would bring HP to 0 aside, at the cost of a charge.
    #[derive(Component, Copy)]
    #[non_exhaustive]
    pub struct LastStand {
        /// How many are left.
        pub charges: u32,
        /// The share of max HP that it leaves, rounded down and at least 1.
        pub restore: Chance,
    }
}

impl LastStand {
    /// A last stand with this many charges.
    pub fn new(charges: u32, restore: Chance) -> Self {
        Self { charges, restore }
    }
}

/// How a creature takes each type of damage.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Resistances {
    pub(crate) entries: BTreeMap<(Id, Against), Resistance>,
}

impl Resistances {
    /// Adds a resistance to a damage type, or to a group such as `physical`.
    pub fn with(mut self, damage_type: impl Into<Id>, resistance: Resistance) -> Self {
        self.entries.insert((damage_type.into(), Against::All), resistance);
        self
    }

    /// What holds for this type against one kind of hit. A type's entry and its group's count together, unless the
    /// type's is `normal` or a multiplier, which replaces the group's.
    pub(crate) fn against(&self, kind: Against, damage_type: Option<Id>, defs: Lookup) -> Resistance {
        let of_kind =
            self.entries.iter().filter(|((_, own), _)| *own == kind).map(|((name, _), value)| (*name, *value));
        match defs.closest(of_kind.clone(), damage_type).unwrap_or_default() {
            replacing @ (Resistance::Normal | Resistance::Times(_)) => replacing,
            own => {
                of_kind.filter(|(name, _)| defs.covers(*name, damage_type)).fold(own, |sum, (_, more)| sum.and(more))
            }
        }
    }

    /// All that holds against a hit with these tags.
    pub(crate) fn facing<'a>(
        &'a self,
        damage_type: Option<Id>,
        tags: Tags,
        defs: Lookup<'a>,
    ) -> impl Iterator<Item = Resistance> + 'a {
        let applies = move |kind: &&Against| match kind {
            Against::All => true,
            Against::Magical => tags.has(Tags::MAGICAL),
            Against::Nonmagical => !tags.has(Tags::MAGICAL),
            Against::Nonsilvered => !tags.has(Tags::MAGICAL | Tags::SILVERED),
            Against::Nonadamantine => !tags.has(Tags::MAGICAL | Tags::ADAMANTINE),
        };
        let kinds = if self.entries.is_empty() { &[] } else { Against::ALL };
        kinds.iter().filter(applies).map(move |kind| self.against(*kind, damage_type, defs))
    }
}

sparse! {
    #[derive(Component)]
pub struct Reflection {
        /// By damage type or group.
        pub shares: BTreeMap<Id, Chance>,
        /// Who gets it instead of the hit's source.
        pub to: Option<CreatureId>,
    }
}

impl Reflection {
    pub fn share(&self, damage_type: Option<Id>, defs: Lookup) -> Chance {
        defs.closest(self.shares.iter().map(|(name, share)| (*name, *share)), damage_type).unwrap_or_default()
    }
}

/// The one handler that is a rule. The others are cosmetic, and a window or a game plays them.
pub const KNOCK_BACK: Id = known!("knock_back");

sparse! {
    /// What plays when a creature is hit: `camera_shake`, `flash`, `dissolve`, `knock_back`, or a game's own.
    #[derive(Component)]
    pub struct HitHandlers {
        pub(crate) names: Vec<Id>,
        /// How far `knock_back` throws it; 5 ft when unset.
        pub(crate) knock_back: Option<Feet>,
    }
}

impl HitHandlers {
    /// These handlers, in this order.
    pub fn new<T: Into<Id>>(names: impl IntoIterator<Item = T>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), knock_back: None }
    }
}
