//! What the players' window shows, in type for the far side of a room.

use std::hash::{DefaultHasher, Hash, Hasher};

use bevy_egui::egui::{
    Align, CentralPanel, Color32, Frame, Label, Layout, Margin, Panel, RichText, ScrollArea, Stroke, Ui,
    scroll_area::ScrollBarVisibility,
};

use crate::{
    data::schema::{Kind, RoomDef},
    gui::{
        board::{BoardDisplay, canvas::Canvas},
        theme::{self, DAMAGE, EFFECT, HEALTH, MUTED, STAMINA, TEXT, TURN},
        widgets,
    },
    rules::creature::{CreatureName, Life},
    units::CreatureId,
    view::{Board, PlayersRow, PlayersToken, PlayersView, Seen, Token, Vitality},
};

/// With more rows than this, they are set closer.
const ROOMY: usize = 9;
const MOST_ROWS: usize = 60;

#[derive(Default)]
pub struct Screen {
    /// The revision of the fight that it shows.
    pub revision: Option<u64>,
    view: PlayersView,
    board: Board,
    pub display: BoardDisplay,
}

/// The health to show, its colour, and how full a ring stands for it.
fn health(seen: &Seen) -> (String, Color32, f32) {
    let (words, share) = match (seen.life, seen.health) {
        (Life::Dead, _) => return ("Dead".into(), MUTED, 0.0),
        (Life::Stable, _) => ("Stable".into(), 0.0),
        (Life::Unconscious, _) => ("Down".into(), 0.0),
        (_, Vitality::Unknown) => (String::new(), 0.0),
        (_, Vitality::Numbers { now, max }) => (format!("{now} / {max}"), now as f32 / max.max(1) as f32),
        (_, Vitality::Word(vigour)) => (vigour.word().into(), vigour.share()),
    };
    let colour = match share {
        ..=0.25 => DAMAGE,
        ..=0.5 => STAMINA,
        _ => HEALTH,
    };
    (words, colour, share)
}

/// The board follows a token by its id, and the players know it only by its name.
fn token(token: &PlayersToken) -> Token {
    let mut hasher = DefaultHasher::new();
    token.seen.name.hash(&mut hasher);
    Token {
        id: CreatureId(hasher.finish() as u32),
        name: CreatureName::new(&token.seen.name),
        side: token.seen.side,
        kind: if token.is_thing { Kind::Thing } else { Kind::Npc },
        size: token.size,
        position: token.spot,
        z: token.z,
        picture: token.picture.clone(),
        life: token.seen.life,
        health: health(&token.seen).2,
        effects: token.seen.conditions.len(),
        ..Token::default()
    }
}

impl Screen {
    pub fn take(&mut self, view: PlayersView) {
        let mut tokens: Vec<_> = view.tokens.iter().map(token).collect();
        tokens.sort_by_key(|token| token.id);
        self.board = Board {
            tokens,
            rooms: view.rooms.iter().map(|&(from, to)| RoomDef { from, to, ..RoomDef::default() }).collect(),
            turn: view.tokens.iter().find(|own| own.has_turn).map(|own| token(own).id),
            scenery: view.scenery.clone(),
            ..Board::default()
        };
        self.view = view;
    }

