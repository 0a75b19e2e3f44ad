//! Writes `assets/bestiary.ron`, and keeps the counts in `docs/bestiary.md` true. That page has the commands.

use std::{fs, ops::Add, path::Path, sync::Arc};

use regex::Regex;
use serde::Deserialize;

use super::{
    read_pasted,
    text::{compile, flat, without_brackets},
};
use crate::{
    data::{
        load::{bestiary, to_ron},
        schema::{ActionDef, Activation, Catalog, CreatureDef, Outcome, ron_dialect},
    },
    units::Id,
};

/// `assets/bestiary/wording.ron`: patterns in the source's text, and our words for them.
#[derive(Deserialize)]
struct Wording {
    corrections: Vec<(String, String, String)>,
    summaries: Vec<(String, String)>,
    reminders: Vec<(String, String)>,
}

struct Table(Vec<(Regex, String)>);

impl Table {
    fn new(rows: Vec<(String, String)>) -> Self {
        Self(rows.into_iter().map(|(pattern, words)| (compile(&pattern), words)).collect())
    }

    /// The words of each row that matches, with its groups filled in.
    fn matches(&self, text: &str) -> Vec<String> {
        let text = flat(text).to_lowercase().replace(" + ", "+").replace(" - ", "-");
        let words = |(pattern, words): &(Regex, String)| {
            let mut filled = String::new();
            pattern.captures(&text)?.expand(words, &mut filled);
            Some(filled.replace("dex DC", "DEX DC").replace("con DC", "CON DC"))
        };
        self.0.iter().filter_map(words).collect()
    }

    fn summary(&self, name: &str, text: &str) -> String {
        self.matches(&format!("{}: {text}", without_brackets(name))).into_iter().next().unwrap_or_default()
    }
}

/// Rewords each reminder, and collects in `unworded` those that the table lacks.
fn reword(outcomes: &mut Vec<Outcome>, table: &Table, unworded: &mut Vec<String>) {
    for outcome in outcomes.iter_mut() {
        match outcome {
            Outcome::Remind(text) => {
                let mut words = table.matches(text);
                if words.is_empty() {
                    unworded.push(text.clone());
                    words.push("It does more, which the SRD's stat block tells.".into());
                }
                words.retain(|words| !words.is_empty());
                *text = words.join(" ");
            }
            Outcome::Save(save) => reword(&mut save.failed, table, unworded),
            Outcome::If(branch) => {
                reword(&mut branch.then, table, unworded);
                reword(&mut branch.otherwise, table, unworded);
            }
            _ => {}
        }
    }
    outcomes.retain(|outcome| *outcome != Outcome::Remind(String::new()));
}

fn keep_numbers(creature: &mut CreatureDef, summaries: &Table, reminders: &Table, unworded: &mut Vec<String>) {
    const LABELS: [&str; 6] = ["Type:", "Speed:", "Senses:", "Skills:", "Other AC:", "Spells not automated:"];
    let is_data = |line: &&str| {
        LABELS.iter().any(|label| line.starts_with(label))
            || ["Resistance:", "Vulnerability:"].iter().any(|label| line.starts_with(label))
            || (line.starts_with("Languages:") && !line.contains("speak") && !line.contains("understands"))
    };
    creature.notes = creature.notes.lines().filter(is_data).collect::<Vec<_>>().join("\n");
    for known in &mut creature.traits {
        known.text = summaries.summary(&known.name, &known.text);
    }
    for action in creature.actions.iter_mut().map(Arc::make_mut) {
        let needs_words = !action.is_playable() || !action.answers.is_empty();
        action.text = if needs_words { summaries.summary(&action.name, &action.text) } else { String::new() };
        reword(&mut action.does, reminders, unworded);
    }
}

#[test]
#[ignore = "rewrites both bestiaries from the folder that SRD_MONSTERS names"]
fn regenerate_the_bestiary() {
    let folder = std::env::var_os("SRD_MONSTERS").expect("SRD_MONSTERS names the output of extract.py");
    regenerate(&Path::new(&folder).join("2014.json"), "bestiary.ron", "");
    regenerate(&Path::new(&folder).join("2024.json"), "bestiary_2024.ron", "_2024");
}

