//! Shows what a file or a pasted text holds, before any of it is kept.

use std::path::PathBuf;

use bevy_egui::egui::{Context, Key, Modifiers, RichText, ScrollArea, TextEdit, Ui, WidgetType};

use super::{
    common::{self, Feedback},
    stat_block,
};
use crate::{
    data::{
        import::{Imported, SOURCES, read_files, read_pasted},
        load::FileError,
        schema::Kind,
    },
    gui::{
        fight::Fight,
        files::FilePurpose,
        reply::Notice,
        request::{AppRequest, OpenDialog},
        theme, widgets,
    },
    session::{Enlist, Recruits, Refusal},
    store::{Change, OnClash, Store},
    view::words::count,
};

/// More than this are a bestiary, not a fight.
const MOST_TO_ADD: usize = 12;

#[derive(Default)]
pub struct Import {
    /// Unset for files.
    pasted: Option<String>,
    read: Imported,
    /// What each creature would do to the library, if it may replace.
    changes: Vec<Change>,
    /// Records and files that gave nothing, and why.
    problems: Vec<String>,
    chosen: usize,
    replace: bool,
    feedback: Feedback,
}

impl Import {
    pub fn of_files(store: &Store, files: &[PathBuf]) -> Self {
        Self {
            pasted: files.is_empty().then(String::new),
            ..Self::of(store, read_files(files).into_iter().map(|(_, read)| read))
        }
    }

    pub fn of_text(store: &Store, text: String) -> Self {
        let read = (!text.trim().is_empty()).then(|| read_pasted(&text, "The text"));
        Self { pasted: Some(text), ..Self::of(store, read) }
    }

    fn of(store: &Store, sources: impl IntoIterator<Item = Result<Imported, FileError>>) -> Self {
        let mut import = Self::default();
        for source in sources {
            match source {
                Err(error) => import.problems.push(error.to_string()),
                Ok(read) => {
                    import.problems.extend(
                        read.failed.iter().map(|failure| format!("Left out {}: {}", failure.name, failure.reason)),
                    );
                    import.problems.extend(read.warnings);
                    import.read.creatures.extend(read.creatures);
                    import.read.encounters.extend(read.encounters);
                }
            }
        }
        match store.try_import(import.read.creatures.clone()) {
            Ok(kept) => import.changes = kept.iter().map(|kept| kept.change).collect(),
            Err(refusal) => import.feedback = Some(Err(refusal)),
        }
        import
    }

