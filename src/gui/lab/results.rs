//! A report on the screen.

use bevy_egui::egui::{
    Align, Button, Color32, Frame, Grid, Key, Label, Layout, Margin, RichText, ScrollArea, Sense, TextFormat, Ui,
    UiBuilder, vec2,
};

use super::{form::named_box, plots};
use crate::{
    gui::{
        theme::{self, CARD, DAMAGE, MUTED, TURN},
        widgets,
    },
    sim::{Estimate, Report, Variant, words},
    units::{Id, parse_count},
};

const MOST_CREATURES: usize = 60;
const MOST_SIDES: usize = 8;
const MOST_NOTES: usize = 12;

/// What has been chosen in a report.
#[derive(Default)]
pub struct Results {
    /// A variant, by its place in the study.
    pub chosen: usize,
    /// Its values are to be given to the fight.
    pub applies: bool,
    number: String,
}

impl Results {
    /// `axes` has each varied field's values. Gives the number of a fight to replay.
    pub fn show(&mut self, ui: &mut Ui, report: &Report, axes: &[Vec<String>]) -> Option<u64> {
        let variant =
            report.variants.iter().find(|variant| variant.index == self.chosen).or(report.variants.first())?;
        self.chosen = variant.index;
        for warning in report.warnings().into_iter().take(MOST_NOTES) {
            ui.label(RichText::new(format!("Warning: {warning}")).color(TURN));
        }
        let colour = theme::side_colour(Some(Id::new(&report.side)));
        let height = (ui.ctx().content_rect().height() * 0.27).clamp(190.0, 360.0);
        let clicked = ui.scope(|ui| match axes {
            [values] => {
                widgets::section(ui, &format!("Win rate of {}, with its 95% band · click a value", report.side));
                plots::sweep(ui, report, values, self.chosen, colour, height)
            }
            [across, up] => {
                widgets::section(ui, &format!("Win rate of {} · click a cell", report.side));
                plots::heat_map(ui, report, [across, up], self.chosen, height)
            }
            _ => None,
        });
        if let Some(index) = clicked.inner.filter(|index| *index != self.chosen) {
            self.chosen = index;
            ui.ctx().request_repaint();
        }
        if !axes.is_empty() {
            ui.horizontal(|ui| {
                ui.label(theme::strong(variant.title()).color(TURN));
                self.applies = ui.add(widgets::small_button("Apply to the fight")).clicked();
            });
        }
        cards(ui, report, variant);

        let replay = ui.columns_const(|[left, right]| {
            widgets::section(left, "Length");
            plots::lengths(left, variant, 150.0);
            left.vertical(|ui| ui.label(theme::muted(variant.length_words()).size(12.0)));
            Frame::new()
                .inner_margin(Margin { left: 14, ..Margin::ZERO })
                .show(right, |ui| self.replays(ui, variant))
                .inner
        });
        widgets::section(ui, "Creatures");
        ScrollArea::horizontal().show(ui, |ui| creatures(ui, variant));
        ui.label(theme::muted(words::CREATURE_LEGEND).size(12.0));
        let unmodelled = report.unmodelled();
        if !unmodelled.is_empty() {
            widgets::section(ui, "Not modelled by the autopilot");
            unmodelled.into_iter().for_each(|line| drop(ui.label(theme::muted(line))));
        }
        replay
    }

    fn replays(&mut self, ui: &mut Ui, variant: &Variant) -> Option<u64> {
        widgets::section(ui, "Replay a fight");
        let mut wanted = None;
        let marked = [
            ("Typical", variant.typical.fight, variant.typical_words()),
            ("Worst", variant.worst.fight, variant.worst_words()),
        ];
        for (kind, number, story) in marked {
            ui.horizontal(|ui| {
                if ui.add(Button::new(kind).min_size(vec2(76.0, 30.0))).clicked() {
                    wanted = Some(number);
                }
                ui.add(Label::new(theme::muted(format!("Fight {number}: {story}")).size(13.0)).wrap());
            });
        }
        ui.horizontal(|ui| {
            let typed = parse_count(&self.number).ok();
            let button = ui.add_enabled(typed.is_some(), Button::new("Number").min_size(vec2(76.0, 30.0)));
            let hint = format!("1 to {}", words::thousands(variant.fights));
            let field = named_box(ui, "Fight to replay", &mut self.number, &hint, 130.0);
            if button.clicked() || (field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))) {
                wanted = typed;
            }
        });
        wanted
    }
}

