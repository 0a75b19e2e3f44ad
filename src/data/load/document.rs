//! The one file format of encounters, libraries and tuning overlays.

use std::collections::{BTreeMap, HashSet};

use serde::de::DeserializeOwned;

use super::outline::{Node, Shape};
use super::source::Source;
use super::{FileError, Place, normalise};
use crate::data::schema::{Catalog, MapDef, PatchDef, RoomDef, WallDef};
use crate::units::{Id, fold, unknown};

/// The newest format that this program reads, and the one that it writes.
const VERSION: u32 = 1;

const SECTIONS: &str = "version title include rules encounter map walls zones rooms creatures set start \
                        types groups weapons actions effects features flags tactics classes bestiary";

/// A field path and its value, as the console would take them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    pub path: String,
    pub value: String,
    pub place: Place,
}

/// An entry of a file's `creatures` list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The bestiary entry that it starts from.
    pub from: Option<Id>,
    pub count: u32,
    pub effects: Vec<Id>,
    pub fields: Vec<Located>,
    pub place: Place,
}

/// What one file says, with its includes unread and its ids unchecked.
#[derive(Default)]
pub struct Document {
    pub terrain: Terrain,
    pub title: Option<String>,
    pub includes: Vec<(String, Place)>,
    pub catalog: Catalog,
    pub rooms: Vec<RoomDef>,
    pub creatures: Vec<Placement>,
    pub arena: Vec<Located>,
    pub set: Vec<Located>,
    pub start: Option<bool>,
    pub stat_fields: Vec<Located>,
}

/// The ground that a file lays, each part with its place in the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Terrain {
    pub map: Option<(MapDef, Place)>,
    pub walls: Vec<(Id, WallDef, Place)>,
    pub zones: Vec<(Id, PatchDef, Place)>,
}

impl Document {
    pub fn read(source: &Source) -> Result<Self, FileError> {
        let sections = source.fields(&source.root, "(title: \"Ambush\", creatures: [(from: \"wolf\")])")?;
        // A newer file may hold anything, so its version comes before every other complaint.
        if let Some(value) = source.root.field("version") {
            check_version(source.read(value)?).map_err(|cause| source.error(value, cause))?;
        }
        let mut document = Self::default();
        for (key, value) in sections {
            document.read_section(source, key, value)?;
        }
        normalise(&mut document.catalog);
        Ok(document)
    }

    fn note_stat_fields<'a>(
        &mut self,
        source: &Source,
        blocks: impl Iterator<Item = &'a Node>,
    ) -> Result<(), FileError> {
        for set in blocks.filter_map(|block| block.field("set")) {
            self.stat_fields.extend(flatten(source, "", set)?);
        }
        Ok(())
    }

    fn read_section(&mut self, source: &Source, key: &Node, value: &Node) -> Result<(), FileError> {
        match key.text().unwrap_or_default() {
            "version" => {}
            "title" => self.title = source.read(value)?,
            "start" => self.start = source.read(value)?,
            "include" => {
                for item in source.items(value)? {
                    self.includes.push((source.read(item)?, source.place(item)));
                }
            }
            name @ ("rules" | "encounter") => self.arena.extend(flatten(source, name, value)?),
            "set" => self.set = flatten(source, "", value)?,
            "creatures" => {
                let entries = source.items(value)?.iter();
                self.creatures = entries.map(|entry| placement(source, entry)).collect::<Result<_, _>>()?;
            }
            "rooms" => {
                let named = |(id, room): (Id, RoomDef)| RoomDef {
                    id,
                    name: if room.name.is_empty() { id.title() } else { room.name },
                    ..room
                };
                self.rooms = source.read::<BTreeMap<_, _>>(value)?.into_iter().map(named).collect();
            }
            "map" => self.terrain.map = Some((source.read(value)?, source.place(value))),
            "walls" => self.terrain.walls = entries(source, value)?,
            "zones" => self.terrain.zones = entries(source, value)?,
            "types" => self.catalog.types = source.read(value)?,
            "groups" => self.catalog.groups = source.read(value)?,
            "weapons" => self.catalog.weapons = source.read(value)?,
            "actions" => self.catalog.actions = source.read(value)?,
            "effects" => self.catalog.effects = source.read(value)?,
            "features" => self.catalog.features = source.read(value)?,
            "flags" => self.catalog.flags = source.read(value)?,
            "tactics" => self.catalog.tactics = source.read(value)?,
            "classes" => {
                self.catalog.classes = source.read(value)?;
                let levels = value.values().filter_map(|class| class.field("levels")).flat_map(Node::values);
                self.note_stat_fields(source, levels)?;
            }
            "bestiary" => {
                self.catalog.bestiary = source.read(value)?;
                self.note_stat_fields(source, value.values())?;
            }
            "skirmish_save" => return Err(source.error(key, "this is a save, which can be loaded but not included")),
            other => return Err(source.error(key, unknown("field", other, SECTIONS.split_whitespace()))),
        }
        Ok(())
    }
}

