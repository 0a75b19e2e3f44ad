//! The list of shortcuts, and the card that says what to do next.

use crate::session::request::Path;

use bevy_egui::egui::{Context, Frame, Grid, Margin, ScrollArea, Stroke, Ui};

use super::{shortcuts, theme, widgets};
use crate::{
    rules::arena::{Phase, Preset},
    session::Request,
    view::Table,
};

/// Gives false once it is closed.
pub fn shortcuts(ctx: &Context) -> bool {
    let key = |shortcut| ctx.format_shortcut(&shortcut);
    let command = if ctx.os().is_mac() { "Cmd" } else { "Ctrl" };
    let table = [
        (key(shortcuts::GO_ON), "Start, roll initiative, next turn"),
        ("Alt+↑, Alt+↓".into(), "Select a row; with Shift, several"),
        (format!("{command}+click, Shift+click"), "Select several rows"),
        ("A digit".into(), "Start a quick hit: 14, 2d6+3, 14 fire"),
        ("Enter, Shift+Enter".into(), "Deal it as damage, or heal"),
        ("Alt+Enter".into(), "Give it as temporary HP"),
        (key(shortcuts::ACT), "Attack, cast, or anything else, by name"),
        (key(shortcuts::ANSWER), "Give the d20 that is waited for"),
        (
            format!("{}, {}", key(shortcuts::TAKE_OFFER), key(shortcuts::PASS_OFFER)),
            "Take the offered reaction, or pass",
        ),
        (key(shortcuts::AUTO_TURN), "The autopilot plays this turn"),
        (shortcuts::SUGGESTIONS.map(key).join(", "), "Take a monster's suggested option"),
        (key(shortcuts::LIBRARY), "Add from the library"),
        (key(shortcuts::ENCOUNTERS), "Parties and encounters"),
        (key(shortcuts::IMPORT), "Import"),
        (key(shortcuts::PLAYERS), "The players' window"),
        (key(shortcuts::UNDO), "Undo"),
        (key(shortcuts::REDO), "Redo"),
        (key(shortcuts::NEW_CREATURE), "Add a creature"),
        (format!("{}, {}", key(shortcuts::OPEN), key(shortcuts::SAVE)), "Open a file, save a copy"),
        (key(shortcuts::SEARCH), "Search the log"),
        ("Tab, ↑".into(), "Console: complete, recall"),
        ("Esc".into(), "Drop the line, the reply, the selection"),
        (format!("{command} with +, −, 0"), "Larger, smaller, usual size"),
    ];
    let board = [
        ("Drag a token".into(), "Move it; with Alt, off the grid"),
        (format!("Drop it with {command}"), "On its turn: a correction, no walk"),
        ("Drag, wheel".into(), "Pan, zoom"),
        ("Shift+drag".into(), "Select all in a box"),
        ("Right click".into(), "Hide, reveal, delete, and more"),
    ];
    let arena = [
        ("Space, full stop".into(), "Play or pause, one tick"),
        (key(shortcuts::TAKE_OVER), "Take over the selected fighter"),
        ("W A S D, arrows".into(), "Move; the pointer aims"),
        ("1 to 9, left click".into(), "Use an action, or the first"),
        ("Shift, right button".into(), "Hold to block"),
        ("Space".into(), "Dodge"),
        ("Q, middle button".into(), "Lock on, or let go"),
        ("P, Esc".into(), "Pause, hand it back"),
    ];
    let list = |ui: &mut Ui, title: &str, rows: &[(String, &str)]| {
        widgets::section(ui, title);
        Grid::new(title).min_col_width(150.0).min_row_height(20.0).show(ui, |ui| {
            for (keys, does) in rows {
                ui.label(theme::strong(keys).size(13.0));
                ui.label(theme::muted(*does).size(13.0));
                ui.end_row();
            }
        });
    };
    widgets::dialog(ctx, "Shortcuts", 860.0, |ui| {
        let height = ctx.content_rect().height() - 140.0;
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.columns_const(|[left, right]| {
                list(left, "At the table", &table);
                list(right, "On the board", &board);
                list(right, "In real time, until rebound", &arena);
            });
        });
    })
}

/// Gives false once it is closed.
pub fn welcome(ui: &mut Ui, table: &Table, preset: Preset, requests: &mut Vec<Request>) -> bool {
    let next = match table.phase {
        _ if table.realtime => "Press Play. Select a fighter to take it over, and open Tuning to change any number.",
        Phase::Idle if table.rows.is_empty() => "Add a creature on the left, or open a sample from the File menu.",
        Phase::Idle => "Press Start the fight. File has an empty board for a fight of your own.",
        Phase::Setup => "Press Roll initiative. A player's real roll goes in the box left of the name first.",
        Phase::Running => "Click a creature, type 14 and press Enter to hit it. Undo takes anything back.",
    };
    let frame = Frame::new().fill(theme::CARD).stroke(Stroke::new(1.0, theme::RAISED)).corner_radius(8);
    let shown = frame.inner_margin(Margin::symmetric(12, 8)).show(ui, |ui| {
        let text_width = ui.available_width() - 76.0;
        ui.horizontal(|ui| {
            ui.vertical(|ui| {
                ui.set_width(text_width);
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.label(widgets::caption("What next · F1 lists the shortcuts").color(theme::TURN));
                ui.label(next);
                if !table.realtime && (table.phase != Phase::Running || preset == Preset::Default) {
                    requests.extend(edition(ui, preset));
                }
            });
            !ui.button("Got it").clicked()
        })
    });
    shown.inner.inner
}

/// The choice goes along to the table's next encounters.
fn edition(ui: &mut Ui, current: Preset) -> Option<Request> {
    let asked = ui.horizontal_wrapped(|ui| {
        ui.label(theme::muted("Which rules does your table play?"));
        let editions = [("2014", Preset::Srd2014), ("2024", Preset::Srd2024)];
        editions.map(|(year, preset)| {
            ui.add(bevy_egui::egui::Button::new(year).selected(preset == current)).clicked().then_some(preset)
        })
    });
    asked
        .inner
        .into_iter()
        .flatten()
        .next()
        .map(|preset| Request::Set(Path::Arena("rules.preset".into()), preset.to_string()))
}
