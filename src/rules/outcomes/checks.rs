//! The outcomes that hang on an ability check.

use bevy::prelude::Entity;

use crate::{
    data::schema::{Ability, CheckDef, Contest, Outcome, SkillName},
    rules::{
        access::{Fight, Resolver},
        agenda::{Consequence, Delivery, EffectTask, Resolution, RolledDamage, SaveCall, SaveTerms, Stake, Zone},
        creature::{ActiveEffect, flags},
        journal::Fact,
        map,
        modifiers::Scope,
        values::{Cause, Ids, outlive},
    },
    units::CreatureId,
};

/// What hangs on a save or a check. Only one that can change the event that it answers keeps that waiting.
pub fn stake(
    damage: Option<RolledDamage>,
    half: bool,
    mut cause: Cause,
    failed: &[Outcome],
    passed: &[Outcome],
) -> Stake {
    if !failed.iter().chain(passed).any(|outcome| outcome.any(|inner| !inner.alters().is_empty())) {
        outlive(&mut cause.prompt);
    }
    cause.is_rider |= damage.is_some();
    Stake::Outcomes(Box::new(Consequence { damage, half, cause, failed: failed.to_vec(), passed: passed.to_vec() }))
}

/// A check with a creature's best of some skills or, with none, with its spellcasting ability.
fn check_of(fight: &Fight, who: Entity, skills: &[SkillName], dc: i32, against: String, stake: Stake) -> SaveCall {
    let scope = Scope::of(fight, who);
    let skill = skills.iter().rev().copied().max_by_key(|skill| scope.skill_bonus(*skill));
    let ability = skill.map_or_else(|| scope.casting_ability(), SkillName::ability);
    SaveCall { is_check: true, skill, ..SaveCall::new(ability, dc, against, stake) }
}

pub fn force_check(resolver: &mut Resolver, scope: Scope, check: &CheckDef, cause: &Cause) {
    let stake = stake(None, false, cause.clone(), &check.failed, &check.passed);
    let dc = scope.number(&check.dc).truncated() as i32;
    let call = check_of(scope.fight, scope.it, &check.skills, dc, cause.title(), stake);
    let ability = check.ability.filter(|_| call.skill.is_none()).unwrap_or(call.ability);
    resolver.agenda.then(SaveCall { ability, ..call }.of(scope.fight.id(scope.it), SaveTerms::Roll));
}

/// Someone who cannot act loses with no roll.
pub fn contest(resolver: &mut Resolver, contest: &Contest, cause: &Cause, target: CreatureId) {
    let (fight, Some(user)) = (resolver.fight, cause.user) else { return };
    if !fight.can_act(fight.anyone(target)) {
        let delivery =
            Delivery { outcomes: contest.won.clone(), cause: cause.clone(), targets: Ids::from_slice(&[target]) };
        return resolver.agenda.then(Resolution::Deliver(Box::new(delivery)));
    }
    let lost = stake(None, false, cause.clone(), &contest.won, &[]);
    let answer = check_of(fight, fight.anyone(target), &contest.against, 0, cause.title(), lost);
    let opening = Stake::Contest(target, Box::new(answer));
    let call = check_of(fight, fight.anyone(user), &contest.skills, 0, cause.title(), opening);
    resolver.agenda.then(call.of(user, SaveTerms::Roll));
}

/// One try against the first thing that holds it.
pub fn escape(resolver: &mut Resolver, cause: &Cause, id: CreatureId) {
    const SKILLS: [SkillName; 2] = [SkillName::Athletics, SkillName::Acrobatics];
    /// For a grapple that the game master has set, with no holder.
    const USUAL_DC: i32 = 10;
    let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
    let mut holds =
        fight.status(who).effects.iter().filter(|dose| dose.escape.is_some() || dose.def.id == flags::GRAPPLED);
    let Some(dose) = holds.next() else { return resolver.note(who, || Fact::Said("is held by nothing.".into())) };
    match (dose.escape, dose.source.filter(|holder| *holder != id && fight.entity(*holder).is_some())) {
        (None, Some(holder)) => {
            let terms =
                Contest { skills: SKILLS.into(), against: vec![SkillName::Athletics], won: vec![Outcome::Release] };
            contest(resolver, &terms, &Cause { user: Some(id), ..cause.clone() }, holder);
        }
        (dc, _) => {
            let (dc, stake) = (dc.unwrap_or(USUAL_DC), Stake::Effect(dose.def.id, dose.source));
            // A web or a vine is broken by strength alone.
            let call = match check_of(fight, who, &SKILLS, dc, dose.name(), stake) {
                call if dose.def.id == flags::GRAPPLED => call,
                call => SaveCall { ability: Ability::Str, skill: None, ..call },
            };
            resolver.agenda.then(call.of(id, SaveTerms::Roll));
        }
    }
}

pub fn dispel(resolver: &mut Resolver, cause: &Cause, id: CreatureId) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
    let spells = || fight.status(who).effects.iter().filter(|dose| dose.magical && dose.slot > 0);
    let is_underfoot = |zone: &Zone| zone.follows.is_none() && !zone.is_a_marker() && map::zone_has(fight, zone, who);
    let is_from_the_ground = |dose: &ActiveEffect| {
        let has_given_it = |zone: &&Zone| (zone.holding.giver, zone.holding.slot) == (dose.source, dose.slot);
        fight.zones.0.iter().filter(has_given_it).any(is_underfoot)
    };
    // To aim it at someone with no other spell on them is to aim it at the ground that they stand on.
    let is_for_the_ground = spells().all(is_from_the_ground);
    for dose in spells() {
        match cause.user.filter(|_| dose.slot > cause.slot) {
            None => resolver.agenda.then(EffectTask::End(id, dose.def.id, dose.source)),
            Some(user) => {
                let stake = Stake::EffectOn(id, dose.def.id, dose.source);
                let call = check_of(fight, fight.anyone(user), &[], 10 + dose.slot as i32, dose.name(), stake);
                resolver.agenda.then(call.of(user, SaveTerms::Roll));
            }
        }
    }
    for zone in fight.zones.0.iter().filter(|zone| (1..=cause.slot).contains(&zone.holding.slot)) {
        if zone.follows == Some(id) || (is_for_the_ground && is_underfoot(zone)) {
            let name = zone.holding.def.id;
            resolver.agenda.then(
                zone.holding.giver.map_or(EffectTask::RemoveZone(name), |maker| EffectTask::EndZone(maker, name)),
            );
        }
    }
}
