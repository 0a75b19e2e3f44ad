//! Requests about running the table.

use serde::{Deserialize, Serialize};

use crate::units::CreatureId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TableRequest {
    /// Settles what a player was asked to roll. Nothing is thrown or added.
    Answer(CreatureId, RealAnswer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RealAnswer {
    /// With every bonus in it.
    Total(i32),
    Passed(bool),
}
