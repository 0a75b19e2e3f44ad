//! The live forecast under the scoreboard. Only the game master's window has it.

use bevy_egui::egui::{Color32, Frame, Label, Margin, RichText, Sense, Ui, vec2};

use super::job::Job;
use crate::{
    gui::{
        theme::{self, CARD, DAMAGE, MUTED, TEXT},
        widgets,
    },
    session::Session,
    sim::{self, Estimate, Forecast, Scenario, words},
    units::Id,
};

#[derive(Default)]
pub struct Forecaster {
    /// The one at work, and the revision of the fight that it is about.
    job: Option<(Job<Forecast>, u64)>,
    asked: Option<u64>,
    shown: Option<(Forecast, u64)>,
}

impl Forecaster {
    /// Asks anew once the fight has changed, but never while the last question is still being worked on.
    fn refresh(&mut self, ui: &Ui, session: &Session, is_playing: bool) {
        let now = session.revision();
        if let Some((job, about)) = &self.job {
            let (news, has_ended) = job.poll();
            self.shown = news.map(|news| (news, *about)).or(self.shown.take());
            // Play changes the fight in every frame, so a job may give its first answer before it is stopped.
            let has_answered = self.shown.as_ref().is_some_and(|(_, shown)| shown == about);
            if *about != now && (has_answered || !is_playing) {
                job.stop();
            }
            self.job.take_if(|_| has_ended);
        }
        if self.job.is_none() && self.asked.replace(now) != Some(now) {
            let scenario = Scenario::of(session);
            let job = Job::start(ui.ctx(), false, |threads, watch, tell| sim::forecast(scenario, threads, watch, tell));
            self.job = Some((job, now));
        }
    }

    #[cfg(test)]
    pub fn is_working(&self) -> bool {
        self.job.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, is_playing: bool) {
        self.refresh(ui, session, is_playing);
        let is_stale = !is_playing && self.shown.as_ref().is_some_and(|(_, about)| *about != session.revision());
        let card = Frame::new().fill(CARD).corner_radius(theme::RADIUS).inner_margin(Margin::symmetric(12, 8));
        card.show(ui, |ui| {
            ui.set_min_size(vec2(ui.available_width(), 58.0));
            ui.spacing_mut().item_spacing = vec2(14.0, 3.0);
            ui.label(widgets::caption(if is_stale { "Forecast · updating" } else { "Forecast" }));
            match self.shown.as_ref().map(|(forecast, _)| forecast) {
                None => drop(ui.label(theme::muted("Playing it out…"))),
                Some(Forecast::Withheld(reason)) => drop(ui.add(Label::new(theme::muted(reason).size(13.0)).wrap())),
                Some(Forecast::Odds { side, wins, someone_dies, fights, caveats }) => {
                    let basis = format!("The autopilot played everyone, in {}.", words::fights(*fights));
                    let hint = |meaning: &str, estimate: Estimate| {
                        let interval = format!("{meaning}\n95% interval: {}", words::interval(estimate));
                        [&interval, &basis]
                            .into_iter()
                            .chain(caveats.iter().take(12))
                            .cloned()
                            .collect::<Vec<_>>()
                            .join("\n")
                    };
                    let (ink, side) = (if is_stale { MUTED } else { TEXT }, Id::new(side));
                    ui.columns_const(|[left, right]| {
                        let why = hint("It is the one side left standing.", *wins);
                        gauge(
                            left,
                            &format!("{} wins", side.title()),
                            *wins,
                            (ink, theme::side_colour(Some(side))),
                            &why,
                        );
                        let why = hint("One of them dies, or all of them fall.", *someone_dies);
                        gauge(right, "Someone dies", *someone_dies, (ink, DAMAGE), &why);
                    });
                }
            }
        });
    }
}

fn gauge(ui: &mut Ui, label: &str, estimate: Estimate, (ink, fill): (Color32, Color32), hint: &str) {
    let figure = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 6.0;
        ui.label(RichText::new(words::percent(estimate.rate, 0)).font(theme::bold(17.0)).color(ink));
        ui.add(Label::new(theme::muted(label).size(13.0)).truncate());
    });
    let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), 6.0), Sense::hover());
    widgets::bar(ui.painter(), bar, &[(estimate.rate as f32, fill)]);
    ui.interact(figure.response.rect.union(bar), ui.id().with(label), Sense::hover()).on_hover_text(hint);
}
