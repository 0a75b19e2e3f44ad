//! One row of the scoreboard: initiative, name, AC, hit points and what the creature is under.

use bevy_egui::egui::{
    Align, Button, Color32, Frame, Id, Layout, Margin, Rect, Response, Sense, Shape, Stroke, TextFormat, Ui, UiBuilder,
    WidgetInfo, WidgetType, pos2, vec2,
};

use super::{
    theme::{self, CARD, DAMAGE, EFFECT, HEALTH, MUTED, PANEL, TEMP_HP, TEXT, TURN},
    widgets::{self, Draft},
};
use crate::{
    rules::creature::Life,
    session::{Path, Request},
    view::{ChipKind, Gauge, Row},
};

/// The height of a row with a health bar and no chips.
pub const HEIGHT: f32 = 54.0;
/// Left of this are the turn's marker and the initiative.
const INDENT: f32 = 48.0;
/// A narrower row has its AC under the initiative, to leave room for the name.
const WIDE: f32 = 370.0;

#[derive(Clone, Copy, Default)]
pub struct Emphasis {
    pub has_turn: bool,
    pub selected: bool,
    /// Initiative means nothing on the real-time clock, and is left out.
    pub realtime: bool,
    pub asks_initiative: bool,
}

/// The response is that of the card as a whole.
pub fn show(ui: &mut Ui, row: &Row, emphasis: Emphasis, requests: &mut Vec<Request>) -> Response {
    let card = UiBuilder::new().id(Id::new(("row", row.id))).sense(Sense::CLICK);
    let shown = ui.scope_builder(card, |ui| {
        let (fill, edge) = match emphasis {
            Emphasis { has_turn: true, selected, .. } => {
                (theme::mix(PANEL, TURN, 0.09), if selected { TEXT } else { TURN })
            }
            Emphasis { selected: true, .. } => (CARD, TEXT),
            _ if ui.response().hovered() => (CARD, theme::RAISED),
            _ => (CARD, Color32::TRANSPARENT),
        };
        let frame = Frame::new().fill(fill).stroke(Stroke::new(1.0, edge)).corner_radius(8);
        let (top, bottom) = if row.life == Life::Dead { (0, 0) } else { (7, 9) };
        frame.inner_margin(Margin { left: 3, right: 9, top, bottom }).show(ui, |ui| {
            if row.life == Life::Dead {
                ui.multiply_opacity(0.45);
            }
            contents(ui, row, emphasis, fill, requests);
        });
    });
    shown
        .response
        .widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, true, emphasis.selected, &row.name));
    shown.response
}

/// The one line that stands for a mob. Gives true when it is to open or close.
pub fn mob(ui: &mut Ui, name: &str, members: &[Row], is_open: bool) -> bool {
    let standing = members.iter().filter(|row| row.life == Life::Alive).count();
    let arrow = if is_open { "▾" } else { "▸" };
    let initiative = members.first().and_then(|row| row.initiative).unwrap_or_default();
    let text = theme::strong(format!("{arrow} {initiative}   {name} × {} · {standing} standing", members.len()));
    let button = Button::new(text).fill(CARD).truncate().right_text("");
    ui.add_sized([ui.available_width(), 28.0], button).clicked()
}

