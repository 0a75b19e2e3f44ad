use bevy::prelude::*;

use crate::rules::{Board, Fact, Life};

impl Board<'_, '_, '_> {
    /// Whether a death save is still due in its turn. A creature that regenerates from 0 HP makes none.
    pub fn owes_death_save(&self, who: Entity) -> bool {
        *self.life(who) == Life::Unconscious
            && !self.economy(who).action
            && !self.stats(who).regeneration.as_ref().is_some_and(|regeneration| regeneration.from_zero)
    }

    pub fn roll_due_death_save(&mut self, who: Entity) {
        if self.owes_death_save(who) {
            self.death_save(who, None);
        }
    }

    pub fn death_save(&mut self, who: Entity, face: Option<u32>) {
        let roll = self.roll_d20(who, 0, default(), face);
        self.economy_mut(who).action = roll.natural != 20;
        let count = self.death_saves_mut(who);
        match roll.natural {
            20 => {}
            1 => count.failures = count.failures.saturating_add(2).min(3),
            _ if roll.total >= 10 => count.successes = count.successes.saturating_add(1),
            _ => count.failures = count.failures.saturating_add(1),
        }
        let (count, natural) = (*count, roll.natural);
        self.note(who, || Fact::DeathSave { roll, count });
        if natural == 20 {
            self.set_life(who, Life::Alive);
        } else {
            self.follow_death_saves(who);
        }
    }

    /// Three failures kill, and three successes make stable.
    pub fn follow_death_saves(&mut self, who: Entity) {
        let count = *self.death_saves(who);
        if self.life(who).is_down() && count.failures >= 3 {
            self.set_life(who, Life::Dead);
        } else if self.life(who).is_down() && count.successes >= 3 {
            self.set_life(who, Life::Stable);
        }
    }
}
