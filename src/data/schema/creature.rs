use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    SkillName,
    action::ActionDef,
    dialect::{is_default, sparse},
    feature::FeatureDef,
    ground::Senses,
    statistic::{Ability, Against, Challenge, Kind, Resistance, Size},
    uses::Rest,
};
use crate::{
    dice::Dice,
    units::{Amount, Feet, Id, keywords},
};

/// The mark, among its feats, of a creature that cannot get about on land.
pub const AQUATIC: Id = crate::units::known!("aquatic");

sparse! {
    /// A stat block in a library.
    pub struct CreatureDef {
        /// In a file's `bestiary` map, the key fills this in.
        pub id: Id,
        pub name: String,
        pub kind: Kind,
        pub size: Size,
        #[serde(rename = "type")]
        pub creature_type: Option<Id>,
        pub cr: Option<Challenge>,
        pub level: Option<u32>,
        /// With `level`, it fills in the class's combat profile; what is set here wins.
        pub class: Option<Id>,
        /// It states all that its classes give, so `class` fills in nothing.
        pub full_sheet: bool,
        pub ac: Option<i32>,
        pub max_hp: Option<Amount>,
        /// For rolled HP: `2d8+2`.
        pub hit_dice: Option<Dice>,
        /// The fastest of its speeds.
        pub speed: Option<Feet>,
        pub fly_speed: Option<Feet>,
        pub senses: Option<Senses>,
        /// STR, DEX, CON, INT, WIS, CHA.
        pub abilities: Option<[i32; 6]>,
        /// Whole bonuses, where they differ from the ability's modifier.
        pub saves: BTreeMap<Ability, i32>,
        pub skills: BTreeMap<SkillName, i32>,
        /// Where it differs from the DEX modifier.
        pub initiative_bonus: Option<i32>,
        pub resist: Vec<ResistDef>,
        /// Conditions, flags and effects that cannot be put on it.
        pub immune: Vec<Id>,
        /// Library features.
        pub feats: Vec<Id>,
        pub regeneration: Option<Regeneration>,
        pub weapon: Option<Id>,
        /// The weapons whose mastery it has.
        pub masteries: Vec<Id>,
        /// Attacks with each Attack action; 1 when unset.
        pub attacks: Option<u32>,
        pub sneak_attack: Option<Dice>,
        pub casting: Option<Casting>,
        /// Spell slots, from the first level up.
        pub slots: Vec<u32>,
        /// Library actions and spells that it knows.
        pub knows: Vec<Id>,
        /// Spells that it casts with no slot, and how often a day; 0 is at will.
        pub innate: BTreeMap<Id, u32>,
        pub legendary_actions: u32,
        pub legendary_resistances: u32,
        /// Its own actions, of every activation.
        pub actions: Vec<Arc<ActionDef>>,
        pub traits: Vec<FeatureDef>,
        /// Library effects that it starts with.
        pub effects: Vec<Id>,
        /// Senses, languages and the like, shown as written.
        pub notes: String,
        /// Any other field, by its path: `{"block.chance": "50%"}`.
        pub set: BTreeMap<String, String>,
    }
}

/// `(to: ["fire", "cold"], is: "resistant", against: nonmagical)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResistDef {
    pub to: Vec<Id>,
    pub is: Resistance,
    #[serde(default, skip_serializing_if = "is_default")]
    pub against: Against,
}

sparse! {
    /// HP regained at the start of each of its turns.
    pub struct Regeneration {
        pub hp: Amount,
        /// Damage of these types stops it for one turn.
        pub stopped_by: Vec<Id>,
        /// At 0 HP it falls, and dies only if its next regeneration is stopped.
        pub from_zero: bool,
    }
}

sparse! {
    pub struct Casting {
        /// Unset, the best of INT, WIS and CHA.
        pub ability: Option<Ability>,
        /// Unset, these two follow from the ability and proficiency.
        pub dc: Option<i32>,
        pub attack: Option<i32>,
        /// For cantrips; unset, the creature's level.
        pub level: Option<u32>,
    }
}

sparse! {
    /// A typical character of one class.
    pub struct ClassDef {
        pub name: String,
        /// The library's class that it starts from. Its own `levels` then add to those.
        pub like: Option<Id>,
        /// The features, actions and effects of that class which it lacks.
        pub drops: Vec<Id>,
        pub hit_die: u32,
        /// The saves that it is proficient in.
        pub saves: Vec<Ability>,
        /// The skills that it is proficient in. One that is listed twice has expertise.
        pub skills: Vec<SkillName>,
        /// Gives the usual spell slots, unless a level lists its own.
        pub spellcasting: Option<Progression>,
        /// The rest that brings its spell slots back.
        pub slots_return: Rest,
        /// What each level adds or replaces. Actions replace those with the same id; lists add up.
        pub levels: BTreeMap<u32, CreatureDef>,
    }
}

keywords! {
    /// How fast a class gains spell slots.
    Progression "progression" { Full = "full", Half = "half" }
}