fn contents(ui: &mut Ui, row: &Row, emphasis: Emphasis, fill: Color32, requests: &mut Vec<Request>) {
    let set = |field: &str, text: String| {
        Request::Set(Path::Creatures(vec![row.id], field.into()), if text.is_empty() { "none".into() } else { text })
    };
    let is_wide = ui.available_width() >= WIDE;
    let (_, line) = ui.allocate_space(vec2(ui.available_width(), 24.0));
    let part = |ui: &mut Ui, rect: Rect, layout| ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    let middle = line.center().y;

    if emphasis.has_turn {
        let x = line.left() + 3.0;
        let corners = vec![pos2(x, middle - 5.0), pos2(x + 8.0, middle), pos2(x, middle + 5.0)];
        ui.painter().add(Shape::convex_polygon(corners, TURN, Stroke::NONE));
    }
    let controls_left = line.right() - 146.0;
    let mut cell = part(ui, line.with_min_x(line.left() + 12.0), Layout::left_to_right(Align::Center));
    if row.in_combat && !emphasis.realtime {
        let initiative = row.initiative.map_or(String::new(), |value| value.to_string());
        let draft = Draft {
            font: theme::bold(16.0),
            fill,
            hint: "init",
            takes_focus: emphasis.asks_initiative,
            ..Draft::new("Initiative", &initiative, 30.0)
        };
        requests.extend(draft.show(&mut cell).map(|text| match text.parse() {
            Ok(value) => Request::SetInitiative(row.id, value),
            Err(_) => set("initiative", text),
        }));
    } else if !row.in_combat && row.life != Life::Dead {
        requests.extend(join_button(&mut cell, row));
    }

    let mut name_right = controls_left - 6.0;
    if let Some(number) = row.ac.as_ref().filter(|_| row.life != Life::Dead) {
        let colour = if number.is_modified() { theme::EFFECT } else { MUTED };
        let ac = ui.painter().layout_no_wrap(format!("AC {}", number.value), theme::plain(11.5), colour);
        let centre = if emphasis.realtime && row.in_combat {
            pos2(line.left() + 24.0, middle)
        } else if is_wide {
            name_right -= ac.size().x + 6.0;
            pos2(controls_left - 6.0 - ac.size().x / 2.0, middle)
        } else {
            pos2(line.left() + 24.0, line.bottom() + 9.0)
        };
        let place = Rect::from_center_size(centre, ac.size());
        widgets::explain(ui.interact(place, Id::new(("ac", row.id)), Sense::hover()), number);
        ui.painter().galley(place.min, ac, colour);
    }
    ui.painter().circle_filled(pos2(line.left() + INDENT + 4.5, middle), 4.5, theme::side_colour(row.side));
    let strikethrough = if row.life == Life::Dead { Stroke::new(1.5, TEXT) } else { Stroke::NONE };
    let name_left = line.left() + INDENT + 15.0;
    let format = TextFormat { strikethrough, ..TextFormat::simple(theme::bold(15.0), TEXT) };
    let name = widgets::name_cut_to(ui, &row.name, format, name_right - name_left);
    ui.painter().galley(pos2(name_left, middle - name.size().y / 2.0), name, TEXT);

    let mut cell = part(ui, line.with_min_x(controls_left), Layout::left_to_right(Align::Center));
    hit_points(&mut cell, row, set, requests);

    let below = Frame::new().inner_margin(Margin { left: INDENT as i8, ..Margin::ZERO });
    if row.life != Life::Dead && (row.health.is_some() || !row.chips.is_empty()) {
        below.show(ui, |ui| state(ui, row));
    }
}

fn join_button(ui: &mut Ui, row: &Row) -> Option<Request> {
    ui.spacing_mut().button_padding = vec2(3.0, 2.0);
    let join = ui.add(Button::new(theme::muted("Join").size(11.5))).on_hover_text("Add to the fight");
    join.clicked().then(|| super::menu::enlist(vec![row.id]))
}

/// `− current / max +`. Both boxes are always there; the buttons only come with a maximum.
fn hit_points(ui: &mut Ui, row: &Row, set: impl Fn(&str, String) -> Request, requests: &mut Vec<Request>) {
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().button_padding = vec2(0.0, 0.0);
    let step = |ui: &mut Ui, sign: &str, label: &str, delta| {
        let Some(health) = row.health else {
            ui.add_space(28.0);
            return None;
        };
        let button = ui.add(Button::new(theme::strong(sign)).min_size(vec2(24.0, 24.0)));
        widgets::name(&button, WidgetType::Button, label);
        (button.clicked() && (0..=health.max).contains(&(health.now + delta)))
            .then_some(Request::AdjustHp(row.id, delta))
    };
    let text = |part: fn(Gauge) -> i64| row.health.map_or(String::new(), |health| part(health).to_string());
    let (now, max) = (text(|health| health.now), text(|health| health.max));
    let size = |text: &str, usual: f32| usual.min(52.0 / text.len().max(1) as f32).max(9.0);

    let minus = step(ui, "−", "Lose 1 HP", -1);
    let current = Draft { font: theme::bold(size(&now, 14.0)), ..Draft::new("Current HP", &now, 38.0) };
    let typed = ui.add_enabled_ui(row.health.is_some(), |ui| current.show(ui)).inner;
    requests.extend(typed.filter(|text| !text.is_empty()).map(|text| set("hp", text)));
    ui.add_sized([6.0, 24.0], bevy_egui::egui::Label::new(theme::muted("/")));
    let font = theme::plain(size(&max, 13.0));
    let maximum = Draft { font, colour: MUTED, hint: "max", ..Draft::new("Max HP", &max, 38.0) };
    requests.extend(maximum.show(ui).map(|text| set("max_hp", text)));
    requests.extend(minus.into_iter().chain(step(ui, "+", "Gain 1 HP", 1)));
}

fn state(ui: &mut Ui, row: &Row) {
    if let Some(health) = row.health {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 6.0));
        let whole = health.max.max(health.now + row.temp_hp).max(1) as f32;
        widgets::bar(ui.painter(), rect, &[(health.now as f32 / whole, HEALTH), (row.temp_hp as f32 / whole, TEMP_HP)]);
    }
    if !row.chips.is_empty() {
        widgets::chips(ui, &row.chips, chip_colour);
    }
}

pub fn chip_colour(kind: ChipKind) -> Color32 {
    match kind {
        ChipKind::Effect => EFFECT,
        ChipKind::TempHp => TEMP_HP,
        ChipKind::Danger => DAMAGE,
        ChipKind::Note => MUTED,
    }
}
