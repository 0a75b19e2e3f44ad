use bevy::prelude::*;

use crate::{
    data::schema::Rest,
    rules::{Activity, Board, Event, Fact, Life, MANA, STAMINA, Stock, TempHp, flags},
    units::{MAX_AMOUNT, Ticks},
};

impl Board<'_, '_, '_> {
    /// Everyone rests, except the dead and the dying. What would have run out meanwhile ends, without its ticks.
    pub fn rest(&mut self, rest: Rest) {
        self.record(|_| Event::Rested(rest));
        let length = Ticks(Ticks::HOUR.0 * if rest == Rest::Long { 8 } else { 1 });
        for who in self.roster.entities() {
            if *self.life(who) == Life::Unconscious {
                self.note(who, || Fact::TooHurtToRest);
            } else if !self.is_dead(who) {
                self.rest_shortly(who, length);
                if rest == Rest::Long {
                    self.sleep(who);
                }
            }
        }
    }

    fn rest_shortly(&mut self, who: Entity, length: Ticks) {
        self.end_effects(who, |effect| effect.until.is_some() || effect.remaining.is_some_and(|left| left <= length));
        for effect in &mut self.status_mut(who).effects {
            effect.remaining = effect.remaining.map(|left| left - length);
        }
        *self.activity_mut(who) = Activity::default();
        *self.economy_mut(who) = default();
        self.shift_holding(who, STAMINA, MAX_AMOUNT);
        let back: Vec<_> = self
            .repertoire(who)
            .iter()
            .filter(|action| action.uses.as_ref().is_some_and(|uses| uses.rest == Rest::Short))
            .map(|action| action.timer())
            .collect();
        let pact_magic = self.identity(who).class.is_some_and(|class| class.as_str() == "warlock");
        let reserves = self.reserves_mut(who);
        reserves.spent.retain(|timer, _| !back.contains(timer));
        reserves.recharging.clear();
        reserves.legendary_actions.refill();
        reserves.slots.iter_mut().filter(|_| pact_magic).for_each(Stock::refill);
    }

    fn sleep(&mut self, who: Entity) {
        self.drop_concentration(who);
        *self.temp_hp_mut(who) = TempHp(0);
        self.shift_holding(who, MANA, MAX_AMOUNT);
        let reserves = self.reserves_mut(who);
        reserves.spent.clear();
        reserves.legendary_resistances.refill();
        reserves.slots.iter_mut().for_each(Stock::refill);
        for effect in self.status_mut(who).effects.iter_mut().filter(|effect| effect.def.id == flags::EXHAUSTION) {
            effect.strength = effect.strength.saturating_sub(1);
        }
        self.end_effects(who, |effect| effect.def.id == flags::EXHAUSTION && effect.strength == 0);
        self.fit_maxima(who);
        self.write_hp(who, MAX_AMOUNT);
        self.follow_hp(who);
    }
}
