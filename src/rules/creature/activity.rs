//! What a creature is in the middle of, and what it has used of its turn.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;

use super::{Buffered, Stroke, changes::outdate};
use crate::{
    data::schema::{ActionDef, Activation, Stretch, sparse},
    rules::values::{Order, Place},
    units::{Amount, CreatureId, Feet, Id, Ratio, Ticks, known},
};

/// The cooldown that brings a reaction back in real time.
pub const REACTION: Id = known!("reaction");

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
    /// An action that waits for its user's reaction.
    pub struct Readied {
        pub action: Id,
        pub slot: Option<u32>,
        pub when: String,
        /// A spell is held by concentration under this label.
        pub held_by: Option<String>,
    }
}

sparse! {
/// What a creature is in the middle of.
    #[derive(Component)]
    #[component(on_insert = outdate)]
    pub struct Activity {
        pub(crate) preparing: Option<Box<Preparing>>,
        pub(crate) stroke: Option<Box<Stroke>>,
pub(crate) buffered: Option<Box<Buffered>>,
pub(crate) recovery: Ticks,
        pub(crate) general_cooldown: Ticks,
        /// By the action's timer.
        pub(crate) cooldowns: BTreeMap<Id, Ticks>,
        /// The place in the order at which these age on the turn clock.
        pub(crate) place: Option<Place>,
        pub(crate) readied: Option<Box<Readied>>,
        /// The numbers that `Mark` outcomes keep.
        pub(crate) marks: BTreeMap<Id, Ratio>,
        /// Its player was holding its block up when that was last looked at.
        pub(crate) is_guarding: bool,
        /// What each foe has done to draw it.
        pub(crate) threat: BTreeMap<CreatureId, Amount>,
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

    pub(crate) fn is_counting(&self) -> bool {
        self.is_busy() || !self.cooldowns.is_empty() || self.stroke.is_some() || self.buffered.is_some()
    }

    /// The action under way, and the stretch that it is in.
    pub(crate) fn doing(&self) -> Option<(&ActionDef, Stretch)> {
        let winding_up = self.preparing.as_deref().map(|own| (&*own.action, Stretch::WindUp));
        winding_up.or_else(|| self.stroke.as_deref().and_then(|own| Some((&*own.action, own.stretch()?))))
    }

    /// The flags that it has for that.
    #[inline]
    pub(crate) fn lent_flags(&self) -> &[Id] {
        self.doing().map_or(&[], |(action, stretch)| action.during.flags(stretch))
    }

    /// Whether its action moves or turns it in this tick.
    pub(crate) fn is_gliding(&self) -> bool {
        let closes_in = |own: &Preparing| own.action.lunge > Feet::ZERO || own.action.tracking != default();
        let dashes = |own: &Stroke| own.action.dash > Feet::ZERO && own.elapsed <= own.action.active;
        self.preparing.as_deref().map_or_else(|| self.stroke.as_deref().is_some_and(dashes), closes_in)
    }

    /// The time until its stroke or its buffer next needs looking at.
    pub(crate) fn next_step(&self) -> Option<Ticks> {
        let stroke = self.stroke.as_deref().map(|own| match own.stretch() {
            Some(Stretch::Active) => Ticks(1),
            Some(_) => own.action.busy_after_launch() - own.elapsed,
            None => own.end() - own.elapsed,
        });
        [stroke, self.buffered.as_ref().map(|own| own.wait), self.is_gliding().then_some(Ticks(1))]
            .into_iter()
            .flatten()
            .min()
    }

    /// Returns whether a preparation is now complete.
    pub(crate) fn count_down(&mut self, elapsed: Ticks) -> bool {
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
    /// What a creature has used of its turn. It binds the autopilot, not the game master.
    #[derive(Component)]
    pub struct Economy {
        pub action: bool,
        pub bonus: bool,
        pub reaction: bool,
        pub free: bool,
        pub moved: Feet,
        /// How much of that went on other things than steps, such as getting up.
        pub forgone: Feet,
        /// Under `alternating`, its next diagonal is the one that costs 10.
        pub odd_diagonal: bool,
        /// The attacks of its action that are still to come, the next one last.
        pub owed: Vec<Id>,
        /// The features that work once a turn, and have.
        pub once: Vec<Id>,
        /// The round and turn in which they did. Unset, it is the one under way.
        pub once_in: Option<(u32, Option<CreatureId>)>,
        /// The autopilot has spent its action on something other than attacks.
        pub abstained: bool,
        /// It has cast the one spell of its turn that is more than a cantrip.
        pub cast: bool,
        /// It has cast a spell as a bonus action.
        pub cast_swiftly: bool,
        /// Whom its last melee weapon attack hit, and whether critically, until a smite follows.
        pub opening: Option<(CreatureId, bool)>,
    }
}

impl Economy {
    /// All of it comes back.
    #[inline]
    pub fn refresh(&mut self) {
        *self = Self::default();
    }

    pub fn has_spent(&self, activation: Activation) -> bool {
        match activation {
            Activation::Action | Activation::Lair => self.action,
            Activation::Bonus => self.bonus,
            Activation::Reaction => self.reaction,
            Activation::Free => self.free,
            Activation::AfterHit => self.opening.is_none(),
            Activation::Legendary(_) => false,
        }
    }

    pub fn spend(&mut self, activation: Activation) {
        match activation {
            Activation::Action | Activation::Lair => self.action = true,
            Activation::Bonus => self.bonus = true,
            Activation::Reaction => self.reaction = true,
            Activation::Free => self.free = true,
            Activation::AfterHit | Activation::Legendary(_) => {}
        }
    }
}
