//! Editing an earlier step: what would differ is shown before anything does.

use bevy_egui::egui::{Button, Context, Key, Label, RichText, ScrollArea, WidgetType, text::LayoutJob};

use super::{fight::Fight, reply::Notice, theme, widgets};
use crate::{
    console::{amend_step, line_of_step},
    session::{Refusal, Reply},
};

pub struct Mend {
    step: u64,
    /// The step as a command. Emptied, the step is dropped.
    line: String,
    /// What would differ, for the line that it was worked out for.
    preview: Option<(String, Result<Reply, Refusal>)>,
}

impl Mend {
    pub fn new(fight: &mut Fight, step: u64) -> Self {
        fight.end_play();
        Self { step, line: line_of_step(&mut fight.session, step).unwrap_or_default(), preview: None }
    }

    /// Gives false once it is closed.
    pub fn show(&mut self, ctx: &Context, fight: &mut Fight) -> bool {
        widgets::dialog(ctx, "Mend an earlier step", 560.0, |ui| {
            ui.label(theme::muted("What followed is played again with the dice that it had."));
            let field = widgets::text_box(&mut self.line, "Empty, the step is dropped");
            let field = ui.add_sized([ui.available_width(), 28.0], field);
            widgets::name(&field, WidgetType::TextEdit, "The step");
            widgets::focus_first(ui, &field);
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));

            self.preview.take_if(|(line, _)| *line != self.line);
            let (_, preview) = self.preview.get_or_insert_with(|| {
                (self.line.clone(), amend_step(&mut fight.session, self.step, &self.line, true))
            });
            ScrollArea::vertical().max_height(220.0).min_scrolled_height(120.0).show(ui, |ui| match preview {
                Ok(reply) => reply.lines.iter().for_each(|line| {
                    let mut job = LayoutJob::default();
                    theme::append_line(&mut job, line, &theme::plain(theme::BODY_SIZE));
                    ui.add(Label::new(job).wrap());
                }),
                Err(refusal) => drop(ui.label(RichText::new(refusal.to_string()).color(theme::DAMAGE))),
            });

            let (verb, is_sound) = (if self.line.trim().is_empty() { "Drop it" } else { "Amend" }, preview.is_ok());
            ui.horizontal(|ui| {
                if ui.add_enabled(is_sound, Button::new(verb)).clicked() || (is_entered && is_sound) {
                    fight.notice = match amend_step(&mut fight.session, self.step, &self.line, false) {
                        Ok(reply) => Notice::reply(None, &reply),
                        Err(refusal) => Some(Notice::problem(&refusal.to_string())),
                    };
                    ui.close();
                }
                if !self.line.is_empty() && ui.button("See it dropped").clicked() {
                    self.line.clear();
                }
            });
        })
    }
}
