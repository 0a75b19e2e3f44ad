//! The skills of 5e, and the outcomes that test them.

use super::Ability;
use crate::units::keywords;

keywords! {
    SkillName "skill" {
        Acrobatics = "acrobatics", AnimalHandling = "animal_handling", Arcana = "arcana", Athletics = "athletics",
        Deception = "deception", History = "history", Insight = "insight", Intimidation = "intimidation",
        Investigation = "investigation", Medicine = "medicine", Nature = "nature", Perception = "perception",
        Performance = "performance", Persuasion = "persuasion", Religion = "religion",
        SleightOfHand = "sleight_of_hand", Stealth = "stealth", Survival = "survival",
    }
}

impl SkillName {
    pub fn ability(self) -> Ability {
        match self {
            Self::Athletics => Ability::Str,
            Self::Acrobatics | Self::SleightOfHand | Self::Stealth => Ability::Dex,
            Self::Arcana | Self::History | Self::Investigation | Self::Nature | Self::Religion => Ability::Int,
            Self::AnimalHandling | Self::Insight | Self::Medicine | Self::Perception | Self::Survival => Ability::Wis,
            Self::Deception | Self::Intimidation | Self::Performance | Self::Persuasion => Ability::Cha,
        }
    }
}
