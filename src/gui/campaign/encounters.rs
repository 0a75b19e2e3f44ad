//! Saved parties, prepared encounters and paused fights, side by side.

use bevy_egui::egui::{
    Align, Button, Context, Frame, Key, Label, Layout, Margin, ScrollArea, TextEdit, Ui, WidgetType,
};

use super::common::{self, Feedback};
use crate::{
    console::{Errand, run_errand},
    gui::{
        fight::Fight,
        request::{AppRequest, FightSource},
        theme, widgets,
    },
    session::{Campaign, Kept, Shelf},
    store::{PausedFight, Store},
    units::{Id, fold},
};

pub struct Encounters {
    parties: Vec<Kept>,
    prepared: Vec<Kept>,
    paused: Vec<PausedFight>,
    party_name: String,
    encounter_name: String,
    feedback: Feedback,
}

#[derive(PartialEq)]
enum Click {
    Take,
    Delete,
    Rename(String),
}

/// As it was typed. A file that does not hold that has only its own name: `the-red-lair` is `The Red Lair`.
pub fn title(kept: &Kept) -> String {
    let is_file_name = kept.path.file_stem().is_some_and(|stem| *stem == *kept.name);
    if is_file_name { Id::new(&kept.name.replace('-', " ")).title() } else { kept.name.clone() }
}

/// A name that is its own text box. Gives the new one, once it is entered.
fn renamable(ui: &mut Ui, name: &str) -> Option<String> {
    let id = ui.id().with(("name", name));
    let mut typed = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| name.into());
    let field = TextEdit::singleline(&mut typed).id(id).frame(Frame::NONE).desired_width(f32::INFINITY);
    let field = ui.add(field).on_hover_text("Click to rename");
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    (is_entered && typed.trim() != name).then(|| typed.trim().into())
}

/// A card with a name, a line about it and a button.
fn card(ui: &mut Ui, name: &str, detail: &str, verb: &str) -> Option<Click> {
    let mut click = None;
    Frame::new().fill(theme::CARD).corner_radius(8).inner_margin(Margin::symmetric(10, 8)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.allocate_ui_with_layout([ui.available_width(), 26.0].into(), Layout::right_to_left(Align::Center), |ui| {
            let take = ui.button(verb);
            widgets::name(&take, WidgetType::Button, &format!("{verb} {name}"));
            click = take.clicked().then_some(Click::Take);
            let delete = Button::new(theme::muted("✕")).frame(false).sense(bevy_egui::egui::Sense::CLICK);
            if ui.add(delete).on_hover_text("Delete. A backup stays in the data folder.").clicked() {
                click = Some(Click::Delete);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                click = click.take().or(renamable(ui, name).map(Click::Rename));
            });
        });
        ui.add(Label::new(theme::muted(detail).size(12.5)).wrap());
    });
    click
}

/// A box for a name and a button that says whether it would replace something. Gives the name to keep it under.
pub fn name_box(ui: &mut Ui, label: &str, name: &mut String, verb: &str, kept: &[Kept]) -> Option<String> {
    let is_taken = kept.iter().any(|kept| fold(&kept.name.replace('-', " ")) == fold(&name.replace('-', " ")));
    let line = ui.horizontal(|ui| {
        let field = ui.add_sized([ui.available_width() - 92.0, 28.0], widgets::text_box(name, label));
        widgets::name(&field, WidgetType::TextEdit, label);
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        widgets::focus_first(ui, &field);
        let button = Button::new(if is_taken { "Replace" } else { verb }).min_size([84.0, 28.0].into());
        ui.add_enabled(!name.trim().is_empty(), button).clicked() || entered
    });
    Some(name.trim().to_owned()).filter(|name| line.inner && !name.is_empty())
}

fn column(ui: &mut Ui, name: &str, height: f32, is_empty: bool, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().id_salt(name).max_height(height).min_scrolled_height(height).auto_shrink(false).show(
        ui,
        |ui| {
            if is_empty {
                ui.label(theme::muted("None yet."));
            }
            // Columns would justify the text.
            ui.vertical(contents);
        },
    );
}

/// The party comes along, so it is the one to rate an encounter for.
fn rate(encounter: &mut Kept, table: &crate::session::Session) {
    use crate::view::difficulty::{rating_against, ratings};
    let has_party = !ratings(table.world(), table.arena()).0.is_empty();
    let opened = has_party.then(|| crate::session::Session::open(&encounter.path).ok()).flatten();
    let foes = opened.map(|opened| ratings(opened.world(), opened.arena()).1).unwrap_or_default();
    if let Some(rating) = rating_against(table.world(), table.arena(), &foes) {
        let size = encounter.detail.split(" · ").next().unwrap_or_default();
        encounter.detail = format!("{size} · {} for this party", rating.label);
    }
}

impl Encounters {
    pub fn new(fight: &Fight, store: &Store) -> Self {
        let open = fight.autosave.path();
        let mut paused = store.paused();
        paused.retain(|fight| Some(&fight.path) != open.as_ref());
        let [parties, mut prepared] = [Shelf::Parties, Shelf::Prepared].map(|shelf| store.list(shelf));
        prepared.iter_mut().for_each(|encounter| rate(encounter, &fight.session));
        // An encounter is edited by running it, and preparing it again under its name.
        let encounter_name = prepared.iter().map(title).find(|name| name == fight.title()).unwrap_or_default();
        Self { parties, prepared, paused, party_name: String::new(), encounter_name, feedback: None }
    }

