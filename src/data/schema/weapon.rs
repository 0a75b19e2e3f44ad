use super::dialect::sparse;
use crate::{
    dice::Dice,
    units::{Feet, Id},
};

sparse! {
    pub struct WeaponDef {
        /// In a file's `weapons` map, the key fills this in.
        pub id: Id,
        pub name: String,
        pub damage: Dice,
        #[serde(rename = "type")]
        pub damage_type: Option<Id>,
        /// Uses the better of STR and DEX.
        pub finesse: bool,
        /// Uses DEX.
        pub ranged: bool,
        /// A melee weapon that can also be thrown, as far as its ranges say.
        pub thrown: bool,
        /// Its reach or normal range; 5 ft when unset.
        pub range: Option<Feet>,
        /// Past `range` and up to this, attacks have disadvantage.
        pub long_range: Option<Feet>,
        /// Library features that its holder has while attacking with it.
        pub properties: Vec<Id>,
        /// The library feature that its masters have under SRD 5.2. Its rules test `mastered`.
        pub mastery: Option<Id>,
    }
}
