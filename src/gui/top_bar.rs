//! The bar along the top: the fight's name, the one button that moves it on, and the menus.

use bevy_egui::egui::{self, Align, Button, KeyboardShortcut, Label, Layout, RichText, Ui, UiBuilder};

use super::{
    arena::Playback,
    fight::Fight,
    files::FilePurpose,
    players::{self, PlayersWindow},
    request::{AppRequest, FightSource, OpenDialog},
    settings::Settings,
    shortcuts,
    theme::{self, DAMAGE, TURN},
    widgets::{self, menu},
};
use crate::{
    data::{load, schema::Rest},
    rules::{
        arena::{Phase, PlayerDice, ReactionRule, Rules},
        journal::Audience,
    },
    session::{Enlist, Path, Recruits, Request},
    view::Table,
};

/// What the bar's buttons and menus show and switch.
pub struct Switches<'a> {
    pub playback: &'a mut Playback,
    pub settings: &'a mut Settings,
    pub players: &'a mut PlayersWindow,
    pub is_lab_open: bool,
    pub is_replay: bool,
}

pub fn show(
    ui: &mut Ui,
    fight: &Fight,
    mut switches: Switches,
    requests: &mut Vec<Request>,
    app_requests: &mut Vec<AppRequest>,
) {
    let bar = ui.max_rect();
    ui.spacing_mut().button_padding.y = 7.0;
    ui.spacing_mut().button_padding.x = if bar.width() < 1200.0 { 8.0 } else { 11.0 };
    let part = |ui: &mut Ui, rect, layout| ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));

    let mut right = part(ui, bar, Layout::right_to_left(Align::Center));
    menus(&mut right, fight, &mut switches, requests, app_requests);
    let free = bar.with_max_x(right.min_rect().left() - 12.0);

    // The button stays in one place from turn to turn, so the words end at it.
    let end = (bar.center().x + if fight.table.realtime { 130.0 } else { 60.0 }).min(free.right());
    let mut middle =
        part(ui, free.with_max_x(end).with_min_x(free.left() + 150.0), Layout::right_to_left(Align::Center));
    progress(&mut middle, &fight.table, switches.playback, requests);

    let left = free.with_max_x(middle.min_rect().left() - 12.0);
    title(&mut part(ui, left, Layout::left_to_right(Align::Center)), fight);
}

