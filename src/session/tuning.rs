//! The numbers tuned during real-time play: kept through a rewind, and written as an overlay.

use std::{collections::BTreeMap, path::PathBuf};

use super::{
    history::{Frame, Timeline, Undo},
    names::Names,
    paths,
    request::{Path, Request},
};
use crate::{
    rules::{arena::Clock, registry::to_text},
    units::Ticks,
};

/// A change of design, as opposed to one of how the fight stands.
pub enum Tuned {
    Set(Path, String),
    Reload(PathBuf),
}

#[derive(Default)]
pub struct Tuning {
    pub timeline: Timeline,
    /// The changes since real-time play began, each with its undo step.
    changes: Vec<(u64, Tuned)>,
}

impl Tuning {
    /// Gives the timeline the last commit, if a frame is due.
    pub fn take_frame(&mut self, time: Ticks, undo: &Undo) {
        self.timeline.record(time, undo.ledger.snapshot(), undo.serial(), self.changes.len());
    }

    /// Keeps up with a request that has just been committed.
    pub fn note(&mut self, request: &Request, names: Names, undo: &Undo) {
        let (clock, serial) = (names.0.of_arena::<Clock>(), undo.serial());
        match request {
            Request::Wait(_) | Request::Play(_) | Request::Auto(_) if clock.is_realtime() => {
                self.take_frame(clock.time, undo)
            }
            Request::Set(path, value)
                if paths::resolve(names, path).is_ok_and(|(found, _)| !found.field().is_state) =>
            {
                // A slider sends many values for one path, and only the last counts.
                let is_same = |(step, last): &mut (u64, Tuned)| {
                    *step == serial && matches!(last, Tuned::Set(own, _) if own == path)
                };
                if self.timeline.at(Ticks(u64::MAX)).is_none_or(|frame| frame.tunings < self.changes.len()) {
                    self.changes.pop_if(is_same);
                }
                self.changes.push((serial, Tuned::Set(path.clone(), value.clone())));
            }
            Request::Reload(path) => self.changes.push((serial, Tuned::Reload(path.clone()))),
            Request::Batch(requests) => requests.iter().for_each(|request| self.note(request, names, undo)),
            _ => {}
        }
    }

    /// The changes that a frame does not have yet.
    pub fn since(&self, frame: &Frame) -> &[(u64, Tuned)] {
        self.changes.get(frame.tunings..).unwrap_or_default()
    }

    pub fn was_tuned_in(&self, step: u64) -> bool {
        self.changes.iter().any(|(own, _)| *own == step)
    }

    /// Forgets what this undo step and later ones did.
    pub fn forget_from(&mut self, step: u64) {
        self.timeline.forget_from(step);
        self.changes.retain(|(own, _)| *own < step);
    }

    /// The numbers tuned so far, as a file that `include` applies.
    pub fn overlay_text(&self, names: Names) -> String {
        let mut values = BTreeMap::new();
        for (_, tuned) in &self.changes {
            if let Tuned::Set(path, _) = tuned
                && let Ok((found, subjects)) = paths::resolve(names, path)
            {
                // A file may have changed it since, and what is played is what is saved.
                let value = |subject| found.get_base(names.0.world, names.0.arena, subject);
                values.extend(
                    subjects.into_iter().map(|subject| (paths::spell_path(names, &found, subject), value(subject))),
                );
            }
        }
        let quoted = |text: &String| to_text(text).unwrap_or_default();
        let lines: String =
            values.iter().map(|(path, value)| format!("        {}: {},\n", quoted(path), quoted(value))).collect();
        format!(
            "// Tuned numbers. Apply them with `include`, or with `skirmish sim FILE --with`.\n(\n    version: 1,\n    set: {{\n{lines}    }},\n)\n"
        )
    }
}
