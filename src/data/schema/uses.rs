//! Limits on how often something can be done.

use serde::{Deserialize, Serialize};

use super::{dialect::sparse, syntax::Expr};
use crate::units::keywords;

sparse! {
    pub struct Uses {
        pub count: u32,
        /// `count` is for each level of the user: ki.
        pub per_level: bool,
        /// Added to the count.
        pub plus: Option<Expr>,
        /// How many of them each use takes; 1 when unset.
        pub takes: Option<u32>,
        /// The rest that brings them back.
        pub rest: Rest,
    }
}

keywords! {
    #[derive(Default)]
    Rest "rest" {
        Short = "short",
        #[default]
        Long = "long",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    Action,
    Bonus,
    Reaction,
    /// Takes nothing.
    Free,
    /// Follows one of the user's melee weapon hits, and shares its critical: a smite.
    AfterHit,
    /// Costs this many legendary actions.
    Legendary(u32),
    Lair,
}
