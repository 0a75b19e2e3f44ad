//! The files that a fight came from, and what they last said.

use std::{
    collections::BTreeMap,
    path::{Path as FilePath, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;

use super::{campaign::Switch, fields, reply::Refusal};
use crate::{
    data::{
        load::{self, FileError, Loaded, Located, Placement},
        lookup::Lookup,
        schema::{Catalog, CreatureDef},
    },
    rules::arena::ReactionRule,
    units::unknown,
};

/// What the files last said, so that a reload applies only what has changed.
#[derive(Clone, Default)]
pub struct OnFile {
    /// By the creature's name, or no name for the arena, and the path.
    fields: BTreeMap<(String, String), String>,
    /// How many there are of each name.
    counts: BTreeMap<String, usize>,
    definitions: Catalog,
}

#[derive(Default)]
pub struct Files {
    /// What `save`, `load` and `include` are relative to; unset, the working folder.
    pub folder: Option<PathBuf>,
    /// Set when another fight takes this one's place, until an autosave takes note of it.
    pub switch: Option<Switch>,
    /// What `rules.reactions` is in an encounter whose file does not say. Unset, the rules' own default.
    pub(super) usual_reactions: Option<ReactionRule>,
    pub(super) on_file: OnFile,
    /// By undo step: what the files said before it reloaded one, so that a rewind applies the same edits again.
    before_reloads: BTreeMap<u64, OnFile>,
    /// Each file that was opened or included, with those that it includes in turn.
    sources: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl Files {
    pub fn locate(&self, path: &FilePath) -> PathBuf {
        self.folder.as_ref().map_or(path.to_owned(), |folder| folder.join(path))
    }

    /// The files to reload when they, or those listed with them, change.
    pub fn sources(&self) -> &BTreeMap<PathBuf, Vec<PathBuf>> {
        &self.sources
    }

    /// Takes a file as the one that a saved fight came from, so that a reload applies only later edits.
    pub(super) fn follow(&mut self, defs: Lookup, path: &FilePath) {
        let text = load::read_text(path).ok().filter(|text| !load::is_save(text));
        if let Some(loaded) = text.and_then(|text| read_definitions(defs, &text, path, true).ok()) {
            self.remember(defs, &loaded);
        }
    }

    pub(super) fn remember(&mut self, defs: Lookup, loaded: &Loaded) {
        let placed = loaded.creatures.iter().flat_map(|placement| {
            let name = name_of(defs, placement).map(|(name, _)| name).unwrap_or_default();
            placement.fields.iter().map(move |field| (name.clone(), field))
        });
        let all = placed.chain(loaded.arena.iter().chain(&loaded.set).map(|field| (String::new(), field)));
        let all: Vec<_> = all.map(|(name, field)| ((name, field.path.clone()), field.value.clone())).collect();
        self.on_file.fields.extend(all);
        self.on_file.counts.extend(counts_in(defs, loaded));
        self.on_file.definitions.merge(&loaded.catalog);
        self.sources.extend(loaded.files.first().map(|file| (file.clone(), loaded.files.clone())));
    }

    /// For a new fight.
    pub(super) fn forget(&mut self) {
        (self.on_file, self.sources) = default();
    }

    pub(super) fn definitions(&self) -> &Catalog {
        &self.on_file.definitions
    }

    /// How many creatures of this name the files had.
    pub(super) fn count_of(&self, name: &str) -> Option<usize> {
        self.on_file.counts.get(name).copied()
    }

    /// Whether a reload applies this setting: it is a number of the design, and the file has changed it.
    pub(super) fn is_news(&self, owner: &str, setting: &Located, field: Result<fields::Found, Refusal>) -> bool {
        field.is_err()
            || (field.is_ok_and(|found| !found.field().is_state)
                && self.on_file.fields.get(&(owner.to_owned(), setting.path.clone())) != Some(&setting.value))
    }

    /// Keeps what the files said before this step, and drops the same of steps that no rewind can reach.
    pub(super) fn note_reload(&mut self, step: u64, can_be_rewound: impl Fn(u64) -> bool) {
        self.before_reloads.retain(|own, _| *own == step || can_be_rewound(*own));
        self.before_reloads.entry(step).or_insert_with(|| self.on_file.clone());
    }

    pub(super) fn before_reload(&self, step: u64) -> Option<&OnFile> {
        self.before_reloads.get(&step)
    }

    pub(super) fn forget_reload(&mut self, step: u64) {
        self.before_reloads.remove(&step);
    }

    /// Follows a step that is undone or redone: the edits of an undone reload are news again.
    pub(super) fn cross(&mut self, step: u64) {
        if let Some(other_side) = self.before_reloads.get_mut(&step) {
            std::mem::swap(&mut self.on_file, other_side);
        }
    }
}

pub fn read_definitions(defs: Lookup, text: &str, path: &FilePath, with_own: bool) -> Result<Loaded, FileError> {
    let known: Vec<&Catalog> = defs.layers().skip(usize::from(!with_own)).collect();
    let mut loaded = load::load_text(text, path, &known)?;
    loaded.files.insert(0, path.to_owned());
    Ok(loaded)
}

pub fn name_of(defs: Lookup, placement: &Placement) -> Result<(String, Option<Arc<CreatureDef>>), Refusal> {
    let def = placement.from.map(|id| {
        load::stat_block(defs, id).cloned().ok_or_else(|| {
            placement.place.error(unknown("creature", id.as_str(), load::stat_blocks(defs).map(|def| def.id)))
        })
    });
    let (def, named) = (def.transpose()?, placement.fields.iter().find(|field| field.path == "name"));
    let name = named.map(|field| field.value.clone()).or(def.as_ref().map(|def| def.name.clone()));
    Ok((name.ok_or_else(|| placement.place.error("a creature needs a name, or a 'from'"))?, def))
}

pub fn counts_in(defs: Lookup, loaded: &Loaded) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for placement in &loaded.creatures {
        *counts.entry(name_of(defs, placement).map(|(name, _)| name).unwrap_or_default()).or_default() +=
            placement.count as usize;
    }
    counts
}
