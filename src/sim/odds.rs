//! The lab, for a game's own tests.

use std::fmt;

use super::{Design, Report, Scenario, Study, Variant, Watch, all_threads};
use crate::{
    session::{Refusal, Session},
    units::fold,
};

/// How a fight tends to end. It displays as `skirmish sim` prints it.
#[derive(Clone, Debug, PartialEq)]
pub struct Odds(Report);

impl Session {
    /// Has the autopilot play copies of the fight from where it stands, with this session's plugins.
    ///
    /// The session is not changed. It uses every core, and the result depends on the seed alone.
    /// A fight that is open after 100 rounds, or 600 seconds, is a draw.
    ///
    /// ```
    /// let mut session = skirmish::Session::seeded(1);
    /// session.run("new Knight side=crown max_hp=40 ac=18 attack.bonus=6 attack.damage=2d6+4")?;
    /// session.run("new Thief side=guild max_hp=12 ac=12 attack.bonus=3 attack.damage=1d6+1 x=5")?;
    /// let odds = session.simulate(200, 7)?;
    /// assert!(odds.win_rate("crown") > Some(0.9), "{odds}");
    /// let [low, high] = odds.win_interval("guild").unwrap_or_default();
    /// assert!(low < high && high < 0.1 && odds.draw_rate() == 0.0);
    /// # Ok::<(), skirmish::Refusal>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If nobody is there to fight, or `fights` is not from 1 to 1,000,000,000.
    pub fn simulate(&self, fights: u64, seed: u64) -> Result<Odds, Refusal> {
        let study = Study::new(Scenario::of(self), Design::new(seed, fights))?;
        Ok(Odds(Report::of(&study.run(all_threads(), Watch::nobody(), |_| {})?)))
    }
}

impl Odds {
    fn all(&self) -> &Variant {
        &self.0.variants[0]
    }

    fn estimate(&self, side: &str) -> Option<super::Estimate> {
        self.all().sides.iter().find(|(name, _)| *name == fold(side)).map(|(_, odds)| odds.estimate)
    }

    /// The share of the fights that a side won, or `None` if there is no such side.
    pub fn win_rate(&self, side: &str) -> Option<f64> {
        self.estimate(side).map(|estimate| estimate.rate)
    }

    /// The ends of that rate's Wilson 95% interval.
    pub fn win_interval(&self, side: &str) -> Option<[f64; 2]> {
        self.estimate(side).map(|estimate| estimate.ci95)
    }

    /// The share of the fights that nobody won.
    pub fn draw_rate(&self) -> f64 {
        self.all().draws as f64 / self.all().fights as f64
    }

    /// The mean of the round in which a fight ended. In real time, a round is a started six seconds.
    pub fn mean_rounds(&self) -> f64 {
        self.all().rounds.mean
    }
}

impl fmt::Display for Odds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
