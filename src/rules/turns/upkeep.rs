//! What happens to a creature as its own turn opens and closes.

use bevy::prelude::*;

use crate::{
    data::schema::{Activation, sparse},
    rules::{Board, Fact, Hit, Life, SaveCall, Stake, Trace},
    units::{CreatureId, Feet, Id},
};

sparse! {
    /// What a creature has used of its turn. It binds the autopilot, not the game master.
    #[derive(Component)]
    pub struct Economy {
        pub action: bool,
        pub bonus: bool,
        pub reaction: bool,
        pub free: bool,
        pub moved: Feet,
        /// The attacks of its action that are still to come, the next one last.
        pub owed: Vec<Id>,
        pub sneak_attacked: bool,
        /// It has cast a spell with a slot.
        pub cast: bool,
        /// Whom its last melee weapon attack hit, and whether critically, until a smite follows.
        pub opening: Option<(CreatureId, bool)>,
    }
}

impl Economy {
    pub fn has_spent(&self, activation: Activation) -> bool {
        match activation {
            Activation::Action | Activation::Lair => self.action,
            Activation::Bonus => self.bonus,
            Activation::Reaction => self.reaction,
            Activation::Free => self.free,
            Activation::AfterHit => self.opening.is_none(),
            Activation::Legendary(_) => false,
        }
    }

    pub fn spend(&mut self, activation: Activation) {
        match activation {
            Activation::Action | Activation::Lair => self.action = true,
            Activation::Bonus => self.bonus = true,
            Activation::Reaction => self.reaction = true,
            Activation::Free => self.free = true,
            Activation::AfterHit | Activation::Legendary(_) => {}
        }
    }
}

impl Board<'_, '_, '_> {
    #[inline(always)]
    pub(super) fn refresh_economy(&mut self, who: Entity) {
        if *self.economy(who) != Economy::default() {
            *self.economy_mut(who) = Economy::default();
        }
    }

    pub fn open_turn_of(&mut self, who: Entity) {
        if self.is_dead(who) {
            return;
        }
        self.refresh_economy(who);
        let reserves = self.reserves(who);
        if reserves.legendary_actions.left < reserves.legendary_actions.max {
            self.reserves_mut(who).legendary_actions.refill();
        }
        for (action, needs) in self.reserves(who).recharging.clone() {
            let face = self.dice.die(6);
            if face >= needs {
                self.reserves_mut(who).recharging.remove(&action);
            }
            self.note(who, || Fact::Recharge { action, face, needs });
        }
        self.regenerate(who);
    }

    pub fn close_turn_of(&mut self, who: Entity) {
        let saves = self.status(who).effects.iter().filter_map(|effect| {
            let (ability, dc) = effect.save_ends?;
            let call = SaveCall::new(ability, dc, effect.name(), Stake::Effect(effect.def.id, effect.source));
            Some(SaveCall { magical: effect.magical, ..call })
        });
        for call in saves.collect::<Vec<_>>() {
            self.call_for_save(who, call, default());
        }
    }

    fn regenerate(&mut self, who: Entity) {
        let Some((hp, from_zero)) = self.stats(who).regeneration.as_ref().map(|own| (own.hp, own.from_zero)) else {
            return;
        };
        let Some(health) = self.health(who) else { return };
        if self.activity(who).regeneration_stopped {
            self.activity_mut(who).regeneration_stopped = false;
            self.note(who, || Fact::RegenerationStopped);
            if health.current() == 0 && from_zero {
                self.set_life(who, Life::Dead);
            }
        } else if health.current() < health.max() && (from_zero || health.current() > 0) {
            let trace =
                self.is_recording().then(|| Box::new(Trace { cause: Some("Regeneration".into()), ..default() }));
            self.send(Hit { trace, ..Hit::healing(who, hp) });
        }
    }
}
