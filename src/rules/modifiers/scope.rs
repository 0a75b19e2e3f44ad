//! Whose numbers are asked for, and which modifiers apply to them.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    data::schema::{Ability, AttackRoll, Expr, FeatureDef, Modifier, Stage, Stat, StatSet},
    dice::Dice,
    rules::{
        access::Fight,
        map,
        values::{Adjustment, Cause, Holding, Occasion, Origin, UserNumbers},
    },
    units::{Chance, Feet, Ratio},
};

/// Past this, a statistic that a modifier asks for is read without modifiers, since they may go round in a circle.
pub(super) const MAX_NESTING: u8 = 2;

/// Who and what the words of an expression mean.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub fight: &'a Fight<'a>,
    pub me: Entity,
    pub it: Entity,
    /// With no occasion, `target` is `it`. This keeps it while a count or a pick tries others as `it`.
    pub target: Option<Entity>,
    /// Whose `mod` and `level` an amount adds.
    pub user: Entity,
    pub attack: Option<AttackRoll>,
    pub slot: u32,
    pub holding: Option<&'a Holding>,
    pub occasion: Option<&'a Occasion>,
    pub numbers: Option<&'a UserNumbers>,
    pub nesting: u8,
}

/// A modifier that works now.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub modifier: &'a Modifier,
    pub holding: &'a Holding,
    pub scope: Scope<'a>,
}

pub type Applying<'a> = SmallVec<[Applied<'a>; 2]>;

impl Applied<'_> {
    /// What it adds, apart from dice.
    pub fn flat(&self) -> Ratio {
        self.modifier.add.as_ref().map_or(Ratio::ZERO, |add| match &add.amount.plus {
            Some(plus) if !self.scope.throws(plus.node()) => {
                Ratio::whole(add.amount.dice.modifier()) + self.scope.number(plus)
            }
            _ => Ratio::whole(self.scope.dice(&add.amount).modifier()),
        })
    }

    /// The dice that it adds, with its flat amount.
    pub fn dice(&self) -> Option<Dice> {
        self.modifier.add.as_ref().map(|add| self.scope.dice(&add.amount))
    }

    pub fn adjust(&self, so_far: Adjustment) -> Adjustment {
        let number = |expr: &Option<Expr>| expr.as_ref().map(|expr| self.scope.number(expr));
        Adjustment {
            add: so_far.add + self.flat(),
            times: so_far.times * number(&self.modifier.times).unwrap_or(Ratio::ONE),
            at_least: so_far.at_least.max(number(&self.modifier.at_least)),
            at_most: so_far.at_most.into_iter().chain(number(&self.modifier.at_most)).min(),
        }
    }

    fn strength(&self) -> impl PartialOrd {
        let (added, Adjustment { times, at_least, at_most, .. }) =
            (self.dice().map_or(0.0, |dice| dice.average().abs()), self.adjust(default()));
        (added, (times.to_f64() - 1.0).abs(), at_least, at_most.map(std::cmp::Reverse), self.holding.stacks)
    }
}

/// The features that a creature has for the moment, besides its own: those of its action, and of the zones that it is
/// in. A zone's outline is looked at only if its rules are `wanted`.
#[inline]
pub fn passing_holdings<'a>(
    fight: &'a Fight<'a>,
    who: Entity,
    occasion: Option<&'a Occasion>,
    wanted: impl Fn(&FeatureDef) -> bool,
    mut visit: impl FnMut(&'a Holding),
) {
    if let Some(Occasion { origin: Origin { features: Some(features), .. }, source, .. }) = occasion
        && *source == Some(fight.id(who))
    {
        features.iter().for_each(&mut visit);
    }
    // Entering is news only to the zone that is entered, which comes with the occasion.
    let is_entering = || occasion.is_some_and(|occasion| matches!(occasion.stage, Stage::Entered | Stage::Left));
    for zone in &fight.zones.0 {
        if wanted(&zone.holding.def) && !is_entering() && map::zone_has(fight, zone, who) {
            visit(&zone.holding);
        }
    }
}

fn modifies(feature: &FeatureDef, stats: StatSet) -> bool {
    feature.modifiers.iter().any(|modifier| stats.has(modifier.of))
}

/// The charges that a feature has left, if it is a dose that has any.
pub fn charges_left(fight: &Fight, owner: Entity, holding: &Holding) -> Option<u32> {
    holding.is_dose.then(|| fight.status(owner).dose(holding.def.id, holding.giver)?.charges).flatten()
}

