//! What 5e adds: d20 tests, dying, concentration and rests.

mod attack;
mod concentration;
mod dying;
mod rest;
mod save;

pub use attack::{CRITICAL_FACE, meets_armor};
use bevy::prelude::*;
pub use save::{Consequence, Question, Questions, SaveCall, SaveTerms, Stake};

use super::{Board, D20, flags};
use crate::{data::schema::sparse, units::Id};

sparse! {
    /// A reason for advantage, and one for disadvantage. Together they cancel.
    #[derive(Copy)]
    pub struct Edge {
        pub advantage: Option<Id>,
        pub disadvantage: Option<Id>,
    }
}

impl Edge {
    /// As the game master asked.
    pub fn called(advantage: bool, disadvantage: bool) -> Self {
        let reason = Id::known("called");
        Self { advantage: advantage.then_some(reason), disadvantage: disadvantage.then_some(reason) }
    }

    fn or(self, advantage: Option<Id>, disadvantage: Option<Id>) -> Self {
        Self { advantage: self.advantage.or(advantage), disadvantage: self.disadvantage.or(disadvantage) }
    }
}

fn reason(name: &'static str, holds: bool) -> Option<Id> {
    holds.then_some(Id::known(name))
}

impl Board<'_, '_, '_> {
    /// An attack roll or a saving throw. A real die's `face` replaces the throw, advantage and all.
    #[inline]
    fn roll_d20(&mut self, who: Entity, bonus: i32, mut edge: Edge, face: Option<u32>) -> D20 {
        let status = self.creatures.status(who);
        let exhaustion = if status.is_plain() { 0 } else { status.exhaustion().min(6) as i32 };
        let bonus = bonus - if self.rules.is_2024() { 2 * exhaustion } else { 0 };
        if exhaustion >= 3 && !self.rules.is_2024() {
            edge = edge.or(None, Some(flags::EXHAUSTION));
        }
        let mut natural = face.unwrap_or_else(|| self.dice.die(20));
        let mut faces = smallvec::SmallVec::from_buf_and_len([natural, 0], 1);
        if face.is_none() && edge.advantage.is_some() != edge.disadvantage.is_some() {
            let second = self.dice.die(20);
            faces.push(second);
            natural = if edge.advantage.is_some() { natural.max(second) } else { natural.min(second) };
        }
        let extra_dice = status.effects.iter().filter_map(|effect| effect.def.roll_dice.as_ref());
        let extra =
            extra_dice.map(|dice| self.dice.total(dice, false)).sum::<i64>().clamp(-1_000_000, 1_000_000) as i32;
        let total = natural as i32 + bonus + extra;
        D20 { faces, natural, bonus, extra, total, advantage: edge.advantage, disadvantage: edge.disadvantage }
    }
}