    /// After a switch to a prepared encounter. Gives whether to stay open, for a party to join it.
    pub fn after_run(&mut self, title: &str, fight: &Fight, store: &Store) -> bool {
        self.feedback = Some(Ok(format!("{title} is open. Join a party to it, or close this.")));
        self.paused = Self::new(fight, store).paused;
        fight.notice.is_none() && !self.parties.is_empty()
    }

    fn parties(&mut self, ui: &mut Ui, height: f32) -> Option<Errand> {
        ui.label(widgets::caption("Parties"));
        ui.label(theme::muted("Keep the players on the board, wounds and all.").size(12.5));
        let mut errand = name_box(ui, "Name of the party", &mut self.party_name, "Save", &self.parties)
            .map(|name| Errand::SaveParty(name, None));
        column(ui, "parties", height, self.parties.is_empty(), |ui| {
            for party in &self.parties {
                match card(ui, &title(party), &party.detail, "Join") {
                    Some(Click::Rename(name)) => {
                        errand = Some(Errand::Rename(Shelf::Parties, party.name.clone(), name))
                    }
                    Some(Click::Take) => errand = Some(Errand::AddParty(party.name.clone())),
                    Some(Click::Delete) => errand = Some(Errand::Delete(Shelf::Parties, party.name.clone())),
                    None => {}
                }
            }
        });
        errand
    }

    fn prepared(&mut self, ui: &mut Ui, height: f32, app_requests: &mut Vec<AppRequest>) -> Option<Errand> {
        ui.label(widgets::caption("Prepared encounters"));
        ui.label(theme::muted("Keep this board. To edit one: Run, change, Replace.").size(12.5));
        let mut errand = name_box(ui, "Name of the encounter", &mut self.encounter_name, "Prepare", &self.prepared)
            .map(Errand::Prepare);
        column(ui, "prepared", height, self.prepared.is_empty(), |ui| {
            for encounter in &self.prepared {
                match card(ui, &title(encounter), &encounter.detail, "Run") {
                    Some(Click::Rename(name)) => {
                        errand = Some(Errand::Rename(Shelf::Prepared, encounter.name.clone(), name))
                    }
                    Some(Click::Take) => {
                        let source = FightSource::Prepared { title: title(encounter), path: encounter.path.clone() };
                        app_requests.push(AppRequest::SwitchFight(source));
                    }
                    Some(Click::Delete) => errand = Some(Errand::Delete(Shelf::Prepared, encounter.name.clone())),
                    None => {}
                }
            }
        });
        errand
    }

    fn paused(&mut self, ui: &mut Ui, height: f32, app_requests: &mut Vec<AppRequest>) -> Option<Errand> {
        let mut errand = None;
        ui.label(widgets::caption("Paused fights"));
        ui.label(theme::muted("Each has its own autosave.").size(12.5));
        if ui.add(Button::new("New, empty board").min_size([ui.available_width(), 28.0].into())).clicked() {
            app_requests.push(AppRequest::SwitchFight(FightSource::Empty));
            ui.close();
        }
        column(ui, "paused", height, self.paused.is_empty(), |ui| {
            for fight in self.paused.iter().take(200) {
                let age = match fight.saved.elapsed().map_or(0, |age| age.as_secs() / 60) {
                    0 => "just now".into(),
                    minutes @ ..120 => format!("{minutes} min ago"),
                    minutes @ ..2880 => format!("{} hours ago", minutes / 60),
                    minutes => format!("{} days ago", minutes / 1440),
                };
                match card(ui, &fight.title, &format!("{} · {age}", fight.status), "Go on") {
                    Some(Click::Take) => {
                        app_requests.push(AppRequest::SwitchFight(FightSource::Paused(fight.clone())));
                        ui.close();
                    }
                    Some(Click::Rename(name)) => errand = Some(Errand::Rename(Shelf::Paused, fight.id.clone(), name)),
                    Some(Click::Delete) => errand = Some(Errand::Delete(Shelf::Paused, fight.id.clone())),
                    None => {}
                }
            }
        });
        errand
    }

    /// Gives false once it is closed.
    pub fn show(
        &mut self,
        ctx: &Context,
        fight: &mut Fight,
        store: &Store,
        app_requests: &mut Vec<AppRequest>,
    ) -> bool {
        widgets::dialog(ctx, "Parties and encounters", 960.0, |ui| {
            let height = common::list_height(ctx, 260.0).min(300.0);
            ui.spacing_mut().item_spacing.x = 16.0;
            let errand = ui.columns_const(|mut columns: &mut [Ui; 3]| {
                columns.iter_mut().for_each(|ui| ui.spacing_mut().item_spacing.x = 6.0);
                let [first, second, third] = &mut columns;
                let errand = self.prepared(first, height, app_requests).or(self.parties(second, height));
                errand.or(self.paused(third, height, app_requests))
            });
            common::feedback(ui, &self.feedback);
            if let Some(errand) = errand {
                let joins = matches!(errand, Errand::AddParty(_));
                common::pause(fight, app_requests);
                let result = run_errand(&mut fight.session, errand).map(|reply| reply.to_string());
                if joins && result.is_ok() {
                    ui.close();
                }
                *self = Self { feedback: Some(result), ..Self::new(fight, store) };
                ctx.request_repaint();
            }
        })
    }
}
