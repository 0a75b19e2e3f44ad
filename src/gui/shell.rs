//! Lays the panels out, and hands each its view and its state.

use bevy_egui::egui::{Button, CentralPanel, Color32, Frame, Id, Margin, Panel, ScrollArea, Ui, Vec2, vec2};

use super::files;
use super::{
    board::canvas::Canvas,
    board_panel, campaign, console_panel,
    fifth::{self, Outcome, turn_card},
    keys,
    request::{AppRequest, OpenDialog},
    selected, shortcuts,
    state::{AppState, Panels},
    tab::Tab,
    theme::{self, LOG_PANEL, PANEL},
    top_bar::{self, Switches},
    widgets,
};

const ABOVE_CONSOLE: Margin = Margin { left: 16, right: 16, top: 8, bottom: 12 };

/// One frame of the whole window. What one step asks of the application is done before the next.
pub fn show(ui: &mut Ui, state: &mut AppState, canvas: &mut Canvas) {
    let ctx = ui.ctx().clone();
    canvas.begin(&ctx);
    keys::handle(&ctx, state);
    match files::dropped_picture(&ctx) {
        Some(path) => state.drop_picture(&ctx, path),
        None => state.app_requests.extend(campaign::take_dropped(&ctx)),
    }
    state.handle_app_requests(&ctx);
    state.begin_frame(&ctx);

    let size = ui.max_rect().size();
    Panel::top("top").exact_size(50.0).frame(frame(PANEL, Margin::symmetric(16, 0))).show(ui, |ui| {
        let switches = Switches {
            playback: &mut state.panels.playback,
            settings: &mut state.settings,
            players: &mut state.players,
            is_lab_open: state.panels.lab.is_open,
            is_replay: state.behind_replay.is_some(),
        };
        top_bar::show(ui, &state.fight, switches, &mut state.requests, &mut state.app_requests);
    });
    state.handle_app_requests(&ctx);

    if state.panels.lab.is_open {
        lab_panels(ui, state);
    } else {
        fight_panels(ui, state, canvas, size);
    }
    state.handle_app_requests(&ctx);

    state.show_dialogs(&ctx);
    state.handle_app_requests(&ctx);
    state.end_frame(&ctx);
}

fn frame(fill: Color32, margin: Margin) -> Frame {
    Frame::new().fill(fill).inner_margin(margin)
}

fn lab_panels(ui: &mut Ui, state: &mut AppState) {
    let AppState { fight, panels: Panels { lab, .. }, prompt, app_requests, .. } = state;
    let form = Panel::left("lab form").resizable(false).exact_size(300.0);
    form.frame(frame(PANEL, Margin::ZERO)).show(ui, |ui| lab.controls(ui, fight));
    CentralPanel::default().frame(frame(LOG_PANEL, ABOVE_CONSOLE)).show(ui, |ui| {
        console_panel::show(ui, fight, prompt, app_requests, |ui, app_requests| lab.page(ui, fight, app_requests));
    });
}

fn fight_panels(ui: &mut Ui, state: &mut AppState, canvas: &mut Canvas, size: Vec2) {
    // The sheet comes first, so that a draft in it is committed before a click selects someone else.
    let has_map = state.fight.board.scenery.bounds.is_some();
    // The board must not change its size under a drag.
    if !ui.input(|input| input.pointer.any_down()) {
        state.panels.board.is_wide =
            has_map && state.panels.tab == Tab::Selected && state.panels.selection.ids().is_empty();
    }
    let size = if has_map { Vec2::new(size.x * 0.8, size.y) } else { size };
    if !state.panels.board.is_wide {
        Panel::right("right")
            .resizable(false)
            .exact_size((size.x * 0.225).clamp(276.0, 380.0))
            .frame(frame(PANEL, Margin::ZERO))
            .show(ui, |ui| right(ui, state));
    }
    Panel::left("left")
        .resizable(false)
        .exact_size((size.x * 0.292).clamp(348.0, 440.0))
        .frame(frame(PANEL, Margin::ZERO))
        .show(ui, |ui| left(ui, state));

    let AppState { fight, panels, prompt, settings, requests, app_requests, .. } = state;
    let Panels { log, timeline, board, selection, controls, act, tab, .. } = panels;
    let has_timeline = fight.table.realtime && settings.timeline;
    let (least, share) = if has_timeline {
        (130.0, 0.22)
    } else if has_map {
        (130.0, 0.17)
    } else {
        (170.0, 0.36)
    };
    // The id changes with the window's height, and so does a size that the user dragged.
    Panel::bottom(Id::new(("log", has_timeline, has_map, size.y as u32)))
        .resizable(true)
        .default_size(size.y * share)
        .size_range(least..=(size.y * 0.65).max(least))
        .frame(frame(LOG_PANEL, ABOVE_CONSOLE))
        .show(ui, |ui| {
            console_panel::show(ui, fight, prompt, app_requests, |ui, _| log.show(ui, &fight.session, requests));
        });
    if has_timeline {
        let panel = Panel::bottom("timeline").resizable(false).exact_size((size.y * 0.17).clamp(110.0, 220.0));
        panel.frame(frame(LOG_PANEL, Margin::symmetric(16, 6))).show(ui, |ui| {
            timeline.show(ui, fight, selection.ids(), requests);
        });
    }
    CentralPanel::no_frame().show(ui, |ui| {
        board_panel::show(
            ui,
            canvas,
            fight,
            board,
            selection,
            controls,
            act,
            &mut settings.welcomed,
            (requests, app_requests),
        );
    });
    requests.extend(fifth::finished_notes(ui.ctx()));
    act.update(ui.ctx(), fight, selection, tab);
}

