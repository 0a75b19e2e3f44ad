//! Joins text that each value, entry and step makes only once, so a save costs little more than its length.

use std::{fmt::Write, sync::Arc};

use super::{Foreign, VERSION};
use crate::{
    rules::{
        journal::Entry,
        registry::{Slot, Value, to_text},
    },
    session::history::{LogTail, Record, Snapshot, Step, Subject},
    units::printable_line,
};

/// A save holds the last steps, as many of these as fit this many bytes.
const MAX_STEPS: usize = 200;
const MAX_STEP_BYTES: usize = 8 << 20;

/// With more creatures than this, a value past `SHORT` bytes is written once, and then as `SameAs(ID)`.
const CROWD: usize = 1_000;
const SHORT: usize = 32;

pub struct Contents<'a> {
    pub slots: &'a [Slot],
    pub snapshot: &'a Snapshot,
    pub log: LogTail,
    /// The latest first.
    pub done: Vec<&'a Step>,
    /// The next to redo first.
    pub undone: Vec<&'a Step>,
    pub next_serial: u64,
}

pub fn write(contents: &Contents) -> String {
    let Contents { slots, snapshot, .. } = contents;
    let mut text =
        format!("// A Skirmish save.\n(\nskirmish_save: {VERSION},\nnext_step: {},\narena: ", contents.next_serial);
    push_record(&mut text, slots, snapshot.get(&Subject::Arena), |_, _| None);
    let mut firsts = std::collections::HashMap::new();
    text.push_str(",\ncreatures: {\n");
    for (subject, record) in *snapshot {
        if let Subject::Creature(id) = subject {
            write!(text, "{}: ", id.0).ok();
            push_record(&mut text, slots, Some(record), |key, value| {
                let is_shared = snapshot.len() > CROWD && value.len() > SHORT;
                is_shared.then(|| *firsts.entry((key, value)).or_insert(id.0)).filter(|first| *first != id.0)
            });
            text.push_str(",\n");
        }
    }
    text.push_str("},\nlog: ");
    push_tail(&mut text, &contents.log);
    let mut bytes_left = MAX_STEP_BYTES;
    for (name, steps) in [("undo", &contents.done), ("redo", &contents.undone)] {
        write!(text, ",\n{name}: [\n").ok();
        for step in steps.iter().take(MAX_STEPS) {
            let step = match step.saved.get_or_init(|| step_text(step, slots)) {
                Ok(step) => step,
                // The fight itself must still be saved, in a file that opens. Steps beyond this one need it.
                Err(cause) => {
                    writeln!(text, "// The steps end before {:?}: {}.", step.label, printable_line(cause)).ok();
                    break;
                }
            };
            let Some(left) = bytes_left.checked_sub(step.len()) else { break };
            bytes_left = left;
            text.push_str(step);
        }
        text.push(']');
    }
    text + ",\n)\n"
}

/// `same_as` gives the earlier creature that has this value under this key.
fn push_record<'a>(
    text: &mut String,
    slots: &'a [Slot],
    record: Option<&'a Record>,
    mut same_as: impl FnMut(&'a str, &'a str) -> Option<u32>,
) {
    text.push('{');
    for (slot, value) in slots.iter().zip(record.into_iter().flat_map(|record| record.iter())) {
        match value.as_ref().and_then(|stored| stored.get::<Foreign>()) {
            Some(foreign) => foreign.0.iter().for_each(|(key, value)| _ = write!(text, "{key:?}:{value},")),
            None => match value.as_ref().and_then(|stored| same_as(slot.key, slot.text(stored)?)) {
                Some(first) => _ = write!(text, "{:?}:SameAs({first}),", slot.key),
                None => push_value(text, slot, value),
            },
        }
    }
    text.push('}');
}

fn push_value(text: &mut String, slot: &Slot, value: &Value) {
    if let Some(value) = value.as_ref().and_then(|stored| slot.text(stored)) {
        write!(text, "{:?}:{value},", slot.key).ok();
    }
}

fn push_tail(text: &mut String, tail: &LogTail) {
    write!(text, "(end:{},entries:[", tail.end).ok();
    for entry in tail.entries.iter().filter_map(entry_text) {
        text.extend(["\n", entry, ","]);
    }
    text.push_str("])");
}

fn entry_text(entry: &Arc<Entry>) -> Option<&str> {
    entry.saved.0.get_or_init(|| to_text(entry)).as_deref()
}

fn step_text(step: &Step, slots: &[Slot]) -> Result<String, String> {
    step.requests.read()?;
    let mut text = format!("(serial:{},label:{},", step.serial, to_text(&step.label).unwrap_or_default());
    write!(
        text,
        "requests:[{}],amended:{},changes:[",
        step.requests.0.as_ref()?.join(","),
        to_text(&step.amended).unwrap_or_default()
    )
    .ok();
    for change in &step.changes {
        write!(
            text,
            "(subject:{},exists:({},{}),before:{{",
            to_text(&change.subject).unwrap_or_default(),
            change.exists[0],
            change.exists[1]
        )
        .ok();
        change.values.iter().for_each(|(slot, before, _)| push_value(&mut text, &slots[*slot], before));
        text.push_str("},after:{");
        change.values.iter().for_each(|(slot, _, after)| push_value(&mut text, &slots[*slot], after));
        text.push_str("}),");
    }
    write!(text, "],log_from:{},log_before:", step.log_from).ok();
    push_tail(&mut text, &step.log_before);
    text.push_str(",log_after:");
    push_tail(&mut text, &step.log_after);
    Ok(text + "),\n")
}
