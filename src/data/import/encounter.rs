//! A whole encounter, as the file that will hold it.

use std::{collections::BTreeMap, fmt::Write, sync::Arc};

use super::block::Entry;
use crate::{
    data::{
        load::to_ron,
        schema::{Catalog, CreatureDef},
    },
    units::Id,
};

/// An encounter that needs no other file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encounter {
    pub name: String,
    /// Who is in it: `2 Leech, Zoë`.
    pub cast: String,
    /// An encounter file or a save.
    pub text: String,
    pub warnings: Vec<String>,
}

/// A creature of an encounter, and the fields in which it differs from its stat block.
pub struct Member {
    pub entry: Entry,
    pub fields: Vec<(&'static str, String)>,
}

impl Encounter {
    pub fn of(name: &str, members: Vec<Member>, mut warnings: Vec<String>) -> Self {
        let mut catalog = Catalog::default();
        let mut namesakes: BTreeMap<Id, Vec<Id>> = BTreeMap::new();
        let mut creatures = String::new();
        let mut names = Vec::new();
        for Member { entry: Entry { creature, warnings: own }, fields } in members {
            let same_name = namesakes.entry(creature.id).or_default();
            names.push((creature.name.clone(), 1));
            let creature = CreatureDef { id: Id::default(), ..creature };
            let id = same_name.iter().copied().find(|id| *catalog.bestiary[id] == creature).unwrap_or_else(|| {
                let id = Id::new(&format!("{}_v{}", super::text::slug(&creature.name), catalog.bestiary.len() + 1));
                warnings.extend(own.iter().map(|warning| format!("{}: {warning}", creature.name)));
                catalog.bestiary.insert(id, Arc::new(creature));
                same_name.push(id);
                id
            });
            let fields: String = fields.iter().map(|(path, value)| format!(", {path}: {}", quoted(value))).collect();
            writeln!(creatures, "        (from: {}{fields}),", quoted(id.as_str())).ok();
        }
        let opening = format!("(\n    title: {},\n    start: true,\n    creatures: [\n{creatures}    ],", quoted(name));
        let text = to_ron(&catalog).replacen('(', &opening, 1);
        Self { name: name.to_owned(), cast: cast(names), text, warnings }
    }
}

/// `2 Leech, Zoë`, from names and how many there are of each.
pub fn cast(names: impl IntoIterator<Item = (String, usize)>) -> String {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    names.into_iter().for_each(|(name, count)| *counts.entry(name).or_default() += count);
    let one = |(name, count): (String, usize)| if count == 1 { name } else { format!("{count} {name}") };
    counts.into_iter().take(12).map(one).collect::<Vec<_>>().join(", ")
}

fn quoted(text: &str) -> String {
    ron::to_string(text).unwrap_or_default()
}
