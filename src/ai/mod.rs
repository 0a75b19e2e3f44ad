//! The autopilot: one way of choosing, and a driver for each clock. It queues the tasks that a person's commands do.

mod choose;
mod known;
mod moves;
mod nearest;
mod realtime;
mod sides;
mod targeting;
mod turn;
mod walking;

use bevy::prelude::*;
use choose::Planner;
use known::KnownMoves;

use crate::rules::{
    access::Resolvers,
    agenda::{Limit, Mode, Subject, TimeTask},
    creature::{Combatant, Intent, SideIndex},
    modifiers::{self, Derive},
};
pub use known::share_moves;
pub use moves::{Moves, is_harmful};
pub use sides::index_sides;

pub fn plugin(app: &mut App) {
    app.register_required_components::<Combatant, KnownMoves>()
        .add_systems(Derive, known::forget_moves.after(modifiers::derive))
        .add_systems(Subject::Autopilot, decide);
}

/// Makes the next decision of each arena's run, or ends the run.
fn decide(
    mut resolvers: Resolvers,
    mut indices: Query<&mut SideIndex>,
    known: Query<&KnownMoves>,
    mut intents: Query<&mut Intent>,
) {
    resolvers.each(Subject::Autopilot, |resolver| {
        let fight = resolver.fight;
        if resolver.agenda.take_decision()
            && let Some(run) = resolver.agenda.run
            && let Ok(sides) = indices.get_mut(fight.arena).map(Mut::into_inner)
        {
            if sides.stale && (run.to_the_finish || matches!(run.mode, Mode::Everyone | Mode::Assisting)) {
                index_sides(fight, sides);
            }
            let planner = Planner { fight, sides };
            resolver.agenda.run = match run.limit {
                _ if run.to_the_finish && sides.is_decided() => None,
                Limit::Time(end) if fight.clock.time < end => {
                    if run.mode != Mode::Waiting {
                        planner.play_tick(resolver, &known, &mut intents, run.mode);
                    }
                    resolver.agenda.finally(TimeTask::Tick);
                    Some(run)
                }
                _ => planner.play_turn(resolver, &known, run),
            };
        }
        false
    });
}
