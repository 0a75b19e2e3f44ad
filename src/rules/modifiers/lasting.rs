//! What follows from a creature's stat block alone. Effects come and go far more often than that changes.

use std::sync::Arc;

use bevy::{ecs::change_detection::Tick, prelude::*};

use crate::{
    data::{
        load::implied_features,
        lookup::Lookup,
        schema::{ActionDef, Activation, Catalog, FeatureDef, Targeting, is_default},
    },
    rules::{access::Fight, creature::LEGENDARY_RESISTANCES, repertoire, values::Holding},
    units::{Feet, Id},
};

/// When each thing that a [`Lasting`] follows from had last changed.
pub type Stamp = [Tick; 7];

/// The part of a creature's `Effective` that is kept from one change of its effects to the next. It is never saved.
#[derive(Component, Debug, Default)]
pub struct Lasting {
    stamp: Option<Stamp>,
    pub(super) holdings: Vec<Holding>,
    pub(super) reach: Option<Feet>,
    pub(super) has_priorities: bool,
    pub(super) keeps_threat: bool,
    following: Option<Following>,
}

/// A creature's actions that follow an event.
#[derive(Debug)]
pub(super) struct Following {
    /// The actions that were lent to it, and whether it had legendary resistances.
    given: (Vec<Id>, bool),
    pub follows_hits: bool,
    pub reactions: Arc<[Arc<ActionDef>]>,
}

impl Lasting {
    pub(super) fn of(fight: &Fight, who: Entity) -> Self {
        let (defs, stats, arms) = (fight.defs, fight.stats(who), fight.arms(who));
        let implied = implied_features(arms.sneak_attack.as_ref(), stats.regeneration.as_ref()).map(Arc::new);
        let mastered = arms.masteries.iter().filter(|_| fight.rules.is_2024());
        let masteries = mastered.filter_map(|weapon| defs.get(|all| &all.weapons, *weapon)?.mastery);
        let feats = stats.feats.iter().copied().chain(masteries).filter_map(|id| defs.get(|all| &all.features, id));
        let entries = feats.chain(&arms.traits).cloned().chain(implied);
        Self {
            stamp: None,
            holdings: entries.filter_map(|entry| holding_of(defs, &entry)).collect(),
            reach: repertoire::melee_attacks(fight, who).iter().filter_map(|attack| attack.melee_reach()).max(),
            has_priorities: fight.tactic(who, |own| own.priorities.0.first().map(drop)).is_some(),
            keeps_threat: fight.tactic(who, |own| own.targeting).unwrap_or(fight.rules.targeting) == Targeting::Threat,
            following: None,
        }
    }

    pub(super) fn renew(&mut self, fight: &Fight, who: Entity, stamp: Stamp) -> &mut Self {
        if self.stamp != Some(stamp) {
            *self = Self { stamp: Some(stamp), ..Self::of(fight, who) };
        }
        self
    }

    pub(super) fn following(
        &mut self,
        fight: &Fight,
        who: Entity,
        lent: Vec<Id>,
        library: &mut Followers,
    ) -> &Following {
        let given = (lent, fight.reserves(who).legendary_resistances.max > 0);
        self.following.take_if(|known| known.given != given);
        self.following.get_or_insert_with(|| {
            let own = &fight.arms(who).actions;
            let is_its = |action: &&Arc<ActionDef>| {
                (!action.needs_knowledge() || fight.knowledge(who).has(action.id) || given.0.contains(&action.id))
                    && (given.1 || !action.cost.contains_key(&LEGENDARY_RESISTANCES))
                    && own.iter().all(|own| own.id != action.id)
            };
            let found = own.iter().filter(|action| follows(action)).chain(library.of(fight.defs).iter().filter(is_its));
            Following {
                follows_hits: found.clone().any(|action| action.takes == Some(Activation::AfterHit)),
                reactions: found.filter(|action| !action.answers.is_empty()).cloned().collect(),
                given,
            }
        })
    }
}

/// A stat block's trait as a feature. It may only name one of the library's, and give it a value.
fn holding_of(defs: Lookup, entry: &Arc<FeatureDef>) -> Option<Holding> {
    let Some(like) = entry.like else {
        let id = || if is_default(&entry.id) { Id::new(&entry.name) } else { entry.id };
        // A library's feature with no rules can still be asked for by its id.
        return (entry.has_rules() || !is_default(&entry.id))
            .then(|| Holding::of(&Arc::new(FeatureDef { id: id(), ..FeatureDef::clone(entry) })));
    };
    let general = Holding::of(defs.get(|all| &all.features, like)?);
    let types = if entry.types.is_empty() { general.types.clone() } else { entry.types.clone() };
    Some(Holding { value: entry.value.clone().or(general.value.clone()), types, ..general })
}

fn follows(action: &ActionDef) -> bool {
    !action.answers.is_empty() || action.takes == Some(Activation::AfterHit)
}

/// The library's actions that follow an event, as the last arena's definitions see them.
#[derive(Default)]
pub struct Followers(Option<((Arc<Catalog>, bool), Vec<Arc<ActionDef>>)>);

impl Followers {
    fn of(&mut self, defs: Lookup) -> &[Arc<ActionDef>] {
        let is_revised = defs.revised.is_some();
        // Each arena that defines nothing has an empty catalog of its own.
        let is_alike = |own: &Arc<Catalog>| {
            Arc::ptr_eq(own, &defs.own.own) || (own.actions.is_empty() && defs.own.own.actions.is_empty())
        };
        self.0.take_if(|((own, was_revised), _)| !is_alike(own) || *was_revised != is_revised);
        let find = || ((defs.own.own.clone(), is_revised), repertoire::shelved(defs, follows).cloned().collect());
        &self.0.get_or_insert_with(find).1
    }
}
