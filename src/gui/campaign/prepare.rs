//! Preparation that simulation checks: balancing the open fight, making an encounter, and scaling a monster.

use std::sync::Arc;

use bevy::prelude::default;
use bevy_egui::egui::{Align, Context, Frame, Label, Layout, Margin, Ui, WidgetType};

use super::common::{self, Feedback};
use crate::{
    data::schema::{CREATURE_TYPES, Challenge, CreatureDef},
    gui::{
        fight::Fight,
        lab::Job,
        picker,
        request::{AppRequest, OpenDialog},
        theme, widgets,
    },
    session::Refusal,
    sim::{
        Scenario, fresh_seed,
        prep::{self, Hardness, Proposal, Scaled, Trial},
    },
    units::Id,
};

/// The dialog has no room for more.
const MOST_REMARKS: usize = 3;

#[derive(Default)]
struct Advice {
    /// How the fight stands, if that was asked.
    now: Option<Trial>,
    proposals: Vec<Proposal>,
    remarks: Vec<String>,
}

pub struct Prepare {
    wanted: Hardness,
    of_type: Option<Id>,
    job: Option<Job<Result<Advice, Refusal>>>,
    advice: Option<Result<Advice, Refusal>>,
    feedback: Feedback,
}

impl Prepare {
    pub fn new() -> Self {
        Self { wanted: Hardness::Medium, of_type: None, job: None, advice: None, feedback: None }
    }

    #[cfg(test)]
    pub fn is_working(&self) -> bool {
        self.job.is_some()
    }

    fn ask(&mut self, ui: &mut Ui, fight: &Fight) {
        ui.horizontal(|ui| {
            for hardness in Hardness::ALL {
                let [low, high] = [hardness.losses().start, hardness.losses().end].map(|share| 100.0 * share);
                ui.selectable_value(&mut self.wanted, *hardness, Id::new(hardness.word()).title())
                    .on_hover_text(format!("The party ends it without {low:.0} to {high:.0}% of its HP"));
            }
        });
        let (wanted, of_type) = (self.wanted, self.of_type);
        let asked = ui.horizontal(|ui| {
            let balances = ui
                .add(widgets::primary("Balance this", theme::TURN))
                .on_hover_text("Three small changes that get there")
                .clicked();
            ui.label(theme::muted("or"));
            let makes =
                ui.button("Make an encounter").on_hover_text("Foes who are there already stay, and count").clicked();
            let label = format!("{} ▾", of_type.map_or("Of any type".into(), Id::title));
            let types = || ["any"].iter().chain(CREATURE_TYPES).map(|word| (Id::new(word), String::new())).collect();
            picker::pick(ui, &label, "Creature type", types)
                .inspect(|id| self.of_type = Some(*id).filter(|id| id.as_str() != "any"));
            (balances || makes).then_some(makes)
        });
        let Some(makes) = asked.inner else { return };
        let scenario = Scenario::of(&fight.session);
        (self.advice, self.feedback) = (None, None);
        self.job = Some(Job::start(ui.ctx(), true, move |threads, watch, tell| {
            tell(match makes {
                true => prep::make(&scenario, of_type, wanted, fresh_seed(), threads, watch)
                    .map(|made| Advice { proposals: vec![made], ..default() }),
                false => prep::balance(&scenario, wanted, threads, watch).map(|found| Advice {
                    now: Some(found.now),
                    remarks: found.conclusion().into_iter().chain(found.caveats).collect(),
                    proposals: found.proposals,
                }),
            });
        }));
    }

    /// Gives the proposal that is taken.
    fn advise(&self, ui: &mut Ui) -> Option<Proposal> {
        let Advice { now, proposals, remarks } =
            match (&self.advice, &self.job) {
                (Some(Ok(advice)), _) => advice,
                (Some(Err(refusal)), _) => {
                    common::feedback(ui, &Some(Err(refusal.clone())));
                    return None;
                }
                (None, job) => {
                    let working = job
                        .as_ref()
                        .map(|job| format!("Playing it out: {} so far…", crate::sim::words::fights(job.played())));
                    ui.label(theme::muted(working.unwrap_or(
                        "The autopilot plays each candidate, so this goes by what happens, not by XP.".into(),
                    )));
                    return None;
                }
            };
        now.inspect(|now| drop(ui.label(format!("As it stands it is {now}."))));
        let taken =
            proposals.iter().fold(None, |taken, proposal| card(ui, proposal).then(|| proposal.clone()).or(taken));
        remarks.iter().take(MOST_REMARKS).for_each(|remark| drop(ui.label(theme::muted(remark))));
        taken
    }

    /// Gives false once it is closed.
    pub fn show(&mut self, ctx: &Context, fight: &mut Fight, app_requests: &mut Vec<AppRequest>) -> bool {
        if let Some((news, has_ended)) = self.job.as_ref().map(Job::poll) {
            self.advice = news.or(self.advice.take());
            self.job.take_if(|_| has_ended);
        }
        widgets::dialog(ctx, "Difficulty", 560.0, |ui| {
            self.ask(ui, fight);
            ui.separator();
            ui.set_min_height(330.0);
            if let Some(proposal) = self.advise(ui) {
                common::pause(fight, app_requests);
                let done = fight.session.execute(proposal.request);
                (self.advice, self.feedback) =
                    (None, Some(done.map(|_| format!("Done: {}. Undo takes it back.", proposal.change))));
                ctx.request_repaint();
            }
            common::feedback(ui, &self.feedback);
        })
    }
}

/// Gives true when it is taken.
fn card(ui: &mut Ui, proposal: &Proposal) -> bool {
    let frame = Frame::new().fill(theme::CARD).corner_radius(8).inner_margin(Margin::symmetric(10, 6));
    let shown = frame.show(ui, |ui| {
        ui.allocate_ui_with_layout([ui.available_width(), 44.0].into(), Layout::right_to_left(Align::Center), |ui| {
            let take = ui.button("Take");
            widgets::name(&take, WidgetType::Button, &format!("Take: {}", proposal.change));
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                ui.add(Label::new(theme::strong(&proposal.change)).wrap());
                ui.add(Label::new(theme::muted(format!("Then it is {}.", proposal.then)).size(12.5)).wrap());
            });
            take.clicked()
        })
    });
    shown.inner.inner
}

/// A monster that is being scaled. The editor opens on the result.
pub struct Scaling(Job<Result<Scaled, Refusal>>);

impl Scaling {
    pub fn start(ctx: &Context, fight: &Fight, creature: Arc<CreatureDef>, to: Challenge) -> Self {
        let scenario = Scenario::of(&fight.session);
        Self(Job::start(ctx, false, move |threads, watch, tell| {
            tell(prep::scale(&scenario, &creature, to, threads, watch))
        }))
    }

    pub fn poll(&self) -> Option<Result<OpenDialog, Refusal>> {
        let editor = |scaled: Scaled| OpenDialog::Editor {
            news: Some(scaled.to_string()),
            creature: Arc::new(scaled.creature),
            in_place: false,
        };
        self.0.poll().0.map(|scaled| scaled.map(editor))
    }
}
