//! What timing adds to one use of an action.

use std::sync::Arc;

use crate::{
    data::schema::{ActionDef, sparse},
    units::{Amount, CreatureId, Degrees, Feet, Id, Point, Ratio, Ticks},
};

sparse! {
    /// How an action is being performed.
    pub struct Handling {
        /// How long it is held.
        pub charge: Ticks,

        /// The action that began its combo.
        pub opener: Option<Id>,
        pub shot: Option<Shot>,
        /// Its targets are those whom its swing or its projectile has met.
        pub has_met: bool,
        /// The way that the autopilot dashes.
        pub heading: Option<Degrees>,
        /// A strike whose target has fallen goes for the first of these who stands. With none, it is not made.
        pub spares: Vec<CreatureId>,
    }
}

sparse! {
    /// A projectile between two ticks.
    pub struct Shot {
        pub from: Point,
        pub heading: Degrees,
        pub flown: Feet,
        pub ticks: Ticks,
        pub struck: Vec<CreatureId>,
    }
}

sparse! {
    /// What a hit does besides damage.
    #[derive(Copy)]
    pub struct Impact {
        pub poise: Amount,
        pub hitstun: Ticks,
        pub blockstun: Ticks,
        /// What a charge multiplies its damage by.
        pub times: Option<Ratio>,
    }
}

impl Impact {
    #[inline(always)]
    pub fn of(action: &ActionDef, handling: Option<&Handling>) -> Option<Arc<Self>> {
        let held = handling.map(|handling| handling.charge).filter(|held| !held.is_zero());
        let times = action.charge.zip(held).map(|(charge, held)| charge.multiplier(held));
        let poise = times.map_or(action.poise, |times| times.of(action.poise));
        let impact = Self { poise, hitstun: action.hitstun, blockstun: action.blockstun, times };
        (impact != Self::default()).then(|| Arc::new(impact))
    }
}
