//! The handle through which rules reach one arena and its creatures.

use std::{
    any::Any,
    ops::{Deref, DerefMut},
    sync::LazyLock,
};

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};

use super::*;
use crate::{dice::Roller, units::CreatureId};

/// A component that reads as its default on an entity that lacks it, such as one that a game despawned.
pub trait Blank: Component + Default {
    fn blank() -> &'static Self;
}

macro_rules! blank {
    ($($kind:ty),* $(,)?) => {$(
        impl Blank for $kind {
            fn blank() -> &'static Self {
                static BLANK: LazyLock<$kind> = LazyLock::new(<$kind>::default);
                &BLANK
            }
        }
    )*};
}

blank!(Rules, Encounter, Clock, TurnOrder, Roller, NextId, Definitions, Flights, Questions, Roster, Journal, Autopilot);
blank!(Block, Defense, Armor, LastStand, Reflection, HitHandlers, Remains, Door, LastHit);

/// An entity's component, or a blank one.
pub fn read<T: Blank>(world: &World, entity: Entity) -> &T {
    world.get(entity).unwrap_or_else(|| T::blank())
}

/// Takes the writes meant for a creature that is gone.
#[derive(Default)]
pub struct Void(Option<Box<dyn Any + Send + Sync>>);

impl Void {
    #[cold]
    fn swallow<T: Blank>(&mut self) -> &mut T {
        match self.0.insert(Box::new(T::default())).downcast_mut() {
            Some(blank) => blank,
            None => unreachable!("a value has the type that it was just given"),
        }
    }
}

macro_rules! creatures {
    (fixed { $($fixed:ident: $fixed_kind:ty),* $(,)? } changing { $($get:ident $get_mut:ident: $kind:ty),* $(,)? }) => {
        blank!($($fixed_kind,)* $($kind),*);

        /// A query for each component, so that a rule pays only for what it looks at.
        #[derive(SystemParam)]
        pub struct Creatures<'w, 's> {
            $($fixed: Query<'w, 's, &'static $fixed_kind>,)*
            $($get: Query<'w, 's, &'static mut $kind>,)*
            pub healths: Query<'w, 's, &'static mut Health>,
            pub remains: Query<'w, 's, &'static mut Remains>,
            pub doors: Query<'w, 's, &'static Door>,
            pub pilots: Query<'w, 's, &'static Pilot>,
            pub handlers: Query<'w, 's, &'static HitHandlers>,
            void: Local<'s, Void>,
        }

        impl<'w> Creatures<'w, '_> {
            $(#[inline]
            pub fn $fixed(&self, who: Entity) -> &'w $fixed_kind {
                self.$fixed.get_inner(who).unwrap_or_else(|_| Blank::blank())
            })*

            $(#[inline]
            pub fn $get(&self, who: Entity) -> &$kind {
                self.$get.get(who).unwrap_or_else(|_| Blank::blank())
            }

            #[inline]
            pub fn $get_mut(&mut self, who: Entity) -> &mut $kind {
                self.$get.get_mut(who).map_or_else(|_| self.void.swallow(), Mut::into_inner)
            })*
        }
    };
}

creatures! {
    fixed { membership: Membership, name: CreatureName, identity: Identity, arms: Arms, moves: Moves, resistances: Resistances }
    changing {
        secrecy secrecy_mut: Secrecy,
        temp_hp temp_hp_mut: TempHp,
        life life_mut: Life,
        death_saves death_saves_mut: DeathSaves,
        initiative initiative_mut: Initiative,
        stats stats_mut: Stats,
        position position_mut: Position,
        pools pools_mut: Pools,
        inventory inventory_mut: Inventory,
        knowledge knowledge_mut: Knowledge,
        status status_mut: Status,
        activity activity_mut: Activity,
        reserves reserves_mut: Reserves,
        economy economy_mut: Economy,
        intent intent_mut: Intent,
        tally tally_mut: Tally,
    }
}

impl Creatures<'_, '_> {
    pub fn id(&self, who: Entity) -> CreatureId {
        self.membership(who).id
    }

