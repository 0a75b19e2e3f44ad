//! Lays the panels out, and hands each its view.

use bevy_egui::egui::{
    Align, Button, CentralPanel, Color32, Context, Frame, Id, Layout, Margin, Panel, Rect, ScrollArea, Sense, Ui,
    UiBuilder, Vec2, vec2,
};

use super::{
    board::{Hands, canvas::Canvas},
    campaign, fifth,
    files::{self, Purpose},
    help, keys, lab, reply, selected,
    state::{AppState, Dialog, Panels, Tab},
    theme::{self, LOG_PANEL, PANEL},
    top_bar, widgets,
};
use crate::console;

/// One frame of the whole window.
pub fn show(ui: &mut Ui, desk: &mut AppState, canvas: &mut Canvas) {
    let ctx = ui.ctx().clone();
    canvas.begin(&ctx);
    keys::handle(&ctx, desk);
    campaign::take_dropped(&ctx, desk);
    desk.begin_frame(&ctx);

    let size = ui.max_rect().size();
    Panel::top("top")
        .exact_size(50.0)
        .frame(frame(PANEL, Margin::symmetric(16, 0)))
        .show(ui, |ui| top_bar::show(ui, desk));
    if desk.panels.lab.is_open {
        lab_panels(ui, desk);
    } else {
        fight_panels(ui, desk, canvas, size);
    }
    dialogs(&ctx, desk);
    desk.end_frame(&ctx);
}

fn frame(fill: Color32, margin: Margin) -> Frame {
    Frame::new().fill(fill).inner_margin(margin)
}

fn lab_panels(ui: &mut Ui, desk: &mut AppState) {
    let form = Panel::left("lab form").resizable(false).exact_size(300.0);
    form.frame(frame(PANEL, Margin::ZERO)).show(ui, |ui| desk.panels.lab.controls(ui, &desk.fight));
    CentralPanel::default().frame(frame(LOG_PANEL, Margin { left: 16, right: 16, top: 8, bottom: 12 })).show(
        ui,
        |ui| {
            over_console(ui, desk, lab::page);
        },
    );
}

fn fight_panels(ui: &mut Ui, desk: &mut AppState, canvas: &mut Canvas, size: Vec2) {
    // The sheet comes first, so that a draft in it is committed before a click selects someone else.
    Panel::right("right")
        .resizable(false)
        .exact_size((size.x * 0.225).clamp(276.0, 380.0))
        .frame(frame(PANEL, Margin::ZERO))
        .show(ui, |ui| right(ui, desk));
    Panel::left("left")
        .resizable(false)
        .exact_size((size.x * 0.292).clamp(348.0, 440.0))
        .frame(frame(PANEL, Margin::ZERO))
        .show(ui, |ui| left(ui, desk));

    let has_timeline = desk.fight.table.realtime && desk.settings.timeline;
    let (least, share) = if has_timeline { (130.0, 0.22) } else { (170.0, 0.36) };
    // The id changes with the window's height, and so does a size that the user dragged.
    Panel::bottom(Id::new(("log", has_timeline, size.y as u32)))
        .resizable(true)
        .default_size(size.y * share)
        .size_range(least..=(size.y * 0.65).max(least))
        .frame(frame(LOG_PANEL, Margin { left: 16, right: 16, top: 8, bottom: 12 }))
        .show(ui, |ui| {
            over_console(ui, desk, |ui, desk| desk.panels.log.show(ui, &desk.fight.session, &mut desk.requests))
        });
    if has_timeline {
        let panel = Panel::bottom("timeline").resizable(false).exact_size((size.y * 0.17).clamp(110.0, 220.0));
        panel.frame(frame(LOG_PANEL, Margin::symmetric(16, 6))).show(ui, |ui| {
            desk.panels.timeline.show(ui, &desk.fight, desk.panels.selection.ids(), &mut desk.requests);
        });
    }
    CentralPanel::no_frame().show(ui, |ui| board(ui, desk, canvas));
    fifth::follow(ui.ctx(), desk);
}

fn left(ui: &mut Ui, desk: &mut AppState) {
    let foot = Panel::bottom("add").resizable(false).show_separator_line(false);
    foot.frame(Frame::new().inner_margin(Margin { left: 12, right: 12, top: 8, bottom: 12 })).show(ui, |ui| {
        ui.columns_const(|[left, right]| {
            let button = |ui: &mut Ui, label, shortcut| {
                let button = Button::new(theme::muted(label)).min_size(vec2(ui.available_width(), 32.0));
                ui.add(button).on_hover_text(ui.ctx().format_shortcut(&shortcut)).clicked()
            };
            if button(left, "+ From the library…", campaign::LIBRARY) {
                campaign::open_library(desk);
            }
            if button(right, "+ New creature…", keys::NEW_CREATURE) {
                desk.dialog = Some(Dialog::NewCreature(Box::default()));
            }
        });
    });
    lab::forecast_panel(ui, desk);
    fifth::turn_card(ui, desk);
    desk.panels.scoreboard.show(ui, &desk.fight.table, &mut desk.panels.selection, &mut desk.requests);
}

