//! The 5e requests: saves, dying, concentration and rests.

use bevy::prelude::*;

use super::{Session, acting::require_d20, reply::Done};
use crate::{
    data::schema::{Ability, Rest},
    rules::{Edge, Life, SaveCall, SaveTerms, Stake, Status},
    session::fields::clean,
    units::{CreatureId, Id},
};

impl Session {
    pub(super) fn saving_throw(
        &mut self,
        ids: &[CreatureId],
        (ability, dc): (Ability, i32),
        (adv, dis): (bool, bool),
        face: Option<u32>,
    ) -> Done {
        let targets = self.creatures(ids)?.into_iter().map(|who| self.living(who)).collect::<Result<Vec<_>, _>>()?;
        face.map(require_d20).transpose()?;
        let call = SaveCall { edge: Edge::called(adv, dis), ..SaveCall::new(ability, dc, "", Stake::Nothing) };
        self.on_board(|board| {
            targets
                .into_iter()
                .for_each(|who| board.call_for_save(who, call.clone(), face.map_or(SaveTerms::Roll, SaveTerms::Face)))
        });
        Ok(())
    }

    fn dying(&self, id: CreatureId) -> Result<Entity, super::Refusal> {
        let who = self.creature(id)?;
        match *self.of::<Life>(who) {
            Life::Unconscious => Ok(who),
            life => self.refuse_about(who, |name| format!("{name} is {life}, not dying.")),
        }
    }

    pub(super) fn death_save(&mut self, id: CreatureId, face: Option<u32>) -> Done {
        let who = self.dying(id)?;
        face.map(require_d20).transpose()?;
        self.on_board(|board| board.death_save(who, face));
        Ok(())
    }

    pub(super) fn stabilize(&mut self, id: CreatureId) -> Done {
        let who = self.dying(id)?;
        self.on_board(|board| board.set_life(who, Life::Stable));
        Ok(())
    }

    pub(super) fn concentrate(&mut self, id: CreatureId, label: Option<&str>) -> Done {
        let who = self.creature(id)?;
        match label.map(clean) {
            None if self.of::<Status>(who).concentration.is_none() => {
                return self.refuse_about(who, |name| format!("{name} is not concentrating."));
            }
            None => self.on_board(|board| board.drop_concentration(who)),
            Some(_) if !self.ask(|board| board.can_act(who)) => {
                return self.refuse_about(who, |name| format!("{name} is incapacitated, and cannot concentrate."));
            }
            Some(label) => {
                label.parse::<Id>()?;
                self.on_board(|board| board.concentrate(who, label));
            }
        }
        Ok(())
    }

    pub(super) fn legendary_resistance(&mut self, id: CreatureId) -> Done {
        let who = self.living(self.creature(id)?)?;
        if self.on_board(|board| board.resist_legendarily(who)) {
            self.confide("The last step held no failed save of its own, so nothing was taken back.")
        } else {
            self.refuse_about(who, |name| format!("{name} has no legendary resistance left."))
        }
    }

    pub(super) fn answer_save(&mut self, id: CreatureId, face: Option<u32>) -> Done {
        let who = self.creature(id)?;
        face.map(require_d20).transpose()?;
        if self.on_board(|board| board.answer(who, face.map_or(SaveTerms::Throw, SaveTerms::Face))) {
            return Ok(());
        }
        if self.ask(|board| board.order.turn == Some(id) && board.owes_death_save(who)) {
            return self.death_save(id, face);
        }
        self.refuse_about(who, |name| format!("{name} has not been asked for a save."))
    }

    pub(super) fn rest(&mut self, rest: Rest) -> Done {
        self.on_board(|board| board.rest(rest));
        Ok(())
    }
}
