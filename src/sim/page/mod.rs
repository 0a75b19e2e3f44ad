//! A report as one HTML file with no script and no link. The template escapes all that it is given.

mod charts;

use std::cmp::Reverse;

use minijinja::{Environment, context};
use serde::Serialize;

use self::charts::{Chart, HeatMap, Series};
use super::{
    Report, Variant,
    autopsy::{Autopsy, POOLS, mean_curve},
    words::{CREATURE_LEGEND, fights, interval, percent},
};
use crate::{session::Refusal, sim::Estimate};

const MOST_ROWS: usize = 40;

#[derive(Serialize)]
struct Table {
    title: &'static str,
    note: String,
    /// How many of the first columns hold words.
    words: usize,
    headings: Vec<String>,
    /// The cells, and the length of a bar from 0 to 1.
    rows: Vec<(Vec<String>, Option<f64>)>,
}

impl Table {
    /// The rows with the largest sizes, each with a bar.
    fn ranked<const N: usize>(
        title: &'static str,
        note: &str,
        words: usize,
        headings: [&str; N],
        rows: impl Iterator<Item = ([String; N], u64)>,
    ) -> Self {
        let mut rows: Vec<_> = rows.collect();
        rows.sort_by_key(|(_, size)| Reverse(*size));
        let most = rows.first().map_or(1, |(_, size)| *size).max(1) as f64;
        let rows = rows.into_iter().take(MOST_ROWS).map(|(cells, size)| (cells.into(), Some(size as f64 / most)));
        Self { title, note: note.into(), words, headings: headings.map(String::from).into(), rows: rows.collect() }
    }
}

impl Report {
    /// `autopsy` is of the first variant.
    pub fn html(&self, title: &str, autopsy: &Autopsy) -> Result<String, Refusal> {
        let first =
            self.variants.first().ok_or_else(|| Refusal::new("Interrupted before the first fight had ended."))?;
        let mut cards: Vec<_> =
            first.sides.iter().map(|(name, odds)| (format!("Wins: {name}"), odds.estimate)).collect();
        cards.extend([
            ("Draws".into(), Estimate::wilson(first.draws, first.fights)),
            (format!("One of {} falls", self.side), first.someone_falls),
            ("One dies, or all fall".into(), first.someone_dies),
        ]);
        let cards: Vec<_> = cards.iter().map(|(name, odds)| (name, percent(odds.rate, 1), interval(*odds))).collect();
        let mut marked = vec![("Typical", first.typical.fight, first.typical_words())];
        marked.extend(first.best.map(|best| ("Best", best.fight, best.words())));
        marked.push(("Worst", first.worst.fight, first.worst_words()));
        let mut tables = vec![creatures(first)];
        tables.extend(logged(autopsy).into_iter().filter(|table| !table.rows.is_empty()));
        let page = context! {
            title, cards, marked, tables,
            seed => self.seed,
            max_rounds => self.max_rounds,
            fights => fights(first.fights),
            interrupted => self.interrupted,
            variant => first.title(),
            solution => self.solution.as_ref().map(|solution| solution.words(&self.side)),
            warnings => self.warnings(),
            unmodelled => self.unmodelled(),
            curves => self.curves(),
            heat_map => self.heat_map(),
            lengths => Chart::lengths(first),
            length => first.length_words(),
            pools => pools(autopsy, first.length().1),
        };
        let rendered = Environment::new().render_named_str("report.html", include_str!("report.html"), page);
        rendered.map_err(|error| Refusal::new(format!("The page could not be made: {error}")))
    }

    /// The values of one varied field, each once.
    fn values_of(&self, axis: usize) -> Vec<String> {
        let mut seen = std::collections::BTreeSet::new();
        self.variants
            .iter()
            .map(|variant| variant.values[axis].1.0.clone())
            .filter(|value| seen.insert(value.clone()))
            .collect()
    }

