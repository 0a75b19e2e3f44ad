use bevy::prelude::*;

use super::{SaveCall, Stake};
use crate::{
    defs::Ability,
    rules::{Board, Fact},
    units::Amount,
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
        let id = self.id(who);
        self.questions.0.retain(|question| question.who != id || question.call.stake != Stake::Concentration);
        for bearer in self.roster.entities() {
            self.end_effects(bearer, |effect| effect.concentration == Some(id));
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
