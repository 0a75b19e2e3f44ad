//! What a creature's traits do without its acting: hurt in every round, burst at its death, or wake with an effect.

use bevy::prelude::Entity;

use super::rating::harm_of;
use crate::{
    data::{
        lookup::Lookup,
        schema::{
            Cue, EffectDef, Expr, FeatureDef, Measure, Modifier, Node, Operator, Outcome, Role, Stage, Trigger, Whom,
        },
    },
    rules::{access::Fight, creature::Targets, modifiers::Scope, outcomes, triggers},
    units::{Feet, Ratio},
};

/// How far the most harmful of these features reaches on these events, and what it deals.
pub fn harm_around<'a>(
    defs: Lookup,
    features: impl Iterator<Item = &'a FeatureDef>,
    events: &[Cue],
) -> Option<(Feet, f64)> {
    let aura = |trigger: &Trigger| {
        let radius = match &trigger.to {
            Some(Whom::Some(_, picked)) => radius_of(picked),
            Some(Whom::One(Role::It)) => radius_of(trigger.of.as_ref()?),
            _ => None,
        };
        Some((radius?, harm_of(defs, &trigger.does)))
    };
    let is_meant = |trigger: &&Trigger| events.contains(&trigger.on) && hurts(trigger);
    let auras = features.flat_map(|feature| &feature.triggers).filter(is_meant).filter_map(aura);
    auras.max_by(|one, other| one.1.total_cmp(&other.1))
}

/// Whether something of a creature's that takes note of its attacks would end with its turn, as things stand.
pub fn needs_a_blow(fight: &Fight, who: Entity) -> bool {
    fn ends(scope: Scope, outcome: &Outcome) -> bool {
        match outcome {
            Outcome::If(branch) => {
                let side = if outcomes::fits(scope, branch) { &branch.then } else { &branch.otherwise };
                side.iter().any(|inner| ends(scope, inner))
            }
            other => matches!(other, Outcome::End | Outcome::Cure(_)),
        }
    }
    let holdings = fight.effective(who).holdings.iter();
    holdings.filter(|holding| holding.def.triggers.iter().any(|own| own.on == Cue::HasAttacked)).any(|holding| {
        let scope = Scope::of(fight, who).with(holding);
        let at_the_end = holding.def.triggers.iter().filter(|own| own.on == Cue::EndsTurn && scope.allows(&own.when));
        at_the_end.flat_map(|own| &own.does).any(|outcome| ends(scope, outcome))
    })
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

/// Those of a creature's modifiers that lack only this effect on it, of all the effects that they ask for.
pub fn woken_by<'a>(fight: &'a Fight<'a>, who: Entity, def: &'a EffectDef) -> impl Iterator<Item = &'a Modifier> {
    /// How many of the effects that a test asks for are this one, unless another is missing.
    fn asks(test: &Node, def: &EffectDef, scope: &Scope) -> Option<u32> {
        match test {
            Node::Binary(Operator::And, sides) => sides.iter().map(|side| asks(side, def, scope)).sum(),
            Node::Has(Role::Me, name) if def.answers_to(*name) => Some(1),
            Node::Has(Role::Me, _) => (scope.value(test) != Ratio::ZERO).then_some(0),
            _ => Some(0),
        }
    }
    let (scope, holdings) = (Scope::of(fight, who), &fight.effective(who).holdings);
    let waits = move |own: &&Modifier| own.when.as_ref().and_then(|test| asks(test.node(), def, &scope)) > Some(0);
    holdings.iter().flat_map(|holding| &holding.def.modifiers).filter(waits)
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
