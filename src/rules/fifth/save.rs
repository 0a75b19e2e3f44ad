use std::borrow::Cow;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Edge, reason};
use crate::{
    data::schema::{Ability, Outcome},
    rules::{Board, Cause, Chore, D20, Event, Fact, Life, Mode, PlayerDice, RolledDamage, SaveRecord, Targets, flags},
    units::{CreatureId, Id},
};

/// A saving throw that the rules need, and what hangs on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveCall {
    pub ability: Ability,
    pub dc: i32,
    pub against: Cow<'static, str>,
    pub magical: bool,
    pub edge: Edge,
    pub stake: Stake,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stake {
    Nothing,
    /// A failure kills.
    Life,
    Concentration,
    /// A success ends this effect from this source.
    Effect(Id, Option<CreatureId>),
    Parcel(Box<Consequence>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Consequence {
    /// Already rolled.
    pub blow: Option<RolledDamage>,
    pub half: bool,
    pub cause: Cause,
    pub failed: Vec<Outcome>,
    pub passed: Vec<Outcome>,
}

impl SaveCall {
    pub fn new(ability: Ability, dc: i32, against: impl Into<Cow<'static, str>>, stake: Stake) -> Self {
        Self { ability, dc, against: against.into(), magical: false, edge: Edge::default(), stake }
    }
}

/// Where a save's result comes from.
#[derive(Clone, Copy, Debug, Default)]
pub enum SaveTerms {
    /// The dice, or the player if the rules say to ask.
    #[default]
    Roll,
    /// The dice, without asking.
    Throw,
    /// A real die's face.
    Face(u32),
    Given(bool),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub who: CreatureId,
    pub call: SaveCall,
}

/// The saves that wait for a player's `answer`, the oldest first.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Questions(pub Vec<Question>);

impl Board<'_, '_, '_> {
    pub fn roll_save(&mut self, who: Entity, ability: Ability, edge: Edge, face: Option<u32>) -> D20 {
        let status = self.status(who);
        let (favoured, hindered) = flags::SAVE_EDGES[ability as usize];
        let edge = edge
            .or(status.cause_of(&[favoured]), status.cause_of(&[hindered]))
            .or(None, status.first_of(&[flags::RESTRAINED]).filter(|_| ability == Ability::Dex));
        let bonus = self.stats(who).save_bonus(ability, status);
        self.roll_d20(who, bonus, edge, face)
    }

    pub fn call_for_save(&mut self, who: Entity, call: SaveCall, terms: SaveTerms) {
        if self.is_dead(who) {
            return;
        }
        let SaveCall { ability, dc, .. } = call;
        let helpless = matches!(ability, Ability::Str | Ability::Dex)
            && (self.life(who).is_down() || self.status(who).has_any(flags::HELPLESS));
        let asks = self.rules.player_dice == PlayerDice::Ask
            && self.autopilot.mode != Mode::Everyone
            && self.identity(who).is_player();
        let resists_magic = reason("magic_resistance", call.magical && self.stats(who).has_feat("magic_resistance"));
        let edge = call.edge.or(resists_magic, None);
        let roll = match terms {
            SaveTerms::Given(_) => None,
            _ if helpless => None,
            SaveTerms::Roll if asks => {
                self.note(who, || Fact::Asked { ability, dc, against: call.against.to_string() });
                let who = self.id(who);
                return self.questions.0.push(Question { who, call });
            }
            SaveTerms::Roll | SaveTerms::Throw => Some(self.roll_save(who, ability, edge, None)),
            SaveTerms::Face(face) => Some(self.roll_save(who, ability, edge, Some(face))),
        };
        let mut passed = matches!(terms, SaveTerms::Given(true)) || roll.as_ref().is_some_and(|roll| roll.total >= dc);
        let ordered = self.journal.amendments_to(self.id(who), true).next().is_some();
        self.record(|board| {
            Event::Save(Box::new(SaveRecord {
                who: board.who(who),
                ability,
                dc,
                roll,
                passed,
                against: call.against.to_string(),
            }))
        });
        let worth_it = self.autopilot.mode == Mode::Everyone && call.stake != Stake::Nothing;
        if !passed && (ordered || worth_it) {
            passed = self.resist_legendarily(who);
        }
        self.settle_save(who, call, passed);
    }

    /// Spends a legendary resistance, and says whether there was one.
    pub fn resist_legendarily(&mut self, who: Entity) -> bool {
        let Some(left) = self.reserves(who).legendary_resistances.left.checked_sub(1) else { return false };
        self.reserves_mut(who).legendary_resistances.left = left;
        self.note(who, || Fact::LegendaryResistance { left });
        true
    }

    /// Settles a creature's oldest open question. Returns whether it had one.
    pub fn answer(&mut self, who: Entity, terms: SaveTerms) -> bool {
        let id = self.id(who);
        let Some(index) = self.questions.0.iter().position(|question| question.who == id) else { return false };
        let question = self.questions.0.remove(index);
        let caster = match &question.call.stake {
            Stake::Parcel(parcel) => parcel.cause.concentrating().and_then(|id| self.entity(id)),
            _ => None,
        };
        self.call_for_save(who, question.call, terms);
        if let Some(caster) = caster {
            self.later(Chore::ReviewConcentration(caster));
        }
        true
    }

    fn settle_save(&mut self, who: Entity, call: SaveCall, passed: bool) {
        match call.stake {
            Stake::Life if !passed => self.set_life(who, Life::Dead),
            Stake::Concentration if !passed => self.drop_concentration(who),
            Stake::Effect(id, source) if passed => {
                self.end_effects(who, |effect| effect.def.id == id && effect.source == source);
            }
            Stake::Parcel(parcel) => {
                let evades = parcel.half
                    && call.ability == Ability::Dex
                    && self.stats(who).has_feat("evasion")
                    && (!self.rules.is_2024() || self.can_act(who));
                let halvings = match (passed, evades) {
                    (false, false) => Some(0),
                    (false, true) => Some(1),
                    (true, false) if parcel.half => Some(1),
                    (true, _) => None,
                };
                if let Some((blow, halvings)) = parcel.blow.zip(halvings) {
                    self.strike(blow, who, halvings);
                }
                for outcome in if passed { parcel.passed } else { parcel.failed } {
                    self.later(Chore::Deliver(outcome, parcel.cause.clone(), Targets::from_slice(&[who])));
                }
            }
            Stake::Nothing | Stake::Life | Stake::Concentration | Stake::Effect(..) => {}
        }
    }
}
