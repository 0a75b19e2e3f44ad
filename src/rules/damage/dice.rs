//! From dice to hits. Every amount of damage or healing is thrown here, however it was asked for.

use std::borrow::Cow;

use bevy::prelude::*;

use super::hit::Hit;
use crate::{
    data::schema::{DamageDice, Formula, Modifier, Stage, Stat, StatSet},
    dice::{Dice, Luck, Roller},
    rules::{
        access::{Fight, Resolver},
        agenda::{HitStage, PendingHit, RolledDamage},
        d20,
        journal::{Note, RolledPart, Trace},
        modifiers::{Applied, Applying, Scope},
        values::{Adjustment, Cause, Edge, Occasion, Part, Parts, Tags, add_to, share_out, total_of},
    },
    units::{Amount, CreatureId, Id, Ratio},
};

/// Queues a hit. With `is_halved`, a save has halved it.
#[inline(always)]
pub fn strike(resolver: &mut Resolver, damage: RolledDamage, target: CreatureId, is_halved: bool) {
    let (room, stream, stage) = (Box::new_uninit(), resolver.dice.draw(), HitStage::New);
    resolver.agenda.then(Box::write(room, PendingHit { damage, target, is_halved, stream, stage, outsider: None }));
}

/// Several targets share one roll.
#[inline(always)]
pub fn strike_all(resolver: &mut Resolver, damage: RolledDamage, targets: &[CreatureId]) {
    let Some((last, others)) = targets.split_last() else { return };
    for target in others {
        strike(resolver, damage.clone(), *target, false);
    }
    strike(resolver, damage, *last, false);
}

/// Queues a game's hit, behind those that it has sent before.
pub fn send(resolver: &mut Resolver, mut hit: Hit) {
    hit.stream = resolver.dice.draw();
    resolver.agenda.soon(hit.into_queue(resolver.fight, HitStage::New));
}

/// The dice that a formula comes to for this cause.
#[inline(always)]
pub fn dice_for(scope: &Scope, formula: &Formula, cause: &Cause, is_first: bool) -> Dice {
    if let Some(total) = cause.total.filter(|_| is_first) {
        return Dice::flat(total);
    }
    let mut dice = scope.dice(formula);
    if is_first && (cause.extra_dice > 0 || cause.power != 0 || cause.upcast.is_some()) {
        let without_modifier = formula.dice.clone().plus(-formula.dice.modifier());
        dice = dice.plus_dice(&without_modifier, cause.extra_dice).plus(cause.power);
        if let Some((extra, levels)) = cause.upcast.as_deref() {
            dice = dice.plus_dice(extra, *levels);
        }
    }
    if cause.strength > 1 { dice.clone().plus_dice(&dice, cause.strength - 1) } else { dice }
}

/// The modifiers of a roll of damage or healing: those of a lone target, and then those of its source.
pub fn damage_modifiers<'a>(fight: &'a Fight<'a>, occasion: &'a Occasion) -> Applying<'a> {
    let of = |id: Option<CreatureId>, stat| Scope::of(fight, fight.anyone(id)).during(occasion).applying(stat);
    if occasion.tags.has(Tags::HEALING) {
        return of(occasion.source, Stat::Healing);
    }
    of(occasion.target, Stat::DamageAgainst).into_iter().chain(of(occasion.source, Stat::Damage)).collect()
}

/// The hit that these parts are about to make, as its modifiers see it: with their types, and their average amounts.
pub fn foresee(scope: &Scope, parts: &[DamageDice], cause: &Cause, target: Option<CreatureId>) -> Occasion {
    let average = |part: &DamageDice| Part {
        amount: (scope.dice(&part.amount).average() as Amount).max(1),
        damage_type: scope.damage_type(part.damage_type),
    };
    Occasion { parts: parts.iter().map(average).collect(), ..cause.occasion(Stage::Damage, target) }
}

/// The parts of a hit, with other dice for the first where a modifier says so.
pub fn replaced<'a>(parts: &'a [DamageDice], applying: &[Applied]) -> Cow<'a, [DamageDice]> {
    let mut parts = Cow::Borrowed(parts);
    if let Some(instead) = applying.iter().find_map(|applied| applied.modifier.instead.as_ref()) {
        parts.to_mut().iter_mut().take(1).for_each(|first| first.amount = instead.clone());
    }
    parts
}

