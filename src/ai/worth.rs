//! What an outcome can be expected to bring.

use std::ops::AddAssign;

use bevy::prelude::default;

use crate::units::Id;

/// Average damage of this share of a creature's HP never fells it, and of this share always does.
const HOPELESS: f64 = 0.6;
pub const OVERKILL: f64 = 1.3;

/// What can be expected of something, with its chance counted in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worth {
    /// In HP of the creature that it is aimed at.
    pub damage: f64,
    /// The chance that any of that damage comes.
    pub lands: f64,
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
        self.lands += more.lands - self.lands * more.lands;
        (self.other, self.once) = (self.other + more.other, self.once + more.once);
    }
}

impl Worth {
    pub fn times(self, share: f64) -> Self {
        let [damage, healing, other, once] = [self.damage, self.healing, self.other, self.once].map(|own| own * share);
        Self { damage, healing, other, once, lands: self.lands * share.min(1.0), ..self }
    }

    /// The damage of so many tries, with the rest of one.
    pub fn blows(self, count: usize) -> Self {
        let misses: f64 = std::iter::repeat_n(1.0 - self.lands, count).product();
        Self { damage: self.damage * count as f64, lands: 1.0 - misses, ..self }
    }

    pub fn damage(damage: f64) -> Self {
        Self { damage, lands: 1.0, ..default() }
    }

    /// The damage, if any comes.
    pub fn dealt(&self) -> f64 {
        if self.lands > 0.0 { self.damage / self.lands } else { 0.0 }
    }

    /// The same if no more damage than this can be dealt.
    pub fn up_to(self, most: f64) -> Self {
        Self { damage: self.damage.min(self.lands * most), ..self }
    }

    /// The chance that it fells a creature with these HP. Dice fall to either side of their average.
    pub fn fells(&self, hp: f64) -> f64 {
        self.lands * ((self.dealt() / hp.max(1.0) - HOPELESS) / (OVERKILL - HOPELESS)).clamp(0.0, 1.0)
    }

    pub fn other(other: f64) -> Self {
        Self { other, ..default() }
    }
}
