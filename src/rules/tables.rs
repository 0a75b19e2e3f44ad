//! Direct access to the columns that hold creatures and arenas.
//!
//! One attack looks at some thirty components. `Query::get` finds the column anew for each; here the columns
//! are found once a system, through contiguous iteration, and a look-up is only a row number.

use std::{any::Any, sync::LazyLock};

use bevy::{
    ecs::{
        change_detection::{ContiguousComponentTicksMut, ContiguousMut, Tick},
        entity::Entities,
        query::QueryData,
        storage::TableId,
        system::SystemParam,
    },
    prelude::*,
};

use super::*;
use crate::data::lookup::{Definitions, Libraries, Lookup};
use crate::{
    dice::Roller,
    units::{CreatureId, Point},
};

/// A component that reads as its default on an entity that lacks it, such as one that a game despawned.
pub trait Blank: Component + Default {
    fn blank() -> &'static Self;
}

macro_rules! blank {
    ($($kind:ty),* $(,)?) => {$(
        impl Blank for $kind {
            #[cold]
            fn blank() -> &'static Self {
                static BLANK: LazyLock<$kind> = LazyLock::new(<$kind>::default);
                &BLANK
            }
        }
    )*};
}

blank!(Rules, Encounter, Clock, TurnOrder, Roller, NextId, Definitions, Flights, Questions, Roster, Journal, Autopilot);
blank!(Block, Defense, Armor, LastStand, Reflection, HitHandlers, Remains, Door);

/// An entity's component, or a blank one.
pub fn read<T: Blank>(world: &World, entity: Entity) -> &T {
    world.get(entity).unwrap_or_else(|| T::blank())
}

/// Takes the writes meant for a creature that is gone.
#[derive(Default)]
struct Void(Option<Box<dyn Any + Send + Sync>>);

impl Void {
    #[cold]
    fn swallow<T: Blank>(&mut self) -> &mut T {
        match self.0.insert(Box::new(T::default())).downcast_mut() {
            Some(blank) => blank,
            None => unreachable!("a value has the type that it was just given"),
        }
    }
}

/// A column in which each write is marked for change detection.
struct Column<'w, T> {
    values: &'w mut [T],
    ticks: ContiguousComponentTicksMut<'w>,
}

impl<'w, T> Column<'w, T> {
    fn new(column: ContiguousMut<'w, T>) -> Self {
        let (values, ticks) = ContiguousMut::bypass_change_detection_split(column);
        Self { values, ticks }
    }

    #[inline(always)]
    fn tracked(&mut self, row: usize) -> Tracked<'_, T> {
        let now = self.ticks.this_run();
        Tracked { value: &mut self.values[row], changed: &mut self.ticks.changed_mut()[row], now }
    }
}

/// A component that is marked as changed only if it is written to.
pub struct Tracked<'a, T> {
    value: &'a mut T,
    changed: &'a mut Tick,
    now: Tick,
}

impl<'a, T> Tracked<'a, T> {
    #[inline(always)]
    fn into_mut(self) -> &'a mut T {
        *self.changed = self.now;
        self.value
    }
}

impl<T> std::ops::Deref for Tracked<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> std::ops::DerefMut for Tracked<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        *self.changed = self.now;
        self.value
    }
}

/// The tables that one query matches.
///
/// Nearly all entities share one, in the order in which they were spawned. So a row is first guessed from the
/// entity's index, and asked of the world only if the guess is wrong.
struct Tables<'w, T> {
    entities: &'w Entities,
    largest: Option<T>,
    /// The entities of the largest table, and the index of the first.
    rows: &'w [Entity],
    first_index: u32,
    largest_id: Option<TableId>,
    others: Vec<(TableId, T)>,
}

