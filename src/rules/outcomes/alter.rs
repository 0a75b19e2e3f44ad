//! The outcomes that change the event which a trigger or a reaction answers.

use bevy::prelude::*;

use crate::{
    data::schema::{Formula, Outcome, Stage, Verdict},
    rules::{
        access::Resolver,
        agenda::{GoodsTask, HitStage, PendingHit, RolledDamage},
        creature::Health,
        d20::{self, Die},
        damage,
        journal::{Alteration, EffectChange, Fact, Trace},
        modifiers::Scope,
        repertoire,
        values::{Cause, Edge, Occasion, Part, Parts, Tags, Term, Test, add_to, share_out, total_of},
    },
    units::{Amount, Chance, Id, MAX_STATISTIC, Ratio, saturate},
};

/// With no such event, as when a reaction is used by hand, it does nothing.
pub fn alter(resolver: &mut Resolver, outcome: &Outcome, scope: Scope, cause: &Cause) {
    let Some(place) = cause.prompt.as_ref().and_then(|prompt| prompt.live) else { return };
    let Some(mut occasion) =
        resolver.agenda.occasion(place).filter(|own| outcome.alters().contains(&own.stage)).cloned()
    else {
        return;
    };
    let (fight, by) = (resolver.fight, cause.title());
    let (source, target) = (fight.anyone(occasion.source), fight.anyone(occasion.target));
    let tell = |resolver: &mut Resolver, who: Entity, how: Alteration| {
        resolver.note(who, || Fact::Altered { by: by.clone(), how })
    };
    let amount = |resolver: &mut Resolver, formula: &Formula| {
        resolver.dice.total(&damage::dice_for(&scope, formula, cause, true), false)
    };
    let face = |resolver: &mut Resolver, formula: &Formula| amount(resolver, formula).clamp(1, 20) as u32;
    let term =
        |amount: Amount| Term { by: by.clone(), amount: Ratio::whole(amount.clamp(-MAX_STATISTIC, MAX_STATISTIC)) };
    let roller = if occasion.test == Some(Test::Attack) { source } else { target };
    let faces_before = occasion.roll.faces.len();
    let (total_before, damage_before) = (occasion.roll.total, total_of(&occasion.parts));
    match outcome {
        Outcome::Cancel | Outcome::Redirect if let Some(effect) = &occasion.effect => {
            // A ward is worded as its target's own.
            if scope.me == target {
                let change = EffectChange::Warded(by.clone());
                resolver.note(target, || Fact::Effect { name: effect.title(), change });
            } else {
                tell(resolver, target, Alteration::Cancelled(effect.title()));
            }
            occasion.is_cancelled = *outcome == Outcome::Cancel || scope.it == target;
            occasion.target = Some(fight.id(scope.it));
        }
        Outcome::Cancel if occasion.stage == Stage::Damage => {
            occasion.is_cancelled = true;
            occasion.changes.push((by.clone(), damage_before, 0));
        }
        Outcome::Cancel => {
            occasion.is_cancelled = true;
            let id = occasion.origin.action.unwrap_or_default();
            let title = || repertoire::find(fight, source, id).map_or_else(|| id.title(), |action| action.title());
            resolver.note(source, || Fact::Altered { by: by.clone(), how: Alteration::Cancelled(title()) });
        }
        Outcome::Refund => {
            if let Some((caster, slot)) = occasion.source.zip(occasion.slot.take()) {
                resolver.agenda.then(GoodsTask::RefundSlot(caster, slot));
                tell(resolver, source, Alteration::SlotRefunded);
            }
        }
        Outcome::Redirect => {
            occasion.target = Some(fight.id(scope.it));
            tell(resolver, scope.it, Alteration::BecomesTarget);
        }
        Outcome::Divert(share) => divert(resolver, &mut occasion, *share, scope.it, cause),
        Outcome::Advantage | Outcome::Disadvantage => {
            let (by, is_advantage) = (cause.id.unwrap_or_default(), *outcome == Outcome::Advantage);
            let edge = Edge::default().or(is_advantage.then_some(by), (!is_advantage).then_some(by));
            if occasion.stage == Stage::Aimed {
                let edge = occasion.roll.edge().or(edge.advantage, edge.disadvantage);
                (occasion.roll.advantage, occasion.roll.disadvantage) = (edge.advantage, edge.disadvantage);
            } else {
                d20::add_edge(resolver, &mut occasion, edge);
            }
        }
        // A total from the table shows no die to build on, so the whole test is rolled anew.
        Outcome::Reroll | Outcome::RerollOne | Outcome::SetRoll(_) if occasion.roll.faces.is_empty() => {
            let die = match outcome {
                Outcome::SetRoll(formula) => Die::Face(face(resolver, formula)),
                _ => Die::Thrown,
            };
            if occasion.verdict.is_none() {
                let bonus = occasion.roll.bonus;
                d20::roll(resolver, &mut occasion, bonus, die);
                occasion.roll.terms.push(term(0));
            }
        }
        Outcome::Reroll | Outcome::RerollOne => {
            let luck = d20::luck_of(&d20::modifiers_of(fight, &occasion));
            let roll = &mut occasion.roll;
            if *outcome == Outcome::RerollOne && roll.edge().takes_two() {
                d20::throw_the_lower_again(resolver.dice, roll, luck);
            } else {
                d20::throw_d20(resolver.dice, roll, luck);
            }
            roll.total = roll.natural as i32 + roll.bonus + roll.extra;
            roll.terms.push(term(0));
        }
        Outcome::SetRoll(formula) => {
            let (face, roll) = (face(resolver, formula), &mut occasion.roll);
            roll.faces.push(face);
            (roll.natural, roll.total) = (face, face as i32 + roll.bonus + roll.extra);
            roll.terms.push(term(0));
        }
        Outcome::AddToRoll(formula) => {
            let (term, roll) = (term(amount(resolver, formula)), &mut occasion.roll);
            (roll.extra, roll.total) = (
                roll.extra.saturating_add(term.amount.truncated() as i32),
                roll.total.saturating_add(term.amount.truncated() as i32),
            );
            roll.terms.push(term);
        }
        Outcome::AddToAc(formula) => {
            let from = occasion.to_meet();
            occasion.extra_dc.push(term(amount(resolver, formula)));
            tell(resolver, target, Alteration::Defence { from, to: occasion.to_meet() });
        }
        Outcome::Succeed => occasion.verdict = Some(Verdict::Succeeds),
        Outcome::Fail => occasion.verdict = Some(Verdict::Fails),
        Outcome::AddDamage(part) => {
            let damage_type = scope.damage_type(part.damage_type).or(occasion.main_type());
            let dice = damage::dice_for(&scope, &part.amount, cause, true);
            let amount = resolver
                .dice
                .total(&dice, occasion.tags.has(Tags::CRITICAL) && occasion.origin.attack.is_some())
                .max(0);
            add_to(&mut occasion.parts, Part { amount, damage_type });
        }
        Outcome::ReduceDamage(less) => {
            let by = amount(resolver, &less.amount).max(0);
            rescale(&mut occasion.parts, &scope, less.damage_type, |from| (from - by).max(0));
        }
        Outcome::ScaleDamage(name, ratio) => rescale(&mut occasion.parts, &scope, Some(*name), |from| ratio.of(from)),
        Outcome::ConvertDamage(from, into) => {
            let into = scope.damage_type(Some(*into));
            let is_meant = |part: &Part| match &from[..] {
                [] => part.damage_type.is_none(),
                names => part.damage_type != into && names.iter().any(|name| scope.covers(*name, part.damage_type)),
            };
            let parts = std::mem::take(&mut occasion.parts);
            for part in &parts {
                let damage_type = if is_meant(part) { into } else { part.damage_type };
                add_to(&mut occasion.parts, Part { damage_type, ..*part });
            }
            let converted =
                saturate(parts.iter().filter(|part| is_meant(part)).map(|part| part.amount).sum::<Amount>());
            if let Some(into) = into.filter(|_| converted > 0) {
                tell(resolver, target, Alteration::Converted(converted, into));
            }
        }
        Outcome::Survive(formula) => {
            let hp = amount(resolver, formula).clamp(1, fight.health(target).map_or(1, Health::max));
            occasion.survives_with = Some(hp);
            occasion.changes.push((by.clone(), 0, hp));
        }
        _ => {}
    }
    if occasion.roll.total != total_before || occasion.roll.faces.len() > faces_before {
        tell(resolver, roller, Alteration::Roll { from: total_before, to: occasion.roll.total });
    }
    if total_of(&occasion.parts) != damage_before {
        occasion.changes.push((by, damage_before, total_of(&occasion.parts)));
    }
    d20::judge_again(resolver, &mut occasion);
    resolver.agenda.occasion_mut(place).into_iter().for_each(|own| *own = std::mem::take(&mut occasion));
}

