use bevy::prelude::*;

use super::{Question, SaveCall, Stake};
use crate::{
    data::schema::Ability,
    rules::{ActiveEffect, Board, Chore, Fact},
    units::{Amount, CreatureId},
};

impl Board<'_, '_, '_> {
    pub fn concentrate(&mut self, who: Entity, label: String) {
        self.drop_concentration(who);
        self.autopilot.muster.calm = false;
        self.note(who, || Fact::Concentration { label: label.clone(), began: true });
        self.status_mut(who).concentration = Some(label);
    }

    /// Ends a concentration, and all that hangs on it.
    pub fn drop_concentration(&mut self, who: Entity) {
        if self.status(who).concentration.is_none() {
            return;
        }
        let label = self.status_mut(who).concentration.take().unwrap_or_default();
        self.note(who, || Fact::Concentration { label, began: false });
        self.end_sustained_by(self.id(who));
    }

    pub fn end_sustained_by(&mut self, id: CreatureId) {
        self.questions.0.retain(|question| question.who != id || question.call.stake != Stake::Concentration);
        for bearer in self.roster.entities() {
            self.end_effects(bearer, |effect| effect.concentration == Some(id));
        }
    }

    /// A spell is over once nothing is left of it, and no save against it is still open.
    pub fn review_concentration(&mut self, who: Entity) {
        let id = self.id(who);
        let is_held =
            |bearer: Entity| self.status(bearer).effects.iter().any(|effect| effect.concentration == Some(id));
        let is_open = |question: &Question| matches!(&question.call.stake, Stake::Parcel(parcel) if parcel.cause.concentrating() == Some(id));
        if self.status(who).concentration.is_some()
            && !self.roster.entities().any(is_held)
            && !self.questions.0.iter().any(is_open)
        {
            self.drop_concentration(who);
        }
    }

    /// Reviews the spells that these effects came from. What the game master hung on a label is left to them.
    pub fn review_spells(&mut self, ended: &[ActiveEffect]) {
        for caster in ended.iter().filter(|effect| effect.magical).filter_map(|effect| effect.concentration) {
            if let Some(caster) = self.entity(caster).filter(|caster| self.status(*caster).concentration.is_some()) {
                self.later(Chore::ReviewConcentration(caster));
            }
        }
    }

    /// `damage` is what came in before temporary HP.
    pub fn test_concentration(&mut self, who: Entity, damage: Amount) {
        if self.status(who).concentration.is_some() {
            let dc = (damage / 2).clamp(10, if self.rules.is_2024() { 30 } else { Amount::MAX }) as i32;
            self.call_for_save(
                who,
                SaveCall::new(Ability::Con, dc, "losing concentration", Stake::Concentration),
                default(),
            );
        }
    }
}