impl<'w, T> Tables<'w, T> {
    fn new(entities: &'w Entities, chunks: impl Iterator<Item = (&'w [Entity], T)>) -> Self {
        let mut tables =
            Self { entities, largest: None, rows: &[], first_index: 0, largest_id: None, others: Vec::new() };
        for (rows, table) in chunks {
            let Some((first, place)) = rows.first().and_then(|first| Some((first, entities.get_spawned(*first).ok()?)))
            else {
                continue;
            };
            if rows.len() > tables.rows.len() {
                (tables.rows, tables.first_index) = (rows, first.index_u32());
                tables.others.extend(tables.largest_id.replace(place.table_id).zip(tables.largest.replace(table)));
            } else {
                tables.others.push((place.table_id, table));
            }
        }
        tables
    }

    #[inline(always)]
    fn guess(&self, entity: Entity) -> Option<usize> {
        let row = entity.index_u32().wrapping_sub(self.first_index) as usize;
        (self.rows.get(row) == Some(&entity)).then_some(row)
    }

    #[inline(always)]
    fn find(&self, entity: Entity) -> Option<(&T, usize)> {
        match self.guess(entity) {
            Some(row) => Some((self.largest.as_ref()?, row)),
            None => self.search(entity),
        }
    }

    #[inline(always)]
    fn find_mut(&mut self, entity: Entity) -> Option<(&mut T, usize)> {
        match self.guess(entity) {
            Some(row) => Some((self.largest.as_mut()?, row)),
            None => self.search_mut(entity),
        }
    }

    #[cold]
    #[inline(never)]
    fn search(&self, entity: Entity) -> Option<(&T, usize)> {
        let place = self.entities.get_spawned(entity).ok()?;
        let mut all = self
            .largest_id
            .zip(self.largest.as_ref())
            .into_iter()
            .chain(self.others.iter().map(|(id, table)| (*id, table)));
        all.find(|(id, _)| *id == place.table_id).map(|(_, table)| (table, place.table_row.index()))
    }

    #[cold]
    #[inline(never)]
    fn search_mut(&mut self, entity: Entity) -> Option<(&mut T, usize)> {
        let place = self.entities.get_spawned(entity).ok()?;
        let mut all = self
            .largest_id
            .zip(self.largest.as_mut())
            .into_iter()
            .chain(self.others.iter_mut().map(|(id, table)| (*id, table)));
        all.find(|(id, _)| *id == place.table_id).map(|(_, table)| (table, place.table_row.index()))
    }
}

/// Which of the components that few creatures have this one has.
#[derive(Clone, Copy, Default)]
pub struct Layers {
    pub block: bool,
    pub defense: bool,
    pub armor: bool,
    pub reflection: bool,
    pub last_stand: bool,
    pub handlers: bool,
    pub remains: bool,
}

macro_rules! creatures {
    (fixed { $($fixed:ident: $fixed_kind:ty),* $(,)? } changing { $($get:ident $get_mut:ident: $kind:ty),* $(,)? }) => {
        blank!($($fixed_kind,)* $($kind),*);

        #[derive(QueryData)]
        #[query_data(mutable, contiguous(mutable))]
        struct CreatureColumns {
            entity: Entity,
            health: Option<&'static mut Health>,
            layers: (Has<Block>, Has<Defense>, Has<Armor>, Has<Reflection>, Has<LastStand>, Has<HitHandlers>, Has<Remains>),
            $($fixed: &'static $fixed_kind,)*
            $($get: &'static mut $kind,)*
        }

        struct CreatureTable<'w> {
            health: Option<Column<'w, Health>>,
            layers: Layers,
            $($fixed: &'w [$fixed_kind],)*
            $($get: Column<'w, $kind>,)*
        }

        impl<'w> CreatureTable<'w> {
            fn of(columns: CreatureColumnsContiguousItem<'w, '_>) -> (&'w [Entity], Self) {
                let health = columns.health.map(Column::new);
                let (block, defense, armor, reflection, last_stand, handlers, remains) = columns.layers;
                let layers = Layers { block, defense, armor, reflection, last_stand, handlers, remains };
                (columns.entity, Self { health, layers, $($fixed: columns.$fixed,)* $($get: Column::new(columns.$get),)* })
            }
        }

        impl<'w> Creatures<'w, '_> {
            $(#[inline(always)]
            pub fn $fixed(&self, who: Entity) -> &'w $fixed_kind {
                self.tables.find(who).and_then(|(table, row)| table.$fixed.get(row)).unwrap_or_else(|| Blank::blank())
            })*

            $(#[inline(always)]
            #[allow(dead_code, reason = "the rules only write some of these")]
            pub fn $get(&self, who: Entity) -> &$kind {
                self.tables.find(who).and_then(|(table, row)| table.$get.values.get(row)).unwrap_or_else(|| Blank::blank())
            }

            #[inline(always)]
            #[allow(dead_code, reason = "the rules have no cause to write some of these")]
            pub fn $get_mut(&mut self, who: Entity) -> &mut $kind {
                match self.tables.find_mut(who) {
                    Some((table, row)) => table.$get.tracked(row).into_mut(),
                    None => self.void.swallow(),
                }
            })*
        }
    };
}

creatures! {
    fixed {
        membership: Membership,
        name: CreatureName,
        identity: Identity,
        arms: Arms,
        moves: Moves,
        resistances: Resistances,
    }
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
        last_hit last_hit_mut: LastHit,
    }
}

/// Every creature's components. Those that few creatures have stay behind ordinary queries.
pub struct Creatures<'w, 's> {
    tables: Tables<'w, CreatureTable<'w>>,
    pub remains: Query<'w, 's, &'static mut Remains>,
    pub doors: Query<'w, 's, &'static Door>,
    pub pilots: Query<'w, 's, &'static Pilot>,
    pub handlers: Query<'w, 's, &'static HitHandlers>,
    void: Void,
}

