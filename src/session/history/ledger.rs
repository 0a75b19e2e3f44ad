//! A copy of every enrolled component as the last accepted command left it.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{ecs::change_detection::Tick, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    rules::{
        creature::{Changes, Combatant, Membership, Roster, SideIndex, read},
        drive,
        registry::{Registry, Slot, Value},
    },
    units::CreatureId,
};

/// The arena comes last, so that restoring it has the last word on the next id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Subject {
    Creature(CreatureId),
    Arena,
}

/// A value for each slot of the registry. A component that is always present has none while it is untouched.
pub type Record = Arc<[Value]>;

/// A whole arena. Cloning one shares the records.
pub type Snapshot = BTreeMap<Subject, Record>;

pub struct Change {
    pub subject: Subject,
    /// Whether it was on the board before, and after.
    pub exists: [bool; 2],
    /// Slots, with their values before and after.
    pub values: Vec<(usize, Value, Value)>,
}

impl Change {
    fn between(subject: Subject, before: Option<&Record>, after: Option<&Record>) -> Option<Self> {
        let value = |record: Option<&Record>, slot: usize| record.and_then(|record| record[slot].clone());
        let differs = |(_, before, after): &(usize, Value, Value)| {
            before.as_ref().map(Arc::as_ptr) != after.as_ref().map(Arc::as_ptr)
        };
        let slots = 0..before.or(after)?.len();
        let values: Vec<_> =
            slots.map(|slot| (slot, value(before, slot), value(after, slot))).filter(differs).collect();
        let exists = [before.is_some(), after.is_some()];
        (exists[0] != exists[1] || !values.is_empty()).then_some(Self { subject, exists, values })
    }

    /// What turns one snapshot into the other.
    pub fn all_between(before: &Snapshot, after: &Snapshot) -> Vec<Self> {
        let subjects: std::collections::BTreeSet<_> = before.keys().chain(after.keys()).collect();
        subjects
            .into_iter()
            .filter_map(|subject| Self::between(*subject, before.get(subject), after.get(subject)))
            .collect()
    }
}

pub struct Ledger {
    arena: Entity,
    slots: Vec<Slot>,
    records: Snapshot,
    /// What was written after this tick may differ from the records.
    since: Tick,
}

impl Ledger {
    pub fn new(world: &mut World, arena: Entity) -> Self {
        let slots = world.resource::<Registry>().slots.clone();
        let mut ledger = Self { arena, slots, records: Snapshot::new(), since: Tick::new(0) };
        world.resource_mut::<Changes>().touched = Some(default());
        world.resource_mut::<Changes>().touch_anyone();
        ledger.commit(world);
        ledger
    }

