//! The library: find a creature, read its stat block, add several, and see how hard the fight has become.

use std::sync::Arc;

use bevy_egui::egui::{
    Align, ComboBox, Context, DragValue, Id, Key, Layout, Modifiers, RichText, ScrollArea, Ui, WidgetType,
};

use super::{
    common::{self, Feedback},
    stat_block,
};
use crate::{
    data::{
        difficulty::{Rating, difficulty},
        schema::{Catalog, Challenge, CreatureDef, Kind},
        search::{Index, Query},
    },
    gui::{
        fight::Fight,
        request::{AppRequest, OpenDialog},
        theme, widgets,
    },
    rules::creature::Secrecy,
    session::{Enlist, Recruits, Session},
    store::Store,
};

const MOST_AT_ONCE: u32 = 1000;

pub struct Browser {
    index: Index,
    typed: String,
    query: Query,
    /// Each with whether it is the user's own.
    found: Vec<(Arc<CreatureDef>, bool)>,
    chosen: usize,
    count: u32,
    rolled_hp: bool,
    together: bool,
    secrecy: Secrecy,
    /// How many players and their level, for a board that has none yet.
    party: (usize, u32),
    scaling: Option<super::prepare::Scaling>,
    feedback: Feedback,
}

/// One of `options` or none, in a drop-down.
fn filter<T: Copy + PartialEq>(
    ui: &mut Ui,
    any: &str,
    chosen: &mut Option<T>,
    options: Vec<T>,
    label: impl Fn(T) -> String,
) {
    ComboBox::from_id_salt(any).width(104.0).selected_text(chosen.map_or(any.into(), &label)).show_ui(ui, |ui| {
        ui.selectable_value(chosen, None, any);
        options.into_iter().for_each(|option| drop(ui.selectable_value(chosen, Some(option), label(option))));
    });
}

impl Browser {
    pub fn new(fight: &mut Fight, store: &Store, typed: &str) -> Self {
        let feedback = common::share_library(fight, store).err().map(Err);
        let mut own = store.user_library().map(Arc::unwrap_or_clone).unwrap_or_else(|_| Catalog::default());
        let session = &fight.session;
        own.merge(&session.defs().own.own);
        let mut browser = Self {
            index: Index::new(&own),
            typed: typed.into(),
            query: Query::default(),
            found: Vec::new(),
            chosen: 0,
            count: 1,
            rolled_hp: false,
            together: false,
            secrecy: Secrecy::Visible,
            party: (4, 3),
            scaling: None,
            feedback,
        };
        browser.search();
        browser
    }

    /// Lists the user's own creatures.
    pub fn after_import(mut self, count: usize) -> Self {
        self.query.only_own = true;
        self.feedback = Some(Ok(format!("Imported {}.", crate::view::words::count(count as u64, "creature"))));
        self.search();
        self
    }

    /// The name that heads the stat block.
    pub fn shown_name(&self) -> Option<&str> {
        self.found.get(self.chosen).map(|(creature, _)| creature.name.as_str())
    }

    /// `8 kobold together` sets the count and that option too.
    fn search(&mut self) {
        let counted =
            self.typed.trim_start().split_once(' ').and_then(|(count, name)| Some((count.parse::<u32>().ok()?, name)));
        self.count = counted.map_or(self.count, |(count, _)| count.clamp(1, MOST_AT_ONCE));
        let mut words: Vec<_> = counted.map_or(&*self.typed, |(_, name)| name).split_whitespace().collect();
        while let [_, .., last] = words[..] {
            match last {
                "together" => self.together = true,
                "rolled" => self.rolled_hp = true,
                "hidden" => self.secrecy = Secrecy::Hidden,
                "unseen" => self.secrecy = Secrecy::Unseen,
                _ => break,
            }
            words.pop();
        }
        self.query.text = words.join(" ");
        self.found =
            self.index.search(&self.query).into_iter().map(|listing| (listing.creature.clone(), listing.own)).collect();
        self.chosen = 0;
    }

