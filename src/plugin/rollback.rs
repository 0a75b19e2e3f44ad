//! Reading an arena's state out and putting one back, for rollback netcode.

use bevy::prelude::*;

use crate::{
    rules::{creature::Changes, drive},
    session::{
        history::{Snapshot, Undo},
        save,
    },
};

/// Follows one arena. A state shares all that has not changed with the one before, so one for each frame is cheap.
///
/// It covers the rules' components and those given to `register_persistent`. A combatant that was despawned since comes
/// back as a new entity with the same [`CreatureId`](crate::CreatureId), and with none of the game's other components.
pub struct Rollback(Undo);

/// An arena at one moment.
#[derive(Clone)]
pub struct FightState(Snapshot);

impl Rollback {
    /// Call it once the app has been updated.
    pub fn new(world: &mut World, arena: Entity) -> Self {
        let own = Self(Undo::new(world, arena));
        world.resource_mut::<Changes>().touched = None;
        own
    }

    fn catch_up<T>(&mut self, world: &mut World, then: impl FnOnce(&mut Undo, &mut World) -> T) -> T {
        world.resource_mut::<Changes>().touched = Some(default());
        world.resource_mut::<Changes>().touch_anyone();
        self.0.commit(world);
        let result = then(&mut self.0, world);
        // Nobody reads this list until the next call, and it would grow meanwhile.
        world.resource_mut::<Changes>().touched = None;
        result
    }

    /// The arena as it stands.
    pub fn capture(&mut self, world: &mut World) -> FightState {
        self.catch_up(world, |undo, _| FightState(undo.ledger.snapshot().clone()))
    }

    /// Makes the arena what it was, dice and all.
    pub fn restore(&mut self, world: &mut World, state: &FightState) {
        self.catch_up(world, |undo, world| {
            undo.ledger.restore(world, &state.0);
            drive::notice_changes(world);
        });
    }

    /// A number that is the same on every machine for the same state. It writes the whole arena out, so it is not cheap.
    pub fn hash(&mut self, world: &mut World) -> u64 {
        let text = self.catch_up(world, |undo, world| save::board_text(world, undo));
        blake3::hash(text.as_bytes()).as_bytes().first_chunk().map_or(0, |first| u64::from_le_bytes(*first))
    }
}

impl std::fmt::Debug for Rollback {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Rollback").field("arena", &self.0.ledger.arena()).finish_non_exhaustive()
    }
}

impl std::fmt::Debug for FightState {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("FightState").finish_non_exhaustive()
    }
}
