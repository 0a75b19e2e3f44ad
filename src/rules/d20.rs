//! The d20 of an attack, a save or a check: what goes into it, and how it is judged.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    data::schema::{Stage, Stat, StatSet, Verdict},
    dice::{Luck, Roller},
    rules::{
        access::{Fight, Resolver},
        journal::{Alteration, Fact},
        modifiers::{Applied, Applying, Scope},
        values::{Adjustment, D20, Edge, Occasion, Tags, Term, Test},
    },
    units::{Amount, Ratio},
};

const NATURAL_HIT: u32 = 20;

/// Who throws the die.
fn roller_of(fight: &Fight, occasion: &Occasion) -> Entity {
    fight.anyone(if occasion.test == Some(Test::Attack) { occasion.source } else { occasion.target })
}

/// The modifiers of a test: those of whoever rolls it and, for an attack, those of its target.
#[inline(always)]
pub fn modifiers_of<'a>(fight: &'a Fight<'a>, occasion: &'a Occasion) -> Applying<'a> {
    let scope = Scope::of(fight, roller_of(fight, occasion)).during(occasion);
    match occasion.test {
        Some(Test::Attack) => {
            let mut all = scope.applying(Stat::Attack);
            let target = Scope::of(fight, fight.anyone(occasion.target)).during(occasion);
            if target.is_modified(StatSet::of(&[Stat::Attacked])) {
                all.extend(target.applying(Stat::Attacked));
            }
            all
        }
        Some(Test::Save(_)) => scope.applying(Stat::Saves),
        Some(Test::Check(_)) | None => scope.applying(Stat::Checks),
    }
}

pub fn edge_of(applying: &[Applied], given: Edge) -> Edge {
    let edge = applying.iter().fold(given, |edge, Applied { modifier, holding, .. }| {
        edge.or(modifier.advantage.then_some(holding.cause), modifier.disadvantage.then_some(holding.cause))
    });
    let is_denied = applying.iter().any(|applied| applied.modifier.no_advantage);
    Edge { advantage: edge.advantage.filter(|_| !is_denied), ..edge }
}

/// Throws one d20 or two. A face that was thrown again stays in the list.
#[inline(always)]
pub fn throw_d20(dice: &mut Roller, roll: &mut D20, luck: Luck) {
    let mut throw = || {
        let (kept, replaced) = dice.lucky_die(20, luck);
        if let Some(face) = replaced {
            roll.faces.push(face);
        }
        roll.faces.push(kept);
        kept
    };
    roll.natural = match (roll.advantage.is_some(), roll.disadvantage.is_some()) {
        (true, false) => throw().max(throw()),
        (false, true) => throw().min(throw()),
        _ => throw(),
    };
}

/// How the die of a test comes to lie.
#[derive(Clone, Copy)]
pub enum Die {
    Thrown,
    /// A real die's face replaces the throw, advantage and all.
    Face(u32),
    /// A real roll, with every bonus in it.
    Total(i32),
}

/// Rolls an occasion's test. `bonus` is before modifiers.
#[inline(always)]
pub fn roll(resolver: &mut Resolver, occasion: &mut Occasion, bonus: i32, die: Die) {
    let applying = modifiers_of(resolver.fight, occasion);
    let edge = edge_of(&applying, occasion.roll.edge());
    let mut roll = D20 { bonus, advantage: edge.advantage, disadvantage: edge.disadvantage, ..default() };
    match die {
        Die::Thrown => throw_d20(
            resolver.dice,
            &mut roll,
            applying.iter().fold(Luck::default(), |luck, applied| applied.luck(luck)),
        ),
        Die::Face(face) => (roll.natural, roll.faces) = (face, SmallVec::from_slice(&[face])),
        Die::Total(_) => {}
    }
    let mut verdict = occasion.verdict;
    if !applying.is_empty() {
        verdict = verdict.or(applying.iter().filter_map(|applied| applied.modifier.result).min());
        add_modifiers(resolver, &mut roll, &applying, matches!(die, Die::Total(_)));
    }
    drop(applying);
    roll.total = if let Die::Total(total) = die { total } else { roll.natural as i32 + roll.bonus + roll.extra };
    (occasion.roll, occasion.verdict) = (roll, verdict);
}

#[inline(never)]
fn add_modifiers(resolver: &mut Resolver, roll: &mut D20, applying: &[Applied], is_in_the_total: bool) {
    resolver.agenda.pay_for(applying.iter().flat_map(Applied::costs));
    let (base, mut so_far) = (roll.bonus, Adjustment::default());
    for applied in applying.iter().filter(|_| !is_in_the_total) {
        let before = roll.bonus + roll.extra;
        so_far = applied.adjust(so_far);
        roll.bonus = so_far.whole(base);
        if let Some(dice) = applied.dice().filter(|dice| !dice.is_flat()) {
            let thrown = resolver.dice.total(&dice, false) - dice.modifier();
            roll.extra = (Amount::from(roll.extra) + thrown).clamp(-1_000_000, 1_000_000) as i32;
        }
        let amount = roll.bonus + roll.extra - before;
        let is_lucky = applied.luck(Luck::default()) != Luck::default() && roll.faces.len() > 1;
        if resolver.is_recording() && (amount != 0 || is_lucky) {
            roll.terms.push(Term { by: applied.holding.name().to_owned(), amount: Ratio::whole(amount.into()) });
        }
    }
}

/// Whether the test passes as it now stands and, for an attack, the AC and whether it is critical.
#[inline(always)]
pub fn judge(fight: &Fight, occasion: &mut Occasion) {
    let (natural, mut is_critical) = (occasion.roll.natural, false);
    let is_attack = occasion.test == Some(Test::Attack);
    if is_attack {
        let scope = |id| Scope::of(fight, fight.anyone(id)).during(occasion);
        is_critical =
            natural > 1 && natural as i32 >= scope(occasion.source).whole(Stat::CriticalOn, NATURAL_HIT as i32);
        occasion.dc = scope(occasion.target).armor_class();
    }
    occasion.passed = match occasion.verdict {
        Some(Verdict::Fails) => false,
        Some(Verdict::Succeeds) => true,
        _ if is_attack && (natural == 1 || natural == NATURAL_HIT || is_critical) => natural != 1,
        _ => occasion.roll.total >= occasion.to_meet(),
    };
    occasion.tags.set(
        Tags::CRITICAL,
        is_attack && occasion.passed && (is_critical || occasion.verdict == Some(Verdict::Critical)),
    );
}

/// Judges a test again after an answer, and says so if a verdict that was announced has changed.
pub fn judge_again(resolver: &mut Resolver, occasion: &mut Occasion) {
    let (Some(test), Stage::Rolled | Stage::Judged) = (occasion.test, occasion.stage) else { return };
    let had_passed = occasion.passed;
    judge(resolver.fight, occasion);
    if occasion.stage == Stage::Judged && occasion.passed != had_passed {
        let how = Alteration::Verdict {
            test,
            passed: occasion.passed,
            total: occasion.roll.total,
            against: occasion.to_meet(),
        };
        resolver.note(resolver.fight.anyone(occasion.target), || Fact::Altered { by: String::new(), how });
    }
}
