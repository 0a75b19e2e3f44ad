//! Under the scoreboard: whose turn it is, what it has used, and what is due.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use bevy_egui::egui::{Align, Context, Frame, Id, Key, Label, Layout, Margin, Panel, ScrollArea, Ui, WidgetType};

use super::{choice::Choice, form::parse_number, means};
use crate::{
    gui::{
        fight::Fight,
        reply::Notice,
        request::AppRequest,
        shortcuts,
        theme::{self, TURN},
        widgets::{self, button_row, named, small_button},
    },
    rules::journal::Audience,
    session::{
        Request,
        request::table::{RealAnswer, TableRequest},
    },
    units::CreatureId,
    view::{Due, DueRoll, Means, Table},
};

/// The most of the left panel's height that it takes.
const SHARE: f32 = 0.46;

#[derive(Default)]
pub struct TurnCard {
    /// The first die that is waited for is to get the focus, if there is one.
    pub wants_focus: bool,
    revision: Option<u64>,
    due: Due,
    means: Means,
    could_resist: Vec<CreatureId>,
    suggestions: super::suggestions::Suggestions,
    faces: HashMap<CreatureId, String>,
    /// The round and the holder of the turn that is being timed, and when it began.
    timed: Option<((u32, CreatureId), Instant)>,
    /// Of its contents, when they were last drawn.
    height: f32,
}

impl TurnCard {
    /// With no table, the timer is off.
    pub fn time_turn(&mut self, ctx: &Context, table: Option<&Table>) {
        let turn = table.and_then(|table| Some((table.round, table.turn?)));
        self.timed = turn.map(|turn| self.timed.filter(|(timed, _)| *timed == turn).unwrap_or((turn, Instant::now())));
        if turn.is_some() {
            ctx.request_repaint_after(Duration::from_secs(1));
        }
    }
    fn refresh(&mut self, fight: &mut Fight) {
        let session = &mut fight.session;
        if self.revision.replace(session.revision()) != Some(session.revision()) {
            self.due = Due::of(session.viewer_for(Audience::Gm));
            self.means = session.ask(|fight| fight.holder().map(|who| Means::of(fight, who)).unwrap_or_default());
            self.could_resist = session.could_resist();
            self.faces.clear();
            self.suggestions = super::suggestions::Suggestions::of(session);
        }
    }

    fn roll(&mut self, ui: &mut Ui, place: usize, fight: &mut Fight) -> bool {
        let DueRoll { who, name, what, against, is_death_save } = &self.due.rolls[place];
        if !against.is_empty() && (place == 0 || self.due.rolls[place - 1].against != *against) {
            ui.label(
                theme::muted(format!("Saves: {against} ({})", ui.ctx().format_shortcut(&shortcuts::ANSWER))).size(13.0),
            );
        }
        let (text, mut request) = (self.faces.entry(*who).or_default(), None);
        ui.add(Label::new(named(name, what)).wrap());
        ui.push_id(who, |ui| {
            ui.allocate_ui_with_layout(
                [ui.available_width(), 28.0].into(),
                Layout::right_to_left(Align::Center),
                |ui| {
                    let asked = if *is_death_save { "d20" } else { "total" };
                    let field =
                        ui.add_sized([52.0, 28.0], widgets::text_box(text, asked).id(Id::new(("answer", *who))));
                    widgets::name(&field, WidgetType::TextEdit, &format!("{name}'s {asked}"));
                    for (label, passed) in [("Fail", false), ("Pass", true)].into_iter().filter(|_| !is_death_save) {
                        let button = ui.add(small_button(label));
                        widgets::name(&button, WidgetType::Button, &format!("{name}: {label}"));
                        if button.clicked() {
                            request = Some(Ok(Request::Table(TableRequest::Answer(*who, RealAnswer::Passed(passed)))));
                        }
                    }
                    if place == 0 && self.wants_focus {
                        field.request_focus();
                        field.scroll_to_me(None);
                    }
                    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                    let is_rolled = ui.add(small_button("Roll")).on_hover_text("The program throws it").clicked();
                    if entered || is_rolled {
                        let typed = if is_rolled { "" } else { text };
                        request = Some(if *is_death_save {
                            parse_number(typed).map(|face| Request::DeathSave(*who, face))
                        } else {
                            let total = |total| Request::Table(TableRequest::Answer(*who, RealAnswer::Total(total)));
                            parse_number(typed).map(|typed| typed.map_or(Request::RollAnswer(*who), total))
                        });
                    }
                },
            );
        });
        match request {
            Some(Ok(request)) => drop(fight.execute(request)),
            Some(Err(problem)) => fight.notice = Some(Notice::problem(&problem)),
            None => return false,
        }
        ui.ctx().request_repaint();
        true
    }
}