    /// The names at the head of the list.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.read.creatures.iter().take(200).map(|entry| entry.creature.name.as_str())
    }

    fn source(&mut self, ui: &mut Ui, store: &Store) {
        let Some(text) = &mut self.pasted else {
            let (entries, changes) = (&self.read.creatures, &self.changes);
            stat_block::list(ui, entries.len(), &mut self.chosen, false, |place| {
                let change = match changes.get(place) {
                    Some(Change::Replaced) => "name taken",
                    Some(Change::Unchanged) => "you have it",
                    _ => "new",
                };
                let notes = Some(entries[place].warnings.len() as u64).filter(|notes| *notes > 0);
                (
                    entries[place].creature.name.clone(),
                    notes.map_or(change.into(), |notes| format!("{} · {change}", count(notes, "note"))),
                )
            });
            return;
        };
        let size = ui.available_size();
        let edit = TextEdit::multiline(text)
            .hint_text("Paste a stat block, or rows from a spreadsheet.")
            .font(theme::plain(13.0));
        let field = ScrollArea::vertical()
            .show(ui, |ui| ui.add_sized(size, edit.margin(bevy_egui::egui::Margin::symmetric(8, 6))))
            .inner;
        widgets::name(&field, WidgetType::TextEdit, "Text to import");
        widgets::focus_first(ui, &field);
        if field.changed() {
            *self = Self::of_text(store, std::mem::take(text));
        }
    }

    fn preview(&mut self, ui: &mut Ui) {
        let entries = &self.read.creatures;
        if self.pasted.is_some() && entries.len() > 1 {
            ScrollArea::horizontal().show(ui, |ui| {
                ui.horizontal(|ui| {
                    for (place, entry) in entries.iter().enumerate().take(100) {
                        ui.selectable_value(&mut self.chosen, place, &entry.creature.name);
                    }
                });
            });
        }
        for encounter in self.read.encounters.iter().take(MOST_TO_ADD) {
            let line = ui.label(format!("Encounter: {} ({})", encounter.name, encounter.cast));
            if !encounter.warnings.is_empty() {
                line.on_hover_text(encounter.warnings.join("\n"));
            }
        }
        match entries.get(self.chosen) {
            Some(entry) => stat_block::show(ui, &entry.creature, &entry.warnings),
            None if !self.read.encounters.is_empty() => {}
            None => drop(ui.label(theme::muted(format!(
                "Paste text on the left, choose a file, or drop one on the window.\n\nSkirmish reads stat blocks in the \
                 2014 and 2024 layouts, a party as CSV, and files from {SOURCES}.\n\nYou see what it understood here \
                 before anything is kept.",
            )))),
        }
    }

    fn keep(
        &self,
        and_add: bool,
        fight: &mut Fight,
        store: &Store,
        app_requests: &mut Vec<AppRequest>,
    ) -> Result<(), Refusal> {
        let on_clash = if self.replace { OnClash::Replace } else { OnClash::KeepBoth };
        let kept = store.import(self.read.creatures.clone(), on_clash)?;
        common::share_library(fight, store)?;
        for encounter in &self.read.encounters {
            store.import_encounter(encounter, on_clash)?;
        }
        if !self.read.encounters.is_empty() {
            let encounters = count(self.read.encounters.len() as u64, "prepared encounter");
            fight.notice = Some(Notice::news(&format!("Imported {encounters}.")));
        }
        if and_add {
            let all = kept.iter().map(|kept| Enlist::new(Recruits::Library { id: kept.id, count: 1 }));
            common::enlist(fight, all, app_requests)?;
            fight.notice = Some(Notice::news(&format!("Imported and added {}.", count(kept.len() as u64, "creature"))));
        } else if !kept.is_empty() {
            let search = if let [only] = &kept[..] { only.name.clone() } else { String::new() };
            app_requests.push(OpenDialog::Library { search, imported: Some(kept.len()) }.into());
        }
        Ok(())
    }

    fn buttons(
        &mut self,
        ui: &mut Ui,
        entered: bool,
        fight: &mut Fight,
        store: &Store,
        app_requests: &mut Vec<AppRequest>,
    ) {
        let entries = &self.read.creatures;
        let can_add = (1..=MOST_TO_ADD).contains(&entries.len());
        let is_party = can_add && entries.iter().all(|entry| entry.creature.kind == Kind::Player);
        let held = [(entries.len(), "creature"), (self.read.encounters.len(), "encounter")];
        let held: Vec<_> =
            held.iter().filter(|(number, _)| *number > 0).map(|(number, what)| count(*number as u64, what)).collect();
        let mut chosen = (entered && !held.is_empty()).then_some(is_party);
        for and_add in [is_party, !is_party].into_iter().filter(|and_add| !and_add || can_add) {
            let label =
                if and_add { "Import and add to the fight".into() } else { format!("Import {}", held.join(" and ")) };
            let button = if and_add == is_party {
                widgets::primary(&label, theme::TURN)
            } else {
                bevy_egui::egui::Button::new(label)
            };
            if !held.is_empty() && ui.add(button).clicked() {
                chosen = Some(and_add);
            }
        }
        if ui.button("Choose a file…").clicked() {
            app_requests.push(AppRequest::PickFile(FilePurpose::Import));
            ui.close();
        }
        let clashes = self.changes.iter().filter(|change| **change == Change::Replaced).count() as u64;
        if clashes > 0 {
            ui.label(
                RichText::new(format!("Your library has {} with other numbers:", count(clashes, "such name")))
                    .color(theme::TURN),
            );
            ui.radio_value(&mut self.replace, false, "Keep both");
            ui.radio_value(&mut self.replace, true, "Replace mine");
        }
        match chosen.map(|and_add| self.keep(and_add, fight, store, app_requests)) {
            Some(Ok(())) => ui.close(),
            Some(Err(refusal)) => self.feedback = Some(Err(refusal)),
            None => {}
        }
    }

    /// Gives false once it is closed.
    pub fn show(
        &mut self,
        ctx: &Context,
        fight: &mut Fight,
        store: &Store,
        app_requests: &mut Vec<AppRequest>,
    ) -> bool {
        let entered = ctx.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::Enter));
        widgets::dialog(ctx, "Import", 980.0, |ui| {
            let height = common::list_height(ctx, 230.0);
            stat_block::side_by_side(
                ui,
                height,
                self,
                |ui, import| import.source(ui, store),
                |ui, import| import.preview(ui),
            );
            ScrollArea::vertical()
                .id_salt("problems")
                .max_height(54.0)
                .min_scrolled_height(54.0)
                .auto_shrink([false, true])
                .show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    if self.feedback.is_some() {
                        common::feedback(ui, &self.feedback);
                    }
                    for problem in self.problems.iter().take(500) {
                        ui.label(RichText::new(problem).size(13.0).color(theme::DAMAGE));
                    }
                });
            ui.horizontal(|ui| self.buttons(ui, entered, fight, store, app_requests));
        })
    }
}
