//! The systems that pass the turn on. What ages on the way lands between the two.

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

use super::{Place, TurnEdge};
use crate::{
    rules::{Board, Event, Fact, Fights, Secrecy, private_schedule},
    units::Ticks,
};

/// Ends the turn under way in each arena that asked, and moves its marker.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct PassTurns;

/// Begins the turn that the marker came to, or passes it on at once.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct BeginTurns;

pub fn plugin(app: &mut App) {
    app.add_schedule(private_schedule(PassTurns)).add_systems(PassTurns, pass_turns);
    app.add_schedule(private_schedule(BeginTurns)).add_systems(BeginTurns, begin_turns);
}

fn pass_turns(fights: Fights, mut arenas: Local<Vec<Entity>>) {
    let mut boards = fights.open();
    boards.agenda.touch_anyone();
    std::mem::swap(&mut boards.agenda.passing, &mut arenas);
    for arena in arenas.drain(..) {
        let Some(mut board) = boards.enter(arena) else { continue };
        // The last blow of a fight on autopilot is the end of it, in the round in which it fell.
        if !board.order.is_running() || (board.is_over() && board.order.turn.is_some()) {
            continue;
        }
        if board.autopilot.muster.calm {
            board.pass_turn_at_once();
            continue;
        }
        if let Some(holder) = board.holder() {
            board.meet_deadlines(Some(board.id(holder)), TurnEdge::End);
            board.close_turn_of(holder);
        }
        if board.move_marker().is_some() {
            board.agenda.beginning.push(arena);
        }
    }
}

fn begin_turns(fights: Fights, mut arenas: Local<Vec<Entity>>) {
    let mut boards = fights.open();
    std::mem::swap(&mut boards.agenda.beginning, &mut arenas);
    for arena in arenas.drain(..) {
        if let Some(mut board) = boards.enter(arena) {
            board.begin_turn();
        }
    }
}

impl Board<'_, '_, '_> {
    /// Asks for the turn to pass, once all that is queued has settled.
    pub fn pass_turn(&mut self) {
        if self.agenda.passing.last() != Some(&self.arena) {
            self.agenda.passing.push(self.arena);
        }
    }

    /// In a calm arena nothing ages and nobody has upkeep, so there is nothing to wait for.
    #[inline(always)]
    pub fn pass_turn_at_once(&mut self) -> Option<Entity> {
        let who = self.move_marker()?;
        self.refresh_economy(who);
        if self.is_recording() {
            self.announce_turn(who);
        }
        Some(who)
    }

    /// Moves the marker to the next of the living, ageing what it passes, and returns who that is.
    #[inline(always)]
    fn move_marker(&mut self) -> Option<Entity> {
        let (from, seats) = (self.order.cursor, &self.order.seats);
        // Unless the order has changed, the marker stands where it was last put.
        let is_own = |seat: &usize| seats.get(*seat).is_some_and(|seat| Some(seat.place) == from);
        let own = Some(self.autopilot.last_seat).filter(is_own);
        let next = own.map_or_else(|| seats.partition_point(|seat| Some(seat.place) <= from), |own| own + 1);
        let mut found = None;
        for index in next..next + seats.len() {
            let wraps = index >= seats.len();
            let index = if wraps { index - seats.len() } else { index };
            let seat = &seats[index];
            if let Some(who) = self.entity(seat.id).filter(|who| !self.is_dead(*who)) {
                found = Some((*seat, who, wraps));
                self.autopilot.last_seat = index;
                break;
            }
        }
        let order = &mut *self.order;
        order.turn = found.map(|(seat, ..)| seat.id);
        let (seat, who, wraps) = found?;
        order.cursor = Some(seat.place);
        if wraps || order.round == 0 {
            order.round = order.round.saturating_add(1);
        }
        if wraps && !self.clock.is_realtime() {
            self.clock.time = self.clock.time + Ticks::ROUND;
        }
        if let Some(from) = from.filter(|_| !self.autopilot.muster.calm) {
            self.age_between(from, seat.place, wraps);
        }
        Some(who)
    }

    fn age_between(&mut self, from: Place, to: Place, wraps: bool) {
        let passes = |place: Option<Place>| match place {
            Some(place) if wraps => place > from || place <= to,
            Some(place) => place > from && place <= to,
            None => wraps,
        };
        if !self.clock.is_realtime() {
            self.elapse(Ticks::ROUND, passes);
        }
        self.lapse_deadlines(passes);
        if wraps && self.order.round == 2 {
            self.clear_surprise();
        }
    }

    fn clear_surprise(&mut self) {
        for who in self.roster.entities() {
            if self.initiative(who).surprised {
                self.initiative_mut(who).surprised = false;
            }
        }
    }

    fn begin_turn(&mut self) {
        let Some(who) = self.holder() else { return self.pass_turn() };
        if self.is_dead(who) {
            return self.pass_turn();
        }
        let loses_turn = self.initiative(who).surprised && !self.rules.is_2024();
        if loses_turn {
            self.note(who, || Fact::LostTurn);
            // Surprise from before the fight lasts out round 1; a later one costs this turn and is gone.
            self.initiative_mut(who).surprised = self.order.round == 1;
        } else {
            if self.rules.reveal_on_turn && *self.secrecy(who) != Secrecy::Visible {
                self.conceal(who, Secrecy::Visible);
            }
            self.announce_turn(who);
        }
        self.meet_deadlines(Some(self.id(who)), TurnEdge::Start);
        self.open_turn_of(who);
        if loses_turn || self.is_dead(who) {
            self.pass_turn();
        } else if self.owes_death_save(who) {
            self.note(who, || Fact::DeathSaveDue);
        }
    }

    pub(super) fn announce_turn(&mut self, who: Entity) {
        if !self.is_recording() {
            return;
        }
        let current = self.order.round;
        let round = (std::mem::replace(&mut self.order.announced, current) != current).then_some(current);
        let seen_round = (self.order.last_seen.0 != current).then_some(current);
        if *self.secrecy(who) != Secrecy::Unseen {
            self.order.last_seen = (current, Some(self.id(who)));
        }
        self.record(|board| Event::Turn { who: board.who(who), round, seen_round });
    }

    pub fn conceal(&mut self, who: Entity, secrecy: Secrecy) {
        *self.secrecy_mut(who) = secrecy;
        if secrecy != Secrecy::Unseen && self.holder() == Some(who) && self.order.announced == self.order.round {
            self.order.last_seen = (self.order.round, self.order.turn);
        }
        self.note(who, || Fact::Concealed(secrecy));
    }
}