/// Gives the form that is to open.
pub fn show(
    ui: &mut Ui,
    fight: &mut Fight,
    card: &mut TurnCard,
    requests: &mut Vec<Request>,
    app_requests: &mut Vec<AppRequest>,
) -> Option<Choice> {
    card.refresh(fight);
    if fight.table.turn.is_none() && card.due.rolls.is_empty() {
        card.wants_focus = false;
        return None;
    }
    let height = card.height.clamp(40.0, (ui.max_rect().height() * SHARE).max(40.0)) + 18.0;
    let frame = Frame::new().fill(theme::LOG_PANEL).inner_margin(Margin { left: 12, right: 12, top: 10, bottom: 8 });
    let shown = Panel::bottom("turn").resizable(false).exact_size(height).frame(frame).show(ui, |ui| {
        let drawn = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).animated(false).show(ui, |ui| {
            heading(ui, fight, card, requests, app_requests);
            rolls(ui, card, fight);
            if card.due.rolls.is_empty() && fight.answers.offers.is_empty() {
                card.suggestions.show(ui, requests);
            }
            reminders(ui, fight, card, requests, app_requests)
        });
        if (std::mem::replace(&mut card.height, drawn.content_size.y) - drawn.content_size.y).abs() > 0.5 {
            ui.ctx().request_repaint();
        }
        drawn.inner
    });
    shown.inner
}

fn heading(
    ui: &mut Ui,
    fight: &Fight,
    card: &TurnCard,
    requests: &mut Vec<Request>,
    app_requests: &mut Vec<AppRequest>,
) {
    let Some(row) = fight.table.turn.and_then(|id| fight.table.row(id)) else { return };
    let key = |ui: &Ui, shortcut| ui.ctx().format_shortcut(&shortcut);
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().button_padding = [8.0, 4.0].into();
            let autopilot = bevy_egui::egui::containers::menu::MenuButton::from_button(small_button("Autopilot ▾"));
            autopilot.ui(ui, |ui| {
                widgets::menu_spacing(ui);
                if ui
                    .add(bevy_egui::egui::Button::new("Play this turn").shortcut_text(key(ui, shortcuts::AUTO_TURN)))
                    .clicked()
                {
                    requests.push(Request::AutoTurn);
                }
                if let Some(side) =
                    row.side.filter(|side| ui.button(format!("Play on while the {side} have the turn")).clicked())
                {
                    requests.push(Request::AutoSide(side));
                }
            });
            if ui.add(small_button("Act…")).on_hover_text(key(ui, shortcuts::ACT)).clicked() {
                app_requests.push(AppRequest::OpenPalette);
            }
            if let Some(seconds) = card.timed.map(|(_, began)| began.elapsed().as_secs()) {
                ui.label(theme::muted(format!("{}:{:02}", seconds / 60, seconds % 60)).monospace());
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(widgets::caption(&row.name).color(TURN)).truncate());
            });
        });
    });
    if card.due.is_lair {
        return means::notes(ui, row.id, &card.due.notes, ("Lair actions", "Write the lair's actions here."));
    }
    means::economy(ui, row.id, &card.means, requests);
    if !card.due.notes.is_empty() {
        ui.label(theme::muted(&card.due.notes).size(13.0));
    }
}

fn rolls(ui: &mut Ui, card: &mut TurnCard, fight: &mut Fight) {
    let answered = (0..card.due.rolls.len()).filter(|place| card.roll(ui, *place, fight)).count();
    card.wants_focus = answered > 0;
}

fn reminders(
    ui: &mut Ui,
    fight: &Fight,
    card: &TurnCard,
    requests: &mut Vec<Request>,
    app_requests: &mut Vec<AppRequest>,
) -> Option<Choice> {
    let mut wanted = None;
    for &id in &card.could_resist {
        button_row(ui, |ui| {
            ui.label(named(&fight.session.name(id), "failed a save."));
            if ui.add(small_button("Legendary resistance")).clicked() {
                requests.push(Request::LegendaryResistance(id));
            }
        });
    }
    for news in &card.due.news {
        ui.label(bevy_egui::egui::RichText::new(news).size(13.0).color(theme::EFFECT));
    }
    for offer in &card.due.offers {
        ui.label(theme::muted(&offer.heading).size(13.0));
        button_row(ui, |ui| {
            for (action, title) in &offer.actions {
                if ui.add(small_button(title)).clicked() {
                    wanted = Some(Choice::Action(offer.who, *action));
                }
            }
        });
    }
    if !fight.table.is_contested && fight.table.turn.is_some() {
        button_row(ui, |ui| {
            ui.label(theme::muted("Only one side is standing.").size(13.0));
            if ui.add(small_button("End the fight")).clicked() {
                app_requests.push(AppRequest::EndFight);
            }
        });
    }
    wanted
}
