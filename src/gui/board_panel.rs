//! The middle of the window: the board, and what lies over it.

use bevy_egui::egui::{Align, Id, Layout, Rect, Sense, Ui, UiBuilder, vec2};

use super::{
    arena::Controls,
    board::{BoardDisplay, BoardInput, Hints, Tools, canvas::Canvas},
    fifth::ActPanel,
    fight::Fight,
    help,
    request::AppRequest,
    selection::Selection,
    widgets,
};
use crate::{rules::arena::Rules, session::Request};

#[derive(Default)]
pub struct BoardPanel {
    pub display: BoardDisplay,
    input: BoardInput,
    tools: Tools,
    hints: Hints,
    /// Whether the right panel is folded away, to leave the room to a map.
    pub is_wide: bool,
}

/// The pointer goes to a fighter that is taken over, else to a shape that is being aimed, else to the tokens.
pub fn show(
    ui: &mut Ui,
    canvas: &mut Canvas,
    fight: &mut Fight,
    panel: &mut BoardPanel,
    selection: &mut Selection,
    controls: &mut Controls,
    act: &mut ActPanel,
    welcomed: &mut bool,
    (requests, app_requests): (&mut Vec<Request>, &mut Vec<AppRequest>),
) {
    let BoardPanel { display, input, tools, hints, is_wide } = panel;
    let rect = ui.max_rect();
    let response = ui.interact(rect, Id::new("board"), Sense::CLICK | Sense::DRAG);
    let overlay = |ui: &mut Ui, rect: Rect, layout| ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));

    let mut clear = rect;
    if !*welcomed {
        let place = Rect::from_center_size(rect.center(), vec2((rect.width() - 20.0).min(640.0), rect.height() - 20.0));
        let mut card = overlay(ui, place, Layout::top_down(Align::Min));
        *welcomed = !help::welcome(&mut card, &fight.table, fight.session.of_arena::<Rules>().preset, requests);
        clear.min.y = card.min_rect().bottom();
    }

    BoardInput::steer_camera(ui, &response, display);
    if controls.fighter().is_some() {
        controls.aim(&response, display);
    } else if !tools.act(ui, &response, display, fight, requests)
        && !act.on_board(ui, &response, &display.camera, fight, selection)
    {
        input.act(ui, &response, display, (&fight.table, &fight.board), selection, (requests, app_requests));
    }
    let mut words = overlay(ui, clear, Layout::default());
    words.set_clip_rect(clear);
    display.show(&words, canvas, &fight.board, &input.highlights(selection));
    input.paint(&words, canvas, display, (hints, fight, selection));
    tools.paint(&words, canvas, &display.camera, fight);
    if !fight.table.realtime {
        act.paint_template(ui, clear, &display.camera);
    }

    controls.show(&mut overlay(ui, rect.shrink(8.0), Layout::bottom_up(Align::Center)), canvas, display, fight);
    let mut bar = overlay(ui, clear.shrink(8.0), Layout::right_to_left(Align::Min));
    (bar.spacing_mut().button_padding, bar.spacing_mut().item_spacing.x) = (vec2(8.0, 4.0), 4.0);
    if controls.fighter().is_none() {
        tools.bar(&mut bar, fight, requests, app_requests);
    }
    if fight.table.realtime {
        let mut bar = overlay(ui, clear.shrink(8.0), Layout::left_to_right(Align::Min));
        (bar.spacing_mut().button_padding, bar.spacing_mut().item_spacing.x) = (vec2(8.0, 4.0), 4.0);
        let start = fight.session.timeline().span().map(|(first, _)| first).filter(|first| *first < fight.table.time);
        let restart = bar.add_enabled(start.is_some(), widgets::small_button("Restart"));
        requests.extend(
            start
                .filter(|_| restart.on_hover_text("Back to the start, with the numbers as they are tuned").clicked())
                .map(Request::Rewind),
        );
        if *is_wide && bar.add(widgets::small_button("Tuning")).clicked() {
            app_requests.push(AppRequest::OpenTuning);
        }
    }
    let below = clear.shrink(8.0).translate(vec2(0.0, 30.0));
    if display.steered && overlay(ui, below, Layout::top_down(Align::Max)).button("Show everyone").clicked() {
        display.fit();
    }
}
