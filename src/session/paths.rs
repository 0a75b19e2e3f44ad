//! Between a request's path and the table of fields.

use bevy::prelude::*;

use super::{
    fields::{self, Found},
    names::Names,
    reply::Refusal,
    request::Path,
};
use crate::{
    rules::creature::{CreatureName, read},
    view::Viewer,
};

/// The field that a path names, and whose it is.
pub fn resolve(names: Names, path: &Path) -> Result<(Found, Vec<Entity>), Refusal> {
    let Viewer { world, arena, .. } = names.0;
    Ok(match path {
        Path::Creatures(ids, field) => (fields::find(world, arena, field, false)?, names.creatures(ids)?),
        Path::Arena(path) => (fields::find(world, arena, path, true)?, vec![arena]),
    })
}

/// The whole path, as `set` takes it.
pub fn spell_path(names: Names, found: &Found, subject: Entity) -> String {
    if subject == names.0.arena {
        return found.path();
    }
    let name = read::<CreatureName>(names.0.world, subject).to_string();
    if name.contains([',', '.', '=']) {
        format!("\"{name}\".{}", found.path())
    } else {
        format!("{name}.{}", found.path())
    }
}
