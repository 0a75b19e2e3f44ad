//! Fills in the ids and names that a file may leave out.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    data::schema::{Catalog, CreatureDef, is_default},
    units::Id,
};

/// Ids come from the map keys, and missing names from the ids.
pub fn normalise(catalog: &mut Catalog) {
    fn each<T: Clone>(map: &mut BTreeMap<Id, Arc<T>>, fill: impl Fn(Id, &mut T)) {
        map.iter_mut().for_each(|(id, def)| fill(*id, Arc::make_mut(def)));
    }
    each(&mut catalog.weapons, |id, weapon| weapon.id = named(id, &mut weapon.name));
    each(&mut catalog.actions, |id, action| action.id = named(id, &mut action.name));
    each(&mut catalog.effects, |id, effect| effect.id = named(id, &mut effect.name));
    each(&mut catalog.features, |id, feature| feature.id = named(id, &mut feature.name));
    each(&mut catalog.flags, |id, feature| feature.id = named(id, &mut feature.name));
    each(&mut catalog.classes, |id, class| {
        named(id, &mut class.name);
        class.levels.values_mut().for_each(name_actions);
    });
    each(&mut catalog.bestiary, |id, creature| {
        creature.id = id;
        normalise_creature(creature);
    });
}

/// Gives a creature and its own actions an id or a name, where they have only the other.
pub fn normalise_creature(creature: &mut CreatureDef) {
    if is_default(&creature.id) {
        creature.id = creature.name.parse().unwrap_or_default();
    }
    named(creature.id, &mut creature.name);
    name_actions(creature);
}

/// `Fire Breath (Recharge 5-6)` as `fire_breath`.
pub fn action_id(name: &str) -> Id {
    let stem = name.split_once(['(', '[']).map_or(name, |(stem, _)| stem);
    stem.parse().or_else(|_| name.parse()).unwrap_or_default()
}

fn named(id: Id, name: &mut String) -> Id {
    if name.trim().is_empty() {
        *name = id.title();
    }
    id
}

fn name_actions(creature: &mut CreatureDef) {
    for action in creature.actions.iter_mut().map(Arc::make_mut) {
        if is_default(&action.id) {
            action.id = action_id(&action.name);
        } else {
            named(action.id, &mut action.name);
        }
    }
}
