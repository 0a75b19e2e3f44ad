//! The row of a taken-over fighter's actions, with their keys and cooldowns.

use bevy_egui::egui::{Align2, Rect, Response, Sense, Stroke, StrokeKind, TextFormat, Ui, pos2, vec2};

use super::bindings::{Bindings, Control, SLOTS};
use crate::{
    gui::{
        theme::{self, CARD, MUTED, TEXT, TURN},
        widgets,
    },
    units::{Id, Ticks, known},
    view::{ActionLine, Sheet},
};

pub const DODGE: Id = known!("dodge");

pub fn slots(sheet: &Sheet) -> impl Iterator<Item = &ActionLine> {
    let all = sheet.actions.iter().filter(|action| action.def.is_playable() && !action.def.has_tag(DODGE));
    // The left button uses the first, so that is the quickest attack.
    let mut all: Vec<_> = all.collect();
    all.sort_by_key(|action| {
        (!action.def.needs.target_flags.is_empty(), !action.def.deals_damage(), action.def.prepare)
    });
    all.into_iter().take(SLOTS)
}

/// Gives the one that was clicked.
pub fn show(ui: &mut Ui, sheet: &Sheet, keys: &Bindings) -> Option<Control> {
    let dodge = sheet.actions.iter().find(|action| action.def.has_tag(DODGE));
    let numbered = slots(sheet).enumerate().map(|(index, action)| (Control::Slot(index), Some(action)));
    let all: Vec<_> = numbered.chain([(Control::Dodge, dodge)]).collect();
    let step = (ui.available_width() / all.len() as f32).min(104.0);
    let (_, bar) = ui.allocate_space(vec2(step * all.len() as f32, 44.0));
    all.into_iter().enumerate().fold(None, |clicked, (index, (control, action))| {
        let rect =
            Rect::from_min_size(pos2(bar.left() + step * index as f32, bar.top()), vec2(step - 5.0, bar.height()));
        slot(ui, rect, keys.name(control), action, sheet.is_free).clicked().then_some(control).or(clicked)
    })
}

fn slot(ui: &Ui, rect: Rect, key: &str, action: Option<&ActionLine>, is_free: bool) -> Response {
    let name = action.map_or("Dodge".into(), |action| action.def.title());
    let cooldown = action.map_or(Ticks::ZERO, |action| action.cooldown);
    let is_ready =
        is_free && cooldown.is_zero() && action.is_none_or(|action| action.is_affordable && !action.is_inhibited);
    let edge = Stroke::new(1.0, if is_ready { TURN } else { theme::RAISED });
    let painter = ui.painter();
    painter.rect(rect, theme::RADIUS, CARD, edge, StrokeKind::Inside);
    if let Some(action) = action.filter(|_| !cooldown.is_zero()) {
        let left = (cooldown.0 as f32 / action.def.cooldown.0.max(1) as f32).min(1.0);
        painter.rect_filled(rect.with_max_x(rect.left() + rect.width() * left), theme::RADIUS, theme::RAISED);
        let seconds = format!("{:.1} s", cooldown.as_secs_f64());
        painter.text(rect.right_top() + vec2(-7.0, 5.0), Align2::RIGHT_TOP, seconds, theme::plain(11.0), TEXT);
    }
    painter.text(
        rect.left_top() + vec2(7.0, 5.0),
        Align2::LEFT_TOP,
        key,
        theme::bold(11.0),
        if is_ready { TURN } else { MUTED },
    );
    let format = TextFormat::simple(theme::plain(13.0), if is_ready { TEXT } else { MUTED });
    painter.galley(rect.left_top() + vec2(7.0, 22.0), widgets::cut_to(ui, &name, format, rect.width() - 12.0), TEXT);
    let response = ui.interact(rect, ui.id().with(&name), Sense::CLICK);
    match action {
        Some(action) => response.on_hover_text(&action.detail),
        None => response,
    }
}