/// What modifiers add to a hit. With no type of its own, an addition takes that of the first part.
pub fn additions<'a>(
    applying: &'a [Applied],
    first_type: Option<Id>,
) -> impl Iterator<Item = (&'a Applied<'a>, DamageDice)> {
    applying.iter().filter_map(move |applied| {
        let damage_type = applied.scope.damage_type(applied.modifier.add.as_ref()?.damage_type).or(first_type);
        let dice = applied.dice().filter(|dice| *dice != Dice::default())?;
        Some((applied, DamageDice { amount: dice.into(), damage_type }))
    })
}

/// How much of an amount was thrown at the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thrown {
    Nothing,
    /// Its dice, so only flat amounts are added.
    Dice,
    /// It is typed as it is, so nothing is added.
    Everything,
}

/// Throws the dice of one hit, with all that modifiers do to them.
#[inline(always)]
pub fn roll_damage(
    resolver: &mut Resolver,
    scope: &Scope,
    parts: &[DamageDice],
    cause: &Cause,
    thrown: Thrown,
) -> RolledDamage {
    let mut damage = RolledDamage {
        source: cause.user,
        parts: Parts::new(),
        tags: cause.tags,
        multiplier: None,
        crit_chance: cause.crit_chance,
        crit_multiplier: cause.crit_multiplier,
        is_final: false,
        is_rider: cause.is_rider && cause.attack.is_some() && cause.batch != 0,
        trace: resolver
            .is_recording()
            .then(|| Box::new(Trace { cause: cause.name.clone(), cause_id: cause.id, ..default() })),
        depth: cause.depth,
        batch: cause.batch,
        origin: cause.origin(),
    };
    let is_modified = thrown != Thrown::Everything
        && (cause.features.is_some()
            || Scope::of(scope.fight, scope.user).is_modified(StatSet::of(&[Stat::Damage, Stat::Healing]))
            || Scope::of(scope.fight, scope.it).is_modified(StatSet::of(&[Stat::DamageAgainst])));
    if is_modified {
        roll_modified(resolver, &mut damage, scope, parts, cause, thrown);
    } else {
        roll_parts(resolver, &mut damage, scope, parts, cause, Luck::default());
    }
    if let Some(times) = damage.origin.impact.as_ref().and_then(|impact| impact.times) {
        damage.adjust(Adjustment { times, ..default() }, "Charge");
    }
    damage
}

#[inline(always)]
fn roll_parts(
    resolver: &mut Resolver,
    damage: &mut RolledDamage,
    scope: &Scope,
    parts: &[DamageDice],
    cause: &Cause,
    luck: Luck,
) {
    let totals = cause.totals.as_deref().filter(|_| !cause.is_rider);
    for (index, part) in parts.iter().enumerate() {
        let dice = match totals.and_then(|totals| totals.get(index)) {
            Some(total) => Dice::flat(*total),
            None => dice_for(scope, &part.amount, cause, index == 0),
        };
        add_part(resolver.dice, damage, &dice, scope.damage_type(part.damage_type), luck, None);
    }
}

