//! The autopilot's best options for a monster whose turn it is, each taken with a key.

use bevy_egui::egui::{Button, Frame, Label, Margin, RichText, Ui, WidgetType, vec2};

use crate::{
    gui::{theme, widgets},
    session::{Request, Session, request::table::TableRequest},
};

/// In a window of this height the reasons are written out. Below it they get a line each, and below [`LOW`], where the
/// scoreboard needs the room, only the tooltip.
const TALL: f32 = 900.0;
const LOW: f32 = 680.0;

/// What it would do, and why.
#[derive(Default)]
pub struct Suggestions(Vec<(String, String)>);

impl Suggestions {
    pub fn of(session: &mut Session) -> Self {
        let is_a_monsters_turn = |fight: &crate::rules::access::Fight| {
            !fight.clock.is_realtime() && fight.holder().is_some_and(|who| !fight.identity(who).is_player())
        };
        Self(if session.ask(is_a_monsters_turn) { session.suggestions() } else { Vec::new() })
    }

    pub fn show(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        ui.scope(|ui| {
            (ui.spacing_mut().item_spacing.y, ui.spacing_mut().button_padding) = (2.0, vec2(8.0, 3.0));
            ui.spacing_mut().interact_size.y = 20.0;
            let height = ui.ctx().content_rect().height();
            for (index, ((deed, why), key)) in self.0.iter().zip(crate::gui::shortcuts::SUGGESTIONS).enumerate() {
                let is_tall = height >= TALL;
                let words = widgets::named(deed, &if is_tall { format!("\n{why}") } else { String::new() });
                let button = Button::new(words)
                    .shortcut_text(RichText::new(ui.ctx().format_shortcut(&key)).size(12.0))
                    .fill(theme::CARD);
                let button = ui.add(
                    if is_tall { button.wrap() } else { button.truncate() }.min_size(vec2(ui.available_width(), 0.0)),
                );
                if (LOW..TALL).contains(&height) {
                    let margin = Margin { left: 8, bottom: 2, ..Margin::ZERO };
                    Frame::new()
                        .inner_margin(margin)
                        .show(ui, |ui| ui.add(Label::new(theme::muted(why).size(12.0)).truncate()));
                }
                widgets::name(&button, WidgetType::Button, &format!("Suggestion {}: {deed}", index + 1));
                let is_pressed = ui.memory(|memory| memory.top_modal_layer().is_none())
                    && ui.input_mut(|input| input.consume_shortcut(&key));
                if button
                    .on_hover_text(format!("{deed}: {why}.\nThe autopilot then plays the rest of the turn."))
                    .clicked()
                    || is_pressed
                {
                    requests.push(Request::Table(TableRequest::TakeSuggestion(index)));
                }
            }
        });
    }
}
