//! One roll for several targets, where a modifier holds for only some of them.

use super::dice::{Thrown, damage_modifiers, foresee, roll_damage, strike, strike_all};
use crate::{
    data::schema::DamageDice,
    rules::{access::Resolver, agenda::RolledDamage, modifiers::Scope, values::Cause},
    units::CreatureId,
};

/// Throws an amount, and queues its hit on each target.
#[inline(always)]
pub fn throw_at(
    resolver: &mut Resolver,
    scope: &Scope,
    (parts, cause, thrown): (&[DamageDice], &Cause, Thrown),
    targets: &[CreatureId],
) {
    if let Some(each) = roll_apart(resolver, scope, (parts, cause, thrown), targets) {
        return each.into_iter().zip(targets).for_each(|(rolled, id)| strike(resolver, rolled, *id, false));
    }
    let rolled = roll_damage(resolver, scope, parts, cause, thrown);
    strike_all(resolver, rolled, targets);
}

/// The amount for each target, all on the same dice. Unset, nothing tells them apart and one amount does for all.
#[inline(always)]
pub fn roll_apart(
    resolver: &mut Resolver,
    scope: &Scope,
    (parts, cause, thrown): (&[DamageDice], &Cause, Thrown),
    targets: &[CreatureId],
) -> Option<Vec<RolledDamage>> {
    if targets.len() < 2 || thrown == Thrown::Everything {
        return None;
    }
    roll_each(resolver, scope, (parts, cause, thrown), targets)
}

#[inline(never)]
fn roll_each(
    resolver: &mut Resolver,
    scope: &Scope,
    (parts, cause, thrown): (&[DamageDice], &Cause, Thrown),
    targets: &[CreatureId],
) -> Option<Vec<RolledDamage>> {
    let fight = resolver.fight;
    let mut occasion = foresee(scope, parts, cause, None);
    let mut personal_modifiers = |target: Option<CreatureId>| {
        occasion.target = target;
        damage_modifiers(fight, &occasion).iter().filter(|applied| applied.modifier.minds_its_target()).count()
    };
    let (most, last) = targets.iter().map(|id| (personal_modifiers(Some(*id)), *id)).max()?;
    if most == 0 && personal_modifiers(None) == 0 {
        return None;
    }
    // The dice go on from the roll that is likely to take the most of them.
    let (before, mut after) = (resolver.dice.clone(), resolver.dice.clone());
    let queued = resolver.agenda.added().len();
    let roll = |id: &CreatureId| {
        let rolled = roll_damage(resolver, &scope.about(fight.anyone(*id)), parts, cause, thrown);
        let left = std::mem::replace(resolver.dice, before.clone());
        if *id == last {
            after = left;
        }
        rolled
    };
    let all = targets.iter().map(roll).collect();
    // It is one roll, so each modifier is paid for once.
    resolver.agenda.drop_repeats(queued);
    *resolver.dice = after;
    Some(all)
}
