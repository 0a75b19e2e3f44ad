//! A report as tables for a terminal.

use std::fmt::{self, Formatter};

use unicode_width::UnicodeWidthStr;

use super::{
    Estimate, Report, Variant,
    words::{CREATURE_LEGEND, difference, fights, interval, percent, thousands},
};
use crate::view::words::count;

const MOST_BARS: u64 = 12;
const LONGEST_BAR: u64 = 40;
/// `--json` and `--csv` have the rest.
const MOST_CREATURES: usize = 60;

impl fmt::Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let played = self.variants.iter().map(|variant| variant.fights);
        let (fewest, most) = (played.clone().min().unwrap_or(0), played.max().unwrap_or(0));
        let each = if self.paths.is_empty() {
            String::new()
        } else {
            format!(" of each of {}", count(self.variants.len() as u64, "variant"))
        };
        let from = if fewest < most { format!("{} to ", thousands(fewest)) } else { String::new() };
        let stopped = if self.interrupted { "Interrupted after " } else { "" };
        writeln!(
            out,
            "{stopped}{from}{}{each}, seed {}, a draw after {}",
            fights(most),
            self.seed,
            count(self.max_rounds, "round")
        )?;
        match self.variants.first() {
            Some(only) if self.paths.is_empty() => self.write_one(out, only)?,
            Some(_) => self.write_sweep(out)?,
            None => {}
        }
        if let Some(solution) = &self.solution {
            writeln!(out, "\n{}", solution.words(&self.side))?;
        }
        let unmodelled = self.unmodelled();
        if !unmodelled.is_empty() {
            writeln!(out, "\nNot modelled by the autopilot:\n  {}", unmodelled.join("\n  "))?;
        }
        let warnings = self.warnings();
        if warnings.is_empty() { Ok(()) } else { writeln!(out, "\nWarning: {}", warnings.join("\nWarning: ")) }
    }
}

impl Report {
    fn write_one(&self, out: &mut Formatter, variant: &Variant) -> fmt::Result {
        let row = |name: &str, wins, estimate: Estimate| {
            vec![name.to_owned(), thousands(wins), percent(estimate.rate, 2), interval(estimate)]
        };
        let mut rows = vec![["Side", "Wins", "Rate", "95% interval"].map(String::from).into()];
        rows.extend(variant.sides.iter().map(|(name, side)| row(name, side.wins, side.estimate)));
        rows.push(row("(draws)", variant.draws, Estimate::wilson(variant.draws, variant.fights)));
        write_rows(out, &rows, 1)?;
        let deadly = variant.someone_dies;
        writeln!(out, "\nOne of {} dies, or all fall: {} ({})", self.side, percent(deadly.rate, 2), interval(deadly))?;

        let (falls, hp, slots) = (percent(variant.someone_falls.rate, 2), variant.hp_cost, variant.slot_cost);
        writeln!(out, "One of them falls: {falls}. A fight costs them {hp:.1} HP and {slots:.1} spell slots.")?;
        write!(out, "\nLength: {}", variant.length_words())?;
        let (bars, width) = variant.length().0.bars(MOST_BARS);
        let tallest = bars.iter().map(|(_, fights)| *fights).fold(1, u64::max);
        let bars = bars.iter().map(|(first, fights)| {
            let bar = "█".repeat((fights * LONGEST_BAR / tallest) as usize);
            vec![
                String::new(),
                if width == 1 { first.to_string() } else { format!("{first}-{}", first.saturating_add(width - 1)) },
                percent(*fights as f64 / variant.fights as f64, 1),
                format!("{bar:<0$}", LONGEST_BAR as usize),
            ]
        });
        write_rows(out, &bars.collect::<Vec<_>>(), 1)?;

        let columns = variant.creature_columns();
        let headings = columns.iter().map(|(heading, _)| heading.clone());
        let mut rows = vec![["Creature".into(), "Side".into()].into_iter().chain(headings).collect()];
        for creature in variant.creatures.iter().take(MOST_CREATURES) {
            let figures = columns.iter().map(|(_, figure)| figure(creature));
            rows.push([creature.name.clone(), creature.side.clone()].into_iter().chain(figures).collect());
        }
        write_rows(out, &rows, 2)?;
        if variant.creatures.len() > MOST_CREATURES {
            writeln!(out, "and {} more, which --json and --csv list", variant.creatures.len() - MOST_CREATURES)?;
        }
        writeln!(out, "{CREATURE_LEGEND}")?;
        writeln!(out, "\nTypical: fight {}, {}", variant.typical.fight, variant.typical_words())?;
        writeln!(out, "Worst for {}: fight {}, {}", self.side, variant.worst.fight, variant.worst_words())?;
        writeln!(out, "See one with --seed {} --replay N.", self.seed)
    }

    fn write_sweep(&self, out: &mut Formatter) -> fmt::Result {
        let is_paired = self.solution.is_none();
        let is_realtime = self.variants.iter().all(|variant| variant.seconds.is_some());
        let mut headings = self.paths.clone();
        headings.extend([format!("{} win", self.side), "95% interval".into()]);
        headings.extend(["Change", "95% interval"].map(String::from).into_iter().filter(|_| is_paired));
        headings
            .extend(["Draws", if is_realtime { "Seconds" } else { "Rounds" }, "Typical", "Worst"].map(String::from));
        let mut rows = vec![headings];
        for variant in &self.variants {
            let side = variant.side(&self.side);
            let mut row: Vec<_> = variant.values.iter().map(|(_, value)| value.0.clone()).collect();
            row.extend([percent(side.estimate.rate, 2), interval(side.estimate)]);
            row.extend(side.difference.map(difference).unwrap_or_default().into_iter().filter(|_| is_paired));
            row.extend([
                percent(variant.draws as f64 / variant.fights as f64, 1),
                format!("{:.2}", if is_realtime { variant.length().0.mean } else { variant.rounds.mean }),
                variant.typical.fight.to_string(),
                variant.worst.fight.to_string(),
            ]);
            rows.push(row);
        }
        write_rows(out, &rows, self.paths.len())?;
        if is_paired {
            writeln!(out, "A change is in percentage points against the first row, fight by fight on the same dice.")?;
        }
        writeln!(out, "See a fight with --seed {} --vary PATH=VALUE --replay N.", self.seed)
    }
}

/// Ends the line under way, and aligns the first `words` columns to the left and the rest to the right.
pub fn write_rows(out: &mut Formatter, rows: &[Vec<String>], words: usize) -> fmt::Result {
    let columns = rows.first().map_or(0, Vec::len);
    let widths: Vec<_> =
        (0..columns).map(|column| rows.iter().map(|row| row[column].width()).fold(0, usize::max)).collect();
    writeln!(out)?;
    for row in rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let (cell, gap) = (crate::units::printable_line(cell), " ".repeat(width - cell.width()));
            if column < words { cell + &gap } else { gap + &cell }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}
