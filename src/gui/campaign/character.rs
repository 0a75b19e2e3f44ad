//! The sheet of a creature on the board. Each change is made at once, as an undo step.

use bevy::prelude::Entity;
use bevy_egui::egui::{Align, Button, Context, Label, Layout, RichText, ScrollArea, Ui, WidgetType};

use super::common::{self, Feedback};
use crate::{
    data::schema::{Ability, SkillName},
    gui::{
        fields::edit,
        fight::Fight,
        picker::{self, Stock},
        theme, widgets,
    },
    session::{
        Path, Request, Session,
        fields::{self, Listing, split_list},
    },
    units::{CreatureId, Id, quotes::join_list},
};

const BASICS: [(&str, &str); 10] = [
    ("name", "Name"),
    ("level", "Level"),
    ("max_hp", "Hit points"),
    ("ac", "Armor class"),
    ("speed", "Speed"),
    ("initiative_bonus", "Initiative bonus"),
    ("weapon_bonus", "Magic bonus of the weapon"),
    ("extra_attacks", "Extra attacks"),
    ("spell.dc", "Spell save DC"),
    ("spell.attack", "Spell attack bonus"),
];

pub struct Character {
    who: CreatureId,
    feedback: Feedback,
}

/// One frame of the form, and what it asks to set.
struct Page<'a> {
    session: &'a Session,
    who: Entity,
    listed: Vec<Listing>,
    changes: Vec<(String, String)>,
}

impl Page<'_> {
    /// A keyed field that is not in use is in no list.
    fn listing(&self, path: &str) -> Option<Listing> {
        let (world, arena) = (self.session.world(), self.session.arena());
        Some(fields::find(world, arena, path, false).ok()?.listing(world, arena, self.who))
    }

    fn field(&mut self, ui: &mut Ui, path: &str, label: &str) {
        let value = self.listing(path).and_then(|field| edit(ui, &field, label));
        self.changes.extend(value.map(|value| (path.into(), value)));
    }

    fn pick(&self, ui: &mut Ui, label: &str, name: &str, stock: Stock) -> Option<Id> {
        ui.spacing_mut().button_padding = [8.0, 3.0].into();
        picker::pick(ui, label, name, || stock.offers(self.session.defs().layers()))
    }

    fn choice(&mut self, ui: &mut Ui, path: &str, label: &str, stock: Stock) {
        let now = self.listing(path).map_or(String::new(), |field| Id::new(&field.value).title());
        ui.allocate_ui_with_layout([ui.available_width(), 24.0].into(), Layout::right_to_left(Align::Center), |ui| {
            let picked = self.pick(ui, &format!("{now} ▾"), label, stock);
            self.changes.extend(picked.map(|id| (path.into(), id.to_string())));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(theme::muted(label).size(13.0)).truncate())
            });
        });
    }

    /// Gives what was added, with true, or clicked away.
    fn chips(&self, ui: &mut Ui, title: &str, held: &[Id], stock: Stock) -> Option<(Id, bool)> {
        widgets::section(ui, title);
        let mut change = None;
        widgets::button_row(ui, |ui| {
            for id in held {
                let chip =
                    ui.add(Button::new(RichText::new(format!("{} ✕", id.title())).size(12.0).color(theme::EFFECT)));
                widgets::name(&chip, WidgetType::Button, &format!("Remove {}", id.title()));
                change = change.or(chip.clicked().then_some((*id, false)));
                chip.on_hover_ui(|ui| {
                    let about = stock
                        .offers(self.session.defs().layers())
                        .into_iter()
                        .find(|(own, about)| own == id && !about.is_empty());
                    ui.label(about.map_or("Click to remove it.".into(), |(_, about)| about));
                });
            }
            change = change.or(self.pick(ui, "+ Add", &format!("Add to {title}"), stock).map(|id| (id, true)));
        });
        change
    }

    fn list(&mut self, ui: &mut Ui, path: &str, title: &str, stock: Stock) {
        let mut held: Vec<_> =
            self.listing(path).iter().flat_map(|field| split_list(&field.value)).map(|item| Id::new(&item)).collect();
        if let Some((id, is_added)) = self.chips(ui, title, &held, stock) {
            held.retain(|own| *own != id);
            held.extend(is_added.then_some(id));
            self.changes.push((path.into(), if held.is_empty() { "none".into() } else { join_list(&held) }));
        }
    }

    /// The keys of `prefix` whose value is not `unset`.
    fn keyed(&mut self, ui: &mut Ui, prefix: &str, title: &str, stock: Stock, [unset, set]: [&str; 2]) {
        let held =
            self.listed.iter().filter(|field| field.value != unset).filter_map(|field| field.path.strip_prefix(prefix));
        let held: Vec<_> = held.filter(|key| !key.contains('.')).map(Id::new).collect();
        let change = self.chips(ui, title, &held, stock);
        self.changes
            .extend(change.map(|(id, is_added)| (format!("{prefix}{id}"), if is_added { set } else { unset }.into())));
    }

    fn basics(&mut self, ui: &mut Ui) {
        widgets::section(ui, "Basics");
        self.choice(ui, "class", "Class", Stock::Classes);
        BASICS.iter().for_each(|(path, label)| self.field(ui, path, label));
        self.choice(ui, "weapon", "Weapon", Stock::Weapons);
        self.choice(ui, "offhand", "In the other hand", Stock::Weapons);
        widgets::folded(ui, "Spell slots", |ui| {
            (1..=9).for_each(|level| self.field(ui, &format!("max_slots.{level}"), &format!("Level {level}")))
        });
    }

    fn abilities(&mut self, ui: &mut Ui) {
        widgets::section(ui, "Ability scores");
        Ability::ALL.iter().for_each(|ability| self.field(ui, ability.word(), &ability.label()));
        widgets::section(ui, "Saving throws");
        Ability::ALL
            .iter()
            .for_each(|ability| self.field(ui, &format!("saves.{ability}"), &format!("{} save", ability.label())));
        widgets::folded(ui, "Skills", |ui| {
            SkillName::WORDS
                .iter()
                .for_each(|skill| self.field(ui, &format!("skills.{skill}"), &Id::new(skill).title()))
        });
    }

    fn powers(&mut self, ui: &mut Ui) {
        self.list(ui, "feats", "Features, traits and magic items", Stock::Features);
        self.keyed(ui, "knows.", "Spells and actions", Stock::Actions, ["false", "true"]);
        self.keyed(ui, "resist.", "Resistances", Stock::DamageTypes, ["normal", "resistant"]);
        self.list(ui, "immune", "Cannot be", Stock::Conditions);
        self.list(ui, "masteries", "Weapon masteries", Stock::Weapons);
    }
}

