//! Requests that throw, queue and seed the dice.

use super::context::Context;
use crate::{
    dice::{Dice, MAX_SIDES},
    rules::journal::Event,
    session::reply::{Done, refuse},
};

pub fn roll(cx: &mut Context, dice: &Dice) -> Done {
    let throw = cx.dice().throw(dice, false);
    cx.resolve(|resolver| resolver.record(|| Event::Rolled(throw)));
    Ok(())
}

pub fn queue_dice(cx: &mut Context, faces: &[u32]) -> Done {
    const MAX_QUEUED: usize = 100_000;
    if let Some(face) = faces.iter().find(|face| !(1..=MAX_SIDES).contains(*face)) {
        return refuse(format!("No die has the face {face}: faces run from 1 to the limit of 1,000,000."));
    }
    cx.dice().faces.extend(faces);
    let queued = cx.dice().faces.len();
    if queued > MAX_QUEUED {
        return refuse("That is past the limit of 100,000 queued dice.");
    }
    cx.confide(format!("Queued {}.", if queued == 1 { "1 die".into() } else { format!("{queued} dice") }))
}

pub fn clear_dice(cx: &mut Context) -> Done {
    cx.dice().faces.clear();
    cx.confide("No dice are queued.")
}

pub fn seed(cx: &mut Context, seed: u64) -> Done {
    cx.dice().reseed(seed);
    cx.confide(format!("Seed: {seed}"))
}