impl<'a> Scope<'a> {
    #[inline(always)]
    pub fn of(fight: &'a Fight<'a>, me: Entity) -> Self {
        Self {
            fight,
            me,
            it: me,
            target: None,
            user: me,
            attack: None,
            slot: 0,
            holding: None,
            occasion: None,
            numbers: None,
            nesting: 0,
        }
    }

    /// For the outcomes of an action, a trigger or a tick. `live` is its occasion as it now stands.
    #[inline(always)]
    pub fn of_cause(fight: &'a Fight<'a>, cause: &'a Cause, live: Option<&'a Occasion>) -> Self {
        let (user, prompt) = (fight.anyone(cause.user), cause.prompt.as_deref());
        Self {
            user,
            attack: cause.attack,
            slot: cause.slot,
            target: cause.kept_target.map(|id| fight.anyone(id)),
            numbers: cause.numbers.as_deref(),
            holding: prompt.and_then(|prompt| prompt.holding.as_ref()),
            occasion: live.or(prompt.and_then(|prompt| prompt.occasion.as_ref())),
            ..Self::of(fight, prompt.filter(|_| !cause.is_delegated).map_or(user, |prompt| fight.anyone(prompt.owner)))
        }
    }

    /// Keeps what `target` means now, for when `it` becomes someone else.
    pub fn keeping_target(self) -> Self {
        Self { target: self.target.or(Some(self.it)), ..self }
    }

    #[inline(always)]
    pub fn during(self, occasion: &'a Occasion) -> Self {
        Self { occasion: Some(occasion), ..self }
    }

    #[inline(always)]
    pub fn with(self, holding: &'a Holding) -> Self {
        Self { holding: Some(holding), ..self }
    }

    #[inline(always)]
    pub fn about(self, it: Entity) -> Self {
        Self { it, ..self }
    }

    /// Whether [`Self::is_modified`] may hold for anyone, which spares looking them up.
    #[inline(always)]
    pub fn may_modify(fight: &Fight, stats: StatSet, origin: &Origin) -> bool {
        (fight.listeners.modified | fight.listeners.auras).intersects(stats) || origin.features.is_some()
    }

    /// Whether any modifier might change one of these for `me`. It is all that a plain creature costs.
    #[inline(always)]
    pub fn is_modified(&self, stats: StatSet) -> bool {
        let listeners = self.fight.listeners;
        (listeners.modified.intersects(stats) && self.fight.effective(self.me).modifies.intersects(stats))
            || listeners.auras.intersects(stats)
            || self
                .occasion
                .and_then(|own| own.origin.features.as_deref())
                .is_some_and(|own| own.iter().any(|holding| modifies(&holding.def, stats)))
    }

