//! The handle through which rules reach one arena and its creatures.

use std::ops::{Deref, DerefMut};

use bevy::prelude::Entity;

use super::*;
use crate::data::lookup::Lookup;
use crate::{dice::Roller, units::CreatureId};

/// One arena and its creatures. Most rules are methods of it, each in the file of its subject.
pub struct Board<'a, 'w, 's> {
    pub arena: Entity,
    pub rules: &'a Rules,
    pub encounter: &'a Encounter,
    pub defs: Lookup<'a>,
    pub roster: &'a Roster,
    pub clock: &'a mut Clock,
    pub order: Tracked<'a, TurnOrder>,
    pub dice: &'a mut Roller,
    pub journal: &'a mut Journal,
    pub flights: &'a mut Flights,
    pub questions: &'a mut Questions,
    pub autopilot: &'a mut Autopilot,
    pub agenda: &'a mut Agenda,
    pub creatures: &'a mut Creatures<'w, 's>,
}

impl<'w, 's> Deref for Board<'_, 'w, 's> {
    type Target = Creatures<'w, 's>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.creatures
    }
}

impl DerefMut for Board<'_, '_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.creatures
    }
}

impl Board<'_, '_, '_> {
    #[inline]
    pub fn entity(&self, id: CreatureId) -> Option<Entity> {
        self.roster.entity(id)
    }

    pub fn entities(&self, ids: &[CreatureId]) -> Targets {
        ids.iter().filter_map(|id| self.entity(*id)).collect()
    }

    /// Whoever has the turn.
    #[inline]
    pub fn holder(&self) -> Option<Entity> {
        self.entity(self.order.turn?)
    }

    pub fn are_friends(&self, one: Entity, other: Entity) -> bool {
        self.identity(one).side() == self.identity(other).side()
    }

    /// A character's level, or else a monster's challenge rating.
    pub fn level(&self, who: Entity) -> u32 {
        level_of(self.stats(who), self.identity(who))
    }
}

pub fn level_of(stats: &Stats, identity: &Identity) -> u32 {
    stats.level.or(identity.cr.map(|cr| cr.whole())).unwrap_or(0)
}

/// A list of creatures that is nearly always short.
pub type Targets = smallvec::SmallVec<[Entity; 2]>;
