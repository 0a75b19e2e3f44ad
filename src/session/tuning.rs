//! The numbers tuned during real-time play: kept through a rewind, and written as an overlay.

use super::{
    Request, Session,
    reply::{Done, refuse},
};
use crate::{
    rules::{Clock, Event},
    session::history::Timeline,
    units::Ticks,
};
use std::collections::BTreeMap;

impl Session {
    pub(crate) fn timeline(&self) -> &Timeline {
        &self.timeline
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
        let quoted = |text: &String| crate::rules::registry::to_text(text).unwrap_or_default();
        let lines: String =
            values.iter().map(|(path, value)| format!("        {}: {},\n", quoted(path), quoted(value))).collect();
        format!(
            "// Tuned numbers. Apply them with `include`, or with `skirmish sim FILE --with`.\n(\n    version: 1,\n    set: {{\n{lines}    }},\n)\n"
        )
    }
}
