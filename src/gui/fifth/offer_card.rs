//! Above the turn's card: who may react just now, and a real hit that waits for its damage. It blocks nothing.

use bevy_egui::egui::{
    Button, Frame, KeyboardShortcut, Label, Margin, Panel, RichText, ScrollArea, Stroke, Ui, WidgetType,
};

use super::{choice::Choice, form::Boxes, real_damage::DamageBox};
use crate::{
    gui::{
        fight::Fight,
        shortcuts,
        theme::{self, EFFECT},
        widgets::{self, button_row, named, small_button},
    },
    session::{React, Request},
    view::{Answers, OfferLine, words::OpenOffer},
};

/// The most of the left panel's free height that it takes.
const SHARE: f32 = 0.7;
const OUTSIDE: Margin = Margin::symmetric(12, 8);
const INSIDE: Margin = Margin::symmetric(10, 8);

#[derive(Default)]
pub struct OfferCard {
    damage: DamageBox,
    /// Of its contents, when they were last drawn.
    height: f32,
}

fn react(offer: &OpenOffer, slot: Option<u32>) -> Request {
    Request::React(React { who: offer.who, action: Some(offer.action), slot, ..React::default() })
}

/// What the key that takes an offer asks for.
pub fn take(answers: &Answers) -> Option<Request> {
    answers.first().map(|offer| react(offer, None))
}

/// The other key declines for that creature alone, so that the keys then serve the next.
pub fn pass(answers: &Answers) -> Option<Request> {
    answers.first().map(|offer| Request::Pass(Some(offer.who)))
}

impl OfferCard {
    /// Gives the form that is to open. With `form_asks`, an open form has the box for the damage.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        fight: &mut Fight,
        form_asks: bool,
        requests: &mut Vec<Request>,
    ) -> Option<Choice> {
        let asks_damage = fight.answers.damage.is_some() && !form_asks;
        if !asks_damage {
            self.damage = DamageBox::default();
        }
        let is_waiting = asks_damage || !fight.answers.offers.is_empty();
        if !is_waiting && fight.answers.readied.is_empty() {
            return None;
        }
        let edge = Stroke::new(1.0, if is_waiting { EFFECT } else { theme::RAISED });
        let card =
            Frame::new().fill(theme::CARD).stroke(edge).corner_radius(8).outer_margin(OUTSIDE).inner_margin(INSIDE);
        let height = self.height.min(ui.available_height() * SHARE).max(24.0) + card.total_margin().sum().y;
        let panel = Panel::bottom("offers").resizable(false).show_separator_line(false).exact_size(height);
        let shown = panel.frame(card).show(ui, |ui| {
            let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).animated(false);
            let drawn = area.show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                offers(ui, &fight.answers, requests);
                if asks_damage {
                    self.damage.show(ui, fight, Boxes::default(), false);
                }
                readied(ui, &fight.answers)
            });
            if (std::mem::replace(&mut self.height, drawn.content_size.y) - drawn.content_size.y).abs() > 0.5 {
                ui.ctx().request_repaint();
            }
            drawn.inner
        });
        shown.inner
    }
}

fn offers(ui: &mut Ui, answers: &Answers, requests: &mut Vec<Request>) {
    for same in answers.offers.chunk_by(|one, next| one.offer.cause == next.offer.cause) {
        ui.add(Label::new(theme::strong(&same[0].offer.cause).size(13.5).color(EFFECT)).wrap());
        for own in same.chunk_by(|one, next| one.offer.who == next.offer.who) {
            ui.push_id((own[0].offer.who, &own[0].offer.cause), |ui| creature(ui, own, answers.first(), requests));
        }
    }
}

/// One creature's offers. `keyed` is the one that the keys answer.
fn creature(ui: &mut Ui, own: &[OfferLine], keyed: Option<&OpenOffer>, requests: &mut Vec<Request>) {
    let OpenOffer { who, name, .. } = &own[0].offer;
    let advice = |line: &OfferLine| {
        let subject = if own.len() == 1 { "It" } else { &line.offer.title };
        line.offer.advice().map(|advice| format!(" {subject} {advice}."))
    };
    ui.add(Label::new(named(name, &format!("may react.{}", own.iter().filter_map(advice).collect::<String>()))).wrap());
    button_row(ui, |ui| {
        for OfferLine { offer, detail, higher_slots } in own {
            let is_keyed = keyed == Some(offer);
            let button = small_button(&offer.title).selected(is_keyed && offer.helps != Some(false));
            let button = ui.add(with_key(ui, button, is_keyed.then_some(shortcuts::TAKE_OFFER)));
            widgets::name(&button, WidgetType::Button, &format!("{name}: {}", offer.title));
            if button.on_hover_text(detail).clicked() {
                requests.push(react(offer, None));
            }
            if !higher_slots.is_empty() {
                widgets::small_menu(ui, "Slot", |ui| {
                    let chosen =
                        higher_slots.iter().filter(|level| ui.button(format!("With a level {level} slot")).clicked());
                    requests.extend(chosen.map(|level| react(offer, Some(*level))));
                });
            }
        }
        let key = keyed.filter(|offer| offer.who == *who).map(|_| shortcuts::PASS_OFFER);
        let button = ui.add(with_key(ui, small_button("Pass"), key));
        widgets::name(&button, WidgetType::Button, &format!("{name}: Pass"));
        if button.on_hover_text("Doing anything else passes too.").clicked() {
            requests.push(Request::Pass(Some(*who)));
        }
    });
}

fn with_key(ui: &Ui, button: Button<'static>, key: Option<KeyboardShortcut>) -> Button<'static> {
    match key {
        Some(key) => button.shortcut_text(RichText::new(ui.ctx().format_shortcut(&key)).size(11.5).color(theme::MUTED)),
        None => button,
    }
}

fn readied(ui: &mut Ui, answers: &Answers) -> Option<Choice> {
    let mut wanted = None;
    for held in &answers.readied {
        let when = if held.when.is_empty() { String::new() } else { format!(", for when {}", held.when) };
        ui.add(Label::new(named(&held.name, &format!("has readied {}{when}.", held.title))).wrap());
        button_row(ui, |ui| {
            let button = ui.add(small_button("Release…"));
            widgets::name(&button, WidgetType::Button, &format!("{}: Release", held.name));
            wanted = wanted.or(button.clicked().then_some(Choice::Release(held.who, held.action)));
        });
    }
    wanted
}
