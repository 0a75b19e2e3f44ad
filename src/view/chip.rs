//! One thing to know at a glance, and what it means.

use std::{fmt, sync::Arc};

use super::describe::describe_feature;
use crate::{
    data::{
        lookup::Lookup,
        schema::{EffectDef, FeatureDef},
    },
    units::Id,
};

/// `Frightened · 1 rd`.
#[derive(Debug)]
pub struct Chip {
    pub text: String,
    pub kind: ChipKind,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChipKind {
    Effect,
    TempHp,
    Danger,
    Note,
}

/// A crowd has thousands of chips, so rules are put into words only when they are asked for.
#[derive(Debug)]
pub enum Meaning {
    Said(&'static str),
    Effect(Arc<EffectDef>),
    Flag(Arc<FeatureDef>),
}

impl Chip {
    pub fn new(kind: ChipKind, text: impl Into<String>, meaning: &'static str) -> Self {
        Self { text: text.into(), kind, meaning: Meaning::Said(meaning) }
    }
}

impl Meaning {
    pub fn of_flag(defs: Lookup, flag: Id) -> Self {
        let condition = defs.get(|all| &all.effects, flag).cloned().map(Self::Effect);
        let rules = || defs.get(|all| &all.flags, flag).cloned().map(Self::Flag);
        condition.or_else(rules).unwrap_or(Self::Said("A mark that actions and effects can ask about."))
    }
}

impl fmt::Display for Meaning {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (text, rules) = match self {
            Self::Said(text) => return out.write_str(text),
            Self::Effect(effect) => (&effect.text, effect.feature()),
            Self::Flag(rules) => (&rules.text, rules),
        };
        let said = [text.clone(), describe_feature(rules)].into_iter().find(|said| !said.is_empty());
        out.write_str(said.as_deref().unwrap_or("A reminder, with no rules of its own."))
    }
}
