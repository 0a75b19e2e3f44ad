//! The bar along the top: the fight's name, the one button that moves it on, and the menus.

use bevy_egui::egui::{
    self, Align, Button, KeyboardShortcut, Label, Layout, RichText, Ui, UiBuilder, containers::menu::MenuButton,
};

use super::{
    campaign,
    files::Purpose,
    keys, players,
    state::{AppState, Dialog, Tab},
    theme::{self, DAMAGE, TURN},
    widgets,
};
use crate::{
    data::{load, schema::Rest},
    rules::{Audience, Phase, PlayerDice, Rules},
    session::{Enlist, Path, Recruits, Request},
    view::Table,
};

pub fn show(ui: &mut Ui, desk: &mut AppState) {
    let bar = ui.max_rect();
    ui.spacing_mut().button_padding.y = 7.0;
    ui.spacing_mut().button_padding.x = if bar.width() < 1200.0 { 8.0 } else { 11.0 };
    let part = |ui: &mut Ui, rect, layout| ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));

    let mut right = part(ui, bar, Layout::right_to_left(Align::Center));
    menus(&mut right, desk);
    let free = bar.with_max_x(right.min_rect().left() - 12.0);

    // The button stays in one place from turn to turn, so the words end at it.
    let end = (bar.center().x + if desk.fight.table.realtime { 130.0 } else { 60.0 }).min(free.right());
    let mut middle =
        part(ui, free.with_max_x(end).with_min_x(free.left() + 150.0), Layout::right_to_left(Align::Center));
    progress(&mut middle, desk);

    let left = free.with_max_x(middle.min_rect().left() - 12.0);
    title(&mut part(ui, left, Layout::left_to_right(Align::Center)), desk);
}

fn title(ui: &mut Ui, desk: &AppState) {
    let fight = &desk.fight;
    let format = egui::TextFormat::simple(theme::bold(15.0), theme::TEXT);
    ui.label(widgets::cut_to(ui, fight.title(), format, ui.available_width() - 76.0));
    match (&fight.unsaved, fight.autosave.path()) {
        (Some(cause), _) => drop(ui.label(theme::strong("Not saved").color(DAMAGE)).on_hover_text(cause.to_string())),
        (None, Some(path)) => {
            let state = if fight.autosave.is_current(&fight.session) { "Saved" } else { "Saving…" };
            let label = ui.label(theme::muted(state));
            // Under a dialog that the keyboard opened, the pointer has not moved away.
            if ui.memory(|memory| memory.top_modal_layer().is_none()) {
                label.on_hover_text(path.display().to_string());
            }
        }
        (None, None) => {}
    }
}

fn next_step(table: &Table) -> (&'static str, Request) {
    let everyone = Request::Add(Enlist::new(Recruits::Everyone));
    let has_fighters = table.rows.first().is_some_and(|row| row.in_combat);
    match table.phase {
        Phase::Idle if table.rows.is_empty() => ("Start the fight", Request::Start),
        Phase::Idle => ("Start the fight", Request::Batch(vec![Request::Start, everyone])),
        Phase::Setup if !has_fighters && !table.rows.is_empty() => ("Add everyone", everyone),
        Phase::Setup => ("Roll initiative", Request::RollInitiative),
        Phase::Running => ("Next turn", Request::NextTurn),
    }
}

/// What the yellow button does.
pub fn go_on(desk: &mut AppState) {
    if desk.fight.table.realtime {
        desk.panels.transport.playing ^= true;
    } else {
        desk.requests.push(next_step(&desk.fight.table).1);
    }
}

fn progress(ui: &mut Ui, desk: &mut AppState) {
    let table = &desk.fight.table;
    if table.realtime {
        return desk.panels.transport.show(ui, table, &mut desk.requests);
    }
    let words = match (table.phase, table.turn.and_then(|id| table.row(id))) {
        (Phase::Idle, _) => String::new(),
        (Phase::Setup, _) => "Setting up".into(),
        (Phase::Running, Some(row)) => format!("Round {} · {}", table.round, row.name),
        (Phase::Running, None) => format!("Round {}", table.round),
    };
    let button = ui.add(widgets::primary(next_step(table).0, TURN));
    if button.on_hover_text(ui.ctx().format_shortcut(&keys::GO_ON)).clicked() {
        go_on(desk);
    }
    ui.add_space(6.0);
    ui.add(Label::new(RichText::new(words).font(theme::bold(17.0))).truncate());
}

