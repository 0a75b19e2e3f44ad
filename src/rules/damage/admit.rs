//! Looks at each target once, so that a step costs nothing for the hits that it would leave alone.

use bevy::prelude::*;

use super::{Hit, Part, Step, Steps, Tags, Wave};
use crate::{
    dice::{Dice, Throw},
    rules::{Amendment, Board, Fights, Layer, Life, Note, RolledPart},
    units::{Chance, Ratio},
};

pub(super) fn admit(mut wave: ResMut<Wave>, fights: Fights) {
    let (mut boards, wave) = (fights.open(), &mut *wave);
    wave.steps = Steps::NONE;
    for hit in &mut wave.hits {
        hit.void = !boards.enter(hit.arena).is_some_and(|mut board| board.admit(hit));
        wave.steps = wave.steps | hit.steps;
    }
}

impl Board<'_, '_, '_> {
    /// Returns whether there is anyone for the hit to land on.
    #[inline(always)]
    fn admit(&mut self, hit: &mut Hit) -> bool {
        let who = hit.target;
        let life = *self.life(who);
        let Some(health) = self.health(who).filter(|_| life != Life::Dead) else { return false };
        let (affected, layers) = (!self.status(who).is_plain(), self.layers(who));
        let resists = !self.resistances(who).entries.is_empty();
        let has_temp_hp = self.temp_hp(who).0 > 0;
        let reacts = layers.handlers
            || (!self.autopilot.muster.calm
                && (self.activity(who).preparing.is_some() || self.stats(who).regeneration.is_some()));

        (hit.life_before, hit.life_after) = (life, life);
        (hit.hp_before, hit.hp_after) = (health.current(), health.current());
        hit.affected = affected || reacts || self.agenda.is_extended;
        if self.is_recording() {
            self.open_trace(hit);
        }
        let is_altered = hit.multiplier != Ratio::ONE || hit.crit_chance != Chance::NEVER || hit.halvings > 0;
        // Another crate's step may change any of this on the way, so with one of those nothing is skipped.
        let wanted = if hit.affected {
            Steps::ALL
        } else {
            Steps::of(Step::Roll, is_altered || hit.parts.iter().any(|part| part.amount < 0))
                | Steps::of(Step::Veto, !self.rules.friendly_fire)
                | Steps::of(Step::Block, layers.block)
                | Steps::of(Step::Defense, layers.defense)
                | Steps::of(Step::Armor, layers.armor)
                | Steps::of(Step::Resist, resists || layers.reflection)
                | Steps::of(Step::TempHp, has_temp_hp)
                | Steps::of(Step::LastStand, layers.last_stand)
                | Steps::of(Step::Health, true)
        };
        let is_scaled = self.rules.damage_scale != Ratio::ONE || self.agenda.is_extended;
        hit.steps = (wanted | Steps::of(Step::Scale, is_scaled)).starting_at(hit.enters_at)
            | Steps::of(Step::Scale, hit.late_halvings > 0);
        if hit.tags.has(Tags::CANCELLED) {
            hit.steps = Steps::NONE;
        }
        true
    }

    /// What a journal needs: undo's list of who was touched, the amounts as given, and any late reactions.
    fn open_trace(&mut self, hit: &mut Hit) {
        self.agenda.touch(hit.target);
        self.agenda.touch(hit.source.unwrap_or(hit.target));
        if hit.trace.as_ref().is_none_or(|trace| trace.rolls.is_empty()) {
            let as_given = |part: &Part| RolledPart {
                throw: Throw { dice: Dice::flat(part.amount), faces: Vec::new(), total: part.amount },
                damage_type: part.damage_type,
                shown: None,
            };
            hit.trace.get_or_insert_default().rolls = hit.parts.iter().map(as_given).collect();
        }
        for amendment in self.journal.amendments_to(self.id(hit.target), false) {
            if amendment == Amendment::Halve {
                hit.late_halvings = hit.late_halvings.saturating_add(1);
            } else {
                let from = hit.total();
                hit.note(|| Note::Changed { by: Layer::Late(amendment), from, to: 0 });
                hit.cancel();
            }
        }
    }
}
