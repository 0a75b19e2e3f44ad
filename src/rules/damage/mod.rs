//! The one pipeline that every hit takes, a file a step.

mod admit;
mod armor;
mod guard;
mod hit;
mod hit_points;
mod last_stand;
mod modifiers;
mod react;
mod resist;
mod roll;
mod tags;
mod wave;

pub use armor::Armor;
use bevy::{
    ecs::{schedule::ScheduleLabel, system::ScheduleSystem},
    prelude::*,
};
pub use guard::{Block, Defense, Guard};
pub use hit::{Hit, Part, Parts};
pub use last_stand::LastStand;
pub use react::{HitHandlers, HitResponse, LastHit, Prevented, Tally};
pub use resist::{Reflection, Resistances};
pub use tags::Tags;
pub use wave::{Wave, take_wave};

use super::private_schedule;

/// The schedule that resolves one [`Wave`] of hits. [`add_step`](crate::SkirmishAppExt::add_step) adds a step of your own.
///
/// You can also add a system yourself, after one [`Step`] and before the next. The schedule runs on one thread, and
/// two systems with no order between them that touch the same data are an error at the app's first update.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct DamagePipeline;

/// The steps of the [`DamagePipeline`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Step {
    /// Empty, for steps that come before all others.
    First,
    /// The multiplier, a critical, then a saving throw's halving.
    Roll,
    /// Friendly fire and other global modifiers may cancel the hit.
    Veto,
    /// Damage to the invulnerable becomes 0.
    Invulnerability,
    /// A block that has the chance, the angle and the stamina.
    Block,
    /// The same with no angle.
    Defense,
    /// The ratio, then the flat amount.
    Armor,
    /// Wards, reflection and resistances, part by part.
    Resist,
    /// The parts are summed and scaled.
    Scale,
    /// Temporary HP absorbs what it can.
    TempHp,
    /// A charge turns a fatal hit aside.
    LastStand,
    /// HP changes, and life follows.
    Health,
    /// Empty, for steps that look at the result. The reaction, the journal and triggers come after it.
    Last,
}

impl Step {
    const ALL: [Self; 13] = {
        use Step::*;
        [First, Roll, Veto, Invulnerability, Block, Defense, Armor, Resist, Scale, TempHp, LastStand, Health, Last]
    };
}

/// The reaction, the journal and triggers.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Conclusion;

/// The systems of one call of [`add_step`]: the step that they follow, and how many were added there before.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Added(Step, usize);

#[derive(Resource, Default)]
struct AddedSoFar([usize; Step::ALL.len()]);

/// Adds systems between `after` and the next step, behind those that were added there before.
pub fn add_step<M>(app: &mut App, after: Step, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) {
    let count = &mut app.world_mut().get_resource_or_init::<AddedSoFar>().into_inner().0[after as usize];
    let earlier = std::mem::replace(count, *count + 1);
    let mut set = Added(after, earlier).after(after).before(Conclusion);
    if let Some(last) = earlier.checked_sub(1) {
        set = set.after(Added(after, last));
    }
    if let Some(next) = Step::ALL.get(after as usize + 1) {
        set = set.before(*next);
    }
    app.configure_sets(DamagePipeline, set).add_systems(DamagePipeline, systems.in_set(Added(after, earlier)));
}

pub(super) fn plugin(app: &mut App) {
    use Step::*;
    app.init_resource::<Wave>().add_schedule(private_schedule(DamagePipeline));
    for pair in Step::ALL.windows(2) {
        app.configure_sets(DamagePipeline, pair[0].before(pair[1]));
    }
    app.configure_sets(DamagePipeline, Conclusion.after(Last)).add_systems(
        DamagePipeline,
        (
            admit::admit.before(First),
            roll::roll.in_set(Roll),
            modifiers::friendly_fire.in_set(Veto),
            modifiers::invulnerability.in_set(Invulnerability),
            guard::block.in_set(Block),
            guard::defend.in_set(Defense),
            armor::armor.in_set(Armor),
            resist::resist.in_set(Resist),
            modifiers::scale.in_set(Scale),
            hit_points::absorb.in_set(TempHp),
            last_stand::last_stand.in_set(LastStand),
            hit_points::change_hp.in_set(Health),
            react::conclude.in_set(Conclusion),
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

/// A set of [`Step`]s.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Steps(u16);

impl Steps {
    const NONE: Self = Self(0);
    const ALL: Self = Self(u16::MAX);

    fn of(step: Step, wanted: bool) -> Self {
        Self(u16::from(wanted) << step as u16)
    }

    /// Without those that come before `first`.
    fn starting_at(self, first: Step) -> Self {
        Self(self.0 & (u16::MAX << first as u16))
    }

    fn has(self, step: Step) -> bool {
        self.0 & Self::of(step, true).0 != 0
    }
}

impl std::ops::BitOr for Steps {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