    /// All that a user may have written.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let seen = self
            .view
            .rows
            .iter()
            .filter_map(|row| row.seen.as_ref())
            .chain(self.view.tokens.iter().map(|token| &token.seen));
        let log = self.view.log.iter().flat_map(|line| &line.0).map(|span| &span.text);
        seen.flat_map(|seen| seen.conditions.iter().chain([&seen.name]))
            .chain(log)
            .chain(&self.view.offers)
            .chain(self.view.scenery.zones.iter().map(|zone| &zone.name))
            .map(String::as_str)
    }

    pub fn show(&mut self, ui: &mut Ui, canvas: &mut Canvas) {
        let size = ui.max_rect().size();
        let frame = |fill, x, y| Frame::new().fill(fill).inner_margin(Margin::symmetric(x, y));
        Panel::top("top").exact_size(72.0).frame(frame(theme::PANEL, 22, 0)).show(ui, |ui| self.heading(ui));
        let [width, height] = if self.view.scenery.bounds.is_some() { [0.3, 0.15] } else { [0.4, 0.24] };
        if self.display.true_scale.is_none() {
            let order = Panel::left("order").resizable(false).exact_size(size.x * width);
            order.frame(frame(theme::PANEL, 14, 10)).show(ui, |ui| self.order(ui));
            let log = Panel::bottom("log").resizable(false).exact_size(size.y * height);
            log.frame(frame(theme::LOG_PANEL, 20, 10)).show(ui, |ui| self.log(ui));
        }
        CentralPanel::no_frame().show(ui, |ui| self.display.show(ui, canvas, &self.board, &Default::default()));
    }

    fn log(&self, ui: &mut Ui) {
        let area = ScrollArea::vertical().scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
        area.auto_shrink(false).stick_to_bottom(true).animated(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            self.view.log.iter().for_each(|line| drop(ui.label(theme::line_job(line, &theme::plain(19.0)))));
            self.view.offers.iter().for_each(|offer| drop(ui.label(theme::strong(offer).size(19.0).color(EFFECT))));
        });
    }

    fn heading(&self, ui: &mut Ui) {
        let name = |place: Option<usize>| Some(self.view.rows.get(place?)?.name());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(next) = name(self.view.next) {
                let format = bevy_egui::egui::TextFormat::simple(theme::bold(26.0), TEXT);
                ui.label(widgets::name_cut_to(ui, next, format, ui.available_width() * 0.27));
                ui.label(theme::muted("Next").size(22.0));
                ui.add_space(12.0);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let round = self.view.round.map_or("Get ready".into(), |round| format!("Round {round}"));
                ui.label(theme::muted(round).font(theme::bold(26.0)));
                ui.add_space(14.0);
                if let Some(holder) = name(self.view.turn) {
                    ui.add(Label::new(RichText::new(holder).font(theme::bold(40.0)).color(TURN)).truncate());
                }
            });
        });
    }

    fn order(&self, ui: &mut Ui) {
        let PlayersView { rows, turn, next, .. } = &self.view;
        let is_roomy = rows.len() <= ROOMY;
        let area = ScrollArea::vertical().scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
        area.auto_shrink(false).animated(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = if is_roomy { 6.0 } else { 3.0 };
            let first = turn.unwrap_or(0).saturating_sub(MOST_ROWS / 2);
            for (place, row) in rows.iter().enumerate().skip(first).take(MOST_ROWS) {
                let (fill, edge) = match Some(place) {
                    place if place == *turn => (theme::mix(theme::CARD, TURN, 0.16), TURN),
                    place if place == *next => (theme::CARD, theme::mix(theme::CARD, TEXT, 0.45)),
                    _ => (theme::CARD, theme::CARD),
                };
                let margin = Margin::symmetric(10, if is_roomy { 7 } else { 0 });
                let card = Frame::new().fill(fill).stroke(Stroke::new(1.5, edge)).corner_radius(8).inner_margin(margin);
                let card = card.show(ui, |ui| line(ui, row, if is_roomy { 26.0 } else { 22.0 })).response;
                // The row and the two after it.
                let wanted = card.rect.with_max_y(card.rect.bottom() + if place + 2 < rows.len() { 70.0 } else { 0.0 });
                if Some(place) == *turn && !ui.clip_rect().expand(4.0).contains_rect(wanted) {
                    ui.scroll_to_rect(wanted, Some(Align::Center));
                }
            }
        });
    }
}

fn line(ui: &mut Ui, row: &PlayersRow, size: f32) {
    let is_out = row.seen.as_ref().is_some_and(|seen| seen.life == Life::Dead);
    let size = if is_out { size * 0.75 } else { size };
    ui.spacing_mut().item_spacing = [10.0, 0.0].into();
    ui.allocate_ui_with_layout([ui.available_width(), size * 1.3].into(), Layout::right_to_left(Align::Center), |ui| {
        if let Some((words, colour, _)) = row.seen.as_ref().map(health) {
            ui.label(RichText::new(words).font(theme::bold(size * 0.85)).color(colour));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            let initiative = row.initiative.map_or(String::new(), |score| score.to_string());
            ui.add_sized([32.0, size], Label::new(theme::muted(initiative).size(size * 0.85)).extend());
            let side = row.seen.as_ref().and_then(|seen| seen.side).filter(|_| !is_out);
            let (_, dot) = ui.allocate_space([10.0, 10.0].into());
            ui.painter().circle_filled(dot.center(), 5.5, theme::side_colour(side));
            let format = bevy_egui::egui::TextFormat::simple(theme::bold(size), if is_out { MUTED } else { TEXT });
            ui.label(widgets::name_cut_to(ui, row.name(), format, ui.available_width()));
        });
    });
    let conditions = row.seen.iter().flat_map(|seen| &seen.conditions).map(String::as_str);
    let conditions: Vec<_> = row.surprised.then_some("Surprised").into_iter().chain(conditions).take(8).collect();
    if !conditions.is_empty() {
        Frame::new().inner_margin(Margin { left: 62, bottom: 2, ..Margin::ZERO }).show(ui, |ui| {
            ui.label(RichText::new(conditions.join(" · ")).size(size * 0.75).color(EFFECT));
        });
    }
}
