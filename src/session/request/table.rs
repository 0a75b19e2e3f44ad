//! Requests about running the table.

use serde::{Deserialize, Serialize};

use crate::{
    data::schema::{Ability, SkillName},
    units::CreatureId,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TableRequest {
    /// The autopilot's best options for the turn under way.
    Suggest,
    /// The autopilot plays the turn, and begins with this one of them, counted from 0.
    TakeSuggestion(usize),
    /// Each line of a creature's priority list, and why it is followed or not.
    Why(CreatureId),
    /// Settles what a player was asked to roll. Nothing is thrown or added.
    Answer(CreatureId, RealAnswer),
    /// An ability check. With a DC of 0 it only gives the total.
    Check { targets: Vec<CreatureId>, ability: Ability, skill: Option<SkillName>, dc: i32, adv: bool, dis: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RealAnswer {
    /// With every bonus in it.
    Total(i32),
    Passed(bool),
}