/// From right to left.
fn menus(ui: &mut Ui, desk: &mut AppState) {
    super::lab::button(ui, desk);
    menu(ui, "View", |ui| view_menu(ui, desk));
    menu(ui, "Players", |ui| players::menu(ui, desk));
    menu(ui, "Fight", |ui| fight_menu(ui, desk));
    menu(ui, "File", |ui| file_menu(ui, desk));
    ui.add_space(6.0);
    let session = &desk.fight.session;
    for (verb, step, shortcut, request) in [
        ("Redo", session.redo_label(), keys::REDO, Request::Redo(1)),
        ("Undo", session.undo_label(), keys::UNDO, Request::Undo(1)),
    ] {
        let hint = format!("{verb}: {} ({})", step.unwrap_or_default(), ui.ctx().format_shortcut(&shortcut));
        if ui.add_enabled(step.is_some(), Button::new(verb)).on_hover_text(hint).clicked() {
            desk.requests.push(request);
        }
    }
}

pub fn menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    MenuButton::new(format!("{title} ▾")).ui(ui, |ui| {
        widgets::menu_spacing(ui);
        contents(ui);
    });
}

fn item(ui: &mut Ui, label: &str, shortcut: KeyboardShortcut) -> bool {
    ui.add(Button::new(label).shortcut_text(ui.ctx().format_shortcut(&shortcut))).clicked()
}

fn file_menu(ui: &mut Ui, desk: &mut AppState) {
    if ui.button("New, empty board").clicked() {
        desk.open_empty();
    }
    let asked = [
        item(ui, "Open…", keys::OPEN).then_some(Purpose::Open),
        ui.button("Add a file to this fight…").clicked().then_some(Purpose::Include),
        item(ui, "Save a copy…", keys::SAVE).then_some(Purpose::Save),
    ];
    if let Some(purpose) = asked.into_iter().flatten().next() {
        desk.picker.ask(ui.ctx(), purpose, desk.fight.title());
    }
    ui.separator();
    if item(ui, "Parties and encounters…", campaign::ENCOUNTERS) {
        campaign::open_shelves(desk);
    }
    if item(ui, "Import…", campaign::IMPORT) {
        campaign::open_import(desk, &[]);
    }
    for (label, audience) in [("Export the log…", Audience::Gm), ("Export the players' log…", Audience::Players)] {
        if ui.button(label).clicked() {
            desk.picker.ask(ui.ctx(), Purpose::ExportLog(audience), desk.fight.title());
        }
    }
    ui.separator();
    ui.label(widgets::caption("  Samples"));
    for sample in load::samples() {
        if ui.button(sample.title).clicked() {
            desk.open_sample(sample);
        }
    }
}

fn fight_menu(ui: &mut Ui, desk: &mut AppState) {
    let table = &desk.fight.table;
    for (label, is_chosen, clock) in [("Turns", !table.realtime, "turns"), ("Real time", table.realtime, "realtime")] {
        if ui.radio(is_chosen, label).clicked() && !is_chosen {
            desk.requests.push(Request::Set(Path::Arena("encounter.clock".into()), clock.into()));
        }
    }
    ui.separator();
    let is_on = table.phase != Phase::Idle;
    for (label, applies, request) in [
        ("Start with nobody in it", !is_on, Request::Start),
        ("Add everyone on the board", is_on, Request::Add(Enlist::new(Recruits::Everyone))),
        ("Line the sides up", true, Request::Arrange),
        ("Clear away the dead", true, Request::ClearDead),
        ("Short rest", true, Request::Rest(Rest::Short)),
        ("Long rest", true, Request::Rest(Rest::Long)),
    ] {
        if ui.add_enabled(applies, Button::new(label)).clicked() {
            desk.requests.push(request);
        }
    }
    if ui.button("Summary").clicked() {
        campaign::open_summary(desk);
    }
    if ui.add_enabled(is_on, Button::new("End the fight")).clicked() {
        campaign::end_fight(desk);
    }
    ui.separator();
    let rules = desk.fight.session.of_arena::<Rules>();
    for (label, is_on, rule, values) in [
        ("Players roll their own saves", rules.player_dice == PlayerDice::Ask, "rules.player_dice", ["ask", "auto"]),
        ("No map: everyone is in reach", !rules.map, "rules.map", ["false", "true"]),
    ] {
        if ui.checkbox(&mut { is_on }, label).clicked() {
            desk.requests.push(Request::Set(Path::Arena(rule.into()), values[usize::from(is_on)].into()));
        }
    }
    if ui.button("Rules and tuning").clicked() {
        desk.panels.tab = Tab::Tuning;
        desk.panels.tuning.turn_to_rules();
    }
}

fn view_menu(ui: &mut Ui, desk: &mut AppState) {
    if item(ui, "Shortcuts", keys::HELP) {
        desk.dialog = Some(Dialog::Shortcuts);
    }
    if ui.button("Say what to do next").clicked() {
        desk.settings.welcomed = false;
    }
    ui.checkbox(&mut desk.settings.timeline, "Timeline in real time");
    ui.checkbox(&mut desk.settings.forecast, "Live forecast");
    ui.separator();
    egui::gui_zoom::zoom_menu_buttons(ui);
}
