//! What getters and setters work with.

use bevy::{ecs::component::Mutable, prelude::*};

use crate::{
    data::lookup::Lookup,
    rules::{Blank, Board, Status, read, with_board},
    units::{Id, ParseError, unknown},
};

pub struct Look<'w> {
    pub world: &'w World,
    pub arena: Entity,
    /// A creature, or the arena itself.
    pub subject: Entity,
    pub(super) keys: [Id; 2],
    /// Effects are left out.
    pub(super) base: bool,
}

impl<'w> Look<'w> {
    pub(super) fn of<T: Blank>(&self) -> &'w T {
        read(self.world, self.subject)
    }

    pub(super) fn of_arena<T: Blank>(&self) -> &'w T {
        read(self.world, self.arena)
    }

    /// The effects to apply to a value.
    pub(super) fn status(&self) -> &'w Status {
        if self.base { Status::blank() } else { self.of() }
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
        let mut subject =
            self.world.get_entity_mut(self.subject).map_err(|_| ParseError("it is not on the board".into()))?;
        change(&mut subject.entry::<T>().or_default().into_mut());
        Ok(())
    }

    pub(super) fn on_board(&mut self, work: impl FnOnce(&mut Board, Entity)) -> Result<(), ParseError> {
        with_board(self.world, self.arena, |board| work(board, self.subject));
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
