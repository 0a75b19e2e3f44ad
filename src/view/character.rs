//! One player's own character: what it has left, what it can do, and what it is asked. Like [`PlayersView`], it has
//! no place for a secret.
//!
//! [`PlayersView`]: super::PlayersView

use std::sync::Arc;

use bevy::prelude::*;
use serde::Serialize;

use super::{Answers, Means, Sheet, Viewer, describe_action, words};
use crate::{
    data::schema::{ActionDef, Activation, Area, Outcome},
    rules::{
        access::{Fight, ask},
        actions,
        agenda::{Agenda, Waiting},
        arena::ReactionRule,
        creature::Life,
        journal::Audience,
        life,
        modifiers::Scope,
        reactions, repertoire,
        values::Order,
    },
    units::{Amount, Id},
};

#[derive(Debug, Serialize)]
pub struct Character {
    pub name: String,
    pub summary: String,
    pub ac: i32,
    /// Slots and pools: a label, what is left, and the most.
    pub stocks: Vec<(String, Amount, Amount)>,
    /// The shares of a turn, and whether each is still there. Empty outside combat.
    pub shares: Vec<(&'static str, bool)>,
    /// In feet. Unset where walking is free.
    pub movement: Option<f64>,
    pub attacks_left: usize,
    pub has_turn: bool,
    pub may_walk: bool,
    pub asks: Vec<Ask>,
    pub choices: Vec<Choice>,
    /// What it has readied, to release as a reaction.
    pub readied: Option<Choice>,
}

/// Something that the fight wants from this player.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ask {
    Initiative {
        given: Option<i32>,
    },
    /// The DC is the game master's.
    Save {
        what: String,
        /// A death save takes the die's face, and any other its total.
        by_face: bool,
    },
    Damage {
        parts: Vec<String>,
    },
    Offer {
        cause: String,
        action: Id,
        title: String,
        detail: String,
        advice: Option<&'static str>,
        slots: Vec<u32>,
    },
}

