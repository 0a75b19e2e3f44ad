use bevy::ecs::schedule::ScheduleLabel;

use bevy::prelude::*;

/// The schedule that resolves one [`Wave`](crate::Wave) of hits. [`add_step`](crate::SkirmishAppExt::add_step) adds a step of your own.
///
/// You can also add a system yourself, after one [`Step`] and before the next. The schedule runs on one thread, and
/// two systems with no order between them that touch the same data are an error at the app's first update.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct DamagePipeline;

/// The steps of the [`DamagePipeline`], in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::VariantArray)]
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

/// A set of [`Step`]s.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steps(u16);

bitflags::bitflags! {
    impl Steps: u16 { const _ = !0; }
}

impl Steps {
    #[inline]
    pub fn of(step: Step, wanted: bool) -> Self {
        Self(u16::from(wanted) << step as u16)
    }

    /// Without those that come before `first`.
    #[inline]
    pub fn starting_at(self, first: Step) -> Self {
        Self(self.0 & (u16::MAX << first as u16))
    }

    #[inline]
    pub fn has(self, step: Step) -> bool {
        self.intersects(Self::of(step, true))
    }
}
