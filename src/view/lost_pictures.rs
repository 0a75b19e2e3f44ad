//! What the game master is told of pictures that cannot be shown.

use bevy::prelude::*;

use crate::{
    data::picture::{Backdrop, PictureKey, Pictures, Portrait},
    rules::creature::{CreatureName, Roster, read},
};

/// A line for the map and a line for the tokens, where their pictures are missing or damaged.
pub fn lost_pictures(world: &World, arena: Entity) -> Vec<String> {
    let is_there = |key: PictureKey| world.get_resource::<Pictures>().is_some_and(|all| all.get(key).is_some());
    let map = world.get::<Backdrop>(arena).filter(|map| !map.picture.is_some_and(is_there));
    let lacks = |who: &Entity| world.get::<Portrait>(*who).is_some_and(|portrait| !is_there(portrait.0));
    let faceless = read::<Roster>(world, arena).entities().filter(lacks);
    let names: Vec<_> = faceless.take(8).map(|who| read::<CreatureName>(world, who).to_string()).collect();
    let subjects =
        map.map(|map| format!("the map {}", map.name)).into_iter().chain((!names.is_empty()).then(|| names.join(", ")));
    subjects.map(|subject| format!("The picture of {subject} is missing or damaged. All else is there.")).collect()
}
