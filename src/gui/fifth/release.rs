//! Releases a readied action.

use std::sync::Arc;

use bevy_egui::egui::{RichText, Ui};

use super::{
    form::{self, Boxes, Outcome},
    open_form::Form,
    targets::{self, FormContext},
};
use crate::{
    data::schema::ActionDef,
    gui::theme,
    rules::repertoire,
    session::{React, Request},
    units::{CreatureId, Id},
};

pub struct Release {
    user: CreatureId,
    def: Arc<ActionDef>,
}

impl Release {
    pub fn new(hand: &mut FormContext, user: CreatureId, action: Id) -> Option<Self> {
        let def = hand.fight.session.ask(|fight| repertoire::find(fight, fight.entity(user)?, action))?;
        // What it waited for is most likely the doing of whoever has the turn.
        hand.selection.set(hand.fight.table.turn.filter(|holder| *holder != user && def.area.is_none()));
        hand.template.take_up(hand.fight, user, &def, hand.selection);
        Some(Self { user, def })
    }
}

impl Form for Release {
    fn show(&mut self, ui: &mut Ui, hand: &mut FormContext) -> Outcome {
        let Some(held) = hand.fight.answers.readied.iter().find(|held| held.who == self.user) else {
            return Outcome::Cancelled;
        };
        let mut boxes = Boxes::under(ui, &held.title, &format!("{} · readied, and takes the reaction", held.name));
        let targets = if self.is_aimed() {
            hand.name_targets(ui, &mut boxes);
            hand.chosen()
        } else {
            Ok(Vec::new())
        };
        let react = |targets| React { who: self.user, action: Some(self.def.id), targets, ..React::default() };
        let outcome = boxes.submit(ui, hand.fight, "Release it", &targets.map(react).map(Request::React));
        if !self.def.text.is_empty() {
            ui.label(RichText::new(&self.def.text).size(13.0).color(theme::MUTED));
        }
        outcome
    }

    fn main_box(&self) -> &'static str {
        if self.is_aimed() { targets::LABEL } else { form::BUTTON }
    }

    fn is_aimed(&self) -> bool {
        self.def.farthest().is_some()
    }
}