    pub fn health(&self, who: Entity) -> Option<Health> {
        self.healths.get(who).ok().copied()
    }

    /// Dead, or no longer there.
    pub fn is_dead(&self, who: Entity) -> bool {
        self.life.get(who).map_or(true, |life| *life == Life::Dead)
    }

    pub fn spot(&self, who: Entity) -> crate::units::Point {
        self.position(who).spot
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct ArenaParts {
    rules: &'static Rules,
    encounter: &'static Encounter,
    definitions: &'static Definitions,
    roster: &'static Roster,
    clock: &'static mut Clock,
    order: &'static mut TurnOrder,
    dice: &'static mut Roller,
    journal: &'static mut Journal,
    flights: &'static mut Flights,
    questions: &'static mut Questions,
    autopilot: &'static mut Autopilot,
}

/// All arenas, as a system parameter.
#[derive(SystemParam)]
pub struct Boards<'w, 's> {
    pub creatures: Creatures<'w, 's>,
    arenas: Query<'w, 's, ArenaParts>,
    shelves: Res<'w, Shelves>,
    pub agenda: ResMut<'w, Agenda>,
}

impl<'w, 's> Boards<'w, 's> {
    #[inline]
    pub fn enter(&mut self, arena: Entity) -> Option<Board<'_, 'w, 's>> {
        let parts = self.arenas.get_mut(arena).ok()?;
        Some(Board {
            arena,
            rules: parts.rules,
            encounter: parts.encounter,
            defs: Lookup { own: parts.definitions, shelves: &self.shelves },
            roster: parts.roster,
            clock: parts.clock,
            order: parts.order,
            dice: parts.dice,
            journal: parts.journal,
            flights: parts.flights,
            questions: parts.questions,
            autopilot: parts.autopilot,
            agenda: self.agenda.bypass_change_detection(),
            creatures: &mut self.creatures,
        })
    }
}

/// One arena and its creatures. Most rules are methods of it, each in the file of its subject.
pub struct Board<'a, 'w, 's> {
    pub arena: Entity,
    pub rules: &'a Rules,
    pub encounter: &'a Encounter,
    pub defs: Lookup<'a>,
    pub roster: &'a Roster,
    pub clock: Mut<'a, Clock>,
    pub order: Mut<'a, TurnOrder>,
    pub dice: Mut<'a, Roller>,
    pub journal: Mut<'a, Journal>,
    pub flights: Mut<'a, Flights>,
    pub questions: Mut<'a, Questions>,
    pub autopilot: Mut<'a, Autopilot>,
    pub agenda: &'a mut Agenda,
    pub creatures: &'a mut Creatures<'w, 's>,
}

impl<'w, 's> Deref for Board<'_, 'w, 's> {
    type Target = Creatures<'w, 's>;

    fn deref(&self) -> &Self::Target {
        self.creatures
    }
}

impl DerefMut for Board<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.creatures
    }
}

impl Board<'_, '_, '_> {
    pub fn entity(&self, id: CreatureId) -> Option<Entity> {
        self.roster.entity(id)
    }

    pub fn entities(&self, ids: &[CreatureId]) -> Targets {
        ids.iter().filter_map(|id| self.entity(*id)).collect()
    }

    /// Whoever has the turn.
    pub fn holder(&self) -> Option<Entity> {
        self.entity(self.order.turn?)
    }

    pub fn are_friends(&self, one: Entity, other: Entity) -> bool {
        self.identity(one).side() == self.identity(other).side()
    }

    /// A character's level, or else a monster's challenge rating.
    pub fn level(&self, who: Entity) -> u32 {
        level_of(self.stats(who), self.identity(who))
    }
}

pub fn level_of(stats: &Stats, identity: &Identity) -> u32 {
    stats.level.or(identity.cr.map(|cr| cr.whole())).unwrap_or(0)
}

/// A list of creatures that is nearly always short.
pub type Targets = smallvec::SmallVec<[Entity; 2]>;
