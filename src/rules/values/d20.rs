use crate::data::schema::{Cover, is_default};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    data::schema::{Ability, sparse},
    units::{Id, Ratio, known},
};

sparse! {
    /// A reason for advantage, and one for disadvantage. Together they cancel.
    #[derive(Copy)]
    pub struct Edge {
        pub advantage: Option<Id>,
        pub disadvantage: Option<Id>,
    }
}

impl Edge {
    /// What it makes of the chance that one die succeeds.
    pub fn on(self, chance: f64) -> f64 {
        match (self.advantage.is_some(), self.disadvantage.is_some()) {
            (true, false) => 1.0 - (1.0 - chance) * (1.0 - chance),
            (false, true) => chance * chance,
            _ => chance,
        }
    }

    /// Whether two are thrown, which they are not where both cancel out.
    pub(crate) fn takes_two(self) -> bool {
        self.advantage.is_some() != self.disadvantage.is_some()
    }

    /// As the game master asked.
    pub fn called(advantage: bool, disadvantage: bool) -> Self {
        let reason = known!("called");
        Self { advantage: advantage.then_some(reason), disadvantage: disadvantage.then_some(reason) }
    }

    #[inline]
    pub fn or(self, advantage: Option<Id>, disadvantage: Option<Id>) -> Self {
        Self { advantage: self.advantage.or(advantage), disadvantage: self.disadvantage.or(disadvantage) }
    }
}

/// What one modifier added to a number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term {
    pub by: String,
    pub amount: Ratio,
}

impl Term {
    pub fn of_cover(cover: Cover) -> Option<Self> {
        cover.bonus().map(|(name, bonus)| Self { by: name.to_owned(), amount: Ratio::whole(bonus.into()) })
    }
}

/// A d20 test with all that went into it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct D20 {
    /// None when only the total was given.
    pub faces: smallvec::SmallVec<[u32; 2]>,
    /// The face that counts.
    pub natural: u32,
    pub bonus: i32,
    /// From Bless and the like.
    #[serde(skip_serializing_if = "is_default")]
    pub extra: i32,
    pub total: i32,
    /// The parts of `bonus` and `extra` that modifiers gave.
    #[serde(skip_serializing_if = "is_default")]
    pub terms: Vec<Term>,
    #[serde(skip_serializing_if = "is_default")]
    pub advantage: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub disadvantage: Option<Id>,
}

impl D20 {
    /// One that is still to be thrown.
    #[inline(always)]
    pub fn with(Edge { advantage, disadvantage }: Edge, bonus: i32) -> Self {
        Self { bonus, advantage, disadvantage, ..Self::default() }
    }

    #[inline(always)]
    pub fn edge(&self) -> Edge {
        Edge { advantage: self.advantage, disadvantage: self.disadvantage }
    }
}

/// What a d20 is thrown for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Test {
    Attack,
    /// A death save has no ability.
    Save(Option<Ability>),
    Check(Ability),
}
