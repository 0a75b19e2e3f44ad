//! Requests that let time pass or hand the fight to the autopilot, and the timeline of real-time play.

use std::collections::BTreeMap;

use super::{
    Enlist, Recruits, Refusal, Request, Session,
    reply::{Done, refuse},
};
use crate::{
    history::Timeline,
    rules::{Clock, Event, Identity, Limit, Mode, Phase, Pilot, TurnOrder, run_arenas},
    units::{CreatureId, Id, Ticks},
    view::{Line, Tone},
};

/// A side that is handed all of its turns, with nobody else left to take one, stops when the round is this far on.
const SIDE_ROUNDS: u32 = 2;

impl Session {
    pub(crate) fn timeline(&self) -> &Timeline {
        &self.timeline
    }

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

    /// Keeps the timeline and the list of tunings up with an accepted request.
    pub(super) fn note_for_timeline(&mut self, request: &Request) {
        match request {
            Request::Wait(_) | Request::Play(_) | Request::Auto(_) if self.of_arena::<Clock>().is_realtime() => {
                self.timeline.record(
                    self.of_arena::<Clock>().time,
                    self.ledger.snapshot(),
                    self.serial(),
                    self.tunings.len(),
                );
            }
            Request::Set(path, _) if self.resolve(path).is_ok_and(|(found, _)| !found.field().is_state) => {
                // A slider sends many values for one path, and only the last counts.
                let is_same = |(step, last): &mut (u64, Request)| {
                    *step == self.history.next_serial && matches!(last, Request::Set(own, _) if own == path)
                };
                if self.timeline.at(Ticks(u64::MAX)).is_none_or(|frame| frame.tunings < self.tunings.len()) {
                    self.tunings.pop_if(is_same);
                }
                self.tunings.push((self.serial(), request.clone()));
            }
            Request::Reload(_) => self.tunings.push((self.serial(), request.clone())),
            Request::Batch(requests) => requests.iter().for_each(|request| self.note_for_timeline(request)),
            _ => {}
        }
    }

    pub(super) fn rewind(&mut self, time: Ticks) -> Done {
        let Some(frame) = self.timeline.at(time) else {
            return refuse("Nothing has been played in real time yet, so there is nothing to rewind.");
        };
        let (time, since) = (frame.time, frame.tunings);
        self.jump.get_or_insert_with(|| self.ledger.snapshot().clone());
        self.ledger.roll_back(&mut self.world);
        self.ledger.restore(&mut self.world, &frame.snapshot);
        let (latest, mut unread) = (std::mem::take(&mut self.on_file), None);
        for (step, tuning) in self.tunings.get(since..).unwrap_or_default().to_vec() {
            let before =
                matches!(tuning, Request::Reload(_)).then(|| self.before_reloads.get(&step).unwrap_or(&latest));
            let before = before.cloned().inspect(|before| self.on_file = before.clone());
            // One that was for a creature that has not yet arrived is refused, and left out. So is the reload of a
            // file that is broken now, whose edits are then news again once it is mended.
            if self.silently(|session| session.keeping_pools_full(|session| session.perform(&tuning))).is_err() {
                unread = unread.or(before);
            }
        }
        self.before_reloads.remove(&self.serial());
        self.on_file = unread.unwrap_or(latest);
        self.answer.lines.clear();
        // Dragging the timeline rewinds many times over, and the log needs only the last.
        let journal = self.journal_mut();
        if journal
            .entries
            .back()
            .is_some_and(|last| last.step == journal.step && matches!(last.event, Event::Rewound(_)))
        {
            journal.entries.pop_back();
        }
        self.on_board(|board| board.record(|_| Event::Rewound(time)));
        Ok(())
    }

    /// The numbers tuned so far, as a file that `include` applies.
    pub(crate) fn overlay_text(&self) -> String {
        let mut values = BTreeMap::new();
        for (_, tuning) in &self.tunings {
            if let Request::Set(path, _) = tuning
                && let Ok((found, subjects)) = self.resolve(path)
            {
                // A file may have changed it since, and what is played is what is saved.
                let value = |subject| found.get_base(&self.world, self.arena, subject);
                values.extend(subjects.into_iter().map(|subject| (self.spell_path(&found, subject), value(subject))));
            }
        }
        let quoted = |text: &String| crate::registry::to_text(text).unwrap_or_default();
        let lines: String =
            values.iter().map(|(path, value)| format!("        {}: {},\n", quoted(path), quoted(value))).collect();
        format!(
            "// Tuned numbers. Apply them with `include`, or with `skirmish sim FILE --with`.\n(\n    version: 1,\n    set: {{\n{lines}    }},\n)\n"
        )
    }
}

fn within_limit(length: Ticks) -> Result<Ticks, Refusal> {
    if length.0 > 24 * Ticks::HOUR.0 {
        refuse("That is past the limit of 24 hours for one wait or auto.")
    } else {
        Ok(length)
    }
}
