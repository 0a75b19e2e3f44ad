//! The log: as items for a panel, and as lines for the console.

use super::{
    Line, Tone, Viewer,
    words::{HitWords, RULE, tell},
};
use crate::{
    rules::journal::{Entry, Event, HitRef},
    units::Ticks,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogItem {
    /// The number of its entry in the journal.
    pub number: u64,
    /// Set on the real-time clock.
    pub time: Option<Ticks>,
    pub headline: Line,
    /// What it opens into: labels and their text. Further lines of one entry have no label.
    pub steps: Vec<(String, String)>,
    /// Set for a hit that a late reaction could halve or negate.
    pub hit: Option<HitRef>,
}

/// `Round 2 | Alice's Turn`, as far as the audience knows it.
fn heading(viewer: Viewer, entry: &Entry, separator: &str, turn: &str) -> Option<String> {
    let (round, holder) = entry
        .seen
        .as_ref()
        .filter(|_| !viewer.is_gm())
        .map_or((entry.round, &entry.turn), |(round, holder)| (*round, holder));
    let name = viewer.row_name(holder.as_ref()?)?;
    Some(format!("Round {round} {separator} {name}'s {turn}"))
}

/// An item for each entry that the audience may know of. `first` is the number of the first entry.
pub fn log_items<'a>(viewer: Viewer, first: u64, entries: impl Iterator<Item = &'a Entry>) -> Vec<LogItem> {
    let item = |(number, entry): (u64, &Entry)| {
        let mut lines = tell(viewer, entry).into_iter();
        let mut item = LogItem { number, time: entry.time, headline: lines.next()?, steps: Vec::new(), hit: None };
        match &entry.event {
            Event::Hit(hit) => {
                let words = HitWords::new(viewer, hit)?;
                (item.steps, item.hit) = (words.steps(), words.is_amendable().then_some(HitRef(number)));
            }
            Event::Turn { .. } => item.headline = Line::toned(Tone::Turn, heading(viewer, entry, "·", "turn")?),
            // How to answer is the console's own advice.
            Event::About(_, crate::rules::journal::Fact::Asked { .. }) => {
                item.headline.0.retain(|span| span.tone != Tone::Dim)
            }
            Event::Started => item.headline = Line::toned(Tone::Turn, "Combat begins"),
            _ => {
                item.steps = lines
                    .map(|line| line.to_string())
                    .filter(|line| line != RULE)
                    .map(|line| (String::new(), line))
                    .collect()
            }
        }
        Some(item)
    };
    (first..).zip(entries).filter_map(item).collect()
}

/// The log as `log` prints it.
pub fn log_lines<'a>(viewer: Viewer, first: u64, entries: impl Iterator<Item = &'a Entry>) -> Vec<Line> {
    let (mut lines, mut last_heading) = (Vec::new(), None);
    for (number, entry) in (first..).zip(entries) {
        let mut told = match &entry.event {
            Event::Hit(hit) => HitWords::new(viewer, hit).map(|words| words.block(number)).unwrap_or_default(),
            _ => tell(viewer, entry),
        };
        let Some(opening) = told.first_mut() else { continue };
        if let Some(time) = entry.time {
            opening.0.splice(..0, Line::toned(Tone::Dim, format!("[{time}] ")).0);
        }
        let heading = heading(viewer, entry, "|", "Turn");
        if let Some(text) = heading.as_ref().filter(|_| heading != last_heading) {
            lines.extend([Line::toned(Tone::Turn, text), Line::toned(Tone::Dim, RULE)]);
        }
        last_heading = heading;
        match &entry.event {
            Event::Turn { .. } => {}
            Event::Hit(_) => lines.extend(told.into_iter().chain([Line::toned(Tone::Dim, RULE)])),
            _ => lines.extend(told),
        }
    }
    lines
}
