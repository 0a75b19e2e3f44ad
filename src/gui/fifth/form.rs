//! What the forms share: labelled boxes, Enter, and the button that carries a form out.

use std::str::FromStr;

use bevy_egui::egui::{Align, ComboBox, Context, Id, Key, Layout, Response, RichText, Ui, WidgetType, vec2};

use crate::{
    data::schema::Ability,
    gui::{
        fight::Fight,
        theme,
        widgets::{self, button_row, small_button},
    },
    rules::creature::Life,
    session::Request,
    units::CreatureId,
    view::Table,
};

const LABEL_WIDTH: f32 = 68.0;
/// Stands for the button where a form has no box for the focus to rest in.
pub const BUTTON: &str = "";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Open,
    Done,
    Cancelled,
}

impl Outcome {
    /// For one step of several: the form stays open when it is done.
    pub fn while_open(self) -> Self {
        if self == Self::Done { Self::Open } else { self }
    }
}

pub fn box_id(label: &str) -> Id {
    Id::new(("form", label))
}

pub fn focus(ctx: &Context, label: &str) {
    // The box may be drawn only from the next frame on.
    ctx.data_mut(|data| data.insert_temp(Id::new("form focus"), box_id(label)));
    ctx.request_repaint();
}

/// Like [`focus`], unless a box has been promised the focus already.
pub fn rest_focus(ctx: &Context, label: &str) {
    ctx.data_mut(|data| _ = data.get_temp_mut_or(Id::new("form focus"), box_id(label)));
}

fn take_focus(widget: &Response, label: &str) {
    let wish = Id::new("form focus");
    if widget.ctx.data(|data| data.get_temp(wish)) == Some(box_id(label)) {
        widget.ctx.data_mut(|data| data.remove::<Id>(wish));
        widget.request_focus();
    }
}

/// A label, and beside it whatever `contents` adds.
pub fn labelled<T>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let line = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, 28.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(vec2(LABEL_WIDTH, 28.0));
            ui.label(theme::muted(label).size(13.0));
        });
        contents(ui)
    });
    line.inner
}

/// One frame of a form.
#[derive(Default)]
pub struct Boxes {
    pub entered: bool,
    /// The rules would refuse it.
    pub is_barred: bool,
    /// There is nothing to cancel.
    pub is_final: bool,
}

impl Boxes {
    pub fn under(ui: &mut Ui, title: &str, detail: &str) -> Self {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.heading(title);
            ui.label(theme::muted(detail).size(13.0));
        });
        Self::default()
    }

    pub fn text(&mut self, ui: &mut Ui, label: &str, text: &mut String, hint: &str) -> Response {
        let field = labelled(ui, label, |ui| {
            ui.add_sized([ui.available_width(), 28.0], widgets::text_box(text, hint).id(box_id(label)))
        });
        widgets::name(&field, WidgetType::TextEdit, label);
        take_focus(&field, label);
        self.entered |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        field
    }

    /// A save as `dex 15`, and a button for each ability.
    pub fn save(&mut self, ui: &mut Ui, label: &str, text: &mut String, hint: &str) {
        self.text(ui, label, text, hint);
        let (chosen, dc) = split_save(text);
        let mut clicked = None;
        button_row(ui, |ui| {
            ui.spacing_mut().button_padding.x = 4.0;
            let size = vec2((ui.available_width() - 21.0) / 6.0, 22.0);
            for ability in Ability::ALL {
                let button = bevy_egui::egui::Button::new(RichText::new(ability.label()).size(11.0));
                // Tab goes from box to box.
                let button = button.selected(chosen.parse() == Ok(*ability)).sense(bevy_egui::egui::Sense::CLICK);
                if ui.add(button.min_size(size)).clicked() {
                    clicked = Some(format!("{ability} {dc}"));
                }
            }
        });
        if let Some(written) = clicked {
            focus(ui.ctx(), label);
            widgets::select_text(ui.ctx(), box_id(label), written.len(), written.len());
            *text = written;
        }
    }

    /// The form's button, Cancel, and what is still missing. Carries the request out on a click or Enter.
    pub fn submit(self, ui: &mut Ui, fight: &mut Fight, verb: &str, request: &Result<Request, String>) -> Outcome {
        let mut outcome = Outcome::Open;
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            let button = ui
                .add_enabled(request.is_ok() && !self.is_barred, widgets::primary(verb, theme::TURN))
                .on_hover_text("Enter");
            take_focus(&button, BUTTON);
            if let Some(request) =
                request.as_ref().ok().filter(|_| button.clicked() || (self.entered && !self.is_barred))
            {
                fight.hold_gesture(false);
                if fight.execute(request.clone()).is_some() {
                    outcome = Outcome::Done;
                }
                ui.ctx().request_repaint();
            }
            if !self.is_final && ui.button("Cancel").on_hover_text("Esc").clicked() {
                outcome = Outcome::Cancelled;
            }
        });
        if let Err(missing) = request {
            ui.label(RichText::new(missing).size(13.0).color(theme::TURN));
        }
        outcome
    }
}

fn split_save(text: &str) -> (String, String) {
    let part = |belongs: fn(&char) -> bool| text.to_lowercase().replace("dc", "").chars().filter(belongs).collect();
    (part(|letter| letter.is_alphabetic()), part(char::is_ascii_digit))
}

/// `dex 15`, `15 dex` or `DC 15 DEX`; nothing for an empty box.
pub fn parse_save(text: &str) -> Result<Option<(Ability, i32)>, String> {
    let (ability, dc) = split_save(text);
    let save = ability.parse().ok().zip(dc.parse().ok());
    if save.is_none() && !text.trim().is_empty() {
        Err("Give the save as an ability and a DC: dex 15.".into())
    } else {
        Ok(save)
    }
}

/// Nothing for an empty box.
pub fn parse_number<T: FromStr>(text: &str) -> Result<Option<T>, String> {
    let text = Some(text.trim()).filter(|text| !text.is_empty());
    text.map(|text| text.parse().map_err(|_| format!("'{text}' is no whole number."))).transpose()
}

/// Advantage and disadvantage.
pub fn edge(ui: &mut Ui, adv: &mut bool, dis: &mut bool) {
    button_row(ui, |ui| {
        for (label, is_on) in [("Advantage", adv), ("Disadvantage", dis)] {
            *is_on ^= ui.add(small_button(label).selected(*is_on)).clicked();
        }
    });
}

/// One of the living, or nobody.
pub fn creature_menu(ui: &mut Ui, table: &Table, nobody: &str, chosen: &mut Option<CreatureId>) {
    let name = chosen.and_then(|id| table.row(id)).map_or(nobody, |row| &row.name);
    let menu = ComboBox::from_id_salt(nobody).width(ui.available_width()).truncate();
    menu.selected_text(RichText::new(name).size(13.0)).show_ui(ui, |ui| {
        ui.selectable_value(chosen, None, nobody);
        for row in table.rows.iter().filter(|row| row.life != Life::Dead).take(200) {
            ui.selectable_value(chosen, Some(row.id), &row.name);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_is_read_in_either_order() {
        for text in ["dex 15", "15dex", "DC 15 DEX"] {
            assert_eq!(parse_save(text), Ok(Some((Ability::Dex, 15))));
        }
        assert_eq!(parse_save(" "), Ok(None));
        assert!(parse_save("dex").is_err());
    }
}
