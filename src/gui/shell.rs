//! Lays the panels out, and hands each its view and its state.

use bevy_egui::egui::{
    Align, Button, CentralPanel, Color32, Frame, Id, Layout, Margin, Panel, ScrollArea, Ui, Vec2, vec2,
};

use super::{
    board::canvas::Canvas,
    board_panel, campaign, console_panel,
    fifth::{self, Outcome, turn_card},
    fight::Fight,
    files, keys,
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
    let AppState { fight, panels: Panels { lab, .. }, prompt, requests, app_requests, .. } = state;
    let form = Panel::left("lab form").resizable(false).exact_size(300.0);
    form.frame(frame(PANEL, Margin::ZERO)).show(ui, |ui| lab.controls(ui, fight));
    CentralPanel::default().frame(frame(LOG_PANEL, ABOVE_CONSOLE)).show(ui, |ui| {
        console_panel::show(ui, fight, prompt, app_requests, |ui, app_requests| {
            lab.page(ui, fight, requests, app_requests)
        });
    });
}

fn fight_panels(ui: &mut Ui, state: &mut AppState, canvas: &mut Canvas, size: Vec2) {
    // The sheet comes first, so that a draft in it is committed before a click selects someone else.
    let (has_map, is_realtime) = (state.fight.board.scenery.bounds.is_some(), state.fight.table.realtime);
    // The board must not change its size under a drag.
    if !ui.input(|input| input.pointer.any_down()) {
        let Panels { board, tab, selection, controls, .. } = &mut state.panels;
        let is_idle = selection.ids().is_empty() || controls.fighter().is_some();
        board.is_wide = (has_map || is_realtime) && *tab == Tab::Selected && is_idle;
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
        .exact_size(if is_realtime { 336.0 } else { (size.x * 0.292).clamp(348.0, 440.0) })
        .frame(frame(PANEL, Margin::ZERO))
        .show(ui, |ui| left(ui, state));

    let AppState { fight, panels, prompt, settings, requests, app_requests, .. } = state;
    let Panels { log, timeline, frames, board, selection, controls, act, tab, .. } = panels;
    let has_timeline = fight.table.realtime && settings.timeline;
    let (least, share) = if has_timeline {
        (110.0, 0.15)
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
        let panel = Panel::bottom("timeline").resizable(false).exact_size((size.y * 0.14).clamp(110.0, 220.0));
        panel.frame(frame(LOG_PANEL, Margin::symmetric(16, 6))).show(ui, |ui| {
            if frames.wants_room(ui.input(|input| input.pointer.any_down() || input.pointer.any_released())) {
                let strip = Panel::right("frames")
                    .resizable(false)
                    .exact_size(ui.available_width() * 0.42)
                    .show_separator_line(false);
                strip
                    .frame(Frame::new().inner_margin(Margin { left: 12, ..Margin::ZERO }))
                    .show(ui, |ui| frames.show(ui, fight));
            }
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
    // With nobody selected, the sheet is that of whoever has the turn.
    if settings.follow_turn && act.has_turn_passed(fight) {
        selection.set([]);
    }
    act.update(ui.ctx(), fight, selection, tab);
    selection.gathers = *tab == Tab::Act && act.takes_several();
}

/// From the bottom up. The scoreboard has the room that is left.
fn left(ui: &mut Ui, state: &mut AppState) {
    let AppState { fight, panels, settings, requests, app_requests, .. } = state;
    add_buttons(ui, app_requests);
    if !fight.table.realtime {
        difficulty_line(ui, fight, &mut settings.forecast, app_requests);
    }
    panels.lab.forecast(ui, &fight.session, settings.forecast, panels.playback.playing);
    panels.turn_card.time_turn(ui.ctx(), settings.turn_timer.then_some(&fight.table));
    let wanted = turn_card::show(ui, fight, &mut panels.turn_card, requests, app_requests);
    let form_asks = panels.tab == Tab::Act && panels.act.asks_for_damage();
    let released = panels.offer_card.show(ui, fight, form_asks, requests);
    panels.act.wanted = wanted.or(released).or(panels.act.wanted);
    panels.scoreboard.show(ui, &fight.table, &mut panels.selection, requests);
}

fn difficulty_line(ui: &mut Ui, fight: &Fight, has_forecast: &mut bool, app_requests: &mut Vec<AppRequest>) {
    let foot = Panel::bottom("difficulty").resizable(false).show_separator_line(false);
    foot.frame(Frame::new().inner_margin(Margin { left: 12, right: 12, top: 6, bottom: 0 })).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 20.0;
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = vec2(8.0, 2.0);
            fight.rating.iter().for_each(|rating| campaign::rating_chip(ui, "By XP: ", rating));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.add(widgets::small_button("Balance…")).clicked() {
                    app_requests.push(OpenDialog::Difficulty.into());
                }
                *has_forecast ^= ui.add(widgets::small_button("Forecast").selected(*has_forecast)).clicked();
            });
        });
    });
}

