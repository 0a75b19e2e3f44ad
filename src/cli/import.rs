//! `skirmish import`: adds stat blocks, characters and encounters to the user's library.

use std::path::PathBuf;

use serde::Serialize;

use super::output::{self, Stop};
use crate::{
    data::import::{self, Failure},
    store::{Change, Kept, OnClash, Store},
};

#[derive(clap::Args)]
pub struct Import {
    #[arg(required = true, value_name = "FILE", help = format!("A file from {}; a stat block as text; or a party as CSV", import::SOURCES))]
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    encounters: Vec<Prepared>,
    failed: Vec<Failure>,
    /// About a file as a whole.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

/// Where an imported encounter went. `encounter run NAME` opens it.
#[derive(Serialize)]
struct Prepared {
    name: String,
    warnings: Vec<String>,
    change: Change,
}

impl Import {
    pub fn run(self) -> Result<(), Stop> {
        let store = Store::locate()?;
        let mut report = Report::default();
        let (mut entries, mut encounters) = (Vec::new(), Vec::new());
        for (file, read) in import::read_files(&self.files) {
            let name = file.display().to_string();
            match read {
                Ok(imported) => {
                    for Failure { name: record, reason } in &imported.failed {
                        output::complain(format!("{name}: {record} was not imported: {reason}"));
                    }
                    entries.extend(imported.creatures);
                    encounters.extend(imported.encounters);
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
        let on_clash = if self.replace { OnClash::Replace } else { OnClash::KeepBoth };
        if !entries.is_empty() {
            report.imported = store.import(entries, on_clash)?;
        }
        for encounter in encounters {
            match store.import_encounter(&encounter, on_clash) {
                Ok((name, change)) => report.encounters.push(Prepared { name, warnings: encounter.warnings, change }),
                Err(refusal) => {
                    output::complain(format!("The encounter {} was not imported: {refusal}", encounter.name));
                    report.failed.push(Failure { name: encounter.name, reason: refusal.to_string() });
                }
            }
        }
        let text =
            if self.json { serde_json::to_string_pretty(&report).map_err(Stop::failed)? } else { report.words() };
        Stop::unless(report.failed.is_empty()).and(output::say(text))
    }
}

impl Report {
    fn words(&self) -> String {
        let mut lines = Vec::new();
        let creatures =
            self.imported.iter().map(|kept| (format!("{} as {}", kept.name, kept.id), kept.change, &kept.warnings));
        let encounters =
            self.encounters.iter().map(|kept| (format!("the encounter {}", kept.name), kept.change, &kept.warnings));
        let all: Vec<_> = creatures.chain(encounters).collect();
        for (what, change, warnings) in &all {
            let verb = match change {
                Change::Added => "Added",
                Change::Replaced => "Replaced",
                Change::Unchanged => "Already there:",
            };
            lines.push(format!("{verb} {what}"));
            if *change != Change::Unchanged {
                lines.extend(warnings.iter().map(|warning| format!("  warning: {warning}")));
            }
        }
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        let count = |change| all.iter().filter(|(_, own, _)| *own == change).count();
        let [added, replaced, unchanged] = [Change::Added, Change::Replaced, Change::Unchanged].map(count);
        lines.push(format!("{added} added, {replaced} replaced, {unchanged} unchanged, {} failed", self.failed.len()));
        lines.join("\n")
    }
}
