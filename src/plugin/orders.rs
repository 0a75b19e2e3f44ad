//! What a game sends to the rules, besides hits.

use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;

use crate::units::{Id, Point, Ticks};

/// Counts the messages as they are made, so that an action made before a `next_turn` is carried out before it.
fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Asks a combatant to use an action: one of its own, its weapon, or one from a library.
///
/// Needs, costs, range and cooldowns are checked. On the turn clock it is not held to its user's turn, or to one action a
/// turn, unless you ask for that with [`in_turn`](Self::in_turn).
#[derive(Message, Clone, Debug)]
pub struct UseAction {
    pub(super) user: Entity,
    pub(super) action: Id,
    pub(super) targets: Vec<Entity>,
    pub(super) spot: Option<Point>,
    pub(super) slot: Option<u32>,
    pub(super) advantage: bool,
    pub(super) disadvantage: bool,
    pub(super) is_in_turn: bool,
    pub(super) serial: u64,
}

impl UseAction {
    /// With no target, an action is aimed at its user.
    pub fn new(user: Entity, action: impl Into<Id>) -> Self {
        Self {
            user,
            action: action.into(),
            targets: Vec::new(),
            spot: None,
            slot: None,
            advantage: false,
            disadvantage: false,
            is_in_turn: false,
            serial: serial(),
        }
    }

    /// Pays for a spell with a slot of this level, instead of the lowest that is left.
    #[must_use]
    pub fn with_slot(self, level: u32) -> Self {
        Self { slot: Some(level), ..self }
    }

    /// Gives its attack rolls advantage.
    #[must_use]
    pub fn with_advantage(self) -> Self {
        Self { advantage: true, ..self }
    }

    /// Gives its attack rolls disadvantage.
    #[must_use]
    pub fn with_disadvantage(self) -> Self {
        Self { disadvantage: true, ..self }
    }

    /// Has it refused unless its user has the turn, and the action or bonus action that it takes.
    #[must_use]
    pub fn in_turn(self) -> Self {
        Self { is_in_turn: true, ..self }
    }

    /// Adds a target.
    pub fn on(mut self, target: Entity) -> Self {
        self.targets.push(target);
        self
    }

    /// Aims an area, or a walk, at a spot.
    pub fn at(self, spot: Point) -> Self {
        Self { spot: Some(spot), ..self }
    }
}

/// Directs a fight: sets a field, applies an effect, passes the turn, answers an offer, or turns the autopilot on.
#[derive(Message, Clone, Debug)]
pub struct Direct {
    /// A combatant or an arena; unset, the default arena.
    pub(super) subject: Option<Entity>,
    pub(super) direction: Direction,
    pub(super) serial: u64,
}

#[derive(Clone, Debug)]
pub(super) enum Direction {
    Set(String, String),
    StatBlock(Id),
    ApplyEffect { effect: Id, source: Option<Entity>, lasts: Option<Ticks> },
    Advance(Ticks),
    Raise(Id),
    RemoveEffect(Id),
    RollInitiative,
    NextTurn,
    EndCombat,
    Seed(u64),
    Autopilot(bool),
    React(Id),
    Pass,
}

impl Direct {
    fn of(direction: Direction) -> Self {
        Self { subject: None, direction, serial: serial() }
    }

    /// Sets a field as the console does: `rules.ties` or, [`on`](Self::on) a combatant, `weapon` or `items.sword`.
    pub fn set(path: &str, value: impl ToString) -> Self {
        Self::of(Direction::Set(path.to_owned(), value.to_string()))
    }

    /// Gives the combatant that it is [`on`](Self::on) a stat block: `wolf`, or one from your own library.
    ///
    /// It replaces the kind, max HP, statistics, attacks and resistances. The side, the position, the other
    /// defences and any name that you gave it stay.
    pub fn stat_block(id: impl Into<Id>) -> Self {
        Self::of(Direction::StatBlock(id.into()))
    }

    /// Puts an effect or a condition on the combatant that it is [`on`](Self::on), for the effect's own duration.
    pub fn apply_effect(effect: impl Into<Id>) -> Self {
        Self::apply_effect_with(effect, None, None)
    }

    /// The same, from a source and for a time. Doses from different sources end apart.
    pub fn apply_effect_with(effect: impl Into<Id>, source: Option<Entity>, lasts: Option<Ticks>) -> Self {
        Self::of(Direction::ApplyEffect { effect: effect.into(), source, lasts })
    }

    /// Lets exactly this time pass on the real-time clock, even in an arena that is [`Paused`](crate::Paused).
    pub fn advance(time: Ticks) -> Self {
        Self::of(Direction::Advance(time))
    }

    /// Ends the effects that have this id, element or flag, on the combatant that it is [`on`](Self::on).
    pub fn remove_effect(effect: impl Into<Id>) -> Self {
        Self::of(Direction::RemoveEffect(effect.into()))
    }

    /// Raises an event that [`add_trigger_event`](crate::SkirmishAppExt::add_trigger_event) has added: for the combatant
    /// that it is [`on`](Self::on), or else for everyone alive in the arena.
    pub fn raise(event: impl Into<Id>) -> Self {
        Self::of(Direction::Raise(event.into()))
    }

    /// Has everyone alive join the combat and roll. The first turn begins, if none has.
    ///
    /// Send it again for reinforcements: those who are in the order already keep their places.
    pub fn roll_initiative() -> Self {
        Self::of(Direction::RollInitiative)
    }

    /// Passes the turn on.
    pub fn next_turn() -> Self {
        Self::of(Direction::NextTurn)
    }

    /// Ends the combat. HP and effects stay.
    pub fn end_combat() -> Self {
        Self::of(Direction::EndCombat)
    }

    /// Starts the dice anew. Until then an arena has a seed from the system.
    pub fn seed(seed: u64) -> Self {
        Self::of(Direction::Seed(seed))
    }

    /// Has the autopilot play everyone without a [`Pilot`](crate::Pilot): each tick in real time, or a turn each update.
    pub fn autopilot(on: bool) -> Self {
        Self::of(Direction::Autopilot(on))
    }

    /// Takes the [`OpenOffer`](crate::OpenOffer) of this reaction, for the combatant that it is [`on`](Self::on).
    pub fn react(action: impl Into<Id>) -> Self {
        Self::of(Direction::React(action.into()))
    }

    /// Declines the offers of the combatant that it is [`on`](Self::on), or else all that are open in the arena.
    pub fn pass() -> Self {
        Self::of(Direction::Pass)
    }

    /// Aims it at a combatant or an arena, instead of the default arena.
    pub fn on(self, subject: Entity) -> Self {
        Self { subject: Some(subject), ..self }
    }
}