/// Changes the sum of the parts of one type or group, or of all.
fn rescale(parts: &mut Parts, scope: &Scope, only: Option<Id>, change: impl FnOnce(Amount) -> Amount) {
    let covered = |part: &Part| only.is_none_or(|name| scope.covers(name, part.damage_type));
    let from = saturate(parts.iter().filter(|part| covered(part)).map(|part| part.amount).sum::<Amount>());
    share_out(parts, change(from), covered);
}

/// Another takes a share of the damage, rounded down, as a hit of its own.
fn divert(resolver: &mut Resolver, occasion: &mut Occasion, share: Chance, to: Entity, cause: &Cause) {
    let (total, mut parts) = (total_of(&occasion.parts), occasion.parts.clone());
    share_out(&mut parts, share.ratio().of(total), |_| true);
    occasion.parts.iter_mut().zip(&parts).for_each(|(left, taken)| left.amount -= taken.amount);
    let trace =
        resolver.is_recording().then(|| Box::new(Trace { cause: cause.name.clone(), cause_id: cause.id, ..default() }));
    let damage = RolledDamage {
        source: occasion.source,
        parts,
        tags: (occasion.tags - Tags::CRITICAL) | Tags::DIVERTED,
        depth: cause.depth,
        trace,
        ..default()
    };
    if total_of(&damage.parts) > 0 {
        let hit = PendingHit {
            damage,
            target: resolver.fight.id(to),
            stream: resolver.dice.draw(),
            stage: HitStage::Reflected,
            ..default()
        };
        resolver.agenda.then(Box::new(hit));
    }
}
