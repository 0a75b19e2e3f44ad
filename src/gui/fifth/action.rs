//! An attack, a spell or any other action: on whom, with which slot, and on whose dice.

use std::sync::Arc;

use bevy_egui::egui::{Key, Modifiers, RichText, Ui};

use super::{
    form::{self, Boxes, Outcome, parse_number},
    open_form::Form,
    real_damage::{self, DamageBox},
    targets::{self, FormContext},
};
use crate::{
    data::schema::{self, ActionDef, Activation},
    gui::{
        theme,
        widgets::{button_row, named, small_button},
    },
    rules::{
        actions,
        agenda::{Agenda, Waiting},
        attack,
        creature::{Life, Stock},
        journal::{Alteration, Event, Fact},
        modifiers::Scope,
        values::{Edge, Order, RealDamage, Test},
    },
    session::{Attack, AttackInput, Request, Source, Use},
    units::{CreatureId, Id},
    view::{ActionLine, Sheet, describe_limits},
};

const TO_HIT: &str = "To hit";
const WHEN: &str = "When";
const ROLLED: &str = "Real roll";

/// How far the form has come. A number is where its attack begins in the journal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Roll,
    Ready,
    Answers(u64),
    Damage(u64),
}

pub struct ActionForm {
    user: CreatureId,
    def: Arc<ActionDef>,
    detail: String,
    is_aimed: bool,
    /// A player most likely has real dice.
    is_player: bool,
    /// The slots that could pay for it, by level.
    slots: Vec<(u32, Stock)>,
    may_be_legendary: bool,
    /// Attacks of the same action that are still to come.
    attacks_left: u32,
    options: Use,
    to_hit: String,
    face: String,
    amount: String,
    step: Step,
    damage: DamageBox,
    may_be_readied: bool,
    when: String,
    /// A real total was a critical hit.
    critical: bool,
    /// How the last attack of this action went.
    verdict: Option<String>,
}

impl ActionForm {
    pub fn new(hand: &mut FormContext, user: CreatureId, action: Id) -> Option<Self> {
        let session = &mut hand.fight.session;
        let who = session.entity(user)?;
        let line: ActionLine = Sheet::with_common_actions(session.world(), session.arena(), who)
            .actions
            .into_iter()
            .find(|line| line.def.id == action)?;
        let def = line.def.clone();
        let mut form = session.ask(|fight| {
            let level = def
                .spell
                .as_ref()
                .map(|spell| spell.level)
                .filter(|_| actions::slot_for(fight, who, &def, None) != Ok(None));
            let slots = (1..).zip(fight.reserves(who).slots.iter().copied());
            let is_attack_action =
                def.attack.is_some() && def.spell.is_none() && def.activation() == Activation::Action;
            Some(Self {
                user,
                detail: [line.detail.clone()]
                    .into_iter()
                    .chain(describe_limits(&def))
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join(" · "),
                is_aimed: def.farthest().is_some() || !def.sequence.is_empty(),
                is_player: fight.identity(who).is_player(),
                slots: slots.filter(|(own, stock)| level.is_some_and(|level| *own >= level) && stock.max > 0).collect(),
                may_be_legendary: fight.reserves(who).legendary_actions.max > 0
                    && actions::legendary_cost(&def, &Order::default()) == 0,
                attacks_left: if is_attack_action && !fight.economy(who).action {
                    Scope::of(fight, who).extra_attacks(&def) as u32
                } else {
                    0
                },
                options: Use { user, action, ..Use::default() },
                to_hit: String::new(),
                face: String::new(),
                amount: String::new(),
                step: Step::Roll,
                damage: DamageBox::default(),
                may_be_readied: fight.holder() == Some(who)
                    && !fight.economy(who).action
                    && def.activation() == Activation::Action
                    && def.sequence.is_empty(),
                when: String::new(),
                critical: false,
                verdict: None,
                def: def.clone(),
            })
        })?;
        form.options.slot = form.slots.iter().find(|(_, stock)| stock.left > 0).map(|(level, _)| *level);
        // Whoever was selected for a look at its sheet, or for the last action, is no target.
        let selected = hand.selection.ids();
        let can_be_hit =
            |id| hand.fight.table.row(id).is_some_and(|row| row.life != Life::Dead && row.health.is_some());
        let is_stale = selected.iter().any(|id| !can_be_hit(*id) || (line.is_harmful && *id == user));
        let takes_one = def.targets.is_none() && def.strikes.is_none() && def.sequence.is_empty();
        if form.is_aimed && (def.area.is_some() || is_stale || (takes_one && selected.len() > 1)) {
            hand.selection.set([]);
        }
        hand.template.take_up(hand.fight, user, &def, hand.selection);
        Some(form)
    }