fn title(ui: &mut Ui, fight: &Fight) {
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
pub fn go_on(table: &Table, playback: &mut Playback, requests: &mut Vec<Request>) {
    if table.realtime {
        playback.playing ^= true;
    } else {
        requests.push(next_step(table).1);
    }
}

fn progress(ui: &mut Ui, table: &Table, playback: &mut Playback, requests: &mut Vec<Request>) {
    if table.realtime {
        return playback.show(ui, table, requests);
    }
    let words = match (table.phase, table.turn.and_then(|id| table.row(id))) {
        (Phase::Idle, _) => String::new(),
        (Phase::Setup, _) => "Setting up".into(),
        (Phase::Running, Some(row)) => format!("Round {} · {}", table.round, row.name),
        (Phase::Running, None) => format!("Round {}", table.round),
    };
    let button = ui.add(widgets::primary(next_step(table).0, TURN));
    if button.on_hover_text(ui.ctx().format_shortcut(&shortcuts::GO_ON)).clicked() {
        go_on(table, playback, requests);
    }
    ui.add_space(6.0);
    ui.add(Label::new(RichText::new(words).font(theme::bold(17.0))).truncate());
}

/// From right to left.
fn menus(
    ui: &mut Ui,
    fight: &Fight,
    switches: &mut Switches,
    requests: &mut Vec<Request>,
    app_requests: &mut Vec<AppRequest>,
) {
    lab_button(ui, switches, app_requests);
    menu(ui, "View", |ui| view_menu(ui, switches.settings, app_requests));
    menu(ui, "Players", |ui| {
        #[cfg(feature = "web")]
        if ui.button("Invite players…").clicked() {
            app_requests.push(AppRequest::InvitePlayers);
        }
        players::menu(ui, fight.session.of_arena(), switches.players, requests);
    });
    menu(ui, "Fight", |ui| fight_menu(ui, &fight.table, fight.session.of_arena(), requests, app_requests));
    menu(ui, "File", |ui| file_menu(ui, app_requests));
    ui.add_space(6.0);
    let session = &fight.session;
    for (verb, step, shortcut, request) in [
        ("Redo", session.redo_label(), shortcuts::REDO, Request::Redo(1)),
        ("Undo", session.undo_label(), shortcuts::UNDO, Request::Undo(1)),
    ] {
        let hint = format!("{verb}: {} ({})", step.unwrap_or_default(), ui.ctx().format_shortcut(&shortcut));
        if ui.add_enabled(step.is_some(), Button::new(verb)).on_hover_text(hint).clicked() {
            requests.push(request);
        }
    }
}

fn lab_button(ui: &mut Ui, switches: &Switches, app_requests: &mut Vec<AppRequest>) {
    let (button, hint, request) = if switches.is_replay {
        let hint = "Ends this replay, and goes back to the Lab and the fight";
        (widgets::primary("Back", theme::PARTY), hint, AppRequest::EndReplay)
    } else {
        (
            Button::new("Lab").selected(switches.is_lab_open),
            "Plays this fight thousands of times",
            AppRequest::ToggleLab,
        )
    };
    if ui.add(button).on_hover_text(hint).clicked() {
        app_requests.push(request);
    }
}

fn item(ui: &mut Ui, label: &str, shortcut: KeyboardShortcut) -> bool {
    ui.add(Button::new(label).shortcut_text(ui.ctx().format_shortcut(&shortcut))).clicked()
}

fn file_menu(ui: &mut Ui, app_requests: &mut Vec<AppRequest>) {
    if ui.button("New, empty board").clicked() {
        app_requests.push(AppRequest::SwitchFight(FightSource::Empty));
    }
    let asked = [
        item(ui, "Open…", shortcuts::OPEN).then_some(FilePurpose::Open),
        ui.button("Add a file to this fight…").clicked().then_some(FilePurpose::Include),
        item(ui, "Save a copy…", shortcuts::SAVE).then_some(FilePurpose::Save),
    ];
    app_requests.extend(asked.into_iter().flatten().map(AppRequest::PickFile));
    ui.separator();
    if item(ui, "Parties and encounters…", shortcuts::ENCOUNTERS) {
        app_requests.push(OpenDialog::Encounters.into());
    }
    if item(ui, "Import…", shortcuts::IMPORT) {
        app_requests.push(OpenDialog::IMPORT.into());
    }
    for (label, audience) in [("Export the log…", Audience::Gm), ("Export the players' log…", Audience::Players)] {
        if ui.button(label).clicked() {
            app_requests.push(AppRequest::PickFile(FilePurpose::ExportLog(audience)));
        }
    }
    if ui.button("Export as a test…").clicked() {
        app_requests.push(AppRequest::PickFile(FilePurpose::ExportTest));
    }
    ui.separator();
    ui.menu_button("Samples", |ui| {
        widgets::menu_spacing(ui);
        for sample in load::samples() {
            if ui.button(sample.title).clicked() {
                app_requests.push(AppRequest::SwitchFight(FightSource::Sample(*sample)));
            }
        }
    });
}

fn fight_menu(
    ui: &mut Ui,
    table: &Table,
    rules: &Rules,
    requests: &mut Vec<Request>,
    app_requests: &mut Vec<AppRequest>,
) {
    for (label, is_chosen, clock) in [("Turns", !table.realtime, "turns"), ("Real time", table.realtime, "realtime")] {
        if ui.radio(is_chosen, label).clicked() && !is_chosen {
            requests.push(Request::Set(Path::Arena("encounter.clock".into()), clock.into()));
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
            requests.push(request);
        }
    }
    if ui.button("Balance, or make an encounter…").clicked() {
        app_requests.push(OpenDialog::Difficulty.into());
    }
    if ui.button("Summary").clicked() {
        app_requests.push(OpenDialog::Summary.into());
    }
    if ui.add_enabled(is_on, Button::new("End the fight")).clicked() {
        app_requests.push(AppRequest::EndFight);
    }
    ui.separator();
    for (label, is_on, rule, values) in [
        ("Players roll their own saves", rules.player_dice == PlayerDice::Ask, "rules.player_dice", ["ask", "auto"]),
        ("No map: everyone is in reach", !rules.map, "rules.map", ["false", "true"]),
    ] {
        if ui.checkbox(&mut { is_on }, label).clicked() {
            requests.push(Request::Set(Path::Arena(rule.into()), values[usize::from(is_on)].into()));
        }
    }
    ui.menu_button("Reactions", |ui| {
        for (rule, label) in [
            (ReactionRule::Ask, "Are offered on a card"),
            (ReactionRule::Auto, "Are taken by the autopilot"),
            (ReactionRule::Manual, "Are spent by hand"),
        ] {
            if ui.radio(rules.reactions == rule, label).clicked() {
                requests.push(Request::Set(Path::Arena("rules.reactions".into()), rule.to_string()));
            }
        }
    });
    if ui.button("Rules and tuning").clicked() {
        app_requests.push(AppRequest::OpenRules);
    }
}

fn view_menu(ui: &mut Ui, settings: &mut Settings, app_requests: &mut Vec<AppRequest>) {
    if item(ui, "Shortcuts", shortcuts::HELP) {
        app_requests.push(OpenDialog::Shortcuts.into());
    }
    if ui.button("Say what to do next").clicked() {
        settings.welcomed = false;
    }
    ui.checkbox(&mut settings.timeline, "Timeline in real time");
    ui.checkbox(&mut settings.forecast, "Live forecast");
    ui.checkbox(&mut settings.turn_timer, "Turn timer");
    ui.checkbox(&mut settings.follow_turn, "The sheet follows the turn");
    if ui.button("Keys for fighting…").clicked() {
        app_requests.push(OpenDialog::Keys.into());
    }
    ui.separator();
    egui::gui_zoom::zoom_menu_buttons(ui);
}
