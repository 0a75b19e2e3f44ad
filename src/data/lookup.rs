//! The layers of definitions that an arena sees, and finding ids in them.

use crate::{
    data::schema::{Catalog, EffectDef},
    units::{Id, ParseError, known, unknown},
};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// The definitions that an arena sees: its own, then the user's, then the built-in ones.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Definitions {
    pub own: Arc<Catalog>,
}

/// The libraries under every arena's own definitions, the one that wins first.
#[derive(Resource, Clone, Default)]
pub struct Libraries(pub Vec<Arc<Catalog>>);

/// Looks ids up through all layers of definitions.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub own: &'a Definitions,
    pub libraries: &'a Libraries,
    /// What the edition changes in the built-in library, which is the last.
    pub revised: Option<&'a Catalog>,
}

/// The group that holds every damage type, and untyped damage too.
pub const EVERY_TYPE: Id = known!("all");

impl<'a> Lookup<'a> {
    pub fn layers(self) -> impl DoubleEndedIterator<Item = &'a Catalog> {
        let (above, built_in) = self.libraries.0.split_at(self.libraries.0.len().saturating_sub(1));
        let above = std::iter::once(&self.own.own).chain(above).map(|layer| &**layer);
        above.chain(self.revised).chain(built_in.iter().map(|layer| &**layer))
    }

    /// The definition with this id in one section: `lookup.get(|all| &all.actions, id)`.
    pub fn get<T: 'a>(self, section: fn(&Catalog) -> &BTreeMap<Id, T>, id: Id) -> Option<&'a T> {
        self.layers().find_map(|layer| section(layer).get(&id))
    }

    /// All of one section, by id.
    pub fn all<T: 'a>(self, section: fn(&Catalog) -> &BTreeMap<Id, T>) -> BTreeMap<Id, &'a T> {
        self.layers().rev().flat_map(|layer| section(layer).iter().map(|(id, def)| (*id, def))).collect()
    }

    pub fn effect(self, id: Id) -> Result<&'a Arc<EffectDef>, ParseError> {
        self.get(|all| &all.effects, id)
            .ok_or_else(|| unknown("effect", id.as_str(), self.all(|all| &all.effects).keys()))
    }

    pub fn types(self) -> BTreeSet<Id> {
        self.layers().flat_map(|layer| layer.types.iter().copied()).collect()
    }

    pub fn types_and_groups(self) -> BTreeSet<Id> {
        let mut names = self.types();
        names.extend(self.all(|all| &all.groups).into_keys().chain([EVERY_TYPE]));
        names
    }

    /// Whether `name`, a type or a group, takes in damage of this type.
    pub fn covers(self, name: Id, damage_type: Option<Id>) -> bool {
        name == EVERY_TYPE
            || damage_type.is_some_and(|damage_type| {
                name == damage_type
                    || self.get(|all| &all.groups, name).is_some_and(|group| group.contains(&damage_type))
            })
    }

    pub fn any_covers(self, names: &[Id], damage_type: Option<Id>) -> bool {
        names.iter().any(|name| self.covers(*name, damage_type))
    }

    /// The value listed for the type itself, else for a group of it, else for `all`.
    pub fn closest<T>(self, entries: impl Iterator<Item = (Id, T)>, damage_type: Option<Id>) -> Option<T> {
        entries
            .filter(|(name, _)| self.covers(*name, damage_type))
            .min_by_key(|(name, _)| (Some(*name) != damage_type, *name == EVERY_TYPE))
            .map(|(_, value)| value)
    }
}
