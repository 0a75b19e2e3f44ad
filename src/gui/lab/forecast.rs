//! The live forecast under the scoreboard. Only the game master's window has it.

use bevy_egui::egui::{Color32, Frame, Label, Margin, RichText, Sense, Ui, vec2};

use super::job::Job;
use crate::{
    gui::{
        theme::{self, CARD, DAMAGE, MUTED, TEXT},
        widgets,
    },
    session::Session,
    sim::{self, Estimate, Forecast, Outlook, Prospect, Scenario, words},
    units::Id,
    view::words::count,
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
                Some(Forecast::Odds(prospect)) => odds(ui, prospect, if is_stale { MUTED } else { TEXT }),
            }
        });
    }
}

fn odds(ui: &mut Ui, prospect: &Prospect, ink: Color32) {
    let Prospect { side, fights, outlook, range, caveats } = prospect;
    let side = Id::new(side);
    let gauges: [(String, Color32, &str, fn(&Outlook) -> Estimate); 3] = [
        (
            format!("{} wins", side.title()),
            theme::side_colour(Some(side)),
            "It is the one side left standing.",
            |own| own.wins,
        ),
        ("Someone falls".into(), theme::TURN, "One of them drops to 0 HP.", |own| own.someone_falls),
        ("Someone dies".into(), DAMAGE, "One of them dies, or all of them fall.", |own| own.someone_dies),
    ];
    ui.columns(gauges.len(), |columns| {
        for (ui, (label, fill, meaning, figure)) in columns.iter_mut().zip(gauges) {
            let range = range.map(|ends| ends.map(|end| words::percent(figure(&end).rate, 0)));
            let skill = range
                .as_ref()
                .map(|[novice, expert]| format!("\nPlayed by novices {novice}, by experts {expert}."))
                .unwrap_or_default();
            let hint = format!(
                "{meaning}\n95% interval: {}, from {} on autopilot.{skill}",
                words::interval(figure(outlook)),
                words::fights(*fights)
            );
            gauge(ui, &label, figure(outlook), range, (ink, fill), &hint);
        }
    });
    let amount = |figure: fn(&Outlook) -> f64| {
        let ends = range.map(|ends| ends.map(|end| figure(&end).round())).filter(|[novice, expert]| novice != expert);
        ends.map_or(format!("{:.0}", figure(outlook)), |[novice, expert]| {
            format!("{}–{}", novice.min(expert), novice.max(expert))
        })
    };
    let slots = match amount(|own| own.slot_cost) {
        _ if outlook.slot_cost < 0.5 => String::new(),
        one if one == "1" => " and 1 slot".into(),
        several => format!(" and {several} slots"),
    };
    ui.horizontal(|ui| {
        ui.label(theme::muted(format!("Costs {} HP{slots}", amount(|own| own.hp_cost))).size(12.0))
            .on_hover_text("What the side ends the fight without. A range runs between novices and experts.");
        if !caveats.is_empty() {
            let label = Label::new(RichText::new(count(caveats.len() as u64, "caveat")).size(12.0).color(theme::TURN))
                .truncate();
            ui.add(label).on_hover_text(caveats[..caveats.len().min(12)].join("\n"));
        }
    });
}

fn gauge(
    ui: &mut Ui,
    label: &str,
    estimate: Estimate,
    range: Option<[String; 2]>,
    (ink, fill): (Color32, Color32),
    hint: &str,
) {
    let figure = ui.vertical(|ui| {
        ui.spacing_mut().item_spacing = vec2(5.0, 0.0);
        ui.add(Label::new(theme::muted(label).size(12.0)).truncate());
        ui.horizontal(|ui| {
            ui.label(RichText::new(words::percent(estimate.rate, 0)).font(theme::bold(17.0)).color(ink));
            if let Some([novice, expert]) = range.filter(|[novice, expert]| novice != expert) {
                ui.add(
                    Label::new(theme::muted(format!("{}→{expert}", novice.trim_end_matches('%'))).size(11.0))
                        .truncate(),
                );
            }
        });
    });
    let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width(), 6.0), Sense::hover());
    widgets::bar(ui.painter(), bar, &[(estimate.rate as f32, fill)]);
    ui.interact(figure.response.rect.union(bar), ui.id().with(label), Sense::hover()).on_hover_text(hint);
}
