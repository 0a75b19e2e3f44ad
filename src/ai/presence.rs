//! What a creature does to those around it without acting: by a trait that hurts in every round, or by dying.

use super::{rating::harm_of, survey::Fighter};
use crate::{
    data::{
        lookup::Lookup,
        schema::{Cue, Expr, FeatureDef, Measure, Node, Operator, Outcome, Role, Stage, Trigger, Whom},
    },
    rules::{access::Fight, modifiers::Scope, triggers},
    units::Feet,
};

/// How far the most harmful of these features reaches in every round, and what it deals.
pub fn aura_of<'a>(defs: Lookup, features: impl Iterator<Item = &'a FeatureDef>) -> Option<(Feet, f64)> {
    let aura = |trigger: &Trigger| {
        let radius = match &trigger.to {
            Some(Whom::Some(_, picked)) => radius_of(picked),
            Some(Whom::One(Role::It)) => radius_of(trigger.of.as_ref()?),
            _ => None,
        };
        Some((radius?, harm_of(defs, &trigger.does)))
    };
    let each_round = |trigger: &&Trigger| matches!(trigger.on, Cue::StartsTurn | Cue::EndsTurn) && hurts(trigger);
    let auras = features.flat_map(|feature| &feature.triggers).filter(each_round).filter_map(aura);
    auras.max_by(|one, other| one.1.total_cmp(&other.1))
}

fn hurts(trigger: &Trigger) -> bool {
    trigger.does.iter().any(|outcome| outcome.any(|inner: &Outcome| !inner.damage().is_empty()))
}

/// The `within` of a test.
fn radius_of(test: &Expr) -> Option<Feet> {
    test.node().find(&|node| match node {
        Node::Binary(Operator::AtMost, sides) => match **sides {
            [Node::Measure(Role::It, Measure::Distance), Node::Number(feet)] => Some(Feet(feet)),
            _ => None,
        },
        _ => None,
    })
}

/// The worth of what a foe's death would do to the others.
pub fn wake_of<'f, 'w: 'f>(fight: &Fight, foe: &Fighter, others: impl Iterator<Item = &'f Fighter<'w>> + Clone) -> f64 {
    let effective = fight.effective(foe.who);
    let holdings = if effective.hears.has(Stage::Fell) { &effective.holdings[..] } else { &[] };
    let bursts = holdings.iter().flat_map(|holding| &holding.def.triggers);
    let bursts = bursts.filter(|own| own.on == Cue::Dies && own.of.is_none() && own.to.is_some() && hurts(own));
    let worth = |burst: &Trigger| {
        let caught = triggers::pick(Scope::of(fight, foe.who), burst.to.as_ref(), None);
        let damage = harm_of(fight.defs, &burst.does);
        let loss = |one: &Fighter| {
            let lost = damage.min(one.hp) * one.price + if damage >= one.hp { one.threat } else { 0.0 };
            if one.is_friend { -lost } else { lost }
        };
        others.clone().filter(|one| one.who != foe.who && caught.contains(&one.who)).map(loss).sum::<f64>()
    };
    bursts.map(worth).sum()
}
