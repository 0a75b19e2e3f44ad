//! Which creatures the game master has picked.

use bevy_egui::egui::Modifiers;

use crate::{units::CreatureId, view::Table};

/// The selected creatures, in the order of picking.
#[derive(Debug, Default)]
pub struct Selection {
    ids: Vec<CreatureId>,
    /// The scoreboard has yet to scroll to this row.
    pub reveal: Option<CreatureId>,
    /// A form wants several targets, so a plain click adds or drops one.
    pub gathers: bool,
}

impl Selection {
    pub fn ids(&self) -> &[CreatureId] {
        &self.ids
    }

    /// The one picked last, whose sheet is shown.
    pub fn primary(&self) -> Option<CreatureId> {
        self.ids.last().copied()
    }

    pub fn has(&self, id: CreatureId) -> bool {
        self.ids.contains(&id)
    }

    pub fn set(&mut self, ids: impl IntoIterator<Item = CreatureId>) {
        self.ids = ids.into_iter().collect();
        self.reveal = self.primary();
    }

    /// Whom a menu on `id` is about: the selection if `id` is in it.
    pub fn around(&self, id: CreatureId) -> Vec<CreatureId> {
        if self.has(id) { self.ids.clone() } else { vec![id] }
    }

    /// A click on a row or a token: Ctrl adds or drops one, and Shift adds the rows up to it.
    pub fn click(&mut self, id: CreatureId, modifiers: Modifiers, table: &Table) {
        let range = self.primary().and_then(|last| table.place_of(last).zip(table.place_of(id)));
        match range {
            _ if (modifiers.command || self.gathers) && self.has(id) => self.ids.retain(|other| *other != id),
            _ if modifiers.command || self.gathers => self.add(id),
            Some((from, to)) if modifiers.shift => {
                table.rows[from.min(to)..=from.max(to)].iter().for_each(|row| self.add(row.id));
                self.add(id);
            }
            _ => self.set([id]),
        }
    }

    /// Goes to the next or the previous row, round the ends.
    pub fn step(&mut self, forwards: bool, extend: bool, table: &Table) {
        let count = table.rows.len();
        let place = match self.primary().and_then(|id| table.place_of(id)) {
            Some(place) if forwards => (place + 1) % count,
            Some(place) => (place + count - 1) % count,
            None if forwards => 0,
            None => count.saturating_sub(1),
        };
        match table.rows.get(place) {
            Some(row) if extend => self.add(row.id),
            row => self.set(row.map(|row| row.id)),
        }
    }

    pub fn forget_missing(&mut self, table: &Table) {
        self.ids.retain(|id| table.place_of(*id).is_some());
    }

    fn add(&mut self, id: CreatureId) {
        self.ids.retain(|other| *other != id);
        self.ids.push(id);
        self.reveal = Some(id);
    }
}
