//! The typed record of what happened. `view` makes the words.

mod event;

use std::{collections::VecDeque, sync::Arc};

use bevy::prelude::{Component, Entity, default};
pub use event::*;
use serde::{Deserialize, Serialize};

use super::{Board, CreatureName, Secrecy};
use crate::{
    data::schema::is_default,
    units::{CreatureId, Ticks, keywords},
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

/// A creature as it was when something happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Who {
    pub id: CreatureId,
    pub name: CreatureName,
    #[serde(default, skip_serializing_if = "is_default")]
    pub secrecy: Secrecy,
    #[serde(default, skip_serializing_if = "is_default")]
    pub player: bool,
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

/// A late reaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Amendment {
    Halve,
    Negate,
    /// Turns a failed save into a success.
    Resist,
}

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
}

impl Journal {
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

impl Board<'_, '_, '_> {
    #[inline]
    pub fn is_recording(&self) -> bool {
        !self.journal.muted
    }

    pub fn who(&self, who: Entity) -> Who {
        Who {
            id: self.id(who),
            name: self.name(who).clone(),
            secrecy: *self.secrecy(who),
            player: self.identity(who).is_player(),
        }
    }

    /// Adds an entry. Where no journal is kept, the event is never built.
    #[inline(always)]
    pub fn record(&mut self, event: impl FnOnce(&Self) -> Event) {
        if self.is_recording() {
            let event = event(self);
            self.push_entry(event);
        }
    }

    #[inline]
    pub fn note(&mut self, who: Entity, fact: impl FnOnce() -> Fact) {
        self.record(|board| Event::About(board.who(who), fact()));
    }

    fn push_entry(&mut self, event: Event) {
        let turn = self.holder().map(|holder| self.who(holder));
        // What ages on the way to a turn comes before its announcement, whether or not an unseen turn lies between.
        let unseen = turn.as_ref().is_some_and(|holder| {
            holder.secrecy == Secrecy::Unseen || self.order.last_seen != (self.order.round, Some(holder.id))
        });
        let (seen_round, seen_turn) = self.order.last_seen;
        let entry = Entry {
            step: self.journal.step,
            round: self.order.round,
            seen: unseen.then(|| (seen_round, seen_turn.and_then(|id| self.entity(id)).map(|seen| self.who(seen)))),
            turn,
            time: self.clock.is_realtime().then_some(self.clock.time),
            event,
            saved: default(),
        };
        self.journal.entries.push_back(Arc::new(entry));
        if self.journal.entries.len() > CAPACITY {
            self.journal.entries.pop_front();
            self.journal.first += 1;
        }
    }
}