/// From the bottom up. The scoreboard has the room that is left.
fn left(ui: &mut Ui, state: &mut AppState) {
    let AppState { fight, panels, settings, requests, app_requests, .. } = state;
    add_buttons(ui, app_requests);
    panels.lab.forecast(ui, &fight.session, settings.forecast, panels.playback.playing);
    panels.turn_card.time_turn(ui.ctx(), settings.turn_timer.then_some(&fight.table));
    let wanted = turn_card::show(ui, fight, &mut panels.turn_card, requests, app_requests);
    let form_asks = panels.tab == Tab::Act && panels.act.asks_for_damage();
    let released = panels.offer_card.show(ui, fight, form_asks, requests);
    panels.act.wanted = wanted.or(released).or(panels.act.wanted);
    panels.scoreboard.show(ui, &fight.table, &mut panels.selection, requests);
}

fn add_buttons(ui: &mut Ui, app_requests: &mut Vec<AppRequest>) {
    let foot = Panel::bottom("add").resizable(false).show_separator_line(false);
    foot.frame(Frame::new().inner_margin(Margin { left: 12, right: 12, top: 8, bottom: 12 })).show(ui, |ui| {
        ui.columns_const(|[left, right]| {
            let button = |ui: &mut Ui, label, shortcut| {
                let button = Button::new(theme::muted(label)).min_size(vec2(ui.available_width(), 32.0));
                ui.add(button).on_hover_text(ui.ctx().format_shortcut(&shortcut)).clicked()
            };
            if button(left, "+ From the library…", shortcuts::LIBRARY) {
                app_requests.push(OpenDialog::LIBRARY.into());
            }
            if button(right, "+ New creature…", shortcuts::NEW_CREATURE) {
                app_requests.push(OpenDialog::NewCreature.into());
            }
        });
    });
}

fn right(ui: &mut Ui, state: &mut AppState) {
    let AppState { fight, panels, fonts, requests, app_requests, .. } = state;
    let Panels { tab, selection, selected, act, tuning, turn_card, .. } = panels;
    Frame::new().inner_margin(Margin { left: 16, right: 16, top: 8, bottom: 0 }).show(ui, |ui| {
        widgets::tabs(ui, tab, &[(Tab::Selected, "Selected"), (Tab::Act, "Act"), (Tab::Tuning, "Tuning")]);
    });
    fight.turn_to(selection.primary(), ui.ctx(), fonts);
    ScrollArea::vertical().id_salt(*tab as u8).auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(Margin { left: 16, right: 16, top: 0, bottom: 16 }).show(ui, |ui| match tab {
            Tab::Selected => {
                act.wanted =
                    act.wanted.or(selected::show(ui, fight, selection.ids(), selected, requests, app_requests));
            }
            Tab::Act => {
                if let Some(outcome) = act.show(ui, fight, selection, tab, requests) {
                    turn_card.wants_focus = outcome == Outcome::Done;
                }
            }
            Tab::Tuning => tuning.show(ui, fight, selection, requests, app_requests),
        });
    });
}
