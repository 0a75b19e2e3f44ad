use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    data::schema::sparse,
    rules::values::Place,
    units::{CreatureId, Ticks, keywords},
};

keywords! {
    #[derive(Default)]
    Phase "phase" {
        /// No combat.
        #[default]
        Idle = "idle",
        /// Combatants are being added; initiative is not rolled yet.
        Setup = "setup",
        Running = "running",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub id: CreatureId,
    pub place: Place,
}

sparse! {
    #[derive(Component)]
    pub struct TurnOrder {
        pub phase: Phase,
        pub round: u32,
        /// The turn belongs to a creature, not to a place in the list.
        pub turn: Option<CreatureId>,
        /// The place that the order has reached. It outlives a holder who leaves.
        pub cursor: Option<Place>,
        /// Everyone in combat, the dead too. During set-up they are in the order of joining.
        /// Shared, so that undo neither copies nor compares it for a turn that passes.
        pub seats: std::sync::Arc<Vec<Seat>>,
        /// How many have joined so far.
        pub joined: u32,
        /// The last round and turn that the players could see.
        pub last_seen: (u32, Option<CreatureId>),
        /// The round of the last turn that was announced.
        pub announced: u32,
        pub reroll: Reroll,
    }
}

/// How far the initiative of a new round has come, where it is rolled for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Reroll {
    #[default]
    NotDue,
    /// The old scores are gone. Nobody has the turn while the players' real rolls are typed in.
    Due,
    Rolled,
}

impl TurnOrder {
    pub fn is_running(&self) -> bool {
        self.phase == Phase::Running
    }

    /// Names the turn under way or, in real time, the stretch of six seconds. Outside both there is none.
    pub fn moment(&self, clock: &Clock) -> Option<(u32, Option<CreatureId>)> {
        if clock.is_realtime() {
            return Some(((clock.time.0 / Ticks::ROUND.0) as u32, None));
        }
        self.is_running().then_some((self.round, self.turn))
    }

    pub fn seat(&self, id: CreatureId) -> Option<usize> {
        self.seats.iter().position(|seat| seat.id == id)
    }
}

keywords! {
    #[derive(Default)]
    ClockKind "clock" {
        #[default]
        Turns = "turns",
        Realtime = "realtime",
    }
}

sparse! {
    #[derive(Component, Copy)]
    pub struct Clock {
        pub kind: ClockKind,
        pub time: Ticks,
    }
}

impl Clock {
    pub fn is_realtime(&self) -> bool {
        self.kind == ClockKind::Realtime
    }
}
