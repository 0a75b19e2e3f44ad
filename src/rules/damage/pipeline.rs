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
    steps::{DamagePipeline, Step},
    wave::Wave,
};

/// The reaction, the journal and triggers.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Conclusion;

/// The systems of one call of [`add_step`]: the step that they follow, and how many were added there before.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Added(Step, usize);

#[derive(Resource, Default)]
struct AddedSoFar([usize; Step::VARIANTS.len()]);

/// Adds systems between `after` and the next step, behind those that were added there before.
pub fn add_step<M>(app: &mut App, after: Step, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) {
    let count = &mut app.world_mut().get_resource_or_init::<AddedSoFar>().into_inner().0[after as usize];
    let earlier = std::mem::replace(count, *count + 1);
    let mut set = Added(after, earlier).after(after).before(Conclusion);
    if let Some(last) = earlier.checked_sub(1) {
        set = set.after(Added(after, last));
    }
    if let Some(next) = Step::VARIANTS.get(after as usize + 1) {
        set = set.before(*next);
    }
    app.configure_sets(DamagePipeline, set).add_systems(DamagePipeline, systems.in_set(Added(after, earlier)));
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

/// Whether another crate has added a step.
pub fn is_extended(world: &World) -> bool {
    systems_in(world) != world.resource::<BuiltInSystems>().0
}
