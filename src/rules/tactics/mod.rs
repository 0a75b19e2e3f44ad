//! The autopilot: one way of choosing, and a driver for each clock.

mod choose;
mod drill;
mod moves;
mod muster;
mod nearest;
mod realtime;
mod targeting;
mod turn;

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
pub use drill::Drills;
pub use moves::{Moves, is_harmful};
pub use muster::SideIndex;
pub use realtime::{Intent, Pilot};

use super::{Board, Place, private_schedule};
use crate::units::{Id, Ticks};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Nobody acts unless told to.
    #[default]
    Off,
    /// The same, except that those with a [`Pilot`] walk where it says.
    Steering,
    /// It plays everyone, and rolls everything itself.
    Everyone,
    /// It plays turns that the game master hands it. Players are still asked for their rolls.
    Assisting,
}

/// Where a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time(Ticks),
    /// When the order comes to this round and place; with no place, to the top of the round.
    Reaching(u32, Option<Place>),
    /// When the order has gone past this round and place.
    Past(u32, Option<Place>),
    /// When the turn is another side's, or this round begins.
    Side(Id, u32),
}

impl Default for Limit {
    fn default() -> Self {
        Self::Time(Ticks::ZERO)
    }
}

/// An arena's run in progress. It is never saved.
#[derive(Component, Debug, Default)]
pub struct Autopilot {
    pub mode: Mode,
    pub limit: Limit,
    /// The run ends early when one side is left.
    pub to_the_finish: bool,
    pub muster: SideIndex,
    /// The index of the seat that the marker last came to, as a guess at where it is.
    pub last_seat: usize,
    /// The holder is done, and legendary creatures have their chance.
    legends_turn: bool,
    /// The holder is done, and the turn passes once its hit has landed.
    turn_is_done: bool,
}

/// Brings each creature's [`Moves`] up to date.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct RefreshMoves;

/// One action in each running arena on the turn clock.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlayTurns;

/// Everyone's decisions for one tick in each running arena on the real-time clock.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlayRealtime;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Drills>();
    app.add_schedule(private_schedule(RefreshMoves)).add_systems(RefreshMoves, moves::refresh);
    app.add_schedule(private_schedule(PlayTurns)).add_systems(PlayTurns, turn::play_turns);
    app.add_schedule(private_schedule(PlayRealtime)).add_systems(PlayRealtime, realtime::play_realtime);
}

impl Board<'_, '_, '_> {
    /// Enters this arena for the next [`run_arenas`](super::run_arenas).
    pub fn start_run(&mut self, mode: Mode, limit: Limit, to_the_finish: bool) {
        let autopilot = &mut *self.autopilot;
        (autopilot.mode, autopilot.limit, autopilot.to_the_finish) = (mode, limit, to_the_finish);
        (autopilot.muster.stale, autopilot.muster.calm, autopilot.legends_turn) = (true, false, false);
        autopilot.turn_is_done = false;
        self.agenda.running.push(self.arena);
        while mode == Mode::Everyone && !self.questions.0.is_empty() {
            let question = self.questions.0.remove(0);
            if let Some(who) = self.entity(question.who) {
                self.call_for_save(who, question.call, default());
            }
        }
    }

    /// Gives the fight back to whoever was running it.
    pub fn end_run(&mut self) {
        let autopilot = &mut *self.autopilot;
        (autopilot.mode, autopilot.to_the_finish, autopilot.muster.calm) = (Mode::Off, false, false);
    }

    /// Whether a run to the finish has at most one side left standing.
    #[inline(always)]
    pub fn is_over(&mut self) -> bool {
        self.autopilot.to_the_finish && self.muster().sides_standing() <= 1
    }
}