    /// Gives whether Enter was pressed, and whether the chosen row has changed.
    fn search_bar(&mut self, ui: &mut Ui) -> (bool, bool) {
        let id = Id::new("library search");
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        let [down, up, enter] = [Key::ArrowDown, Key::ArrowUp, Key::Enter]
            .map(|key| has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let before = (self.typed.clone(), self.query.clone());
        ui.horizontal(|ui| {
            let width = ui.available_width() - 440.0;
            let field = ui.add_sized(
                [width, 30.0],
                widgets::text_box(&mut self.typed, "A name, or 8 kobold together, or spy unseen").id(id),
            );
            widgets::name(&field, WidgetType::TextEdit, "Search the library");
            widgets::focus_first(ui, &field);
            let ratings: Vec<_> = Challenge::all().collect();
            filter(ui, "Any type", &mut self.query.creature_type, self.index.types().into_iter().collect(), |id| {
                id.title()
            });
            filter(ui, "From CR", &mut self.query.min_cr, ratings.clone(), |cr| format!("From {cr}"));
            filter(ui, "Up to CR", &mut self.query.max_cr, ratings, |cr| format!("Up to {cr}"));
            ui.checkbox(&mut self.query.only_own, "Mine");
        });
        let has_changed = (&before.0, &before.1) != (&self.typed, &self.query);
        if has_changed {
            self.search();
        }
        self.chosen =
            (self.chosen + usize::from(down)).saturating_sub(up.into()).min(self.found.len().saturating_sub(1));
        (enter, has_changed || down || up)
    }

    /// Gives true when the creature is to be added.
    fn options(&mut self, ui: &mut Ui, fight: &Fight, app_requests: &mut Vec<AppRequest>) -> bool {
        let Some((creature, is_own)) = self.found.get(self.chosen).cloned() else {
            ui.allocate_space([0.0, 28.0].into());
            return false;
        };
        let line = ui.horizontal(|ui| {
            let count = ui.add(DragValue::new(&mut self.count).range(1..=MOST_AT_ONCE).prefix("× ").speed(0.05));
            widgets::name(&count, WidgetType::DragValue, "How many");
            self.count = (self.count + u32::from(ui.button("+").clicked())).min(MOST_AT_ONCE);
            ui.checkbox(&mut self.rolled_hp, "Rolled HP");
            ui.checkbox(&mut self.together, "One initiative");
            ui.separator();
            for (secrecy, label, hint) in [
                (Secrecy::Visible, "Seen", "The players see it"),
                (Secrecy::Hidden, "Hidden", "The players see a row called ???"),
                (Secrecy::Unseen, "Unseen", "The players see nothing of it"),
            ] {
                ui.selectable_value(&mut self.secrecy, secrecy, label).on_hover_text(hint);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let is_added = ui.add(widgets::primary("Add", theme::TURN)).on_hover_text("Enter").clicked();
                if ui.button("Copy and edit").clicked() {
                    app_requests
                        .push(OpenDialog::Editor { creature: creature.clone(), in_place: false, news: None }.into());
                }
                ui.add_enabled_ui(creature.cr.is_some() && self.scaling.is_none(), |ui| {
                    widgets::menu(ui, "Scale", |ui| {
                        ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                            for cr in Challenge::all()
                                .filter(|cr| ui.button(format!("To CR {cr}")).clicked())
                                .collect::<Vec<_>>()
                            {
                                self.scaling =
                                    Some(super::prepare::Scaling::start(ui.ctx(), fight, creature.clone(), cr));
                                self.feedback = Some(Ok("Scaling it, and trying it in duels…".into()));
                            }
                        });
                    });
                });
                if is_own && ui.button("Edit").clicked() {
                    app_requests.push(OpenDialog::Editor { creature, in_place: true, news: None }.into());
                }
                is_added
            })
        });
        line.inner.inner
    }

    fn add(&mut self, ctx: &Context, fight: &mut Fight, app_requests: &mut Vec<AppRequest>) {
        let Some((creature, _)) = self.found.get(self.chosen) else { return };
        let enlist = Enlist {
            secrecy: Some(self.secrecy),
            together: self.together,
            rolled_hp: self.rolled_hp,
            ..Enlist::new(Recruits::Library { id: creature.id, count: self.count })
        };
        let added = common::enlist(fight, [enlist], app_requests)
            .map(|_| format!("Added {}.", crate::view::words::count(self.count, "creature")));
        if added.is_ok() {
            // The next name replaces this one, and starts from the usual.
            widgets::select_text(ctx, Id::new("library search"), 0, self.typed.chars().count());
            (self.count, self.secrecy) = (1, Secrecy::Visible);
            let is_typed = |word| self.typed.split_whitespace().any(|typed| typed == word);
            self.together &= !is_typed("together");
            self.rolled_hp &= !is_typed("rolled");
        }
        self.feedback = Some(added);
        ctx.request_repaint();
    }

    /// Gives false once it is closed.
    pub fn show(&mut self, ctx: &Context, fight: &mut Fight, app_requests: &mut Vec<AppRequest>) -> bool {
        if let Some(scaled) = self.scaling.as_ref().and_then(|scaling| scaling.poll()) {
            (self.scaling, self.feedback) =
                (None, scaled.map(|editor| app_requests.push(editor.into())).err().map(Err));
        }
        widgets::dialog(ctx, "Library", 980.0, |ui| {
            let (mut is_added, reveal) = self.search_bar(ui);
            let list = |ui: &mut Ui, browser: &mut Self| {
                let Self { found, chosen, .. } = browser;
                is_added |= stat_block::list(ui, found.len(), chosen, reveal, |place| {
                    let (creature, is_own) = &found[place];
                    let origin = match is_own {
                        true => "mine",
                        false if crate::data::load::revised_bestiary().contains_key(&creature.id) => "2024",
                        false => "2014",
                    };
                    let rank = creature
                        .cr
                        .map(|cr| format!("CR {cr}"))
                        .or(creature.level.map(|level| format!("level {level}")));
                    (creature.name.clone(), format!("{origin}  {}", rank.unwrap_or_default()))
                });
            };
            let card = |ui: &mut Ui, browser: &mut Self| match browser.found.get(browser.chosen) {
                Some((creature, _)) => stat_block::show(ui, creature, &[]),
                None => drop(ui.label(theme::muted("Nothing matches. File ▸ Import brings your own creatures in."))),
            };
            stat_block::side_by_side(ui, common::list_height(ctx, 240.0), self, list, card);
            is_added |= self.options(ui, fight, app_requests);
            ui.horizontal(|ui| {
                let more = self.found.get(self.chosen).map(|(creature, _)| (&**creature, self.count));
                show_difficulty(ui, &fight.session, &mut self.party, more);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| common::feedback(ui, &self.feedback));
            });
            if is_added {
                self.add(ctx, fight, app_requests);
            }
        })
    }
}