#[inline(never)]
fn roll_modified(
    resolver: &mut Resolver,
    damage: &mut RolledDamage,
    scope: &Scope,
    parts: &[DamageDice],
    cause: &Cause,
    thrown: Thrown,
) {
    let fight = resolver.fight;
    let occasion = foresee(scope, parts, cause, Some(fight.id(scope.it)).filter(|_| scope.it != Entity::PLACEHOLDER));
    let mut applying = damage_modifiers(fight, &occasion);
    // What rides on a hit, and a total from the table, have had their additions already.
    let takes_additions = !cause.is_rider && cause.total.is_none();
    let only_adds = |own: &Modifier| own.add.is_some() && [&own.times, &own.at_least, &own.at_most] == [&None; 3];
    applying.retain(|applied| {
        (takes_additions || !only_adds(applied.modifier)) && applied.happens(|chance| resolver.dice.test(chance))
    });
    resolver.agenda.pay_for(applying.iter().flat_map(Applied::costs));
    damage.tags |= applying.iter().map(|applied| Tags::of(&applied.modifier.tags)).collect();

    let luck = applying.iter().fold(Luck::default(), |luck, applied| applied.luck(luck));
    let own = replaced(parts, if cause.is_rider { &[] } else { &applying });
    let (totals, edge) = (cause.totals.as_deref().filter(|_| !cause.is_rider), d20::edge_of(&applying, default()));
    let is_thrown_twice = edge.advantage.is_some() != edge.disadvantage.is_some()
        && thrown == Thrown::Nothing
        && totals.is_none()
        && cause.total.is_none();
    let second = is_thrown_twice.then(|| damage.clone());
    roll_parts(resolver, damage, scope, &own, cause, luck);
    if let Some(mut second) = second {
        roll_parts(resolver, &mut second, scope, &own, cause, luck);
        damage.keep_one(second, edge);
    }
    let mut further = totals.map(|totals| totals.iter().skip(parts.len()));
    for (applied, DamageDice { amount, damage_type }) in
        additions(&applying, occasion.parts.first().and_then(|first| first.damage_type)).filter(|_| takes_additions)
    {
        let is_counted_in = occasion.parts.iter().any(|part| part.damage_type == damage_type);
        let by = Some(applied.holding.name());
        match further.as_mut().map(|totals| if amount.dice.is_flat() && is_counted_in { None } else { totals.next() }) {
            Some(Some(total)) => add_part(resolver.dice, damage, &Dice::flat(*total), damage_type, luck, by),
            Some(None) if !is_counted_in => {
                damage.note(|| Note::LeftOut {
                    by: applied.holding.name().to_owned(),
                    amount: DamageDice { amount, damage_type },
                });
            }
            None if thrown == Thrown::Nothing || amount.dice.is_flat() => {
                let tags = damage.tags;
                damage.tags -= Tags::CRITICAL.when(applied.modifier.undoubled);
                add_part(resolver.dice, damage, &amount.dice, damage_type, luck, by);
                damage.tags = tags;
            }
            Some(None) | None => {}
        }
    }
    let was_lucky =
        damage.trace.iter().flat_map(|trace| &trace.rolls).flat_map(|roll| &roll.throw.faces).any(|face| face.dropped);
    applying.sort_by_key(|applied| applied.modifier.precedence());
    for applied in applying.iter().filter(|_| totals.is_none() && cause.total.is_none()) {
        if applied.modifier.explodes && has_exploded(damage) {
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

fn has_exploded(damage: &RolledDamage) -> bool {
    let critical = damage.doubles_dice();
    damage.trace.iter().flat_map(|trace| &trace.rolls).any(|roll| roll.throw.has_exploded(critical))
}

#[inline(always)]
fn add_part(
    roller: &mut Roller,
    damage: &mut RolledDamage,
    dice: &Dice,
    damage_type: Option<Id>,
    luck: Luck,
    by: Option<&str>,
) {
    let critical = damage.doubles_dice();
    let amount = match &mut damage.trace {
        None => roller.lucky_total(dice, critical, luck),
        Some(trace) => {
            let throw = roller.lucky_throw(dice, critical, luck);
            let total = throw.total;
            trace.rolls.push(RolledPart { throw, damage_type, shown: None, by: by.map(str::to_owned) });
            total
        }
    };
    add_to(&mut damage.parts, Part { amount, damage_type });
}

impl RolledDamage {
    fn doubles_dice(&self) -> bool {
        self.tags.has(Tags::CRITICAL) && !self.tags.has(Tags::HEALING)
    }

    fn note(&mut self, note: impl FnOnce() -> Note) {
        if let Some(trace) = &mut self.trace {
            trace.notes.push(note());
        }
    }

    /// The higher of two throws with advantage, and else the lower.
    fn keep_one(&mut self, mut other: Self, edge: Edge) {
        if (total_of(&other.parts) > total_of(&self.parts)) == edge.advantage.is_some() {
            std::mem::swap(self, &mut other);
        }
        let by = edge.advantage.or(edge.disadvantage).unwrap_or_default();
        self.note(|| Note::ThrownTwice { by: by.title(), dropped: total_of(&other.parts) });
    }

    /// Changes its total, and says why.
    pub fn adjust(&mut self, adjustment: Adjustment, reason: &str) {
        self.parts.iter_mut().for_each(|part| part.amount = part.amount.max(0));
        let from = total_of(&self.parts);
        let to = adjustment.ratio(Ratio::whole(from)).truncated().max(0);
        match self.parts.first_mut() {
            Some(first) if from == 0 => first.amount = to,
            _ => share_out(&mut self.parts, to, |_| true),
        }
        if from != to {
            self.note(|| Note::Altered { reason: reason.to_owned(), from, to });
        }
    }
}

/// An amount of healing, in the form in which damage is thrown.
pub fn as_healing(amount: &Formula, cause: &Cause) -> ([DamageDice; 1], Cause) {
    let cause = Cause { tags: cause.tags | Tags::HEALING, extra_dice: 0, totals: None, ..cause.clone() };
    ([DamageDice { amount: amount.clone(), damage_type: None }], cause)
}
