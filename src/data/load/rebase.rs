//! Carries a file's edits over to definitions that have been tuned since it was read.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{data::schema::Catalog, units::Id};

/// `edited`, with each number of an action or effect that the file left as in `former` taken from `tuned`.
pub fn rebase(former: &Catalog, edited: &Catalog, tuned: &Catalog) -> Catalog {
    Catalog {
        actions: section(&former.actions, &edited.actions, &tuned.actions),
        effects: section(&former.effects, &edited.effects, &tuned.effects),
        ..edited.clone()
    }
}

type Section<T> = BTreeMap<Id, Arc<T>>;

fn section<T: Serialize + DeserializeOwned>(
    former: &Section<T>,
    edited: &Section<T>,
    tuned: &Section<T>,
) -> Section<T> {
    let rebased = |id: &Id, edited: &T| {
        let [former, edited, tuned] =
            [&**former.get(id)?, edited, tuned.get(id)?].map(|def| serde_json::to_value(def).ok());
        serde_json::from_value(merge(former.as_ref(), edited.as_ref(), tuned.as_ref())?).ok()
    };
    edited.iter().map(|(id, def)| (*id, rebased(id, def).map_or_else(|| def.clone(), Arc::new))).collect()
}

/// Where both have changed one value, the file wins.
fn merge(former: Option<&Value>, edited: Option<&Value>, tuned: Option<&Value>) -> Option<Value> {
    use Value::{Array, Object};
    match (former, edited, tuned) {
        _ if former == edited => tuned.cloned(),
        (Some(Object(former)), Some(Object(edited)), Some(Object(tuned))) => {
            let keys = edited.keys().chain(tuned.keys());
            let entries =
                keys.filter_map(|key| Some((key.clone(), merge(former.get(key), edited.get(key), tuned.get(key))?)));
            Some(Object(entries.collect()))
        }
        (Some(Array(former)), Some(Array(edited)), Some(Array(tuned)))
            if former.len() == edited.len() && edited.len() == tuned.len() =>
        {
            (0..edited.len()).map(|index| merge(former.get(index), edited.get(index), tuned.get(index))).collect()
        }
        _ => edited.cloned(),
    }
}
