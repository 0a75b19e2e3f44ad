//! Reads stat blocks and parties that were kept somewhere else. Nothing here touches the user's library.
//!
//! Each format fills a [`block::StatBlock`]; one reader of prose then makes its actions playable.

mod actions;
mod assemble;
mod block;
mod casting;
mod character;
mod defences;
mod encounter;
mod fight_club;
mod found;
mod holds;
mod json;
mod limits;
mod markdown;
mod obsidian;
mod own;
mod party;
mod pasted;
mod patterns;
mod prose;
mod record;
mod riders;
mod scores;
mod spells;
#[cfg(test)]
mod srd;
#[cfg(test)]
mod tests;
mod text;
mod traits;
mod wording;

use std::path::{Path, PathBuf};

pub use block::Entry;
pub use encounter::{Encounter, cast};
pub use found::{Failure, Imported};
pub use own::{creature_file, encounter_file};
pub(crate) use text::slug;

use crate::data::load::{FileError, read_text};

/// Reads each file, and gives what it held with its name. The tables of Open5e v2's database are read as one, last.
pub fn read_files(paths: &[PathBuf]) -> Vec<(&Path, Result<Imported, FileError>)> {
    let (mut all, mut rows, mut first_table) = (Vec::new(), Vec::new(), None);
    for path in paths.iter().map(PathBuf::as_path) {
        match read_text(path).map_err(|error| advice_for_binary(path).filter(|_| path.is_file()).unwrap_or(error)) {
            Ok(text) if json::is_database_table(&text) => match json::parse(&text, path) {
                Ok(table) => {
                    rows.extend(if let serde_json::Value::Array(table) = table { table } else { vec![table] });
                    first_table = first_table.or(Some(path));
                }
                Err(error) => all.push((path, Err(error))),
            },
            text => all.push((path, text.and_then(|text| read_pasted(&text, path)))),
        }
    }
    all.extend(first_table.map(|path| (path, json::read(rows.into(), path))));
    all
}

/// Reads text in any of the formats.
pub fn read_pasted(text: &str, name: impl AsRef<Path>) -> Result<Imported, FileError> {
    let name = name.as_ref();
    // Text from a chat or a forum comes in a code fence.
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let fenced = fenced.filter(|inner| !inner.trim_start().starts_with("statblock") && !inner.contains("\n```"));
    let text = fenced.map_or(text, |inner| inner.trim_start_matches(char::is_alphanumeric));
    let start = text.trim_start();
    if start.is_empty() {
        Err(FileError::new(name, "it is empty"))
    } else if json::is_json(start) {
        json::read(json::parse(text, name)?, name)
    } else if own::is_ours(start) {
        own::read(text, name)
    } else if fight_club::is_xml(start) {
        fight_club::read(text).map_err(|(offset, cause)| {
            let before = offset.map(|offset| &text[..text.floor_char_boundary(offset)]);
            let line = before.map_or(0, |before| before.matches('\n').count() + 1);
            let column = before.map_or(0, |before| before.chars().rev().take_while(|c| *c != '\n').count() + 1);
            FileError { line, column, ..FileError::new(name, cause) }
        })
    } else {
        let read = || obsidian::read(text).or_else(|| party::read(text)).or_else(|| pasted::read(text));
        let read = limits::prose(text).and_then(|()| read().unwrap_or_else(|| Err(UNKNOWN.into())));
        read.map_err(|cause| FileError::new(name, cause))
    }
}

/// The programs and sites whose files are read.
pub const SOURCES: &str = "5e-bits, 5etools, D&D Beyond, Fight Club, Foundry, Homebrewery, Improved Initiative, \
    Obsidian, Open5e, Tetra-cube or Skirmish";

const UNKNOWN: &str = "it is in no format that can be imported: it is no JSON or XML, no stat block with its AC and \
    hit points, and no table with a header row such as Name, HP, AC";

/// The advice for a spreadsheet or a PDF, once it has proved not to be text.
fn advice_for_binary(path: &Path) -> Option<FileError> {
    let advice = match path.extension()?.to_str()?.to_lowercase().as_str() {
        "xlsx" | "xls" | "ods" | "numbers" => "it is a spreadsheet's own format; save it as CSV",
        "pdf" => "it is a PDF; copy the stat block's text out of it",
        _ => return None,
    };
    Some(FileError::new(path, advice))
}