/// How hard the living foes are for the players on the board, and how hard they would be with `more`.
fn show_difficulty(ui: &mut Ui, session: &Session, party: &mut (usize, u32), more: Option<(&CreatureDef, u32)>) {
    let (mut levels, mut foes) = crate::view::difficulty::ratings(session.world(), session.arena());
    if levels.is_empty() {
        ui.add(DragValue::new(&mut party.0).range(1..=12).speed(0.05).suffix(" players"));
        ui.add(DragValue::new(&mut party.1).range(1..=20).speed(0.05).prefix("level "));
        levels = vec![party.1; party.0];
    }
    let now = difficulty(&levels, &foes);
    let more = more
        .filter(|(creature, _)| creature.kind != Kind::Player)
        .and_then(|(creature, count)| Some((creature.cr?, count)));
    foes.extend(more.into_iter().flat_map(|(cr, count)| std::iter::repeat_n(cr, count as usize)));
    let then = difficulty(&levels, &foes).filter(|_| more.is_some());
    for (heading, ratings) in [("Now", now), ("With this", then)] {
        let Some(ratings) = ratings else { continue };
        ui.label(theme::muted(heading).size(13.0));
        rating_chip(ui, "2014: ", &ratings.by_2014);
        rating_chip(ui, "2024: ", &ratings.by_2024);
        ui.add_space(8.0);
    }
}

pub fn rating_chip(ui: &mut Ui, before: &str, Rating { label, xp, bands }: &Rating) {
    let bands: String = bands.iter().map(|(band, xp)| format!("\n{band}: {xp} XP")).collect();
    let colour = if matches!(*label, "Deadly" | "Beyond high") { theme::DAMAGE } else { theme::EFFECT };
    widgets::chip(ui, &format!("{before}{label}"), colour)
        .on_hover_text(RichText::new(format!("This fight counts {xp} XP.{bands}")));
}
