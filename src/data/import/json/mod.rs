//! Finds the creatures in a JSON file, however they are wrapped, and tells their format by their fields.

mod fivebits;
mod improved;
mod open5e;
mod record;

use std::path::Path;

use serde_json::Value;

use self::record::Record;
use super::{Imported, block::StatBlock, text::pattern};
use crate::data::load::FileError;

/// A stat block pasted from a web page may open with a link in square brackets.
pub fn is_json(text: &str) -> bool {
    pattern!(r#"^(?:(?://[^\n]*|/\*(?s:.*?)\*/)\s*)*(?:\{|\[\s*(?:[\[\]{"0-9/]|null|$))"#).is_match(text)
}

pub fn read(text: &str, path: &Path) -> Result<Imported, FileError> {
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
    let whole = if values.len() == 1 { values.remove(0) } else { Value::Array(values) };
    let mut imported = Imported::default();
    if !improved::read_export(&whole, &mut imported) {
        gather(&whole, &mut imported);
    }
    if imported.creatures.is_empty() && imported.failed.is_empty() {
        return Err(FileError::new(path, "it holds no creature from 5e-bits, Improved Initiative or Open5e v1"));
    }
    Ok(imported)
}

fn gather(value: &Value, imported: &mut Imported) {
    if is_creature(value) {
        return add(value, imported, || "record 1".into());
    }
    let items: Vec<(String, &Value)> = match value {
        Value::Array(items) => (1..).map(|number| format!("record {number}")).zip(items).collect(),
        Value::Object(fields) => fields.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => return,
    };
    // Among creatures, every other item of a list is a bad record. Beside a list it is a page count or the like.
    let among_creatures = items.iter().any(|(_, item)| is_creature(item) || Record(item).get("name").is_some());
    for (place, item) in items {
        if is_creature(item) || (among_creatures && value.is_array() && !item.is_array()) {
            add(item, imported, || place);
        } else {
            gather(item, imported);
        }
    }
}

fn is_creature(value: &Value) -> bool {
    let record = Record(value).unwrapped();
    ["hit_points", "armor_class", "hp", "ac", "abilities"].iter().any(|field| record.get(field).is_some())
}

fn add(value: &Value, imported: &mut Imported, place: impl FnOnce() -> String) {
    let outer = Record(value);
    let record = outer.unwrapped();
    let name = Some(outer.text("name")).filter(|name| !name.is_empty()).unwrap_or_else(|| record.text("name"));
    let is_any = |fields: &[&str]| fields.iter().any(|field| record.get(field).is_some());
    let block = if !value.is_object() {
        Err("it is not a record with fields".into())
    } else if is_any(&["hp", "ac", "abilities"]) && !is_any(&["hit_points"]) {
        improved::read(StatBlock::named(&name), outer, record)
    } else if is_any(&["index", "proficiencies", "hit_points_roll"]) || record.is_list("armor_class") {
        fivebits::read(StatBlock::named(&name), record)
    } else {
        open5e::read(StatBlock::named(&name), record)
    };
    imported.add(&name, place, block);
}