fn cards(ui: &mut Ui, report: &Report, variant: &Variant) {
    let sides = variant.sides.iter().take(MOST_SIDES).map(|(name, odds)| {
        let side = Id::new(name);
        let change = odds.difference.map(words::difference).map(|[change, interval]| format!("{change} ({interval})"));
        let note = change.unwrap_or("The first variant".into());
        (format!("Wins: {}", side.title()), odds.estimate, theme::side_colour(Some(side)), note)
    });
    let draws = Estimate::wilson(variant.draws, variant.fights);
    let deaths = format!("Death or defeat: {}", Id::new(&report.side).title());
    let others = [("Draws".into(), draws, MUTED, String::new()), (deaths, variant.someone_dies, DAMAGE, String::new())];
    for row in sides.chain(others).collect::<Vec<_>>().chunks(5) {
        ui.columns(row.len().max(4), |columns| {
            for (ui, (title, estimate, colour, change)) in columns.iter_mut().zip(row) {
                card(ui, title, *estimate, *colour, (!report.paths.is_empty()).then_some(change));
            }
        });
    }
}

fn card(ui: &mut Ui, title: &str, estimate: Estimate, colour: Color32, change: Option<&str>) {
    Frame::new().fill(CARD).corner_radius(theme::RADIUS).inner_margin(Margin::symmetric(12, 8)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 2.0;
        let small = |text: &str| Label::new(theme::muted(text).size(12.0)).truncate();
        ui.add(small(title));
        ui.label(RichText::new(words::percent(estimate.rate, 1)).font(theme::bold(22.0)).color(colour));
        ui.add(small(&words::interval(estimate))).on_hover_text("The 95% interval");
        if let Some(change) = change {
            ui.add(small(change)).on_hover_text("The change against the first variant, in points, on the same dice");
        }
    });
}

fn creatures(ui: &mut Ui, variant: &Variant) {
    let columns = variant.creature_columns();
    let figure = |ui: &mut Ui, text: RichText, heading: &str| {
        let width = (heading.len() as f32 * 8.0).max(60.0);
        let (rect, _) = ui.allocate_exact_size(vec2(width, 20.0), Sense::hover());
        let cell = UiBuilder::new().max_rect(rect).layout(Layout::right_to_left(Align::Center));
        ui.new_child(cell).add(Label::new(text).extend());
    };
    Grid::new("creatures").striped(true).min_row_height(20.0).spacing([16.0, 3.0]).show(ui, |ui| {
        ui.label(theme::muted("Name"));
        ui.label(theme::muted("Side"));
        columns.iter().for_each(|(heading, _)| figure(ui, theme::muted(heading), heading));
        ui.end_row();
        for creature in variant.creatures.iter().take(MOST_CREATURES) {
            let format = TextFormat::simple(theme::bold(theme::BODY_SIZE), theme::TEXT);
            ui.label(widgets::name_cut_to(ui, &creature.name, format, 200.0));
            ui.label(RichText::new(&creature.side).color(theme::side_colour(Some(Id::new(&creature.side)))));
            columns.iter().for_each(|(heading, value)| figure(ui, RichText::new(value(creature)), heading));
            ui.end_row();
        }
    });
    if variant.creatures.len() > MOST_CREATURES {
        ui.label(theme::muted(format!("and {} more", variant.creatures.len() - MOST_CREATURES)));
    }
}
