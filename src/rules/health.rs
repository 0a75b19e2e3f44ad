use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Combatant;
use crate::{
    data::schema::sparse,
    units::{Amount, MAX_AMOUNT, keywords},
};

/// Hit points, always within `0..=max`. A combatant without it takes turns but no damage.
///
/// Writing it is a correction, not a hit: it skips the pipeline, and [`Life`] follows it by the next update.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[require(Combatant)]
#[serde(from = "(Amount, Amount)", into = "(Amount, Amount)")]
pub struct Health {
    current: Amount,
    max: Amount,
}

impl Health {
    /// Full health. The maximum is at least 1.
    pub fn new(max: Amount) -> Self {
        let max = max.clamp(1, MAX_AMOUNT);
        Self { current: max, max }
    }

    /// The same maximum with this much left.
    #[inline]
    pub fn with_current(self, current: Amount) -> Self {
        Self { current: current.clamp(0, self.max), ..self }
    }

    /// A new maximum. Full health stays full; other HP stays as it is, if it fits.
    pub fn with_max(self, max: Amount) -> Self {
        if self.current == self.max { Self::new(max) } else { Self::new(max).with_current(self.current) }
    }

    /// The hit points that are left.
    pub fn current(&self) -> Amount {
        self.current
    }

    /// The maximum.
    pub fn max(&self) -> Amount {
        self.max
    }
}

impl From<(Amount, Amount)> for Health {
    fn from((current, max): (Amount, Amount)) -> Self {
        Self::new(max).with_current(current)
    }
}

impl From<Health> for (Amount, Amount) {
    fn from(health: Health) -> Self {
        (health.current, health.max)
    }
}

/// Temporary hit points. They absorb damage first, never stack, and healing does not restore them.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TempHp(pub(crate) Amount);

impl TempHp {
    /// This many, and at least 0.
    pub fn new(amount: Amount) -> Self {
        Self(amount.clamp(0, MAX_AMOUNT))
    }

    /// How many are left.
    pub fn current(&self) -> Amount {
        self.0
    }
}

keywords! {
    /// Whether a creature is up, down or gone. The rules write it: change [`Health`], or the field `life`, instead.
    #[derive(Component, Default)]
    #[non_exhaustive]
    Life "state of life" {
        /// Above 0 HP, or with no HP to lose.
        #[default]
        Alive = "alive",
        /// At 0 HP and dying.
        Unconscious = "unconscious",
        /// At 0 HP and no longer dying.
        Stable = "stable",
        /// Dead. It keeps its row and is skipped.
        Dead = "dead",
    }
}

impl Life {
    /// At 0 HP and not dead.
    pub(crate) fn is_down(self) -> bool {
        matches!(self, Self::Unconscious | Self::Stable)
    }
}

sparse! {
    #[derive(Component, Copy)]
    pub struct DeathSaves {
        pub successes: u8,
        pub failures: u8,
    }
}
