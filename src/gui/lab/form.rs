//! What to ask the lab: how many fights, and which fields to vary.

use std::collections::BTreeSet;

use bevy_egui::egui::{Align, ComboBox, Id, Key, Label, Layout, Response, Ui, vec2};

use crate::{
    console,
    gui::{fight::Fight, theme, widgets},
    session::{Refusal, Session, replay::USUAL_ROUNDS},
    sim::{Axis, Design, Search, USUAL_FIGHTS, fresh_seed, words},
    units::{Chance, parse_count},
};

const BOX_WIDTH: f32 = 130.0;
const MOST_SUGGESTIONS: usize = 6;

pub struct Form {
    fights: String,
    seed: String,
    rounds: String,
    side: Option<String>,
    /// The win rate to solve for.
    target: String,
    /// Each is a path and its values.
    axes: [(String, String); 2],
}

impl Default for Form {
    fn default() -> Self {
        Self {
            fights: words::thousands(USUAL_FIGHTS),
            seed: String::new(),
            rounds: USUAL_ROUNDS.to_string(),
            side: None,
            target: "50%".into(),
            axes: Default::default(),
        }
    }
}

impl Form {
    pub fn design(&self, session: &Session) -> Result<Design, Refusal> {
        let read =
            |what: &str, text: &str| parse_count(text).map_err(|error| Refusal::new(format!("{what}: {error}.")));
        let seed = if self.seed.trim().is_empty() { fresh_seed() } else { read("Seed", &self.seed)? };
        let filled = self.axes.iter().filter(|(path, _)| !path.trim().is_empty());
        Ok(Design {
            max_rounds: read("Draw after", &self.rounds)?.try_into().unwrap_or(u32::MAX),
            side: self.side.clone(),
            axes: filled
                .map(|(path, values)| Axis::parse(session, &format!("{path}={values}")))
                .collect::<Result<_, _>>()?,
            ..Design::new(seed, read("Fights", &self.fights)?)
        })
    }

    /// Whether one field is varied, over a range.
    pub fn can_solve(&self) -> bool {
        self.axes[0].1.contains("..") && self.axes[1].0.trim().is_empty()
    }

    /// The search, and its fights for each value.
    pub fn search(&self, session: &Session) -> Result<(Search, u64), Refusal> {
        let (design, (path, range)) = (Design { axes: Vec::new(), ..self.design(session)? }, &self.axes[0]);
        let (fights, target) = (design.fights, self.target.parse::<Chance>()?.ratio().to_f64());
        Ok((Search::new(session, design, &format!("{path}={range}"), target)?, fights))
    }

    /// Gives true when Enter was pressed in it.
    pub fn show(&mut self, ui: &mut Ui, fight: &Fight) -> bool {
        let mut was_left = false;
        for (label, text, hint) in [
            ("Fights", &mut self.fights, ""),
            ("Seed", &mut self.seed, "a new one"),
            ("Draw after round", &mut self.rounds, ""),
        ] {
            was_left |= row(ui, label, |ui| named_box(ui, label, text, hint, BOX_WIDTH)).lost_focus();
        }
        let sides: BTreeSet<_> = fight.table.rows.iter().filter_map(|row| row.side).map(|side| side.as_str()).collect();
        row(ui, "Follow the side", |ui| {
            let menu = ComboBox::from_id_salt("side").width(BOX_WIDTH).truncate();
            menu.selected_text(self.side.as_deref().unwrap_or("automatic")).show_ui(ui, |ui| {
                ui.selectable_value(&mut self.side, None, "automatic");
                sides.iter().for_each(|side| drop(ui.selectable_value(&mut self.side, Some((*side).into()), *side)));
            })
        });

        let someone = fight.table.rows.iter().find(|row| row.health.is_some()).map_or("Name", |row| &row.name);
        let examples = [("Vary a field", "ac", "10..20:2"), ("And a second", "max_hp", "20,30,45")];
        for ((path, values), (title, field, example)) in self.axes.iter_mut().zip(examples) {
            widgets::section(ui, title);
            let path_box = named_box(ui, title, path, &format!("{someone}.{field}"), f32::INFINITY);
            let values_box = named_box(ui, &format!("{title}: values"), values, example, f32::INFINITY);
            was_left |= path_box.lost_focus() | values_box.lost_focus();
            describe(ui, &fight.session, path, path_box.id);
        }
        if self.can_solve() {
            row(ui, "Wanted win rate", |ui| named_box(ui, "Wanted win rate", &mut self.target, "50%", BOX_WIDTH));
        }
        was_left && ui.input(|input| input.key_pressed(Key::Enter))
    }
}

fn row<T>(ui: &mut Ui, label: &str, value: impl FnOnce(&mut Ui) -> T) -> T {
    let line =
        ui.allocate_ui_with_layout(vec2(ui.available_width(), 30.0), Layout::right_to_left(Align::Center), |ui| {
            let value = value(ui);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(theme::muted(label)).truncate())
            });
            value
        });
    line.inner
}

pub fn named_box(ui: &mut Ui, name: &str, text: &mut String, hint: &str, width: f32) -> Response {
    let response = ui.add(widgets::text_box(text, hint).id(Id::new(("lab", name))).desired_width(width));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// Says what a whole path holds now, and offers ways to end one that is not.
fn describe(ui: &mut Ui, session: &Session, path: &mut String, path_box: Id) {
    if path.trim().is_empty() {
        return;
    }
    if let Ok((found, subjects)) = console::parse_path(session, path).and_then(|path| session.resolve(&path)) {
        let now = subjects.first().map(|subject| found.get(session.world(), session.arena(), *subject));
        let text = format!("{}. Now {}.", found.field().help, now.unwrap_or_default());
        ui.add(Label::new(theme::muted(text).size(12.0)).wrap());
        return;
    }
    const COMMAND: &str = "set ";
    let line = format!("{COMMAND}{path}");
    let completion = console::complete(session, &line);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding = vec2(7.0, 2.0);
        for candidate in completion.candidates.iter().take(MOST_SUGGESTIONS) {
            if ui.button(theme::muted(candidate.text.trim()).size(12.0)).clicked() {
                *path = format!(
                    "{}{}",
                    line.get(COMMAND.len()..completion.start).unwrap_or_default(),
                    candidate.text.trim()
                );
                let end = path.chars().count();
                widgets::select_text(ui.ctx(), path_box, end, end);
                ui.memory_mut(|memory| memory.request_focus(path_box));
            }
        }
    });
}
