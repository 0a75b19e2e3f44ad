//! The box for the damage of a real hit that waits for it.

use bevy_egui::egui::{Label, Ui};

use super::form::{self, Boxes, Outcome, parse_number};
use crate::{
    gui::{fight::Fight, widgets::named},
    session::Request,
    units::Amount,
    view::words::damage_parts,
};

pub const LABEL: &str = "Damage";

#[derive(Default)]
pub struct DamageBox {
    totals: String,
    was_shown: bool,
}

/// `9`, or `9, 7` for two parts. An empty box leaves the dice to the program.
fn parse(text: &str, parts: usize) -> Result<Option<Vec<Amount>>, String> {
    let totals = text.split([',', '+', ' ']).filter_map(|total| parse_number(total).transpose());
    match totals.collect::<Result<Vec<Amount>, _>>()? {
        totals if totals.is_empty() => Ok(None),
        totals if totals.len() == parts => Ok(Some(totals)),
        _ if parts == 1 => Err("Type one total.".into()),
        _ => Err(format!("Type {parts} totals, with commas between them.")),
    }
}

impl DamageBox {
    pub fn show(&mut self, ui: &mut Ui, fight: &mut Fight, mut boxes: Boxes, can_cancel: bool) -> Outcome {
        let Some((name, parts)) = &fight.answers.damage else { return Outcome::Open };
        if !std::mem::replace(&mut self.was_shown, true) {
            form::focus(ui.ctx(), LABEL);
        }
        ui.add(Label::new(named(name, &format!("hits for {}.", damage_parts(parts)))).wrap());
        let hint =
            if parts.len() == 1 { "Real total, if any".into() } else { format!("{} totals, if any", parts.len()) };
        boxes.text(ui, LABEL, &mut self.totals, &hint);
        let request = parse(&self.totals, parts.len()).map(Request::AnswerDamage);
        boxes.is_final = !can_cancel;
        let outcome = boxes.submit(ui, fight, "Deal it", &request);
        if outcome == Outcome::Done {
            *self = Self::default();
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_part_needs_its_total() {
        assert_eq!(parse("9, 7", 2), Ok(Some(vec![9, 7])));
        assert_eq!(parse(" ", 2), Ok(None));
        assert!(parse("9", 2).is_err() && parse("9 x", 2).is_err());
    }
}
