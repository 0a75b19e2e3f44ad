//! A training dummy: a fighter that stands, blocks, counters, or plays back what a person did with it.

use bevy_egui::egui::Ui;

use crate::{
    data::schema::Deed,
    gui::{fight::Fight, widgets},
    rules::creature::Pilot,
    session::{Path, Request, Use},
    units::{CreatureId, Id, Ticks},
};

/// Each way to behave, as the fields that it sets. The library's `counter` policy is data like any other.
const MODES: [(&str, &[(&str, &str)]); 4] = [
    ("Fights", &[("tactics", "default"), ("tactics.priorities", "none")]),
    ("Stands", &[("tactics", "dummy"), ("tactics.priorities", "none"), ("block.chance", "0")]),
    ("Blocks", &[("tactics", "dummy"), ("tactics.priorities", "none"), ("block.chance", "100%")]),
    ("Counters", &[("tactics", "counter"), ("tactics.priorities", "none")]),
];

pub fn modes(ui: &mut Ui, fight: &Fight, who: CreatureId, requests: &mut Vec<Request>) {
    for (label, fields) in MODES {
        if ui.add(widgets::small_button(label)).clicked() {
            // It must know what its policy has it use.
            let policy = fight.session.defs().get(|all| &all.tactics, Id::new(fields[0].1));
            let lines = policy.iter().flat_map(|policy| &policy.priorities.0);
            let taught = lines.filter_map(|line| {
                if let Deed::Use(id) = line.deed { Some((format!("knows.{id}"), "true")) } else { None }
            });
            let all = taught.chain(fields.iter().map(|(path, value)| ((*path).to_owned(), *value)));
            requests.push(Request::Batch(
                all.map(|(path, value)| Request::Set(Path::Creatures(vec![who], path), value.into())).collect(),
            ));
        }
    }
}

#[derive(Clone)]
pub enum Input {
    Steer(Pilot),
    Use(Box<Use>),
}

/// What a person did with one fighter, to be played in a loop.
pub struct Tape {
    pub who: CreatureId,
    /// Each with its time from the start.
    inputs: Vec<(Ticks, Input)>,
    /// Of the recording, or of the lap under way.
    start: Ticks,
    /// Unset while it is being recorded.
    length: Option<Ticks>,
    next: usize,
}

impl Tape {
    pub fn record(who: CreatureId, now: Ticks) -> Self {
        Self { who, inputs: Vec::new(), start: now, length: None, next: 0 }
    }

    pub fn is_recording(&self) -> bool {
        self.length.is_none()
    }

    pub fn note(&mut self, now: Ticks, input: Input) {
        if self.is_recording() {
            self.inputs.push((now - self.start, input));
        }
    }

    pub fn finish(&mut self, now: Ticks) {
        self.length.get_or_insert((now - self.start).max(Ticks(1)));
        self.start = now;
    }

    /// Sends what has come due. An action that is refused is skipped, as it would be for a person.
    pub fn play(&mut self, fight: &mut Fight) {
        let (Some(length), now) = (self.length, fight.table.time) else { return };
        if now < self.start || (self.next == self.inputs.len() && now >= self.start + length) {
            (self.start, self.next) = (now, 0);
        }
        while let Some((_, input)) = self.inputs.get(self.next).filter(|(time, _)| self.start + *time <= now) {
            self.next += 1;
            let request = match input.clone() {
                Input::Steer(pilot) => Request::Steer(self.who, Some(pilot)),
                Input::Use(order) => Request::Use(*order),
            };
            fight.session.execute_quietly(request).ok();
        }
    }
}
