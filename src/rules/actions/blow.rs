//! From dice to hits.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::schema::{Addend, AttackRoll, DamageDice, Formula, sparse},
    dice::Dice,
    rules::{Board, Hit, Part, Parts, RolledPart, Step, Tags, Trace, Work},
    units::{Amount, Chance, CreatureId, Id, Ratio, saturate},
};

sparse! {
    /// What a parcel's outcomes need to know of the action or effect behind them.
    pub struct Cause {
        pub user: Option<CreatureId>,
        /// The action or effect.
        pub id: Option<Id>,
        /// Kept only for a journal.
        pub name: Option<Arc<str>>,
        pub tags: Tags,
        /// Decides what `+mod` means.
        pub attack: Option<AttackRoll>,
        pub crit_chance: Chance,
        pub crit_multiplier: Ratio,
        /// Added to the first amount.
        pub power: Amount,
        /// Dice added to the first amount, and how often.
        pub upcast: Option<Box<(Dice, u32)>>,
        /// How many more times a cantrip throws its dice.
        pub extra_dice: u32,
        /// Multiplies amounts; 0 is 1.
        pub strength: u32,
        /// Its effects hang on the user's concentration.
        pub concentration: bool,
        pub passed: Option<Vec<CreatureId>>,
        /// Replaces the first amount.
        pub total: Option<Amount>,
        pub depth: u8,
        #[serde(skip)]
        pub parcel: u32,
    }
}

impl Cause {
    /// Whose concentration its effects hang on.
    pub fn concentrating(&self) -> Option<CreatureId> {
        self.user.filter(|_| self.concentration)
    }
}

sparse! {
    /// Damage or healing that has been rolled, and can be sent to any number of targets.
    pub struct RolledDamage {
        pub source: Option<CreatureId>,
        pub parts: Parts,
        pub tags: Tags,
        pub multiplier: Option<Ratio>,
        pub crit_chance: Chance,
        pub crit_multiplier: Ratio,
        /// It enters the pipeline at temporary HP.
        pub is_final: bool,
        pub trace: Option<Box<Trace>>,
        pub depth: u8,
        #[serde(skip)]
        pub parcel: u32,
    }
}

impl Board<'_, '_, '_> {
    /// Queues a hit in this arena.
    #[inline(always)]
    pub fn send(&mut self, mut hit: Hit) {
        (hit.arena, hit.stream) = (self.arena, self.dice.draw());
        self.agenda.queue.push_back(Work::Hit(hit));
    }

    #[inline(always)]
    pub fn strike(&mut self, blow: RolledDamage, target: Entity, halvings: u8) {
        let hit = Hit {
            source: blow.source.and_then(|id| self.entity(id)),
            tags: blow.tags,
            enters_at: if blow.is_final { Step::TempHp } else { Step::First },
            multiplier: blow.multiplier.unwrap_or(Ratio::ONE),
            crit_chance: blow.crit_chance,
            crit_multiplier: blow.crit_multiplier,
            // A final amount skips the step that halves for a save, so it is halved with the late ones.
            halvings: if blow.is_final { 0 } else { halvings },
            late_halvings: if blow.is_final { halvings } else { 0 },
            depth: blow.depth,
            parcel: blow.parcel,
            trace: blow.trace,
            ..Hit::of_parts(target, blow.parts)
        };
        self.send(if blow.tags.has(Tags::HEALING) { hit.as_healing() } else { hit });
    }

    /// Several targets share one roll.
    #[inline]
    pub fn strike_all(&mut self, blow: RolledDamage, targets: &[Entity]) {
        let Some((last, others)) = targets.split_last() else { return };
        for target in others {
            self.strike(blow.clone(), *target, 0);
        }
        self.strike(blow, *last, 0);
    }

    #[inline]
    pub(super) fn deal(&mut self, parts: &[DamageDice], bonus: &[DamageDice], cause: &Cause, targets: &[Entity]) {
        if !targets.is_empty() {
            let blow = self.roll_blow(parts, bonus, cause);
            self.strike_all(blow, targets);
        }
    }

    /// Throws the dice of one hit. Bonus dice with no type take that of the first part.
    #[inline(always)]
    pub fn roll_blow(&mut self, parts: &[DamageDice], bonus: &[DamageDice], cause: &Cause) -> RolledDamage {
        let mut blow = RolledDamage {
            source: cause.user,
            tags: cause.tags,
            crit_chance: cause.crit_chance,
            crit_multiplier: cause.crit_multiplier,
            trace: self
                .is_recording()
                .then(|| Box::new(Trace { cause: cause.name.clone(), cause_id: cause.id, ..default() })),
            depth: cause.depth,
            parcel: cause.parcel,
            ..default()
        };
        for (index, part) in parts.iter().enumerate() {
            self.roll_part(&mut blow, &part.amount, part.damage_type, cause, index == 0);
        }
        for part in bonus {
            let damage_type = part.damage_type.or(parts.first().and_then(|first| first.damage_type));
            self.roll_part(&mut blow, &part.amount, damage_type, cause, false);
        }
        blow
    }

    #[inline(always)]
    fn roll_part(
        &mut self,
        blow: &mut RolledDamage,
        formula: &Formula,
        damage_type: Option<Id>,
        cause: &Cause,
        is_first: bool,
    ) {
        let is_scaled =
            is_first && (cause.power != 0 || cause.upcast.is_some() || cause.extra_dice > 0 || cause.total.is_some());
        let adjusted = (formula.plus.is_some() || is_scaled || cause.strength > 1)
            .then(|| self.dice_for(formula, cause, is_first));
        let dice = adjusted.as_ref().unwrap_or(&formula.dice);
        let critical = cause.tags.has(Tags::CRITICAL) && !cause.tags.has(Tags::HEALING);
        let amount = match &mut blow.trace {
            None => self.dice.total(dice, critical),
            Some(trace) => {
                let throw = self.dice.throw(dice, critical);
                let total = throw.total;
                trace.rolls.push(RolledPart { throw, damage_type, shown: None });
                total
            }
        };
        match blow.parts.iter_mut().find(|part| part.damage_type == damage_type) {
            Some(part) => part.amount = saturate(part.amount + amount),
            None => blow.parts.push(Part { amount, damage_type }),
        }
    }

    /// The dice that a formula comes to for this cause.
    pub fn dice_for(&self, formula: &Formula, cause: &Cause, is_first: bool) -> Dice {
        if let Some(total) = cause.total.filter(|_| is_first) {
            return Dice::flat(total);
        }
        let user = cause.user.and_then(|id| self.entity(id)).unwrap_or(Entity::PLACEHOLDER);
        let mut dice = formula.dice.clone();
        if is_first {
            let without_modifier = dice.clone().plus(-dice.modifier());
            dice = dice.plus_dice(&without_modifier, cause.extra_dice).plus(cause.power);
            if let Some((extra, levels)) = cause.upcast.as_deref() {
                dice = dice.plus_dice(extra, *levels);
            }
        }
        dice = dice.plus(match formula.plus {
            Some(Addend::Modifier) => self.action_modifier(user, cause.attack).into(),
            Some(Addend::Level) => self.level(user).into(),
            None => 0,
        });
        if cause.strength > 1 { dice.clone().plus_dice(&dice, cause.strength - 1) } else { dice }
    }
}
