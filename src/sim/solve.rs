//! Finds the value of a field that gives a wanted win rate, by bisection on shared dice.

use std::collections::BTreeMap;

use super::{
    Axis, Design, Findings, Report, Scenario, Study, Watch,
    report::{Setting, Solution},
    stats::Estimate,
    sweep::Steps,
};
use crate::session::{Refusal, Session};

pub struct Search {
    base: Scenario,
    design: Design,
    axis: Axis,
    steps: Steps,
    target: f64,
}

impl Search {
    /// `range` is `PATH=A..B` or `PATH=A..B:STEP`.
    pub fn new(session: &Session, design: Design, range: &str, target: f64) -> Result<Self, Refusal> {
        let (axis, form, range) = Axis::parse_field(session, range)?;
        let search = Self { base: Scenario::of(session), design, axis, steps: Steps::parse(range, form)?, target };
        let last = search.steps.count - 1;
        search.study(&[0, last.min(1), last])?;
        Ok(search)
    }

    /// The most values that it will try.
    pub fn most_tries(&self) -> u64 {
        u64::from((self.steps.count - 1).next_power_of_two().ilog2()) + 2
    }

    fn study(&self, indices: &[u64]) -> Result<Study, Refusal> {
        let values = indices.iter().map(|index| self.steps.value(*index)).collect();
        Study::new(
            self.base.clone(),
            Design { axes: vec![Axis { values, ..self.axis.clone() }], ..self.design.clone() },
        )
    }

    /// Reports every value that it tried, and the one that came nearest.
    pub fn run(&self, threads: usize, watch: Watch) -> Result<Report, Refusal> {
        let mut tried = BTreeMap::new();
        let mut interrupted = false;
        let (mut low, mut high) = (0, self.steps.count - 1);
        let mut next = Some(low);
        while let Some(index) = next {
            let findings = self.study(&[index])?.run(threads, watch, |_| {})?;
            interrupted = findings.interrupted;
            if !interrupted || tried.is_empty() {
                tried.insert(index, findings);
            }
            let is_above = |index| tried.get(&index).map(|findings| win_rate(findings).rate >= self.target);
            if interrupted {
                break;
            } else if index != low && index != high {
                *(if is_above(index) == is_above(low) { &mut low } else { &mut high }) = index;
            }
            next = match is_above(high) {
                None => Some(high),
                at_high if at_high != is_above(low) && high - low > 1 => Some(low.midpoint(high)),
                _ => None,
            };
        }

        let ends = [low, high].into_iter().filter_map(|index| Some((index, win_rate(tried.get(&index)?))));
        let (mut is_below, mut is_above) = (false, false);
        for (_, estimate) in ends.clone() {
            is_below |= estimate.ci95[0] <= self.target;
            is_above |= estimate.ci95[1] >= self.target;
        }
        let miss = |estimate: &Estimate| (estimate.rate - self.target).abs();
        let solution =
            ends.min_by(|one, other| miss(&one.1).total_cmp(&miss(&other.1))).map(|(index, estimate)| Solution {
                path: self.axis.label.clone(),
                value: Setting(self.steps.value(index)),
                target: self.target,
                estimate,
                found: is_below && is_above && !interrupted,
            });
        let joined = tried.into_values().reduce(|mut all, one| {
            all.plan.variants.extend(one.plan.variants);
            all.sums.extend(one.sums);
            all
        });
        let joined = joined.ok_or_else(|| Refusal::new("No value was tried."))?;
        Ok(Report { solution, interrupted, ..Report::unpaired(&joined) })
    }
}

fn win_rate(findings: &Findings) -> Estimate {
    let sums = &findings.sums[0];
    Estimate::wilson(sums.lineup.side(&findings.plan.side).map_or(0, |side| sums.wins(Some(side))), sums.fights)
}
