//! The console's line, with completion and recall.

use bevy_egui::egui::{
    self, Align2, Area, Button, Event, EventFilter, FontId, Frame, Id, Key, Margin, Modifiers, Order, Rect, Stroke,
    TextEdit, TextFormat, Ui, WidgetType, text::LayoutJob, vec2,
};

use super::{
    theme::{self, EDGE, GROUND, MUTED, PARTY, TEXT},
    widgets,
};
use crate::console::Completion;

/// The candidates that are shown at a time.
const SHOWN: usize = 7;

pub fn field_id() -> Id {
    Id::new("console")
}

#[derive(Default)]
pub struct Prompt {
    pub text: String,
    past: Vec<String>,
    /// The place in `past` that Up has reached, and what was typed before that.
    recalled: Option<(usize, String)>,
    /// What the text before the caret might become.
    completion: Option<(String, Completion)>,
    /// The candidate that the arrows have reached.
    picked: Option<usize>,
    listing: bool,
}

impl Prompt {
    /// Gives a line when it is entered.
    pub fn show(&mut self, ui: &mut Ui, complete: &dyn Fn(&str) -> Completion) -> Option<String> {
        let has_focus = ui.memory(|memory| memory.has_focus(field_id()));
        let entered = if has_focus { self.take_keys(ui, complete) } else { None };

        let font = FontId::monospace(13.5);
        let frame = Frame::new().fill(GROUND).corner_radius(theme::RADIUS).inner_margin(Margin::symmetric(11, 6));
        let shown = frame.stroke(Stroke::new(1.0, if has_focus { PARTY } else { EDGE })).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(theme::muted("›").font(font.clone()));
                let keys = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
                let edit = TextEdit::singleline(&mut self.text).id(field_id()).font(font.clone()).frame(Frame::NONE);
                let edit = edit.hint_text("Type a command, or help").event_filter(keys).return_key(None);
                edit.desired_width(f32::INFINITY).show(ui)
            })
        });
        let output = shown.inner.inner;
        widgets::name(&output.response, WidgetType::TextEdit, "Console");
        if output.response.changed() {
            (self.recalled, self.listing) = (None, true);
        }

        let before = self.before_caret(ui.ctx()).to_owned();
        if self.text.is_empty() && !self.listing {
            self.completion = None;
        } else if self.completion.as_ref().is_none_or(|(known, _)| *known != before) {
            (self.completion, self.picked) = (Some((before.clone(), complete(&before))), None);
            self.listing &= !self.text.is_empty();
        }
        let rect = shown.response.rect;
        let usage = self.completion.as_ref().and_then(|(_, completion)| completion.usage);
        let room = rect.right() - output.galley_pos.x - output.galley.size().x - 36.0;
        if let Some(usage) = usage.filter(|_| room > 80.0) {
            let galley = widgets::cut_to(ui, usage, TextFormat::simple(FontId::monospace(12.0), MUTED), room);
            ui.painter().galley(rect.right_center() - galley.size() * vec2(1.0, 0.5) - vec2(12.0, 0.0), galley, MUTED);
        }
        if let Some(index) = self.show_candidates(ui, rect, has_focus) {
            self.accept(ui.ctx(), index);
        }
        entered
    }

    fn before_caret(&self, ctx: &egui::Context) -> &str {
        let caret = TextEdit::load_state(ctx, field_id()).and_then(|state| state.cursor.char_range());
        let end = caret.and_then(|range| self.text.char_indices().nth(range.primary.index.into()));
        &self.text[..end.map_or(self.text.len(), |(byte, _)| byte)]
    }

    /// How many candidates are on offer.
    fn offered(&self) -> usize {
        let Some((before, completion)) = self.completion.as_ref().filter(|_| self.listing) else { return 0 };
        match &completion.candidates[..] {
            [only] if before.get(completion.start..) == Some(only.text.as_str()) => 0,
            all => all.len(),
        }
    }

    fn take_keys(&mut self, ui: &Ui, complete: &dyn Fn(&str) -> Completion) -> Option<String> {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let offered = self.offered();
        // A pasted script must not run into one line.
        ui.input_mut(|input| {
            for event in &mut input.events {
                if let Event::Text(text) = event {
                    *text = text.replace(['\n', '\r', '\t'], " ");
                }
            }
        });
        if pressed(Key::Tab) {
            let before = self.before_caret(ui.ctx()).to_owned();
            if offered == 0 {
                let completion = complete(&before);
                let is_plain = completion.candidates.len() == 1;
                (self.completion, self.picked, self.listing) = (Some((before, completion)), None, true);
                if is_plain {
                    self.accept(ui.ctx(), 0);
                }
            } else {
                self.accept(ui.ctx(), self.picked.unwrap_or(0));
            }
        } else if pressed(Key::Enter) {
            match self.picked.filter(|_| offered > 0) {
                Some(index) => self.accept(ui.ctx(), index),
                None => return self.enter(),
            }
        } else if (offered > 0 || !self.text.is_empty()) && pressed(Key::Escape) {
            if offered == 0 {
                self.text.clear();
            }
            (self.listing, self.recalled) = (false, None);
        }
        for (key, step) in [(Key::ArrowUp, -1), (Key::ArrowDown, 1)] {
            if !pressed(key) {
                continue;
            }
            if offered > 0 {
                self.picked = Some((self.picked.unwrap_or(0) as isize + step).rem_euclid(offered as isize) as usize);
            } else {
                self.recall(ui.ctx(), step);
            }
        }
        None
    }

    fn enter(&mut self) -> Option<String> {
        let line = std::mem::take(&mut self.text);
        (self.recalled, self.listing) = (None, false);
        if line.trim().is_empty() {
            return None;
        }
        if self.past.last() != Some(&line) {
            self.past.push(line.clone());
        }
        Some(line)
    }

    fn recall(&mut self, ctx: &egui::Context, step: isize) {
        let (place, typed) = self.recalled.take().unwrap_or_else(|| (self.past.len(), self.text.clone()));
        let place = place.saturating_add_signed(step).min(self.past.len());
        self.text = self.past.get(place).unwrap_or(&typed).clone();
        (self.recalled, self.listing) = (Some((place, typed)), false);
        let end = self.text.chars().count();
        widgets::select_text(ctx, field_id(), end, end);
    }

    fn accept(&mut self, ctx: &egui::Context, index: usize) {
        let Some((before, completion)) = self.completion.take() else { return };
        let (Some(candidate), Some(kept)) = (completion.candidates.get(index), before.get(..completion.start)) else {
            return;
        };
        let rest = self.text.get(before.len()..).unwrap_or_default().trim_start();
        let space = if candidate.text.ends_with(['.', '=', ':', '/', '\\', ' ']) { "" } else { " " };
        let done = format!("{kept}{}{space}", candidate.text);
        let caret = done.chars().count();
        self.text = done + rest;
        widgets::select_text(ctx, field_id(), caret, caret);
        ctx.memory_mut(|memory| memory.request_focus(field_id()));
    }

    /// Gives the candidate that was clicked.
    fn show_candidates(&self, ui: &Ui, line: Rect, has_focus: bool) -> Option<usize> {
        let area = Id::new("candidates");
        let is_under_pointer = ui.input(|input| input.pointer.latest_pos()).and_then(|at| ui.ctx().layer_id_at(at));
        let is_wanted = self.offered() > 0 && (has_focus || is_under_pointer.is_some_and(|layer| layer.id == area));
        let (_, completion) = self.completion.as_ref().filter(|_| is_wanted)?;
        let picked = self.picked.unwrap_or(0);
        let first = (picked + 1).saturating_sub(SHOWN);
        let mut clicked = None;
        let list = Area::new(area).order(Order::Foreground).pivot(Align2::LEFT_BOTTOM).fade_in(false);
        list.fixed_pos(line.left_top() + vec2(18.0, -4.0)).show(ui.ctx(), |ui| {
            Frame::menu(ui.style()).inner_margin(4).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                ui.spacing_mut().button_padding = vec2(8.0, 3.0);
                let width = (line.width() - 44.0).min(440.0);
                ui.set_width(width);
                for (index, candidate) in completion.candidates.iter().enumerate().skip(first).take(SHOWN) {
                    let mut job = LayoutJob::default();
                    job.append(&candidate.text, 0.0, TextFormat::simple(FontId::monospace(13.0), TEXT));
                    job.append(&candidate.detail, 10.0, TextFormat::simple(FontId::monospace(13.0), MUTED));
                    let button = Button::selectable(index == picked, job).right_text("").truncate();
                    if ui.add(button.min_size(vec2(width, 22.0))).clicked() {
                        clicked = Some(index);
                    }
                }
                let more = completion.candidates.len().saturating_sub(first + SHOWN);
                if more > 0 {
                    ui.label(theme::muted(format!("  {more} more ↓")).small());
                }
            });
        });
        clicked
    }
}
