//! Whom a form is aimed at, and what it would do to each.

use bevy_egui::egui::{RichText, Ui};

use super::{form::Boxes, template::Template};
use crate::{
    console::find_living,
    gui::{fight::Fight, selection::Selection, theme, widgets},
    session::{Damage, Input, Preview, Refusal, Request},
    units::{Amount, CreatureId},
};

pub const LABEL: &str = "Targets";
const MOST_LISTED: usize = 40;

#[derive(Default)]
pub struct Targets {
    pub typed: String,
    problem: Option<String>,
    /// The selection that the typed names made. Any other was made by hand, and replaces them.
    named: Vec<CreatureId>,
    /// Who passed the save, when the game master says so instead of the dice.
    passed: Option<Vec<CreatureId>>,
    forecast: Option<((u64, Request), Result<Forecast, Refusal>)>,
    /// The forecast took the average of its dice, not a throw.
    is_average: bool,
}

/// The hits if every save fails, and if every save succeeds.
type Forecast = [Vec<Preview>; 2];

/// What a form works on. Its targets are the selection.
pub struct FormContext<'a> {
    pub fight: &'a mut Fight,
    pub selection: &'a mut Selection,
    pub targets: &'a mut Targets,
    pub template: &'a mut Template,
}

impl FormContext<'_> {
    /// The box in which targets are named. One name aims an action's area at that creature.
    pub fn name_targets(&mut self, ui: &mut Ui, boxes: &mut Boxes) {
        let targets = &mut *self.targets;
        if targets.named != self.selection.ids() {
            (targets.typed, targets.problem, targets.named) = (String::new(), None, self.selection.ids().to_vec());
        }
        let hint = match self.selection.ids() {
            [] => "Click, or type names".into(),
            [id] => self.fight.session.name(*id),
            several => format!("{} selected", several.len()),
        };
        if !boxes.text(ui, LABEL, &mut targets.typed, &hint).changed() {
            return;
        }
        let found = match targets.typed.trim().trim_end_matches(',') {
            "" => Ok(Vec::new()),
            typed => find_living(&self.fight.session, typed),
        };
        targets.problem = found.as_ref().err().map(Refusal::to_string);
        let mut found = found.unwrap_or_default();
        if let [only] = found[..] {
            found = self.template.aim_at(self.fight, only).unwrap_or(found);
        }
        self.selection.set(found.clone());
        self.selection.reveal.take_if(|_| found.len() > 1);
        targets.named = found;
    }

    /// The selected, or what to do about there being none.
    pub fn chosen(&self) -> Result<Vec<CreatureId>, String> {
        match (&self.targets.problem, self.selection.ids()) {
            (Some(problem), _) => Err(problem.clone()),
            (None, []) if self.template.is_armed() => Err("Aim on the board, or type whom to aim at.".into()),
            (None, []) => Err("Click a row or a token, or type a name.".into()),
            (None, ids) => Ok(ids.to_vec()),
        }
    }

    pub fn passed(&self) -> Option<Vec<CreatureId>> {
        self.targets.passed.as_ref().map(|passed| passed.iter().copied().filter(|id| self.selection.has(*id)).collect())
    }

    /// Tries a request out, unless that has been done. Gives the reason why it would be refused.
    pub fn try_out(&mut self, request: &Result<Request, String>) -> Option<String> {
        let Ok(request) = request else {
            self.targets.forecast = None;
            return None;
        };
        let session = &mut self.fight.session;
        if self
            .targets
            .forecast
            .as_ref()
            .is_none_or(|((revision, tried), _)| *revision != session.revision() || tried != request)
        {
            let mut usual = request.clone();
            let is_average = match &mut usual {
                Request::Use(action) if action.total.is_none() => {
                    action.total = session.usual_total(action);
                    action.total.is_some()
                }
                Request::Damage(Damage { input, critical: false, .. }) => {
                    if let Input::Roll(dice) = input {
                        *input = Input::Flat((dice.average() as Amount).max(1));
                    }
                    true
                }
                _ => false,
            };
            self.targets.is_average = is_average;
            let mut trial = |passed: &[CreatureId]| {
                let mut request = usual.clone();
                match &mut request {
                    Request::Damage(damage) if damage.save.is_some() => damage.passed = Some(passed.to_vec()),
                    Request::Use(action) => action.passed = Some(passed.to_vec()),
                    _ => {}
                }
                session.preview(request)
            };
            let forecast = trial(&[]).and_then(|failing| Ok([failing, trial(self.selection.ids())?]));
            self.targets.forecast = Some(((session.revision(), request.clone()), forecast));
        }
        self.targets.forecast.as_ref()?.1.as_ref().err().map(Refusal::to_string)
    }

    /// Each target with its HP after a failed save and after a success.
    pub fn show_forecast(&mut self, ui: &mut Ui, has_save: bool, is_rolled: bool) {
        let Targets { passed, is_average, forecast: Some((_, Ok(forecast))), .. } = &mut *self.targets else { return };
        if has_save {
            let mut by_hand = passed.is_some();
            if ui.checkbox(&mut by_hand, theme::muted("I will tick who saved").size(13.0)).changed() {
                *passed = by_hand.then(Vec::new);
            }
        }
        let hurts = forecast.iter().any(|hits| !hits.is_empty());
        let roll = if *is_average { "On an average roll" } else { "One roll might give" };
        widgets::section(ui, if is_rolled && hurts { roll } else { "Each target" });
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = 18.0;
        for &id in self.selection.ids().iter().take(MOST_LISTED) {
            let name = theme::strong(self.fight.session.name(id)).size(13.0);
            match passed.as_mut().filter(|_| has_save) {
                None => drop(ui.label(name)),
                Some(passed) => {
                    let mut has_passed = passed.contains(&id);
                    if ui.checkbox(&mut has_passed, name).changed() {
                        passed.retain(|other| *other != id);
                        passed.extend(has_passed.then_some(id));
                    }
                }
            }
            if hurts {
                result(ui, self.fight, id, forecast, has_save);
            }
            ui.add_space(4.0);
        }
    }
}

fn result(ui: &mut Ui, fight: &Fight, id: CreatureId, forecast: &Forecast, has_save: bool) {
    let Some(health) = fight.table.row(id).and_then(|row| row.health) else { return };
    let [failing, passing] = forecast.each_ref().map(|hits| hits.iter().rfind(|hit| hit.who == id));
    let [fails, saves] = [failing, passing].map(|hit| hit.map_or(health.now, |hit| hit.hp_after));
    let text = match has_save {
        _ if fails == health.now && saves == health.now => "No change".into(),
        true if fails == saves => format!("HP {} → {fails}, save or not", health.now),
        true => format!("HP {} → {fails}, or {saves} on a save", health.now),
        false => format!("HP {} → {fails}", health.now),
    };
    let label = ui.label(RichText::new(text).size(12.5).color(if fails == 0 { theme::DAMAGE } else { theme::MUTED }));
    if let Some(hit) = failing {
        label.on_hover_text(hit.line.to_string());
    }
}
