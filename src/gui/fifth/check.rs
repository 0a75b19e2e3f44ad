//! An ability or skill check that the game master calls for.

use bevy_egui::egui::Ui;

use super::{
    form::{self, Boxes, Outcome, parse_number},
    open_form::Form,
    targets::FormContext,
};
use crate::{
    data::schema::{Ability, SkillName},
    gui::picker,
    session::{Request, request::table::TableRequest},
    units::{Id, fold},
};

const SKILL: &str = "Skill";

#[derive(Default)]
pub struct Check {
    skill: String,
    dc: String,
    adv: bool,
    dis: bool,
}

impl Check {
    fn request(&self, context: &FormContext) -> Result<Request, String> {
        let (targets, typed) = (context.chosen()?, fold(&self.skill));
        let skill = SkillName::ALL.iter().copied().find(|skill| typed.len() > 3 && skill.word().starts_with(&typed));
        let ability = skill
            .map(SkillName::ability)
            .or(typed.parse().ok())
            .ok_or("Type a skill or an ability: stealth, or dex.")?;
        let dc = parse_number(&self.dc)?.unwrap_or(0);
        Ok(Request::Table(TableRequest::Check { targets, ability, skill, dc, adv: self.adv, dis: self.dis }))
    }
}

impl Form for Check {
    fn show(&mut self, ui: &mut Ui, context: &mut FormContext) -> Outcome {
        let mut boxes = Boxes::under(ui, "Skill check", "The log gives each total");
        context.name_targets(ui, &mut boxes);
        boxes.text(ui, SKILL, &mut self.skill, "stealth, or dex");
        let skills =
            || SkillName::WORDS.iter().chain(Ability::WORDS).map(|word| (Id::new(word), String::new())).collect();
        picker::pick(ui, "Skills ▾", "Skills", skills).inspect(|skill| self.skill = skill.words());
        boxes.text(ui, "DC", &mut self.dc, "If there is one");
        form::edge(ui, &mut self.adv, &mut self.dis);
        let request = self.request(context);
        boxes.submit(ui, context.fight, "Roll", &request)
    }

    fn main_box(&self) -> &'static str {
        SKILL
    }

    fn takes_several(&self) -> bool {
        true
    }
}
