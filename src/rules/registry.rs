//! The one call that enrols a component in undo, saves and simulations together.

use std::{
    any::{Any, TypeId},
    sync::{Arc, OnceLock},
};

use bevy::{
    ecs::{change_detection::Tick, component::Mutable},
    prelude::*,
};
use serde::{Serialize, de::DeserializeOwned};

/// A component that undo, saves and simulations can carry.
///
/// It must refer to other creatures by [`CreatureId`](crate::CreatureId), never by `Entity`. Its serde form
/// is what saves hold, so give new fields `#[serde(default)]`.
pub trait Persistent: Component + Clone + PartialEq + Serialize + DeserializeOwned {}

impl<T: Component + Clone + PartialEq + Serialize + DeserializeOwned> Persistent for T {}

/// A copy of one component. Its text is made once, however many saves hold it.
pub struct Stored {
    value: Box<dyn Any + Send + Sync>,
    text: OnceLock<Option<String>>,
}

/// A component's value, or its absence.
pub type Value = Option<Arc<Stored>>;

impl Stored {
    fn of<T: Persistent>(value: T) -> Arc<Self> {
        Arc::new(Self { value: Box::new(value), text: OnceLock::new() })
    }

    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.value.downcast_ref()
    }
}

/// Gives each entity whose component was written after the tick the value that the lookup has for it.
pub type Reset = Box<dyn for<'a> FnMut(&mut World, Tick, &dyn Fn(Entity) -> Option<&'a Value>) + Send + Sync>;

/// What the registry can do with one component type.
#[derive(Clone)]
pub struct Slot {
    pub key: &'static str,
    pub component: TypeId,
    /// The value of a component that is always present, while it is untouched. Saves leave it out.
    pub blank: Value,
    /// The entity's value, if it was written after the tick and differs from the one given.
    pub difference: fn(EntityRef, &Value, Tick, Tick) -> Option<Value>,
    pub restore: fn(&mut EntityWorldMut, &Value),
    /// Lists the entities whose component was written after the tick.
    pub written: fn(&mut World, Tick, &mut Vec<Entity>),
    /// Makes its reset for one world.
    pub reset: fn(&mut World) -> Reset,
    equal: fn(&Stored, &Stored) -> bool,
    write: fn(&Stored) -> Option<String>,
    read: fn(&str) -> ron::error::SpannedResult<Arc<Stored>>,
}

impl Slot {
    fn of<T: Persistent>(key: &'static str) -> Self {
        Self {
            key,
            component: TypeId::of::<T>(),
            blank: None,
            difference: |entity, known, since, now| match entity.get_ref::<T>() {
                None => known.is_some().then_some(None),
                Some(live) if known.is_some() && !live.last_changed().is_newer_than(since, now) => None,
                Some(live) => (typed(known) != Some(&*live)).then(|| Some(Stored::of(T::clone(&live)))),
            },
            restore: |entity, value| match typed::<T>(value) {
                Some(value) if entity.get::<T>() == Some(value) => {}
                Some(value) => _ = entity.insert(value.clone()),
                None => _ = entity.remove::<T>(),
            },
            written: written::<T>,
            reset: reset_by_insertion::<T>,
            equal: |one, other| one.get::<T>() == other.get::<T>(),
            write: |stored| to_text(stored.get::<T>()?),
            read: |text| saved_form().from_str::<T>(text).map(Stored::of),
        }
    }

    /// A component that every creature or arena has. It is reset in place, which a simulation needs to be fast.
    fn required<T: Persistent + Component<Mutability = Mutable> + Default>(key: &'static str) -> Self {
        Self {
            blank: Some(Stored::of(T::default())),
            reset: |world| reset_in_place(world, Some(T::default())),
            ..Self::of::<T>(key)
        }
    }

    pub fn is_blank(&self, stored: &Stored) -> bool {
        self.blank.as_ref().is_some_and(|blank| (self.equal)(blank, stored))
    }

