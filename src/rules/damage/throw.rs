//! Every amount of damage or healing is thrown here, however it was asked for, with all that modifiers do to it.

use bevy::prelude::*;

use super::dice::{add_part, additions, damage_modifiers, dice_for, foresee, replaced, strike, strike_all};
use crate::{
    data::schema::{DamageDice, Modifier, Stat, StatSet},
    dice::{Dice, Luck},
    rules::{
        access::Resolver,
        agenda::RolledDamage,
        d20,
        journal::{Note, Trace},
        modifiers::{Applied, Applying, Scope},
        values::{Adjustment, Cause, Occasion, Parts, Tags},
    },
    units::{Amount, Chance, CreatureId, Ratio},
};

/// How much of an amount was thrown at the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thrown {
    Nothing,
    /// Its dice, so only flat amounts are added.
    Dice,
    /// It is typed as it is, so nothing is added.
    Everything,
}

/// An amount that is about to be thrown.
#[derive(Clone, Copy)]
pub struct Throwing<'a> {
    pub scope: &'a Scope<'a>,
    pub parts: &'a [DamageDice],
    pub cause: &'a Cause,
    pub thrown: Thrown,
}

impl<'a> Throwing<'a> {
    #[inline(always)]
    pub fn of(scope: &'a Scope<'a>, parts: &'a [DamageDice], cause: &'a Cause) -> Self {
        Self { scope, parts, cause, thrown: Thrown::Nothing }
    }

    /// Throws it, and queues its hit on each target.
    #[inline(always)]
    pub fn at(self, resolver: &mut Resolver, targets: &[CreatureId]) {
        if let Some(each) = self.apart(resolver, targets) {
            return each.into_iter().zip(targets).for_each(|(rolled, id)| strike(resolver, rolled, *id, false));
        }
        let rolled = self.roll(resolver);
        strike_all(resolver, rolled, targets);
    }

    /// The amount of one hit, or of several that nothing tells apart.
    #[inline(always)]
    pub fn roll(self, resolver: &mut Resolver) -> RolledDamage {
        let (Self { scope, cause, .. }, mut damage) = (self, self.blank(resolver));
        let is_modified = self.thrown != Thrown::Everything
            && (cause.features.is_some()
                || Scope::of(scope.fight, scope.user).is_modified(StatSet::of(&[Stat::Damage, Stat::Healing]))
                || Scope::of(scope.fight, scope.it).is_modified(StatSet::of(&[Stat::DamageAgainst])));
        if is_modified {
            self.roll_modified(resolver, &mut damage);
        } else {
            self.roll_parts(resolver, &mut damage, self.parts, Luck::default());
        }
        charge(&mut damage);
        damage
    }

    /// The amount for each target, if a modifier holds for only some of them.
    #[inline(always)]
    pub fn apart(self, resolver: &mut Resolver, targets: &[CreatureId]) -> Option<Vec<RolledDamage>> {
        if targets.len() < 2 || self.thrown == Thrown::Everything { None } else { self.roll_each(resolver, targets) }
    }

    #[inline(never)]
    fn roll_modified(self, resolver: &mut Resolver, damage: &mut RolledDamage) {
        let (fight, target) = (resolver.fight, Some(self.scope.it).filter(|it| *it != Entity::PLACEHOLDER));
        let occasion = foresee(self.scope, self.parts, self.cause, target.map(|it| fight.id(it)));
        let mut applying = self.working(resolver, damage_modifiers(fight, &occasion));
        resolver.agenda.pay_for(applying.iter().flat_map(Applied::costs));
        self.roll_with(resolver, damage, &occasion, &applying);
        self.finish(damage, &mut applying);
    }

