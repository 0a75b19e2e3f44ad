//! An action's course: its needs, its preparation, its launch and flight, and the parcel that it delivers.

mod blow;
mod launch;
mod needs;
mod outcome;
mod parcel;
mod repertoire;

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
pub use blow::{Cause, RolledDamage};
pub use needs::Obstacle;
pub use repertoire::weapon_attack;
use smallvec::SmallVec;

use super::{Edge, Place};
use crate::{
    data::schema::{ActionDef, sparse},
    units::{CreatureId, Id, Point, Ticks},
};

sparse! {
    /// One use of an action: by whom, on whom, and how.
    pub struct Order {
        pub user: CreatureId,
        /// None aims it at its user.
        pub targets: SmallVec<[CreatureId; 2]>,
        /// The spot that an area or a walk is aimed at.
        pub at: Option<Point>,
        /// The level of the spell slot. Launching fills it in.
        pub slot: Option<u32>,
        pub edge: Edge,
        /// What real dice came to, in place of its one amount.
        pub total: Option<crate::units::Amount>,
        /// Who passed its save. When set, no save is rolled.
        pub passed: Option<Vec<CreatureId>>,
        /// Needs, range and costs are waived.
        pub force: bool,
        /// It is paid for with legendary actions, whatever it usually takes.
        pub legendary: bool,
        /// It is part of another action, which has taken the turn's share already.
        pub part: bool,
    }
}

sparse! {
    pub struct Preparing {
        pub action: Arc<ActionDef>,
        pub order: Order,
        pub remaining: Ticks,
        /// With delays, for the cast bar.
        pub total: Ticks,
        /// Orders the launches that fall in one tick.
        pub serial: u64,
    }
}

sparse! {
    /// What a creature is in the middle of.
    #[derive(Component)]
    pub struct Activity {
        pub(crate) preparing: Option<Box<Preparing>>,
        pub(crate) recovery: Ticks,
        pub(crate) general_cooldown: Ticks,
        /// By the action's timer.
        pub(crate) cooldowns: BTreeMap<Id, Ticks>,
        /// The place in the order at which these age on the turn clock.
        pub(crate) place: Option<Place>,
        pub(crate) regeneration_stopped: bool,
    }
}

impl Activity {
    /// The action that it is preparing, and how far that has come, from 0 to 1: a cast bar.
    pub fn preparing(&self) -> Option<(Id, f32)> {
        let Preparing { action, remaining, total, .. } = self.preparing.as_deref()?;
        Some((action.id, 1.0 - remaining.0 as f32 / total.0.max(1) as f32))
    }

    /// Whether a preparation, a recovery or the general cooldown keeps it from acting.
    pub fn is_busy(&self) -> bool {
        self.preparing.is_some() || !self.recovery.is_zero() || !self.general_cooldown.is_zero()
    }

    pub(super) fn is_counting(&self) -> bool {
        self.is_busy() || !self.cooldowns.is_empty()
    }

    /// Returns whether a preparation is now complete.
    pub(super) fn count_down(&mut self, elapsed: Ticks) -> bool {
        self.recovery = self.recovery - elapsed;
        self.general_cooldown = self.general_cooldown - elapsed;
        if !self.cooldowns.is_empty() {
            self.cooldowns.retain(|_, left| {
                *left = *left - elapsed;
                !left.is_zero()
            });
        }
        self.preparing.as_mut().is_some_and(|preparing| {
            preparing.remaining = preparing.remaining - elapsed;
            preparing.remaining.is_zero()
        })
    }
}

sparse! {
    /// A launched action. It keeps the definition that it was launched with.
    pub struct Flight {
        pub action: Arc<ActionDef>,
        pub order: Order,
        pub remaining: Ticks,
        pub total: Ticks,
        pub from: Point,
        pub place: Option<Place>,
        /// The room that each target was in, where there are rooms.
        pub rooms: Vec<Option<Id>>,
        /// Its user's numbers at the launch.
        pub cause: Option<Cause>,
    }
}

sparse! {
    #[derive(Component)]
    pub struct Flights {
        /// In launch order.
        pub all: Vec<Flight>,
        /// How many preparations have begun, to order them.
        pub begun: u64,
    }
}
