//! A report as CSV: one rectangle, with a row for each side and each creature of each variant.

use super::{Report, Variant};
use crate::{rules::creature::Prevented, units::Ratio};

const FIGHT: [&str; 8] = ["row", "side", "creature", "seed", "fights", "draws", "mean_rounds", "mean_seconds"];
const SIDE: [&str; 7] = ["wins", "rate", "low", "high", "change", "change_low", "change_high"];
const CREATURE: [&str; 5] = ["falls", "dies", "dealt", "taken", "healed"];

impl Report {
    pub fn csv(&self) -> String {
        let mut headings: Vec<_> = self.paths.iter().map(|path| as_text(path)).collect();
        headings.extend(FIGHT.iter().chain(&SIDE).chain(&CREATURE).map(ToString::to_string));
        headings.extend(Prevented::WORDS.iter().map(|layer| format!("prevented_{layer}")));
        headings.push("unmodelled".into());
        let width = headings.len();
        let mut writer = csv::Writer::from_writer(Vec::new());
        for mut row in std::iter::once(headings).chain(self.variants.iter().flat_map(|variant| self.rows(variant))) {
            row.resize(width, String::new());
            // Rows of one width cannot fail to reach memory.
            writer.write_record(row).ok();
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    fn rows(&self, variant: &Variant) -> Vec<Vec<String>> {
        let start = |kind: &str, side: &str, creature: &str| {
            let value =
                |text: &String| text.parse::<Ratio>().map_or_else(|_| as_text(text), |number| number.to_string());
            let mut row: Vec<_> = variant.values.iter().map(|(_, setting)| value(&setting.0)).collect();
            row.extend([kind, side, creature].map(as_text));
            row.extend([self.seed, variant.fights, variant.draws].map(|number| number.to_string()));
            row.push(variant.rounds.mean.to_string());
            row.push(variant.seconds.as_ref().map(|seconds| seconds.mean.to_string()).unwrap_or_default());
            row
        };
        let sides = variant.sides.iter().map(|(name, side)| {
            let mut row = start("side", name, "");
            row.push(side.wins.to_string());
            for estimate in [side.estimate].into_iter().chain(side.difference) {
                row.extend([estimate.rate, estimate.ci95[0], estimate.ci95[1]].map(|number| number.to_string()));
            }
            row
        });
        let creatures = variant.creatures.iter().map(|creature| {
            let mut row = start("creature", &creature.side, &creature.name);
            row.extend(SIDE.map(|_| String::new()));
            let figures = [creature.falls, creature.dies, creature.dealt, creature.taken, creature.healed];
            row.extend(figures.iter().chain(creature.prevented.iter().map(|(_, amount)| amount)).map(f64::to_string));
            row.push(as_text(&creature.unmodelled.join("; ")));
            row
        });
        sides.chain(creatures).collect()
    }
}

/// A spreadsheet would take text that starts like a formula for one.
fn as_text(text: &str) -> String {
    let text = crate::units::printable_line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
