//! Puts the steps in order, with those of other crates.

use bevy::{ecs::system::ScheduleSystem, prelude::*};
use strum::VariantArray;

use super::{
    admit::admit,
    armor::armor,
    conclude::conclude,
    global::{friendly_fire, invulnerability, scale},
    guard::{block, defend},
    hit_points::{absorb, change_hp, would_drop},
    last_stand::last_stand,
    resist::resist,
    roll::roll,
    steps::{DamagePipeline, Step, Steps},
    wave::Wave,
};

/// The reaction, the journal and triggers.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Conclusion;

/// The systems of one call of [`add_step`]: the step that they follow, and how many were added there before.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Added(Step, usize);

#[derive(Resource, Default)]
struct AddedSoFar {
    /// By the step that they follow.
    calls: [usize; Step::VARIANTS.len()],
    systems: usize,
}

/// Adds systems between `after` and the next step, behind those that were added there before.
pub fn add_step<M>(app: &mut App, after: Step, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) {
    let count = &mut app.world_mut().get_resource_or_init::<AddedSoFar>().into_inner().calls[after as usize];
    let earlier = std::mem::replace(count, *count + 1);
    let mut set = Added(after, earlier).after(after).before(Conclusion);
    if let Some(last) = earlier.checked_sub(1) {
        set = set.after(Added(after, last));
    }
    if let Some(next) = Step::VARIANTS.get(after as usize + 1) {
        set = set.before(*next);
    }
    let before = systems_in(app.world());
    app.configure_sets(DamagePipeline, set).add_systems(DamagePipeline, systems.in_set(Added(after, earlier)));
    let more = systems_in(app.world()) - before;
    app.world_mut().resource_mut::<AddedSoFar>().systems += more;
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Wave>();
    for pair in Step::VARIANTS.windows(2) {
        app.configure_sets(DamagePipeline, pair[0].before(pair[1]));
    }
    app.configure_sets(DamagePipeline, Conclusion.after(Step::Last)).add_systems(
        DamagePipeline,
        (
            admit.before(Step::First),
            roll.in_set(Step::Roll),
            friendly_fire.in_set(Step::Veto),
            invulnerability.in_set(Step::Invulnerability),
            block.in_set(Step::Block),
            defend.in_set(Step::Defense),
            armor.in_set(Step::Armor),
            resist.in_set(Step::Resist),
            scale.in_set(Step::Scale),
            absorb.in_set(Step::TempHp),
            last_stand.in_set(Step::LastStand),
            (would_drop, change_hp).chain().in_set(Step::Health),
            conclude.in_set(Conclusion),
        ),
    );
    let built_in = BuiltInSystems(systems_in(app.world()));
    app.insert_resource(built_in);
}

#[derive(Resource)]
struct BuiltInSystems(usize);

fn systems_in(world: &World) -> usize {
    world.resource::<Schedules>().get(DamagePipeline).map_or(0, Schedule::systems_len)
}

/// The built-in steps that come after one of another crate's, which may change anything that they read.
pub fn exposed_steps(world: &World) -> Steps {
    let added = world.get_resource::<AddedSoFar>();
    if systems_in(world) != world.resource::<BuiltInSystems>().0 + added.map_or(0, |added| added.systems) {
        // Systems that were put in the schedule directly could be anywhere.
        return Steps::all();
    }
    let first = added.and_then(|added| added.calls.iter().position(|calls| *calls > 0));
    first.and_then(|first| Step::VARIANTS.get(first + 1)).map_or(Steps::empty(), |next| Steps::all().starting_at(*next))
}