fn right(ui: &mut Ui, desk: &mut AppState) {
    Frame::new().inner_margin(Margin { left: 16, right: 16, top: 8, bottom: 0 }).show(ui, |ui| {
        widgets::tabs(
            ui,
            &mut desk.panels.tab,
            &[(Tab::Selected, "Selected"), (Tab::Act, "Act"), (Tab::Tuning, "Tuning")],
        );
    });
    desk.fight.turn_to(desk.panels.selection.primary(), ui.ctx(), &mut desk.fonts);
    ScrollArea::vertical().id_salt(desk.panels.tab as u8).auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(Margin { left: 16, right: 16, top: 0, bottom: 16 }).show(ui, |ui| {
            match desk.panels.tab {
                Tab::Selected => selected::show(ui, &desk.fight, &mut desk.panels, &mut desk.requests),
                Tab::Act => fifth::act(ui, desk),
                Tab::Tuning => {
                    if desk.panels.tuning.show(ui, &desk.fight, &mut desk.panels.selection, &mut desk.requests) {
                        desk.picker.ask(ui.ctx(), Purpose::SaveOverlay, desk.fight.title());
                    }
                }
            }
        });
    });
}

fn over_console(ui: &mut Ui, desk: &mut AppState, contents: fn(&mut Ui, &mut AppState)) {
    let foot = Panel::bottom("console panel").resizable(false).show_separator_line(false);
    foot.frame(Frame::new().inner_margin(Margin { top: 6, ..Margin::ZERO })).show(ui, |ui| {
        let session = &desk.fight.session;
        if let Some(line) = desk.prompt.show(ui, &|line| console::complete(session, line)) {
            desk.run(&line);
            ui.ctx().request_repaint();
        }
    });
    let above_console = ui.available_rect_before_wrap();
    // A short reply pushes the log up, so that its last lines stay in view.
    let free = above_console.height() - reply::height(ui.ctx()) - 4.0;
    let is_pushed = desk.fight.notice.is_some() && free > 70.0;
    let log = if is_pushed { above_console.with_max_y(above_console.top() + free) } else { above_console };
    ui.expand_to_include_rect(above_console);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(log));
    contents(ui, desk);
    if let Some(notice) = &desk.fight.notice
        && !reply::show(ui.ctx(), notice, above_console)
    {
        desk.fight.notice = None;
    }
}

fn board(ui: &mut Ui, desk: &mut AppState, canvas: &mut Canvas) {
    let AppState {
        fight,
        panels: Panels { stage, hands, selection, controls, fifth: table, .. },
        requests,
        settings,
        ..
    } = desk;
    let rect = ui.max_rect();
    let response = ui.interact(rect, Id::new("board"), Sense::CLICK | Sense::DRAG);
    let overlay = |ui: &mut Ui, rect: Rect, layout| ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));

    let mut clear = rect;
    if !settings.welcomed {
        let place = Rect::from_center_size(rect.center(), vec2((rect.width() - 20.0).min(640.0), rect.height() - 20.0));
        let mut card = overlay(ui, place, Layout::top_down(Align::Min));
        settings.welcomed = !help::welcome(&mut card, &fight.table);
        clear.min.y = card.min_rect().bottom();
    }

    Hands::steer_camera(ui, &response, stage);
    if controls.fighter().is_some() {
        controls.aim(&response, stage);
    } else if !fifth::on_board(ui, &response, &stage.camera, table, fight, selection) {
        hands.act(ui, &response, stage, (&fight.table, &fight.board), selection, requests);
    }
    let mut words = overlay(ui, clear, Layout::default());
    words.set_clip_rect(clear);
    stage.show(&words, canvas, &fight.board, &hands.highlights(selection));
    hands.paint(&words, canvas, stage);
    if !fight.table.realtime {
        fifth::paint_template(ui, clear, &stage.camera, table);
    }

    controls.show(&mut overlay(ui, rect.shrink(8.0), Layout::bottom_up(Align::Center)), canvas, stage, fight);
    if stage.steered && overlay(ui, clear.shrink(8.0), Layout::top_down(Align::Max)).button("Show everyone").clicked() {
        stage.fit();
    }
}

fn dialogs(ctx: &Context, desk: &mut AppState) {
    files::poll(ctx, desk);
    let Some(mut dialog) = desk.dialog.take() else { return };
    let is_open = match &mut dialog {
        Dialog::Shortcuts => help::shortcuts(ctx),
        Dialog::Page(page) => page.show(ctx, desk),
        Dialog::NewCreature(form) => form.show(ctx, &mut desk.fight),
    };
    if is_open {
        desk.dialog.get_or_insert(dialog);
    }
}