    /// Its attack roll can be a real die.
    fn is_single_attack(&self) -> bool {
        self.def.attack.is_some() && self.def.strikes.unwrap_or(1) == 1 && !self.options.legendary
    }

    fn has_save(&self) -> bool {
        self.def.attack.is_none() && self.def.any_outcome(|outcome| matches!(outcome, schema::Outcome::Save(_)))
    }

    fn request(&self, hand: &FormContext) -> Result<Request, String> {
        let targets = if self.is_aimed { hand.chosen()? } else { Vec::new() };
        let input = match (parse_number(&self.to_hit)?, parse_number(&self.face)?) {
            (_, Some(face)) => AttackInput::Face(face),
            (Some(total), None) => AttackInput::Total(total),
            (None, None) => {
                let total = parse_number(&self.amount)?.filter(|_| self.def.has_one_amount());
                return Ok(Request::Use(Use { targets, total, passed: hand.passed(), ..self.options.clone() }));
            }
        };
        let [target] = targets[..] else { return Err("A real die is for one target.".into()) };
        Ok(Request::Attack(self.attack(target, input)))
    }

    fn attack(&self, target: CreatureId, input: AttackInput) -> Attack {
        let Use { adv, dis, force, any_range, slot, .. } = self.options;
        let (weapon, by, critical) = (Some(self.def.id), Source::Creature(self.user), self.critical);
        Attack { target, weapon, by, adv, dis, input, damage: RealDamage::Asked, critical, force, any_range, slot }
    }

    fn show_options(&mut self, ui: &mut Ui, boxes: &mut Boxes, defs: crate::data::lookup::Lookup) {
        if self.is_single_attack() {
            boxes.text(ui, TO_HIT, &mut self.to_hit, "Real total, if any");
            boxes.text(ui, "or the d20", &mut self.face, "Real face, if any");
            self.critical &= !self.to_hit.trim().is_empty();
            if !self.to_hit.trim().is_empty() {
                ui.checkbox(&mut self.critical, theme::muted("It was a critical hit").size(13.0));
            }
        } else if self.def.has_one_amount() {
            boxes.text(ui, ROLLED, &mut self.amount, "Real total, if any");
        }
        self.options.form = super::variant::show(ui, &self.def, self.options.form, defs);
        if !self.slots.is_empty() {
            form::labelled(ui, "Slot", |ui| {
                button_row(ui, |ui| {
                    for (level, stock) in &self.slots {
                        let button = small_button(&format!("{level} · {} left", stock.left))
                            .selected(self.options.slot == Some(*level));
                        if ui
                            .add_enabled(stock.left > 0, button)
                            .on_hover_text(format!("{} of {} left", stock.left, stock.max))
                            .clicked()
                        {
                            self.options.slot = Some(*level);
                        }
                    }
                });
            });
        }
        if self.def.attack.is_some() || !self.def.sequence.is_empty() {
            form::edge(ui, &mut self.options.adv, &mut self.options.dis);
        }
        if self.may_be_legendary {
            ui.checkbox(&mut self.options.legendary, theme::muted("As a legendary action").size(13.0));
        }
    }

