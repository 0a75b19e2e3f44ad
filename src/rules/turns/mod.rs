//! The turn order: who is in combat, where they stand in it, and whose turn it is.

mod advance;
mod initiative;
mod upkeep;

use std::{cmp::Reverse, collections::BTreeSet};

pub(super) use advance::plugin;
pub use advance::{BeginTurns, PassTurns};
use bevy::prelude::*;
pub use initiative::Initiative;
use serde::{Deserialize, Serialize};
pub use upkeep::Economy;

use super::{Board, Event, Fact, Tally};
use crate::{
    data::schema::sparse,
    units::{CreatureId, keywords},
};

keywords! {
    #[derive(Default)]
    Phase "phase" {
        /// No combat.
        #[default]
        Idle = "idle",
        /// Combatants are being added; initiative is not rolled yet.
        Setup = "setup",
        Running = "running",
    }
}

keywords! {
    TurnEdge "moment" { Start = "start", End = "end" }
}

/// A place in the order, ties counted. An earlier place compares as less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place(Reverse<i32>, Reverse<i64>, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub id: CreatureId,
    pub place: Place,
}

sparse! {
    #[derive(Component)]
    pub struct TurnOrder {
        pub phase: Phase,
        pub round: u32,
        /// The turn belongs to a creature, not to a place in the list.
        pub turn: Option<CreatureId>,
        /// The place that the order has reached. It outlives a holder who leaves.
        pub cursor: Option<Place>,
        /// Everyone in combat, the dead too. During set-up they are in the order of joining.
        pub seats: Vec<Seat>,
        /// How many have joined so far.
        pub joined: u32,
        /// The last round and turn that the players could see.
        pub last_seen: (u32, Option<CreatureId>),
        /// The round of the last turn that was announced.
        pub announced: u32,
    }
}

impl TurnOrder {
    pub fn is_running(&self) -> bool {
        self.phase == Phase::Running
    }

    pub fn seat(&self, id: CreatureId) -> Option<usize> {
        self.seats.iter().position(|seat| seat.id == id)
    }
}

impl Board<'_, '_, '_> {
    /// Everyone in combat, in the order of the scoreboard.
    pub fn combatants(&self) -> Vec<Entity> {
        self.order.seats.iter().filter_map(|seat| self.entity(seat.id)).collect()
    }

    pub fn start_combat(&mut self) {
        *self.order = TurnOrder { phase: Phase::Setup, ..default() };
        for who in self.roster.entities() {
            *self.tally_mut(who) = Tally::default();
        }
        self.record(|_| Event::Started);
    }

    /// Deletes nobody. Keeps HP, pools and timed effects, and clears initiative and surprise.
    pub fn end_combat(&mut self) {
        self.record(|_| Event::Ended);
        for who in self.roster.entities() {
            self.initiative_mut(who).clear();
            *self.economy_mut(who) = default();
            self.activity_mut(who).place = None;
            self.status_mut(who).effects.iter_mut().for_each(|effect| effect.place = None);
        }
        self.flights.all.iter_mut().for_each(|flight| flight.place = None);
        *self.order = default();
        self.autopilot.muster.stale = true;
    }

    /// Adds creatures to the combat. Once it runs they roll at once; `together`, they share the roll.
    pub fn join(&mut self, recruits: &[Entity], together: bool) {
        let squad = together.then_some(self.order.joined);
        for &who in recruits {
            let joined = self.order.joined;
            self.order.joined = joined.saturating_add(1);
            let initiative = self.initiative_mut(who);
            (initiative.joined, initiative.squad) = (Some(joined), squad);
            *self.tally_mut(who) = Tally::default();
            let seat = Seat { id: self.id(who), place: self.place_of(who) };
            self.order.seats.push(seat);
        }
        if self.order.is_running() {
            self.roll_for(recruits);
            if self.order.turn.is_none() {
                self.pass_turn();
            }
        }
        for &who in recruits {
            let initiative = self.initiative(who).score.filter(|_| self.order.is_running());
            self.note(who, || Fact::Joined { initiative });
        }
        self.autopilot.muster.stale = true;
    }

    /// Takes creatures out of the order. If one has the turn, the turn passes on.
    pub fn withdraw(&mut self, leaving: &[Entity]) {
        let mut ids = BTreeSet::new();
        for &who in leaving {
            if self.initiative(who).in_combat() {
                ids.insert(self.id(who));
                self.initiative_mut(who).clear();
            }
        }
        if !ids.is_empty() {
            self.unseat(|id| ids.contains(&id));
        }
    }

    /// Drops the seats of those whom a game has despawned.
    pub fn close_ranks(&mut self) {
        let roster = self.roster;
        if self.order.seats.iter().any(|seat| roster.entity(seat.id).is_none()) {
            self.unseat(|id| roster.entity(id).is_none());
        }
    }

    /// Makes these creatures' [`Initiative`] agree with the seats, after a game has replaced or copied it.
    pub fn reconcile_seats(&mut self, changed: &[Entity]) {
        let seated: BTreeSet<_> = self.order.seats.iter().map(|seat| seat.id).collect();
        let mut replaced = Vec::new();
        for &who in changed {
            match (seated.contains(&self.id(who)), self.initiative(who).in_combat()) {
                (false, true) => self.initiative_mut(who).clear(),
                (true, false) => {
                    self.initiative_mut(who).joined = Some(self.order.joined);
                    self.order.joined = self.order.joined.saturating_add(1);
                    replaced.push(who);
                }
                _ => {}
            }
        }
        if self.order.is_running() && !replaced.is_empty() {
            self.roll_for(&replaced);
        }
    }

    fn unseat(&mut self, leaves: impl Fn(CreatureId) -> bool) {
        if self.order.turn.is_some_and(&leaves) {
            self.pass_turn();
        }
        self.order.seats.retain(|seat| !leaves(seat.id));
        self.autopilot.muster.stale = true;
    }

    /// All of the living who are not in combat join it.
    pub fn join_everyone(&mut self) {
        self.join(&self.bystanders(), false);
    }

    /// The living who are on the board and not in combat. A door takes no turns.
    pub fn bystanders(&self) -> Vec<Entity> {
        let is_free =
            |who: &Entity| !self.is_dead(*who) && !self.initiative(*who).in_combat() && !self.doors.contains(*who);
        self.roster.entities().filter(is_free).collect()
    }

    /// Gets the turns going, whatever the phase, with everyone in them.
    pub fn enlist_everyone(&mut self) {
        if self.order.phase == Phase::Idle {
            self.start_combat();
        }
        self.join_everyone();
        if !self.order.is_running() {
            self.roll_initiative();
        }
    }

    /// Moves the marker and nothing else.
    pub fn give_turn(&mut self, who: Entity) {
        let id = self.id(who);
        self.order.turn = Some(id);
        self.order.cursor = Some(self.place_of(who));
        self.announce_turn(who);
    }
}
