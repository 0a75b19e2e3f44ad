//! What damage and healing come to for one creature, with what its fall or its return would mean.

use super::Weighing;
use crate::{
    ai::{fighter::Fighter, rating::USUAL_HIT, survey::A_DEATH, worth::Worth},
    data::schema::Activation,
    rules::creature::{ActiveEffect, Life, flags},
};

/// Of two blows that would both fell a foe, the harder is the surer.
const TIE_BREAK: f64 = 0.01;

/// A foe with less than this share of another's threat can be left for later.
const NUISANCE: f64 = 0.25;

impl Weighing<'_, '_> {
    /// The whole worth, apart from what happens once.
    pub fn total(&self, worth: &Worth, target: &Fighter) -> f64 {
        let taken = worth.dealt().min(target.hp);
        let lost = worth.lands * taken;
        if target.price < 0.0 && worth.damage > 0.0 {
            // Any damage brings it back into the fight.
            return -1.5 * target.moves.threat.max(self.survey.me.threat);
        } else if !target.is_friend {
            let is_sustaining = worth.damage > 0.0 && self.holds_a_spell(target);
            let broken = if is_sustaining { self.disruption(target, lost) } else { 0.0 };
            // However few HP it has left, it would take someone a blow, and deal its own until then.
            let (blow, is_active) = (self.survey.me.moves.strike / USUAL_HIT, f64::from(!target.can_wait));
            let blow = if NUISANCE * self.survey.worst_threat > target.threat { 0.5 * blow } else { blow };
            let felled = (self.survey.style.finishing(target.price) * taken.max(blow)).max(is_active * target.threat)
                + TIE_BREAK * worth.dealt()
                + if self.survey.foes.len() == 1 { target.threat * target.clout + self.relief() } else { 0.0 };
            // It has to die some time, so what that costs only makes others come first, unless that is a friend's life.
            let felled = felled + target.wake.max(if target.wake < -A_DEATH / 2.0 { -2.0 } else { -0.8 } * felled);
            return target.price * (lost - worth.healing)
                + worth.fells(target.hp) * (felled - target.price * taken)
                + broken
                + worth.other;
        }
        let healed = worth.healing.min(target.max_hp - target.hp).max(0.0);
        let healing = match healed {
            0.0 => 0.0,
            // The fallen have their turns back, and are out of the reach of death.
            _ if target.is_down => {
                let is_in_vain = self.survey.would_fall_again(self.fight, target, healed);
                let (turns, rescue) =
                    (4.0 + 1.2 * self.survey.style.healers * target.moves.threat, self.rescue(target));
                let stays_out = |dose: &ActiveEffect| flags::any_incapacitates(&dose.def.flags);
                let turns = if self.fight.status(target.who).effects.iter().any(stays_out) { 0.0 } else { turns };
                let is_urgent = self.fight.death_saves(target.who).failures > 0;
                // A word costs so little that it is always worth the try.
                let hope = match self.action.activation() {
                    _ if !is_in_vain => 1.0,
                    Activation::Action if self.action.targets <= Some(1) => 0.15,
                    _ => 0.85,
                };
                0.5 * healed * target.price + hope * turns + if is_urgent { rescue } else { hope * rescue }
            }
            _ if target.hp < 1.3 * target.danger
                && !self.survey.would_fall_again(self.fight, target, target.hp + healed) =>
            {
                healed * target.price
            }
            _ => 0.35 * healed * target.price,
        };
        let harm = match worth.damage {
            ..=0.0 => 0.0,
            _ if target.is_down => A_DEATH,
            damage if damage >= 0.6 * target.hp => (2.5 * lost + 10.0) * target.price + 4.0 * target.threat,
            // Players resent it more than monsters do.
            _ if self.fight.identity(target.who).is_player() => 2.5 * lost * target.price,
            _ => 1.5 * lost * target.price,
        };
        healing - harm + worth.other
    }

    /// What the end of the fight is worth to the fallen. Another healer is then free to tend them.
    fn relief(&self) -> f64 {
        let has_a_healer = self.survey.friends.iter().skip(1).any(|friend| !friend.is_down && friend.moves.heals);
        let fallen = self.survey.friends.iter().filter(|friend| friend.is_down);
        fallen.map(|friend| friend.moves.threat + if has_a_healer { self.rescue(friend) } else { 0.0 }).sum()
    }

    /// False too for a spell that lies only on the fallen.
    fn holds_a_spell(&self, caster: &Fighter) -> bool {
        let (fight, id) = (self.fight, Some(self.fight.id(caster.who)));
        let is_under_it = |one: &&Fighter| fight.status(one.who).effects.iter().any(|dose| dose.concentration == id);
        let is_spent = || {
            let mut bearers = self.survey.everyone().filter(is_under_it).peekable();
            bearers.peek().is_some()
                && bearers.all(|one| one.is_down)
                && fight.zones.0.iter().all(|zone| zone.concentration != id)
        };
        fight.status(caster.who).concentration.is_some() && !is_spent()
    }

    /// The worth of the saves that so much damage would have a foe make for its spell.
    fn disruption(&self, caster: &Fighter, lost: f64) -> f64 {
        let saves = self.strikes().max(1);
        let holds = 1.0 - (0.2 + lost / f64::from(saves) / 50.0).min(0.8);
        let breaks = 1.0 - std::iter::repeat_n(holds, saves.min(8) as usize).product::<f64>();
        breaks * (self.survey.style.disrupts * caster.threat * caster.clout + self.held_by_spell_of(caster))
    }

    /// What its side would get done if this caster's spell kept none of them from acting.
    pub(super) fn held_by_spell_of(&self, caster: &Fighter) -> f64 {
        let (fight, caster) = (self.fight, Some(self.fight.id(caster.who)));
        let is_held = |one: &&Fighter| {
            !fight.can_act(one.who) && fight.status(one.who).effects.iter().any(|dose| dose.concentration == caster)
        };
        let freed: f64 = self.survey.friends.iter().filter(is_held).map(|one| one.moves.threat).sum();
        freed * self.survey.horizon.min(2.0)
    }

    /// The worth of ending its death saves.
    pub(super) fn rescue(&self, target: &Fighter) -> f64 {
        match self.fight.death_saves(target.who).failures {
            _ if *self.fight.life(target.who) != Life::Unconscious => 0.0,
            0 => 6.0,
            1 => 12.0,
            _ => 80.0,
        }
    }
}
