//! What a game hears back. Most of it is both a message and, once the rules have run, an event to observe.

use bevy::prelude::*;

use crate::{
    rules::journal::Progress,
    session::handlers::HitLanded,
    units::{Id, Point},
};

/// An action has reached a point of its course. It is the cue for an animation or a projectile.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Acted {
    /// Who uses it.
    #[event_target]
    pub user: Entity,
    /// The action, spell or weapon.
    pub action: Id,
    /// Whom it is aimed at.
    pub targets: Vec<Entity>,
    /// The spot that it is aimed at, if it is aimed at one.
    pub spot: Option<Point>,
    /// How far it has come.
    pub progress: Progress,
}

/// An action arrived and did not hit: it missed or was dodged, or its target had left the room or is not affected.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missed {
    /// Who used it, unless they are gone.
    pub source: Option<Entity>,
    /// Whom it did not hit.
    #[event_target]
    pub target: Entity,
    /// The action, spell or weapon.
    pub action: Id,
}

/// A block took some of this hit.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blocked {
    /// The hit.
    pub hit: HitLanded,
}

/// This hit cost its target a last stand charge.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LastStood {
    /// The hit.
    pub hit: HitLanded,
}

/// A combatant has died.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Died {
    /// Who died.
    #[event_target]
    pub creature: Entity,
    /// Who dealt the last hit, if a hit was the cause.
    pub killer: Option<Entity>,
}

/// A combatant's turn has begun.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnStarted {
    /// Whose turn it is.
    #[event_target]
    pub creature: Entity,
    /// The round, from 1.
    pub round: u32,
}

/// A message of yours could not be carried out, and changed nothing.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refused {
    /// The user of the action, the subject of the direction, or the target of the hit.
    #[event_target]
    pub subject: Entity,
    /// Why, in words.
    pub reason: String,
}

/// A combatant has dropped to 0 HP, and is unconscious.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fell {
    /// Who fell.
    #[event_target]
    pub creature: Entity,
}

/// Of several sides, one is left standing.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Won {
    /// The arena.
    #[event_target]
    pub arena: Entity,
    /// The side.
    pub side: Id,
}

/// An effect or a condition has begun or ended on a combatant.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectChanged {
    /// Its bearer.
    #[event_target]
    pub creature: Entity,
    /// Its name, as the log gives it.
    pub name: String,
    /// Otherwise it has ended.
    pub began: bool,
}

/// A combatant has made a saving throw.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SaveMade {
    /// Who made it.
    #[event_target]
    pub creature: Entity,
    /// What it had to reach.
    pub dc: i32,
    /// Unset where no die was thrown.
    pub total: Option<i32>,
    /// Whether it succeeded.
    pub passed: bool,
}
