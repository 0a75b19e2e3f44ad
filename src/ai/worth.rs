//! What an outcome can be expected to bring.

use std::ops::AddAssign;

use bevy::prelude::default;

use crate::units::Id;

/// What can be expected of something, with its chance counted in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worth {
    /// In HP of the creature that it is aimed at.
    pub damage: f64,
    pub healing: f64,
    /// All else that it does to that creature.
    pub other: f64,
    /// What it does once, however many it is aimed at.
    pub once: f64,
    /// The effect that most of `other` comes from.
    pub effect: Option<Id>,
}

impl AddAssign for Worth {
    fn add_assign(&mut self, more: Self) {
        self.effect =
            if more.other.abs() > self.other.abs() { more.effect.or(self.effect) } else { self.effect.or(more.effect) };
        (self.damage, self.healing) = (self.damage + more.damage, self.healing + more.healing);
        (self.other, self.once) = (self.other + more.other, self.once + more.once);
    }
}

impl Worth {
    pub fn times(self, share: f64) -> Self {
        let [damage, healing, other, once] = [self.damage, self.healing, self.other, self.once].map(|own| own * share);
        Self { damage, healing, other, once, ..self }
    }

    pub fn other(other: f64) -> Self {
        Self { other, ..default() }
    }
}
