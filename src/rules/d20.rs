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
#[inline(always)]
fn roller_of(fight: &Fight, occasion: &Occasion) -> Entity {
    fight.anyone(if occasion.test == Some(Test::Attack) { occasion.source } else { occasion.target })
}

/// The statistic of whoever rolls a test.
#[inline(always)]
fn stat_of(occasion: &Occasion) -> Stat {
    match occasion.test {
        Some(Test::Attack) => Stat::Attack,
        Some(Test::Save(_)) => Stat::Saves,
        Some(Test::Check(_)) | None => Stat::Checks,
    }
}

/// Whether [`modifiers_of`] may find any.
#[inline(always)]
pub fn is_modified(fight: &Fight, occasion: &Occasion) -> bool {
    if !Scope::may_modify(fight, StatSet::of(&[stat_of(occasion), Stat::Attacked]), &occasion.origin) {
        return false;
    }
    let modifies = |who, stat| Scope::of(fight, who).during(occasion).is_modified(StatSet::of(&[stat]));
    modifies(roller_of(fight, occasion), stat_of(occasion))
        || (occasion.test == Some(Test::Attack) && modifies(fight.anyone(occasion.target), Stat::Attacked))
}

/// The modifiers of a test: those of whoever rolls it and, for an attack, those of its target.
#[inline]
pub fn modifiers_of<'a>(fight: &'a Fight<'a>, occasion: &'a Occasion) -> Applying<'a> {
    let mut all = Scope::of(fight, roller_of(fight, occasion)).during(occasion).applying(stat_of(occasion));
    let target = Scope::of(fight, fight.anyone(occasion.target)).during(occasion);
    if occasion.test == Some(Test::Attack) && target.is_modified(StatSet::of(&[Stat::Attacked])) {
        all.extend(target.applying(Stat::Attacked));
    }
    all
}

pub fn edge_of(applying: &[Applied], given: Edge) -> Edge {
    let edge = applying.iter().fold(given, |edge, Applied { modifier, holding, .. }| {
        edge.or(modifier.advantage.then_some(holding.cause), modifier.disadvantage.then_some(holding.cause))
    });
    Edge {
        advantage: edge.advantage.filter(|_| !applying.iter().any(|applied| applied.modifier.no_advantage)),
        disadvantage: edge.disadvantage.filter(|_| !applying.iter().any(|applied| applied.modifier.no_disadvantage)),
    }
}

/// The result that modifiers force.
pub fn verdict_of(applying: &[Applied]) -> Option<Verdict> {
    applying.iter().filter_map(|applied| applied.modifier.result).min()
}

/// Throws one d20 or two. A face that was thrown again stays in the list.
#[inline(always)]
pub fn throw_d20(dice: &mut Roller, roll: &mut D20, luck: Luck) {
    let (has_advantage, has_disadvantage) = (roll.advantage.is_some(), roll.disadvantage.is_some());
    for is_second in [false, true].into_iter().take(1 + usize::from(has_advantage != has_disadvantage)) {
        let (kept, replaced) = dice.lucky_die(20, luck);
        if let Some(face) = replaced {
            roll.faces.push(face);
        }
        roll.faces.push(kept);
        if !is_second || (kept > roll.natural) == has_advantage {
            roll.natural = kept;
        }
    }
}

/// For a roll of two dice. The higher stays, and is weighed against the new one as before.
pub fn throw_the_lower_again(dice: &mut Roller, roll: &mut D20, luck: Luck) {
    let higher = roll.faces.iter().copied().max().unwrap_or(roll.natural);
    let (new, _) = dice.lucky_die(20, luck);
    roll.faces.push(new);
    roll.natural = if roll.advantage.is_some() { higher.max(new) } else { higher.min(new) };
}

pub fn luck_of(applying: &[Applied]) -> Luck {
    applying.iter().fold(Luck::default(), |luck, applied| applied.luck(luck))
}

