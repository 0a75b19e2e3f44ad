//! The fight that a simulation starts from.

use bevy::prelude::*;

use crate::{
    dice::{Roller, split_mix},
    history::Snapshot,
    rules::{Board, Clock, Limit, Mode, Phase, Pilot, Roster, Shelves, Tally, read, run_arenas, with_board},
    session::{Session, Setup},
    units::Ticks,
};

/// A fight as it stood, with the plugins and libraries that it was played with.
#[derive(Clone)]
pub struct Scenario {
    setup: Setup,
    shelves: Shelves,
    snapshot: Snapshot,
}

impl Scenario {
    pub fn of(session: &Session) -> Self {
        let shelves = session.world().resource::<Shelves>().clone();
        Self { setup: session.setup().clone(), shelves, snapshot: session.snapshot().clone() }
    }

    /// A copy of the fight, with no log and no undo steps.
    pub fn session(&self) -> Session {
        Session::resume(self.setup.clone(), self.shelves.clone(), &self.snapshot)
    }

    /// A copy that is ready for the autopilot: nobody is steered, nothing is counted yet, and there is an order to roll.
    pub(super) fn staged(&self) -> Session {
        let mut session = self.session();
        session.rig(|world, arena| {
            for who in read::<Roster>(world, arena).entities().collect::<Vec<_>>() {
                world.entity_mut(who).remove::<Pilot>().insert(Tally::default());
            }
            with_board(world, arena, |board| {
                if !board.clock.is_realtime() && board.order.seats.is_empty() {
                    board.start_combat();
                    board.join_everyone();
                }
            });
        });
        session
    }

    /// Plays fight `number` with a log.
    pub fn replay(&self, seed: u64, number: u64, max_rounds: u32) -> Session {
        let mut session = self.staged();
        session.rig(|world, arena| {
            with_board(world, arena, |board| begin(board, seed, number, max_rounds));
            run_arenas(world, read::<Clock>(world, arena).is_realtime());
            with_board(world, arena, |board| board.end_run());
        });
        session
    }
}

/// Gives a fight its own dice and sets it going.
pub(super) fn begin(board: &mut Board, seed: u64, number: u64, max_rounds: u32) {
    // Mixing the seed first keeps the fights of neighbouring seeds apart.
    let mut stream = split_mix(&mut seed.clone()) ^ number;
    *board.dice = Roller::seeded(split_mix(&mut stream));
    let limit = if board.clock.is_realtime() {
        Limit::Time(board.clock.time + Ticks(Ticks::ROUND.0 * u64::from(max_rounds)))
    } else {
        Limit::Reaching(board.order.round.max(1).saturating_add(max_rounds), None)
    };
    board.start_run(Mode::Everyone, limit, true);
    if !board.clock.is_realtime() && board.order.phase == Phase::Setup {
        board.roll_initiative();
    }
}