    /// They share the dice, but for one whose own modifiers change how those are thrown.
    #[inline(never)]
    fn roll_each(self, resolver: &mut Resolver, targets: &[CreatureId]) -> Option<Vec<RolledDamage>> {
        let (fight, of_all) = (resolver.fight, foresee(self.scope, self.parts, self.cause, None));
        let of_each: Vec<_> = targets.iter().map(|id| Occasion { target: Some(*id), ..of_all.clone() }).collect();
        let is_personal = |applied: &Applied| applied.modifier.minds_its_target();
        if !of_each.iter().chain([&of_all]).any(|occasion| damage_modifiers(fight, occasion).iter().any(is_personal)) {
            return None;
        }
        let shared =
            self.working(resolver, damage_modifiers(fight, &of_all).into_iter().filter(|own| !is_personal(own)));
        let (mut common, mut costs) =
            (self.blank(resolver), shared.iter().flat_map(Applied::costs).collect::<Vec<_>>());
        self.roll_with(resolver, &mut common, &of_all, &shared);
        let roll = |occasion| {
            let own = self.working(resolver, damage_modifiers(fight, occasion).into_iter().filter(is_personal));
            let mut all: Applying = shared.iter().chain(&own).copied().collect();
            // It is one roll, so each modifier is paid for once.
            let unpaid: Vec<_> = own.iter().flat_map(Applied::costs).filter(|cost| !costs.contains(cost)).collect();
            costs.extend(unpaid);
            let mut damage = common.clone();
            if own.iter().any(|applied| applied.modifier.changes_the_dice()) {
                damage = self.blank(resolver);
                self.roll_with(resolver, &mut damage, occasion, &all);
            } else {
                self.add(resolver, &mut damage, occasion, &own, d20::luck_of(&shared));
            }
            self.finish(&mut damage, &mut all);
            charge(&mut damage);
            damage
        };
        let each = of_each.iter().map(roll).collect();
        resolver.agenda.pay_for(costs);
        Some(each)
    }

    #[inline(always)]
    fn blank(self, resolver: &Resolver) -> RolledDamage {
        let cause = self.cause;
        RolledDamage {
            source: cause.user,
            parts: Parts::new(),
            tags: cause.tags,
            multiplier: None,
            // A total from the table has its critical in it.
            crit_chance: if self.totals().is_some() { Chance::NEVER } else { cause.crit_chance },
            crit_multiplier: cause.crit_multiplier,
            is_final: false,
            is_rider: cause.is_rider && cause.attack.is_some() && cause.batch != 0,
            trace: resolver
                .is_recording()
                .then(|| Box::new(Trace { cause: cause.name.clone(), cause_id: cause.id, ..default() })),
            depth: cause.depth,
            batch: cause.batch,
            origin: cause.origin(),
        }
    }

    /// What rides on a hit, and a total from the table, have had their additions already.
    fn takes_additions(self) -> bool {
        !self.cause.is_rider && self.cause.total.is_none()
    }