fn add_buttons(ui: &mut Ui, app_requests: &mut Vec<AppRequest>) {
    let foot = Panel::bottom("add").resizable(false).show_separator_line(false);
    foot.frame(Frame::new().inner_margin(Margin { left: 12, right: 12, top: 8, bottom: 12 })).show(ui, |ui| {
        let is_narrow = ui.available_width() < 320.0;
        ui.columns_const(|[left, right]| {
            let button = |ui: &mut Ui, label, shortcut| {
                let button = Button::new(theme::muted(label)).min_size(vec2(ui.available_width(), 32.0));
                ui.add(button).on_hover_text(ui.ctx().format_shortcut(&shortcut)).clicked()
            };
            if button(left, if is_narrow { "+ Library…" } else { "+ From the library…" }, shortcuts::LIBRARY) {
                app_requests.push(OpenDialog::LIBRARY.into());
            }
            if button(right, "+ New creature…", shortcuts::NEW_CREATURE) {
                app_requests.push(OpenDialog::NewCreature.into());
            }
        });
    });
}

fn right(ui: &mut Ui, state: &mut AppState) {
    let AppState { fight, panels, fonts, settings, requests, app_requests, .. } = state;
    let Panels { tab, selection, selected, act, tuning, turn_card, controls, .. } = panels;
    Frame::new().inner_margin(Margin { left: 16, right: 16, top: 8, bottom: 0 }).show(ui, |ui| {
        widgets::tabs(ui, tab, &[(Tab::Selected, "Selected"), (Tab::Act, "Act"), (Tab::Tuning, "Tuning")]);
    });
    let on_turn = fight.table.turn.filter(|_| settings.follow_turn && *tab == Tab::Selected && !fight.table.realtime);
    let shown = if selection.ids().is_empty() { on_turn.as_slice() } else { selection.ids() }.to_vec();
    fight.turn_to(shown.last().copied(), ui.ctx(), fonts);
    if *tab == Tab::Selected {
        let head = Frame::new().inner_margin(Margin { left: 16, right: 16, top: 0, bottom: 0 });
        head.show(ui, |ui| selected::heading(ui, fight, &shown, app_requests));
    }
    ScrollArea::vertical().id_salt(*tab as u8).auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(Margin { left: 16, right: 16, top: 0, bottom: 16 }).show(ui, |ui| match tab {
            Tab::Selected => {
                let wanted = selected::show(ui, fight, &shown, selected, requests, app_requests);
                // A button on the sheet is about that creature, even if it is shown only because it has the turn.
                if wanted.is_some_and(|choice| !matches!(choice, fifth::Choice::Action(..) | fifth::Choice::AreaDamage))
                {
                    selection.set(shown.iter().copied());
                }
                act.wanted = act.wanted.or(wanted);
            }
            Tab::Act => {
                if let Some(outcome) = act.show(ui, fight, selection, tab, requests) {
                    turn_card.wants_focus = outcome == Outcome::Done;
                }
            }
            Tab::Tuning => tuning.show(ui, fight, selection, controls, requests, app_requests),
        });
    });
}
