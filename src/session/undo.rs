//! Making undo steps, and taking them back.

use bevy::prelude::*;

use super::{
    Request, Session,
    reply::{Done, refuse},
};
use crate::{
    rules::{
        Audience, Event,
        registry::{saved_form, to_text},
    },
    session::history::{Change, LogTail, Snapshot, Step},
    units::Ticks,
    view::{Line, Tone, log_items, words},
};

/// While a gesture is held, all requests make one step: a drag, or a stretch of real-time play.
#[derive(Default)]
pub(super) struct Gesture {
    held: bool,
    open: Option<OpenStep>,
}

struct OpenStep {
    base: Snapshot,
    label: String,
    log_from: u64,
    requests: Vec<Request>,
}

impl Gesture {
    pub(super) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub(super) fn wants_base(&self) -> bool {
        self.held && self.open.is_none()
    }
}

impl Session {
    pub(crate) fn begin_gesture(&mut self) {
        self.gesture.held = true;
    }

    pub(crate) fn end_gesture(&mut self) {
        self.close_open_step();
        self.gesture.held = false;
    }

    pub(crate) fn undo_label(&self) -> Option<&str> {
        self.gesture.open.as_ref().map(|open| open.label.as_str()).or(self
            .history
            .done()
            .back()
            .map(|step| step.label.as_str()))
    }

    pub(crate) fn redo_label(&self) -> Option<&str> {
        self.history.undone().last().filter(|_| self.gesture.open.is_none()).map(|step| step.label.as_str())
    }

    /// The serial of the step under way.
    pub(super) fn serial(&self) -> u64 {
        self.history.next_serial
    }

    /// Commits what a request did. One that changed nothing is no step and leaves no entry, unless it judged a real die.
    pub(super) fn finish_step(&mut self, request: Request, log_from: u64, base: Option<Snapshot>) -> Done {
        let mut changes = self.ledger.commit(&mut self.world);
        if let Some(jump) = self.jump.take() {
            changes = Change::all_between(&jump, self.ledger.snapshot());
        }
        let is_verdict = |event: &Event| matches!(event, Event::Attack(_) | Event::Save(_));
        if changes.is_empty() && !self.journal().since(log_from).any(|entry| is_verdict(&entry.event)) {
            self.journal_mut().truncate(log_from);
            return Ok(());
        }
        self.revision += 1;
        self.note_for_timeline(&request);
        if let Some(base) = base {
            self.gesture.open =
                Some(OpenStep { base, label: self.label(&request, log_from), log_from, requests: Vec::new() });
        }
        match &mut self.gesture.open {
            Some(open) => match (open.requests.last_mut(), request) {
                (Some(Request::Play(so_far)), Request::Play(more)) if *so_far + more <= Ticks::HOUR => {
                    *so_far = *so_far + more
                }
                (_, request) => open.requests.push(request),
            },
            None => {
                let step = Step { changes, ..self.step(self.label(&request, log_from), &[request], log_from) };
                self.history.push(step);
            }
        }
        Ok(())
    }

    /// A step that only added to the log, without its changes.
    pub(super) fn step(&self, label: String, requests: &[Request], log_from: u64) -> Step {
        Step {
            serial: self.serial(),
            label,
            requests: requests.iter().filter_map(to_text).collect(),
            log_from,
            log_before: LogTail { entries: Vec::new(), end: log_from },
            log_after: LogTail::of(self.journal(), log_from),
            ..default()
        }
    }

    /// The step that the gesture under way would make if it ended now.
    pub(super) fn open_step(&self) -> Option<Step> {
        let open = self.gesture.open.as_ref()?;
        let played = open.requests.iter().any(|request| matches!(request, Request::Play(_)));
        let label = if played { "Real-time play".into() } else { open.label.clone() };
        Some(Step {
            changes: Change::all_between(&open.base, self.ledger.snapshot()),
            ..self.step(label, &open.requests, open.log_from)
        })
    }

    pub(super) fn close_open_step(&mut self) {
        self.catch_up();
        if let Some(step) = self.open_step() {
            self.history.push(step);
        }
        self.gesture.open = None;
    }

