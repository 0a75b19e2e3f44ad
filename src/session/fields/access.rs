//! What getters and setters work with.

use bevy::{ecs::component::Mutable, prelude::*};

use crate::{
    data::{lookup::Lookup, schema::Stat},
    rules::{
        access::ask,
        agenda::Task,
        creature::{self, Blank, Membership, read},
        drive,
        modifiers::Scope,
    },
    units::{Chance, CreatureId, Id, ParseError, Ratio, unknown},
};

pub struct Look<'w> {
    pub world: &'w World,
    pub arena: Entity,
    /// A creature, or the arena itself.
    pub subject: Entity,
    pub(super) keys: [Id; 2],
    /// Modifiers are left out.
    pub(super) base: bool,
}

impl<'w> Look<'w> {
    pub(super) fn of<T: Blank>(&self) -> &'w T {
        read(self.world, self.subject)
    }

    pub(super) fn of_arena<T: Blank>(&self) -> &'w T {
        read(self.world, self.arena)
    }

    pub(super) fn ask<T>(&self, question: impl FnOnce(Scope) -> T) -> T {
        ask(self.world, self.arena, |fight| question(Scope::of(fight, self.subject)))
    }

    /// A value as modifiers leave it, unless its base is wanted.
    pub(super) fn modified<T>(&self, base: T, effective: impl FnOnce(Scope) -> T) -> T {
        if self.base { base } else { self.ask(effective) }
    }

    pub(super) fn chance(&self, stat: Stat, base: Chance) -> Chance {
        self.modified(base, |scope| scope.chance(stat, base))
    }

    pub(super) fn ratio(&self, stat: Stat, base: Ratio) -> Ratio {
        self.modified(base, |scope| scope.ratio(stat, base))
    }

    pub(super) fn key(&self) -> Id {
        self.keys[0]
    }

    pub(super) fn defs(&self) -> Lookup<'w> {
        Lookup::of(self.world, self.arena)
    }
}

pub struct Edit<'w> {
    pub world: &'w mut World,
    pub arena: Entity,
    pub subject: Entity,
    pub(super) keys: [Id; 2],
}

impl Edit<'_> {
    /// Changes one of the subject's components, which it is given first if it has none.
    pub fn change<T: Component<Mutability = Mutable> + Default>(
        &mut self,
        change: impl FnOnce(&mut T),
    ) -> Result<(), ParseError> {
        self.world.get_entity(self.subject).map_err(|_| ParseError("it is not on the board".into()))?;
        creature::change(self.world, self.subject, change);
        Ok(())
    }

    pub(super) fn id(&self) -> CreatureId {
        read::<Membership>(self.world, self.subject).id
    }

    /// Does a task at once, since the next field may depend on it.
    pub(super) fn perform(&mut self, task: impl Into<Task>) -> Result<(), ParseError> {
        drive::perform(self.world, self.arena, task);
        Ok(())
    }

    /// Leaves a task until all fields are set. Reactions can answer what it sets off.
    pub(super) fn submit(&mut self, task: impl Into<Task>) -> Result<(), ParseError> {
        drive::submit(self.world, self.arena, task);
        Ok(())
    }

    pub(super) fn look(&self) -> Look<'_> {
        Look { world: self.world, arena: self.arena, subject: self.subject, keys: self.keys, base: true }
    }

    pub(super) fn key(&self) -> Id {
        self.keys[0]
    }
}

/// Refuses the first of `ids` that is not known.
pub(super) fn require_known(what: &str, ids: &[Id], known: impl IntoIterator<Item = Id>) -> Result<(), ParseError> {
    let known: Vec<_> = known.into_iter().collect();
    ids.iter().find(|id| !known.contains(id)).map_or(Ok(()), |id| Err(unknown(what, id.as_str(), known)))
}

/// A field that is one place in one component: `plain!("ac", Form::BONUS, "Armor class", Stats, ac)`.
macro_rules! plain {
    ($pattern:literal, $form:expr, $help:literal, $component:ty, $($place:tt)+) => {
        $crate::session::fields::Field::new($pattern, $form, $help, |look| $crate::session::fields::form::Spelt::spell(&look.of::<$component>().$($place)+))
            .setter(|edit, text| {
                let value = $crate::session::fields::form::Spelt::read(text)?;
                edit.change(|own: &mut $component| own.$($place)+ = value)
            })
    };
}
pub(super) use plain;