impl Creatures<'_, '_> {
    #[inline(always)]
    pub fn id(&self, who: Entity) -> CreatureId {
        self.membership(who).id
    }

    #[inline(always)]
    pub fn layers(&self, who: Entity) -> Layers {
        self.tables.find(who).map_or(Layers::default(), |(table, _)| table.layers)
    }

    #[inline(always)]
    pub fn health(&self, who: Entity) -> Option<Health> {
        self.tables.find(who).and_then(|(table, row)| table.health.as_ref()?.values.get(row).copied())
    }

    #[inline(always)]
    pub fn health_mut(&mut self, who: Entity) -> Option<&mut Health> {
        self.tables.find_mut(who).and_then(|(table, row)| Some(table.health.as_mut()?.tracked(row).into_mut()))
    }

    /// Dead, or no longer there.
    #[inline(always)]
    pub fn is_dead(&self, who: Entity) -> bool {
        self.tables.find(who).is_none_or(|(table, row)| table.life.values[row] == Life::Dead)
    }

    #[inline(always)]
    pub fn spot(&self, who: Entity) -> Point {
        self.position(who).spot
    }
}

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
struct ArenaColumns {
    entity: Entity,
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

/// Only the order is worth tracking: the rest is marked as changed at once, and costs little to compare.
struct ArenaTable<'w> {
    rules: &'w [Rules],
    encounter: &'w [Encounter],
    definitions: &'w [Definitions],
    roster: &'w [Roster],
    clock: &'w mut [Clock],
    order: Column<'w, TurnOrder>,
    dice: &'w mut [Roller],
    journal: &'w mut [Journal],
    flights: &'w mut [Flights],
    questions: &'w mut [Questions],
    autopilot: &'w mut [Autopilot],
}

impl<'w> ArenaTable<'w> {
    fn of(columns: ArenaColumnsContiguousItem<'w, '_>) -> (&'w [Entity], Self) {
        let table = Self {
            rules: columns.rules,
            encounter: columns.encounter,
            definitions: columns.definitions,
            roster: columns.roster,
            clock: ContiguousMut::split(columns.clock).0,
            order: Column::new(columns.order),
            dice: ContiguousMut::split(columns.dice).0,
            journal: Column::new(columns.journal).values,
            flights: ContiguousMut::split(columns.flights).0,
            questions: ContiguousMut::split(columns.questions).0,
            autopilot: Column::new(columns.autopilot).values,
        };
        (columns.entity, table)
    }
}

/// All arenas and creatures, as a system parameter.
#[derive(SystemParam)]
pub struct Fights<'w, 's> {
    entities: &'w Entities,
    creatures: Query<'w, 's, CreatureColumns>,
    arenas: Query<'w, 's, ArenaColumns>,
    remains: Query<'w, 's, &'static mut Remains>,
    doors: Query<'w, 's, &'static Door>,
    pilots: Query<'w, 's, &'static Pilot>,
    handlers: Query<'w, 's, &'static HitHandlers>,
    libraries: Res<'w, Libraries>,
    agenda: ResMut<'w, Agenda>,
}

impl<'w, 's> Fights<'w, 's> {
    /// Finds the columns. All of these components are stored in tables, so the queries are dense.
    pub fn open(self) -> Boards<'w, 's> {
        let Self { entities, remains, doors, pilots, handlers, .. } = self;
        let tables =
            Tables::new(entities, self.creatures.contiguous_iter_inner().into_iter().flatten().map(CreatureTable::of));
        Boards {
            creatures: Creatures { tables, remains, doors, pilots, handlers, void: Void::default() },
            arenas: Tables::new(
                entities,
                self.arenas.contiguous_iter_inner().into_iter().flatten().map(ArenaTable::of),
            ),
            libraries: self.libraries.into_inner(),
            agenda: self.agenda.into_inner(),
        }
    }
}

pub struct Boards<'w, 's> {
    pub creatures: Creatures<'w, 's>,
    arenas: Tables<'w, ArenaTable<'w>>,
    libraries: &'w Libraries,
    pub agenda: &'w mut Agenda,
}

impl<'w, 's> Boards<'w, 's> {
    #[inline(always)]
    pub fn enter(&mut self, arena: Entity) -> Option<Board<'_, 'w, 's>> {
        let (table, row) = self.arenas.find_mut(arena)?;
        Some(Board {
            arena,
            rules: &table.rules[row],
            encounter: &table.encounter[row],
            defs: Lookup { own: &table.definitions[row], libraries: self.libraries },
            roster: &table.roster[row],
            clock: &mut table.clock[row],
            order: table.order.tracked(row),
            dice: &mut table.dice[row],
            journal: &mut table.journal[row],
            flights: &mut table.flights[row],
            questions: &mut table.questions[row],
            autopilot: &mut table.autopilot[row],
            agenda: self.agenda,
            creatures: &mut self.creatures,
        })
    }
}
