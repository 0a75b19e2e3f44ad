use std::collections::BTreeSet;

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::{Autopilot, Flights, Journal, NextId, Questions, Roster, Rules, TurnOrder};
use crate::data::lookup::Definitions;
use crate::{
    data::schema::{RoomDef, sparse},
    dice::Roller,
    units::{Id, Point, Ticks, keywords},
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
