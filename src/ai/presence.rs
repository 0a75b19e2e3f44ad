//! What a creature does to those around it without acting: by a trait that hurts in every round, or by dying.

use bevy::prelude::Entity;

use super::rating::harm_of;
use crate::{
    data::{
        lookup::Lookup,
        schema::{Cue, Expr, FeatureDef, Measure, Node, Operator, Outcome, Role, Stage, Trigger, Whom},
    },
    rules::{access::Fight, creature::Targets, modifiers::Scope, triggers},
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
    trigger.does.iter().any(Outcome::deals_damage)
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

/// For each trigger of a creature's death that deals damage: whom it would catch, and what it deals.
pub fn bursts_of<'a>(fight: &'a Fight<'a>, who: Entity) -> impl Iterator<Item = (Targets, f64)> + 'a {
    let effective = fight.effective(who);
    let holdings = if effective.hears.has(Stage::Fell) { &effective.holdings[..] } else { &[] };
    let all = holdings.iter().flat_map(|holding| &holding.def.triggers);
    let bursts = all.filter(|own| own.on == Cue::Dies && own.of.is_none() && own.to.is_some() && hurts(own));
    bursts
        .map(move |own| (triggers::pick(Scope::of(fight, who), own.to.as_ref(), None), harm_of(fight.defs, &own.does)))
}
