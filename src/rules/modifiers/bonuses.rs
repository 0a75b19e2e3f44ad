//! The bonuses that are made of several statistics.

use std::sync::Arc;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::scope::{Applied, MAX_NESTING, Scope};
use crate::{
    data::{
        lookup::Lookup,
        schema::{
            Ability, ActionDef, AttackRoll, FeatureDef, Modifier, Resistance, Senses, Stat, StatSet, THAT_TYPE, Uses,
        },
    },
    dice::Luck,
    rules::{
        agenda::{Bill, EffectTask, GoodsTask, Task},
        creature::{POOLS, flags},
        values::{Adjustment, Cause, Holding, Occasion, Term, Test, UserNumbers},
    },
    units::{Amount, Chance, Feet, Id, MAX_AMOUNT, Ratio, Ticks},
};

fn ticks_in(seconds: Ratio) -> Ticks {
    // Adding holds it to the limit of a time.
    Ticks::ZERO + Ticks((seconds.to_f64() * Ticks::SECOND.0 as f64).round() as u64)
}

impl Scope<'_> {
    /// Whatever slows or stops a creature does so in the air too.
    pub fn fly_speed(&self) -> Feet {
        let own = self.ratio(Stat::FlySpeed, self.fight.stats(self.me).fly_speed.0);
        Feet(if own > Ratio::ZERO { self.ratio(Stat::Speed, own).max(Ratio::ZERO) } else { Ratio::ZERO })
    }

    pub fn can_fly(&self) -> bool {
        self.fly_speed() > Feet::ZERO
            && self.fight.can_act(self.me)
            && !self.fight.effective(self.me).has_flag(flags::PRONE)
    }

    /// The best of the speeds that it can use.
    pub fn pace(&self) -> Feet {
        if self.can_fly() { self.speed().max(self.fly_speed()) } else { self.speed() }
    }

    /// The modifiers of sight read other statistics unmodified, since those may in turn ask who sees whom.
    fn for_sight(&self) -> Self {
        Self { nesting: self.nesting.max(MAX_NESTING - 1), ..*self }
    }

    /// How far the light that it carries reaches.
    #[inline]
    pub fn light(&self) -> Option<Feet> {
        self.for_sight()
            .adjustment(Stat::Light)
            .map(|light| Feet(light.ratio(Ratio::ZERO)))
            .filter(|reach| *reach > Feet::ZERO)
    }

    #[inline]
    pub fn senses(&self) -> Senses {
        let own = self.fight.stats(self.me).senses;
        if !self.is_modified(StatSet::of(&[Stat::Darkvision, Stat::Blindsight, Stat::Truesight])) {
            return own;
        }
        let range = |stat, base: Feet| Feet(self.for_sight().ratio(stat, base.0));
        Senses {
            darkvision: range(Stat::Darkvision, own.darkvision),
            blindsight: range(Stat::Blindsight, own.blindsight),
            truesight: range(Stat::Truesight, own.truesight),
        }
    }

    pub fn spell_attack(&self) -> i32 {
        let stats = self.fight.stats(self.me);
        stats.casting.attack.unwrap_or_else(|| stats.proficiency() + self.modifier(self.casting_ability()))
    }

    /// Before the modifiers of attack rolls.
    #[inline]
    pub fn base_to_hit(&self, roll: AttackRoll) -> i32 {
        match roll {
            AttackRoll::Bonus(bonus) => bonus,
            AttackRoll::Spell => self.spell_attack(),
            _ => self.fight.stats(self.me).proficiency() + self.modifier_for(Some(roll)),
        }
    }

    /// Before the modifiers of saves.
    pub fn base_save(&self, ability: Ability) -> i32 {
        let stats = self.fight.stats(self.me);
        let training = stats.saves[ability as usize]
            .map_or(0, |whole| whole - Ability::modifier(stats.abilities[ability as usize]));
        self.modifier(ability) + training
    }

    pub fn save_bonus(&self, ability: Ability) -> i32 {
        let occasion =
            Occasion { target: Some(self.fight.id(self.me)), test: Some(Test::Save(Some(ability))), ..default() };
        Scope::of(self.fight, self.me).during(&occasion).whole(Stat::Saves, self.base_save(ability))
    }

    /// The bonus to hit of an action, whatever it is aimed at.
    pub fn bonus_to_hit(&self, action: &ActionDef) -> Option<i32> {
        let occasion = Occasion { test: Some(Test::Attack), ..self.using(action) };
        Some(Scope::of(self.fight, self.me).during(&occasion).whole(Stat::Attack, self.base_to_hit(action.attack?)))
    }

    /// Its use of an action, before that is aimed at anyone.
    pub fn using(&self, action: &ActionDef) -> Occasion {
        let mut occasion = Occasion::of_action(self.fight.id(self.me), action);
        occasion.origin.features = features_of(self.fight.defs, action);
        occasion
    }

    /// One of an action's own numbers, as the modifiers of its user leave it.
    #[inline]
    fn for_action(&self, stat: Stat, action: &ActionDef, base: Ratio) -> Ratio {
        let changes_it = |modifiers: &[Modifier]| modifiers.iter().any(|modifier| modifier.of == stat);
        let mut properties = action.features.iter().filter_map(|id| self.fight.defs.get(|all| &all.features, *id));
        let has_its_own = changes_it(&action.modifiers) || properties.any(|own| changes_it(&own.modifiers));
        if !has_its_own && !self.is_modified(StatSet::of(&[stat])) {
            return base;
        }
        Scope::of(self.fight, self.me).during(&self.using(action)).ratio(stat, base).max(Ratio::ZERO)
    }

    pub fn range_of(&self, action: &ActionDef, stated: Feet) -> Feet {
        Feet(self.for_action(Stat::Range, action, stated.0))
    }

    pub fn targets_of(&self, action: &ActionDef, stated: u32) -> u32 {
        self.for_action(Stat::Targets, action, Ratio::whole(stated.into())).truncated().min(u32::MAX.into()) as u32
    }

    /// Its wind-up or its cooldown.
    #[inline]
    pub fn time_of(&self, stat: Stat, action: &ActionDef, stated: Ticks) -> Ticks {
        let has_rules = || !(action.modifiers.is_empty() && action.features.is_empty());
        if stated.is_zero() || !(has_rules() || self.is_modified(StatSet::of(&[stat]))) {
            return stated;
        }
        ticks_in(self.for_action(stat, action, Ratio::from_f64(stated.as_secs_f64())))
    }

    /// All that it has to pay. Modifiers change only what comes out of a pool.
    pub fn costs_of(&self, action: &ActionDef) -> impl Iterator<Item = (Id, Amount)> {
        action.cost.iter().map(move |(&what, &stated)| match POOLS.contains(&what) {
            true => (what, self.for_action(Stat::Cost, action, Ratio::whole(stated)).rounded_up()),
            false => (what, stated),
        })
    }

    /// Beyond the first, in an Attack action that begins with this.
    pub fn extra_attacks(&self, action: &ActionDef) -> usize {
        let usual = Ratio::whole(self.fight.arms(self.me).extra_attacks.into());
        self.for_action(Stat::ExtraAttacks, action, usual).truncated().min(100) as usize
    }

    /// How far a melee attack reaches.
    pub fn reach_of(&self, attack: &ActionDef) -> Option<Feet> {
        attack.melee_reach().map(|reach| if attack.long_range.is_some() { reach } else { self.range_of(attack, reach) })
    }

    /// How long something that it leaves lasts.
    pub fn duration(&self, stated: Ticks) -> Ticks {
        let Some(adjustment) = self.adjustment(Stat::Duration) else { return stated };
        ticks_in(adjustment.ratio(Ratio::from_f64(stated.as_secs_f64()))).max(Ticks(1))
    }

    /// What an action with this attack roll needs of it, should it leave the board before that is over.
    pub fn numbers(&self, roll: Option<AttackRoll>) -> Arc<UserNumbers> {
        Arc::new(UserNumbers {
            to_hit: roll.map_or(0, |roll| self.base_to_hit(roll)),
            modifier: self.modifier_for(roll),
            spell_dc: self.spell_dc(),
            level: self.fight.level(self.me),
        })
    }

    /// The same for an effect or a zone of this cause's.
    pub fn numbers_to_keep(&self, cause: &Cause) -> Option<Arc<UserNumbers>> {
        let is_there = self.user != Entity::PLACEHOLDER;
        if is_there { Some(Scope::of(self.fight, self.user).numbers(None)) } else { cause.numbers.clone() }
    }

    /// The numbers that its user left behind, if that is gone.
    #[inline]
    pub fn departed(&self) -> Option<&UserNumbers> {
        self.numbers.filter(|_| self.user == Entity::PLACEHOLDER)
    }

    pub fn initiative_bonus(&self) -> i32 {
        self.fight.initiative(self.me).bonus.unwrap_or_else(|| self.computed_initiative())
    }

    pub fn computed_initiative(&self) -> i32 {
        self.whole(Stat::Initiative, self.modifier(Ability::Dex))
    }

    /// The feet that it may still walk in this turn. Lairs and things stay where they are.
    pub fn movement_left(&self) -> Feet {
        let speed = if self.fight.identity(self.me).kind.holds_a_side() { self.pace() } else { Feet::ZERO };
        (Feet(self.ratio(Stat::Movement, speed.0)) - self.fight.economy(self.me).moved).max(Feet::ZERO)
    }

    /// What its modifiers add to a maximum with this base value.
    pub fn boost(&self, maximum: Stat, base: Amount) -> Amount {
        self.ratio(maximum, Ratio::whole(base)).truncated().max((maximum == Stat::MaxHp).into()).saturating_sub(base)
    }

    /// How often something with these uses can be done between rests.
    pub fn allowed(&self, uses: &Uses) -> u32 {
        let count = uses.count.saturating_mul(if uses.per_level { self.fight.level(self.me) } else { 1 });
        let more = uses.plus.as_ref().map_or(0, |plus| self.number(plus).truncated());
        (Amount::from(count) + more).clamp(0, MAX_AMOUNT) as u32
    }

    /// What each modifier of a statistic does to it, in order, from this base value.
    pub fn terms(&self, stat: Stat, base: Ratio) -> Vec<Term> {
        let (mut so_far, mut value) = (Adjustment::default(), base);
        let term = |applied: &Applied| {
            so_far = applied.adjust(so_far);
            let amount = so_far.ratio(base) - std::mem::replace(&mut value, so_far.ratio(base));
            (amount != Ratio::ZERO).then(|| Term { by: applied.holding.name().to_owned(), amount })
        };
        self.applying(stat).iter().filter_map(term).collect()
    }

    /// The resistances that modifiers are sure to give it against one type.
    pub fn lent_resistances(&self, damage_type: Option<Id>) -> SmallVec<[Resistance; 1]> {
        let applying = self.applying(Stat::DamageTaken);
        let sure = applying.iter().filter(|applied| applied.modifier.chance.is_none());
        sure.filter_map(|applied| applied.resistance(damage_type)).collect()
    }
}

