//! Points in the turn order.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::units::{CreatureId, keywords};

keywords! { TurnEdge "moment" { Start = "start", End = "end" } }

/// A place in the order, ties counted. An earlier place compares as less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place(pub Reverse<i32>, pub Reverse<i64>, pub i64);

/// The places that the marker has gone past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sweep {
    pub from: Place,
    pub to: Place,
    pub wraps: bool,
}

impl Sweep {
    /// What has no place ages at the top of the round.
    pub fn passes(self, place: Option<Place>) -> bool {
        match place {
            Some(place) if self.wraps => place > self.from || place <= self.to,
            Some(place) => place > self.from && place <= self.to,
            None => self.wraps,
        }
    }
}

/// An edge of someone's next turn to begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Deadline {
    pub edge: TurnEdge,
    pub who: CreatureId,
    /// That turn has begun.
    pub begun: bool,
}
