//! What the game master must see to in this turn, and what a creature has left to spend.

use bevy::prelude::*;

use super::{Viewer, explained::Explained};
use crate::{
    data::schema::{Activation, Kind, Stat},
    rules::{
        access::{Fight, ask},
        actions,
        creature::{Economy, Life, Stock},
        journal::{EffectChange, Entry, Event, Fact, Journal},
        life,
        modifiers::Scope,
        values::{Order, TurnEdge},
    },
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
    pub speed: Explained,
    /// All that it may walk in this turn.
    pub movement: Feet,
    /// Each with its label and the field that holds what is left.
    pub stocks: Vec<(String, String, Stock)>,
    pub concentration: Option<String>,
}

impl Means {
    pub fn of(fight: &Fight, who: Entity) -> Self {
        let (reserves, status) = (fight.reserves(who), fight.status(who));
        let scope = Scope::of(fight, who);
        let slots = (1..)
            .zip(&reserves.slots)
            .map(|(level, stock)| (format!("Level {level} slots"), format!("slots.{level}"), *stock));
        let legendary = [("actions", reserves.legendary_actions), ("resistances", reserves.legendary_resistances)]
            .map(|(what, stock)| (format!("Legendary {what}"), format!("legendary.{what}"), stock));
        Self {
            economy: fight.economy(who).clone(),
            speed: Explained::speed(fight, who),
            movement: Feet(scope.ratio(Stat::Movement, scope.speed().0)),
            stocks: slots.chain(legendary).filter(|(.., stock)| stock.max > 0).collect(),
            concentration: status.concentration.clone(),
        }
    }
}

impl Due {
    pub fn of(viewer: Viewer) -> Self {
        ask(viewer.world, viewer.arena, |fight| Self::gather(fight, viewer.of_arena()))
    }

    fn gather(fight: &Fight, journal: &Journal) -> Self {
        let mut due = Self::default();
        let holder = fight.holder().filter(|_| !fight.clock.is_realtime());
        due.add_rolls(fight, holder);
        if let Some(holder) = holder {
            due.news.extend(at_the_turn(journal).filter_map(news));
            due.add_endings(fight, holder);
            due.add_offers(fight, holder);
        }
        due
    }

    fn add_rolls(&mut self, fight: &Fight, holder: Option<Entity>) {
        let asked = fight.questions().0.iter().filter_map(|question| {
            let (who, call) = (fight.entity(question.who)?, &question.call);
            let bonus = Scope::of(fight, who).save_bonus(call.ability);
            Some((who, format!("DC {} {} ({bonus:+})", call.dc, call.ability.label()), call.against.to_string(), false))
        });
        let dying = holder
            .filter(|who| life::owes_death_save(*fight.life(*who), fight.economy(*who), fight.effective(*who)))
            .map(|who| (who, "Death save".into(), String::new(), true));
        for (who, what, against, is_death_save) in asked.chain(dying) {
            if self.rolls.iter().all(|roll| roll.who != fight.id(who)) {
                self.rolls.push(DueRoll {
                    who: fight.id(who),
                    name: fight.name(who).to_string(),
                    what,
                    against,
                    is_death_save,
                });
            }
        }
    }

    fn add_endings(&mut self, fight: &Fight, holder: Entity) {
        let id = fight.id(holder);
        for who in fight.combatants() {
            for effect in &fight.status(who).effects {
                let ends_now =
                    effect.until.is_some_and(|until| until.who == id && until.begun && until.edge == TurnEdge::End);
                let ending = match effect.save_ends {
                    _ if ends_now => "ends with this turn".into(),
                    _ if who != holder => continue,
                    Some((ability, dc)) => format!("ends on a DC {dc} {} save after this turn", ability.label()),
                    None if effect.remaining.is_some_and(|left| left <= Ticks::ROUND) => "is in its last round".into(),
                    None => continue,
                };
                self.news.push(format!("{} on {} {ending}.", effect.name(), fight.name(who)));
            }
        }
    }

    fn add_offers(&mut self, fight: &Fight, holder: Entity) {
        let is_lair = fight.identity(holder).kind == Kind::Lair;
        let identity = fight.identity(holder);
        // A stat block's senses and languages are no reminder.
        let block = identity.origin.and_then(|id| crate::data::load::stat_block(fight.defs, id));
        let is_own = |line: &&str| is_lair || block.is_none_or(|block| block.notes.lines().all(|given| given != *line));
        (self.notes, self.is_lair) = (identity.notes.lines().filter(is_own).collect::<Vec<_>>().join("\n"), is_lair);
        for who in fight.combatants().into_iter().filter(|who| *fight.life(*who) == Life::Alive) {
            let left = fight.reserves(who).legendary_actions.left;
            let may_act = who != holder && left > 0 && fight.can_act(who);
            let offered = fight.arms(who).actions.iter().filter_map(|action| {
                let title = match action.activation() {
                    Activation::Legendary(1) if may_act => action.title(),
                    Activation::Legendary(cost) if may_act => format!("{} ({cost})", action.title()),
                    Activation::Lair if is_lair => action.title(),
                    _ => return None,
                };
                actions::check_means(fight, who, action, &Order::default()).ok().map(|()| (action.id, title))
            });
            let actions: Vec<_> = offered.collect();
            if may_act || !actions.is_empty() {
                let what = if may_act { super::words::count(left, "legendary action") } else { "lair actions".into() };
                self.offers.push(Offer {
                    who: fight.id(who),
                    heading: format!("{}: {what}", fight.name(who)),
                    actions,
                });
            }
        }
    }
}

/// The entries of the step that began this turn, from the end of the turn before.
fn at_the_turn(journal: &Journal) -> impl Iterator<Item = &Entry> {
    let entries = &journal.entries;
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
