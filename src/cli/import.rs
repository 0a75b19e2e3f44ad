//! `skirmish import`: adds stat blocks or a party to the user's library.

use std::path::PathBuf;

use serde::Serialize;

use super::output::{self, Stop};
use crate::{
    data::import::{self, Failure},
    store::{Change, Kept, OnClash, Store},
};

#[derive(clap::Args)]
pub struct Import {
    /// JSON from 5e-bits, Improved Initiative or Open5e v1; a stat block as text; or a party as CSV
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Prints the report as JSON
    #[arg(long)]
    json: bool,
    /// Overwrites your entries of the same name instead of keeping both
    #[arg(long)]
    replace: bool,
}

#[derive(Default, Serialize)]
struct Report {
    imported: Vec<Kept>,
    failed: Vec<Failure>,
    /// About a file as a whole.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Import {
    pub fn run(self) -> Result<(), Stop> {
        let store = Store::locate()?;
        let mut report = Report::default();
        let mut entries = Vec::new();
        for file in &self.files {
            let name = file.display().to_string();
            match import::read_file(file) {
                Ok(imported) => {
                    for Failure { name: record, reason } in &imported.failed {
                        output::complain(format!("{name}: {record} was not imported: {reason}"));
                    }
                    entries.extend(imported.creatures);
                    report.failed.extend(imported.failed);
                    report.warnings.extend(imported.warnings.iter().map(|warning| format!("{name}: {warning}")));
                }
                Err(error) => {
                    output::complain(&error);
                    let place = if error.line > 0 {
                        format!("line {}, column {}: ", error.line, error.column)
                    } else {
                        String::new()
                    };
                    report.failed.push(Failure { name, reason: place + &error.cause });
                }
            }
        }
        if !entries.is_empty() {
            report.imported = store.import(entries, if self.replace { OnClash::Replace } else { OnClash::KeepBoth })?;
        }
        let text =
            if self.json { serde_json::to_string_pretty(&report).map_err(Stop::failed)? } else { report.words() };
        Stop::unless(report.failed.is_empty()).and(output::say(text))
    }
}

impl Report {
    fn words(&self) -> String {
        let mut lines = Vec::new();
        for kept in &self.imported {
            let verb = match kept.change {
                Change::Added => "Added",
                Change::Replaced => "Replaced",
                Change::Unchanged => "Already there:",
            };
            lines.push(format!("{verb} {} as {}", kept.name, kept.id));
            if kept.change != Change::Unchanged {
                lines.extend(kept.warnings.iter().map(|warning| format!("  warning: {warning}")));
            }
        }
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        let count = |change| self.imported.iter().filter(|kept| kept.change == change).count();
        let [added, replaced, unchanged] = [Change::Added, Change::Replaced, Change::Unchanged].map(count);
        lines.push(format!("{added} added, {replaced} replaced, {unchanged} unchanged, {} failed", self.failed.len()));
        lines.join("\n")
    }
}
