//! Reads components through their table columns.
//!
//! One attack looks at some thirty components. `Query::get` finds the column anew for each; here the columns
//! are found once a system, and a look-up is only a row number.

use bevy::{
    ecs::{entity::Entities, query::QueryData, storage::TableId},
    prelude::*,
};

use crate::{
    data::lookup::Definitions,
    rules::{
        arena::{Clock, Encounter, Explored, Listeners, Questions, Rules, TurnOrder, Walls, Zones},
        creature::{
            Activity, Armor, Arms, Blank, Block, CreatureName, DeathSaves, Defense, Door, Economy, Effective, Equipped,
            Health, HitHandlers, Identity, Initiative, Inventory, Knowledge, LastStand, Life, Membership, Pilot, Pools,
            Position, Reflection, Remains, Reserves, Resistances, Roster, Secrecy, Stats, Status, TempHp,
        },
    },
};

/// Nearly all entities of a kind share one table, in the order in which they were spawned. So a row is first
/// guessed from the entity's index, and asked of the world only if the guess is wrong.
pub struct Tables<'w, T> {
    largest: T,
    /// The entities of the largest table, and the index of the first.
    rows: &'w [Entity],
    first_index: u32,
    elsewhere: Elsewhere<'w, T>,
}

enum Elsewhere<'w, T> {
    Tables {
        entities: &'w Entities,
        largest: Option<TableId>,
        others: Vec<(TableId, T)>,
    },
    /// Outside a system, finding the columns would cost more than it saves.
    World(&'w World),
}

impl<'w, T: Default> Tables<'w, T> {
    pub fn of_world(world: &'w World) -> Self {
        Self { largest: default(), rows: &[], first_index: 0, elsewhere: Elsewhere::World(world) }
    }

    pub(super) fn of_tables(entities: &'w Entities) -> Self {
        let elsewhere = Elsewhere::Tables { entities, largest: None, others: Vec::new() };
        Self { largest: default(), rows: &[], first_index: 0, elsewhere }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, rows: &'w [Entity], table: T) {
        let (Elsewhere::Tables { entities, largest, others }, Some(first)) = (&mut self.elsewhere, rows.first()) else {
            return;
        };
        let Ok(place) = entities.get_spawned(*first) else { return };
        if rows.len() <= self.rows.len() {
            return others.push((place.table_id, table));
        }
        if let Some(smaller) = largest.replace(place.table_id) {
            others.push((smaller, std::mem::take(&mut self.largest)));
        }
        (self.largest, self.rows, self.first_index) = (table, rows, first.index_u32());
    }

    /// Its row in the largest table.
    #[inline(always)]
    fn guess(&self, entity: Entity) -> Option<usize> {
        let row = entity.index_u32().wrapping_sub(self.first_index) as usize;
        (row < self.rows.len() && self.rows[row] == entity).then_some(row)
    }

    /// For reading several components of one entity, which is then found once.
    #[inline(always)]
    pub fn row(&self, entity: Entity) -> Row<'_, 'w, T> {
        Row { tables: self, entity, index: self.guess(entity).unwrap_or(usize::MAX) }
    }

    /// Its table, and its row there.
    #[inline(always)]
    pub(super) fn find_mut(&mut self, entity: Entity) -> Option<(&mut T, usize)> {
        match self.guess(entity) {
            Some(row) => Some((&mut self.largest, row)),
            None => self.search_mut(entity),
        }
    }

    #[cold]
    #[inline(never)]
    fn search_mut(&mut self, entity: Entity) -> Option<(&mut T, usize)> {
        let Elsewhere::Tables { entities, largest, others } = &mut self.elsewhere else { return None };
        let place = entities.get_spawned(entity).ok()?;
        let others = others.iter_mut().map(|(id, table)| (*id, table));
        let (_, table) =
            largest.zip(Some(&mut self.largest)).into_iter().chain(others).find(|(id, _)| *id == place.table_id)?;
        Some((table, place.table_row.index()))
    }

