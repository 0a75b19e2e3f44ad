//! The parts of an action that an action game is made of: shapes that are live for a while, and windows.

use serde::{Deserialize, Serialize};

use super::dialect::sparse;
use crate::units::{Degrees, Feet, Id, Point, Ratio, Ticks, known};

/// In `forbids`, `cancels` and a window, this stands for every action.
pub const EVERY_ACTION: Id = known!("all");

/// The three stretches of an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stretch {
    WindUp,
    Active,
    Recovery,
}

/// A slice of a circle about the way that its user faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Swing {
    pub arc: Degrees,
    pub reach: Feet,
}

impl Swing {
    /// Edges count.
    pub fn covers(self, origin: Point, facing: Degrees, spot: Point) -> bool {
        origin.within(self.reach, spot) && (origin == spot || self.arc.spans(facing, origin.bearing(spot)))
    }
}

sparse! {
    /// It flies in a straight line, at the action's `speed` and for its `range`.
    #[derive(Copy)]
    pub struct Projectile {
        pub radius: Feet,
        /// How many bodies it goes through before one stops it.
        pub pierces: u32,
    }
}

sparse! {
    /// The flags that its user has in each stretch.
    pub struct During {
        pub prepare: Vec<Id>,
        pub active: Vec<Id>,
        pub recovery: Vec<Id>,
    }
}

impl During {
    pub fn flags(&self, stretch: Stretch) -> &[Id] {
        match stretch {
            Stretch::WindUp => &self.prepare,
            Stretch::Active => &self.active,
            Stretch::Recovery => &self.recovery,
        }
    }
}

sparse! {
    /// A time after the launch in which other actions may cut this one short.
    pub struct Window {
        /// Their ids or tags.
        pub into: Vec<Id>,
        pub from: Ticks,
        /// Unset, the end of the recovery.
        pub until: Option<Ticks>,
    }
}

sparse! {
    /// A window in which using the action again gives the next one of a chain.
    #[derive(Copy)]
    pub struct Combo {
        pub next: Id,
        pub from: Ticks,
        /// Unset, the end of the recovery. It may lie after that.
        pub until: Option<Ticks>,
    }
}

/// Holding the action lengthens its wind-up, and multiplies its damage and poise damage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Charge {
    pub up_to: Ticks,
    /// The multiplier at a full charge. It grows evenly from 1.
    pub times: Ratio,
}

impl Charge {
    pub fn multiplier(self, held: Ticks) -> Ratio {
        let whole = |ticks: Ticks| Ratio::whole(ticks.0.cast_signed());
        let gain = (self.times - Ratio::ONE) * whole(held.min(self.up_to));
        Ratio::ONE + gain.over(whole(self.up_to.max(Ticks(1))))
    }
}
