//! The definitions that an arena sees under its rules.

use std::sync::LazyLock;

use bevy::prelude::*;

use super::Rules;
use crate::data::{
    load,
    lookup::{Definitions, Libraries, Lookup},
};

impl<'a> Lookup<'a> {
    #[inline]
    pub fn under(rules: &Rules, own: &'a Definitions, libraries: &'a Libraries) -> Self {
        Self { own, libraries, revised: rules.is_2024().then(load::revised) }
    }

    pub fn of(world: &'a World, arena: Entity) -> Self {
        static NONE: LazyLock<(Rules, Definitions)> = LazyLock::new(default);
        Self::under(world.get(arena).unwrap_or(&NONE.0), world.get(arena).unwrap_or(&NONE.1), world.resource())
    }
}
