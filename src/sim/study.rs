//! A study: so many fights of each variant of a scenario, on shared dice.

use std::{
    collections::BTreeMap,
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

/// Stands for the path in a study of named changes.
pub const CHANGE: &str = "change";
pub const MAX_FIGHTS: u64 = 1_000_000_000;
pub const USUAL_FIGHTS: u64 = 10_000;
const FIRST_STAGE: u64 = 500;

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
    /// It is a game master's, and counts the losses of players alone. With a `precision`, the rate of falls must be known to
    /// within twice that, and it gives up if all its first fights are draws.
    pub minds_losses: bool,
    pub axes: Vec<Axis>,
    /// Fights are played in ever longer stages. After each one, every variant has had the same fights.
    pub first_stage: u64,
}

impl Design {
    pub fn new(seed: u64, fights: u64) -> Self {
        Self {
            seed,
            fights,
            max_rounds: USUAL_ROUNDS,
            side: None,
            precision: None,
            minds_losses: false,
            axes: Vec::new(),
            first_stage: FIRST_STAGE,
        }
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

impl Findings {
    /// The varied fields whose values all gave the very same fights.
    pub fn idle_paths(&self) -> impl Iterator<Item = &String> {
        let is_idle = |axis: usize| {
            let mut firsts = BTreeMap::new();
            let all_alike = self.plan.variants.iter().zip(&self.sums).all(|(values, sums)| {
                let fights = (&sums.endings, &sums.members, sums.ticks);
                *firsts.entry((&values[..axis], &values[axis + 1..])).or_insert(fights) == fights
            });
            all_alike && self.plan.variants.iter().any(|values| values[axis] != self.plan.variants[0][axis])
        };
        self.plan.paths.iter().enumerate().filter(move |(axis, _)| is_idle(*axis)).map(|(_, path)| path)
    }
}

pub struct Study {
    base: Scenario,
    cast: Cast,
    /// What makes each variant of the base. With nothing varied there is none.
    changes: Vec<Request>,
    pub(super) first_stage: u64,
    pub(super) precision: Option<f64>,
    pub(super) minds_losses: bool,
    plan: Plan,
}

impl Study {
    /// Checks the limits and every variant's values, before any fight is played.
    pub fn new(base: Scenario, design: Design) -> Result<Self, Refusal> {
        design.check()?;
        let axes = &design.axes;
        let count = count_variants(axes.iter().map(|axis| axis.values.len()))?;
        let variants: Vec<_> = (0..count).map(|variant| values_of(axes, variant)).collect();
        let mut changes = Vec::new();
        if !axes.is_empty() {
            let mut session = base.session();
            for values in &variants {
                changes.push(variation(&session, axes, values)?);
                try_out(&mut session, &changes[changes.len() - 1])?;
            }
        }
        let paths = axes.iter().map(|axis| axis.label.clone()).collect();
        Self::planned(base, design, changes, paths, variants)
    }

    /// The fight as it is, and then with each of these named changes alone. One that the rules refuse is left out.
    pub fn of_changes(base: Scenario, design: Design, mut changes: Vec<(String, Request)>) -> Result<Self, Refusal> {
        design.check()?;
        let mut session = base.session();
        changes.retain(|(_, change)| try_out(&mut session, change).is_ok());
        changes.insert(0, ("none".into(), Request::Batch(Vec::new())));
        count_variants([changes.len()])?;
        let (variants, changes) = changes.into_iter().map(|(name, change)| (vec![name], change)).unzip();
        Self::planned(base, design, changes, vec![CHANGE.into()], variants)
    }

    fn planned(
        base: Scenario,
        design: Design,
        changes: Vec<Request>,
        paths: Vec<String>,
        variants: Vec<Vec<String>>,
    ) -> Result<Self, Refusal> {
        let Design { seed, fights, max_rounds, side, precision, minds_losses, first_stage, .. } = design;
        let cast = Engine::new(&base, max_rounds, 1).cast().clone();
        let side = choose_side(&cast, side.as_deref())?;
        Ok(Self {
            base,
            cast,
            changes,
            first_stage,
            precision,
            minds_losses,
            plan: Plan { seed, fights, max_rounds, side, paths, variants },
        })
    }

    /// What makes this variant of the fight.
    pub fn change(&self, variant: usize) -> Option<&Request> {
        self.changes.get(variant)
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
        let Some(change) = self.change(variant) else { return Ok(self.base.clone()) };
        let mut session = self.base.session();
        session.execute_quietly(change.clone())?;
        Ok(Scenario::of(&session))
    }

    /// Plays one fight of one variant with a log. With no rounds, it stands at its start with that fight's dice.
    pub fn replay(&self, variant: usize, number: u64, rounds: u32) -> Result<Session, Refusal> {
        Ok(self.scenario(variant)?.replay(self.plan.seed, number, rounds))
    }
}

fn try_out(session: &mut Session, change: &Request) -> Result<(), Refusal> {
    if session.execute_quietly(change.clone())?.changed {
        session.execute_quietly(Request::Undo(1))?;
    }
    Ok(())
}
