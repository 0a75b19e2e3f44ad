//! A saving throw that the game master calls for.

use bevy_egui::egui::Ui;

use super::{
    form::{self, Boxes, Outcome, parse_number, parse_save},
    open_form::Form,
    targets::FormContext,
};
use crate::session::Request;

const SAVE: &str = "Save";

#[derive(Default)]
pub struct SavingThrow {
    save: String,
    face: String,
    adv: bool,
    dis: bool,
}

impl SavingThrow {
    fn request(&self, context: &FormContext) -> Result<Request, String> {
        let targets = context.chosen()?;
        let (ability, dc) = parse_save(&self.save)?.ok_or("Type the ability and the DC: dex 15.")?;
        Ok(Request::SavingThrow { targets, ability, dc, adv: self.adv, dis: self.dis, face: parse_number(&self.face)? })
    }
}

impl Form for SavingThrow {
    fn show(&mut self, ui: &mut Ui, context: &mut FormContext) -> Outcome {
        let mut boxes = Boxes::under(ui, "Saving throw", "The log says who made it");
        context.name_targets(ui, &mut boxes);
        boxes.save(ui, SAVE, &mut self.save, "dex 15");
        boxes.text(ui, "The d20", &mut self.face, "Real face, if any");
        form::edge(ui, &mut self.adv, &mut self.dis);
        let request = self.request(context);
        boxes.submit(ui, context.fight, "Roll", &request)
    }

    fn takes_several(&self) -> bool {
        true
    }

    fn main_box(&self) -> &'static str {
        SAVE
    }
}
