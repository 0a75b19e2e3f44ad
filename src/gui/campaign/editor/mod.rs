//! Edits a stat block for the user's library, in a form or as text.

mod action;
mod creature;
mod row;

use bevy_egui::egui::{Align, Button, Context, Label, Layout, ScrollArea, TextEdit, Ui, WidgetType};

use self::row::{Change, Row, Value};
use super::{
    common::{self, Feedback},
    stat_block,
};
use crate::{
    data::{
        load::{builtin, check_creature},
        schema::{CreatureDef, FeatureDef, ron_dialect},
    },
    gui::{
        picker,
        request::{AppRequest, OpenDialog},
        theme, widgets,
    },
    session::Refusal,
    store::Store,
    units::Id,
};

pub struct Editor {
    /// As it was opened.
    original: CreatureDef,
    /// What the boxes are written over.
    base: CreatureDef,
    /// The user's entry that it replaces.
    replacing: Option<Id>,
    /// Each with whether it has been typed in. Only those are written, so the rest of a stat block stays as it is.
    rows: Vec<(Row, bool)>,
    /// The heading to scroll to.
    reveal: Option<usize>,
    /// Set while it is edited as text.
    source: Option<String>,
    edited: CreatureDef,
    problem: Option<String>,
    is_deleting: bool,
    feedback: Feedback,
}

fn rows(def: &CreatureDef) -> Vec<(Row, bool)> {
    let traits = def.traits.iter().enumerate().flat_map(|(index, own)| creature::trait_rows(index, own));
    let actions = (0..def.actions.len()).flat_map(|index| action::rows(index, def));
    creature::rows(def).into_iter().chain(traits).chain(actions).map(|row| (row, false)).collect()
}

/// Gives whether it was changed. `owner` is the heading over it.
fn show_value(ui: &mut Ui, value: &mut Value, owner: &str, is_first: bool) -> bool {
    let name = if owner.is_empty() { value.label.clone() } else { format!("{owner}: {}", value.label) };
    let width = ui.available_width() * 0.56;
    let line = ui.allocate_ui_with_layout(
        [ui.available_width() - 12.0, 28.0].into(),
        Layout::right_to_left(Align::Center),
        |ui| {
            (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding) = (4.0, [6.0, 4.0].into());
            let right = ui.cursor().right();
            let picked = value.stock.and_then(|(stock, is_list)| {
                let offers = || stock.offers([&**builtin()].into_iter());
                let word =
                    picker::pick(ui, if is_list { "+" } else { "▾" }, &format!("{name}: choose"), offers)?.words();
                Some(if is_list && !value.text.trim().is_empty() {
                    format!("{}, {word}", value.text.trim_end_matches([',', ' ']))
                } else {
                    word
                })
            });
            let field = ui.add_sized(
                [width - (right - ui.cursor().right()), 26.0],
                widgets::text_box(&mut value.text, value.hint),
            );
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(theme::muted(&value.label).size(13.0)).truncate())
            });
            widgets::name(&field, WidgetType::TextEdit, &name);
            if is_first {
                widgets::focus_first(ui, &field);
            } else if field.gained_focus() {
                field.scroll_to_me(None);
            }
            picked.map(|text| value.text = text).is_some() || field.changed()
        },
    );
    line.inner
}

impl Editor {
    /// One that is neither the user's own nor newly made, as `news` would say, is copied under another name.
    pub fn new(creature: &CreatureDef, in_place: bool, news: Option<String>) -> Self {
        let name = if in_place || news.is_some() { creature.name.clone() } else { format!("My {}", creature.name) };
        let base = CreatureDef { name, ..creature.clone() };
        Self {
            replacing: in_place.then_some(creature.id),
            rows: rows(&base),
            reveal: None,
            original: base.clone(),
            source: None,
            edited: base.clone(),
            base,
            problem: None,
            is_deleting: false,
            feedback: news.map(Ok),
        }
    }

    fn read(&self) -> Result<CreatureDef, String> {
        let mut def = self.base.clone();
        match &self.source {
            Some(text) => def = ron_dialect().from_str(text).map_err(|error| error.to_string())?,
            None => {
                for (row, _) in self.rows.iter().filter(|(_, is_typed)| *is_typed) {
                    if let Row::Value(value) = row {
                        (value.write)(&mut def, &value.text).map_err(|cause| format!("{}: {cause}", value.label))?;
                    }
                }
                action::settle_ids(&mut def);
            }
        }
        crate::data::load::normalise_creature(&mut def);
        check_creature(&def, &[builtin()]).map(|()| def)
    }

    fn form(&mut self, ui: &mut Ui) -> (bool, Option<usize>) {
        let (mut has_changed, mut removed, mut owner) = (false, None, "");
        ui.spacing_mut().item_spacing.y = 2.0;
        for (place, (row, is_typed)) in self.rows.iter_mut().enumerate() {
            ui.push_id(place, |ui| match row {
                Row::Value(value) => {
                    let is_changed = show_value(ui, value, owner, place == 0);
                    (*is_typed, has_changed) = (*is_typed || is_changed, has_changed || is_changed);
                }
                Row::Heading(title, removal) => {
                    owner = if removal.is_some() { title.as_str() } else { "" };
                    ui.add_space(8.0);
                    let heading = ui.horizontal(|ui| {
                        ui.label(widgets::caption(title).color(if removal.is_some() {
                            theme::TURN
                        } else {
                            theme::MUTED
                        }));
                        if removal.is_some() {
                            let remove = ui.add_enabled(
                                self.problem.is_none(),
                                Button::new(theme::muted("Remove").size(12.0)).frame(false),
                            );
                            widgets::name(&remove, WidgetType::Button, &format!("Remove {title}"));
                            removed = removed.or(remove.clicked().then_some(place));
                        }
                    });
                    self.reveal
                        .take_if(|own| *own == place)
                        .inspect(|_| heading.response.scroll_to_me(Some(Align::Min)));
                }
            });
        }
        (has_changed, removed)
    }

