use std::collections::{BTreeMap, BTreeSet};

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    indices::{Listeners, Timed},
    order::{Clock, TurnOrder},
    settings::Rules,
    walls::{Explored, Walls},
};
use crate::{
    data::{
        lookup::Definitions,
        schema::{DoorState, Light, RoomDef, sparse},
    },
    dice::Roller,
    rules::{
        agenda::{Agenda, Flight, Question, Zone},
        creature::{DefaultArena, NextId, Roster, SideIndex, blank},
        journal::Journal,
    },
    units::{CreatureId, Id, Point},
};

/// One fight: its rules, clock, turn order, dice and journal.
///
/// A game that never spawns one gets a default arena, which every combatant joins. Despawning that one makes
/// a new one, with a new clock and the default rules, for those who are spawned from then on.
#[derive(Component, Clone, Debug, Default)]
#[component(on_despawn = replace_default_arena)]
#[require(Rules, Encounter, Clock, TurnOrder, Roller, NextId, Definitions, Flights, Questions)]
#[require(Zones, Walls, Explored, Agenda, Roster, Journal, SideIndex, Listeners, Timed)]
#[non_exhaustive]
pub struct Arena;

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
        /// The doors that are not simply closed. They are apart from the walls, which seldom change.
        pub doors: BTreeMap<Id, DoorState>,
        /// The light wherever no zone says otherwise.
        pub light: Light,
        /// Opposite corners of the map.
        pub bounds: Option<(Point, Point)>,
    }
}

impl Encounter {
    pub fn door(&self, name: Id) -> DoorState {
        self.doors.get(&name).copied().unwrap_or_default()
    }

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

sparse! {
    #[derive(Component)]
pub struct Flights {
        /// In launch order.
        pub all: Vec<Flight>,
        /// How many preparations have begun, to order them.
        pub begun: u64,
    }
}

/// The saves that wait for a player's `answer`, the oldest first.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Questions(pub Vec<Question>);

#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Zones(pub Vec<Zone>);

impl Zones {
    /// The last of this name that a creature has made.
    pub fn newest(&self, maker: CreatureId, name: Id) -> Option<&Zone> {
        self.0.iter().rfind(|zone| zone.is(maker, name))
    }
}

blank!(Rules, Encounter, Clock, TurnOrder, Roller, Definitions, Flights, Questions, Zones, Listeners, Timed);
blank!(Walls, Explored);
