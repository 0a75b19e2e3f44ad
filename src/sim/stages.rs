//! Playing a study stage by stage, until it has its fights or its precision.

use std::ops::Range;

use super::{
    crew::Crew,
    stats::Estimate,
    study::{Findings, Study, Watch},
    sums::Sums,
};
use crate::session::Refusal;

/// A sweep remembers the first variant's winners for one stage, so this bounds its memory.
const LONGEST_STAGE: u64 = 1 << 17;

impl Study {
    /// Plays the study, and shows `on_stage` what it has on the way. Fights are numbered from 1.
    pub fn run(&self, threads: usize, watch: Watch, on_stage: impl FnMut(&Findings)) -> Result<Findings, Refusal> {
        self.run_part(1..self.plan().fights + 1, threads, watch, on_stage)
    }

    pub(super) fn run_part(
        &self,
        fights: Range<u64>,
        threads: usize,
        watch: Watch,
        mut on_stage: impl FnMut(&Findings),
    ) -> Result<Findings, Refusal> {
        let sums = vec![Sums::default(); self.plan().variants.len()];
        let mut findings = Findings { plan: self.plan().clone(), sums, interrupted: false };
        let total = fights.end - fights.start;
        let mut crew = Crew::new(self, threads.min(total as usize), watch);
        let mut done = 0;
        while let Some(stage) = self.next_stage(done, total, &findings.sums) {
            if done > 0 {
                on_stage(&findings);
            }
            crew.play(fights.start + done..fights.start + done + stage, &mut findings.sums)?;
            done += stage;
            if findings.sums.iter().any(|sums| sums.fights < done) {
                findings.interrupted = true;
                break;
            }
        }
        Ok(findings)
    }

    /// How many fights to play next. It depends on the sums alone, so the threads have no say in when a study ends.
    fn next_stage(&self, done: u64, total: u64, sums: &[Sums]) -> Option<u64> {
        let left = total - done;
        let usual = (3 * done).clamp(self.first_stage, LONGEST_STAGE);
        let stage = match self.precision {
            Some(_) if done == 0 => usual,
            Some(_) if self.minds_losses && sums.iter().all(|sums| sums.wins(None) == done) => 0,
            Some(precision) => {
                let margins = sums.iter().flat_map(|sums| {
                    (0..sums.lineup.sides.len()).map(|side| Estimate::wilson(sums.wins(Some(side)), done).margin())
                });
                let falls =
                    sums.iter().filter(|_| self.minds_losses).map(|sums| Estimate::wilson(sums.cost.falls, done));
                let excess = margins.chain(falls.map(|falls| falls.margin() / 2.0)).fold(0.0, f64::max) / precision;
                let needed = (done as f64 * (excess * excess - 1.0)) as u64;
                if excess <= 1.0 { 0 } else { needed.clamp(1, usual).next_multiple_of(self.first_stage) }
            }
            // Each stage builds every variant's engine anew, so a short last one is not worth having.
            None if left <= (2 * usual).min(LONGEST_STAGE) => left,
            None => usual,
        };
        Some(stage.min(left)).filter(|stage| *stage > 0)
    }
}
