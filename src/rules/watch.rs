//! What a game needs to hear beyond the journal, whose entries hold names and no entities.

use bevy::{ecs::world::DeferredWorld, platform::collections::HashMap, prelude::*};

use super::{ActiveEffect, Agenda, Arms, Board, Membership, Order, Status, Targets};
use crate::{
    data::schema::ActionDef,
    units::{CreatureId, Id, Point, Ticks},
};

/// How far an action has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Progress {
    /// Its preparation has begun. An action that needs none skips this.
    #[non_exhaustive]
    Preparing {
        /// How long that takes, if nothing delays it.
        time: Ticks,
    },
    /// It is paid for and on its way.
    #[non_exhaustive]
    Launched {
        /// How long it flies. If its target is dead or gone by then, no other message follows.
        transit: Ticks,
    },
    /// It will not be launched: it was cancelled or fumbled, or could no longer be paid for.
    Abandoned,
}

pub enum Sighting {
    Acted { user: Entity, action: Id, targets: Targets, spot: Option<Point>, progress: Progress },
    Missed { source: Option<Entity>, target: Entity, action: Id },
}

/// What hung on a creature that has left its arena, or that it hung on.
pub struct LooseEnds {
    pub member: Membership,
    was_concentrating: bool,
    could_grapple: bool,
    sustained: Vec<ActiveEffect>,
}

#[derive(Default)]
pub struct Watch {
    /// By arena and id: those who left before the game heard what happened to them.
    pub departed: HashMap<(Entity, CreatureId), Entity>,
    pub loose_ends: Vec<LooseEnds>,
    pub sightings: Vec<Sighting>,
}

/// Notes, while its components are still there, what a creature that is leaving was part of.
pub(super) fn watch_departure(world: &mut DeferredWorld, who: Entity, member: Membership) {
    if world.get_resource::<Agenda>().is_none_or(|agenda| agenda.watch.is_none()) {
        return;
    }
    let status = world.get::<Status>(who);
    let effects = status.iter().flat_map(|status| &status.effects);
    let ends = LooseEnds {
        member,
        was_concentrating: status.is_some_and(|status| status.concentration.is_some()),
        could_grapple: world.get::<Arms>(who).is_some_and(Arms::can_grapple),
        sustained: effects.filter(|effect| effect.concentration.is_some()).cloned().collect(),
    };
    let watch = world.resource_mut::<Agenda>().into_inner().watch.get_or_insert_default();
    watch.departed.insert((member.arena, member.id), who);
    watch.loose_ends.push(ends);
}

impl Board<'_, '_, '_> {
    /// Ends the spells and grapples that a departure has ended.
    pub fn tie_up(&mut self, ends: &LooseEnds) {
        if ends.was_concentrating {
            self.end_sustained_by(ends.member.id);
        }
        if ends.could_grapple {
            self.let_go(ends.member.id);
        }
        self.review_spells(&ends.sustained);
    }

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
            spot: order.at,
            progress,
        });
    }

    #[inline]
    pub(super) fn sight_miss(&mut self, user: Entity, action: &ActionDef, target: Entity) {
        let source = Some(user).filter(|user| *user != Entity::PLACEHOLDER);
        self.sight(|_| Sighting::Missed { source, target, action: action.id });
    }
}
