//! Pools, tags and flags that look misspelt. Any word may be one, so a file with such a slip loads, and does nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    FileError, builtin,
    outline::{Node, Shape},
    source::Source,
};
use crate::units::fold;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Pool,
    Tag,
    Flag,
}

/// The fields whose items, or keys, are such words.
fn sort_of(field: &str) -> Option<Sort> {
    match field {
        "cost" => Some(Sort::Pool),
        "tags" | "into" | "cancels" | "forbids" => Some(Sort::Tag),
        "flags" | "not_flags" | "target_flags" | "prepare" | "active" | "recovery" => Some(Sort::Flag),
        _ => None,
    }
}

fn library_words() -> BTreeSet<(Sort, String)> {
    let catalog = builtin();
    let pools = catalog.actions.values().flat_map(|action| action.cost.keys()).map(|id| (Sort::Pool, *id));
    let tags =
        catalog.actions.values().flat_map(|action| action.tags.iter().chain([&action.id])).map(|id| (Sort::Tag, *id));
    let of_actions =
        catalog.actions.values().flat_map(|own| [&own.during.prepare, &own.during.active, &own.needs.not_flags]);
    let set = catalog
        .effects
        .values()
        .map(|own| &own.flags)
        .chain(catalog.features.values().map(|own| &own.flags))
        .chain(of_actions);
    let flags = set.flatten().chain(catalog.flags.keys()).map(|id| (Sort::Flag, *id));
    pools.chain(tags).chain(flags).map(|(sort, id)| (sort, id.to_string())).collect()
}

/// Counts every word, and gathers those of the three sorts.
fn walk<'a>(
    node: &'a Node,
    sort: Option<Sort>,
    counts: &mut BTreeMap<String, usize>,
    found: &mut Vec<(Sort, &'a Node)>,
) {
    match &node.shape {
        Shape::Word(text) | Shape::Quoted(text) => {
            let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            words.for_each(|word| *counts.entry(fold(word)).or_default() += 1);
            found.extend(sort.map(|sort| (sort, node)));
        }
        Shape::List(items) => items.iter().for_each(|item| walk(item, sort, counts, found)),
        Shape::Fields(fields) => fields.iter().for_each(|(key, value)| {
            walk(key, sort, counts, found);
            walk(value, key.text().and_then(sort_of).filter(|_| value.text().is_none()), counts, found);
        }),
    }
}

/// A word is a slip if the files have it only once, the library lacks it, and one that is in use is a letter or two away.
pub fn find(sources: &[&Source]) -> Vec<FileError> {
    let (mut counts, mut uses) = (BTreeMap::new(), Vec::new());
    for source in sources {
        let mut found = Vec::new();
        walk(&source.root, None, &mut counts, &mut found);
        uses.extend(found.into_iter().filter_map(|(sort, node)| Some((sort, fold(node.text()?), source.place(node)))));
    }
    let is_lone = |word: &String| counts.get(word) == Some(&1);
    let mut known = library_words();
    let unknown: Vec<_> =
        uses.iter().filter(|(sort, word, _)| is_lone(word) && !known.contains(&(*sort, word.clone()))).collect();
    known.extend(uses.iter().map(|(sort, word, _)| (*sort, word.clone())));
    let letters = |word: &str| word.replace(|letter: char| letter.is_ascii_digit(), "");
    let slip = |(sort, word, place): &(Sort, String, super::Place)| {
        let is_near = |other: &str| {
            (1..=word.len() / 8 + 1)
                .take(2)
                .any(|most| strsim::damerau_levenshtein(&letters(word), &letters(other)) == most)
        };
        let (_, meant) = known.iter().find(|(own, other)| own == sort && word.len() > 3 && is_near(other))?;
        let what = ["pool or item", "tag", "flag"][*sort as usize];
        Some(place.error(format!("Nothing else knows the {what} '{word}'. Did you mean '{meant}'?")))
    };
    // A library of thousands of lone words is no typist's.
    unknown.into_iter().take(1000).filter_map(slip).collect()
}
