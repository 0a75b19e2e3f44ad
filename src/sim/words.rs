//! The figures and sentences that the terminal and the window share.

use super::{
    Estimate, Report, Variant,
    report::{CreatureOdds, Solution},
    sums::Worst,
};
pub use crate::units::thousands;
use crate::{rules::creature::Prevented, view::words::count};

pub const CREATURE_LEGEND: &str =
    "Amounts are means for a fight. A column \"By ...\" is damage that the layer prevented.";

/// What happened at all is never shown as 0%, nor what failed once as 100%.
pub fn percent(rate: f64, decimals: usize) -> String {
    let least = 0.1_f64.powi(decimals as i32);
    match rate * 100.0 {
        value if value > 0.0 && value < least / 2.0 => format!("<{least:.decimals$}%"),
        value if value < 100.0 && value >= 100.0 - least / 2.0 => format!(">{:.decimals$}%", 100.0 - least),
        value => format!("{value:.decimals$}%"),
    }
}

pub fn interval(estimate: Estimate) -> String {
    format!("{:.2} to {:.2}%", estimate.ci95[0] * 100.0, estimate.ci95[1] * 100.0)
}

/// A difference in percentage points, and its interval.
pub fn difference(estimate: Estimate) -> [String; 2] {
    let [low, high] = estimate.ci95.map(|end| end * 100.0);
    [format!("{:+.2}", estimate.rate * 100.0), format!("{low:+.2} to {high:+.2}")]
}

pub fn fights(number: u64) -> String {
    format!("{} fight{}", thousands(number), if number == 1 { "" } else { "s" })
}

impl Variant {
    /// `Hero.ac=14, Orc.hp=20`.
    pub fn title(&self) -> String {
        self.values.iter().map(|(path, value)| format!("{path}={}", value.0)).collect::<Vec<_>>().join(", ")
    }

    pub fn length_words(&self) -> String {
        let (length, unit) = self.length();
        format!(
            "{:.3} {unit}s on average, give or take {:.2}; median {}, nine in ten from {} to {}, longest {}",
            length.mean, length.sd, length.median, length.p5, length.p95, length.max
        )
    }

    pub fn typical_words(&self) -> String {
        let length = count(self.typical.length, self.length().1);
        match &self.typical.winner {
            Some(side) => format!("a win for {side} after {length}"),
            None => format!("a draw after {length}"),
        }
    }

    pub fn worst_words(&self) -> String {
        self.worst.words()
    }

    /// A heading and a figure for each column of the table of creatures. A layer that prevented nothing has none.
    pub fn creature_columns(&self) -> Vec<(String, Box<dyn Fn(&CreatureOdds) -> String>)> {
        let mut columns: Vec<(String, Box<dyn Fn(&CreatureOdds) -> String>)> = vec![
            ("Falls".into(), Box::new(|creature| percent(creature.falls, 1))),
            ("Dies".into(), Box::new(|creature| percent(creature.dies, 1))),
            ("Dealt".into(), Box::new(|creature| format!("{:.1}", creature.dealt))),
            ("Taken".into(), Box::new(|creature| format!("{:.1}", creature.taken))),
        ];
        if self.seconds.is_some() {
            columns.insert(
                3,
                (
                    "A second".into(),
                    Box::new(|creature| format!("{:.2}", creature.dealt_per_second.unwrap_or_default())),
                ),
            );
        }
        if self.creatures.iter().any(|creature| creature.healed > 0.0) {
            columns.push(("Healed".into(), Box::new(|creature| format!("{:.1}", creature.healed))));
        }
        for (index, layer) in Prevented::ALL.iter().enumerate() {
            if self.creatures.iter().any(|creature| creature.prevented[index].1 > 0.0) {
                let heading = format!("By {}", layer.word().replace('_', " ").replace("hp", "HP"));
                columns.push((heading, Box::new(move |creature| format!("{:.1}", creature.prevented[index].1))));
            }
        }
        columns
    }
}

impl Worst {
    pub fn words(self) -> String {
        let result = if self.defeated { "a defeat, " } else { "" };
        format!("{result}{} down, {} dead, {} damage dealt and {} taken", self.fell, self.died, self.dealt, self.taken)
    }
}

impl Report {
    /// Every variant's warnings, each once.
    pub fn warnings(&self) -> Vec<&str> {
        let mut all = Vec::new();
        for warning in self.variants.iter().flat_map(|variant| &variant.warnings) {
            if !all.contains(&warning.as_str()) {
                all.push(warning);
            }
        }
        all
    }

    /// `Wolf #1 and Wolf #2: Keen Smell`, for all that the autopilot left out.
    pub fn unmodelled(&self) -> Vec<String> {
        let creatures = self.variants.iter().flat_map(|variant| &variant.creatures);
        super::lineup::unmodelled(creatures.map(|creature| (&creature.name, &creature.unmodelled)))
    }
}

impl Solution {
    pub fn words(&self, side: &str) -> String {
        let (rate, target) = (percent(self.estimate.rate, 2), percent(self.target, 2));
        let result = format!("{}={} gives {side} {rate} ({})", self.path, self.value.0, interval(self.estimate));
        if self.found {
            format!("Solved: {result}, the nearest to {target}.")
        } else {
            format!("Not solved: the values that were tried do not reach {target}. At the nearest, {result}.")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_event_is_not_rounded_away() {
        let shown = [0.0, 0.0001, 0.5, 0.9999, 1.0].map(|rate| percent(rate, 1));
        assert_eq!(shown, ["0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%"]);
        assert_eq!(thousands(1_002_030), "1,002,030");
    }
}