    pub fn arena(&self) -> Entity {
        self.arena
    }

    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.records
    }

    /// What the records would be after a commit. It looks at everyone.
    pub fn peek(&self, world: &World) -> Snapshot {
        let members = read::<Roster>(world, self.arena).members().iter();
        let everyone = members.map(|(id, who)| (Subject::Creature(*id), *who)).chain([(Subject::Arena, self.arena)]);
        everyone.map(|(subject, entity)| (subject, self.reread(world, entity, self.records.get(&subject)))).collect()
    }

    /// Records what has changed in the world, and returns it. It looks only at those who were touched.
    pub fn commit(&mut self, world: &mut World) -> Vec<Change> {
        let mut changes = Vec::new();
        for subject in self.suspects(world) {
            let before = self.records.get(&subject);
            let after = self.entity(world, subject).map(|entity| self.reread(world, entity, before));
            changes.extend(Change::between(subject, before, after.as_ref()));
            self.store(subject, after);
        }
        self.since = world.increment_change_tick();
        changes
    }

    /// Puts the world back as the records have it.
    pub fn roll_back(&mut self, world: &mut World) {
        let changes = self.commit(world);
        self.apply(world, &changes, false);
    }

    /// Makes changes again, or takes them back, in the world and the records alike.
    pub fn apply(&mut self, world: &mut World, changes: &[Change], forwards: bool) {
        // Leaving from the back keeps the roster from shifting for each one.
        for change in changes
            .iter()
            .rev()
            .filter(|change| !change.exists[usize::from(forwards)] && change.subject != Subject::Arena)
        {
            self.entity(world, change.subject).map(|entity| world.despawn(entity));
            self.store(change.subject, None);
        }
        for change in changes.iter().filter(|change| change.exists[usize::from(forwards)]) {
            let entity = match (self.entity(world, change.subject), change.subject) {
                (None, Subject::Creature(id)) => world.spawn(Combatant::returning(self.arena, id)).id(),
                (entity, _) => entity.unwrap_or(self.arena),
            };
            let mut record =
                self.records.get(&change.subject).map_or(vec![None; self.slots.len()], |record| record.to_vec());
            if change.subject != Subject::Arena {
                world.resource_mut::<Changes>().outdate(entity);
            }
            let mut entity = world.entity_mut(entity);
            for (slot, before, after) in &change.values {
                record[*slot] = if forwards { after } else { before }.clone();
                let Slot { restore, blank, .. } = &self.slots[*slot];
                restore(&mut entity, if record[*slot].is_some() { &record[*slot] } else { blank });
            }
            self.store(change.subject, Some(record.into()));
        }
        // A run that waits for an answer goes on without starting anew, so it must count the sides again.
        if let Some(mut sides) = world.get_mut::<SideIndex>(self.arena) {
            sides.stale = true;
        }
        drive::refresh(world);
        world.resource_mut::<Changes>().touched = Some(default());
        self.since = world.increment_change_tick();
    }

    /// Makes the world what a snapshot says, and returns what that changed.
    pub fn restore(&mut self, world: &mut World, snapshot: &Snapshot) -> Vec<Change> {
        let changes = Change::all_between(&self.records, snapshot);
        self.apply(world, &changes, true);
        changes
    }

    fn store(&mut self, subject: Subject, record: Option<Record>) {
        match record {
            Some(record) => self.records.insert(subject, record),
            None => self.records.remove(&subject),
        };
    }

    fn entity(&self, world: &World, subject: Subject) -> Option<Entity> {
        match subject {
            Subject::Arena => Some(self.arena),
            Subject::Creature(id) => read::<Roster>(world, self.arena).entity(id),
        }
    }

    fn suspects(&self, world: &mut World) -> Vec<Subject> {
        let mut touched = world.resource_mut::<Changes>().touched.replace(default()).unwrap_or_default();
        if touched.anyone {
            self.slots.iter().for_each(|slot| (slot.written)(world, self.since, &mut touched.entities));
            touched.entities.sort_unstable();
            touched.entities.dedup();
        }
        let members = touched.entities.iter().filter_map(|entity| world.get::<Membership>(*entity));
        let ids = members.filter(|member| member.arena == self.arena).map(|member| member.id).chain(touched.ids);
        let mut subjects: Vec<_> = ids.map(Subject::Creature).chain([Subject::Arena]).collect();
        subjects.sort_unstable();
        subjects.dedup();
        subjects
    }

    fn reread(&self, world: &World, entity: Entity, known: Option<&Record>) -> Record {
        let (entity, now) = (world.entity(entity), world.read_change_tick());
        let mut fresh: Option<Vec<Value>> = None;
        for (index, slot) in self.slots.iter().enumerate() {
            let recorded = known.map_or(&None, |record| &record[index]);
            let expected = if recorded.is_some() { recorded } else { &slot.blank };
            if let Some(value) = (slot.difference)(entity, expected, self.since, now)
                .filter(|value| value.is_some() || recorded.is_some())
            {
                fresh.get_or_insert_with(|| known.map_or(vec![None; self.slots.len()], |record| record.to_vec()))
                    [index] = value.filter(|stored| !slot.is_blank(stored));
            }
        }
        fresh.map(Record::from).or(known.cloned()).unwrap_or_else(|| vec![None; self.slots.len()].into())
    }

    /// Whether the records say just what the world holds. Tests hold every command to it.
    #[cfg(test)]
    pub fn is_true_to(&mut self, world: &mut World) -> bool {
        let since = std::mem::replace(&mut self.since, Tick::new(0));
        let roster = read::<Roster>(world, self.arena);
        let agrees = |(subject, record): (&Subject, &Record)| {
            self.entity(world, *subject)
                .is_some_and(|entity| Arc::ptr_eq(&self.reread(world, entity, Some(record)), record))
        };
        let is_true = self.records.len() == roster.members().len() + 1 && self.records.iter().all(agrees);
        self.since = since;
        is_true
    }
}
