//! Saves hold these types: add variants and defaulted fields, and rename nothing.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::obstacle::Obstacle;
use crate::{
    data::schema::{Ability, DamageDice, Measure, Resistance, Rest, SkillName, Stat, is_default},
    dice::Throw,
    rules::{
        creature::{CreatureName, DeathSaves, Health, Life, Secrecy, Sighted},
        values::{Adjustment, D20, Part, Tags, Term, Test},
    },
    units::{Amount, CreatureId, Feet, Id, Point, Ratio, Ticks},
};

/// A creature as it was when something happened.

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Who {
    pub id: CreatureId,
    pub name: CreatureName,
    #[serde(default, skip_serializing_if = "is_default")]
    pub secrecy: Secrecy,
    #[serde(default, skip_serializing_if = "is_default")]
    pub player: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sighted: Sighted,
}

impl Who {
    /// Whether the players know of its place in the order.
    pub fn has_row(&self) -> bool {
        self.secrecy != Secrecy::Unseen && self.sighted != Sighted::Never
    }
}

/// A late reaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Amendment {
    Halve,
    Negate,
    /// Turns a failed save into a success.
    Resist,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    Started,
    Ended,
    InitiativeRolled(Vec<Standing>),
    /// `round` is set when the turn is the first of that round, and `seen_round` when it is the first that players see.
    Turn {
        who: Who,
        round: Option<u32>,
        seen_round: Option<u32>,
    },
    Hit(Box<HitRecord>),
    Attack(Box<AttackRecord>),
    Save(Box<SaveRecord>),
    About(Who, Fact),
    Rolled(Throw),
    Rested(Rest),
    ChainStopped,
    Rewound(Ticks),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub who: Who,
    pub score: i32,
    /// The d20s, the bonus, and the part of it that is DEX. Unset when no die was thrown for it.
    pub roll: Option<(Vec<u32>, i32, i32)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub terms: Vec<Term>,
    pub surprised: bool,
}

