//! Intervals. They use only arithmetic and square roots, which every machine rounds alike.

use serde::Serialize;

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// A share of the fights, or a difference of two, with its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub rate: f64,
    pub ci95: [f64; 2],
}

impl Estimate {
    /// Wilson's interval, which stays honest at 0% and 100%.
    pub fn wilson(count: u64, fights: u64) -> Self {
        let (rate, n) = (share(count, fights), fights as f64);
        let centre = (count as f64 + Z * Z / 2.0) / (n + Z * Z);
        let half = Z * (n * rate * (1.0 - rate) + Z * Z / 4.0).sqrt() / (n + Z * Z);
        let low = if count == 0 { 0.0 } else { centre - half };
        let high = if count == fights { 1.0 } else { centre + half };
        Self { rate, ci95: [low, high] }
    }

    /// Bonett and Price's interval for a difference on shared dice, from the fights whose result changed.
    pub fn paired(gained: u64, lost: u64, fights: u64) -> Self {
        let n = fights as f64 + 2.0;
        let (up, down) = ((gained as f64 + 1.0) / n, (lost as f64 + 1.0) / n);
        let centre = up - down;
        let half = Z * ((up + down - centre * centre) / n).sqrt();
        let rate = (gained as f64 - lost as f64) / fights.max(1) as f64;
        Self { rate, ci95: [(centre - half).max(-1.0), (centre + half).min(1.0)] }
    }

    /// The mean of some numbers, from their sum and that of their squares.
    pub fn mean(sum: f64, squares: f64, count: u64) -> Self {
        let (n, rate) = (count.max(1) as f64, sum / count.max(1) as f64);
        let half = Z * ((squares / n - rate * rate).max(0.0) / (n - 1.0).max(1.0)).sqrt();
        Self { rate, ci95: [rate - half, rate + half] }
    }

    /// Whether the interval leaves out 0.
    pub fn is_clear(self) -> bool {
        self.ci95[0] > 0.0 || self.ci95[1] < 0.0
    }

    /// Half the interval's width.
    pub fn margin(self) -> f64 {
        (self.ci95[1] - self.ci95[0]) / 2.0
    }
}

pub fn share(count: u64, fights: u64) -> f64 {
    count as f64 / fights.max(1) as f64
}

/// The most fights that any rate needs for this margin.
pub fn fights_for(margin: f64) -> f64 {
    Z * Z / (4.0 * margin * margin)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(estimate: Estimate) -> [f64; 2] {
        estimate.ci95.map(|end| (end * 1e4).round() / 1e4)
    }

    #[test]
    fn wilson_intervals_match_known_values() {
        assert_eq!(rounded(Estimate::wilson(81, 263)), [0.2553, 0.3662]);
        assert_eq!(rounded(Estimate::wilson(0, 20)), [0.0, 0.1611]);
        assert_eq!(rounded(Estimate::wilson(29, 29)), [0.883, 1.0]);
    }

    #[test]
    fn a_paired_interval_hangs_on_the_fights_that_changed() {
        let difference = Estimate::paired(30, 10, 998);
        assert_eq!(rounded(difference), [0.0074, 0.0326]);
        assert!(difference.margin() < Estimate::wilson(499, 998).margin() / 2.0);
        assert_eq!(Estimate::paired(0, 0, 1000).rate, 0.0);
    }
}