    fn show_roll(&mut self, ui: &mut Ui, hand: &mut FormContext, mut boxes: Boxes) -> Outcome {
        if self.is_aimed {
            hand.name_targets(ui, &mut boxes);
        }
        let aim_again = small_button("Aim on the board again").sense(bevy_egui::egui::Sense::CLICK);
        if self.def.area.is_some() && self.is_aimed && !hand.template.is_armed() && ui.add(aim_again).clicked() {
            hand.template.take_up(hand.fight, self.user, &self.def, hand.selection);
        }
        self.show_options(ui, &mut boxes, hand.fight.session.defs());

        let mut request = self.request(hand);
        if let Some(obstacle) = hand.try_out(&request) {
            ui.label(RichText::new(obstacle.replace(", or add --force", "")).size(13.0).color(theme::DAMAGE));
            let afar = self.at_any_range(hand);
            if afar.clone().is_ok_and(|afar| hand.fight.session.preview(afar).is_ok())
                && ui.add(small_button("Ignore the range, but pay")).clicked()
            {
                boxes.entered = true;
                return self.submit(ui, hand, boxes, afar);
            }
            let anyway = small_button("Force it, at no cost").shortcut_text(RichText::new("Shift+Enter").size(12.0));
            if ui.add(anyway).clicked() || ui.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::Enter)) {
                (self.options.force, boxes.entered) = (true, true);
                request = self.request(hand);
                self.options.force = false;
            } else {
                boxes.is_barred = true;
            }
        }
        self.submit(ui, hand, boxes, request)
    }

    fn at_any_range(&mut self, hand: &FormContext) -> Result<Request, String> {
        self.options.any_range = true;
        let request = self.request(hand);
        self.options.any_range = false;
        request
    }

    /// The form's button, and all that is under it.
    fn submit(
        &mut self,
        ui: &mut Ui,
        hand: &mut FormContext,
        boxes: Boxes,
        request: Result<Request, String>,
    ) -> Outcome {
        let is_real = matches!(request, Ok(Request::Attack(_)));
        let verb = match &self.def.spell {
            _ if is_real => "Does it hit?",
            Some(_) => "Cast",
            None if self.def.attack.is_some() || !self.def.sequence.is_empty() => "Roll",
            None => "Use",
        };
        let logged = hand.fight.session.journal().end();
        match boxes.submit(ui, hand.fight, verb, &request) {
            Outcome::Done if self.def.attack.is_some() && (is_real || self.attacks_left > 0) => {
                (self.step, self.may_be_readied) = (Step::Answers(logged), false);
                return Outcome::Open;
            }
            Outcome::Open => {}
            closed => return closed,
        }
        let ready = small_button("Ready it…");
        if self.may_be_readied
            && ui.add(ready).on_hover_text("Spend the action now, and use it as a reaction").clicked()
        {
            self.step = Step::Ready;
            form::focus(ui.ctx(), WHEN);
        }
        if self.def.attack.is_some() || !self.def.sequence.is_empty() {
            self.show_odds(ui, hand);
        } else if self.is_aimed {
            hand.show_forecast(ui, self.has_save(), self.amount.trim().is_empty());
        }
        if !self.def.text.is_empty() {
            ui.label(theme::muted(&self.def.text).size(13.0));
        }
        Outcome::Open
    }

    /// Each target's armor class, and why the roll leans.
    fn show_odds(&self, ui: &mut Ui, hand: &mut FormContext) {
        for row in hand.selection.ids().iter().take(8).filter_map(|id| hand.fight.table.row(*id)) {
            let session = &mut hand.fight.session;
            let edge: Edge = session.ask(|fight| {
                let order = Order { user: self.user, ..Order::default() };
                let cause = actions::cause_of(fight, fight.anyone(self.user), &self.def, &order, false);
                attack::edge_of(fight, &self.def, &attack::aim(&cause, &order, row.id))
            });
            let leanings = [("advantage", edge.advantage), ("disadvantage", edge.disadvantage)];
            let leanings = leanings
                .into_iter()
                .filter_map(|(word, why)| Some(format!(" · {word} ({})", why?.title().to_lowercase())));
            let detail = format!(
                "AC {}{}",
                row.ac.as_ref().map_or("10".into(), |ac| ac.value.to_string()),
                leanings.collect::<String>()
            );
            ui.label(named(&row.name, &detail));
        }
    }

    /// Follows an attack through the reactions and the damage that it waits for.
    fn follow_attack(&mut self, ui: &mut Ui, hand: &mut FormContext, boxes: Boxes, logged: u64) -> Outcome {
        let Some(verdict) = verdict_since(hand, logged) else {
            // It was undone, or stopped before its roll.
            if hand.fight.session.of_arena::<Agenda>().waiting.is_none() {
                (self.step, self.verdict) = (Step::Roll, None);
                form::focus(ui.ctx(), self.main_box());
                return Outcome::Open;
            }
            return self.await_answers(ui, hand, boxes);
        };
        ui.label(theme::strong(&verdict).color(theme::TURN));
        self.verdict = Some(verdict);
        match hand.fight.session.of_arena::<Agenda>().waiting {
            None => self.next_attack(ui, hand),
            Some(Waiting::Damage(..)) => {
                self.step = Step::Damage(logged);
                self.damage.show(ui, hand.fight, boxes, true).while_open()
            }
            Some(_) => {
                self.step = Step::Answers(logged);
                self.await_answers(ui, hand, boxes)
            }
        }
    }

    fn await_answers(&self, ui: &mut Ui, hand: &mut FormContext, boxes: Boxes) -> Outcome {
        ui.label(theme::muted("It waits for an answer, on the card at the left.").size(13.0));
        if hand.fight.answers.offers.is_empty() {
            return Outcome::Open;
        }
        boxes.submit(ui, hand.fight, "Pass, and go on", &Ok(Request::Pass(None))).while_open()
    }

    fn show_ready(&mut self, ui: &mut Ui, hand: &mut FormContext, mut boxes: Boxes) -> Outcome {
        boxes.text(ui, WHEN, &mut self.when, "the orc moves");
        let Use { user: who, action, slot, .. } = self.options;
        let request = Request::Ready { who, action, slot, when: self.when.trim().into() };
        boxes.submit(ui, hand.fight, "Ready it", &Ok(request))
    }

    fn next_attack(&mut self, ui: &Ui, hand: &FormContext) -> Outcome {
        let Some(left) = self.attacks_left.checked_sub(1) else { return Outcome::Done };
        (self.attacks_left, self.step) = (left, Step::Roll);
        [&mut self.to_hit, &mut self.face, &mut self.amount].into_iter().for_each(String::clear);
        self.verdict.iter_mut().for_each(|verdict| verdict.push_str(" Next attack:"));
        let target_stands = hand
            .selection
            .primary()
            .and_then(|id| hand.fight.session.entity(id))
            .is_some_and(|target| hand.fight.session.world().get(target) != Some(&Life::Dead));
        form::focus(ui.ctx(), if target_stands { self.main_box() } else { targets::LABEL });
        Outcome::Open
    }
}

