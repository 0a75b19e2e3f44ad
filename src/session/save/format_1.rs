//! Brings the components of format 1 up to date. Those not named here have only gained fields with defaults.

use std::collections::BTreeMap;

use bevy::prelude::default;
use ron::error::SpannedResult;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    rules::{
        arena::Flights,
        creature::{Activity, Economy, Preparing},
        registry::{saved_form, to_text},
        values::Place,
    },
    units::{CreatureId, Feet, Id, Ratio, Ticks},
};

/// A component's text as it would be written now, if that differs.
pub fn upgrade(key: &str, text: &str) -> SpannedResult<Option<String>> {
    match key {
        "activity" => convert(text, activity),
        "economy" => convert(text, economy),
        "flights" => convert(text, flights),
        _ => Ok(None),
    }
}

fn convert<Old: DeserializeOwned, New: Serialize>(text: &str, change: fn(Old) -> New) -> SpannedResult<Option<String>> {
    saved_form().from_str(text).map(|old| to_text(&change(old)))
}

#[derive(Default, Deserialize)]
#[serde(rename = "Activity", default, deny_unknown_fields)]
struct OldActivity {
    preparing: Option<Box<Preparing>>,
    recovery: Ticks,
    general_cooldown: Ticks,
    cooldowns: BTreeMap<Id, Ticks>,
    place: Option<Place>,
    regeneration_stopped: bool,
}

fn activity(old: OldActivity) -> Activity {
    let OldActivity { preparing, recovery, general_cooldown, cooldowns, place, regeneration_stopped } = old;
    let marks = regeneration_stopped.then(|| (Id::new("regeneration_stopped"), Ratio::ONE)).into_iter().collect();
    Activity { preparing, recovery, general_cooldown, cooldowns, place, marks, ..default() }
}

#[derive(Default, Deserialize)]
#[serde(rename = "Economy", default, deny_unknown_fields)]
struct OldEconomy {
    action: bool,
    bonus: bool,
    reaction: bool,
    free: bool,
    moved: Feet,
    owed: Vec<Id>,
    sneak_attacked: bool,
    cast: bool,
    opening: Option<(CreatureId, bool)>,
}

fn economy(old: OldEconomy) -> Economy {
    let OldEconomy { action, bonus, reaction, free, moved, owed, sneak_attacked, cast, opening } = old;
    let once = sneak_attacked.then(|| Id::new("sneak_attack")).into_iter().collect();
    Economy { action, bonus, reaction, free, moved, owed, once, cast, opening, ..Economy::default() }
}

/// Format 1 kept a flight's aim and its spell level in its order alone.
fn flights(mut flights: Flights) -> Flights {
    for flight in &mut flights.all {
        if let Some(cause) = &mut flight.cause {
            cause.at = flight.order.at;
            cause.slot = flight.action.spell.as_ref().map_or(0, |spell| flight.order.slot.unwrap_or(spell.level));
        }
    }
    flights
}
