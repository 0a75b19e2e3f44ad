//! The Lab, which takes the board's place while it is open, and the live forecast.

mod forecast;
mod form;
mod job;
mod plots;
mod results;

pub use job::Job;

use std::sync::Arc;

use bevy_egui::egui::{
    Align, Button, Context, Frame, Label, Layout, Margin, Panel, RichText, ScrollArea, Sense, Ui, vec2,
};

use self::{forecast::Forecaster, form::Form, results::Results};
use super::{
    fight::Fight,
    request::AppRequest,
    theme::{self, DAMAGE, TURN},
    widgets,
};
use crate::{
    rules::arena::Encounter,
    session::{Refusal, Request, Session},
    sim::{Design, Report, Scenario, Study, words},
};

#[derive(Default)]
pub struct Lab {
    pub is_open: bool,
    forecaster: Forecaster,
    form: Form,
    run: Option<Run>,
    results: Results,
    pub problem: Option<Refusal>,
}

/// So few that a heat map has all its cells at once, and sharpens after.
const FIRST_FIGHTS: u64 = 20;

#[derive(Clone, Copy)]
enum Asked {
    Run,
    Solve,
}

/// A study, under way or ended.
struct Run {
    job: Option<Job<Result<Found, Refusal>>>,
    /// The revision of the fight that it is about.
    about: u64,
    /// Each varied field's values.
    axes: Vec<Vec<String>>,
    fights: u64,
    found: Option<Found>,
}

/// One of a study's fights, to be shown in the window.
pub struct Replay {
    pub title: String,
    pub session: Session,
    /// It is on the real-time clock, and plays from its start. A turn-based one is at its end.
    pub is_live: bool,
}

struct Found {
    /// Unset for a search, whose fights cannot be replayed.
    study: Option<Arc<Study>>,
    report: Report,
}

impl Lab {
    fn solve(&mut self, ctx: &Context, fight: &Fight) -> Result<(), Refusal> {
        let (search, each) = self.form.search(&fight.session)?;
        let fights = each * search.most_tries();
        let job = Job::start(ctx, true, move |threads, watch, tell| {
            tell(search.run(threads, watch).map(|report| Found { study: None, report }))
        });
        self.results = Results::default();
        self.run = Some(Run { job: Some(job), about: fight.session.revision(), axes: Vec::new(), fights, found: None });
        Ok(())
    }

    fn start(&mut self, ctx: &Context, fight: &Fight) -> Result<(), Refusal> {
        let design = Design { first_stage: FIRST_FIGHTS, ..self.form.design(&fight.session)? };
        let scenario = Scenario::of(&fight.session);
        let axes: Vec<_> = design.axes.iter().map(|axis| axis.values.clone()).collect();
        let fights = axes.iter().fold(design.fights, |fights, values| fights.saturating_mul(values.len() as u64));
        let job = Job::start(ctx, true, |threads, watch, tell| {
            let ending = Study::new(scenario, design).map(Arc::new).and_then(|study| {
                let found = |findings: &_| Found { study: Some(study.clone()), report: Report::of(findings) };
                Ok(found(&study.run(threads, watch, |findings| tell(Ok(found(findings))))?))
            });
            tell(ending);
        });
        self.results = Results::default();
        self.run = Some(Run { job: Some(job), about: fight.session.revision(), axes, fights, found: None });
        Ok(())
    }

    fn job(&self) -> Option<&Job<Result<Found, Refusal>>> {
        self.run.as_ref()?.job.as_ref()
    }

    #[cfg(test)]
    pub fn is_working(&self) -> bool {
        self.job().is_some() || self.forecaster.is_working()
    }

    fn poll(&mut self) {
        let (Some((news, has_ended)), Some(run)) = (self.job().map(Job::poll), &mut self.run) else { return };
        run.job.take_if(|_| has_ended);
        match news {
            Some(Ok(found)) => {
                if let Some(solution) = &found.report.solution {
                    run.axes =
                        vec![found.report.variants.iter().map(|variant| variant.values[0].1.0.clone()).collect()];
                    self.results.chosen = run.axes[0].iter().position(|value| *value == solution.value.0).unwrap_or(0);
                }
                run.found = Some(found);
            }
            Some(Err(refusal)) => (self.problem, self.run) = (Some(refusal), None),
            None => {}
        }
    }

