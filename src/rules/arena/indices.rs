//! Who needs looking at, so that nobody else is. Each may hold more than it must, and none is saved.

use bevy::prelude::*;

use crate::{
    data::schema::{Stages, StatSet},
    units::CreatureId,
};

/// A creature whose triggers, reactions or auras concern others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Watcher {
    pub id: CreatureId,
    pub stages: Stages,
    pub auras: StatSet,
}

/// Who listens for what.
#[derive(Component, Clone, Debug, Default)]
pub struct Listeners {
    /// The stages that anyone or any zone listens for.
    pub heard: Stages,
    /// Those of them that someone listens for in the events of others.
    pub watched: Stages,
    /// The statistics that an aura or a zone changes.
    pub auras: StatSet,
    /// Those that anyone's own modifiers do.
    pub modified: StatSet,
    /// In the order of their ids.
    pub watchers: Vec<Watcher>,
    /// Someone is, or has been, grappled or swallowed, so a move may drag or free a creature.
    pub has_holds: bool,
    /// Someone counts threat, or has.
    pub has_threat: bool,
    /// Someone has a priority list, or has had one.
    pub has_priorities: bool,
}

impl Listeners {
    pub fn enrol(&mut self, watcher: Watcher, own: Stages) {
        self.heard |= own | watcher.stages;
        self.watched |= watcher.stages;
        self.auras |= watcher.auras;
        let watches = !watcher.stages.is_empty() || !watcher.auras.is_empty();
        match self.watchers.binary_search_by_key(&watcher.id, |known| known.id) {
            Ok(index) if watches => self.watchers[index] = watcher,
            Ok(index) => _ = self.watchers.remove(index),
            Err(index) if watches => self.watchers.insert(index, watcher),
            Err(_) => {}
        }
    }
}

/// Those who have a timer, a deadline or upkeep, in the order of their ids.
#[derive(Component, Clone, Debug, Default)]
pub struct Timed(pub Vec<CreatureId>);

impl Timed {
    pub fn insert(&mut self, id: CreatureId) {
        if let Err(index) = self.0.binary_search(&id) {
            self.0.insert(index, id);
        }
    }

    #[inline]
    pub fn holds(&self, id: CreatureId) -> bool {
        self.0.binary_search(&id).is_ok()
    }
}
