use std::{collections::BTreeMap, path::Path, sync::Arc};

use ron::{error::SpannedError, value::RawValue};
use serde::Deserialize;

use super::{FOREIGN_KEY, Foreign, VERSION, format_1};
use crate::{
    data::load::FileError,
    rules::{
        journal::{Amended, Entry},
        registry::{Slot, Value, saved_form, to_text},
    },
    session::{
        history::{Change, History, LogTail, Record, Snapshot, Step, StoredRequests, Subject},
        request::Request,
    },
    units::{CreatureId, MAX_CREATURES},
};

pub struct Saved<'a> {
    /// The pictures inside the file, as base64 by their keys.
    pub pictures: BTreeMap<String, &'a str>,
    pub snapshot: Snapshot,
    pub log: LogTail,
    pub history: History,
}

type Components<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SaveFile<'a> {
    #[serde(rename = "skirmish_save")]
    version: u32,
    next_step: u64,
    #[serde(borrow)]
    arena: Components<'a>,
    creatures: BTreeMap<CreatureId, Components<'a>>,
    #[serde(default, borrow)]
    pictures: BTreeMap<String, &'a str>,
    log: SavedTail,
    undo: Vec<SavedStep<'a>>,
    redo: Vec<SavedStep<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedTail {
    end: u64,
    entries: Vec<Arc<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedStep<'a> {
    serial: u64,
    label: String,
    #[serde(borrow)]
    requests: Vec<&'a RawValue>,
    amended: Option<Amended>,
    changes: Vec<SavedChange<'a>>,
    log_from: u64,
    log_before: SavedTail,
    log_after: SavedTail,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedChange<'a> {
    subject: Subject,
    exists: [bool; 2],
    #[serde(borrow)]
    before: Components<'a>,
    after: Components<'a>,
}

impl From<SavedTail> for LogTail {
    fn from(tail: SavedTail) -> Self {
        // The numbers of later entries must have room.
        Self { end: tail.end.clamp(tail.entries.len() as u64, u64::MAX / 2), entries: tail.entries }
    }
}

struct Reader<'a> {
    text: &'a str,
    path: &'a Path,
    slots: &'a [Slot],
    version: u32,
}

pub fn read<'a>(text: &'a str, path: &Path, slots: &[Slot]) -> Result<Saved<'a>, FileError> {
    let reader = Reader { text, path, slots, version: VERSION };
    reader.check_version()?;
    let save: SaveFile = saved_form().from_str(text).map_err(|error| reader.damage(text, &error))?;
    let reader = Reader { version: save.version, ..reader };
    if save.creatures.len() > MAX_CREATURES {
        return Err(reader.error(0, "it is past the limit of 100,000 creatures".into()));
    }
    let mut snapshot = Snapshot::from([(Subject::Arena, reader.record(&save.arena)?)]);
    for (id, components) in &save.creatures {
        let record = reader.record_after(components, &snapshot, &save.creatures)?;
        snapshot.insert(Subject::Creature(*id), record);
    }
    let steps =
        |steps: Vec<SavedStep>| steps.into_iter().rev().map(|step| reader.step(step)).collect::<Result<Vec<_>, _>>();
    let history = History::resumed(steps(save.undo)?, steps(save.redo)?, save.next_step);
    Ok(Saved { pictures: save.pictures, snapshot, log: save.log.into(), history })
}

