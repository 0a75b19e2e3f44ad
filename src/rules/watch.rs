//! What a game needs to hear beyond the journal, which holds words for people and no entities.

use bevy::prelude::*;

use super::{Board, Membership, Order, Targets};
use crate::{defs::ActionDef, units::Id};

/// How far an action has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Progress {
    /// Its preparation has begun. An action that needs none skips this.
    Preparing,
    /// It is paid for and on its way.
    Launched,
    /// It will not be launched: it was cancelled or fumbled, or could no longer be paid for.
    Abandoned,
}

pub enum Sighting {
    Acted { user: Entity, action: Id, targets: Targets, progress: Progress },
    Missed { source: Option<Entity>, target: Entity, action: Id },
}

#[derive(Default)]
pub struct Watch {
    /// Bodies that were removed before the game heard what happened to them.
    pub departed: Vec<(Membership, Entity)>,
    pub sightings: Vec<Sighting>,
}

impl Board<'_, '_, '_> {
    #[inline]
    fn sight(&mut self, sighting: impl FnOnce(&Self) -> Sighting) {
        if self.agenda.watch.is_some() {
            let sighting = sighting(self);
            self.agenda.watch.get_or_insert_default().sightings.push(sighting);
        }
    }

    #[inline]
    pub(super) fn sight_action(&mut self, user: Entity, action: &ActionDef, order: &Order, progress: Progress) {
        self.sight(|board| Sighting::Acted {
            user,
            action: action.id,
            targets: board.entities(&order.targets),
            progress,
        });
    }

    #[inline]
    pub(super) fn sight_miss(&mut self, user: Entity, action: &ActionDef, target: Entity) {
        let source = Some(user).filter(|user| *user != Entity::PLACEHOLDER);
        self.sight(|_| Sighting::Missed { source, target, action: action.id });
    }
}
