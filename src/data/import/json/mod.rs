//! Finds the creatures in a JSON file, however they are wrapped, and tells their format by their fields.

mod beyond;
mod five_tools;
mod fivebits;
mod foundry;
mod improved;
mod open5e;
mod open5e_v2;
mod tetra_cube;

use std::{borrow::Cow, path::Path};

use serde_json::Value;

use super::{block::StatBlock, found::Imported, limits, obsidian, record::Record, text::pattern};
use crate::data::load::FileError;

type Reader = fn(StatBlock, Record) -> Result<StatBlock, String>;

/// How each format is told, and its reader. The first that fits counts.
const FORMATS: &[(fn(Record) -> bool, Reader)] = &[
    (foundry::is_creature, foundry::read),
    (beyond::is_creature, beyond::read),
    (tetra_cube::is_creature, tetra_cube::read),
    (five_tools::is_creature, five_tools::read),
    (open5e_v2::is_creature, open5e_v2::read),
    (obsidian::is_block, obsidian::read_block),
];

/// A stat block pasted from a web page may open with a link in square brackets, and Homebrewery's with `{{`.
pub fn is_json(text: &str) -> bool {
    pattern!(r#"^(?:(?://[^\n]*|/\*(?s:.*?)\*/)\s*)*(?:\{(?:[^{]|$)|\[\s*(?:[\[\]{"0-9/]|null|$))"#).is_match(text)
        && !pattern!(r"^\[\[\p{Alphabetic}").is_match(text)
}

pub fn parse(text: &str, path: &Path) -> Result<Value, FileError> {
    limits::json(text).map_err(|cause| FileError::new(path, cause))?;
    let values: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let mut values = values.map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = match text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default() {
            _ if error.is_eof() => "it ends too early, as if it were cut off",
            line if line.trim_start().starts_with('/') => "a comment is not allowed",
            _ => cause,
        };
        FileError {
            line: error.line(),
            column: error.column().max(1),
            ..FileError::new(path, format!("bad JSON: {cause}"))
        }
    })?;
    // One value on each line is a list too.
    Ok(if values.len() == 1 { values.remove(0) } else { Value::Array(values) })
}

/// Whether the text is one table of Open5e v2's database, which needs the others.
pub fn is_database_table(text: &str) -> bool {
    is_json(text.trim_start()) && pattern!(r#""model": ?"api_v2\.creature"#).is_match(text)
}

pub fn read(mut whole: Value, path: &Path) -> Result<Imported, FileError> {
    if let Value::Array(rows) = &mut whole {
        open5e_v2::join_rows(rows);
    }
    let mut imported = Imported::default();
    let records = improved::export(&whole).unwrap_or_else(|| {
        let mut records = Vec::new();
        gather(&whole, &mut records, &mut imported.warnings);
        records
    });
    limits::records(records.len()).map_err(|cause| FileError::new(path, cause))?;
    records.into_iter().for_each(|(place, record)| add(&record, &mut imported, || place));
    if imported.is_empty() {
        return Err(FileError::new(path, "it holds no creature in a format that can be imported"));
    }
    Ok(imported)
}

/// Finds the records, each with its place in the file. It stops once they are past the limit.
fn gather<'a>(value: &'a Value, records: &mut Vec<(String, Cow<'a, Value>)>, warnings: &mut Vec<String>) {
    if is_creature(value) {
        return records.push(("record 1".into(), Cow::Borrowed(value)));
    }
    let items: Vec<(Option<&String>, &Value)> = match value {
        Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
        // 5etools keeps spells, items and much else beside its monsters.
        Value::Object(fields) if fields.get("monster").is_some_and(Value::is_array) => {
            let others = fields.keys().filter(|key| *key != "monster" && !key.starts_with(['_', '$']));
            let others: Vec<_> = others.map(|key| super::text::excerpt(key)).collect();
            if !others.is_empty() {
                warnings.push(format!("only monsters are imported, and not: {}", others.join(", ")));
            }
            vec![(None, &fields["monster"])]
        }
        Value::Object(fields) => fields.iter().map(|(key, item)| (Some(key), item)).collect(),
        _ => return,
    };
    // Among creatures, every other item of a list is a bad record. Beside a list it is a page count or the like.
    let among_creatures = items.iter().any(|(_, item)| is_creature(item) || Record(item).get("name").is_some());
    for (number, (key, item)) in (1..).zip(items) {
        if limits::records(records.len()).is_err() {
            return;
        }
        if is_creature(item) || (among_creatures && value.is_array() && !item.is_array()) {
            records.push((key.cloned().unwrap_or_else(|| format!("record {number}")), Cow::Borrowed(item)));
        } else {
            gather(item, records, warnings);
        }
    }
}

fn is_creature(value: &Value) -> bool {
    let record = Record(value).unwrapped();
    value.is_object()
        && (FORMATS.iter().any(|(fits, _)| fits(record))
            || improved::is_encounter(record)
            || ["hit_points", "armor_class", "hp", "ac", "abilities"].iter().any(|field| record.get(field).is_some()))
}

fn add(value: &Value, imported: &mut Imported, place: impl FnOnce() -> String) {
    let outer = Record(value);
    let record = outer.unwrapped();
    if improved::is_encounter(record) {
        return improved::read_encounter(record, imported, place());
    }
    let name = Some(outer.text("name")).filter(|name| !name.is_empty()).unwrap_or_else(|| record.text("name"));
    let is_any = |fields: &[&str]| fields.iter().any(|field| record.get(field).is_some());
    let block = StatBlock::named(&name);
    let block = if !value.is_object() {
        Err("it is not a record with fields".into())
    } else if let Some((_, read)) = FORMATS.iter().find(|(fits, _)| fits(record)) {
        read(block, record)
    } else if is_any(&["hp", "ac", "abilities"]) && !is_any(&["hit_points"]) {
        improved::read(block, outer, record).map(|block| record.name_unread(block, improved::FIELDS))
    } else if is_any(&["index", "proficiencies", "hit_points_roll"]) || record.is_list("armor_class") {
        fivebits::read(block, record)
    } else {
        open5e::read(block, record).map(|block| record.name_unread(block, open5e::FIELDS))
    };
    imported.add(&name, place, block);
}
