//! The systems that pass the turn on. What ages on the way lands between the two.

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

use super::{Place, Seat};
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
        if !board.order.is_running() || (board.order.turn.is_some() && board.is_over()) {
            continue;
        }
        let calm = board.autopilot.muster.calm;
        if let Some(holder) = board.holder().filter(|_| !calm) {
            board.close_turn_of(holder);
        }
        if !board.move_marker() {
            continue;
        }
        // Where nothing can have aged, there is nothing to wait for.
        if calm { board.begin_turn() } else { board.agenda.beginning.push(arena) }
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

    /// Moves the marker to the next of the living, ageing what it passes. Returns whether there was one.
    fn move_marker(&mut self) -> bool {
        let from = self.order.cursor;
        let next = self.order.seats.partition_point(|seat| Some(seat.place) <= from);
        let is_living = |seat: &&Seat| self.entity(seat.id).is_some_and(|who| !self.is_dead(who));
        let (behind, ahead) = self.order.seats.split_at(next);
        let (seat, wraps) = match ahead.iter().find(is_living) {
            Some(seat) => (*seat, false),
            None => match behind.iter().find(is_living) {
                Some(seat) => (*seat, true),
                None => {
                    self.order.turn = None;
                    return false;
                }
            },
        };
        let order = &mut *self.order;
        (order.turn, order.cursor) = (Some(seat.id), Some(seat.place));
        if wraps || order.round == 0 {
            order.round = order.round.saturating_add(1);
        }
        let on_turn_clock = !self.clock.is_realtime();
        if wraps && on_turn_clock {
            self.clock.time = self.clock.time + Ticks::ROUND;
        }
        if let Some(from) = from.filter(|_| !self.autopilot.muster.calm) {
            let passes = |place: Option<Place>| match place {
                Some(place) if wraps => place > from || place <= seat.place,
                Some(place) => place > from && place <= seat.place,
                None => wraps,
            };
            if on_turn_clock {
                self.elapse(Ticks::ROUND, passes);
            }
            self.lapse_deadlines(passes);
            if wraps && self.order.round == 2 {
                self.clear_surprise();
            }
        }
        true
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
        if self.autopilot.muster.calm {
            *self.economy_mut(who) = default();
            return self.announce_turn(who);
        }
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
        self.note(who, || Fact::Concealed(secrecy));
    }
}