/// An action, with all that a form for it needs.
#[derive(Debug, Serialize)]
pub struct Choice {
    pub action: Id,
    pub title: String,
    pub detail: String,
    pub text: String,
    pub group: &'static str,
    pub takes: &'static str,
    /// Why it cannot be taken now, whatever it is aimed at.
    pub blocked: Option<String>,
    /// Each level that could pay for it, with how many targets it then takes.
    pub slots: Vec<(Option<u32>, u32)>,
    pub aim: Aim,
    pub may_repeat: bool,
    pub is_harmful: bool,
    /// In feet: how far it reaches, and the shape that it covers.
    pub range: Option<f64>,
    pub area: Option<(&'static str, f64, f64)>,
    pub real_dice: Option<RealDice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Aim {
    Nothing,
    Targets,
    Spot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RealDice {
    Face,
    Total,
}

/// No action is aimed at more creatures than this from a phone.
pub const MOST_TARGETS: u32 = 30;

impl Character {
    pub fn of(world: &World, arena: Entity, who: Entity) -> Self {
        let (viewer, sheet) = (Viewer { world, arena, audience: Audience::Players }, Sheet::of(world, arena, who));
        let offers = Answers::of(viewer).offers.into_iter().filter(|line| line.offer.who == sheet.id);
        let offers = offers.map(|line| Ask::Offer {
            advice: line.offer.advice(),
            cause: line.offer.cause,
            action: line.offer.action,
            title: line.offer.title,
            detail: line.detail,
            slots: line.higher_slots,
        });
        let offers: Vec<_> = offers.collect();
        ask(world, arena, |fight| {
            let (means, takes_turns) = (Means::of(fight, who), actions::takes_turns(fight));
            // By the players' marker, which says nothing of an unseen creature's turn.
            let has_turn = takes_turns && viewer.marker().1 == Some(sheet.id);
            let may_act = has_turn || !(takes_turns || fight.clock.is_realtime());
            let own = Own { fight, who, sheet: &sheet, may_act };
            let slots =
                means.stocks.iter().map(|(label, _, stock)| (label.clone(), stock.left.into(), stock.max.into()));
            let pools = [("Stamina", sheet.stamina), ("Mana", sheet.mana)].into_iter();
            let pools = pools.filter_map(|(label, pool)| pool.map(|pool| (label.to_owned(), pool.now, pool.max)));
            let economy = &means.economy;
            let shares = [("Action", !economy.action), ("Bonus", !economy.bonus), ("Reaction", !economy.reaction)];
            let scope = Scope::of(fight, who);
            Self {
                name: sheet.name.clone(),
                summary: sheet.summary.clone(),
                ac: scope.armor_class(),
                stocks: slots.chain(pools).collect(),
                shares: shares.into_iter().filter(|_| takes_turns).collect(),
                movement: takes_turns.then(|| scope.movement_left().to_f64().max(0.0).floor()),
                attacks_left: economy.owed.len(),
                has_turn,
                may_walk: may_act && fight.rules.map && *fight.life(who) == Life::Alive,
                asks: offers.into_iter().chain(own.roll_due(viewer.of_arena())).collect(),
                choices: own.choices(),
                readied: own.readied(),
            }
        })
    }
}

struct Own<'a> {
    fight: &'a Fight<'a>,
    who: Entity,
    sheet: &'a Sheet,
    may_act: bool,
}

impl Own<'_> {
    fn roll_due(&self, agenda: &Agenda) -> Option<Ask> {
        let (fight, who, id) = (self.fight, self.who, self.sheet.id);
        if let Some(Waiting::Damage(attacker, parts)) = &agenda.waiting
            && *attacker == id
        {
            return Some(Ask::Damage { parts: parts.iter().map(ToString::to_string).collect() });
        }
        if let Some(question) = fight.questions().0.iter().find(|question| question.who == id) {
            let ability = question.call.ability;
            let bonus = Scope::of(fight, who).save_bonus(ability);
            return Some(Ask::Save { what: format!("{} save ({bonus:+})", ability.label()), by_face: false });
        }
        if fight.holder() == Some(who)
            && life::owes_death_save(*fight.life(who), fight.economy(who), fight.effective(who))
        {
            return Some(Ask::Save { what: "Death save".into(), by_face: true });
        }
        let is_due = fight.initiative(who).in_combat() && !fight.order.is_running() && !fight.clock.is_realtime();
        is_due.then(|| Ask::Initiative { given: fight.initiative(who).score() })
    }

    /// Its own actions, and then those that everyone has. A reaction is here only where none is offered.
    fn choices(&self) -> Vec<Choice> {
        let is_own = |id: Id| self.sheet.actions.iter().any(|line| line.def.id == id);
        let common = repertoire::shelved(self.fight.defs, ActionDef::is_common);
        let all = self.sheet.actions.iter().map(|line| &line.def).chain(common.filter(|action| !is_own(action.id)));
        let is_listed = |action: &&Arc<ActionDef>| match action.activation() {
            Activation::Legendary(_) | Activation::Lair => false,
            Activation::Reaction => action.answers.is_empty() || self.fight.rules.reactions == ReactionRule::Manual,
            _ => action.answers.is_empty() && !action.is_walk(),
        };
        all.filter(is_listed).map(|action| self.choice(action)).collect()
    }

    fn readied(&self) -> Option<Choice> {
        let (fight, who) = (self.fight, self.who);
        let held = reactions::readied(fight, who)?;
        let action = repertoire::find(fight, who, held.action)?;
        let slots = vec![(None, actions::target_limit(fight, who, &action, held.slot).min(MOST_TARGETS))];
        let blocked =
            reactions::hindrance(fight, who).map(|why| words::obstacle(&self.sheet.name, &action.title(), why));
        Some(Choice { group: "Readied", takes: "reaction", blocked, slots, real_dice: None, ..self.choice(&action) })
    }

    fn choice(&self, action: &ActionDef) -> Choice {
        let (fight, who) = (self.fight, self.who);
        let line = self.sheet.actions.iter().find(|line| line.def.id == action.id);
        let lowest = actions::slot_for(fight, who, action, None).ok().flatten();
        let levels =
            (1..).zip(&fight.reserves(who).slots).filter(|(level, stock)| Some(*level) > lowest && stock.left > 0);
        let levels = [lowest].into_iter().chain(levels.filter(|_| lowest.is_some()).map(|(level, _)| Some(level)));
        let limit = |slot| actions::target_limit(fight, who, action, slot).min(MOST_TARGETS);
        let is_one_attack = action.attack.is_some() && action.strikes.is_none() && action.area.is_none();
        Choice {
            action: action.id,
            title: action.title(),
            detail: line.map_or_else(|| describe_action(action), |line| line.detail.clone()),
            text: action.text.clone(),
            group: match &action.spell {
                Some(_) => "Spells",
                None if action.needs.nothing => "Anyone can",
                None if action.attack.is_some() || !action.sequence.is_empty() => "Attacks",
                None => "Features",
            },
            takes: words::share(action.activation()),
            blocked: self.blocked(action),
            slots: levels.map(|slot| (slot, limit(slot))).collect(),
            aim: aim(action, fight.rules.map),
            may_repeat: action.strikes.is_some() || !action.sequence.is_empty(),
            is_harmful: line.is_none_or(|line| line.is_harmful),
            range: action.long_range.or(action.range).map(|range| range.to_f64()),
            area: action.area.map(|area| match area {
                Area::Cone(length) => ("cone", length.to_f64(), length.to_f64()),
                Area::Line(length, width) => ("line", length.to_f64(), width.to_f64()),
                Area::Cube(side) if area.is_thrown(action.range) => ("cube", side.to_f64(), side.to_f64()),
                Area::Cube(side) => ("line", side.to_f64(), side.to_f64()),
                Area::Sphere(radius) => ("sphere", radius.to_f64(), 0.0),
            }),
            real_dice: is_one_attack.then_some(RealDice::Face).or(action.has_one_amount().then_some(RealDice::Total)),
        }
    }

    fn blocked(&self, action: &ActionDef) -> Option<String> {
        let (fight, who, name) = (self.fight, self.who, &self.sheet.name);
        if !self.may_act && action.activation() != Activation::Reaction {
            return Some("It is not your turn.".into());
        }
        let order = Order { user: self.sheet.id, ..default() };
        let obstacle = actions::check_user(fight, who, action, &order).err();
        let spent = || actions::spent_share(fight, who, action).map(|share| words::share_spent(name, share));
        obstacle.map(|obstacle| words::obstacle(name, &action.title(), obstacle)).or_else(spent)
    }
}

/// On a map an area catches whoever is in it. With none, the player names them.
fn aim(action: &ActionDef, has_map: bool) -> Aim {
    let marks_ground = action.range.is_some() && action.does.iter().any(|outcome| matches!(outcome, Outcome::Zone(_)));
    match action.area {
        Some(_) if !has_map => Aim::Targets,
        Some(Area::Sphere(_)) if action.range.is_none() => Aim::Nothing,
        Some(_) => Aim::Spot,
        None if marks_ground && has_map => Aim::Spot,
        None if action.farthest().is_some() || !action.sequence.is_empty() => Aim::Targets,
        None => Aim::Nothing,
    }
}
