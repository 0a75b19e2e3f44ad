//! The tuning panel: any number of a fighter, an action, an effect or the rules, while the fight runs.

use bevy_egui::egui::{Button, FontId, Label, RichText, Ui, vec2};

use super::controls::Controls;
use crate::{
    gui::{
        fields::{self, Number},
        fight::Fight,
        files::FilePurpose,
        request::AppRequest,
        selection::Selection,
        theme, widgets,
    },
    session::{
        Path, Request,
        fields::{Listing, list as list_fields},
    },
    units::{Id, fold},
};

#[derive(Default)]
pub struct Tuning {
    subject: Subject,
    filter: String,
    olds: Olds,
}

/// What each field was before it was first tuned here.
#[derive(Default)]
struct Olds(Vec<(Path, String)>);

impl Olds {
    /// A field is labelled with its path, less the first `skipped` parts.
    fn list(
        &mut self,
        ui: &mut Ui,
        all: &[Listing],
        skipped: usize,
        path: impl Fn(&str) -> Path,
        requests: &mut Vec<Request>,
    ) {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            for field in all {
                let mut value = fields::edit(ui, field, field.path.splitn(skipped + 1, '.').last().unwrap_or_default());
                if let Some(number) = Number::of(field) {
                    value = fields::slide(ui, field, number).or(value);
                }
                let path = path(&field.path);
                match self.0.iter().find(|(own, _)| *own == path) {
                    Some((_, old)) if !field.form.same(old, &field.value) => {
                        let reset = ui.add(
                            Button::new(RichText::new(format!("Was {old}. Reset")).size(11.5).color(theme::TURN))
                                .frame(false)
                                .small(),
                        );
                        value = value.or(reset.clicked().then(|| old.clone()));
                    }
                    None if value.is_some() => self.0.push((path.clone(), field.value.clone())),
                    _ => {}
                }
                requests.extend(value.map(|value| Request::Set(path, value)));
            }
        });
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Subject {
    #[default]
    Fighter,
    Actions,
    Effects,
    Rules,
}

impl Tuning {
    pub fn turn_to_rules(&mut self) {
        self.subject = Subject::Rules;
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        fight: &Fight,
        selection: &mut Selection,
        controls: &mut Controls,
        requests: &mut Vec<Request>,
        app_requests: &mut Vec<AppRequest>,
    ) {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 7.0;
            for (subject, label) in [
                (Subject::Fighter, "Fighter"),
                (Subject::Actions, "Actions"),
                (Subject::Effects, "Effects"),
                (Subject::Rules, "Rules"),
            ] {
                ui.selectable_value(&mut self.subject, subject, label);
            }
        });
        let save = Button::new("Save changes as an overlay…").min_size(vec2(ui.available_width(), 28.0));
        if ui.add(save).on_hover_text("A small file of what was tuned, to add to any run of this fight").clicked() {
            app_requests.push(AppRequest::PickFile(FilePurpose::SaveOverlay));
        }
        let (world, arena) = (fight.session.world(), fight.session.arena());
        match self.subject {
            Subject::Fighter => {
                self.fighter(ui, fight, selection, requests);
                if let Some(who) = selection.primary() {
                    widgets::folded(ui, "Priority list", |ui| super::behaviour::priorities(ui, fight, who, requests));
                    if fight.table.realtime {
                        widgets::folded(ui, "As a training dummy", |ui| {
                            super::behaviour::as_dummy(ui, fight, who, controls, requests, app_requests)
                        });
                    }
                }
            }
            Subject::Actions => {
                definitions(ui, &mut self.olds, list_fields(world, arena, arena), "Actions", 1, requests)
            }
            Subject::Effects => {
                definitions(ui, &mut self.olds, list_fields(world, arena, arena), "Effects", 2, requests)
            }
            Subject::Rules => {
                let mut all = list_fields(world, arena, arena);
                all.retain(|field| matches!(field.area, "Encounter" | "Rules" | "Autopilot") && !field.is_state);
                self.olds.list(ui, &all, 1, of_arena, requests);
            }
        }
        widgets::folded(ui, "Changes so far", |ui| {
            ui.add(
                Label::new(theme::muted(fight.session.overlay_text()).font(FontId::monospace(11.5))).selectable(true),
            );
        });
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
            (Number::of(field).is_some() || field.area == "Own actions")
                && field.path.contains(&filter)
                && (field.area != "State" || !filter.is_empty())
        });
        let path = |field: &str| Path::Creatures(selection.ids().to_vec(), field.into());
        ui.push_id(sheet.id, |ui| {
            if !filter.is_empty() {
                return self.olds.list(ui, &numbers, 0, path, requests);
            }
            for group in numbers.chunk_by(|one, other| one.area == other.area) {
                widgets::folded(ui, group[0].area, |ui| self.olds.list(ui, group, 0, path, requests));
            }
        });
    }
}

fn of_arena(path: &str) -> Path {
    Path::Arena(path.into())
}

/// The fields of one area, folded by definition, whose id is the part of the path at `depth`.
fn definitions(
    ui: &mut Ui,
    olds: &mut Olds,
    mut all: Vec<Listing>,
    area: &str,
    depth: usize,
    requests: &mut Vec<Request>,
) {
    let id_of = |field: &Listing| Id::new(field.path.split('.').nth(depth).unwrap_or_default());
    all.retain(|field| field.area == area);
    all.sort_by_cached_key(id_of);
    if all.is_empty() {
        ui.label(theme::muted("Nobody on the board has or uses any."));
    }
    for fields in all.chunk_by(|one, other| id_of(one) == id_of(other)) {
        widgets::folded(ui, &id_of(&fields[0]).title(), |ui| olds.list(ui, fields, depth + 1, of_arena, requests));
    }
}
