//! What a test can ask of a creature: its states and its numbers.

use bevy::prelude::*;

use super::{
    evaluate::{seconds, truth, whole},
    scope::Scope,
};
use crate::{
    data::schema::{Ability, Challenge, Measure, SkillName, State},
    rules::{
        creature::{Health, Life, flags},
        map,
    },
    units::{Amount, CreatureId, MAX_AMOUNT, Ratio},
};

impl Scope<'_> {
    /// Someone who is not there is further off than any range.
    pub(super) fn distance(&self, one: Entity, other: Entity) -> Ratio {
        if one == Entity::PLACEHOLDER || other == Entity::PLACEHOLDER {
            whole(MAX_AMOUNT)
        } else {
            map::gap(self.fight, one, other).0
        }
    }

    /// The stated bonus, or else the ability's modifier.
    pub fn skill_bonus(&self, skill: SkillName) -> i32 {
        self.fight.stats(self.me).skills.get(&skill).copied().unwrap_or_else(|| self.modifier(skill.ability()))
    }

    pub fn is(&self, who: Entity, state: State) -> bool {
        let fight = self.fight;
        who != Entity::PLACEHOLDER
            && match state {
                State::Ally => who != self.me && fight.are_friends(who, self.me),
                State::Foe => !fight.are_friends(who, self.me),
                State::Other => who != self.me,
                State::Present => true,
                State::Player => fight.identity(who).is_player(),
                State::Conscious => {
                    let is_out =
                        [flags::UNCONSCIOUS, flags::ASLEEP].iter().any(|flag| fight.effective(who).has_flag(*flag));
                    *fight.life(who) == Life::Alive && !is_out
                }
                State::Able => fight.can_act(who),
                State::Down => fight.life(who).is_down(),
                State::Dead => fight.is_dead(who),
                State::Bloodied => fight.health(who).is_some_and(|health| 2 * health.current() <= health.max()),
                State::Surprised => fight.initiative(who).surprised,
                State::Unready => {
                    let seat = |who: Option<CreatureId>| fight.order.seat(who?);
                    fight.order.round == 1 && seat(Some(fight.id(who))) > seat(fight.order.turn)
                }
                State::Held => [flags::GRAPPLED, flags::ENCLOSED]
                    .into_iter()
                    .any(|flag| fight.givers_of(who, flag).any(|holder| holder == self.me)),
                State::Marked => super::noticing::marked_by(fight, self.me, who).is_some(),
                State::Concentrating => fight.status(who).concentration.is_some(),
                State::Blocking => fight.activity(who).is_guarding,
                State::Preparing => fight.activity(who).preparing.is_some(),
                State::Reachable => who == self.me || map::is_exposed(fight, self.me, who),
                State::Legendary => fight.reserves(who).legendary_actions.max > 0,
                State::Acting => fight.holder() == Some(who),
            }
    }

    pub(super) fn measure(&self, who: Entity, measure: Measure) -> Ratio {
        let (fight, own) = (self.fight, Self { me: who, ..*self });
        let ability = || Ability::ALL[measure as usize % 6];
        match measure {
            Measure::Distance => self.distance(self.me, who),
            Measure::SpellDc if let Some(numbers) = self.departed().filter(|_| who == self.user) => {
                whole(numbers.spell_dc)
            }
            Measure::Level if let Some(numbers) = self.departed().filter(|_| who == self.user) => whole(numbers.level),
            // Someone who is not there has no numbers, not even those of a commoner.
            _ if who == Entity::PLACEHOLDER && measure != Measure::WindUp => Ratio::ZERO,
            Measure::Str | Measure::Dex | Measure::Con | Measure::Int | Measure::Wis | Measure::Cha => {
                whole(own.score(ability()))
            }
            Measure::StrMod
            | Measure::DexMod
            | Measure::ConMod
            | Measure::IntMod
            | Measure::WisMod
            | Measure::ChaMod => whole(own.modifier(ability())),
            Measure::Hp => whole(fight.health(who).map_or(0, Health::current)),
            Measure::MaxHp => whole(fight.health(who).map_or(0, Health::max)),
            Measure::TempHp => whole(fight.temp_hp(who).0),
            Measure::Ac => whole(own.armor_class()),
            Measure::Angle | Measure::Aspect => {
                let (viewer, other) = if measure == Measure::Angle { (self.me, who) } else { (who, self.me) };
                let own = fight.position(viewer);
                let is_apart = own.spot != fight.spot(other);
                let turn =
                    if is_apart { own.facing.turn_to(own.spot.bearing(fight.spot(other))).to_f64() } else { 0.0 };
                Ratio::from_f64(turn.abs())
            }
            Measure::Poise => whole(fight.pools(who).poise.current()),
            Measure::WindUp => super::noticing::noticed(fight, self.me, who)
                .map_or(whole(MAX_AMOUNT), |preparing| seconds(preparing.remaining)),
            Measure::Recovery => seconds(fight.activity(who).recovery),
            Measure::Threat => whole(fight.activity(self.me).threat.get(&fight.id(who)).copied().unwrap_or(0)),
            Measure::BaseAc => whole(fight.stats(who).ac),
            Measure::Cr => {
                let cr = fight.identity(who).cr.filter(|_| fight.stats(who).level.is_none());
                cr.map_or_else(|| whole(fight.level(who)), Challenge::ratio)
            }
            Measure::Alertness => whole(10 + own.skill_bonus(SkillName::Perception)),
            Measure::Speed => own.speed().0,
            // What it walked in its last turn stays on record until its next.
            Measure::Moved if fight.holder().is_some_and(|holder| holder != who) && !fight.clock.is_realtime() => {
                Ratio::ZERO
            }
            Measure::Moved => (fight.economy(who).moved - fight.economy(who).forgone).0.max(Ratio::ZERO),
            Measure::Movement => own.movement_left().0,
            Measure::Reach => fight.effective(who).reach.unwrap_or_default().0,
            Measure::Size => whole(fight.identity(who).size as Amount),
            Measure::Level => whole(fight.level(who)),
            Measure::Proficiency => whole(fight.stats(who).proficiency()),
            Measure::SpellDc => whole(own.spell_dc()),
            Measure::SpellMod => whole(own.modifier(own.casting_ability())),
            Measure::Stamina => whole(fight.pools(who).stamina.current()),
            Measure::MaxStamina => whole(fight.pools(who).stamina.max()),
            Measure::Mana => whole(fight.pools(who).mana.current()),
            Measure::MaxMana => whole(fight.pools(who).mana.max()),
            Measure::FlySpeed => own.fly_speed().0,
            Measure::Actions => truth(!fight.economy(who).action),
            Measure::Reactions => truth(
                fight.can_act(who)
                    && !fight.economy(who).reaction
                    && !fight.effective(who).has_flag(flags::NO_REACTIONS),
            ),
            Measure::Height => fight.position(who).z.0,
            Measure::Darkvision => own.senses().darkvision.0,
            Measure::Blindsight => own.senses().blindsight.0,
            Measure::Truesight => own.senses().truesight.0,
        }
    }
}
