//! Where slots that may hold spaces stand side by side, finds the only split that resolves.

use std::collections::BTreeMap;

use super::{
    args::Args,
    names,
    words::{Word, is_quote, items, unquote, words},
};
use crate::{session::Refusal, units::CreatureId};

/// No name needs more places to be cut at, and the cap keeps a hostile line cheap.
const MAX_CUTS: usize = 16;

/// `NAMES THING [TARGETS]`, read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading<T> {
    pub subjects: Vec<CreatureId>,
    pub thing: T,
    pub targets: Vec<CreatureId>,
}

impl<T> Reading<T> {
    pub fn subject(&self) -> CreatureId {
        self.subjects.first().copied().unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// `NAME [THING]`
    NameMaybeThing,
    /// `NAME THING`
    NameThing,
    /// `NAMES THING`
    NamesThing,
    /// `NAME THING [TARGETS]`
    NameThingTargets,
    /// `NAME [THING] [TARGETS]`
    NameMaybeThingTargets,
}

type Found = Result<(Vec<CreatureId>, bool), Refusal>;

/// Tries every split of the head. `thing` gets the subjects, none if they did not resolve, and its own text.
pub fn read<T: PartialEq>(
    args: &Args,
    shape: Shape,
    what: &str,
    thing: impl Fn(&[CreatureId], &str) -> Result<T, Refusal>,
) -> Result<Reading<T>, Refusal> {
    let splits = splits(args.head, shape);
    let mut cache: BTreeMap<(&str, Names), Found> = BTreeMap::new();
    let mut readings = Vec::new();
    let mut nearest_miss: Option<((usize, usize), Refusal)> = None;
    for &[first, second, third] in &splits {
        let mut find = |text, kind| cache.entry((text, kind)).or_insert_with(|| lookup(args, text, kind)).clone();
        let subjects = find(first, shape.subjects());
        let targets = if third.is_empty() { Ok((Vec::new(), true)) } else { find(third, Names::Targets) };
        let thing = thing(subjects.as_ref().map_or(&[], |(subjects, _)| subjects), second);
        // A slot that was left out says nothing about how near a split came.
        let resolved = [subjects.is_ok(), thing.is_ok() && !second.is_empty(), targets.is_ok() && !third.is_empty()];
        let nearness = (resolved.iter().filter(|ok| **ok).count(), usize::from(matches!(subjects, Ok((_, true)))));
        match (subjects, thing, targets) {
            (Ok((subjects, exact)), Ok(thing), Ok((targets, exact_targets))) => {
                readings.push((exact && exact_targets, Reading { subjects, thing, targets }));
            }
            (Err(refusal), ..) | (_, Err(refusal), _) | (.., Err(refusal)) => {
                if nearest_miss.as_ref().is_none_or(|(best, _)| nearness > *best) {
                    nearest_miss = Some((nearness, refusal));
                }
            }
        }
    }
    if readings.iter().any(|(exact, _)| *exact) {
        readings.retain(|(exact, _)| *exact);
    }
    match (readings.first(), nearest_miss) {
        (Some((_, first)), _) if readings.iter().any(|(_, other)| other != first) => Err(ambiguous(args)),
        (Some(_), _) => Ok(readings.swap_remove(0).1),
        (None, miss) if shape == Shape::NameThingTargets && lacks_a_comma(args.head) => {
            let refusal = miss.map_or_else(|| args.missing(what), |(_, refusal)| refusal);
            Err(Refusal::new(format!("{refusal}\nSeveral targets need commas between them.")))
        }
        (None, Some((_, refusal))) if splits.len() > 1 => {
            Err(Refusal::new(format!("{refusal}\nIf a name holds spaces, put it in quotes.")))
        }
        (None, Some((_, refusal))) => Err(refusal),
        (None, None) => Err(args.missing(what)),
    }
}

/// Whether it ends in two quoted names side by side, after a name and a thing.
fn lacks_a_comma(head: &str) -> bool {
    let is_quoted = |word: &Word| word.text.starts_with(is_quote) && word.text.ends_with(is_quote);
    matches!(&words(head)[..], [_, _, .., one, other] if is_quoted(one) && is_quoted(other))
}

pub fn ambiguous(args: &Args) -> Refusal {
    args.misuse("This can be read in more than one way: put each name in quotes")
}

/// `NAMES LABEL`, where any text is a label. Of two splits that name the same creatures, the longer name is meant.
pub fn read_label(args: &Args, shape: Shape) -> Result<Reading<String>, Refusal> {
    let Reading { subjects, targets, .. } = read(args, shape, "a name and a label", |_, _| Ok(()))?;
    let names_them = |text| lookup(args, text, shape.subjects()).ok().filter(|(found, _)| *found == subjects);
    let fitting =
        splits(args.head, shape).into_iter().filter_map(|[name, label, _]| Some((names_them(name)?.1, label)));
    match fitting.rev().max_by_key(|(exact, _)| *exact).map(|(_, label)| unquote(label)) {
        Some(label) if !label.trim().is_empty() => Ok(Reading { subjects, thing: label, targets }),
        _ => Err(args.missing("a label")),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Names {
    One,
    Several,
    Targets,
}

impl Shape {
    fn subjects(self) -> Names {
        if self == Self::NamesThing { Names::Several } else { Names::One }
    }
}

fn lookup(args: &Args, text: &str, kind: Names) -> Found {
    let found = match kind {
        Names::One => vec![names::one(args.session, text)?],
        Names::Several => names::living(args.session, text)?,
        Names::Targets => names::targets(args.session, text)?,
    };
    Ok((found, names::all_exact(args.session, text)))
}

/// Every way to cut the head into its slots, the longest first slot first.
fn splits(head: &str, shape: Shape) -> Vec<[&str; 3]> {
    let words = words(head);
    // A comma joins the words on both its sides, and only a list holds one.
    let joined = |cut: &usize| words[cut - 1].text.ends_with(',') || words[*cut].text.starts_with(',');
    let mut cuts: Vec<usize> = (1..words.len()).filter(|cut| !joined(cut)).collect();
    if shape == Shape::NamesThing {
        cuts.drain(..cuts.len().saturating_sub(MAX_CUTS));
    }
    cuts.truncate(MAX_CUTS);
    let span = |words: &[Word]| words.first().zip(words.last()).map_or("", |(from, to)| &head[from.start..to.end()]);
    let mut splits = Vec::new();
    let takes_targets = matches!(shape, Shape::NameThingTargets | Shape::NameMaybeThingTargets);
    if matches!(shape, Shape::NameMaybeThing | Shape::NameMaybeThingTargets) && !words.is_empty() {
        splits.push([head, "", ""]);
    }
    for &first in cuts.iter().rev() {
        let seconds = cuts.iter().filter(|second| takes_targets && **second > first);
        let no_thing = (shape == Shape::NameMaybeThingTargets).then_some(&first);
        for &second in seconds.chain([&words.len()]).chain(no_thing) {
            splits.push([span(&words[..first]), span(&words[first..second]), span(&words[second..])]);
        }
    }
    splits.retain(|slots| slots.iter().all(|slot| keeps_to_its_quotes(slot)));
    splits
}

/// A quoted name is a whole slot, or a whole item of a list.
pub fn keeps_to_its_quotes(slot: &str) -> bool {
    items(slot).iter().all(|item| !item.contains(is_quote) || words(item).len() == 1)
}
