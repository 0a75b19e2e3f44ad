//! An attack, a spell or any other action: on whom, with which slot, and on whose dice.

use std::sync::Arc;

use bevy_egui::egui::{Key, Modifiers, RichText, Ui};

use super::{
    form::{self, Boxes, Outcome, parse_number},
    open_form::Form,
    targets::{self, FormContext},
};
use crate::{
    data::schema::{self, ActionDef, Activation},
    gui::{
        quick_hit, theme,
        widgets::{button_row, named, small_button},
    },
    rules::{AttackRecord, Event, Life, Stock, Tags},
    session::{Attack, AttackInput, Damage, Input, Request, Source, Typing, Use},
    units::{CreatureId, Id},
    view::{ActionLine, Sheet, describe_limits},
};

const TO_HIT: &str = "To hit";
const DAMAGE: &str = "Damage";
const ROLLED: &str = "Real roll";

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
    /// A real die has hit this creature, and the damage is still to come.
    struck: Option<CreatureId>,
    critical: bool,
    /// How the last attack of this action went.
    verdict: Option<String>,
    tags: Tags,
}

impl ActionForm {
    pub fn new(hand: &mut FormContext, user: CreatureId, action: Id) -> Option<Self> {
        let session = &mut hand.fight.session;
        let who = session.entity(user)?;
        let line: ActionLine =
            Sheet::of(session.world(), session.arena(), who).actions.into_iter().find(|line| line.def.id == action)?;
        let def = line.def.clone();
        let mut form = session.ask(|board| {
            let level =
                def.spell.as_ref().map(|spell| spell.level).filter(|_| board.slot_for(who, &def, None) != Ok(None));
            let slots = (1..).zip(board.reserves(who).slots.iter().copied());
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
                is_player: board.identity(who).is_player(),
                slots: slots.filter(|(own, stock)| level.is_some_and(|level| *own >= level) && stock.max > 0).collect(),
                may_be_legendary: board.reserves(who).legendary_actions.max > 0
                    && def.legendary_cost(&Default::default()) == 0,
                attacks_left: if is_attack_action && !board.economy(who).action {
                    board.arms(who).extra_attacks
                } else {
                    0
                },
                options: Use { user, action, ..Use::default() },
                to_hit: String::new(),
                face: String::new(),
                amount: String::new(),
                struck: None,
                critical: false,
                verdict: None,
                tags: board.tags_of(who, &def),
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
        let Use { adv, dis, force, slot, .. } = self.options;
        Attack { target, weapon: Some(self.def.id), by: Source::Creature(self.user), adv, dis, input, force, slot }
    }

    fn show_options(&mut self, ui: &mut Ui, boxes: &mut Boxes) {
        if self.is_single_attack() {
            boxes.text(ui, TO_HIT, &mut self.to_hit, "Real total, if any");
            boxes.text(ui, "or the d20", &mut self.face, "Real face, if any");
        } else if self.def.has_one_amount() {
            boxes.text(ui, ROLLED, &mut self.amount, "Real total, if any");
        }
        if !self.slots.is_empty() {
            form::labelled(ui, "Slot", |ui| {
                button_row(ui, |ui| {
                    for (level, stock) in &self.slots {
                        let button = small_button(&level.to_string()).selected(self.options.slot == Some(*level));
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
        self.show_options(ui, &mut boxes);

        let mut request = self.request(hand);
        if let Some(obstacle) = hand.try_out(&request) {
            ui.label(RichText::new(obstacle.replace(", or add --force", "")).size(13.0).color(theme::DAMAGE));
            let anyway = small_button("Force it, at no cost").shortcut_text(RichText::new("Shift+Enter").size(12.0));
            if ui.add(anyway).clicked() || ui.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::Enter)) {
                (self.options.force, boxes.entered) = (true, true);
                request = self.request(hand);
                self.options.force = false;
            } else {
                boxes.is_barred = true;
            }
        }
        let is_real = matches!(request, Ok(Request::Attack(_)));
        let verb = match &self.def.spell {
            _ if is_real => "Does it hit?",
            Some(_) => "Cast",
            None if self.def.attack.is_some() || !self.def.sequence.is_empty() => "Roll",
            None => "Use",
        };
        let logged = hand.fight.session.journal().end();
        match boxes.submit(ui, hand.fight, verb, &request) {
            Outcome::Done if self.def.attack.is_some() => return self.after_attack(ui, hand, logged, is_real),
            Outcome::Open => {}
            closed => return closed,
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
            let pair = session.entity(self.user).zip(session.entity(row.id));
            let edge = session.ask(|board| {
                pair.map(|(user, target)| board.attack_edge(user, target, &self.def, self.tags, Default::default()))
            });
            let edge = edge.unwrap_or_default();
            let leanings = [("advantage", edge.advantage), ("disadvantage", edge.disadvantage)];
            let leanings = leanings
                .into_iter()
                .filter_map(|(word, why)| Some(format!(" · {word} ({})", why?.title().to_lowercase())));
            let detail = format!("AC {}{}", row.ac.unwrap_or(10), leanings.collect::<String>());
            ui.label(named(&row.name, &detail));
        }
    }

    fn after_attack(&mut self, ui: &Ui, hand: &FormContext, logged: u64, is_real: bool) -> Outcome {
        let mut entries = hand.fight.session.journal().since(logged);
        let attack: Option<&AttackRecord> =
            entries.find_map(|entry| if let Event::Attack(attack) = &entry.event { Some(&**attack) } else { None });
        let Some(attack) = attack else { return Outcome::Done };
        let verb = if attack.hit { "hits" } else { "misses" };
        self.verdict = Some(format!("{} {verb} {} (AC {}).", attack.roll.total, attack.target.name, attack.ac));
        if is_real && attack.hit && self.def.deals_damage() {
            (self.struck, self.critical) = (Some(attack.target.id), attack.critical);
            form::focus(ui.ctx(), DAMAGE);
            return Outcome::Open;
        }
        self.next_attack(ui, hand)
    }

    fn next_attack(&mut self, ui: &Ui, hand: &FormContext) -> Outcome {
        let Some(left) = self.attacks_left.checked_sub(1) else { return Outcome::Done };
        (self.attacks_left, self.struck) = (left, None);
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

    fn show_damage(&mut self, ui: &mut Ui, hand: &mut FormContext, mut boxes: Boxes, target: CreatureId) -> Outcome {
        boxes.text(ui, DAMAGE, &mut self.amount, "The total, or dice");
        ui.checkbox(&mut self.critical, theme::muted("Critical").size(13.0));
        let own_type = self.def.does.iter().flat_map(|outcome| outcome.damage()).find_map(|part| part.damage_type);
        let request = match self.amount.trim() {
            "" => Err("Type the damage, with its modifier.".into()),
            text => quick_hit::parse(text, &hand.fight.damage_types).map(|(dice, typed)| {
                Request::Damage(Damage {
                    targets: vec![target],
                    input: if dice.is_flat() { Input::Flat(dice.modifier()) } else { Input::Roll(dice) },
                    typing: typed.or(own_type).map_or(Typing::Untyped, Typing::Of),
                    by: Source::Creature(self.user),
                    critical: self.critical,
                    magical: self.tags.has(Tags::MAGICAL),
                    ..Damage::default()
                })
            }),
        };
        hand.try_out(&request);
        match boxes.submit(ui, hand.fight, "Deal it", &request) {
            Outcome::Done => self.next_attack(ui, hand),
            outcome => {
                hand.show_forecast(ui, false, self.amount.contains('d'));
                outcome
            }
        }
    }
}

impl Form for ActionForm {
    fn show(&mut self, ui: &mut Ui, hand: &mut FormContext) -> Outcome {
        let Some(user) = hand.fight.table.row(self.user) else { return Outcome::Cancelled };
        let boxes = Boxes::under(ui, &self.def.title(), &format!("{} · {}", user.name, self.detail));
        if let Some(verdict) = &self.verdict {
            ui.label(theme::strong(verdict).color(theme::TURN));
        }
        match self.struck {
            Some(target) => self.show_damage(ui, hand, boxes, target),
            None => self.show_roll(ui, hand, boxes),
        }
    }

    fn main_box(&self) -> &'static str {
        match self.struck {
            Some(_) => DAMAGE,
            None if self.is_player && self.is_single_attack() => TO_HIT,
            None if self.def.has_one_amount() && (self.is_player || !self.is_aimed) => ROLLED,
            None if self.is_aimed => targets::LABEL,
            None => form::BUTTON,
        }
    }

    fn is_aimed(&self) -> bool {
        self.is_aimed
    }

    fn number_box(&self) -> Option<&'static str> {
        let label = if self.is_single_attack() { Some(TO_HIT) } else { self.def.has_one_amount().then_some(ROLLED) };
        label.filter(|_| self.struck.is_none() && self.is_aimed)
    }
}
