//! Obsidian's Fantasy Statblocks: YAML in a `statblock` code block, or in a note's front matter.

use serde_json::Value;

use super::{
    block::{Feature, Section, StatBlock},
    found::Imported,
    record::{Record, read_features},
    text::{excerpt, group, pattern},
};
use crate::data::schema::Resistance;

/// `None` if the text holds no such YAML.
pub fn read(text: &str) -> Option<Result<Imported, String>> {
    let fenced = pattern!(r"(?ms)^[ >]*(?:```+|~~~+) ?statblock[^\n]*\n(.*?)(?:^[ >]*(?:```|~~~)|\z)");
    let mut sources: Vec<&str> = fenced.captures_iter(text).map(|found| group(&found, 1)).collect();
    // A block that only names a creature shows the one in the front matter.
    let front = pattern!(r"(?s)\A\s*---\n(.*?)\n---").captures(text).map_or(text, |found| group(&found, 1));
    let has = |field: &regex::Regex| field.is_match(front);
    if has(pattern!("(?m)^stats:")) && has(pattern!("(?m)^(?:hp|ac):")) && (sources.is_empty() || front != text) {
        sources.retain(|source| pattern!("(?m)^[ >]*hp:").is_match(source));
        sources.insert(0, front);
    }
    if let Err(cause) = super::limits::records(sources.len()) {
        return Some(Err(cause));
    }
    let mut imported = Imported::default();
    for (number, source) in (1..).zip(&sources) {
        let source =
            if source.starts_with('>') { pattern!("(?m)^> ?").replace_all(source, "") } else { (*source).into() };
        let value = yaml(&source);
        let named = pattern!(r#"(?m)^"?name"?: *"?([^"\n]*)"#).captures(&source);
        let name = value.as_ref().map_or_else(
            |_| named.map(|found| group(&found, 1).to_owned()).unwrap_or_default(),
            |value| unlinked(&Record(value).text("name")),
        );
        let block = value.and_then(|value| read_block(StatBlock::named(&name), Record(&unlink_all(value))));
        imported.add(&name, || format!("stat block {number}"), block);
    }
    (!sources.is_empty()).then_some(Ok(imported))
}

fn yaml(source: &str) -> Result<Value, String> {
    // The plugin takes the links out before it reads, since YAML would see lists in them.
    let source = pattern!(r"(?m)^(image|token): .*$").replace_all(source, "");
    serde_saphyr::from_str(&unlinked(&source))
        .map_err(|error| format!("bad YAML: {}", excerpt(&error.without_snippet().to_string())))
}

fn unlinked(text: &str) -> String {
    pattern!(r"\[\[(?:[^\[\]|]*\|)?([^\[\],]*)\]\]").replace_all(text, "$1").into_owned()
}

fn unlink_all(value: Value) -> Value {
    match value {
        Value::String(text) => pattern!(r"\[([^\[\]]+)\]\([^()]*\)").replace_all(&text, "$1").into_owned().into(),
        Value::Array(items) => items.into_iter().map(unlink_all).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, unlink_all(value))).collect(),
        other => other,
    }
}

/// The plugin's bestiary also keeps these fields as JSON.
pub fn is_block(record: Record) -> bool {
    record.items("stats").len() == 6 && record.get("hp").is_some()
}

pub fn read_block(mut block: StatBlock, record: Record) -> Result<StatBlock, String> {
    if let Some(other) = ["monster", "creature", "extends"].iter().find_map(|field| record.get(field)) {
        let other = excerpt(&other.as_text());
        if record.get("hp").is_none() {
            return Err(format!("it only refers to '{other}', which is elsewhere in the vault"));
        }
        block.warnings.push(format!("what it takes from '{other}', elsewhere in the vault, is left out"));
    }
    (block.creature.max_hp, block.creature.ac) = (record.number("hp")?, record.number("ac")?);
    block.note("Armor", &record.text("ac_class"));
    block.read_hit_dice(&record.text("hit_dice"));
    match &record.items("stats")[..] {
        [] => {}
        stats if stats.len() == 6 => {
            for (score, stat) in block.scores.iter_mut().zip(stats) {
                *score = stat.as_number("stats")?;
            }
        }
        stats => return Err(format!("its stats are {} numbers, not six", stats.len())),
    }
    block.complete_hit_dice();
    block.read_kind_of(&record.text("size"), &record.text("type"), &record.text("subtype"), &record.text("alignment"));
    block.read_speed(&record.text("speed"));
    block.read_challenge(&record.text("cr"));
    block.initiative = record.number("modifier")?;
    block.read_saves(&bonuses(record, "saves"));
    block.read_skills(&bonuses(record, "skillsaves"));
    block.read_senses(&record.text("senses"));
    block.note("Languages", &record.text("languages"));
    for (field, is) in [
        ("damage_vulnerabilities", Resistance::Vulnerable),
        ("damage_resistances", Resistance::Resistant),
        ("damage_immunities", Resistance::Immune),
    ] {
        block.damage_lines.push((is, record.text(field)));
    }
    block.condition_immunities = record.text("condition_immunities");
    block.legendary_intro = record.text("legendary_description");
    for (field, section) in [
        ("traits", Section::Traits),
        ("actions", Section::Actions),
        ("bonus_actions", Section::BonusActions),
        ("reactions", Section::Reactions),
        ("legendary_actions", Section::Legendary),
        ("lair_actions", Section::Lair),
    ] {
        record.get(field).into_iter().for_each(|list| read_features(&mut block, section, list, |_, _| {}));
    }
    record.get("mythic_actions").into_iter().for_each(|list| {
        read_features(&mut block, Section::Legendary, list, |_, feature| feature.is_mythic = true);
    });
    record.items("regional_effects").iter().for_each(|effect| block.note("Regional effect", &effect.text("desc")));
    let line = |line: Record| match line.0.as_object().and_then(|fields| fields.iter().next()) {
        Some((label, spells)) => format!("{label}: {}", Record(spells).as_text()),
        None => line.as_text(),
    };
    let spells: Vec<_> = record.items("spells").into_iter().map(line).collect();
    if !spells.is_empty() {
        block.features.push(Feature::new(Section::Traits, "Spellcasting", spells.join("\n")));
    }
    Ok(block)
}

/// `- dexterity: 9`, or `- name: Dexterity` with `desc: "+9"`, as `dexterity +9`.
fn bonuses(record: Record, field: &str) -> String {
    let entry = |entry: Record| match entry.get("desc") {
        Some(bonus) => format!("{} {}", entry.text("name"), bonus.as_text()),
        None => entry.as_text(),
    };
    record.items(field).into_iter().map(entry).collect::<Vec<_>>().join(", ")
}