    /// For each varied field, the win rate along it, with the other fields at their first values.
    fn curves(&self) -> Vec<Chart> {
        let curve = |(axis, path): (usize, &String)| {
            let first = &self.variants[0].values;
            let is_on_line = |variant: &&Variant| {
                (0..first.len()).all(|other| other == axis || variant.values[other] == first[other])
            };
            let line: Vec<_> = self.variants.iter().filter(is_on_line).collect();
            let labels = line.iter().map(|variant| variant.values[axis].1.0.clone()).collect();
            let odds: Vec<_> = line.iter().map(|variant| variant.side(&self.side).estimate).collect();
            Chart::new(
                format!("Win rate of {}, with its 95% band", self.side),
                path,
                labels,
                vec![Series::banded(&self.side, &odds)],
            )
        };
        self.paths.iter().enumerate().map(curve).collect()
    }

    fn heat_map(&self) -> Option<HeatMap> {
        let [across, up] = &self.paths[..] else { return None };
        let rates = self
            .variants
            .iter()
            .map(|variant| (&variant.values[0].1.0, &variant.values[1].1.0, variant.side(&self.side).estimate));
        Some(HeatMap::new([across, up], [self.values_of(0), self.values_of(1)], rates))
    }
}

fn creatures(variant: &Variant) -> Table {
    let columns = variant.creature_columns();
    let headings =
        ["Creature".into(), "Side".into()].into_iter().chain(columns.iter().map(|(heading, _)| heading.clone()));
    let rows = variant.creatures.iter().take(MOST_ROWS).map(|creature| {
        let figures = columns.iter().map(|(_, figure)| figure(creature));
        ([creature.name.clone(), creature.side.clone()].into_iter().chain(figures).collect(), None)
    });
    let rest = variant.creatures.len().checked_sub(MOST_ROWS).filter(|rest| *rest > 0);
    let note =
        format!("{CREATURE_LEGEND}{}", rest.map(|rest| format!(" {rest} more are left out.")).unwrap_or_default());
    Table { title: "Creatures", note, words: 2, headings: headings.collect(), rows: rows.collect() }
}

fn logged(autopsy: &Autopsy) -> [Table; 3] {
    let (mean, note) = (
        |sum: f64| sum / autopsy.fights.max(1) as f64,
        format!("From the logs of the first {}.", fights(autopsy.fights)),
    );
    let damage = autopsy.damage.iter().map(|((dealer, action), (hits, damage))| {
        let figures = [mean(*hits as f64), *damage as f64 / *hits as f64, mean(*damage as f64)]
            .map(|figure| format!("{figure:.1}"));
        let [hits, each, all] = figures;
        ([dealer.clone(), action.clone(), hits, each, all], damage.unsigned_abs())
    });
    let falls = autopsy.falls.iter().map(|((victim, dealer, action), falls)| {
        ([victim.clone(), dealer.clone(), action.clone(), format!("{:.2}", mean(*falls as f64))], *falls)
    });
    let uptime = autopsy.effects.iter().map(|((bearer, effect), looks)| {
        let share = *looks as f64 / autopsy.looks[bearer] as f64;
        ([bearer.clone(), effect.clone(), percent(share, 1)], (share * 1e6) as u64)
    });
    [
        Table::ranked("Damage by action", &note, 2, ["Dealer", "Action", "Hits a fight", "A hit", "A fight"], damage),
        Table::ranked(
            "What killed whom",
            &format!("Blows that left 0 HP. {note}"),
            3,
            ["Victim", "Dealer", "Action", "Times a fight"],
            falls,
        ),
        Table::ranked(
            "Uptime",
            &format!("The share of its bearer's time on its feet. {note}"),
            2,
            ["Bearer", "Effect", "Uptime"],
            uptime,
        ),
    ]
}

fn pools(autopsy: &Autopsy, unit: &str) -> Vec<Chart> {
    let chart = |(index, pool): (usize, &&str)| {
        let own = autopsy.pools.iter().filter(|((own, _), _)| *own == index);
        let curves: Vec<_> =
            own.take(charts::MOST_SERIES).map(|((_, name), curves)| (name, mean_curve(curves))).collect();
        let labels = (0..curves.iter().map(|(_, curve)| curve.len()).max()?).map(|moment| moment.to_string()).collect();
        let series = curves.iter().map(|(name, curve)| Series::line(name, curve)).collect();
        Some(Chart::new(format!("{pool} left, on average"), &format!("{unit}s"), labels, series))
    };
    POOLS.iter().enumerate().filter_map(chart).collect()
}