    /// A step is known by the first thing that it did, as the game master saw it.
    fn label(&self, request: &Request, log_from: u64) -> String {
        let entries = self.journal().since(log_from).map(|entry| &**entry).take(1);
        let first_item =
            || log_items(self.viewer_for(Audience::Gm), log_from, entries).pop().map(|item| item.headline.to_string());
        let label = match request {
            Request::Wait(time) => format!("Wait {time}"),
            Request::Auto(time) => format!("Autopilot for {time}"),
            Request::Play(_) | Request::Steer(..) => "Real-time play".into(),
            Request::AutoTurn | Request::AutoSide(_) => "The autopilot's turn".into(),
            Request::Replay { number, .. } => format!("Replay of fight {number}"),
            Request::Damage(damage) if damage.targets.len() > 1 || damage.save.is_some() => match damage.targets[..] {
                [only] => format!("Damage to {}", self.true_name(only)),
                _ => format!("Damage to {} creatures", damage.targets.len()),
            },
            Request::RollInitiative => "Roll initiative".into(),
            _ => first_item().or_else(|| self.answer.lines.first().map(Line::to_string)).unwrap_or("A change".into()),
        };
        label.trim_end_matches('.').chars().take(120).collect()
    }

    pub(super) fn undo(&mut self, count: usize) -> Done {
        self.close_open_step();
        self.travel(count, false)
    }

    pub(super) fn redo(&mut self, count: usize) -> Done {
        self.close_open_step();
        self.travel(count, true)
    }

    fn travel(&mut self, count: usize, forwards: bool) -> Done {
        let (verb, past, held) = if forwards {
            ("redo", "Redone", self.history.undone().len())
        } else {
            ("undo", "Undone", self.history.done().len())
        };
        match (count, held) {
            (0, _) => return refuse(format!("Say how many steps to {verb}: 1 or more.")),
            (_, 0) => return refuse(format!("There is nothing to {verb}.")),
            _ if count > held && self.audience == Audience::Gm => {
                return refuse(format!("Only {} can be {}.", words::count(held as u64, "step"), past.to_lowercase()));
            }
            _ if count > held => return refuse(format!("There is not that much to {verb}.")),
            _ => {}
        }
        for _ in 0..count {
            let Some(step) = (if forwards { self.history.redo() } else { self.history.undo() }) else { break };
            Self::cross(&mut self.world, self.arena, &mut self.ledger, step, forwards);
            if matches!(requests_of(step)[..], [Request::Load(_)]) {
                self.switch = Some(super::Switch::Travelled);
            }
            let (serial, label) = (step.serial, step.label.clone());
            if let Some(other_side) = self.before_reloads.get_mut(&serial) {
                std::mem::swap(&mut self.on_file, other_side);
            }
            self.timeline.forget_from(serial);
            self.tunings.retain(|(step, _)| *step < serial);
            self.confide(format!("{past}: {label}"))?;
        }
        self.revision += 1;
        if self.audience == Audience::Gm { Ok(()) } else { self.say(format!("{past}.")) }
    }

    pub(super) fn cross(
        world: &mut World,
        arena: Entity,
        ledger: &mut crate::session::history::Ledger,
        step: &Step,
        forwards: bool,
    ) {
        ledger.apply(world, &step.changes, forwards);
        if let Some(mut journal) = world.get_mut::<crate::rules::Journal>(arena) {
            if forwards { &step.log_after } else { &step.log_before }.restore(&mut journal, step.log_from);
        }
    }

    pub(super) fn print_history(&mut self) -> Done {
        const SHOWN: usize = 50;
        if self.audience != Audience::Gm {
            return self.say("The history is for the game master's eyes.");
        }
        let done = self.history.done();
        let numbered = (1..)
            .zip(done)
            .skip(done.len().saturating_sub(SHOWN))
            .map(|(number, step)| Line::from(format!("{number}. {}", step.label)));
        let undone = self
            .history
            .undone()
            .iter()
            .rev()
            .take(SHOWN)
            .map(|step| Line::toned(Tone::Dim, format!("(undone) {}", step.label)));
        let lines: Vec<_> = numbered.chain(undone).collect();
        if lines.is_empty() { self.say("Nothing has been done yet.") } else { self.say_all(lines) }
    }
}

pub(super) fn requests_of(step: &Step) -> Vec<Request> {
    step.requests.iter().filter_map(|text| saved_form().from_str(text).ok()).collect()
}
