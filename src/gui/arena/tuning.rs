//! The tuning panel: any number of a fighter, an action or the rules, while the fight runs.

use bevy_egui::egui::{Button, FontId, Label, Ui, vec2};

use crate::{
    fields::{Listing, list as list_fields},
    gui::{
        fields::{self, Number},
        fight::Fight,
        selection::Selection,
        theme, widgets,
    },
    session::{Path, Request},
    units::{Id, fold},
};

#[derive(Default)]
pub struct Tuning {
    subject: Subject,
    filter: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Subject {
    #[default]
    Fighter,
    Actions,
    Rules,
}

impl Tuning {
    pub fn turn_to_rules(&mut self) {
        self.subject = Subject::Rules;
    }

    /// Gives true when the overlay is to be saved.
    pub fn show(&mut self, ui: &mut Ui, fight: &Fight, selection: &mut Selection, requests: &mut Vec<Request>) -> bool {
        ui.horizontal(|ui| {
            for (subject, label) in
                [(Subject::Fighter, "Fighter"), (Subject::Actions, "Actions"), (Subject::Rules, "Rules")]
            {
                ui.selectable_value(&mut self.subject, subject, label);
            }
        });
        let save = Button::new("Save changes as an overlay…").min_size(vec2(ui.available_width(), 28.0));
        let is_saving =
            ui.add(save).on_hover_text("A small file of what was tuned, to add to any run of this fight").clicked();
        let (world, arena) = (fight.session.world(), fight.session.arena());
        let of_arena = |path: &str| Path::Arena(path.into());
        match self.subject {
            Subject::Fighter => self.fighter(ui, fight, selection, requests),
            Subject::Actions => {
                let mut all = list_fields(world, arena, arena);
                all.retain(|field| {
                    field.area == "Actions" && !(field.path.ends_with(".amount") && field.value == "none")
                });
                all.sort_by(|one, other| action_of(one).cmp(action_of(other)));
                for action in all.chunk_by(|one, other| action_of(one) == action_of(other)) {
                    widgets::folded(ui, &Id::new(action_of(&action[0])).title(), |ui| {
                        list(ui, action, 2, of_arena, requests)
                    });
                }
            }
            Subject::Rules => {
                let mut all = list_fields(world, arena, arena);
                all.retain(|field| field.area != "Actions" && !field.is_state);
                list(ui, &all, 1, of_arena, requests);
            }
        }
        widgets::folded(ui, "Changes so far", |ui| {
            ui.add(
                Label::new(theme::muted(fight.session.overlay_text()).font(FontId::monospace(11.5))).selectable(true),
            );
        });
        is_saving
    }

    fn fighter(&mut self, ui: &mut Ui, fight: &Fight, selection: &mut Selection, requests: &mut Vec<Request>) {
        if selection.primary().is_none() {
            selection.set(fight.table.rows.first().map(|row| row.id));
        }
        let (Some(sheet), Some(who)) = (fight.sheet(), selection.primary().and_then(|id| fight.session.entity(id)))
        else {
            return;
        };
        let others = selection.ids().len() - 1;
        ui.add_space(4.0);
        ui.heading(if others == 0 { sheet.name.clone() } else { format!("{} and {others} more", sheet.name) });
        let search = ui.add(widgets::text_box(&mut self.filter, "Find a number").desired_width(f32::INFINITY));
        widgets::name(&search, bevy_egui::egui::WidgetType::TextEdit, "Find a number");

        let filter = fold(&self.filter);
        let mut numbers = list_fields(fight.session.world(), fight.session.arena(), who);
        numbers.retain(|field| {
            Number::of(field).is_some() && field.path.contains(&filter) && (field.area != "State" || !filter.is_empty())
        });
        let path = |field: &str| Path::Creatures(selection.ids().to_vec(), field.into());
        ui.push_id(sheet.id, |ui| {
            if !filter.is_empty() {
                return list(ui, &numbers, 0, path, requests);
            }
            for group in numbers.chunk_by(|one, other| one.area == other.area) {
                widgets::folded(ui, group[0].area, |ui| list(ui, group, 0, path, requests));
            }
        });
    }
}

fn action_of(field: &Listing) -> &str {
    field.path.split('.').nth(1).unwrap_or_default()
}

/// A field is labelled with its path, less the first `skipped` parts.
fn list(ui: &mut Ui, all: &[Listing], skipped: usize, path: impl Fn(&str) -> Path, requests: &mut Vec<Request>) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        for field in all {
            let mut value = fields::edit(ui, field, field.path.splitn(skipped + 1, '.').last().unwrap_or_default());
            if let Some(number) = Number::of(field) {
                value = fields::slide(ui, field, number).or(value);
            }
            requests.extend(value.map(|value| Request::Set(path(&field.path), value)));
        }
    });
}
