//! Requests that throw, queue and seed the dice.

use super::{
    Session,
    reply::{Done, refuse},
};
use crate::{
    dice::{Dice, MAX_SIDES},
    rules::Event,
};
use bevy::prelude::*;

impl Session {
    pub(super) fn roll(&mut self, dice: &Dice) -> Done {
        self.on_board(|board| {
            let throw = board.dice.throw(dice, false);
            board.record(|_| Event::Rolled(throw));
        });
        Ok(())
    }

    pub(super) fn queue_dice(&mut self, faces: &[u32]) -> Done {
        const MAX_QUEUED: usize = 100_000;
        if let Some(face) = faces.iter().find(|face| !(1..=MAX_SIDES).contains(*face)) {
            return refuse(format!("No die has the face {face}: faces run from 1 to the limit of 1,000,000."));
        }
        let queued = self.on_board(|board| {
            board.dice.faces.extend(faces);
            board.dice.faces.len()
        });
        if queued > MAX_QUEUED {
            return refuse("That is past the limit of 100,000 queued dice.");
        }
        self.confide(format!("Queued {}.", if queued == 1 { "1 die".into() } else { format!("{queued} dice") }))
    }

    pub(super) fn clear_dice(&mut self) -> Done {
        self.on_board(|board| board.dice.faces.clear());
        self.confide("No dice are queued.")
    }

    pub(super) fn seed(&mut self, seed: u64) -> Done {
        self.on_board(|board| board.dice.reseed(seed));
        self.confide(format!("Seed: {seed}"))
    }
}
