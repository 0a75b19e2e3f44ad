//! A study: so many fights of each variant of a scenario, on shared dice.

use std::{
    num::NonZero,
    sync::atomic::{AtomicBool, Ordering},
};

use serde::{Deserialize, Serialize};

use super::{
    Axis, Cast, Engine, Scenario,
    lineup::choose_side,
    stats::fights_for,
    sums::Sums,
    sweep::{count_variants, values_of, variation},
};
use crate::session::{
    Refusal, Request, Session,
    replay::{MAX_ROUNDS, USUAL_ROUNDS},
};

pub const MAX_FIGHTS: u64 = 1_000_000_000;
pub const USUAL_FIGHTS: u64 = 10_000;

/// What is asked of a study.
#[derive(Clone, Debug)]
pub struct Design {
    pub seed: u64,
    pub fights: u64,
    pub max_rounds: u32,
    /// Whose study it is. Unset, the players' or else the first.
    pub side: Option<String>,
    /// It ends early once every win rate is known to within this.
    pub precision: Option<f64>,
    pub axes: Vec<Axis>,
}

impl Design {
    pub fn new(seed: u64, fights: u64) -> Self {
        Self { seed, fights, max_rounds: USUAL_ROUNDS, side: None, precision: None, axes: Vec::new() }
    }

    fn check(&self) -> Result<(), Refusal> {
        let is_out_of_reach = |margin: f64| margin <= 0.0 || fights_for(margin) > MAX_FIGHTS as f64;
        let is_repeated = |(index, axis): &(usize, &Axis)| self.axes[..*index].iter().any(|own| own.path == axis.path);
        Err(Refusal::new(if self.fights == 0 {
            "A simulation needs at least 1 fight.".into()
        } else if self.fights > MAX_FIGHTS {
            "That is past the limit of 1,000,000,000 fights.".into()
        } else if !(1..=MAX_ROUNDS).contains(&self.max_rounds) {
            "A fight lasts from 1 round to the limit of 1,000,000.".into()
        } else if self.precision.is_some_and(is_out_of_reach) {
            "That precision is past the limit of 1,000,000,000 fights. The finest is 0.0031%.".into()
        } else if let Some((_, axis)) = self.axes.iter().enumerate().find(is_repeated) {
            format!("{} is varied twice. Give it one list of values.", axis.label)
        } else {
            return Ok(());
        }))
    }
}

/// A seed from the system, short enough to type again.
pub fn fresh_seed() -> u64 {
    rand::random::<u32>().into()
}

pub fn all_threads() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// All that decides a study's result, apart from the fight. Shard files hold it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub seed: u64,
    pub fights: u64,
    pub max_rounds: u32,
    pub side: String,
    /// The varied fields.
    pub paths: Vec<String>,
    /// For each variant, its value of each path. With no paths there is one variant.
    pub variants: Vec<Vec<String>>,
}

/// How another thread follows a study, and stops it.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub stop: &'a AtomicBool,
    /// Called with the size of each batch, from the thread that played it.
    pub played: &'a (dyn Fn(u64) + Sync),
}

impl Watch<'static> {
    pub fn nobody() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self { stop: &NEVER, played: &|_| {} }
    }
}

impl Watch<'_> {
    pub fn is_stopped(self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// What a study has found so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Findings {
    pub plan: Plan,
    /// By [`Plan::variants`].
    pub sums: Vec<Sums>,
    pub interrupted: bool,
}

pub struct Study {
    base: Scenario,
    cast: Cast,
    axes: Vec<Axis>,
    pub(super) precision: Option<f64>,
    plan: Plan,
}

impl Study {
    /// Checks the limits and every variant's values, before any fight is played.
    pub fn new(base: Scenario, design: Design) -> Result<Self, Refusal> {
        design.check()?;
        let Design { seed, fights, max_rounds, side, precision, axes } = design;
        let count = count_variants(axes.iter().map(|axis| axis.values.len()))?;
        let variants: Vec<_> = (0..count).map(|variant| values_of(&axes, variant)).collect();
        if !axes.is_empty() {
            let mut session = base.session();
            for values in &variants {
                if session.execute_quietly(variation(&session, &axes, values)?)?.changed {
                    session.execute_quietly(Request::Undo(1))?;
                }
            }
        }
        let cast = Engine::new(&base, max_rounds, 1).cast().clone();
        let side = choose_side(&cast, side.as_deref())?;
        let paths = axes.iter().map(|axis| axis.label.clone()).collect();
        Ok(Self { base, cast, axes, precision, plan: Plan { seed, fights, max_rounds, side, paths, variants } })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Who takes part when nothing is varied.
    pub fn cast(&self) -> &Cast {
        &self.cast
    }

    pub(super) fn base(&self) -> &Scenario {
        &self.base
    }

    pub(super) fn scenario(&self, variant: usize) -> Result<Scenario, Refusal> {
        if self.axes.is_empty() {
            return Ok(self.base.clone());
        }
        let mut session = self.base.session();
        session.execute_quietly(variation(&session, &self.axes, &self.plan.variants[variant])?)?;
        Ok(Scenario::of(&session))
    }

    /// Plays one fight of one variant with a log. With no rounds, it stands at its start with that fight's dice.
    pub fn replay(&self, variant: usize, number: u64, rounds: u32) -> Result<Session, Refusal> {
        Ok(self.scenario(variant)?.replay(self.plan.seed, number, rounds))
    }
}
