//! How hard a fight proves to be when it is played, as opposed to what its XP say.

use std::{fmt, ops::Range};

use serde::Serialize;

use crate::units::keywords;
use crate::{
    session::{Refusal, Request},
    sim::{
        Cast, Design, Report, Scenario, Study, Variant, Watch,
        lineup::{sealed_off, unknown_players},
        words::percent,
    },
    units::Amount,
};

/// Enough to know the loss to within about [`NOISE`].
const FIGHTS: u64 = 60;
const NOISE: f64 = 0.02;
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

    /// How far a fight lies from the middle of this band.
    pub fn miss(self, trial: &Trial) -> f64 {
        (trial.strain() - self.losses().start.midpoint(self.losses().end)).abs()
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
        let hp = own
            .filter(|fighter| !cast.only_helps(fighter))
            .map(|fighter| fighter.health.current())
            .sum::<Amount>()
            .max(1);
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
        let design = Design { max_rounds: MAX_ROUNDS, minds_losses: true, ..Design::new(seed, FIGHTS) };
        let study = Study::of_changes(base, design, changes)?;
        if let Some(reason) = unknown_players(study.cast()).or_else(|| sealed_off(study.base())) {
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

    /// Its loss, or more where a defeat or a death is likelier than such a loss would make it: one in eight is hard, one in
    /// five deadly, and four in five overwhelming.
    fn strain(&self) -> f64 {
        let risk = self.someone_dies.max(1.0 - self.wins);
        self.loss.max((2.0 * risk).min(0.3 + risk / 2.0))
    }

    pub fn is(&self, hardness: Hardness) -> bool {
        hardness.losses().contains(&self.strain())
    }

    /// Whether it would still be that on other dice.
    pub fn is_surely(&self, hardness: Hardness) -> bool {
        (hardness.losses().start + NOISE..hardness.losses().end - NOISE).contains(&self.strain())
    }

    /// Whether it lies nearer to a difficulty than another trial does, by more than luck.
    pub fn is_nearer(&self, hardness: Hardness, other: &Self) -> bool {
        hardness.miss(self) + NOISE < hardness.miss(other)
    }

    pub fn is_below(&self, hardness: Hardness) -> bool {
        self.strain() < hardness.losses().start
    }

    pub fn verdict(&self) -> &'static str {
        let outside = if self.is_below(Hardness::Easy) { "trivial" } else { "overwhelming" };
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
        )?;
        let is_left_undecided = self.wins + self.someone_dies < 0.5;
        write!(out, "{}", if is_left_undecided { "; mostly they flee, or cannot end it" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defeat_and_death_make_a_cheap_fight_harder() {
        let cheap = Trial { loss: 0.17, wins: 1.0, someone_falls: 0.5, someone_dies: 0.05 };
        assert_eq!(cheap.verdict(), "medium");
        assert_eq!(Trial { someone_dies: 0.25, ..cheap }.verdict(), "deadly");
        assert_eq!(Trial { wins: 0.0, ..cheap }.verdict(), "overwhelming");
    }
}
