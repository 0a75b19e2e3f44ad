//! A stat block, and a list of creatures beside it.

use bevy_egui::egui::{Align, Button, Frame, Layout, Margin, Rect, ScrollArea, TextFormat, Ui, vec2};

use crate::{
    data::{load::builtin, schema::CreatureDef},
    gui::{
        theme::{self, MUTED, TEXT, TURN},
        widgets::{self, named},
    },
    view::{BlockEntry, stat_block},
};

const ROW: f32 = 26.0;

/// A list on the left, and a card on the right, both this high.
pub fn side_by_side<T>(
    ui: &mut Ui,
    height: f32,
    state: &mut T,
    list: impl FnOnce(&mut Ui, &mut T),
    card: impl FnOnce(&mut Ui, &mut T),
) {
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), height));
    let (left, right) = whole.split_left_right_at_fraction(0.38);
    let mut part = |rect: Rect, name| {
        ui.new_child(
            bevy_egui::egui::UiBuilder::new().id_salt(name).max_rect(rect).layout(Layout::top_down(Align::Min)),
        )
    };
    list(&mut part(left.with_max_x(left.right() - 12.0), "list"), state);
    let frame = Frame::new().fill(theme::CARD).corner_radius(8).inner_margin(Margin::symmetric(14, 10));
    frame.show(&mut part(right, "card"), |ui| {
        ui.set_min_size(ui.available_size());
        card(ui, state);
    });
}

/// Draws only the rows in view, each a name and a note. Gives whether a row was double-clicked.
pub fn list(
    ui: &mut Ui,
    count: usize,
    chosen: &mut usize,
    reveal: bool,
    row: impl Fn(usize) -> (String, String),
) -> bool {
    let mut is_taken = false;
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding = vec2(8.0, 3.0);
    ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(ui, ROW, count, |ui, shown| {
        if reveal {
            let top = ui.max_rect().top() + (*chosen as f32 - shown.start as f32) * ROW;
            ui.scroll_to_rect(Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + ROW), None);
        }
        for place in shown {
            let (name, note) = row(place);
            let button = Button::selectable(place == *chosen, name).right_text(theme::muted(note).size(12.5));
            let button =
                button.truncate().sense(bevy_egui::egui::Sense::CLICK).min_size(vec2(ui.available_width(), ROW));
            let button = ui.add(button);
            if button.clicked() {
                *chosen = place;
            }
            is_taken |= button.double_clicked();
        }
    });
    is_taken
}

pub fn show(ui: &mut Ui, creature: &CreatureDef, warnings: &[String]) {
    let block = stat_block(creature, builtin());
    ScrollArea::vertical().id_salt(&creature.name).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.heading(&block.name);
        ui.label(theme::muted(&block.subtitle));
        for warning in warnings {
            ui.label(bevy_egui::egui::RichText::new(format!("Note: {warning}")).size(13.0).color(TURN));
        }
        ui.add_space(4.0);
        let mut facts = bevy_egui::egui::text::LayoutJob::default();
        for (place, (label, value)) in block.facts.iter().enumerate() {
            let gap = match *label {
                _ if place == 0 => "",
                "HP" | "Speed" | "Initiative" => "     ",
                _ => "\n",
            };
            facts.append(&format!("{gap}{label} "), 0.0, TextFormat::simple(theme::plain(13.5), MUTED));
            facts.append(value, 0.0, TextFormat::simple(theme::bold(13.5), TEXT));
        }
        ui.label(facts);
        ui.add_space(4.0);
        ui.columns(6, |columns| {
            for (ui, row) in columns.iter_mut().zip(block.abilities) {
                ui.vertical_centered(|ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    ui.label(theme::muted(row.ability.label()).size(11.0));
                    ui.label(format!("{} ({:+})", row.score, row.modifier));
                    ui.label(theme::muted(format!("save {:+}", row.save)).size(12.0));
                });
            }
        });
        for (title, entries) in &block.sections {
            widgets::section(ui, title);
            entries.iter().for_each(|own| entry(ui, own));
        }
        if !block.notes.is_empty() {
            widgets::section(ui, "Notes");
            ui.label(theme::muted(&block.notes).size(13.5));
        }
    });
}

fn entry(ui: &mut Ui, entry: &BlockEntry) {
    let limits = if entry.limits.is_empty() { String::new() } else { format!("({}) ", entry.limits) };
    let mut job = named(&entry.name, &limits);
    let manual = match &entry.left_to_gm {
        _ if !entry.automated => "Not automated.".into(),
        rest if rest.is_empty() => String::new(),
        rest => format!("Not automated: {rest}"),
    };
    for (text, colour) in [(&entry.numbers, TEXT), (&entry.text, MUTED), (&manual, theme::STAMINA)] {
        if !text.is_empty() {
            job.append(&format!("{text} "), 0.0, TextFormat::simple(theme::plain(13.5), colour));
        }
    }
    ui.label(job);
}