    /// The modifiers that change a statistic or a roll of `me`. Of two features of one name, the stronger counts.
    #[inline(always)]
    pub fn applying(&self, stat: Stat) -> Applying<'a> {
        if self.is_modified(StatSet::of(&[stat])) { self.gather(stat) } else { Applying::new() }
    }

    /// The same for those that are worked one after another: additions, then multipliers, then bounds.
    pub fn applying_in_order(&self, stat: Stat) -> Applying<'a> {
        let mut all = self.applying(stat);
        all.sort_by_key(|applied| applied.modifier.precedence());
        all
    }

    #[inline(never)]
    fn gather(self, stat: Stat) -> Applying<'a> {
        let (fight, who, mut found) = (self.fight, self.me, Applying::new());
        if self.nesting >= MAX_NESTING {
            return found;
        }
        let mut consider = |owner: Entity, holding: &'a Holding, is_aura: bool| {
            for modifier in holding
                .def
                .modifiers
                .iter()
                .filter(|modifier| modifier.of == stat && modifier.aura.is_some() == is_aura)
            {
                let attack = self.occasion.and_then(|occasion| occasion.origin.attack);
                let scope = Self {
                    me: owner,
                    it: who,
                    user: owner,
                    attack,
                    holding: Some(holding),
                    nesting: self.nesting + 1,
                    ..self
                };
                let works = scope.allows(&modifier.aura)
                    && scope.allows(&modifier.when)
                    && !(modifier.once_a_turn && fight.has_used_this_turn(owner, holding.def.id))
                    && !(modifier.spends_charge && charges_left(fight, owner, holding) == Some(0));
                if !works {
                    continue;
                }
                let applied = Applied { modifier, holding, scope };
                match found.iter_mut().find(|other| {
                    other.holding.def.id == holding.def.id
                        && !std::ptr::eq(other.holding, holding)
                        && other.modifier == modifier
                }) {
                    Some(other) if applied.strength() > other.strength() => *other = applied,
                    Some(_) => {}
                    None => found.push(applied),
                }
            }
        };
        if fight.effective(who).modifies.has(stat) {
            fight.effective(who).holdings.iter().for_each(|holding| consider(who, holding, false));
        }
        let changes_it = |feature: &FeatureDef| modifies(feature, StatSet::of(&[stat]));
        passing_holdings(fight, who, self.occasion, changes_it, |holding| consider(who, holding, false));
        if fight.listeners.auras.has(stat) {
            let owners = fight
                .listeners
                .watchers
                .iter()
                .filter(|watcher| watcher.auras.has(stat))
                .map(|watcher| fight.anyone(watcher.id));
            for owner in owners.filter(|owner| !fight.is_dead(*owner) && (*owner == who || !fight.is_absent(*owner))) {
                fight.effective(owner).holdings.iter().for_each(|holding| consider(owner, holding, true));
            }
        }
        found
    }

    /// What the modifiers of a statistic of `me` come to, if it has any.
    #[inline(always)]
    pub fn adjustment(&self, stat: Stat) -> Option<Adjustment> {
        if self.is_modified(StatSet::of(&[stat])) { Some(self.sum_up(stat)) } else { None }
    }

    #[inline(never)]
    fn sum_up(self, stat: Stat) -> Adjustment {
        let is_shared =
            self.fight.listeners.auras.has(stat) || self.occasion.is_some_and(|own| own.origin.features.is_some());
        match self.fight.effective(self.me).steady(stat) {
            Some(derived) if !is_shared => derived,
            _ => self.gather(stat).iter().fold(Adjustment::default(), |so_far, applied| applied.adjust(so_far)),
        }
    }

    #[inline(always)]
    pub fn whole(&self, stat: Stat, base: i32) -> i32 {
        if let Some(adjustment) = self.adjustment(stat) { adjustment.whole(base) } else { base }
    }

    #[inline(always)]
    pub fn ratio(&self, stat: Stat, base: Ratio) -> Ratio {
        if let Some(adjustment) = self.adjustment(stat) { adjustment.ratio(base) } else { base }
    }

    #[inline(always)]
    pub fn chance(&self, stat: Stat, base: Chance) -> Chance {
        if let Some(adjustment) = self.adjustment(stat) { adjustment.chance(base) } else { base }
    }

    #[inline]
    pub fn score(&self, ability: Ability) -> i32 {
        self.whole(ability.into(), self.fight.stats(self.me).abilities[ability as usize])
    }

    #[inline]
    pub fn modifier(&self, ability: Ability) -> i32 {
        Ability::modifier(self.score(ability))
    }

    #[inline(always)]
    pub fn armor_class(&self) -> i32 {
        self.whole(Stat::Ac, self.fight.stats(self.me).ac)
    }

    /// Feet in six seconds.
    #[inline]
    pub fn speed(&self) -> Feet {
        Feet(self.ratio(Stat::Speed, self.fight.stats(self.me).speed.0).max(Ratio::ZERO))
    }

    /// Unless one is stated, the best of INT, WIS and CHA.
    pub fn casting_ability(&self) -> Ability {
        let best = || [Ability::Cha, Ability::Wis, Ability::Int].into_iter().max_by_key(|ability| self.score(*ability));
        self.fight.stats(self.me).casting.ability.or_else(best).unwrap_or(Ability::Int)
    }

    pub fn spell_dc(&self) -> i32 {
        let stats = self.fight.stats(self.me);
        let usual = || 8 + stats.proficiency() + self.modifier(self.casting_ability());
        self.whole(Stat::SpellDc, stats.casting.dc.unwrap_or_else(usual))
    }

    /// The ability behind a weapon attack.
    pub fn ability_for(&self, roll: AttackRoll) -> Option<Ability> {
        match roll {
            AttackRoll::Bonus(_) | AttackRoll::Spell => None,
            AttackRoll::Dexterity => Some(Ability::Dex),
            AttackRoll::Finesse if self.modifier(Ability::Dex) > self.modifier(Ability::Str) => Some(Ability::Dex),
            AttackRoll::Strength | AttackRoll::Finesse => Some(Ability::Str),
        }
    }

    /// What `+mod` stands for in an action with this attack roll.
    pub fn modifier_for(&self, roll: Option<AttackRoll>) -> i32 {
        match roll.and_then(|roll| self.ability_for(roll)) {
            Some(ability) => self.modifier(ability) + self.fight.arms(self.me).weapon_bonus,
            None => self.modifier(self.casting_ability()),
        }
    }
}
