use std::{collections::BTreeMap, sync::Arc};

use super::{
    action::ActionDef,
    creature::{ClassDef, CreatureDef},
    dialect::sparse,
    effect::EffectDef,
    feature::FeatureDef,
    tactics::TacticsDef,
    weapon::WeaponDef,
};
use crate::units::Id;

/// A kind of word that a game can add to the rules language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Word {
    Outcome,
    Event,
}

sparse! {
    /// A set of definitions: the built-in ones, a user's, or an encounter's own.
    pub struct Catalog {
        /// Damage types.
        pub types: Vec<Id>,
        /// Groups of damage types.
        pub groups: BTreeMap<Id, Vec<Id>>,
        pub weapons: BTreeMap<Id, Arc<WeaponDef>>,
        pub actions: BTreeMap<Id, Arc<ActionDef>>,
        pub effects: BTreeMap<Id, Arc<EffectDef>>,
        pub features: BTreeMap<Id, Arc<FeatureDef>>,
        /// The rules that hold for whoever has the flag of that name.
        pub flags: BTreeMap<Id, Arc<FeatureDef>>,
        pub tactics: BTreeMap<Id, Arc<TacticsDef>>,
        pub classes: BTreeMap<Id, Arc<ClassDef>>,
        pub bestiary: BTreeMap<Id, Arc<CreatureDef>>,
        /// What a game has added. No file holds it.
        #[serde(skip)]
        pub words: Vec<(Word, Id)>,
    }
}

impl Catalog {
    pub fn added(&self, kind: Word) -> impl Iterator<Item = Id> + Clone {
        self.words.iter().filter(move |(own, _)| *own == kind).map(|(_, id)| *id)
    }

    /// Adds the definitions of `other`, which win over those with the same id.
    pub fn merge(&mut self, other: &Self) {
        fn overlay<T: Clone>(into: &mut BTreeMap<Id, T>, from: &BTreeMap<Id, T>) {
            into.extend(from.iter().map(|(id, value)| (*id, value.clone())));
        }
        for name in &other.types {
            if !self.types.contains(name) {
                self.types.push(*name);
            }
        }
        self.words.extend(&other.words);
        overlay(&mut self.groups, &other.groups);
        overlay(&mut self.weapons, &other.weapons);
        overlay(&mut self.actions, &other.actions);
        overlay(&mut self.effects, &other.effects);
        overlay(&mut self.features, &other.features);
        overlay(&mut self.flags, &other.flags);
        overlay(&mut self.tactics, &other.tactics);
        overlay(&mut self.classes, &other.classes);
        overlay(&mut self.bestiary, &other.bestiary);
    }
}