    /// The left panel.
    pub fn controls(&mut self, ui: &mut Ui, fight: &mut Fight) {
        // A fight that is over would only be played from its end.
        let restart = fight.session.timeline().span().map(|(first, _)| first).filter(|_| !fight.table.is_contested);
        self.poll();
        let foot = Panel::bottom("lab run").resizable(false).show_separator_line(false);
        let mut asked = foot
            .frame(Frame::new().inner_margin(Margin { top: 8, ..Margin::same(16) }))
            .show(ui, |ui| self.run_button(ui, restart.is_some()))
            .inner;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            Frame::new().inner_margin(Margin::symmetric(16, 4)).show(ui, |ui| {
                widgets::section(ui, "Lab");
                asked = self.form.show(ui, fight).then_some(Asked::Run).or(asked);
            });
        });
        if let Some(asked) = asked {
            restart.inspect(|first| drop(fight.execute(Request::Rewind(*first))));
            self.problem = match asked {
                Asked::Run => self.start(ui.ctx(), fight).err(),
                Asked::Solve => self.solve(ui.ctx(), fight).err(),
            };
            ui.ctx().request_repaint();
        }
    }

    fn run_button(&self, ui: &mut Ui, restarts: bool) -> Option<Asked> {
        let size = vec2(ui.available_width(), 34.0);
        if let Some(problem) = &self.problem {
            ui.label(RichText::new(problem.to_string()).color(DAMAGE));
        }
        let Some((job, run)) = self.job().zip(self.run.as_ref()) else {
            let solve = self.form.can_solve() && ui.add_sized(size, Button::new("Solve for that win rate")).clicked();
            let run =
                ui.add_sized(size, widgets::primary(if restarts { "Restart the fight, and run" } else { "Run" }, TURN));
            return run.clicked().then_some(Asked::Run).or(solve.then_some(Asked::Solve));
        };
        ui.label(theme::muted(format!("{} of {}", words::thousands(job.played()), words::fights(run.fights))));
        let (bar, _) = ui.allocate_exact_size(vec2(size.x, 6.0), Sense::hover());
        widgets::bar(ui.painter(), bar, &[(job.played() as f32 / run.fights.max(1) as f32, TURN)]);
        if ui.add_sized(size, Button::new("Stop")).clicked() {
            job.stop();
        }
        None
    }

    /// Gives the number of a fight to replay.
    fn findings(&mut self, ui: &mut Ui, fight: &Fight, requests: &mut Vec<Request>) -> Option<u64> {
        let Some((run, Found { report, .. })) = self.run.as_ref().and_then(|run| Some((run, run.found.as_ref()?)))
        else {
            ui.add_space(ui.clip_rect().height() * 0.35);
            ui.vertical_centered(|ui| {
                ui.heading(if self.job().is_some() {
                    "Playing the first fights…"
                } else {
                    "How does this fight tend to end?"
                });
                ui.label(theme::muted(
                    "The autopilot plays copies of it from where it stands. The fight itself is not touched.",
                ));
                ui.label(theme::muted("Vary one field for a curve, or two for a heat map."));
            });
            return None;
        };
        ui.horizontal(|ui| {
            let played = report.variants.iter().map(|variant| variant.fights).min().unwrap_or(0);
            let each = if run.axes.is_empty() {
                String::new()
            } else {
                format!(" of each of {} variants", report.variants.len())
            };
            ui.heading(format!(
                "{}{}{each}",
                if report.interrupted { "Stopped after " } else { "" },
                words::fights(played)
            ));
            ui.add(Label::new(theme::muted(format!("seed {}", report.seed))).selectable(true));
            if run.about != fight.session.revision() {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.add(Label::new(RichText::new("The fight has changed since").color(TURN)).truncate());
                });
            }
        });
        report.solution.iter().for_each(|solution| drop(ui.label(theme::strong(solution.words(&report.side)))));
        let replay = self.results.show(ui, report, &run.axes);
        if let Some(variant) = report
            .variants
            .iter()
            .find(|variant| variant.index == self.results.chosen)
            .filter(|_| std::mem::take(&mut self.results.applies))
        {
            self.problem = variant.request(&fight.session).map(|request| requests.push(request)).err();
        }
        replay
    }

    /// The middle of the window.
    pub fn page(
        &mut self,
        ui: &mut Ui,
        fight: &Fight,
        requests: &mut Vec<Request>,
        app_requests: &mut Vec<AppRequest>,
    ) {
        let scrolled = ScrollArea::vertical().id_salt("lab").auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(ui.available_width() - 12.0);
            self.findings(ui, fight, requests)
        });
        app_requests.extend(scrolled.inner.map(AppRequest::StartReplay));
    }

    /// The foot of the scoreboard, while the forecast is turned on.
    pub fn forecast(&mut self, ui: &mut Ui, session: &Session, is_on: bool, is_playing: bool) {
        if !is_on {
            self.forecaster = Forecaster::default();
            return;
        }
        let panel = Panel::bottom("forecast").resizable(false).show_separator_line(false);
        panel.frame(Frame::new().inner_margin(Margin { left: 12, right: 12, top: 8, bottom: 0 })).show(ui, |ui| {
            self.forecaster.show(ui, session, is_playing);
        });
    }

    /// The chosen variant's fight of this number, if a study has been run.
    pub fn replay(&self, number: u64, fight_title: &str) -> Result<Option<Replay>, Refusal> {
        let Some(Found { study, report }) = self.run.as_ref().and_then(|run| run.found.as_ref()) else {
            return Ok(None);
        };
        let study = study
            .as_ref()
            .ok_or_else(|| Refusal::new("Apply that value and press Run, to watch one of its fights."))?;
        let chosen = self.results.chosen;
        let is_live = report.variants.iter().any(|variant| variant.index == chosen && variant.seconds.is_some());
        let mut session = study.replay(chosen, number, if is_live { 0 } else { report.max_rounds })?;
        let title = format!("Fight {number} of {fight_title}");
        session.rig(|world, arena| {
            world.get_mut::<Encounter>(arena).into_iter().for_each(|mut encounter| encounter.title.clone_from(&title))
        });
        Ok(Some(Replay { title, session, is_live }))
    }
}
