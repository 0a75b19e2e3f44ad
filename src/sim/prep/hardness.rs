//! How hard a fight proves to be when it is played, as opposed to what its XP say.

use std::{fmt, ops::Range};

use serde::Serialize;

use crate::units::keywords;
use crate::{
    session::{Refusal, Request},
    sim::{Cast, Design, Report, Scenario, Study, Variant, Watch, lineup::unknown_players, words::percent},
    units::Amount,
};

/// Enough to know the loss to within a few points.
const FIGHTS: u64 = 60;
/// A fight that lasts longer is no table's.
pub const MAX_ROUNDS: u32 = 20;

keywords! {
    Hardness "difficulty" { Easy = "easy", Medium = "medium", Hard = "hard", Deadly = "deadly" }
}

impl Hardness {
    /// The shares of its HP that a party ends such a fight without. `docs/difficulty.md` lists them.
    pub fn losses(self) -> Range<f64> {
        match self {
            Self::Easy => 0.05..0.15,
            Self::Medium => 0.15..0.25,
            Self::Hard => 0.25..0.40,
            Self::Deadly => 0.40..0.70,
        }
    }

    /// How far a loss lies from the middle of this band.
    pub fn miss(self, trial: &Trial) -> f64 {
        (trial.loss - self.losses().start.midpoint(self.losses().end)).abs()
    }
}

/// How one version of a fight goes for the party.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trial {
    /// The share of its HP that it ends without.
    pub loss: f64,
    pub wins: f64,
    pub someone_falls: f64,
    pub someone_dies: f64,
}

impl Trial {
    pub fn of(variant: &Variant, cast: &Cast, side: &str) -> Self {
        let own = cast.fighters.iter().filter(|fighter| cast.sides[fighter.side].as_str() == side);
        let hp = own.map(|fighter| fighter.health.current()).sum::<Amount>().max(1);
        let (someone_falls, someone_dies) = (variant.someone_falls.rate, variant.someone_dies.rate);
        Self { loss: variant.hp_cost / hp as f64, wins: variant.side(side).estimate.rate, someone_falls, someone_dies }
    }

    /// Plays the fight as it is, which comes first, and with each change that the rules allow.
    pub fn of_changes(
        base: Scenario,
        changes: Vec<(String, Request)>,
        seed: u64,
        threads: usize,
        watch: Watch,
    ) -> Result<Vec<(String, Request, Self)>, Refusal> {
        let study = Study::of_changes(base, Design { max_rounds: MAX_ROUNDS, ..Design::new(seed, FIGHTS) }, changes)?;
        if let Some(reason) = unknown_players(study.cast()) {
            return Err(Refusal::new(reason));
        }
        let report = Report::of(&study.run(threads, watch, |_| {})?);
        if report.interrupted {
            return Err(Refusal::new("Interrupted."));
        }
        let tried = |variant: &Variant| {
            Some((
                variant.values[0].1.0.clone(),
                study.change(variant.index)?.clone(),
                Self::of(variant, study.cast(), &report.side),
            ))
        };
        Ok(report.variants.iter().filter_map(tried).collect())
    }

    pub fn is(&self, hardness: Hardness) -> bool {
        hardness.losses().contains(&self.loss)
    }

    pub fn verdict(&self) -> &'static str {
        let outside = if self.loss < Hardness::Easy.losses().start { "trivial" } else { "overwhelming" };
        Hardness::ALL.iter().find(|hardness| self.is(**hardness)).map_or(outside, |hardness| hardness.word())
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [loss, wins, falls, dies] =
            [self.loss, self.wins, self.someone_falls, self.someone_dies].map(|rate| percent(rate, 0));
        write!(
            out,
            "{}: it costs {loss} of their HP; they win {wins}, someone falls {falls}, someone dies {dies}",
            self.verdict()
        )
    }
}
