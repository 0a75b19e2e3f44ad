//! The autopilot's best options for a monster whose turn it is, each taken with a key.

use bevy_egui::egui::{Button, RichText, Ui, WidgetType, vec2};

use crate::{
    gui::{theme, widgets},
    session::{Request, Session, request::table::TableRequest},
};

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
            // In a low window the scoreboard needs the room, and the reasons are left to the tooltip.
            let has_room = ui.ctx().content_rect().height() >= 760.0;
            for (index, ((deed, why), key)) in self.0.iter().zip(crate::gui::shortcuts::SUGGESTIONS).enumerate() {
                let words = widgets::named(deed, &if has_room { format!("\n{why}") } else { String::new() });
                let button = Button::new(words)
                    .shortcut_text(RichText::new(ui.ctx().format_shortcut(&key)).size(12.0))
                    .fill(theme::CARD);
                let button = ui.add(
                    if has_room { button.wrap() } else { button.truncate() }.min_size(vec2(ui.available_width(), 0.0)),
                );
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
