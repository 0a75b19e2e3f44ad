//! What the game master must see to in this turn, and what a creature has left to spend.

use bevy::prelude::*;

use crate::{
    data::schema::{Activation, Kind},
    rules::{Board, Economy, EffectChange, Entry, Event, Fact, Life, Order, Stock, TurnEdge},
    units::{CreatureId, Feet, Id, Ticks},
};

#[derive(Debug, Default)]
pub struct Due {
    /// The d20s that the rules wait for, at most one for each creature.
    pub rolls: Vec<DueRoll>,
    /// What recharged or ended as the turn began, and what is about to end.
    pub news: Vec<String>,
    /// Legendary actions and, in a lair's turn, lair actions.
    pub offers: Vec<Offer>,
    /// The game master's notes on whoever has the turn.
    pub notes: String,
    pub is_lair: bool,
}

#[derive(Debug)]
pub struct DueRoll {
    pub who: CreatureId,
    pub name: String,
    /// `DC 21 DEX (+2)`.
    pub what: String,
    /// `Fire Breath`; it may be empty.
    pub against: String,
    pub is_death_save: bool,
}

#[derive(Debug)]
pub struct Offer {
    pub who: CreatureId,
    pub heading: String,
    pub actions: Vec<(Id, String)>,
}

/// What a creature has used of its turn and of its day.
#[derive(Debug, Default)]
pub struct Means {
    pub economy: Economy,
    pub speed: Feet,
    /// Each with its label and the field that holds what is left.
    pub stocks: Vec<(String, String, Stock)>,
    pub concentration: Option<String>,
}

impl Means {
    pub fn of(board: &Board, who: Entity) -> Self {
        let (reserves, status) = (board.reserves(who), board.status(who));
        let slots = (1..)
            .zip(&reserves.slots)
            .map(|(level, stock)| (format!("Level {level} slots"), format!("slots.{level}"), *stock));
        let legendary = [("actions", reserves.legendary_actions), ("resistances", reserves.legendary_resistances)]
            .map(|(what, stock)| (format!("Legendary {what}"), format!("legendary.{what}"), stock));
        Self {
            economy: board.economy(who).clone(),
            speed: board.stats(who).current_speed(status, board.rules),
            stocks: slots.chain(legendary).filter(|(.., stock)| stock.max > 0).collect(),
            concentration: status.concentration.clone(),
        }
    }
}

impl Due {
    pub fn of(board: &Board) -> Self {
        let mut due = Self::default();
        let holder = board.holder().filter(|_| !board.clock.is_realtime());
        due.add_rolls(board, holder);
        if let Some(holder) = holder {
            due.news.extend(at_the_turn(board).filter_map(news));
            due.add_endings(board, holder);
            due.add_offers(board, holder);
        }
        due
    }

    fn add_rolls(&mut self, board: &Board, holder: Option<Entity>) {
        let asked = board.questions.0.iter().filter_map(|question| {
            let (who, call) = (board.entity(question.who)?, &question.call);
            let bonus = board.stats(who).save_bonus(call.ability, board.status(who));
            Some((who, format!("DC {} {} ({bonus:+})", call.dc, call.ability.label()), call.against.to_string(), false))
        });
        let dying =
            holder.filter(|who| board.owes_death_save(*who)).map(|who| (who, "Death save".into(), String::new(), true));
        for (who, what, against, is_death_save) in asked.chain(dying) {
            if self.rolls.iter().all(|roll| roll.who != board.id(who)) {
                self.rolls.push(DueRoll {
                    who: board.id(who),
                    name: board.name(who).to_string(),
                    what,
                    against,
                    is_death_save,
                });
            }
        }
    }

    fn add_endings(&mut self, board: &Board, holder: Entity) {
        let id = board.id(holder);
        for who in board.combatants() {
            for effect in &board.status(who).effects {
                let ends_now =
                    effect.until.is_some_and(|until| until.who == id && until.begun && until.edge == TurnEdge::End);
                let ending = match effect.save_ends {
                    _ if ends_now => "ends with this turn".into(),
                    _ if who != holder => continue,
                    Some((ability, dc)) => format!("ends on a DC {dc} {} save after this turn", ability.label()),
                    None if effect.remaining.is_some_and(|left| left <= Ticks::ROUND) => "is in its last round".into(),
                    None => continue,
                };
                self.news.push(format!("{} on {} {ending}.", effect.name(), board.name(who)));
            }
        }
    }

    fn add_offers(&mut self, board: &Board, holder: Entity) {
        let is_lair = board.identity(holder).kind == Kind::Lair;
        let identity = board.identity(holder);
        // A stat block's senses and languages are no reminder.
        let block = identity.origin.and_then(|id| crate::data::load::stat_block(board.defs, id));
        let is_own = |line: &&str| is_lair || block.is_none_or(|block| block.notes.lines().all(|given| given != *line));
        (self.notes, self.is_lair) = (identity.notes.lines().filter(is_own).collect::<Vec<_>>().join("\n"), is_lair);
        for who in board.combatants().into_iter().filter(|who| *board.life(*who) == Life::Alive) {
            let left = board.reserves(who).legendary_actions.left;
            let may_act = who != holder && left > 0 && board.can_act(who);
            let offered = board.arms(who).actions.iter().filter_map(|action| {
                let title = match action.activation() {
                    Activation::Legendary(1) if may_act => action.title(),
                    Activation::Legendary(cost) if may_act => format!("{} ({cost})", action.title()),
                    Activation::Lair if is_lair => action.title(),
                    _ => return None,
                };
                board.check_means(who, action, &Order::default()).ok().map(|()| (action.id, title))
            });
            let actions: Vec<_> = offered.collect();
            if may_act || !actions.is_empty() {
                let what = if may_act { super::words::count(left, "legendary action") } else { "lair actions".into() };
                self.offers.push(Offer {
                    who: board.id(who),
                    heading: format!("{}: {what}", board.name(who)),
                    actions,
                });
            }
        }
    }
}

/// The entries of the step that began this turn, from the end of the turn before.
fn at_the_turn<'a>(board: &'a Board) -> impl Iterator<Item = &'a Entry> {
    let entries = &board.journal.entries;
    let is_turn = |place: &usize| matches!(entries[*place].event, Event::Turn { .. });
    let turn = (0..entries.len()).rfind(is_turn);
    let step = turn.map(|place| entries[place].step);
    let first = (0..turn.unwrap_or(0)).rfind(is_turn).map_or(0, |place| place + 1);
    entries.range(first..).map(|entry| &**entry).filter(move |entry| Some(entry.step) == step)
}

fn news(entry: &Entry) -> Option<String> {
    let Event::About(who, fact) = &entry.event else { return None };
    match fact {
        Fact::Recharge { action, face, needs } if face >= needs => Some(format!("{} has recharged.", action.title())),
        Fact::Recharge { action, face, .. } => Some(format!("{} has not recharged (a {face}).", action.title())),
        Fact::Effect { name, change: EffectChange::Ended } => Some(format!("{name} on {} has ended.", who.name)),
        _ => None,
    }
}
