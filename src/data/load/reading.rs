//! Reads a file with everything that it includes.

use std::fs;
use std::path::{Path, PathBuf};

use super::check::check_document;
use super::document::{Document, Terrain};
use super::source::Source;
use super::{FileError, Located, Place, Placement, read_text};
use crate::data::schema::{Catalog, RoomDef};
use crate::units::MAX_CREATURES;

const MAX_INCLUDE_DEPTH: usize = 16;

/// A file and its includes, checked. What a file says comes after, and wins over, what it includes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    pub terrain: Terrain,
    pub title: Option<String>,
    pub catalog: Catalog,
    pub rooms: Vec<RoomDef>,
    pub creatures: Vec<Placement>,
    /// The `rules.` and `encounter.` fields, by their whole paths.
    pub arena: Vec<Located>,
    /// Applied last, once the creatures exist.
    pub set: Vec<Located>,
    /// The `set` entries of its stat blocks. Only the table of fields can check them.
    pub stat_fields: Vec<Located>,
    /// Everyone joins a combat, in set-up.
    pub start: bool,
    /// The files that were read for it.
    pub files: Vec<PathBuf>,
}

/// Loads text as if it were the file at `path`, which errors name and includes are relative to.
/// Ids resolve against the file, its includes, `known` and the built-in library.
pub fn load_text(text: &str, path: &Path, known: &[&Catalog]) -> Result<Loaded, FileError> {
    let (mut loaded, parts) = gather(text, path, known)?;
    let scope: Vec<_> = [&loaded.catalog].into_iter().chain(known.iter().copied()).collect();
    let mut creatures = 0;
    for (source, document) in parts {
        check_document(&document, &loaded.rooms, &scope).map_err(|fault| source.locate(&fault))?;
        for placement in &document.creatures {
            creatures += u64::from(placement.count);
            if creatures > MAX_CREATURES as u64 {
                return Err(placement.place.error("this is past the limit of 100,000 creatures on a board"));
            }
        }
        loaded.title = document.title.or(loaded.title);
        loaded.start = document.start.unwrap_or(loaded.start);
        loaded.terrain.map = document.terrain.map.or(loaded.terrain.map);
        loaded.terrain.walls.extend(document.terrain.walls);
        loaded.terrain.zones.extend(document.terrain.zones);
        loaded.creatures.extend(document.creatures);
        loaded.arena.extend(document.arena);
        loaded.set.extend(document.set);
        loaded.stat_fields.extend(document.stat_fields);
    }
    Ok(loaded)
}

/// The files, and all their definitions and rooms, unchecked.
fn gather(text: &str, path: &Path, known: &[&Catalog]) -> Result<(Loaded, Vec<(Source, Document)>), FileError> {
    let mut reading = Reading::default();
    reading.visit(text, path)?;
    let mut loaded = Loaded { files: reading.included, ..Loaded::default() };
    for (_, document) in &mut reading.parts {
        let earlier: Vec<_> = [&loaded.catalog].into_iter().chain(known.iter().copied()).collect();
        super::class::inherit_classes(&mut document.catalog, &earlier);
        loaded.catalog.merge(&document.catalog);
        loaded.rooms.retain(|room| document.rooms.binary_search_by_key(&room.id, |newer| newer.id).is_err());
        loaded.rooms.extend(document.rooms.iter().cloned());
    }
    Ok((loaded, reading.parts))
}

/// The first mistake of each definition, and the words that look misspelt. None if the file cannot be parsed.
#[cfg(feature = "cli")]
pub fn review(text: &str, path: &Path, known: &[&Catalog]) -> Vec<FileError> {
    let Ok((loaded, parts)) = gather(text, path, known) else { return Vec::new() };
    let scope: Vec<_> = [&loaded.catalog].into_iter().chain(known.iter().copied()).collect();
    let sources: Vec<_> = parts.iter().map(|(source, _)| source).collect();
    let mut mistakes = super::slips::find(&sources);
    for (source, document) in &parts {
        mistakes
            .extend(super::check::all_faults(document, &loaded.rooms, &scope).iter().map(|fault| source.locate(fault)));
    }
    mistakes.sort_by_key(|mistake| (mistake.path.clone(), mistake.line, mistake.column));
    mistakes.dedup();
    mistakes
}

#[derive(Default)]
struct Reading {
    /// Each file after those that it includes.
    parts: Vec<(Source, Document)>,
    /// The real paths of the files that are being read, and of those that are done.
    open: Vec<PathBuf>,
    done: Vec<PathBuf>,
    included: Vec<PathBuf>,
}

fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

impl Reading {
    fn visit(&mut self, text: &str, path: &Path) -> Result<(), FileError> {
        let source = Source::parse(text, path)?;
        let document = Document::read(&source)?;
        self.open.push(real_path(path));
        for (name, place) in &document.includes {
            // A file written on Windows must load elsewhere too, and `/` works everywhere.
            self.include(&path.parent().unwrap_or(path).join(name.replace('\\', "/")), place)?;
        }
        self.done.extend(self.open.pop());
        self.parts.push((source, document));
        Ok(())
    }

    fn include(&mut self, path: &Path, place: &Place) -> Result<(), FileError> {
        let real = real_path(path);
        if self.open.contains(&real) {
            return Err(place.error(format!("{} includes itself, in a cycle", path.display())));
        }
        if self.done.contains(&real) {
            return Ok(());
        }
        if self.open.len() > MAX_INCLUDE_DEPTH {
            return Err(place.error(format!("includes are nested past the limit of {MAX_INCLUDE_DEPTH}")));
        }
        let text = read_text(path).map_err(|error| place.error(error))?;
        self.included.push(path.to_owned());
        self.visit(&text, path)
    }
}
