//! Requests that let time pass or hand the fight to the autopilot.

use super::{
    Enlist, Recruits, Refusal, Request, Session,
    reply::{Done, refuse},
};
use crate::{
    rules::{Clock, Identity, Limit, Mode, Phase, Pilot, TurnOrder, run_arenas},
    units::{CreatureId, Id, Ticks},
    view::{Line, Tone},
};

/// A side that is handed all of its turns, with nobody else left to take one, stops when the round is this far on.
const SIDE_ROUNDS: u32 = 2;

impl Session {
    fn run_to(&mut self, mode: Mode, limit: Limit, to_the_finish: bool) {
        self.on_board(|board| board.start_run(mode, limit, to_the_finish));
        run_arenas(&mut self.world, matches!(limit, Limit::Time(_)));
        self.on_board(|board| board.end_run());
    }

    /// The time on the real-time clock at which a run of this length ends.
    fn end_of(&mut self, length: Ticks) -> Result<Limit, Refusal> {
        let clock = *self.of_arena::<Clock>();
        if !clock.is_realtime() {
            return refuse(
                "That needs the real-time clock: 'set encounter.clock realtime'. On the turn clock, use 'nextturn'.",
            );
        }
        self.timeline.record(clock.time, self.ledger.snapshot(), self.serial(), self.tunings.len());
        Ok(Limit::Time(clock.time + within_limit(length)?))
    }

    pub(super) fn wait(&mut self, length: Ticks) -> Done {
        let end = self.end_of(length)?;
        self.run_to(Mode::Off, end, false);
        self.say(Line::toned(Tone::Dim, format!("Time: {}", self.of_arena::<Clock>().time)))
    }

    pub(super) fn play(&mut self, length: Ticks) -> Done {
        let end = self.end_of(length)?;
        self.run_to(Mode::Everyone, end, false);
        Ok(())
    }

    /// One frame of play in the window. Recording a large board for undo costs several times as much as playing a
    /// tick of it, so within a gesture that is done once a second, and before any other request.
    #[cfg(feature = "gui")]
    pub(crate) fn play_frame(&mut self, length: Ticks) -> Done {
        use crate::rules::{Agenda, Roster};
        const LARGE_BOARD: usize = 200;

        let clock = *self.of_arena::<Clock>();
        // A queued face that does not fit refuses the request, which needs a record to go back to.
        let cannot_fail = clock.is_realtime() && self.of_arena::<crate::dice::Roller>().faces.is_empty();
        if !cannot_fail || !self.gesture.is_open() || self.of_arena::<Roster>().members().len() < LARGE_BOARD {
            return self.execute_quietly(Request::Play(length)).map(drop);
        }
        let (end, log_from) = (clock.time + within_limit(length)?, self.journal().end());
        self.world.resource_mut::<Agenda>().touch_anyone();
        self.run_to(Mode::Everyone, Limit::Time(end), false);
        crate::plugin::run_hit_handlers(&mut self.world, self.arena, log_from);
        self.unrecorded = self.unrecorded + length;
        self.revision += 1;
        if self.unrecorded >= Ticks::SECOND {
            self.catch_up();
        }
        Ok(())
    }

    /// Records the play that is not recorded yet. A save holds only what is.
    pub(crate) fn catch_up(&mut self) {
        let played = std::mem::take(&mut self.unrecorded);
        if !played.is_zero() {
            self.finish_step(Request::Play(played), self.journal().end(), None).ok();
            self.shed_log();
        }
    }

    pub(super) fn auto(&mut self, length: Ticks) -> Done {
        let realtime = self.of_arena::<Clock>().is_realtime();
        let limit = if realtime {
            self.end_of(length)?
        } else {
            let rounds = within_limit(length)?.rounds() as u32;
            self.begin_if_need_be()?;
            let order = self.of_arena::<TurnOrder>();
            Limit::Reaching(order.round.saturating_add(rounds), order.cursor)
        };
        self.run_to(Mode::Everyone, limit, true);
        self.tell_ending()
    }

    pub(super) fn tell_ending(&mut self) -> Done {
        let (sides, winner) = self.on_board(|board| (board.muster().sides_standing(), board.muster().winner()));
        let when = if self.of_arena::<Clock>().is_realtime() {
            format!("at {}", self.of_arena::<Clock>().time)
        } else {
            format!("in round {}", self.of_arena::<TurnOrder>().round)
        };
        self.confide(Line::toned(
            Tone::Turn,
            match winner {
                Some(side) => format!("The autopilot stops {when}: only {side} is left."),
                None if sides == 0 => format!("The autopilot stops {when}: nobody is left standing."),
                None => format!("The autopilot stops {when}, with the fight still open."),
            },
        ))
    }

    /// Turns need an order: with no combat, everyone on the board joins one.
    fn begin_if_need_be(&mut self) -> Done {
        if self.of_arena::<TurnOrder>().phase == Phase::Idle {
            self.start()?;
        }
        if self.of_arena::<TurnOrder>().seats.is_empty() {
            self.add(&Enlist::new(Recruits::Everyone))?;
        }
        if self.of_arena::<TurnOrder>().is_running() { Ok(()) } else { self.roll_initiative() }
    }

    /// Plays the turn under way or, with a side, all of that side's turns in a row.
    pub(super) fn auto_turn(&mut self, side: Option<Id>) -> Done {
        self.require_running()?;
        if self.of_arena::<Clock>().is_realtime() {
            return refuse("The real-time clock has no turns to hand over. Use 'auto DURATION'.");
        }
        let TurnOrder { round, cursor, turn, .. } = *self.of_arena::<TurnOrder>();
        let holder = turn.and_then(|id| self.entity(id)).ok_or_else(|| Refusal::new("Nobody has the turn."))?;
        let limit = match side {
            Some(side) if self.of::<Identity>(holder).side() != side => {
                return self
                    .refuse_about(holder, |name| format!("It is {name}'s turn, who is not on the side {side}."));
            }
            Some(side) => Limit::Side(side, round.saturating_add(SIDE_ROUNDS)),
            None => Limit::Past(round, cursor),
        };
        self.run_to(Mode::Assisting, limit, false);
        Ok(())
    }

    pub(super) fn steer(&mut self, id: CreatureId, pilot: Option<Pilot>) -> Done {
        let who = self.creature(id)?;
        self.world.resource_mut::<crate::rules::Agenda>().touched.iter_mut().for_each(|touched| touched.ids.push(id));
        match pilot {
            Some(pilot) => self.world.entity_mut(who).insert(pilot),
            None => self.world.entity_mut(who).remove::<Pilot>(),
        };
        Ok(())
    }
}

fn within_limit(length: Ticks) -> Result<Ticks, Refusal> {
    if length.0 > 24 * Ticks::HOUR.0 {
        refuse("That is past the limit of 24 hours for one wait or auto.")
    } else {
        Ok(length)
    }
}
