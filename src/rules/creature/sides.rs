//! Who is fighting, by side.

use bevy::prelude::*;

use crate::units::Id;

#[derive(Debug, Default)]
pub struct Side {
    pub id: Id,
    /// Those who are not dead, in the order of their ids.
    pub members: Vec<Entity>,
    /// Those of them who are above 0 HP.
    pub standing: Vec<Entity>,
}

/// The fighters of an arena. It is worked out from the creatures when a run needs it, and never saved.
#[derive(Component, Debug, Default)]
pub struct SideIndex {
    pub sides: Vec<Side>,
    /// All who may act, lairs and things too.
    pub actors: Vec<Entity>,
    pub legends: Vec<Entity>,
    /// How many sides have someone standing.
    pub standing: usize,
    pub stale: bool,
}

impl SideIndex {
    /// Whether it is known that at most one side is left.
    #[inline]
    pub fn is_decided(&self) -> bool {
        !self.stale && self.standing <= 1
    }

    pub fn strike_off(&mut self, who: Entity) {
        for side in &mut self.sides {
            if let Some(index) = side.standing.iter().position(|member| *member == who) {
                side.standing.remove(index);

                self.standing -= usize::from(side.standing.is_empty());
            }
        }
    }

    pub fn foes(&self, of: Id) -> impl Iterator<Item = Entity> + Clone {
        self.sides.iter().filter(move |side| side.id != of).flat_map(|side| side.standing.iter().copied())
    }

    /// The members of those other sides on which someone has fallen.
    pub fn thinned_foes(&self, of: Id) -> impl Iterator<Item = Entity> {
        let thinned = self.sides.iter().filter(move |side| side.id != of && side.standing.len() < side.members.len());
        thinned.flat_map(|side| side.members.iter().copied())
    }

    pub fn friends(&self, of: Id) -> &[Entity] {
        self.sides.iter().find(|side| side.id == of).map_or(&[], |side| &side.members)
    }
}
