use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::roster::Combatant;
use crate::units::{Amount, MAX_AMOUNT};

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
