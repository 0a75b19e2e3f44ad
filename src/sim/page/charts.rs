//! Figures as coordinates for the page's SVG. A plot is 100 by 100, with its origin at the top left.

use serde::Serialize;

use crate::sim::{
    Estimate, Variant,
    words::{interval, percent},
};

/// As many as the page has colours.
pub const MOST_SERIES: usize = 8;
const MOST_MARKS: usize = 10;
const MOST_BARS: u64 = 40;

#[derive(Serialize)]
pub struct Chart {
    title: String,
    axis: String,
    /// The percentage at the top.
    top: u32,
    marks: Vec<(f64, String)>,
    series: Vec<Series>,
    /// Left edge, width, height and hint.
    bars: Vec<(f64, f64, f64, String)>,
}

#[derive(Serialize)]
pub struct Series {
    name: String,
    points: String,
    band: String,
}

fn across(index: usize, count: usize) -> f64 {
    if count > 1 { 100.0 * index as f64 / (count - 1) as f64 } else { 50.0 }
}

fn points(shares: impl ExactSizeIterator<Item = f64>) -> Vec<String> {
    let count = shares.len();
    shares
        .enumerate()
        .map(|(index, share)| format!("{:.2},{:.2}", across(index, count), 100.0 - 100.0 * share))
        .collect()
}

fn thinned(marks: Vec<(f64, String)>) -> Vec<(f64, String)> {
    let step = marks.len().div_ceil(MOST_MARKS).max(1);
    marks.into_iter().step_by(step).collect()
}

impl Series {
    pub fn line(name: &str, shares: &[f64]) -> Self {
        Self { name: name.into(), points: points(shares.iter().copied()).join(" "), band: String::new() }
    }

    pub fn banded(name: &str, odds: &[Estimate]) -> Self {
        let [low, mut high] = [0, 1].map(|end| points(odds.iter().map(|odds| odds.ci95[end])));
        high.reverse();
        Self {
            band: [low, high].concat().join(" "),
            ..Self::line(name, &odds.iter().map(|odds| odds.rate).collect::<Vec<_>>())
        }
    }
}

impl Chart {
    pub fn new(title: String, axis: &str, labels: Vec<String>, series: Vec<Series>) -> Self {
        let count = labels.len();
        let marks = labels.into_iter().enumerate().map(|(index, label)| (across(index, count), label));
        Self { title, axis: axis.into(), top: 100, marks: thinned(marks.collect()), series, bars: Vec::new() }
    }

    pub fn lengths(variant: &Variant) -> Self {
        let (length, unit) = variant.length();
        let shares: Vec<_> = length
            .bars(MOST_BARS)
            .0
            .into_iter()
            .map(|(first, fights)| (first, fights as f64 / variant.fights as f64))
            .collect();
        let top = (shares.iter().map(|(_, share)| *share).fold(0.0, f64::max) * 25.0).ceil().max(1.0) * 4.0;
        let width = 100.0 / shares.len() as f64;
        let placed = || shares.iter().enumerate().map(|(index, (first, share))| (width * index as f64, first, share));
        let bars = placed().map(|(left, first, share)| {
            (left + 0.08 * width, 0.84 * width, 1e4 * share / top, format!("From {first}: {}", percent(*share, 1)))
        });
        Self {
            title: "Time to kill".into(),
            axis: format!("{unit}s"),
            top: top as u32,
            marks: thinned(placed().map(|(left, first, _)| (left + width / 2.0, first.to_string())).collect()),
            series: Vec::new(),
            bars: bars.collect(),
        }
    }
}

#[derive(Serialize)]
pub struct HeatMap {
    paths: [String; 2],
    columns: Vec<String>,
    rows: Vec<(String, Vec<Option<Cell>>)>,
}

#[derive(Clone, Serialize)]
struct Cell {
    text: String,
    hint: String,
    /// From -1 for a sure loss to 1 for a sure win, so that an even fight has no colour.
    lean: f64,
}

impl HeatMap {
    pub fn new<'a>(
        paths: [&String; 2],
        [columns, rows]: [Vec<String>; 2],
        rates: impl Iterator<Item = (&'a String, &'a String, Estimate)>,
    ) -> Self {
        let rates: std::collections::BTreeMap<_, _> =
            rates.map(|(column, row, odds)| ((column.as_str(), row.as_str()), odds)).collect();
        let cell =
            |odds: &Estimate| Cell { text: percent(odds.rate, 0), hint: interval(*odds), lean: 2.0 * odds.rate - 1.0 };
        let cells = |row: &str| columns.iter().map(|column| rates.get(&(column.as_str(), row)).map(cell)).collect();
        let rows = rows.iter().rev().map(|row| (row.clone(), cells(row))).collect();
        Self { paths: paths.map(String::clone), columns, rows }
    }
}
