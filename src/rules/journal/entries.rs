use std::{collections::VecDeque, sync::Arc};

use crate::data::schema::is_default;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::event::{Amendment, Event, Who};
use crate::{
    rules::creature::{Targets, blank},
    units::{CreatureId, Id, Point, Ticks, keywords},
};

/// The most entries that one command can hold on to. Past it the oldest go.
const CAPACITY: usize = 50_000;

keywords! {
    /// Whose eyes something is for.
    #[derive(Default)]
    Audience "view" {
        #[default]
        Gm = "gm",
        Players = "players",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The serial of the undo step that made it.
    pub step: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub round: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub turn: Option<Who>,
    /// The round and turn that the players' marker showed, where that differs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seen: Option<(u32, Option<Who>)>,
    /// Set on the real-time clock.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time: Option<Ticks>,
    pub event: Event,
    /// Its text in a save, made once.
    #[serde(skip)]
    pub saved: SavedText,
}

#[derive(Clone, Debug, Default)]
pub struct SavedText(pub std::sync::OnceLock<Option<String>>);

impl PartialEq for SavedText {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for SavedText {}

/// The number of a journal entry that holds a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HitRef(pub u64);

/// An amendment to the `nth` hit on, or save of, a creature within one undo step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Amended {
    pub step: u64,
    pub who: CreatureId,
    pub nth: usize,
    pub amendment: Amendment,
}

#[derive(Component, Debug, Default)]
pub struct Journal {
    pub entries: VecDeque<Arc<Entry>>,
    /// The number of the first entry held.
    pub first: u64,
    /// A simulation keeps counters instead.
    pub muted: bool,
    pub step: u64,
    /// In force while steps are played again.
    pub amendments: Vec<Amended>,
    /// Kept only in a game, which needs entities where entries hold names.
    pub sightings: Option<Vec<Sighting>>,
}

impl Journal {
    pub fn push(&mut self, entry: Entry) {
        self.entries.push_back(Arc::new(entry));
        if self.entries.len() > CAPACITY {
            self.entries.pop_front();
            self.first += 1;
        }
    }

    #[inline]
    pub fn sight(&mut self, sighting: impl FnOnce() -> Sighting) {
        if let Some(sightings) = &mut self.sightings {
            sightings.push(sighting());
        }
    }

    /// The number that the next entry gets.
    pub fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    pub fn get(&self, number: u64) -> Option<&Arc<Entry>> {
        self.entries.get(usize::try_from(number.checked_sub(self.first)?).ok()?)
    }

    pub fn since(&self, number: u64) -> impl DoubleEndedIterator<Item = &Arc<Entry>> + ExactSizeIterator {
        let skipped = number.saturating_sub(self.first).min(self.entries.len() as u64);
        self.entries.range(skipped as usize..)
    }

    /// Drops the entries from `number` on.
    pub fn truncate(&mut self, number: u64) {
        self.entries.truncate(number.saturating_sub(self.first) as usize);
        if self.entries.is_empty() {
            self.first = number;
        }
    }

    /// Takes out all but the newest `kept`.
    pub fn shed(&mut self, kept: usize) -> Vec<Arc<Entry>> {
        let excess = self.entries.len().saturating_sub(kept);
        self.first += excess as u64;
        self.entries.drain(..excess).collect()
    }

    /// How many hits on `who`, or saves of theirs, one step recorded before entry `number`.
    pub fn count_before(&self, number: u64, step: u64, who: CreatureId, saves: bool) -> usize {
        let earlier = self.entries.range(..number.saturating_sub(self.first) as usize).rev();
        let counts = |entry: &&Arc<Entry>| match &entry.event {
            Event::Hit(hit) => !saves && hit.target.id == who,
            Event::Save(save) => saves && save.who.id == who,
            _ => false,
        };
        earlier.take_while(|entry| entry.step == step).filter(counts).count()
    }

    /// The amendments to the hit or save that is about to be recorded.
    pub fn amendments_to(&self, who: CreatureId, saves: bool) -> impl Iterator<Item = Amendment> {
        let fitting = move |amended: &&Amended| {
            (amended.step, amended.who) == (self.step, who)
                && (amended.amendment == Amendment::Resist) == saves
                && amended.nth == self.count_before(self.end(), self.step, who, saves)
        };
        self.amendments.iter().filter(fitting).map(|amended| amended.amendment)
    }
}

blank!(Journal);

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

#[derive(Debug)]
pub enum Sighting {
    Acted { user: Entity, action: Id, targets: Targets, spot: Option<Point>, progress: Progress },
    Missed { source: Option<Entity>, target: Entity, action: Id },
}
