//! Temporary HP, HP, and the life that follows from them.

use bevy::prelude::*;

use super::{Hit, Prevented, Step, Tags, Tally, Wave};
use crate::{
    data::schema::Ability,
    rules::{Board, Fights, Life, MassiveDamage, Note, TempHp, flags},
    units::Amount,
};

pub(super) fn absorb(mut wave: ResMut<Wave>, mut temporary: Query<&mut TempHp>, mut tallies: Query<&mut Tally>) {
    for hit in wave.at(Step::TempHp) {
        if let Ok(mut temp_hp) = temporary.get_mut(hit.target)
            && temp_hp.0 > 0
        {
            hit.absorbed = hit.total().clamp(0, temp_hp.0);
            temp_hp.0 -= hit.absorbed;
            if let Ok(mut tally) = tallies.get_mut(hit.target) {
                tally.prevent(Prevented::TempHp, hit.absorbed);
            }
        }
    }
}

/// Changes HP, and makes the transitions that follow: falling, dying and waking.
pub(super) fn change_hp(mut wave: ResMut<Wave>, fights: Fights) {
    let mut boards = fights.open();
    for hit in wave.at(Step::Health) {
        let creatures = &mut boards.creatures;
        let mut total = hit.total();
        if total < 0 && creatures.status(hit.target).has(flags::NO_HEALING) {
            total = 0;
        }
        (hit.summed, hit.has_landed) = (Some(total), true);
        let Some(health) = creatures.health_mut(hit.target) else { continue };
        *health = health.with_current(hit.rescued.unwrap_or(health.current() - (total - hit.absorbed)));
        hit.hp_after = health.current();
        if (hit.hp_after == 0 || hit.life_before != Life::Alive)
            && let Some(mut board) = boards.enter(hit.arena)
        {
            hit.life_after = board.life_after(hit);
            hit.tags |= Tags::FATAL.when(hit.life_after == Life::Dead);
            *board.life_mut(hit.target) = hit.life_after;
        }
    }
}

impl Board<'_, '_, '_> {
    fn life_after(&mut self, hit: &mut Hit) -> Life {
        if hit.hp_after > 0 {
            return Life::Alive;
        }
        if hit.total() <= 0 {
            return hit.life_before;
        }
        let who = hit.target;
        let Some(health) = self.health(who) else { return hit.life_before };
        if hit.hp_before > 0 && self.withstands_by_fortitude(hit) {
            hit.hp_after = 1;
            self.write_hp(who, 1);
            return Life::Alive;
        }
        let player = self.identity(who).is_player();
        if !player && self.stats(who).regeneration.as_ref().is_some_and(|regeneration| regeneration.from_zero) {
            let is_stopped = self.activity(who).regeneration_stopped || self.stops_regeneration(hit);
            return if is_stopped { Life::Dead } else { Life::Unconscious };
        }
        if !player && hit.life_before == Life::Alive {
            return Life::Dead;
        }
        if self.is_massive(hit, health.max(), self.rules.massive_damage) {
            hit.note(|| Note::Massive);
            return Life::Dead;
        }
        if hit.life_before == Life::Alive {
            return Life::Unconscious;
        }
        let saves = self.death_saves_mut(who);
        saves.failures = saves.failures.saturating_add(1 + u8::from(hit.tags.has(Tags::CRITICAL))).min(3);
        hit.note(|| Note::FailedDeathSaves(*saves));
        if saves.failures >= 3 { Life::Dead } else { Life::Unconscious }
    }

    /// The `con_save` rule is not settled here: its save is a chore, because a player may have to be asked.
    fn is_massive(&self, hit: &Hit, max_hp: Amount, rule: MassiveDamage) -> bool {
        match rule {
            MassiveDamage::Off | MassiveDamage::ConSave => false,
            MassiveDamage::Overflow => hit.total() - hit.absorbed - hit.hp_before >= max_hp,
            MassiveDamage::SingleHit => hit.total() >= max_hp,
        }
    }

    fn withstands_by_fortitude(&mut self, hit: &mut Hit) -> bool {
        let radiant =
            |part: &super::Part| part.amount > 0 && part.damage_type.is_some_and(|name| name.as_str() == "radiant");
        if !self.stats(hit.target).has_feat("undead_fortitude")
            || hit.tags.has(Tags::CRITICAL)
            || hit.parts.iter().any(radiant)
        {
            return false;
        }
        let dc = (5 + hit.total()) as i32;
        let roll = self.roll_save(hit.target, Ability::Con, default(), None);
        let passed = roll.total >= dc;
        hit.note(|| Note::Fortitude { roll, dc });
        passed
    }
}