    fn boxes(&mut self, ui: &mut Ui) {
        let area = ScrollArea::vertical().id_salt(self.source.is_some()).auto_shrink(false).animated(false);
        let shown = area.show(ui, |ui| match &mut self.source {
            Some(text) => {
                (ui.add(TextEdit::multiline(text).code_editor().desired_width(ui.available_width())).changed(), None)
            }
            None => self.form(ui),
        });
        match shown.inner {
            (true, _) => self.problem = self.read().map(|def| self.edited = def).err(),
            (_, Some(place)) if let (Row::Heading(_, Some(removal)), _) = self.rows.swap_remove(place) => {
                self.reshape(removal)
            }
            _ => {}
        }
    }

    /// Adds or removes something, and lays the form out anew.
    fn reshape(&mut self, change: Change) {
        change(&mut self.edited);
        (self.base, self.rows) = (self.edited.clone(), rows(&self.edited));
        self.problem = self.read().map(|def| self.edited = def).err();
    }

    fn add_menu(&mut self, ui: &mut Ui) {
        let mut added: Option<Change> = None;
        widgets::menu(ui, "Add", |ui| {
            for template in action::TEMPLATES.into_iter().filter(|(label, _)| ui.button(*label).clicked()) {
                added = Some(Box::new(move |def| action::add(def, template)));
            }
            if ui.button("Trait in your own words").clicked() {
                added =
                    Some(Box::new(|def| def.traits.push(FeatureDef { name: "Trait".into(), ..Default::default() })));
            }
        });
        let Some(added) = added else { return };
        let traits = self.edited.traits.len();
        self.reshape(added);
        let last = self.edited.traits.last().filter(|_| self.edited.traits.len() > traits).map(|own| &own.name);
        self.reveal = self
            .rows
            .iter()
            .rposition(|(row, _)| matches!(row, Row::Heading(title, _) if last.is_none_or(|name| name == title)));
    }

    fn switch_view(&mut self) {
        (self.base, self.rows) = (self.edited.clone(), rows(&self.edited));
        let style = ron::ser::PrettyConfig::new().depth_limit(3).indentor("  ").new_line("\n");
        self.source =
            if self.source.is_some() { None } else { ron_dialect().to_string_pretty(&self.edited, style).ok() };
    }

    /// Gives true when it is time to go back to the library.
    fn buttons(&mut self, ui: &mut Ui, store: &Store) -> bool {
        let is_sound = self.problem.is_none();
        let mut result = None;
        if ui.add_enabled(is_sound, widgets::primary("Keep in my library", theme::TURN)).clicked() {
            result = Some(store.put_creature(self.edited.clone(), self.replacing).map(drop));
        }
        let is_cancelled = ui.button("Cancel").clicked();
        ui.add_enabled_ui(is_sound && self.source.is_none(), |ui| self.add_menu(ui));
        if ui
            .add_enabled(
                is_sound,
                Button::new(if self.source.is_some() { "Edit in boxes" } else { "Edit all as text" }),
            )
            .clicked()
        {
            self.switch_view();
        }
        if let Some(id) = self
            .replacing
            .filter(|_| ui.button(if self.is_deleting { "Delete it for good" } else { "Delete…" }).clicked())
        {
            result = std::mem::replace(&mut self.is_deleting, true).then(|| store.remove_creature(id).map(drop));
        }
        match result {
            Some(Err(refusal)) => self.feedback = Some(Err(refusal)),
            Some(Ok(())) => return true,
            None => {}
        }
        is_cancelled
    }

    /// It closes by asking for the library in its place.
    pub fn show(&mut self, ctx: &Context, store: &Store, app_requests: &mut Vec<AppRequest>) {
        let mut is_done = false;
        let is_open = widgets::dialog(ctx, "Edit a creature", 980.0, |ui| {
            let card = |ui: &mut Ui, editor: &mut Self| stat_block::show(ui, &editor.edited, &[]);
            stat_block::side_by_side(ui, common::list_height(ctx, 200.0), self, |ui, editor| editor.boxes(ui), card);
            common::feedback(
                ui,
                &self.problem.as_ref().map(|problem| Err(Refusal::new(problem))).or(self.feedback.clone()),
            );
            is_done = ui.horizontal(|ui| self.buttons(ui, store)).inner;
        });
        // A stray click or Esc does not lose an edit.
        let is_untouched = self.edited == self.original && self.problem.is_none() && self.source.is_none();
        if is_done || (!is_open && is_untouched) {
            let search = self.edited.name.trim_start_matches("My ").into();
            app_requests.push(OpenDialog::Library { search, imported: None }.into());
        } else if !is_open {
            self.feedback = Some(Err(Refusal::new("Keep it, or press Cancel to drop the changes.")));
        }
    }
}
