//! From dice to hits: the dice that an amount comes to, and the parts that they make.

use std::borrow::Cow;

use bevy::prelude::*;

use super::hit::Hit;
use crate::{
    data::schema::{DamageDice, Formula, Stage, Stat},
    dice::{Dice, Luck, Roller},
    rules::{
        access::{Fight, Resolver},
        agenda::{HitStage, PendingHit, RolledDamage},
        journal::{Note, RolledPart},
        modifiers::{Applied, Applying, Scope},
        values::{Adjustment, Cause, Edge, Occasion, Part, Tags, add_to, share_out, total_of},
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

/// The modifiers of a roll of damage or healing: those of its target, and then those of its source.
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

#[inline(always)]
pub(super) fn add_part(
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
    pub(super) fn doubles_dice(&self) -> bool {
        self.tags.has(Tags::CRITICAL) && !self.tags.has(Tags::HEALING)
    }

    pub(super) fn note(&mut self, note: impl FnOnce() -> Note) {
        if let Some(trace) = &mut self.trace {
            trace.notes.push(note());
        }
    }

    /// The higher of two throws with advantage, and else the lower.
    pub(super) fn keep_one(&mut self, mut other: Self, edge: Edge) {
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
