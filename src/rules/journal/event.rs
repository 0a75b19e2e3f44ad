//! Saves hold these types: add variants and defaulted fields, and rename nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Amendment, Who};
use crate::{
    data::schema::{Ability, Resistance, Rest, is_default},
    dice::Throw,
    rules::{DeathSaves, Health, Life, Obstacle, Part, Secrecy, Tags},
    units::{Amount, Id, Point, Ratio, Ticks},
};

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
    BodyRemoved,
    TooHurtToRest,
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
    Renewed { strength: u32 },
    TooWeak,
    Immune,
    Warded(String),
    Triggered,
    Ended,
    TooMany,
}

/// A d20 test with all that went into it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct D20 {
    /// None when only the total was given.
    pub faces: smallvec::SmallVec<[u32; 2]>,
    /// The face that counts.
    pub natural: u32,
    pub bonus: i32,
    /// From Bless and the like.
    #[serde(skip_serializing_if = "is_default")]
    pub extra: i32,
    pub total: i32,
    #[serde(skip_serializing_if = "is_default")]
    pub advantage: Option<Id>,
    #[serde(skip_serializing_if = "is_default")]
    pub disadvantage: Option<Id>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttackRecord {
    pub attacker: Who,
    pub target: Who,
    pub action: String,
    pub roll: D20,
    pub ac: i32,
    pub hit: bool,
    pub critical: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveRecord {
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
        damage_type: Option<Id>,
        from: Amount,
        to: Amount,
    },
    LastStand {
        charges: u32,
    },
    Massive,
    Fortitude {
        roll: D20,
        dc: i32,
    },
    FailedDeathSaves(DeathSaves),
    /// By a step that another crate added.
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
