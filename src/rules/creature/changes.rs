//! Who has changed: for undo, and for what is derived.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::effective::Effective;
use crate::units::CreatureId;

/// What a command may have changed, so that undo need not look at everyone.
#[derive(Default)]
pub struct Touched {
    pub entities: Vec<Entity>,
    /// Those who arrived or left.
    pub ids: Vec<CreatureId>,
    /// Something happened that can reach anyone.
    pub anyone: bool,
}

#[derive(Resource, Default)]
pub struct Changes {
    /// Kept only where there is undo.
    pub touched: Option<Touched>,
    /// Creatures, or whole arenas, whose features must be derived again.
    pub stale: Vec<Entity>,
    /// Creatures on whom something has begun to count.
    pub timed: Vec<Entity>,
    /// Arenas with a new zone.
    pub zoned: Vec<Entity>,
    /// Those who have come to need the rest of their components.
    pub unequipped: Vec<Entity>,
    /// Those who were derived last, for what is derived from them in turn.
    pub derived: Vec<Entity>,
}

impl Changes {
    #[inline]
    pub fn touch(&mut self, who: Entity) {
        if let Some(touched) = self.touched.as_mut().filter(|touched| !touched.anyone) {
            touched.entities.push(who);
        }
    }

    #[inline]
    pub fn touch_anyone(&mut self) {
        if let Some(touched) = &mut self.touched {
            touched.anyone = true;
        }
    }

    pub fn outdate(&mut self, subject: Entity) {
        if self.stale.last() != Some(&subject) {
            self.stale.push(subject);
        }
    }

    #[inline]
    pub fn is_fresh(&self) -> bool {
        self.is_fresh_but_for_timers() && self.timed.is_empty()
    }

    #[inline]
    pub fn is_fresh_but_for_timers(&self) -> bool {
        self.stale.is_empty() && self.zoned.is_empty()
    }
}

/// The hook of each component that something is derived from.
pub fn outdate(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut changes) = world.get_resource_mut::<Changes>() {
        changes.outdate(entity);
    }
}

/// A component that reads as its default on an entity that lacks it, such as one that a game despawned.
pub trait Blank: Component + Default {
    fn blank() -> &'static Self;
}

macro_rules! blank {
    ($($kind:ty),* $(,)?) => {$(
        impl $crate::rules::creature::Blank for $kind {
            #[cold]
            fn blank() -> &'static Self {
                static BLANK: std::sync::LazyLock<$kind> = std::sync::LazyLock::new(<$kind>::default);
                &BLANK
            }
        }
    )*};
}
pub(crate) use blank;

/// An entity's component, or a blank one.
pub fn read<T: Blank>(world: &World, entity: Entity) -> &T {
    world.get(entity).unwrap_or_else(|| T::blank())
}

/// Changes a component from outside the rules' systems. The entity is given the component first if it has none.
pub fn change<T: Component<Mutability = bevy::ecs::component::Mutable> + Default>(
    world: &mut World,
    subject: Entity,
    change: impl FnOnce(&mut T),
) {
    let Ok(mut entity) = world.get_entity_mut(subject) else { return };
    change(&mut entity.entry::<T>().or_default().into_mut());
    let is_arena = !entity.contains::<Effective>();
    let mut changes = world.resource_mut::<Changes>();
    changes.touch(subject);
    // An arena's rules and definitions are watched for changes, and nothing is derived from the rest of it.
    if !is_arena {
        changes.outdate(subject);
    }
}
