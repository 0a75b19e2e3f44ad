//! A simulation's fight, by its number. A batch and a replay start from the same two steps.

use bevy::prelude::*;

use crate::{
    dice::{Roller, split_mix},
    rules::{Board, Clock, Limit, Mode, Phase, Pilot, Roster, Tally, read, run_arenas, with_board},
    units::Ticks,
};

/// A simulated fight that is still open after this many rounds is a draw.
pub const USUAL_ROUNDS: u32 = 100;
pub const MAX_ROUNDS: u32 = 1_000_000;

/// Readies a fight for the autopilot: nobody is steered, nothing is counted yet, and there is an order to roll.
pub fn stage(world: &mut World, arena: Entity) {
    for who in read::<Roster>(world, arena).entities().collect::<Vec<_>>() {
        world.entity_mut(who).remove::<Pilot>().insert(Tally::default());
    }
    with_board(world, arena, |board| {
        if !board.clock.is_realtime() && board.order.seats.is_empty() {
            board.start_combat();
            board.join_everyone();
        }
    });
}

/// Gives a staged fight its own dice and sets it going.
pub fn begin(board: &mut Board, seed: u64, number: u64, max_rounds: u32) {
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

/// Plays one staged fight to its end.
pub fn play_out(world: &mut World, arena: Entity, seed: u64, number: u64, max_rounds: u32) {
    with_board(world, arena, |board| begin(board, seed, number, max_rounds));
    run_arenas(world, read::<Clock>(world, arena).is_realtime());
    with_board(world, arena, |board| board.end_run());
}
