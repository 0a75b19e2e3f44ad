//! Snapshots of real-time play, to plot and to rewind to.

use super::ledger::{Snapshot, Subject};
use crate::{
    rules::creature::{Health, Pools},
    units::{Amount, CreatureId, Ticks},
};

/// The records that all frames may hold together. Past it, every other frame goes.
const MAX_RECORDS: usize = 100_000;
const MAX_FRAMES: usize = 1200;
const FIRST_SPACING: Ticks = Ticks(6);

pub struct Frame {
    pub time: Ticks,
    pub snapshot: Snapshot,
    /// The undo step in which it was taken.
    step: u64,
    /// How many tunings it already has.
    pub tunings: usize,
}

/// One creature at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    pub time: Ticks,
    pub hp: Option<Amount>,
    pub stamina: Option<Amount>,
}

#[derive(Default)]
pub struct Timeline {
    frames: Vec<Frame>,
    /// How often the frames have been thinned.
    thinnings: u32,
}

impl Timeline {
    /// The first and the last time that can be gone back to.
    pub fn span(&self) -> Option<(Ticks, Ticks)> {
        Some((self.frames.first()?.time, self.frames.last()?.time))
    }

    pub fn samples(&self, id: CreatureId) -> impl Iterator<Item = Sample> {
        self.frames.iter().filter_map(move |frame| {
            let values =
                || frame.snapshot.get(&Subject::Creature(id)).into_iter().flat_map(|record| record.iter().flatten());
            let hp = values().find_map(|value| value.get::<Health>()).map(Health::current);
            let stamina = values()
                .find_map(|value| value.get::<Pools>())
                .and_then(|pools| pools.stamina.max.map(|_| pools.stamina.current));
            values().next().map(|_| Sample { time: frame.time, hp, stamina })
        })
    }

    pub fn is_due(&self, time: Ticks) -> bool {
        let spacing = Ticks(FIRST_SPACING.0 << self.thinnings.min(32));
        self.frames.last().is_none_or(|last| time >= last.time + spacing)
    }

    /// Takes a frame if one is due. What lay beyond `time` did not happen after all.
    pub fn record(&mut self, time: Ticks, snapshot: &Snapshot, step: u64, tunings: usize) {
        self.frames.truncate(self.frames.partition_point(|frame| frame.time <= time));
        if !self.is_due(time) {
            return;
        }
        self.frames.push(Frame { time, snapshot: snapshot.clone(), step, tunings });
        if self.frames.len() > (MAX_RECORDS / snapshot.len().max(1)).clamp(4, MAX_FRAMES) {
            let mut index = 0;
            self.frames.retain(|_| {
                index += 1;
                index % 2 == 1
            });
            self.thinnings += 1;
        }
    }

    /// The last frame at or before `time`, or else the first.
    pub fn at(&self, time: Ticks) -> Option<&Frame> {
        self.frames.get(self.frames.partition_point(|frame| frame.time <= time).saturating_sub(1))
    }

    /// Forgets what this undo step and later ones took.
    pub fn forget_from(&mut self, step: u64) {
        self.frames.retain(|frame| frame.step < step);
    }
}
