//! How the fight went, and what is worth keeping of it.

use bevy_egui::egui::{Context, Grid, ScrollArea, Ui};

use super::{
    common::{self, Feedback},
    encounters::{self, name_box},
};
use crate::{
    console::{Errand, run_errand},
    gui::{
        fight::Fight,
        files::FilePurpose,
        request::{AppRequest, OpenDialog},
        theme, widgets,
    },
    rules::{creature::Life, journal::Audience},
    session::{Campaign, Kept, Refusal, Shelf},
    store::Store,
    view::words::Summary,
};

pub struct SummaryDialog {
    summary: Summary,
    parties: Vec<Kept>,
    party_name: String,
    feedback: Feedback,
    is_exporting: bool,
}

impl SummaryDialog {
    pub fn new(fight: &Fight, store: &Store) -> Self {
        let (summary, parties) = (Summary::of(fight.session.viewer_for(Audience::Gm)), store.list(Shelf::Parties));
        // The party that these players came from is the one to bring up to date.
        let first = summary.fighters.iter().find(|(who, ..)| who.player).map(|(who, ..)| format!("{} ", who.name));
        let theirs = parties.iter().find(|party| first.as_ref().is_some_and(|first| party.detail.contains(first)));
        let party_name = theirs.map_or(String::new(), encounters::title);
        Self { summary, parties, party_name, feedback: None, is_exporting: false }
    }

    fn table(&self, ui: &mut Ui) {
        let mut fighters: Vec<_> = self.summary.fighters.iter().collect();
        fighters.sort_by_key(|(who, tally, _)| (!who.player, -tally.dealt));
        Grid::new("tallies").striped(true).min_col_width(84.0).min_row_height(20.0).show(ui, |ui| {
            ["", "Dealt", "Taken", "Healed", ""]
                .into_iter()
                .for_each(|heading| drop(ui.label(widgets::caption(heading))));
            ui.end_row();
            for (who, tally, life) in fighters.into_iter().take(300) {
                let name = bevy_egui::egui::TextFormat::simple(
                    theme::bold(14.0),
                    if who.player { theme::PARTY } else { theme::TEXT },
                );
                ui.horizontal(|ui| {
                    ui.set_width(190.0);
                    ui.label(widgets::name_cut_to(ui, &who.name.to_string(), name, 190.0));
                });
                for amount in [tally.dealt, tally.taken, tally.healed] {
                    ui.label(if amount == 0 { theme::muted("–") } else { amount.to_string().into() });
                }
                ui.label(theme::muted(if *life == Life::Alive { "" } else { life.word() }));
                ui.end_row();
            }
        });
    }

    /// Gives false once it is closed.
    pub fn show(
        &mut self,
        ctx: &Context,
        fight: &mut Fight,
        store: &Store,
        app_requests: &mut Vec<AppRequest>,
    ) -> bool {
        // What became of an export would otherwise show behind this dialog.
        if std::mem::take(&mut self.is_exporting)
            && let Some(notice) = fight.notice.take()
        {
            let text: String = notice.lines.iter().map(ToString::to_string).collect();
            self.feedback = Some(if notice.is_problem { Err(Refusal::new(text)) } else { Ok(text) });
        }
        widgets::dialog(ctx, "How the fight went", 580.0, |ui| {
            ui.label(theme::strong(format!("XP: {}", self.summary.xp)).size(17.0).color(theme::TURN));
            ui.label(theme::muted(format!("Loot: {}", self.summary.loot)));
            let height = common::list_height(ctx, 330.0);
            ScrollArea::vertical()
                .max_height(height)
                .min_scrolled_height(height)
                .auto_shrink([false, true])
                .show(ui, |ui| self.table(ui));
            widgets::section(ui, "Keep the party, with its wounds, for the next fight");
            if let Some(name) = name_box(ui, "Name of the party", &mut self.party_name, "Save", &self.parties) {
                self.feedback =
                    Some(run_errand(&mut fight.session, Errand::SaveParty(name, None)).map(|reply| reply.to_string()));
                self.parties = store.list(Shelf::Parties);
            }
            common::feedback(ui, &self.feedback);
            ui.horizontal(|ui| {
                for (label, audience) in
                    [("Export the log…", Audience::Gm), ("Export the players' log…", Audience::Players)]
                {
                    if ui.button(label).clicked() {
                        (self.is_exporting, fight.notice) = (true, None);
                        app_requests.push(AppRequest::PickFile(FilePurpose::ExportLog(audience)));
                    }
                }
                if ui.button("Next encounter…").clicked() {
                    app_requests.push(OpenDialog::Encounters.into());
                }
            });
        })
    }
}
