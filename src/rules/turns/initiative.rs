//! The initiative roll.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::{
    data::schema::{Ability, Kind, Stage, Stat},
    rules::{
        access::Resolver,
        agenda::{Resolution, TurnTask},
        creature::Initiative,
        d20::{self, Die},
        modifiers::{Applied, Scope},
        values::{D20, Edge, Occasion, Term, Test},
    },
    units::{Amount, CreatureId, MAX_STATISTIC, Ratio, known},
};

const LAIR_INITIATIVE: i32 = 20;

/// Throws a die for each who has no score, in this order, and has them seated.
pub fn roll_initiative(resolver: &mut Resolver, ids: &[CreatureId], opens_combat: bool) {
    let fight = resolver.fight;
    let preset =
        ids.iter().rev().map(|id| fight.initiative(fight.anyone(*id))).filter_map(|set| set.squad.zip(set.score));
    let mut squads: BTreeMap<u32, i32> = preset.collect();
    let mut score = |id: &CreatureId| {
        let who = fight.anyone(*id);
        let Initiative { score, squad, .. } = *fight.initiative(who);
        let lair = (fight.identity(who).kind == Kind::Lair).then_some(LAIR_INITIATIVE);
        if let Some(score) = score.or(lair).or(squad.and_then(|squad| squads.get(&squad).copied())) {
            return (*id, score, None);
        }
        let roll = roll(resolver, *id, who);
        squads.extend(squad.map(|squad| (squad, roll.total)));
        let dex = || Scope::of(fight, who).modifier(Ability::Dex);
        (
            *id,
            roll.total,
            resolver
                .is_recording()
                .then(|| Box::new(((roll.faces.to_vec(), roll.bonus + roll.extra, dex()), roll.terms))),
        )
    };
    let scores = ids.iter().map(&mut score).collect();
    resolver.agenda.then(TurnTask::Seat { scores, opens_combat });
    // Where it is rolled anew each round, only the first roll opens a fight.
    if fight.listeners.heard.has(Stage::Initiative) && (!opens_combat || fight.order.round == 0) {
        resolver.agenda.then(Resolution::Raise(ids.iter().map(|id| Occasion::about(*id, Stage::Initiative)).collect()));
    }
}

/// It is a DEX check, with modifiers of its own besides.
#[inline(always)]
fn roll(resolver: &mut Resolver, id: CreatureId, who: Entity) -> D20 {
    let (fight, scope) = (resolver.fight, Scope::of(resolver.fight, who));
    let own = scope.applying(Stat::Initiative);
    let surprise = (fight.initiative(who).surprised && fight.rules.is_2024()).then_some(known!("surprised"));
    let edge = d20::edge_of(&own, Edge { advantage: None, disadvantage: surprise });
    let roll = D20::with(edge, 0);
    let mut check = Occasion { target: Some(id), test: Some(Test::Check(Ability::Dex)), roll, ..default() };
    let thrown = own
        .iter()
        .filter_map(Applied::dice)
        .filter(|dice| !dice.is_flat())
        .map(|dice| resolver.dice.total(&dice, false) - dice.modifier());
    // A stated bonus has its owner's traits in it, but not what comes and goes.
    let is_passing = |applied: &&Applied| {
        applied.holding.is_dose || applied.holding.giver.is_some() || applied.modifier.aura.is_some()
    };
    let passing = own.iter().filter(|_| fight.initiative(who).bonus.is_some()).filter(is_passing);
    let added = thrown.sum::<Amount>() + passing.clone().map(|applied| applied.flat().truncated()).sum::<Amount>();
    let bonus = scope.initiative_bonus() + added.clamp(-MAX_STATISTIC, MAX_STATISTIC) as i32;
    d20::roll(resolver, &mut check, bonus, Die::Thrown);
    if resolver.is_recording() && fight.initiative(who).bonus.is_none() {
        check.roll.terms.splice(..0, scope.terms(Stat::Initiative, Ratio::whole(scope.modifier(Ability::Dex).into())));
    }
    let term = |applied: &Applied| Term { by: applied.holding.name().to_owned(), amount: applied.flat() };
    check
        .roll
        .terms
        .extend(passing.filter(|applied| resolver.is_recording() && applied.flat() != Ratio::ZERO).map(term));
    check.roll
}
