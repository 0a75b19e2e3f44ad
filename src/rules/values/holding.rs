use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    data::schema::{FeatureDef, sparse},
    dice::Dice,
    units::{Chance, CreatureId, Id, Ratio},
};

sparse! {
    /// A feature as one creature has it.
    pub struct Holding {
        pub def: Arc<FeatureDef>,
        /// What the log blames: the feature itself, or the effect that sets its flag.
        pub cause: Id,
        pub giver: Option<CreatureId>,
        pub stacks: u32,
        pub value: Option<Dice>,
        pub types: Vec<Id>,
        /// What `that_effect` stands for.
        pub effect: Option<Id>,
        /// It is a dose of an effect, which has its id and its giver.
        pub is_dose: bool,
        /// It is a part of the map, so what it does is nobody's doing.
        pub is_place: bool,
        pub magical: bool,
        /// It is a zone, and what it leaves on a creature ends with its giver's concentration.
        pub is_sustained: bool,
        /// The level at which the spell that left it was cast.
        pub slot: u32,
        /// The choice that the action which left it was used with.
        pub form: Option<Id>,
        /// Those of its giver.
        pub numbers: Option<Arc<UserNumbers>>,
    }
}

sparse! {
    /// Kept with what may outlast its user's stay on the board.
    pub struct UserNumbers {
        pub to_hit: i32,
        pub modifier: i32,
        pub spell_dc: i32,
        pub level: u32,
    }
}

impl Holding {
    pub fn of(def: &Arc<FeatureDef>) -> Self {
        Self {
            def: def.clone(),
            cause: def.id,
            stacks: 1,
            value: def.value.clone(),
            types: def.types.clone(),
            ..default()
        }
    }

    /// Of two castings of one spell, the one for which this is higher applies.
    pub fn potency(&self) -> impl Ord + use<> {
        (self.stacks, self.slot, self.numbers.as_ref().map(|numbers| numbers.spell_dc))
    }

    pub fn name(&self) -> &str {
        &self.def.name
    }
}

/// What all the modifiers of one statistic come to: additions first, then multipliers, then bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adjustment {
    pub add: Ratio,
    pub times: Ratio,
    pub at_least: Option<Ratio>,
    pub at_most: Option<Ratio>,
}

impl Default for Adjustment {
    fn default() -> Self {
        Self { add: Ratio::ZERO, times: Ratio::ONE, at_least: None, at_most: None }
    }
}

impl Adjustment {
    pub fn ratio(self, base: Ratio) -> Ratio {
        let value = (base + self.add) * self.times;
        let value = self.at_least.map_or(value, |least| value.max(least));
        self.at_most.map_or(value, |most| value.min(most))
    }

    /// Small enough that any sum of bonuses still fits an `i32`.
    pub fn whole(self, base: i32) -> i32 {
        self.ratio(Ratio::whole(base.into())).truncated().clamp(-100_000_000, 100_000_000) as i32
    }

    pub fn chance(self, base: Chance) -> Chance {
        Chance::new(self.ratio(base.ratio()))
    }
}
