//! What the Act tab asks of the form that is open: to draw itself, and where typing goes.

use bevy_egui::egui::{Context, Event, Ui};

use super::{
    form::{BUTTON, Outcome, box_id},
    targets::{self, FormContext},
};

pub trait Form: Send + Sync {
    fn show(&mut self, ui: &mut Ui, context: &mut FormContext) -> Outcome;

    /// The label of the box in which the focus rests.
    fn main_box(&self) -> &'static str;

    /// It needs someone to be selected.
    fn is_aimed(&self) -> bool {
        true
    }

    /// Whether each click on a token adds a target.
    fn takes_several(&self) -> bool {
        false
    }

    fn asks_for_damage(&self) -> bool {
        false
    }

    /// The label of a box beside the targets that takes nothing but a number.
    fn number_box(&self) -> Option<&'static str> {
        None
    }
}

/// Sends typing to the box that it is meant for: a name to the targets, and a number to the roll.
pub fn route_typing(ctx: &Context, form: &dyn Form, has_typed_names: bool) {
    let first_typed = |event: &Event| if let Event::Text(text) = event { text.chars().next() } else { None };
    let Some(typed) = ctx.input(|input| input.events.iter().find_map(first_typed)) else { return };
    let is_in = |label| ctx.memory(|memory| memory.has_focus(box_id(label)));
    let label = match form.number_box() {
        Some(number) if typed.is_ascii_digit() && is_in(targets::LABEL) && !has_typed_names => number,
        Some(number) if (typed.is_alphabetic() || typed == '@') && is_in(number) => targets::LABEL,
        _ if typed != ' ' && !ctx.text_edit_focused() && form.main_box() != BUTTON => form.main_box(),
        _ => return,
    };
    ctx.memory_mut(|memory| memory.request_focus(box_id(label)));
}
