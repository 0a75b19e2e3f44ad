use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Health, Resistances, changes::outdate, goods::Stock, identity::Identity};
use crate::{
    data::schema::{
        ActionDef, Casting, FeatureDef, Regeneration, Senses, SkillName, WeaponDef, is_default, proficiency_at, sparse,
    },
    dice::Dice,
    units::{Amount, Chance, Feet, Id, Ratio},
};

/// Base statistics. Modifiers never touch them: they are applied as a value is read.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(on_insert = outdate)]
#[serde(default)]
pub struct Stats {
    pub abilities: [i32; 6],
    pub ac: i32,
    pub speed: Feet,
    pub crit_multiplier: Ratio,
    #[serde(skip_serializing_if = "is_default")]
    pub crit_chance: Chance,
    #[serde(skip_serializing_if = "is_default")]
    pub dodge: Chance,
    #[serde(skip_serializing_if = "is_default")]
    pub saves: [Option<i32>; 6],
    #[serde(skip_serializing_if = "is_default")]
    pub level: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub proficiency: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub feats: Vec<Id>,
    /// Conditions, flags and effects that cannot be put on it.
    #[serde(skip_serializing_if = "is_default")]
    pub immune: Vec<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub casting: Casting,
    #[serde(skip_serializing_if = "is_default")]
    pub regeneration: Option<Regeneration>,
    #[serde(skip_serializing_if = "is_default")]
    pub fly_speed: Feet,
    #[serde(skip_serializing_if = "is_default")]
    pub senses: Senses,
    /// Whole bonuses.
    #[serde(skip_serializing_if = "is_default")]
    pub skills: BTreeMap<SkillName, i32>,
}

impl Default for Stats {
    fn default() -> Self {
        Self {
            abilities: [10; 6],
            ac: 10,
            speed: Feet::new(30),
            crit_multiplier: Ratio::whole(2),
            crit_chance: Chance::NEVER,
            dodge: Chance::NEVER,
            saves: [None; 6],
            level: None,
            proficiency: None,
            feats: Vec::new(),
            immune: Vec::new(),
            casting: Casting::default(),
            regeneration: None,
            fly_speed: Feet::ZERO,
            senses: Senses::default(),
            skills: BTreeMap::new(),
        }
    }
}

impl Stats {
    #[inline]
    pub fn proficiency(&self) -> i32 {
        self.proficiency.unwrap_or(proficiency_at(self.level.unwrap_or(1)))
    }

    /// A character's level, or else a monster's challenge rating.
    pub fn level_with(&self, identity: &Identity) -> u32 {
        self.level.or(identity.cr.map(|cr| cr.whole())).unwrap_or(0)
    }

    /// 1, and one more at caster levels 5, 11 and 17.
    pub fn cantrip_tier(&self, identity: &Identity) -> u32 {
        let level = self.casting.level.unwrap_or_else(|| self.level_with(identity));
        1 + [5, 11, 17].into_iter().filter(|step| level >= *step).count() as u32
    }
}

sparse! {
    /// What a creature fights with.
    #[derive(Component)]
    #[component(on_insert = outdate)]
pub struct Arms {
        pub weapon: Option<Arc<WeaponDef>>,
        pub weapon_bonus: i32,
        /// A second weapon, for a bonus action.
        pub offhand: Option<Arc<WeaponDef>>,
        /// The weapons whose mastery it has.
        pub masteries: Vec<Id>,
        /// Set while it has another shape for a time.
        pub true_form: Option<Arc<TrueForm>>,
        /// A quick attack with no weapon.
        pub attack_bonus: Option<i32>,
        pub attack_damage: Option<Dice>,
        pub attack_type: Option<Id>,
        /// Attacks beyond the first in an Attack action.
        pub extra_attacks: u32,
        pub sneak_attack: Option<Dice>,
        /// The actions of its stat block.
        pub actions: Vec<Arc<ActionDef>>,
        pub traits: Vec<Arc<FeatureDef>>,
    }
}

sparse! {
/// A creature's part in the turn order.
    #[derive(Component, Copy)]
    pub struct Initiative {
        pub(crate) score: Option<i32>,
        /// Replaces the computed bonus.
        pub(crate) bonus: Option<i32>,
        /// How many joined the combat before it. Unset outside combat.
        pub(crate) joined: Option<u32>,
        pub(crate) surprised: bool,
        /// Those with the same squad share one roll.
        pub(crate) squad: Option<u32>,
        pub(crate) roll_off: Option<i64>,
        /// The tie value and rank that the game master gave it with `before`.
        pub(crate) pinned: Option<(i64, i64)>,
        /// `add` made it during this set-up, so `remove` deletes it.
        pub(crate) provisional: bool,
    }
}

impl Initiative {
    /// An initiative set beforehand. It is kept, and no die is thrown for it.
    pub fn fixed(score: i32) -> Self {
        Self { score: Some(score), ..default() }
    }

    /// Its initiative, once rolled or set.
    pub fn score(&self) -> Option<i32> {
        self.score
    }

    /// Whether it is in the turn order.
    pub fn in_combat(&self) -> bool {
        self.joined.is_some()
    }

    pub(crate) fn clear(&mut self) {
        *self = Self { bonus: self.bonus, ..default() };
    }
}

sparse! {
    /// What a creature turns back into.
    pub struct TrueForm {
        /// The effect that keeps it in its other shape.
        pub during: Id,
        pub identity: Identity,
        pub stats: Stats,
        pub arms: Arms,
        pub resistances: Resistances,
        /// Unset, it has kept its own.
        pub health: Option<Health>,
        /// How much of that maximum came from modifiers.
        pub boost: Option<Amount>,
        /// The shape gave temporary HP, which end with it.
        pub has_temp_hp: bool,
        /// So do the effects and the flags that came with its stat block.
        pub effects: Vec<Id>,
        pub flags: Vec<Id>,
        /// The actions that it knew, and that the shape keeps from it.
        pub forgotten: Vec<Id>,
        /// So it does its legendary actions and resistances.
        pub legendary: Option<[Stock; 2]>,
    }
}