/// `17 hits Ogre (AC 11).`, as the reactions so far have left it.
fn verdict_since(hand: &FormContext, logged: u64) -> Option<String> {
    let mut events = hand.fight.session.journal().since(logged).map(|entry| &entry.event);
    let attack = events.find_map(|event| if let Event::Attack(attack) = event { Some(attack) } else { None })?;
    let changed = events.take_while(|event| !matches!(event, Event::Attack(_))).filter_map(|event| match event {
        Event::About(
            _,
            Fact::Altered { how: Alteration::Verdict { test: Test::Attack, passed, total, against }, .. },
        ) => Some((*total, *passed, *against)),
        _ => None,
    });
    let (total, hit, ac) = changed.last().unwrap_or((attack.roll.total, attack.hit, attack.ac));
    let verb = match (hit, attack.critical) {
        (true, true) => "critically hits",
        (true, false) => "hits",
        (false, _) => "misses",
    };
    Some(format!("{total} {verb} {} (AC {ac}).", attack.target.name))
}

impl Form for ActionForm {
    fn show(&mut self, ui: &mut Ui, hand: &mut FormContext) -> Outcome {
        let Some(user) = hand.fight.table.row(self.user) else { return Outcome::Cancelled };
        let boxes = Boxes::under(ui, &self.def.title(), &format!("{} · {}", user.name, self.detail));
        match self.step {
            Step::Roll => {
                self.verdict.iter().for_each(|verdict| drop(ui.label(theme::strong(verdict).color(theme::TURN))));
                self.show_roll(ui, hand, boxes)
            }
            Step::Ready => self.show_ready(ui, hand, boxes),
            Step::Answers(logged) | Step::Damage(logged) => self.follow_attack(ui, hand, boxes, logged),
        }
    }

    fn main_box(&self) -> &'static str {
        match self.step {
            Step::Ready => WHEN,
            Step::Damage(_) => real_damage::LABEL,
            Step::Roll if self.is_player && self.is_single_attack() => TO_HIT,
            Step::Roll if self.def.has_one_amount() && (self.is_player || !self.is_aimed) => ROLLED,
            Step::Roll if self.is_aimed => targets::LABEL,
            Step::Roll | Step::Answers(_) => form::BUTTON,
        }
    }

    fn takes_several(&self) -> bool {
        let grows = self
            .def
            .spell
            .as_ref()
            .is_some_and(|spell| spell.upcast_targets > 0 && self.options.slot > Some(spell.level));
        self.def.targets.max(self.def.strikes) > Some(1) || grows
    }

    fn asks_for_damage(&self) -> bool {
        matches!(self.step, Step::Answers(_) | Step::Damage(_))
    }

    fn is_aimed(&self) -> bool {
        self.is_aimed
    }

    fn number_box(&self) -> Option<&'static str> {
        let label = if self.is_single_attack() { Some(TO_HIT) } else { self.def.has_one_amount().then_some(ROLLED) };
        label.filter(|_| self.step == Step::Roll && self.is_aimed)
    }
}