impl Reader<'_> {
    fn check_version(&self) -> Result<(), FileError> {
        const KEY: &str = "skirmish_save:";
        let start = self.text.find(KEY).map_or(0, |at| at + KEY.len());
        let stated = self.text[start..].trim_start().split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        match stated.parse::<u128>() {
            Ok(version) if version > VERSION.into() => Err(self.error(
                start,
                format!("it was saved by a newer Skirmish, in format version {version}; this one reads up to version {VERSION}"),
            )),
            Ok(0) => Err(self.error(start, "there is no format version 0".into())),
            _ => Ok(()),
        }
    }

    fn error(&self, offset: usize, cause: String) -> FileError {
        let before = self.text.get(..offset).unwrap_or_default();
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        FileError { path: self.path.to_owned(), line: before.matches('\n').count() + 1, column, cause }
    }

    /// An error in `part`, which is a slice of the text.
    fn damage(&self, part: &str, error: &SpannedError) -> FileError {
        let offset = (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize);
        let cause = match &error.code {
            ron::Error::ExceededRecursionLimit => "nesting is past the limit of 256 for a save".into(),
            other => other.to_string(),
        };
        let (start, within) = (self.error(offset, format!("the save is damaged: {cause}")), error.span.start);
        let column = if within.line == 1 { start.column + within.col - 1 } else { within.col };
        FileError { line: start.line + within.line - 1, column, ..start }
    }

    fn record(&self, components: &Components) -> Result<Record, FileError> {
        self.record_after(components, &Snapshot::new(), &BTreeMap::new())
    }

    /// A value may be `SameAs` that of a creature that is in `earlier`, and was read from `texts`.
    fn record_after(
        &self,
        components: &Components,
        earlier: &Snapshot,
        texts: &BTreeMap<CreatureId, Components>,
    ) -> Result<Record, FileError> {
        let mut record: Vec<Value> = vec![None; self.slots.len()];
        let mut foreign = Foreign::default();
        for (key, value) in components {
            let text = value.get_ron();
            let first = text
                .trim()
                .strip_prefix("SameAs(")
                .and_then(|rest| rest.strip_suffix(')')?.parse().ok())
                .map(CreatureId);
            let same = first.and_then(|first| {
                Some((earlier.get(&Subject::Creature(first))?, texts.get(&first)?.get(key)?.get_ron()))
            });
            let text = same.map_or(text, |(_, text)| text);
            match self.slots.iter().position(|slot| slot.key == key) {
                Some(index) if same.is_some() => record[index] = same.and_then(|(first, _)| first[index].clone()),
                Some(index) => {
                    let upgraded = if self.version == 1 { format_1::upgrade(key, text) } else { Ok(None) };
                    let parsed =
                        upgraded.and_then(|upgraded| self.slots[index].parse(upgraded.as_deref().unwrap_or(text)));
                    record[index] = Some(parsed.map_err(|error| self.damage(text, &error))?);
                }
                None => _ = foreign.0.insert(key.clone(), text.to_owned()),
            }
        }
        if let Some(index) =
            self.slots.iter().position(|slot| slot.key == FOREIGN_KEY).filter(|_| !foreign.0.is_empty())
        {
            record[index] = to_text(&foreign).and_then(|text| self.slots[index].parse(&text).ok());
        }
        Ok(record.into())
    }

    fn step(&self, step: SavedStep) -> Result<Step, FileError> {
        for text in step.requests.iter().map(|request| request.get_ron()) {
            saved_form().from_str::<Request>(text).map_err(|error| {
                let error = self.damage(text, &error);
                FileError { cause: format!("{}, in the undo step '{}'", error.cause, step.label), ..error }
            })?;
        }
        let mut changes = Vec::new();
        for change in step.changes {
            let (before, after) = (self.record(&change.before)?, self.record(&change.after)?);
            let values = before
                .iter()
                .zip(after.iter())
                .enumerate()
                .filter(|(_, (before, after))| before.is_some() || after.is_some());
            let values = values.map(|(slot, (before, after))| (slot, before.clone(), after.clone())).collect();
            changes.push(Change { subject: change.subject, exists: change.exists, values });
        }
        Ok(Step {
            serial: step.serial,
            label: step.label,
            requests: StoredRequests(Ok(step.requests.iter().map(|request| request.get_ron().to_owned()).collect())),
            amended: step.amended,
            changes,
            log_from: step.log_from,
            log_before: step.log_before.into(),
            log_after: step.log_after.into(),
            saved: std::sync::OnceLock::new(),
        })
    }
}
