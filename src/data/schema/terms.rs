//! The terms of those outcomes that hold no others.

use serde::{Deserialize, Serialize};

use super::{
    dialect::{is_default, sparse},
    formula::DamageDice,
    statistic::Ability,
    syntax::Expr,
};
use crate::units::{Feet, Id, Point, Ticks};

sparse! {
    pub struct Application {
        pub effect: Id,
        pub lasts: Option<Ticks>,
        pub until: Option<Until>,
        /// It holds only while its bearer has this other effect from the same user.
        pub during: Option<Id>,
        /// The bearer repeats this save at the end of each of its turns.
        pub save_ends: Option<Ability>,
        /// The DC of that save. Unset, it is the user's spell save DC.
        pub dc: Option<Expr>,
        /// How strong this dose is, times the effect's own numbers; 1 when unset.
        pub strength: Option<Expr>,
        /// The DC of the check with which its bearer can `escape`.
        pub escape: Option<Expr>,
        /// What `value` and `that_type` stand for in the effect's rules.
        pub value: Option<DamageDice>,
        /// Whether it ends with the user's concentration. Unset, it does where a concentration spell or its zone applies it.
        pub sustained: Option<bool>,
    }
}

/// A moment in someone's next turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Until {
    UserStarts,
    UserEnds,
    TargetStarts,
    TargetEnds,
    /// The end of the turn under way.
    TurnEnds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Destination {
    Spot(Point),
    /// The middle of a room.
    Room(Id),
    /// The middle of the user's newest zone of this name.
    Zone(Id),
    /// Beside the user.
    User,
    /// The spot that the action is aimed at.
    Aim,
}

/// Moves one of the user's zones towards the spot aimed at, or else towards the target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ZoneMove {
    pub zone: Id,
    /// The most that it moves.
    pub by: Feet,
    /// It drifts away from the user instead.
    #[serde(default, skip_serializing_if = "is_default")]
    pub away: bool,
}

/// The target takes another stat block. Its name, side and place in the order stay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transformation {
    pub into: Id,
    /// Otherwise it has the full HP of the new stat block.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_hp: bool,
    /// It turns back once it no longer has this effect. Unset, the change is for good.
    #[serde(default, skip_serializing_if = "is_default")]
    pub during: Option<Id>,
    /// It keeps its INT, WIS, CHA, level and features.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_mind: bool,
    /// For as long as `during` lasts, it knows no action but its spells.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forgets: bool,
    /// It keeps its own HP, and has the new stat block's as temporary HP.
    #[serde(default, skip_serializing_if = "is_default")]
    pub as_temp_hp: bool,
}