    /// What was thrown at the table for each part.
    #[inline(always)]
    fn totals(self) -> Option<&'a [Amount]> {
        self.cause.totals.as_deref().filter(|_| !self.cause.is_rider)
    }

    fn is_given(self) -> bool {
        self.totals().is_some() || self.cause.total.is_some()
    }

    /// Those that have something to change, and pass their chance.
    fn working<'m>(self, resolver: &mut Resolver, all: impl IntoIterator<Item = Applied<'m>>) -> Applying<'m> {
        let only_adds = |own: &Modifier| own.add.is_some() && [&own.times, &own.at_least, &own.at_most] == [&None; 3];
        let works = |applied: &Applied| {
            (self.takes_additions() || !only_adds(applied.modifier))
                && applied.happens(|chance| resolver.dice.test(chance))
        };
        all.into_iter().filter(works).collect()
    }

    #[inline(always)]
    fn roll_parts(self, resolver: &mut Resolver, damage: &mut RolledDamage, parts: &[DamageDice], luck: Luck) {
        for (index, part) in parts.iter().enumerate() {
            let dice = match self.totals().and_then(|totals| totals.get(index)) {
                Some(total) => Dice::flat(*total),
                None => dice_for(self.scope, &part.amount, self.cause, index == 0),
            };
            add_part(resolver.dice, damage, &dice, self.scope.damage_type(part.damage_type), luck, None);
        }
    }

    /// Its own dice, and then those that these modifiers add.
    fn roll_with(self, resolver: &mut Resolver, damage: &mut RolledDamage, occasion: &Occasion, applying: &[Applied]) {
        let (luck, edge) = (d20::luck_of(applying), d20::edge_of(applying, default()));
        let own = replaced(self.parts, if self.cause.is_rider { &[] } else { applying });
        let is_thrown_twice = edge.takes_two() && self.thrown == Thrown::Nothing && !self.is_given();
        let second = is_thrown_twice.then(|| damage.clone());
        self.roll_parts(resolver, damage, &own, luck);
        if let Some(mut second) = second {
            self.roll_parts(resolver, &mut second, &own, luck);
            damage.keep_one(second, edge);
        }
        self.add(resolver, damage, occasion, applying, luck);
    }

    fn add(
        self,
        resolver: &mut Resolver,
        damage: &mut RolledDamage,
        occasion: &Occasion,
        applying: &[Applied],
        luck: Luck,
    ) {
        let mut further = self.totals().map(|totals| totals.iter().skip(self.parts.len()));
        let first_type = occasion.parts.first().and_then(|first| first.damage_type);
        for (applied, DamageDice { amount, damage_type }) in
            additions(applying, first_type).filter(|_| self.takes_additions())
        {
            let is_counted_in = occasion.parts.iter().any(|part| part.damage_type == damage_type);
            let by = Some(applied.holding.name());
            match further
                .as_mut()
                .map(|totals| if amount.dice.is_flat() && is_counted_in { None } else { totals.next() })
            {
                Some(Some(total)) => add_part(resolver.dice, damage, &Dice::flat(*total), damage_type, luck, by),
                Some(None) if !is_counted_in => {
                    damage.note(|| Note::LeftOut {
                        by: applied.holding.name().to_owned(),
                        amount: DamageDice { amount, damage_type },
                    });
                }
                None if self.thrown == Thrown::Nothing || amount.dice.is_flat() => {
                    let tags = damage.tags;
                    damage.tags -= Tags::CRITICAL.when(applied.modifier.undoubled);
                    add_part(resolver.dice, damage, &amount.dice, damage_type, luck, by);
                    damage.tags = tags;
                }
                Some(None) | None => {}
            }
        }
    }

    /// Tags, multipliers and bounds, and the notes on what modifiers did to the dice.
    fn finish(self, damage: &mut RolledDamage, applying: &mut [Applied]) {
        damage.tags |= applying.iter().map(|applied| Tags::of(&applied.modifier.tags)).collect();
        let throws = || damage.trace.iter().flat_map(|trace| &trace.rolls).map(|roll| &roll.throw);
        let was_lucky = throws().flat_map(|throw| &throw.faces).any(|face| face.dropped);
        let has_exploded = throws().any(|throw| throw.has_exploded(damage.doubles_dice()));
        applying.sort_by_key(|applied| applied.modifier.precedence());
        for applied in applying.iter().filter(|_| !self.is_given()) {
            if applied.modifier.explodes && has_exploded {
                damage.note(|| Note::Exploded(applied.holding.name().to_owned()));
            }
            if was_lucky && applied.modifier.reroll.max(applied.modifier.lowest_face) > 0 {
                damage.note(|| Note::Lucky(applied.holding.name().to_owned()));
            }
            let adjustment = Adjustment { add: Ratio::ZERO, ..applied.adjust(default()) };
            if adjustment != default() {
                damage.adjust(adjustment, applied.holding.name());
            }
        }
    }
}

/// Multiplies it by how long its blow was held.
#[inline(always)]
fn charge(damage: &mut RolledDamage) {
    if let Some(times) = damage.origin.impact.as_ref().and_then(|impact| impact.times) {
        damage.adjust(Adjustment { times, ..default() }, "Charge");
    }
}