    #[cold]
    #[inline(never)]
    fn search_or_blank<C: Blank>(&self, entity: Entity, column: impl Fn(&T) -> &'w [C]) -> &'w C {
        self.search(entity, &column).unwrap_or_else(|| C::blank())
    }

    #[cold]
    #[inline(never)]
    fn search<C: Component>(&self, entity: Entity, column: &dyn Fn(&T) -> &'w [C]) -> Option<&'w C> {
        match &self.elsewhere {
            Elsewhere::World(world) => world.get(entity),
            Elsewhere::Tables { entities, largest, others } => {
                let place = entities.get_spawned(entity).ok()?;
                let mut all =
                    largest.zip(Some(&self.largest)).into_iter().chain(others.iter().map(|(id, table)| (*id, table)));
                column(all.find(|(id, _)| *id == place.table_id)?.1).get(place.table_row.index())
            }
        }
    }
}

/// One entity's components.
pub struct Row<'t, 'w, T> {
    tables: &'t Tables<'w, T>,
    pub entity: Entity,
    /// In the largest table. It is past the end if the entity is not there.
    index: usize,
}

impl<'w, T: Default> Row<'_, 'w, T> {
    #[inline(always)]
    fn get<C: Component>(&self, column: impl Fn(&T) -> &'w [C]) -> Option<&'w C> {
        match self.index {
            usize::MAX => self.tables.search(self.entity, &column),
            index => column(&self.tables.largest).get(index),
        }
    }

    #[inline(always)]
    fn get_or_blank<C: Blank>(&self, column: impl Fn(&T) -> &'w [C]) -> &'w C {
        match column(&self.tables.largest).get(self.index) {
            Some(found) => found,
            None => self.tables.search_or_blank(self.entity, column),
        }
    }
}

/// Declares the query of some components, and a reader with a method for each.
macro_rules! columns {
    ($query:ident, $table:ident { $($get:ident: $kind:ty),* $(,)? } or_blank { $($lazy:ident: $lazy_kind:ty),* $(,)? } optional { $($maybe:ident: $maybe_kind:ty),* $(,)? }) => {
        #[derive(QueryData)]
        #[query_data(contiguous(mutable))]
        pub struct $query {
            entity: Entity,
            $($get: &'static $kind,)*
            $($lazy: Option<&'static $lazy_kind>,)*
            $($maybe: Option<&'static $maybe_kind>,)*
        }

        #[derive(Default)]
        pub struct $table<'w> {
            $($get: &'w [$kind],)*
            $($lazy: &'w [$lazy_kind],)*
            $($maybe: &'w [$maybe_kind],)*
        }

        #[allow(dead_code, reason = "some components are read only through a `Row`")]
        impl<'w> Tables<'w, $table<'w>> {
            /// All of these components are stored in tables, so the query is dense.
            #[inline]
            pub fn open(entities: &'w Entities, query: &'w Query<$query>) -> Self {
                let mut tables = Self::of_tables(entities);
                if let Ok(chunks) = query.contiguous_iter() {
                    for chunk in chunks {
                        tables.add(chunk.entity, $table {
                            $($get: chunk.$get,)*
                            $($lazy: chunk.$lazy.unwrap_or_default(),)*
                            $($maybe: chunk.$maybe.unwrap_or_default(),)*
                        });
                    }
                }
                tables
            }

            $(#[inline(always)]
            pub fn $get(&self, entity: Entity) -> &'w $kind {
                self.row(entity).$get()
            })*

            $(#[inline(always)]
            pub fn $lazy(&self, entity: Entity) -> &'w $lazy_kind {
                self.row(entity).$lazy()
            })*

            $(#[inline(always)]
            pub fn $maybe(&self, entity: Entity) -> Option<&'w $maybe_kind> {
                self.row(entity).$maybe()
            })*
        }

        impl<'w> Row<'_, 'w, $table<'w>> {
            $(#[inline(always)]
            pub fn $get(&self) -> &'w $kind {
                self.get_or_blank(|table| table.$get)
            })*

            $(#[inline(always)]
            pub fn $lazy(&self) -> &'w $lazy_kind {
                self.get_or_blank(|table| table.$lazy)
            })*

            $(#[inline(always)]
            pub fn $maybe(&self) -> Option<&'w $maybe_kind> {
                self.get(|table| table.$maybe)
            })*
        }
    };
}

columns! {
    CreatureColumns, CreatureTable {
        membership: Membership, name: CreatureName, identity: Identity, temp_hp: TempHp, life: Life,
        initiative: Initiative, resistances: Resistances, position: Position, pools: Pools, status: Status,
        activity: Activity,
    } or_blank {
        secrecy: Secrecy, stats: Stats, arms: Arms, inventory: Inventory, knowledge: Knowledge, reserves: Reserves,
        economy: Economy, effective: Effective, death_saves: DeathSaves,
    } optional {
        equipped: Equipped, health: Health, door: Door, pilot: Pilot, handlers: HitHandlers, remains: Remains, reflection: Reflection,
        block: Block, defense: Defense, armor: Armor, last_stand: LastStand,
    }
}

columns! {
    ArenaColumns, ArenaTable {
        rules: Rules, encounter: Encounter, definitions: Definitions, roster: Roster, clock: Clock, order: TurnOrder,
        listeners: Listeners, zones: Zones, walls: Walls, explored: Explored, questions: Questions,
    } or_blank {} optional {}
}

pub type Creatures<'w> = Tables<'w, CreatureTable<'w>>;
pub type Creature<'t, 'w> = Row<'t, 'w, CreatureTable<'w>>;
pub type ArenaTables<'w> = Tables<'w, ArenaTable<'w>>;
