//! What follows when a creature falls, dies or gets up, whatever the cause.

use bevy::prelude::*;

use super::{Activity, Board, Chore, DeathSaves, Fact, Life};
use crate::{
    data::schema::sparse,
    units::{Amount, Ticks},
};

sparse! {
    /// When a body leaves the board: its death animation plays, and then its lifespan runs.
    #[derive(Component, Copy)]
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

impl Board<'_, '_, '_> {
    pub(super) fn write_hp(&mut self, who: Entity, hp: Amount) {
        if let Some(health) = self.health_mut(who) {
            *health = health.with_current(hp);
        }
    }

    /// Makes life agree with HP after a correction, in either direction.
    pub fn follow_hp(&mut self, who: Entity) {
        let life = match (self.health(who).map(|health| health.current()), *self.life(who)) {
            (Some(0), Life::Alive) if self.identity(who).is_player() => Life::Unconscious,
            (Some(0), Life::Alive) => Life::Dead,
            (Some(0), unchanged) => unchanged,
            (Some(_) | None, _) => Life::Alive,
        };
        self.set_life(who, life);
    }

    /// Changes life outside the pipeline, and brings HP into line.
    pub fn set_life(&mut self, who: Entity, life: Life) {
        if *self.life(who) == life {
            return;
        }
        let hp = self.health(who).map_or(0, |health| health.current());
        self.write_hp(who, if life == Life::Alive { hp.max(1) } else { 0 });
        *self.life_mut(who) = life;
        let unliving = self.identity(who).is_unliving();
        self.note(who, || Fact::Life { life, unliving });
        self.life_changed(who, life);
    }

    pub(super) fn life_changed(&mut self, who: Entity, life: Life) {
        self.agenda.touch(who);
        if matches!(life, Life::Alive | Life::Stable) && *self.death_saves(who) != DeathSaves::default() {
            *self.death_saves_mut(who) = DeathSaves::default();
        }
        if life == Life::Alive {
            self.autopilot.muster.stale = true;
            if let Ok(mut remains) = self.remains.get_mut(who) {
                remains.dead_for = Ticks::ZERO;
            }
            return;
        }
        self.autopilot.muster.strike_off(who);
        self.tally_mut(who).fell = true;
        self.cancel_preparing(who);
        if self.status(who).concentration.is_some() {
            self.later(Chore::DropConcentration(who));
        }
        if self.arms(who).can_grapple() {
            self.later(Chore::LetGo(who));
        }
        if life == Life::Dead {
            self.lay_to_rest(who);
        } else {
            self.autopilot.muster.calm = false;
        }
    }

    fn lay_to_rest(&mut self, who: Entity) {
        if !self.status(who).effects.is_empty() {
            let ended = std::mem::take(&mut self.status_mut(who).effects);
            self.review_spells(&ended);
            self.fit_maxima(who);
        }
        self.forget_questions(who);
        if self.activity(who).regeneration_stopped {
            *self.activity_mut(who) = Activity::default();
        }
        self.age_remains(who, Ticks::ZERO);
    }

    pub(super) fn age_remains(&mut self, who: Entity, elapsed: Ticks) {
        let Ok(mut remains) = self.creatures.remains.get_mut(who) else { return };
        remains.dead_for = remains.dead_for + elapsed;
        // A simulation reuses its entities, and a body changes no result.
        if remains.time_left() == Some(Ticks::ZERO) && self.is_recording() && !self.agenda.removals.contains(&who) {
            self.note(who, || Fact::BodyRemoved);
            self.delete(&[who]);
        }
    }

    /// Takes creatures off the board once all that is queued has settled.
    pub fn delete(&mut self, doomed: &[Entity]) {
        for &who in doomed {
            self.drop_concentration(who);
            self.forget_questions(who);
        }
        self.withdraw(doomed);
        self.agenda.removals.extend(doomed);
    }

    fn forget_questions(&mut self, who: Entity) {
        if !self.questions.0.is_empty() {
            let id = self.id(who);
            self.questions.0.retain(|question| question.who != id);
        }
    }

    /// Temporary HP never stacks: the higher amount stands.
    pub fn grant_temp_hp(&mut self, who: Entity, offered: Amount) {
        let from = self.temp_hp(who).0;
        self.temp_hp_mut(who).0 = from.max(offered);
        self.agenda.touch(who);
        self.note(who, || Fact::TempHp { offered, from });
    }
}