    pub fn text<'a>(&self, stored: &'a Stored) -> Option<&'a str> {
        stored.text.get_or_init(|| (self.write)(stored)).as_deref()
    }

    pub fn parse(&self, text: &str) -> ron::error::SpannedResult<Arc<Stored>> {
        (self.read)(text)
    }
}

fn typed<T: 'static>(value: &Value) -> Option<&T> {
    value.as_ref()?.get()
}

/// Plain RON, with room for the deepest definition that a library file can hold.
pub fn saved_form() -> ron::Options {
    ron::Options::default().with_recursion_limit(256)
}

pub fn to_text<T: Serialize>(value: &T) -> Option<String> {
    saved_form().to_string(value).ok()
}

fn written<T: Component>(world: &mut World, since: Tick, found: &mut Vec<Entity>) {
    found.extend(written_since::<T>(&mut world.query(), world, since));
}

fn written_since<T: Component>(all: &mut QueryState<(Entity, Ref<T>)>, world: &World, since: Tick) -> Vec<Entity> {
    let now = world.read_change_tick();
    all.iter(world)
        .filter(|(_, live)| live.last_changed().is_newer_than(since, now))
        .map(|(entity, _)| entity)
        .collect()
}

fn reset_by_insertion<T: Persistent>(world: &mut World) -> Reset {
    let mut components = world.query::<(Entity, Ref<T>)>();
    Box::new(move |world, since, lookup| {
        for entity in written_since(&mut components, world, since) {
            match lookup(entity).map(typed::<T>) {
                Some(Some(value)) => _ = world.entity_mut(entity).insert(value.clone()),
                Some(None) => _ = world.entity_mut(entity).remove::<T>(),
                None => {}
            }
        }
    })
}

/// `blank` is what a component that has no start value becomes; with none, it is removed.
fn reset_in_place<T: Persistent + Component<Mutability = Mutable>>(world: &mut World, blank: Option<T>) -> Reset {
    let mut components = world.query::<(Entity, &mut T)>();
    Box::new(move |world, since, lookup| {
        let (now, mut gained) = (world.change_tick(), Vec::new());
        components.iter_mut(world).for_each(|(entity, mut live)| {
            if live.last_changed().is_newer_than(since, now) {
                match lookup(entity).map(|start| typed::<T>(start).or(blank.as_ref())) {
                    // One that is the same already keeps its memory.
                    Some(Some(value)) if *live == *value => {}
                    Some(Some(value)) => T::clone_from(&mut live, value),
                    Some(None) => gained.push(entity),
                    None => {}
                }
            }
        });
        for entity in gained {
            world.entity_mut(entity).remove::<T>();
        }
    })
}

/// Every enrolled component, in a fixed order.
#[derive(Resource, Clone, Default)]
pub struct Registry {
    pub slots: Vec<Slot>,
}

impl Registry {
    pub fn enrol<T: Persistent>(&mut self, key: &'static str) -> &mut Self {
        self.add(Slot::of::<T>(key))
    }

    /// The same for a component that most fights change, so that simulations reset it in place.
    pub fn enrol_busy<T: Persistent + Component<Mutability = Mutable>>(&mut self, key: &'static str) -> &mut Self {
        self.add(Slot { reset: |world| reset_in_place::<T>(world, None), ..Slot::of::<T>(key) })
    }

    /// A component that every creature has, and that cannot be written in place.
    pub fn enrol_immutable<T: Persistent + Default>(&mut self, key: &'static str) -> &mut Self {
        self.add(Slot { blank: Some(Stored::of(T::default())), ..Slot::of::<T>(key) })
    }

    pub fn enrol_required<T>(&mut self, key: &'static str) -> &mut Self
    where
        T: Persistent + Component<Mutability = Mutable> + Default,
    {
        self.add(Slot::required::<T>(key))
    }

    fn add(&mut self, slot: Slot) -> &mut Self {
        assert!(self.position(slot.key).is_none(), "two components are registered under the key '{}'", slot.key);
        self.slots.push(slot);
        self
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.key == key)
    }
}
