//! Damage to several at once, with a save for each.

use bevy_egui::egui::{RichText, Ui};

use super::{
    form::{Boxes, Outcome, parse_save},
    open_form::Form,
    targets::FormContext,
};
use crate::{
    gui::{quick_hit, theme},
    session::{Damage, Input, Request, Typing},
};

const AMOUNT: &str = "Damage";

#[derive(Default)]
pub struct AreaDamage {
    amount: String,
    save: String,
    /// A success avoids all of it, not half.
    all_or_nothing: bool,
    magical: bool,
}

impl AreaDamage {
    fn damage(&self, context: &FormContext) -> Result<Damage, String> {
        let targets = context.chosen()?;
        if self.amount.trim().is_empty() {
            return Err("Type the damage: 28 fire, or 8d6 fire.".into());
        }
        let ((dice, typed), save) =
            (quick_hit::parse(&self.amount, &context.fight.damage_types)?, parse_save(&self.save)?);
        Ok(Damage {
            targets,
            input: if dice.is_flat() { Input::Flat(dice.modifier()) } else { Input::Roll(dice) },
            typing: typed.map_or(Typing::Untyped, Typing::Of),
            magical: self.magical,
            half: save.is_some() && !self.all_or_nothing,
            passed: save.and(context.passed()),
            save,
            ..Damage::default()
        })
    }
}

impl Form for AreaDamage {
    fn show(&mut self, ui: &mut Ui, context: &mut FormContext) -> Outcome {
        let mut boxes = Boxes::under(ui, "Area damage", "One roll for all, and a save for half");
        context.name_targets(ui, &mut boxes);
        boxes.text(ui, AMOUNT, &mut self.amount, "28 fire, 8d6 fire");
        boxes.save(ui, "Save", &mut self.save, "dex 15, or none");
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut self.all_or_nothing, theme::muted("A save avoids it").size(13.0));
            ui.checkbox(&mut self.magical, theme::muted("Magical").size(13.0));
        });
        let damage = self.damage(context);
        let (has_save, is_rolled) = damage
            .as_ref()
            .map_or((false, false), |damage| (damage.save.is_some(), matches!(damage.input, Input::Roll(_))));
        let request = damage.map(Request::Damage);
        if let Some(refusal) = context.try_out(&request) {
            ui.label(RichText::new(refusal).size(13.0).color(theme::DAMAGE));
        }
        let outcome = boxes.submit(ui, context.fight, "Deal it", &request);
        context.show_forecast(ui, has_save, is_rolled);
        outcome
    }

    fn main_box(&self) -> &'static str {
        AMOUNT
    }
}
