//! Reads stat blocks and parties that were kept somewhere else. Nothing here touches the user's library.
//!
//! Each format fills a [`block::StatBlock`]; one reader of prose then makes its actions playable.

mod actions;
mod assemble;
mod block;
mod defences;
mod json;
mod party;
mod pasted;
mod patterns;
mod prose;
mod spells;
#[cfg(test)]
mod srd;
#[cfg(test)]
mod tests;
mod text;
mod traits;

use std::path::Path;

pub(crate) use text::slug;

use self::block::StatBlock;
use crate::data::load::{FileError, builtin, check_creature, read_text};
use crate::data::schema::CreatureDef;

/// What one file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Imported {
    pub creatures: Vec<Entry>,
    pub failed: Vec<Failure>,
    /// About the file as a whole.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its id follows its name; the user's library makes it unique.
    pub creature: CreatureDef,
    /// What was not understood, or is left to the game master.
    pub warnings: Vec<String>,
}

/// A record that gave no creature.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Failure {
    /// Its name, or else its place in the file.
    pub name: String,
    pub reason: String,
}

impl Imported {
    /// `name` is empty if the record has none; `place` then stands in for it.
    fn add(&mut self, name: &str, place: impl FnOnce() -> String, block: Result<StatBlock, String>) {
        let built = block.and_then(|block| block.build(builtin()));
        match built.and_then(|entry| check_creature(&entry.creature, &[builtin()]).map(|()| entry)) {
            Ok(entry) => self.creatures.push(entry),
            Err(reason) => {
                let name = Some(text::excerpt(name)).filter(|name| !name.is_empty()).unwrap_or_else(place);
                self.failed.push(Failure { name, reason });
            }
        }
    }
}

pub fn read_file(path: &Path) -> Result<Imported, FileError> {
    match read_text(path) {
        Ok(text) => read_pasted(&text, path),
        Err(error) => Err(advice_for_binary(path).filter(|_| path.is_file()).unwrap_or(error)),
    }
}

/// Reads text in any of the formats.
pub fn read_pasted(text: &str, name: impl AsRef<Path>) -> Result<Imported, FileError> {
    let name = name.as_ref();
    // JSON from a chat or a forum comes in a code fence.
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let text = fenced.map_or(text, |inner| inner.trim_start_matches(char::is_alphanumeric));
    let start = text.trim_start();
    if start.is_empty() {
        return Err(FileError::new(name, "it is empty"));
    }
    if json::is_json(start) {
        return json::read(text, name);
    }
    party::read(text)
        .or_else(|| pasted::read(text).map(Ok))
        .unwrap_or_else(|| Err(UNKNOWN.into()))
        .map_err(|cause| FileError::new(name, cause))
}

const UNKNOWN: &str = "it is in no format that can be imported: JSON from 5e-bits, Improved Initiative or Open5e v1; \
     a stat block with its AC and hit points; or a table with a header row such as Name, HP, AC";

/// The advice for a spreadsheet or a PDF, once it has proved not to be text.
fn advice_for_binary(path: &Path) -> Option<FileError> {
    let advice = match path.extension()?.to_str()?.to_lowercase().as_str() {
        "xlsx" | "xls" | "ods" | "numbers" => "it is a spreadsheet's own format; save it as CSV",
        "pdf" => "it is a PDF; copy the stat block's text out of it",
        _ => return None,
    };
    Some(FileError::new(path, advice))
}
