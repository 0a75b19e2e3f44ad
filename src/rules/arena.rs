use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{Autopilot, Flights, Journal, NextId, Questions, Roster, Rules, TurnOrder};
use crate::{
    defs::{Catalog, EffectDef, RoomDef, sparse},
    dice::Roller,
    units::{Id, ParseError, Point, Ticks, keywords, unknown},
};

/// One fight: its rules, clock, turn order, dice and journal.
///
/// A game that never spawns one gets a default arena, which every combatant joins. Despawning that one makes
/// a new one, with a new clock and the default rules, for those who are spawned from then on.
#[derive(Component, Debug, Default)]
#[component(on_despawn = replace_default_arena)]
#[require(Rules, Encounter, Clock, TurnOrder, Roller, NextId, Definitions, Flights, Questions)]
#[require(Roster, Journal, Autopilot)]
#[non_exhaustive]
pub struct Arena;

/// The arena of combatants that name none.
#[derive(Resource)]
pub struct DefaultArena(pub Entity);

impl FromWorld for DefaultArena {
    fn from_world(world: &mut World) -> Self {
        Self(world.spawn(Arena).id())
    }
}

fn replace_default_arena(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world.get_resource::<DefaultArena>().is_some_and(|default| default.0 == entity) {
        let next = world.commands().spawn(Arena).id();
        world.resource_mut::<DefaultArena>().0 = next;
    }
}

sparse! {
    /// The place where a fight happens.
    #[derive(Component)]
    pub struct Encounter {
        pub title: String,
        /// Room flags that hold everywhere.
        pub flags: BTreeSet<Id>,
        /// The spot that `add --radius` measures from.
        pub marker: Point,
        pub rooms: Vec<RoomDef>,
    }
}

impl Encounter {
    pub fn room_at(&self, spot: Point) -> Option<&RoomDef> {
        self.rooms.iter().find(|room| room.holds(spot))
    }

    pub fn room(&self, id: Id) -> Option<&RoomDef> {
        self.rooms.iter().find(|room| room.id == id)
    }

    pub fn has_flag_at(&self, spot: Point, flag: Id) -> bool {
        self.flags.contains(&flag) || self.room_at(spot).is_some_and(|room| room.flags.contains(&flag))
    }
}

keywords! {
    #[derive(Default)]
    ClockKind "clock" {
        #[default]
        Turns = "turns",
        Realtime = "realtime",
    }
}

sparse! {
    #[derive(Component, Copy)]
    pub struct Clock {
        pub kind: ClockKind,
        pub time: Ticks,
    }
}

impl Clock {
    pub fn is_realtime(&self) -> bool {
        self.kind == ClockKind::Realtime
    }
}

/// The definitions that an arena sees: its own, then the user's, then the built-in ones.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Definitions {
    pub own: Arc<Catalog>,
}

/// The libraries under every arena's own definitions, the one that wins first.
#[derive(Resource, Clone, Default)]
pub struct Shelves(pub Vec<Arc<Catalog>>);

/// Looks ids up through all layers of definitions.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub own: &'a Definitions,
    pub shelves: &'a Shelves,
}

/// The group that holds every damage type, and untyped damage too.
pub const EVERY_TYPE: Id = Id::known("all");

impl<'a> Lookup<'a> {
    pub fn of(world: &'a World, arena: Entity) -> Self {
        Self { own: super::read(world, arena), shelves: world.resource() }
    }

    pub fn layers(self) -> impl DoubleEndedIterator<Item = &'a Catalog> {
        std::iter::once(&self.own.own).chain(&self.shelves.0).map(|layer| &**layer)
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
