//! Features: what modifiers and triggers are gathered in.

use super::{dialect::sparse, modifier::Modifier, outcome::Trigger};
use crate::{dice::Dice, units::Id};

sparse! {
    /// A trait, a class feature, a weapon's property, or the rules of an effect, a flag or a zone.
    #[serde(rename = "TraitDef")]
    pub struct FeatureDef {
        /// In a file's `features` map, the key fills this in.
        pub id: Id,
        pub name: String,
        pub text: String,
        /// Other fields of its stat block make it work. With no rules either, it is left to the game master.
        pub automated: bool,
        /// It changes nothing in a fight.
        pub flavour: bool,
        /// The library feature whose rules it takes.
        pub like: Option<Id>,
        /// What `value` stands for in its rules.
        pub value: Option<Dice>,
        /// What `that_type` stands for.
        pub types: Vec<Id>,
        pub flags: Vec<Id>,
        pub immune: Vec<Id>,
        /// In the `flags` section: the ids or tags of the actions that the flag inhibits, or `all`.
        pub forbids: Vec<Id>,
        /// Library actions and reactions that it lends.
        pub knows: Vec<Id>,
        pub modifiers: Vec<Modifier>,
        pub triggers: Vec<Trigger>,
    }
}

impl FeatureDef {
    pub fn has_rules(&self) -> bool {
        !(self.modifiers.is_empty()
            && self.triggers.is_empty()
            && self.flags.is_empty()
            && self.immune.is_empty()
            && self.knows.is_empty())
    }

    pub fn is_automated(&self) -> bool {
        self.automated || self.flavour || self.like.is_some() || self.has_rules()
    }
}
