use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::changes::outdate;
use crate::{
    data::schema::sparse,
    rules::values::Tags,
    units::{Amount, MAX_AMOUNT, Ticks, keywords},
};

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
    /// Whether a creature is up, down or gone. The rules write it: change [`Health`](crate::Health), or the field `life`, instead.
    #[derive(Component, Default)]
    #[component(on_insert = outdate)]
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

sparse! {
    /// When a body leaves the board: its death animation plays, and then its lifespan runs.
    #[derive(Component, Copy)]
    #[component(on_insert = outdate)]
    pub struct Remains {
        /// Unset, the body stays.
        pub lifespan: Option<Ticks>,
        pub animation: Ticks,
        /// The animation never ends by itself.
        pub endless: bool,
        /// Cuts the animation short.
        pub time_limit: Option<Ticks>,
        pub dead_for: Ticks,
    }
}

impl Remains {
    /// How long the body still has.
    pub fn time_left(&self) -> Option<Ticks> {
        let animation = [(!self.endless).then_some(self.animation), self.time_limit].into_iter().flatten().min()?;
        Some(animation + self.lifespan? - self.dead_for)
    }
}

keywords! {
    #[derive(Default)]
    HitResponse "reaction" {
        #[default]
        None = "none",
        Hit = "hit",
        Death = "death",
    }
}

sparse! {
    #[derive(Component, Copy)]
    pub struct LastHit {
        pub reaction: HitResponse,
        pub tags: Tags,
    }
}

keywords! {
    /// The layers that can prevent damage.
    Prevented "layer" {
        Invulnerability = "invulnerability",
        Block = "block",
        Defense = "defense",
        Armor = "armor",
        Wards = "wards",
        Reflection = "reflection",
        Resistance = "resistance",
        TempHp = "temp_hp",
        LastStand = "last_stand",
    }
}

sparse! {
    /// What a creature has done and suffered since combat began.
    #[derive(Component, Copy)]
    pub struct Tally {
        /// Damage as it reached temporary HP and HP.
        pub dealt: Amount,
        pub taken: Amount,
        pub healed: Amount,
        /// Whether it has been at 0 HP.
        pub fell: bool,
        /// By [`Prevented`].
        pub prevented: [Amount; 9],
    }
}

impl Tally {
    pub fn prevent(&mut self, layer: Prevented, amount: Amount) {
        let sum = &mut self.prevented[layer as usize];
        *sum = sum.saturating_add(amount.max(0));
    }
}
