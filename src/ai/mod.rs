//! The autopilot: one way of choosing, and a driver for each clock. It queues the tasks that a person's commands do.

mod advance;
mod advice;
mod aiming;
mod appraise;
mod choice;
mod choose;
mod concentration;
mod fighter;
mod flight;
mod footing;
mod hazard;
mod known;
mod moves;
mod nearest;
mod options;
mod plan;
mod planner;
mod presence;
mod priorities;
mod rating;
mod realtime;
mod sides;
mod style;
mod subdual;
mod survey;
mod tactician;
mod targeting;
mod turn;
mod walking;
mod weighing;
mod worth;

use bevy::prelude::*;
use known::KnownMoves;
use planner::Planner;

use crate::{
    rules::{
        access::{ByRow, Resolvers},
        agenda::{Limit, Mode, Run, Subject, TimeTask},
        creature::{Equipped, Intent, SideIndex},
        modifiers::{self, Derive},
    },
    units::Ticks,
};

pub use advice::{Motive, Suggestion, suggest, trace};
pub use known::share_moves;
pub use moves::Moves;
pub use priorities::Passed;
pub use rating::is_harmful;
pub use sides::index_sides;

pub fn plugin(app: &mut App) {
    app.register_required_components::<Equipped, KnownMoves>()
        .add_systems(Derive, known::forget_moves.after(modifiers::derive))
        .add_systems(Subject::Autopilot, decide);
}

/// Makes the next decision of each arena's run, or ends the run.
fn decide(
    mut resolvers: Resolvers,
    mut indices: ByRow<&'static mut SideIndex>,
    known: Query<&KnownMoves>,
    mut intents: Query<&mut Intent>,
) {
    let mut indices = indices.open();
    resolvers.each(Subject::Autopilot, |resolver| {
        let fight = resolver.fight;
        if resolver.agenda.take_decision()
            && let Some(run) = resolver.agenda.run
            && let Some(sides) = indices.get_mut(fight.arena)
        {
            if sides.stale && (run.to_the_finish || matches!(run.mode, Mode::Everyone | Mode::Assisting)) {
                index_sides(fight, sides);
            }
            let planner = Planner { fight, sides };
            resolver.agenda.note_time(fight.clock.time);
            resolver.agenda.run = match run.limit {
                _ if run.to_the_finish && sides.is_decided() => None,
                Limit::Time(end) if fight.clock.time < end => {
                    let idle = match run.mode {
                        Mode::Waiting => Ticks::ZERO,
                        mode => planner.play_tick(resolver, &known, &mut intents, mode),
                    };
                    resolver.agenda.finally(TimeTask::Tick);
                    Some(Run { idle, ..run })
                }
                _ => planner.play_turn(resolver, &known, run),
            };
        }
        false
    });
}
