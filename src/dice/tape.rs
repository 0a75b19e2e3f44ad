//! The dice of one step, kept so that the step can be played again with them.

use std::collections::{BTreeMap, VecDeque};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fall {
    pub face: u32,
    /// It was a real die from the queue, and took nothing from the stream.
    pub was_queued: bool,
}

/// Dice are kept by their sides, so a roll that now takes a second d20 leaves the damage dice alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tape {
    pub is_recording: bool,
    pub falls: BTreeMap<u32, VecDeque<Fall>>,
    /// Real dice for what the step did not throw before.
    pub spare: VecDeque<u32>,
    /// The state of a stream for the rest. The fight's own would repeat the dice of the next step.
    pub branch: u64,
}

impl Tape {
    pub fn blank() -> Self {
        Self { is_recording: true, ..Self::default() }
    }

    pub fn forget_queued(&mut self) {
        self.falls.values_mut().for_each(|falls| falls.retain(|fall| !fall.was_queued));
    }
}
