use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Rules, Status, flags};
use crate::{
    data::schema::{
        Ability, ActionDef, Casting, Challenge, Kind, Regeneration, Size, Stat, TraitDef, WeaponDef, is_default,
        proficiency_at, sparse,
    },
    dice::Dice,
    units::{Amount, Chance, Feet, Id, Ratio, keywords},
};

pub const PARTY: Id = Id::known("party");
pub const FOES: Id = Id::known("foes");

sparse! {
    /// What a creature is, and whose side it is on.
    #[derive(Component)]
    pub struct Identity {
        pub(crate) kind: Kind,
        pub(crate) creature_type: Option<Id>,
        pub(crate) side: Option<Id>,
        pub(crate) group: Option<Id>,
        pub(crate) size: Size,
        pub(crate) cr: Option<Challenge>,
        pub(crate) class: Option<Id>,
        pub(crate) notes: String,
        /// The library entry that it was made from.
        pub(crate) origin: Option<Id>,
        pub(crate) tactics: Option<Id>,
    }
}

impl Identity {
    /// A creature of this kind on this side.
    pub fn new(kind: Kind, side: impl Into<Id>) -> Self {
        Self { kind, side: Some(side.into()), ..default() }
    }

    /// Player, NPC, lair or thing.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its side: unless one was given, `party` for a player and `foes` for the rest.
    #[inline]
    pub fn side(&self) -> Id {
        self.side.unwrap_or(if self.kind == Kind::Player { PARTY } else { FOES })
    }

    /// Changes its side, and keeps its type, size and the rest.
    pub fn set_side(&mut self, side: impl Into<Id>) {
        self.side = Some(side.into());
    }

    pub(crate) fn is_player(&self) -> bool {
        self.kind == Kind::Player
    }

    /// Whether its end is called destruction.
    pub(crate) fn is_unliving(&self) -> bool {
        self.kind == Kind::Thing
            || self.creature_type.is_some_and(|name| matches!(name.as_str(), "undead" | "construct"))
    }
}

keywords! {
    /// How much the players know of a creature, from most to least.
    #[derive(Component, Default)]
    Secrecy "secrecy" {
        #[default]
        Visible = "visible",
        /// A row called `???`.
        Hidden = "hidden",
        /// No row and no lines.
        Unseen = "unseen",
    }
}

/// Base statistics. The methods that take a [`Status`] give them with effects applied.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        }
    }
}

impl Stats {
    #[inline]
    pub fn has_feat(&self, feat: &str) -> bool {
        self.feats.iter().any(|held| held.as_str() == feat)
    }

    #[inline]
    pub fn score(&self, ability: Ability, status: &Status) -> i32 {
        status.whole(ability.into(), self.abilities[ability as usize])
    }

    #[inline]
    pub fn modifier(&self, ability: Ability, status: &Status) -> i32 {
        Ability::modifier(self.score(ability, status))
    }

    #[inline]
    pub fn armor_class(&self, status: &Status) -> i32 {
        status.whole(Stat::Ac, self.ac)
    }

    pub fn save_bonus(&self, ability: Ability, status: &Status) -> i32 {
        let base_modifier = Ability::modifier(self.abilities[ability as usize]);
        let training = self.saves[ability as usize].map_or(0, |whole| whole - base_modifier);
        status.whole(Stat::Saves, self.modifier(ability, status) + training)
    }

    #[inline]
    pub fn proficiency(&self) -> i32 {
        self.proficiency.unwrap_or(proficiency_at(self.level.unwrap_or(1)))
    }

    pub fn casting_modifier(&self, status: &Status) -> i32 {
        let modifier = |ability| self.modifier(ability, status);
        let best = || modifier(Ability::Int).max(modifier(Ability::Wis)).max(modifier(Ability::Cha));
        self.casting.ability.map_or_else(best, modifier)
    }

    pub fn spell_dc(&self, status: &Status) -> i32 {
        self.casting.dc.unwrap_or_else(|| 8 + self.proficiency() + self.casting_modifier(status))
    }

    pub fn spell_attack(&self, status: &Status) -> i32 {
        self.casting.attack.unwrap_or_else(|| self.proficiency() + self.casting_modifier(status))
    }

    /// 1, and one more at caster levels 5, 11 and 17.
    pub fn cantrip_tier(&self, identity: &Identity) -> u32 {
        let level = self.casting.level.unwrap_or_else(|| super::level_of(self, identity));
        1 + [5, 11, 17].into_iter().filter(|step| level >= *step).count() as u32
    }

    /// Feet in six seconds.
    pub fn current_speed(&self, status: &Status, rules: &Rules) -> Feet {
        if status.is_plain() {
            return self.speed;
        }
        if status.has_any(if rules.is_2024() { flags::HELD_FAST_2024 } else { flags::HELD_FAST }) {
            return Feet::ZERO;
        }
        let speed = status.ratio(Stat::Speed, self.speed.0);
        let speed = match status.exhaustion() {
            level if rules.is_2024() => speed - Ratio::whole(5 * Amount::from(level)),
            0 | 1 => speed,
            2..=4 => speed * Ratio::HALF,
            _ => Ratio::ZERO,
        };
        Feet(speed.max(Ratio::ZERO))
    }
}

sparse! {
    /// What a creature fights with.
    #[derive(Component)]
    pub struct Arms {
        pub weapon: Option<Arc<WeaponDef>>,
        pub weapon_bonus: i32,
        /// A quick attack with no weapon.
        pub attack_bonus: Option<i32>,
        pub attack_damage: Option<Dice>,
        pub attack_type: Option<Id>,
        /// Attacks beyond the first in an Attack action.
        pub extra_attacks: u32,
        pub sneak_attack: Option<Dice>,
        /// The actions of its stat block.
        pub actions: Vec<Arc<ActionDef>>,
        pub traits: Vec<Arc<TraitDef>>,
    }
}
