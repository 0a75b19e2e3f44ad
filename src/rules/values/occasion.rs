use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Impact,
    d20::{D20, Term, Test},
    holding::Holding,
    parts::Parts,
    tags::Tags,
};
use crate::{
    data::schema::{ActionDef, AttackRoll, EffectDef, SkillName, Stage, Verdict, sparse},
    units::{Amount, CreatureId, Feet, Id, Ratio},
};

sparse! {
    /// The action behind a hit or a roll, as far as tests can ask about it.
    pub struct Origin {
        pub action: Option<Id>,
        /// The action whose `Strike` or `Attack` that is.
        pub within: Option<Id>,
        pub attack: Option<AttackRoll>,
        /// The level that it is cast at, if it is a spell.
        pub spell_level: u32,
        /// The rules that come with the action.
        pub features: Option<Arc<[Holding]>>,
        pub impact: Option<Arc<Impact>>,
    }
}

sparse! {
    /// Something that is under way: what tests read, and what triggers and reactions can change.
    pub struct Occasion {
        pub stage: Stage,
        pub source: Option<CreatureId>,
        pub target: Option<CreatureId>,
        pub origin: Origin,
        pub tags: Tags,
        /// How many hits and triggers led to it.
        pub depth: u8,
        pub is_cancelled: bool,
        /// The spell's slot, until it is refunded.
        pub slot: Option<u32>,

        pub test: Option<Test>,
        pub skill: Option<SkillName>,
        pub roll: D20,
        /// The AC or DC to meet, without `extra_dc`.
        pub dc: i32,
        /// What answers have added to it.
        pub extra_dc: Vec<Term>,
        pub verdict: Option<Verdict>,
        pub passed: bool,
        pub keeps_concentration: bool,
        /// Its action has another attack for the same target.
        pub is_followed: bool,
/// A success halves the damage.
        pub half: bool,

        pub parts: Parts,
        /// The HP that the target lost.
        pub lost: Amount,
        /// What answers did to the damage: who, from what, to what.
        pub changes: Vec<(String, Amount, Amount)>,
        pub survives_with: Option<Amount>,

        pub effect: Option<Arc<EffectDef>>,
        /// The length of a move that has ended, or the gap that an attack or a save had before its outcomes.
        #[serde(alias = "walked")]
        pub distance: Option<Feet>,
        /// Those whose reach the mover is leaving, or has come into.
        pub reach_of: Vec<CreatureId>,
    }
}

impl Occasion {
    /// Something that concerns one creature alone.
    pub fn about(who: CreatureId, stage: Stage) -> Self {
        Self { stage, source: Some(who), target: Some(who), ..default() }
    }

    /// A creature's use of an action, without the rules that come with that.
    pub fn of_action(user: CreatureId, action: &ActionDef) -> Self {
        let origin = Origin { action: Some(action.id), attack: action.attack, ..default() };
        Self { source: Some(user), origin, tags: action.hit_tags(), ..default() }
    }

    /// The AC or DC as it stands.
    #[inline]
    pub fn to_meet(&self) -> i32 {
        if self.extra_dc.is_empty() {
            return self.dc;
        }
        let extra = self.extra_dc.iter().fold(Ratio::ZERO, |sum, term| sum + term.amount);
        self.dc.saturating_add(extra.truncated() as i32)
    }

    /// The type of its largest part.
    pub fn main_type(&self) -> Option<Id> {
        self.parts.iter().rev().max_by_key(|part| part.amount).and_then(|part| part.damage_type)
    }
}

/// Where an occasion lies on its arena's stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OccasionRef {
    pub frame: u32,
    pub index: usize,
}

sparse! {
    /// What set a trigger, a reaction or a tick off.
    pub struct Prompt {
        /// Who `me` is.
        pub owner: CreatureId,
        pub holding: Option<Holding>,
        /// As it stood then.
        pub occasion: Option<Occasion>,
        /// Set for as long as the occasion can still be changed.
        pub live: Option<OccasionRef>,
    }
}

/// Cuts the tie to an occasion, for what is kept past its end.
pub fn outlive(prompt: &mut Option<Arc<Prompt>>) {
    if let Some(prompt) = prompt {
        Arc::make_mut(prompt).live = None;
    }
}
