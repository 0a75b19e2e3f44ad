//! Conditions and the game master's own tags, with how long they last; and concentration.

use bevy_egui::egui::{Sense, Ui};

use super::{
    form::{self, Boxes, Outcome, parse_number, parse_save},
    open_form::Form,
    targets::FormContext,
};
use crate::{
    gui::{
        theme,
        widgets::{button_row, small_button},
    },
    rules::values::TurnEdge,
    session::{Condition, Request},
    units::{CreatureId, Id, fold},
};

const NAME: &str = "Name";

#[derive(Default)]
pub struct ConditionForm {
    name: String,
    rounds: String,
    save_ends: String,
    until: Option<CreatureId>,
    until_start: bool,
    concentration: Option<CreatureId>,
}

impl ConditionForm {
    /// The conditions and effects that the typed name could be the start of, each with its rules.
    fn matches(&self, context: &FormContext) -> Vec<(Id, String)> {
        let (session, typed) = (&context.fight.session, fold(&self.name));
        let all = session.defs().all(|all| &all.effects);
        let mut found: Vec<_> = all.values().filter(|def| def.id.as_str().starts_with(&typed)).collect();
        // Other effects are offered only once something is typed.
        found.retain(|def| def.condition || !typed.is_empty());
        found.sort_by_key(|def| (def.id.as_str() != typed, !def.condition));
        found.into_iter().map(|def| (def.id, def.text.clone())).collect()
    }

    fn request(&self, context: &FormContext, known: Option<Id>) -> Result<Request, String> {
        let targets = context.chosen()?;
        if self.name.trim().is_empty() {
            return Err("Pick a condition, or type a tag of your own.".into());
        }
        Ok(Request::Condition(Condition {
            targets,
            name: known.map_or(self.name.trim().into(), |id| id.to_string()),
            tag: known.is_none(),
            rounds: parse_number(&self.rounds)?,
            until: self.until.map(|who| (if self.until_start { TurnEdge::Start } else { TurnEdge::End }, who)),
            save_ends: parse_save(&self.save_ends)?,
            concentration: self.concentration,
        }))
    }
}

impl Form for ConditionForm {
    fn show(&mut self, ui: &mut Ui, context: &mut FormContext) -> Outcome {
        let mut boxes = Boxes::under(ui, "Condition or tag", "It ends at the first limit that you set");
        context.name_targets(ui, &mut boxes);
        boxes.text(ui, NAME, &mut self.name, "prone, or any tag");
        let matches = self.matches(context);
        let known = matches.first().map(|(id, _)| *id).filter(|_| !self.name.trim().is_empty());
        button_row(ui, |ui| {
            for (id, text) in &matches {
                let button = small_button(&id.title()).selected(known == Some(*id)).sense(Sense::CLICK);
                if ui.add(button).on_hover_text(text).clicked() {
                    self.name = id.title();
                }
            }
            if matches.is_empty() {
                ui.label(theme::muted("A tag of your own, with no rules.").size(13.0));
            }
        });
        boxes.text(ui, "Rounds", &mut self.rounds, "No limit");
        boxes.text(ui, "Save ends", &mut self.save_ends, "wis 13, or none");
        form::labelled(ui, "Until", |ui| {
            form::creature_menu(ui, &context.fight.table, "Nobody's turn", &mut self.until)
        });
        if self.until.is_some() {
            form::labelled(ui, "", |ui| {
                button_row(ui, |ui| {
                    for (label, is_start) in [("next starts", true), ("next ends", false)] {
                        if ui.add(small_button(label).selected(self.until_start == is_start)).clicked() {
                            self.until_start = is_start;
                        }
                    }
                });
            });
        }
        form::labelled(ui, "Held by", |ui| {
            form::creature_menu(ui, &context.fight.table, "No concentration", &mut self.concentration)
        });
        let request = self.request(context, known);
        boxes.submit(ui, context.fight, "Apply", &request)
    }

    fn main_box(&self) -> &'static str {
        NAME
    }
}

#[derive(Default)]
pub struct Concentration {
    label: String,
}

impl Form for Concentration {
    fn show(&mut self, ui: &mut Ui, context: &mut FormContext) -> Outcome {
        let mut boxes = Boxes::under(ui, "Concentrate", "Damage then calls for a CON save");
        context.name_targets(ui, &mut boxes);
        boxes.text(ui, NAME, &mut self.label, "Wall of Fire");
        let label = Some(self.label.trim().to_owned()).filter(|label| !label.is_empty());
        let verb = if label.is_some() { "Concentrate" } else { "Stop concentrating" };
        let each = |who| Request::Concentrate(who, label.clone());
        let request = context.chosen().map(|ids| Request::Batch(ids.into_iter().map(each).collect()));
        boxes.submit(ui, context.fight, verb, &request)
    }

    fn main_box(&self) -> &'static str {
        NAME
    }
}
