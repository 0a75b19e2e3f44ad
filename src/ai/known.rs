//! Keeps each creature's moves until something that they follow from has changed.

use std::sync::{Arc, OnceLock};

use bevy::{ecs::change_detection::Tick, prelude::*};

use super::moves::Moves;
use crate::{
    data::lookup::{Definitions, Libraries},
    rules::{
        access::Fight,
        arena::Rules,
        creature::{Arms, Changes, Effective, Identity, Inventory, Knowledge, Membership, Roster, Stats, read},
    },
    units::Id,
};

/// A creature's moves, worked out when they are first needed. They are never saved.
#[derive(Component, Debug, Default)]
pub struct KnownMoves {
    moves: Arc<OnceLock<Moves>>,
    /// When each thing that they follow from had last changed, and the actions that were lent to it.
    inputs: ([Tick; 8], Vec<Id>),
    /// Those that it had with other actions lent to it. The same few effects come and go in fight after fight.
    earlier: Vec<(Vec<Id>, Arc<OnceLock<Moves>>)>,
}

impl KnownMoves {
    #[inline]
    pub fn get(&self, fight: &Fight, who: Entity) -> &Moves {
        self.moves.get_or_init(|| Moves::of(fight, who))
    }

    fn lend(&mut self, lent: Vec<Id>) {
        const KEPT: usize = 8;
        let kept = self.earlier.iter().position(|(own, _)| *own == lent).map(|index| self.earlier.remove(index).1);
        let before =
            (std::mem::replace(&mut self.inputs.1, lent), std::mem::replace(&mut self.moves, kept.unwrap_or_default()));
        self.earlier.insert(0, before);
        self.earlier.truncate(KEPT);
    }
}

/// Lets arenas that are copies of the first use its creatures' moves, which then stay in the processor's cache.
pub fn share_moves(world: &mut World, copies: &[Entity]) {
    let members = |world: &World, arena: &Entity| read::<Roster>(world, *arena).entities().collect::<Vec<_>>();
    let Some(originals) = copies.first().map(|first| members(world, first)) else { return };
    for arena in copies {
        for (who, original) in members(world, arena).into_iter().zip(&originals) {
            let shared = world.get::<KnownMoves>(*original).map(|known| known.moves.clone());
            world
                .get_mut::<KnownMoves>(who)
                .into_iter()
                .zip(shared)
                .for_each(|(mut known, shared)| known.moves = shared);
        }
    }
}

type Inputs<'a> = (Ref<'a, Identity>, Ref<'a, Arms>, Ref<'a, Stats>, Ref<'a, Knowledge>, Ref<'a, Inventory>);

/// Effects come and go far more often than they change what a creature can do.
pub(super) fn forget_moves(
    changes: Res<Changes>,
    mut creatures: Query<(Inputs, &Membership, &Effective, &mut KnownMoves)>,
    arenas: Query<(Ref<Definitions>, Ref<Rules>)>,
    libraries: Res<Libraries>,
) {
    for &who in &changes.derived {
        let Ok(((identity, arms, stats, knowledge, inventory), member, effective, mut known)) = creatures.get_mut(who)
        else {
            continue;
        };
        let Ok((definitions, rules)) = arenas.get(member.arena) else { continue };
        let ticks = [
            identity.last_changed(),
            arms.last_changed(),
            stats.last_changed(),
            knowledge.last_changed(),
            inventory.last_changed(),
            definitions.last_changed(),
            rules.last_changed(),
            libraries.last_changed(),
        ];
        let inputs = (ticks, effective.holdings.iter().flat_map(|holding| &holding.def.knows).copied().collect());
        if known.inputs.0 != ticks {
            *known = KnownMoves { inputs, ..default() };
        } else if known.inputs != inputs {
            known.lend(inputs.1);
        }
    }
}