impl Character {
    pub fn new(who: CreatureId) -> Self {
        Self { who, feedback: None }
    }

    /// Gives false once it is closed.
    pub fn show(&mut self, ctx: &Context, fight: &mut Fight) -> bool {
        let Some(who) = fight.session.entity(self.who) else { return false };
        let session = &fight.session;
        let mut page =
            Page { session, who, listed: fields::list(session.world(), session.arena(), who), changes: Vec::new() };
        let is_open = widgets::dialog(ctx, "Character sheet", 940.0, |ui| {
            let height = common::list_height(ctx, 170.0).min(460.0);
            ui.spacing_mut().item_spacing.x = 18.0;
            ui.columns(3, |columns| {
                for (index, (ui, part)) in
                    columns.iter_mut().zip([Page::basics, Page::abilities, Page::powers]).enumerate()
                {
                    ui.spacing_mut().item_spacing = [6.0, 3.0].into();
                    let area = ScrollArea::vertical()
                        .id_salt(index)
                        .max_height(height)
                        .min_scrolled_height(height)
                        .auto_shrink(false);
                    area.show(ui, |ui| ui.vertical(|ui| part(&mut page, ui)));
                }
            });
            ui.horizontal(|ui| {
                if ui.add(widgets::primary("Done", theme::TURN)).clicked() {
                    ui.close();
                }
                common::feedback(ui, &self.feedback);
            });
        });
        let mut is_refused = false;
        for (path, value) in page.changes {
            self.feedback =
                fight.session.execute(Request::Set(Path::Creatures(vec![self.who], path), value)).err().map(Err);
            is_refused |= self.feedback.is_some();
            ctx.request_repaint();
        }
        is_open || is_refused
    }
}
