//! How much of a fight goes into a save.

use bevy::prelude::*;

use super::write::{Contents, write};
use crate::{
    data::lookup::Definitions,
    session::history::{LogTail, Snapshot, Subject, Undo},
    units::CreatureId,
};

/// The whole fight, with its log and its last undo steps.
pub fn fight_text(world: &World, undo: &Undo) -> String {
    let snapshot = undo.snapshot(world);
    let open = undo.open_step(world, &snapshot);
    write(&Contents {
        log: LogTail::of(undo.journal(world), 0),
        done: open.iter().chain(undo.history.done().iter().rev()).collect(),
        undone: undo.history.undone().iter().rev().filter(|_| open.is_none()).collect(),
        next_serial: undo.serial() + u64::from(open.is_some()),
        ..bare(undo, &snapshot)
    })
}

/// The board and the log, with no undo steps.
pub fn logged_text(world: &World, undo: &Undo) -> String {
    write(&Contents { log: LogTail::of(undo.journal(world), 0), ..bare(undo, &undo.snapshot(world)) })
}

/// The board as it stands, with no log and no undo steps.
pub fn board_text(world: &World, undo: &Undo) -> String {
    write(&bare(undo, &undo.snapshot(world)))
}

/// Just these creatures, for `include`.
pub fn party_text(world: &World, undo: &Undo, ids: &[CreatureId]) -> String {
    let mut party = undo.snapshot(world).into_owned();
    party.retain(|subject, _| match subject {
        Subject::Creature(id) => ids.contains(id),
        Subject::Arena => true,
    });
    if let Some(arena) = party.get_mut(&Subject::Arena) {
        *arena =
            arena.iter().map(|value| value.clone().filter(|stored| stored.get::<Definitions>().is_some())).collect();
    }
    write(&bare(undo, &party))
}

fn bare<'a>(undo: &'a Undo, snapshot: &'a Snapshot) -> Contents<'a> {
    Contents {
        slots: undo.ledger.slots(),
        snapshot,
        log: default(),
        done: Vec::new(),
        undone: Vec::new(),
        next_serial: undo.serial(),
    }
}