/// Something that concerns one creature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    Created,
    Deleted,
    Joined {
        initiative: Option<i32>,
    },
    Left,
    /// `loses_turn` is set where that is its turn in round 1.
    Surprised {
        loses_turn: bool,
    },
    LostTurn,
    Initiative {
        from: Option<i32>,
        to: i32,
    },
    Concealed(Secrecy),
    TempHp {
        offered: Amount,
        from: Amount,
    },
    HpEdited {
        from: Amount,
        to: Health,
    },
    Life {
        life: Life,
        unliving: bool,
    },
    Action {
        name: String,
        targets: Vec<Who>,
        stage: ActionStage,
    },
    Evaded {
        action: String,
        how: Evasion,
    },
    Effect {
        name: String,
        change: EffectChange,
    },
    Concentration {
        label: String,
        began: bool,
    },
    Goods {
        what: Id,
        change: Amount,
    },
    Broke(Id),
    Learned {
        action: Id,
        learned: bool,
    },
    Raised(Ability, i32),
    Moved(Point),
    Forced {
        to: Point,
        is_dragged: bool,
    },
    Barred(Obstacle),
    DeathSaveDue,
    DeathSave {
        roll: D20,
        count: DeathSaves,
    },
    Asked {
        ability: Ability,
        dc: i32,
        against: String,
    },
    Recharge {
        action: Id,
        face: u32,
        needs: u32,
    },
    LegendaryResistance {
        left: u32,
    },
    RegenerationStopped,
    Reminder(String),
    Said(String),
    BodyRemoved,
    TooHurtToRest,
    /// It lets its chance for these reactions go.
    Passed(Vec<String>),
    Readied {
        action: String,
        when: String,
    },
    ReadyLapsed(String),
    /// A trigger or a reaction has changed what was under way for it.
    Altered {
        by: String,
        how: Alteration,
    },
    Set {
        what: Measure,
        to: Amount,
    },
    Arrived {
        by: Who,
    },
    Transformed(String),
    Zone {
        name: String,
        began: bool,
    },
    /// A real hit whose damage was never given.
    DamageUnanswered,
    Fell(Feet),
    OpensDoor(Id),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Alteration {
    Cancelled(String),
    SlotRefunded,
    NoDamage,
    /// What it made of a roll, or of the AC or DC that the roll must meet.
    Roll {
        from: i32,
        to: i32,
    },
    Defence {
        from: i32,
        to: i32,
    },
    BecomesTarget,
    /// So much of the damage to it now has this type.
    Converted(Amount, Id),
    /// The attack on it, or its own save, now comes out otherwise.
    Verdict {
        test: Test,
        passed: bool,
        total: i32,
        against: i32,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ActionStage {
    Preparing(Ticks),
    Launched { slot: Option<u32> },
    Delayed(Ticks),
    Cancelled,
    Fumbled,
    Dropped(Obstacle),
    NotAutomated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Evasion {
    Missed,
    Dodged,
    LeftRoom,
    /// It is not the kind of creature that the action works on.
    Unaffected,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EffectChange {
    Began(Option<Ticks>),
    Weakened {
        strength: u32,
    },
    Renewed {
        strength: u32,
    },
    TooWeak,
    Immune,
    Warded(String),
    Triggered,
    /// A zone has acted on it.
    Caught,
    Ended,
    TooMany,
    /// One dose has ended, and another holds.
    Outlasted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttackRecord {
    pub attacker: Who,
    pub target: Who,
    pub action: String,
    pub roll: D20,
    pub ac: i32,
    /// What modifiers made of the AC.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ac_terms: Vec<Term>,
    pub hit: bool,
    pub critical: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveRecord {
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_check: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skill: Option<SkillName>,
    /// The feature that settled it with no roll.
    #[serde(default, skip_serializing_if = "is_default")]
    pub forced_by: Option<String>,
    pub who: Who,
    pub ability: Ability,
    pub dc: i32,
    /// Unset when the result was given, or a condition fails it outright.
    pub roll: Option<D20>,
    pub passed: bool,
    /// What the save is about, where that is no secret of its source.
    pub against: String,
}

/// One typed amount before any step of the pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RolledPart {
    pub throw: Throw,
    pub damage_type: Option<Id>,
    /// What real dice showed, before the modifier.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shown: Option<Amount>,
    /// The modifier that added it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: Option<String>,
}

/// What one step did to a hit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Note {
    /// A step took the total from one amount to another.
    Changed {
        by: Layer,
        from: Amount,
        to: Amount,
    },
    /// A block or a defense, and the stamina that it cost.
    Guarded {
        by: Layer,
        from: Amount,
        to: Amount,
        stamina: Amount,
    },
    /// It had the chance and the angle, and not the stamina.
    GuardBroke {
        by: Layer,
        needed: Amount,
    },
    Broke(Id),
    Warded {
        name: String,
        damage_type: Option<Id>,
        from: Amount,
        to: Amount,
    },
    Reflected {
        damage_type: Option<Id>,
        amount: Amount,
    },
    Resisted {
        resistance: Resistance,
        /// The feature or effect that gave it.
        #[serde(default, skip_serializing_if = "is_default")]
        by: Option<String>,
        damage_type: Option<Id>,
        from: Amount,
        to: Amount,
    },
    /// The hit's tags set an immunity aside, or else a resistance.
    Ignored {
        was_immune: bool,
        damage_type: Option<Id>,
    },
    LastStand {
        charges: u32,
    },
    Massive,
    /// Only logs of format 1 hold it.
    Fortitude {
        roll: D20,
        dc: i32,
    },
    FailedDeathSaves(DeathSaves),
    /// A trigger or a reaction left it this much HP instead of 0.
    Survived {
        by: String,
        hp: Amount,
    },
    /// A modifier changed one of a layer's numbers.
    Modified {
        by: String,
        stat: Stat,
        adjustment: Adjustment,
    },
    /// A modifier had dice thrown again, or raised their faces.
    Lucky(String),
    /// A modifier had each highest face bring another die.
    Exploded(String),
    /// A modifier had the dice thrown twice, and this total does not count.
    ThrownTwice {
        by: String,
        dropped: Amount,
    },
    /// A modifier's dice are not among the real ones that were given.
    LeftOut {
        by: String,
        amount: DamageDice,
    },
    /// By a modifier, a trigger, a reaction, or a step that another crate added.
    Altered {
        reason: String,
        from: Amount,
        to: Amount,
    },
    /// The same as `reason: from → to`, which saves may hold.
    Custom(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layer {
    Multiplier(Ratio),
    Critical(Ratio),
    Save,
    Invulnerable,
    Block,
    Defense,
    Armor,
    Scale(Ratio),
    Late(Amendment),
}

/// How a hit was made, and what each step did to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// The weapon, action or effect.
    #[serde(skip_serializing_if = "is_default")]
    pub cause: Option<Arc<str>>,
    /// Its id, for a game.
    #[serde(skip)]
    pub cause_id: Option<Id>,
    pub rolls: Vec<RolledPart>,
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HitRecord {
    pub source: Option<Who>,
    pub target: Who,
    pub trace: Trace,
    pub tags: Tags,
    /// The parts as step 7 left them.
    pub parts: Vec<Part>,
    /// What came to step 9. Healing is negative.
    pub total: Amount,
    #[serde(default, skip_serializing_if = "is_default")]
    pub temp_before: Amount,
    #[serde(default, skip_serializing_if = "is_default")]
    pub absorbed: Amount,
    pub hp_before: Amount,
    pub health: Health,
    /// Set when the hit changed it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub life: Option<Life>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unliving: bool,
    /// The target's hit handlers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub handlers: Vec<Id>,
}
