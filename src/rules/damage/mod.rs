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
use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
pub use guard::{Block, Defense, Guard};
pub use hit::{Hit, Part, Parts};
pub use last_stand::LastStand;
pub use react::{HitHandlers, LastHit, Prevented, Reaction, Tally};
pub use resist::{Reflection, Resistances};
pub use tags::Tags;
pub use wave::{Wave, take_wave};

use super::private_schedule;

/// The schedule that resolves one [`Wave`] of hits. Add a step of your own to it, ordered against [`Step`].
///
/// It runs on one thread, and two systems with no order between them that touch the same data are an error.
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

pub(super) fn plugin(app: &mut App) {
    use Step::*;
    let steps =
        (First, Roll, Veto, Invulnerability, Block, Defense, Armor, Resist, Scale, TempHp, LastStand, Health, Last);
    app.init_resource::<Wave>()
        .add_schedule(private_schedule(DamagePipeline))
        .configure_sets(DamagePipeline, steps.chain())
        .add_systems(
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
                react::conclude.after(Last),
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
