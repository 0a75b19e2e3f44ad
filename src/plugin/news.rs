//! What a game hears back.

use bevy::prelude::*;

use crate::{
    rules::journal::Progress,
    session::handlers::HitLanded,
    units::{Id, Point},
};

/// An action has reached a point of its course. It is the cue for an animation or a projectile.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Acted {
    /// Who uses it.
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
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missed {
    /// Who used it, unless they are gone.
    pub source: Option<Entity>,
    /// Whom it did not hit.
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
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Died {
    /// Who died.
    pub creature: Entity,
    /// Who dealt the last hit, if a hit was the cause.
    pub killer: Option<Entity>,
}

/// A combatant's turn has begun.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnStarted {
    /// Whose turn it is.
    pub creature: Entity,
    /// The round, from 1.
    pub round: u32,
}

/// A message of yours could not be carried out, and changed nothing.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refused {
    /// The user of the action, the subject of the direction, or the target of the hit.
    pub subject: Entity,
    /// Why, in words.
    pub reason: String,
}
