//! What an import refuses before it spends time or memory on it.

use crate::units::MAX_CREATURES;

/// Markdown and YAML take some fifty times their size once they are parsed.
const MAX_PROSE_BYTES: usize = 16 << 20;
const MAX_VALUES: usize = 10_000_000;
/// Even the smallest object takes as much memory as twenty plain values.
const MAX_OBJECTS: usize = 1_000_000;
/// Each action is compared with the others of its creature.
const MAX_FEATURES: usize = 1_000;
const MAX_FEATURE_BYTES: usize = 64 << 10;

fn within(count: usize, most: usize, limit: &str) -> Result<(), String> {
    if count > most { Err(format!("it is past the limit of {limit}")) } else { Ok(()) }
}

pub fn records(count: usize) -> Result<(), String> {
    within(count, MAX_CREATURES, "100,000 creatures")
}

pub fn prose(text: &str) -> Result<(), String> {
    within(text.len(), MAX_PROSE_BYTES, "16 MiB for text, Markdown or a table")
}

/// Counts the marks in strings too, since a string may hold JSON of its own.
pub fn json(text: &str) -> Result<(), String> {
    let count = |mark: char| text.matches(mark).take(MAX_VALUES + 1).count();
    within(count(',') + count('[') + count('\n'), MAX_VALUES, "10,000,000 values or lines of JSON")?;
    within(
        text.match_indices('{').filter(|(at, _)| !text[at + 1..].starts_with('@')).take(MAX_OBJECTS + 1).count(),
        MAX_OBJECTS,
        "1,000,000 JSON objects",
    )
}

pub fn features<'a>(mut texts: impl ExactSizeIterator<Item = &'a str>) -> Result<(), String> {
    within(texts.len(), MAX_FEATURES, "1,000 traits and actions")?;
    texts.try_for_each(|text| within(text.len(), MAX_FEATURE_BYTES, "64 KiB for a trait or an action"))
}