impl Applied<'_> {
    /// Its entries, with `that_type` spelled out.
    pub fn resistances(&self) -> impl Iterator<Item = (Id, Resistance)> {
        let types = self.scope.holding.map_or(&[][..], |holding| &holding.types);
        self.modifier.resist.iter().flat_map(move |(name, how)| {
            let names = if *name == THAT_TYPE { types } else { std::slice::from_ref(name) };
            names.iter().map(|name| (*name, *how))
        })
    }

    /// Its entry for the type itself, else for a group of it.
    pub fn resistance(&self, damage_type: Option<Id>) -> Option<Resistance> {
        let resist = &self.modifier.resist;
        let remembered = resist.get(&THAT_TYPE).filter(|_| self.scope.covers(THAT_TYPE, damage_type)).copied();
        remembered
            .or_else(|| self.scope.fight.defs.closest(resist.iter().map(|(name, how)| (*name, *how)), damage_type))
    }

    /// Whether it works this time. One with no chance always does.
    pub fn happens(&self, test: impl FnOnce(Chance) -> bool) -> bool {
        self.modifier.chance.as_ref().is_none_or(|chance| test(Chance::new(self.scope.number(chance))))
    }

    pub fn luck(&self, so_far: Luck) -> Luck {
        let most =
            self.modifier.rerolled_dice.as_ref().map(|most| self.scope.number(most).truncated().clamp(1, 1000) as u32);
        let has_no_cap =
            (so_far.reroll > 0 && so_far.rerolled_dice.is_none()) || (self.modifier.reroll > 0 && most.is_none());
        Luck {
            reroll: so_far.reroll.max(self.modifier.reroll),
            rerolled_dice: so_far.rerolled_dice.max(most).filter(|_| !has_no_cap),
            lowest_face: so_far.lowest_face.max(self.modifier.lowest_face),
            explodes: so_far.explodes || self.modifier.explodes,
        }
    }

    /// What its working uses up.
    pub fn costs(&self) -> impl Iterator<Item = Task> + use<> {
        let (who, id) = (self.scope.fight.id(self.scope.me), self.holding.def.id);
        let once = self
            .modifier
            .once_a_turn
            .then(|| GoodsTask::Pay(Box::new(Bill { who, timer: id, once_a_turn: true, ..default() })).into());
        let charge = (self.modifier.spends_charge && self.holding.is_dose)
            .then(|| EffectTask::SpendCharge(who, id, self.holding.giver).into());
        once.into_iter().chain(charge)
    }
}

/// The rules that come with an action, if it has any.
#[inline(always)]
pub fn features_of(defs: Lookup, action: &ActionDef) -> Option<Arc<[Holding]>> {
    let has_own = !action.modifiers.is_empty() || !action.triggers.is_empty();
    if has_own || !action.features.is_empty() { Some(holdings_of(defs, action, has_own)) } else { None }
}

fn holdings_of(defs: Lookup, action: &ActionDef, has_own: bool) -> Arc<[Holding]> {
    let own = has_own.then(|| {
        let (modifiers, triggers) = (action.modifiers.clone(), action.triggers.clone());
        Arc::new(FeatureDef { id: action.id, name: action.title(), modifiers, triggers, ..default() })
    });
    action.features.iter().filter_map(|id| defs.get(|all| &all.features, *id)).chain(&own).map(Holding::of).collect()
}
