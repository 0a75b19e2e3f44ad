//! The answer to the last command, between the log and the console.

use bevy_egui::egui::{
    Align2, Area, Button, Context, FontId, Frame, Id, Label, Margin, Rect, RichText, ScrollArea, Stroke, Ui,
    WidgetType, vec2,
};

use super::{
    theme::{self, CARD, DAMAGE, EDGE},
    widgets,
};
use crate::{session::Reply, view::Line};

pub struct Notice {
    /// What was typed.
    pub command: Option<String>,
    pub lines: Vec<Line>,
    pub is_problem: bool,
}

impl Notice {
    pub fn reply(command: Option<&str>, reply: &Reply) -> Option<Self> {
        let notice = || Self { command: command.map(String::from), lines: reply.lines.clone(), is_problem: false };
        (!reply.lines.is_empty()).then(notice)
    }

    pub fn news(text: &str) -> Self {
        Self { command: None, lines: text.lines().map(Line::from).collect(), is_problem: false }
    }

    pub fn problem(text: &str) -> Self {
        Self { is_problem: true, ..Self::news(text) }
    }
}

const MOST_LINES: usize = 400;

/// How tall it was in the last frame.
pub fn height(ctx: &Context) -> f32 {
    ctx.memory(|memory| memory.area_rect("reply")).map_or(0.0, |rect| rect.height())
}

/// It rises from the bottom of `over`, and past its top if it must. Gives false once it is closed.
pub fn show(ctx: &Context, notice: &Notice, over: Rect) -> bool {
    let area = Area::new(Id::new("reply")).pivot(Align2::LEFT_BOTTOM).fixed_pos(over.left_bottom()).fade_in(false);
    let max_height = (over.bottom() - 80.0).min(ctx.content_rect().height() * 0.55);
    let shown = area.show(ctx, |ui| {
        ui.set_width(over.width());
        card(ui, notice, max_height)
    });
    shown.inner
}

fn card(ui: &mut Ui, notice: &Notice, max_height: f32) -> bool {
    let (fill, edge) = if notice.is_problem { (theme::mix(CARD, DAMAGE, 0.1), DAMAGE) } else { (CARD, EDGE) };
    let frame = Frame::new().fill(fill).stroke(Stroke::new(1.0, edge)).corner_radius(theme::RADIUS);
    let shown = frame.inner_margin(Margin { left: 10, right: 28, top: 6, bottom: 6 }).show(ui, |ui| {
        let area =
            ScrollArea::vertical().id_salt(&notice.command).max_height(max_height).min_scrolled_height(max_height);
        area.auto_shrink([false, true]).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            // Replies line their columns up with spaces.
            let is_table = notice.lines.len() > 1;
            let font = if is_table { FontId::monospace(12.0) } else { theme::plain(13.5) };
            if let Some(command) = &notice.command {
                ui.add(Label::new(theme::muted(format!("› {command}")).font(FontId::monospace(12.0))).truncate());
            }
            for line in notice.lines.iter().take(MOST_LINES) {
                ui.add(Label::new(theme::line_job(line, &font)).selectable(true));
            }
            if notice.lines.len() > MOST_LINES {
                ui.label(RichText::new(format!("and {} more lines", notice.lines.len() - MOST_LINES)).small());
            }
        });
    });
    let corner = Rect::from_min_size(shown.response.rect.right_top() + vec2(-26.0, 3.0), vec2(24.0, 24.0));
    let close = ui.place(corner, Button::new(theme::muted("✕")).frame(false));
    widgets::name(&close, WidgetType::Button, "Close the reply");
    !close.clicked()
}
