use std::sync::Arc;

use bevy::prelude::*;

use super::changes::outdate;
use crate::{
    data::schema::{Challenge, Kind, Size, TacticsDef, sparse},
    units::{CreatureId, Degrees, Feet, Id, Point, Ticks, keywords, known},
};

pub const PARTY: Id = known!("party");
pub const FOES: Id = known!("foes");

sparse! {
    /// What a creature is, and whose side it is on.
    #[derive(Component)]
    #[component(on_insert = outdate)]
    pub struct Identity {
        pub(crate) kind: Kind,
        pub(crate) creature_type: Option<Id>,
        pub(crate) side: Option<Id>,
        pub(crate) group: Option<Id>,
        pub(crate) size: Size,
        pub(crate) cr: Option<Challenge>,
        pub(crate) class: Option<Id>,
        pub(crate) notes: String,
        /// The library entry that it was made from.
        pub(crate) origin: Option<Id>,
        pub(crate) tactics: Option<Id>,
        /// Where it departs from that policy.
        pub(crate) conduct: Option<Arc<TacticsDef>>,
        /// The side that it goes back to when it is no longer controlled.
        pub(crate) true_side: Option<Id>,
        pub(crate) reactions: ReactionChoice,
        pub(crate) sighted: Sighted,
    }
}

/// Whether the party has laid eyes on it, under `rules.fog`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Sighted {
    #[default]
    Unasked,
    Never,
    Before,
    Now,
}

keywords! {
    /// Who decides whether one creature takes a reaction.
    #[derive(Default)]
    ReactionChoice "reaction rule" {
        /// As the arena's rules say.
        #[default]
        Default = "default",
        Ask = "ask",
        Auto = "auto",
        Never = "never",
    }
}

impl Identity {
    /// A creature of this kind on this side.
    pub fn new(kind: Kind, side: impl Into<Id>) -> Self {
        Self { kind, side: Some(side.into()), ..default() }
    }

    /// Player, NPC, lair or thing.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its side: unless one was given, `party` for a player and `foes` for the rest.
    #[inline]
    pub fn side(&self) -> Id {
        self.side.unwrap_or(if self.kind == Kind::Player { PARTY } else { FOES })
    }

    /// Changes its side, and keeps its type, size and the rest.
    pub fn set_side(&mut self, side: impl Into<Id>) {
        self.side = Some(side.into());
    }

    pub(crate) fn is_player(&self) -> bool {
        self.kind == Kind::Player
    }

    /// A player with no type is a humanoid.
    pub(crate) fn is_of_type(&self, name: Id) -> bool {
        self.creature_type.or(self.is_player().then_some(known!("humanoid"))) == Some(name)
    }

    /// Whether its end is called destruction.
    pub(crate) fn is_unliving(&self) -> bool {
        self.kind == Kind::Thing
            || self.creature_type.is_some_and(|name| matches!(name.as_str(), "undead" | "construct"))
    }
}

keywords! {
    /// How much the players know of a creature, from most to least.
    #[derive(Component, Default)]
    Secrecy "secrecy" {
        #[default]
        Visible = "visible",
        /// A row called `???`.
        Hidden = "hidden",
        /// No row and no lines.
        Unseen = "unseen",
    }
}

sparse! {
    /// Where a creature stands, and which way it faces.
#[derive(Component, Copy)]
    #[non_exhaustive]
    pub struct Position {
        /// Its spot, in feet.
        pub spot: Point,
        /// 0 is +x, and 90 is +y.
        pub facing: Degrees,
        /// Its height above the ground.
        pub z: Feet,
    }
}

impl Position {
    /// At this spot, facing +x.
    pub fn at(spot: Point) -> Self {
        Self { spot, ..default() }
    }
}

sparse! {
    /// Joins two rooms. The flag `locked` bars it until its key is used or it is broken.
    #[derive(Component)]
    pub struct Door {
        pub rooms: Vec<Id>,
        pub key: Option<Id>,
    }
}

sparse! {
    /// Takes a fighter off the autopilot and says what its player is holding down.
    #[derive(Component, Copy)]
    #[non_exhaustive]
    pub struct Pilot {
        /// The way that it walks.
        pub heading: Option<Degrees>,
        /// The way that it faces; unset, the way that it walks.
        pub facing: Option<Degrees>,
        /// Its block works for certain while this is set, and not at all otherwise.
        pub blocking: bool,
        /// Whom it keeps facing, and aims at when it names nobody.
        pub lock_on: Option<CreatureId>,
    }
}

sparse! {
    /// What a fighter on autopilot has in mind between two looks around.
    #[derive(Component, Copy)]
    pub struct Intent {
        pub foe: Option<CreatureId>,
        /// How near it wants to get, sizes included. Unset, it is there or has no reason to walk.
        pub closing_to: Option<Feet>,
        /// It found nothing to do, and waits for its next look around.
        pub waiting: bool,
        /// The next corner on its way round what lies between it and its foe.
        pub via: Option<Point>,
        /// It has slipped up, and does nothing before this time.
        pub hesitates_until: Ticks,
        /// The line of its priority list that it followed last, and when.
        pub followed: Option<(u32, Ticks)>,
    }
}