/// Gives a roll advantage or disadvantage after the throw, as if it had had that before.
pub fn add_edge(resolver: &mut Resolver, occasion: &mut Occasion, more: Edge) {
    let (applying, before) = (modifiers_of(resolver.fight, occasion), occasion.roll.edge());
    let (edge, luck) = (edge_of(&applying, before.or(more.advantage, more.disadvantage)), luck_of(&applying));
    drop(applying);
    let roll = &mut occasion.roll;
    let natural = match (&roll.faces[..], before.takes_two(), edge.takes_two()) {
        ([_, ..], false, true) => {
            let (second, _) = resolver.dice.lucky_die(20, luck);
            roll.faces.push(second);
            if edge.advantage.is_some() { second.max(roll.natural) } else { second.min(roll.natural) }
        }
        (&[first, _], true, false) => first,
        _ => roll.natural,
    };
    (roll.total, roll.natural) = (roll.total + natural as i32 - roll.natural as i32, natural);
    (roll.advantage, roll.disadvantage) = (edge.advantage, edge.disadvantage);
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
    if is_modified(resolver.fight, occasion) {
        return roll_modified(resolver, occasion, bonus, die);
    }
    occasion.roll = D20::with(occasion.roll.edge(), bonus);
    let_fall(resolver.dice, &mut occasion.roll, die, Luck::default());
    add_up(&mut occasion.roll, die);
}

#[inline(always)]
fn let_fall(dice: &mut Roller, roll: &mut D20, die: Die, luck: Luck) {
    match die {
        Die::Thrown => throw_d20(dice, roll, luck),
        Die::Face(face) => (roll.natural, roll.faces) = (face, SmallVec::from_slice(&[face])),
        Die::Total(_) => {}
    }
}

#[inline(always)]
fn add_up(roll: &mut D20, die: Die) {
    roll.total = if let Die::Total(total) = die { total } else { roll.natural as i32 + roll.bonus + roll.extra };
}

#[inline(never)]
fn roll_modified(resolver: &mut Resolver, occasion: &mut Occasion, bonus: i32, die: Die) {
    let applying = modifiers_of(resolver.fight, occasion);
    let mut roll = D20::with(edge_of(&applying, occasion.roll.edge()), bonus);
    let_fall(resolver.dice, &mut roll, die, luck_of(&applying));
    let verdict = occasion.verdict.or(verdict_of(&applying));
    add_modifiers(resolver, &mut roll, &applying, matches!(die, Die::Total(_)));
    drop(applying);
    add_up(&mut roll, die);
    (occasion.roll, occasion.verdict) = (roll, verdict);
}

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
        let attacker = Scope::of(fight, fight.anyone(occasion.source)).during(occasion);
        is_critical = natural > 1 && natural as i32 >= attacker.whole(Stat::CriticalOn, NATURAL_HIT as i32);
        occasion.dc = Scope::of(fight, fight.anyone(occasion.target)).during(occasion).armor_class();
    }
    occasion.passed = match occasion.verdict {
        Some(Verdict::Fails) => false,
        Some(Verdict::Succeeds) => true,
        _ if is_attack && (natural == 1 || natural == NATURAL_HIT || is_critical) => natural != 1,
        _ => occasion.roll.total >= occasion.to_meet(),
    };
    let is_critical = is_attack && occasion.passed && (is_critical || occasion.verdict == Some(Verdict::Critical));
    let is_critical = is_critical && critical_denied_by(fight, occasion).is_none();
    occasion.tags.set(Tags::CRITICAL, is_critical);
}

/// The name of what keeps an attack from being critical.
#[inline(never)]
pub fn critical_denied_by<'a>(fight: &'a Fight<'a>, occasion: &'a Occasion) -> Option<&'a str> {
    let applying = is_modified(fight, occasion).then(|| modifiers_of(fight, occasion))?;
    applying.iter().find(|applied| applied.modifier.no_critical).map(|applied| applied.holding.name())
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