fn entries<T: DeserializeOwned>(source: &Source, node: &Node) -> Result<Vec<(Id, T, Place)>, FileError> {
    let entry = |(key, value): &(Node, Node)| Ok((source.read(key)?, source.read(value)?, source.place(key)));
    source.fields(node, "{\"gate\": (...)}")?.iter().map(entry).collect()
}

fn check_version(version: u32) -> Result<(), String> {
    match version {
        0 => Err("versions start at 1".into()),
        1..=VERSION => Ok(()),
        _ => {
            Err(format!("this file has format version {version}, and needs a newer Skirmish: this one reads {VERSION}"))
        }
    }
}

fn placement(source: &Source, entry: &Node) -> Result<Placement, FileError> {
    let id = |node: &Node| scalar(source, node)?.parse::<Id>().map_err(|cause| source.error(node, cause));
    let mut placed = Placement { from: None, count: 1, effects: vec![], fields: vec![], place: source.place(entry) };
    for (key, value) in source.fields(entry, "(name: \"Alice\", max_hp: 32)")? {
        match (fold(key.text().unwrap_or_default()).as_str(), &value.shape) {
            ("from", _) => placed.from = Some(id(value)?),
            ("count", _) => placed.count = source.read(value)?,
            ("effects", Shape::List(items)) => placed.effects = items.iter().map(id).collect::<Result<_, _>>()?,
            _ => flatten_field(source, "", key, value, &mut placed.fields)?,
        }
    }
    refuse_repeats(&placed.fields)?;
    if placed.from.is_none() && !placed.fields.iter().any(|field| field.path == "name") {
        return Err(placed.place.error("a creature needs a name, or a bestiary entry to come from: (from: \"wolf\")"));
    }
    Ok(placed)
}

/// `(block: (chance: 0.5))` as `block.chance` and `0.5`.
fn flatten(source: &Source, prefix: &str, node: &Node) -> Result<Vec<Located>, FileError> {
    let mut found = Vec::new();
    for (key, value) in source.fields(node, "(preset: srd2014) or {\"Alice.dodge\": 0.2}")? {
        flatten_field(source, prefix, key, value, &mut found)?;
    }
    refuse_repeats(&found)?;
    Ok(found)
}

fn flatten_field(
    source: &Source,
    prefix: &str,
    key: &Node,
    value: &Node,
    found: &mut Vec<Located>,
) -> Result<(), FileError> {
    let name = key.text().unwrap_or_default();
    let path = if prefix.is_empty() { name.to_owned() } else { format!("{prefix}.{name}") };
    if path.len() > 4096 {
        return Err(source.error(key, "a name is past the limit of 256 characters"));
    }
    let value = match &value.shape {
        Shape::Fields(fields) => {
            return fields.iter().try_for_each(|(key, value)| flatten_field(source, &path, key, value, found));
        }
        // `knows: [mend]` is short for `knows: (mend: true)`.
        Shape::List(items) if matches!(name, "knows" | "flags") => {
            for item in items {
                found.push(Located {
                    path: format!("{path}.{}", scalar(source, item)?),
                    value: "true".into(),
                    place: source.place(item),
                });
            }
            return Ok(());
        }
        Shape::List(_) if source.spelling(value).starts_with("Some") => {
            return Err(source.error(value, "write the value alone, without Some( )"));
        }
        // `resist: ()` sets nothing, whereas `feats: []` empties a list.
        Shape::List(items) if items.is_empty() && !source.spelling(value).starts_with('[') => return Ok(()),
        Shape::List(items) if items.is_empty() => "none".into(),
        Shape::List(items) => items.iter().map(|item| scalar(source, item)).collect::<Result<Vec<_>, _>>()?.join(","),
        Shape::Word(_) | Shape::Quoted(_) => scalar(source, value)?,
    };
    found.push(Located { path, value, place: source.place(key) });
    Ok(())
}

fn scalar(source: &Source, node: &Node) -> Result<String, FileError> {
    match &node.shape {
        Shape::Word(word) if word == "None" => Ok("none".into()),
        Shape::Word(number) if number.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
            Ok(number.replace('_', ""))
        }
        Shape::Word(text) | Shape::Quoted(text) => Ok(text.clone()),
        Shape::List(_) | Shape::Fields(_) => Err(source.error(node, "expected a word, a number or text in quotes")),
    }
}

/// The outline finds a key that stands twice in one bracket; this finds one that is both nested and dotted.
fn refuse_repeats(fields: &[Located]) -> Result<(), FileError> {
    let mut seen = HashSet::new();
    let repeated = fields.iter().find(|field| !seen.insert(fold(&field.path)));
    repeated.map_or(Ok(()), |field| Err(field.place.error(format!("'{}' is given twice", field.path))))
}

/// Writes a library file that reads back as `catalog`.
pub fn to_ron(catalog: &Catalog) -> String {
    let style = ron::ser::PrettyConfig::new().depth_limit(4).new_line("\n");
    // With no limit on nesting, nothing in a catalog can fail to be written.
    let text = crate::data::schema::ron_dialect()
        .without_recursion_limit()
        .to_string_pretty(catalog, style)
        .unwrap_or_default();
    format!("(\n    version: {VERSION},{}\n", text.strip_prefix('(').unwrap_or(&text))
}
