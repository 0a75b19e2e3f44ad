//! Writes components through their table columns, for the systems that visit many arenas in one run.

use bevy::{
    ecs::{change_detection::ContiguousMut, entity::Entities, query::ContiguousQueryData, system::SystemParam},
    prelude::*,
};

use super::columns::Tables;

/// A query whose columns are found once a run. What it hands out to write counts as changed, written or not.
#[derive(SystemParam)]
pub struct ByRow<'w, 's, D: ContiguousQueryData + 'static> {
    entities: &'w Entities,
    query: Query<'w, 's, (Entity, D)>,
}

/// An opened [`ByRow`].
pub type Rows<'a, D> = Tables<'a, Option<<D as ContiguousQueryData>::Contiguous<'a, 'a>>>;

impl<D: ContiguousQueryData> ByRow<'_, '_, D> {
    #[inline]
    pub fn open(&mut self) -> Rows<'_, D> {
        let mut tables = Tables::of_tables(self.entities);
        for (rows, columns) in self.query.reborrow().contiguous_iter_inner().into_iter().flatten() {
            tables.add(rows, Some(columns));
        }
        tables
    }
}

impl<C: Column> Tables<'_, Option<C>> {
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Option<C::Cell<'_>> {
        let (columns, row) = self.find_mut(entity)?;
        Some(columns.as_mut()?.cell(row))
    }
}

/// One column of a table, or several.
pub trait Column {
    type Cell<'a>
    where
        Self: 'a;

    fn cell(&mut self, row: usize) -> Self::Cell<'_>;
}

impl<T> Column for &[T] {
    type Cell<'a>
        = &'a T
    where
        Self: 'a;

    #[inline(always)]
    fn cell(&mut self, row: usize) -> &T {
        &self[row]
    }
}

impl<T> Column for ContiguousMut<'_, T> {
    type Cell<'a>
        = &'a mut T
    where
        Self: 'a;

    #[inline(always)]
    fn cell(&mut self, row: usize) -> &mut T {
        self.changed_ticks_slice_mut()[row] = self.this_run_tick();
        &mut self.bypass_change_detection()[row]
    }
}

macro_rules! tuple {
    ($($column:ident $index:tt),*) => {
        impl<$($column: Column),*> Column for ($($column,)*) {
            type Cell<'a> = ($($column::Cell<'a>,)*) where Self: 'a;

            #[inline(always)]
            fn cell(&mut self, row: usize) -> Self::Cell<'_> {
                ($(self.$index.cell(row),)*)
            }
        }
    };
}

tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