fn regenerate(source: &Path, file: &str, suffix: &str) {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    let wording = fs::read_to_string(assets.join("bestiary/wording.ron")).unwrap();
    let wording: Wording = ron_dialect().from_str(&wording).unwrap();
    let (summaries, reminders) = (Table::new(wording.summaries), Table::new(wording.reminders));
    let mut records: Vec<serde_json::Value> = serde_json::from_str(&fs::read_to_string(source).unwrap()).unwrap();
    for (index, from, to) in wording.corrections.iter().filter(|_| suffix.is_empty()) {
        let record = records.iter_mut().find(|record| record["index"] == **index).unwrap();
        assert!(record.to_string().contains(from), "{index} no longer holds {from}");
        *record = serde_json::from_str(&record.to_string().replace(from, to)).unwrap();
    }
    let imported = read_pasted(&serde_json::to_string(&records).unwrap(), source).unwrap();
    assert_eq!(imported.failed, []);
    assert_eq!(imported.creatures.len(), records.len());

    let mut catalog = Catalog::default();
    let mut unworded = Vec::new();
    for (record, entry) in records.iter().zip(imported.creatures) {
        // The key of the map gives the id.
        let mut creature = CreatureDef { id: Id::default(), ..entry.creature };
        keep_numbers(&mut creature, &summaries, &reminders, &mut unworded);
        catalog
            .bestiary
            .insert(Id::new(&record["index"].as_str().unwrap().replace('-', "_").add(suffix)), Arc::new(creature));
    }
    unworded.sort();
    unworded.dedup();
    assert!(unworded.is_empty() || !suffix.is_empty(), "wording.ron has no reminder for:\n{}", unworded.join("\n"));
    let attribution = fs::read_to_string(assets.join("bestiary/ATTRIBUTION.txt")).unwrap();
    let header: String = attribution.lines().map(|line| format!("// {line}").trim_end().to_owned() + "\n").collect();
    let text = format!("// Generated: docs/bestiary.md says how. Do not edit.\n//\n{header}{}", to_ron(&catalog));
    fs::write(assets.join(file), text).unwrap();
}

/// The rows of the manual's table: in all, played in full, played with a reminder, only shown.
fn counts() -> Vec<String> {
    let group = |action: &ActionDef| match action.takes {
        Some(Activation::Legendary(_)) => "Legendary actions",
        Some(Activation::Reaction) => "Reactions",
        _ if action.attack.is_some() => "Attacks",
        _ if action.id.as_str() == "multiattack" => "Multiattacks",
        _ if action.any_outcome(|outcome| matches!(outcome, Outcome::Save(_))) => "Actions with a saving throw",
        _ => "Other actions",
    };
    let mut rows = std::collections::BTreeMap::<&str, [usize; 3]>::new();
    for creature in bestiary().values() {
        for action in &creature.actions {
            let reminds = action.any_outcome(|outcome| matches!(outcome, Outcome::Remind(_)));
            rows.entry(group(action)).or_default()
                [if action.is_playable() || action.is_flavour() { usize::from(reminds) } else { 2 }] += 1;
        }
        for known in &creature.traits {
            rows.entry("Traits").or_default()[if known.is_automated() { 0 } else { 2 }] += 1;
        }
        let spells = rows.entry("Spells in stat blocks").or_default();
        for spell in
            creature.knows.iter().chain(creature.innate.keys()).map(|id| &crate::data::load::builtin().actions[id])
        {
            let has_reminder = spell.any_outcome(|outcome| matches!(outcome, Outcome::Remind(_)));
            spells[if spell.is_playable() { usize::from(has_reminder) } else { 2 }] += 1;
        }
        let lacking = creature.notes.lines().filter(|line| line.starts_with("Spells not automated:"));
        spells[2] += lacking.map(|line| line.split(',').count()).sum::<usize>();
    }
    let row = |(name, [full, partly, shown]): (&str, [usize; 3])| {
        format!("| {name} | {} | {full} | {partly} | {shown} |", full + partly + shown)
    };
    rows.into_iter().map(row).collect()
}

#[test]
fn the_manual_gives_the_true_counts() {
    let (manual, rows) = (include_str!("../../../docs/bestiary.md"), counts());
    assert!(rows.iter().all(|row| manual.contains(row)), "docs/bestiary.md should hold:\n{}", rows.join("\n"));
}
