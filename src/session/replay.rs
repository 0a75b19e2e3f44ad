//! A simulation's fight, by its number. A batch and a replay start from the same two steps.

use bevy::prelude::*;

use crate::{
    dice::{Roller, split_mix},
    rules::{
        access::ask,
        agenda::{Limit, Mode, Run, TurnTask},
        arena::{Clock, Phase, TurnOrder},
        creature::{Changes, Pilot, Roster, Tally, read},
        drive,
    },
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
    world.resource_mut::<Changes>().touch_anyone();
    if !read::<Clock>(world, arena).is_realtime() && read::<TurnOrder>(world, arena).seats.is_empty() {
        drive::perform(world, arena, TurnTask::Start);
        let everyone = ask(world, arena, |fight| fight.bystanders().into_iter().map(|who| fight.id(who)).collect());
        drive::perform(world, arena, TurnTask::Join(everyone, false));
    }
}

/// Gives a staged fight its own dice and sets it going. It waits for [`drive::settle`].
pub fn begin(world: &mut World, arena: Entity, seed: u64, number: u64, max_rounds: u32) {
    // Mixing the seed first keeps the fights of neighbouring seeds apart.
    let mut stream = split_mix(&mut seed.clone()) ^ number;
    if let Some(mut dice) = world.get_mut::<Roller>(arena) {
        *dice = Roller::seeded(split_mix(&mut stream));
    }
    let (clock, order) = (read::<Clock>(world, arena), read::<TurnOrder>(world, arena));
    let limit = if clock.is_realtime() {
        Limit::Time(clock.time + Ticks(Ticks::ROUND.0 * u64::from(max_rounds)))
    } else {
        Limit::Reaching(order.round.max(1).saturating_add(max_rounds), None)
    };
    if !clock.is_realtime() && order.phase == Phase::Setup {
        drive::submit(world, arena, TurnTask::Roll);
    }
    drive::start(world, arena, Run::new(Mode::Everyone, limit, true));
}

/// Plays one staged fight to its end.
pub fn play_out(world: &mut World, arena: Entity, seed: u64, number: u64, max_rounds: u32) {
    begin(world, arena, seed, number, max_rounds);
    drive::settle(world, arena);
}
