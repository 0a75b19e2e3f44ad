//! Hits a second through the plugin, from the message that sends one to the message that reports it.

use std::{hint::black_box, time::Instant};

use bevy::prelude::*;
use skirmish::{Arena, Combatant, Health, Hit, Resistance, Resistances, SkirmishAppExt, SkirmishPlugin, Step, Wave};

use crate::{Outcome, median};

const HITS_AN_UPDATE: usize = 2048;

/// Each arena has one target, so its hits wait for one another and a wave holds one hit an arena.
fn hits_a_second(arenas: usize, has_own_step: bool) -> f64 {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SkirmishPlugin));
    if has_own_step {
        app.add_step(Step::First, |mut wave: ResMut<Wave>| wave.hits_mut().for_each(|hit| _ = black_box(hit)));
    }
    let world = app.world_mut();
    let mut target = || {
        let arena = world.spawn(Arena::default()).id();
        world
            .spawn((
                Combatant::in_arena(arena),
                Health::new(1_000_000_000),
                Resistances::default().with("fire", Resistance::Resistant),
            ))
            .id()
    };
    let hits: Vec<_> = (0..arenas).map(|_| Hit::new(target(), 14).of_type("fire")).collect();
    let update = |_| {
        app.world_mut().write_message_batch(hits.iter().cycle().take(HITS_AN_UPDATE).cloned());
        let start = Instant::now();
        app.update();
        HITS_AN_UPDATE as f64 / start.elapsed().as_secs_f64()
    };
    median((0..200).map(update).collect())
}

pub fn run() -> Outcome {
    let (one, many) = (hits_a_second(1, false), hits_a_second(256, false));
    println!("  1 arena {one:.0} hits/s   256 arenas {many:.0} hits/s   {:.1}×", many / one);
    let stepped = hits_a_second(256, true);
    println!("  with a game's step before all others {stepped:.0} hits/s   {:.2}× the time", many / stepped);
    Ok(())
}
