//! The 5e-bits database and dnd5eapi.co, for 2014 and 2024.

use crate::data::import::block::{Feature, StatBlock};
use crate::data::import::record::{Record, read_snake_case};

pub fn read(mut block: StatBlock, record: Record) -> Result<StatBlock, String> {
    read_snake_case(&mut block, record, complete)?;
    read_armor(&mut block, record)?;
    block.initiative = record.number("initiative")?;
    let mut skills = Vec::new();
    for entry in record.items("proficiencies") {
        let name = entry.get("proficiency").unwrap_or(entry).as_text().to_lowercase().replace('-', " ");
        let bonus: i32 = entry.number("value")?.unwrap_or_default();
        match name.strip_prefix("saving throw") {
            Some(ability) => block.read_saves(&format!("{ability} {bonus:+}")),
            None => skills.push(format!("{} {bonus:+}", name.trim_start_matches("skill").trim_matches([':', ' ']))),
        }
    }
    block.read_skills(&skills.join(", "));
    Ok(block)
}

/// The first AC counts, unless a later one adds the armor or shield that it carries.
fn read_armor(block: &mut StatBlock, record: Record) -> Result<(), String> {
    let entries = record.items("armor_class");
    let worn = entries.iter().position(|entry| entry.text("type") == "armor").unwrap_or(0);
    for (index, entry) in entries.into_iter().enumerate() {
        let ac = entry.as_number("armor_class")?;
        if index == worn {
            block.creature.ac = ac;
        } else if let Some(ac) = ac {
            let when = ["spell", "condition", "desc", "type"].into_iter().find_map(|field| entry.get(field));
            let other = format!("{ac} ({})", when.map(Record::as_text).unwrap_or_default().to_lowercase());
            block.other_armor(&other);
        }
    }
    Ok(())
}

fn complete(item: Record, feature: &mut Feature) {
    if let Some(limit) = item.get("usage").and_then(limit) {
        feature.title = format!("{} ({limit})", feature.title.trim_end_matches('.'));
    }
    feature.fallback = item.get("spellcasting").map_or_else(|| numbers(item), spell_list);
}

fn limit(usage: Record) -> Option<String> {
    match usage.text("type").as_str() {
        "per day" => Some(format!("{}/Day", usage.text("times"))),
        "recharge on roll" => Some(format!("Recharge {}", usage.text("min_value"))),
        "recharge after rest" => {
            Some(format!("Recharges after a {} rest", usage.text("rest_types").replace(",", " or")))
        }
        "" | "at will" => None,
        other => Some(other.to_owned()),
    }
}

/// The 2024 text stops before its list of spells.
fn spell_list(casting: Record) -> String {
    let line = |spell: Record| {
        let usage = spell.get("usage").and_then(limit);
        format!("{}: {}", usage.as_deref().unwrap_or("At will"), spell.as_text())
    };
    casting.items("spells").into_iter().map(line).collect::<Vec<_>>().join("\n")
}

/// An attack's first damage only: later parts may need a save, or not be dealt on the hit.
fn numbers(item: Record) -> String {
    let Some(first) = item.items("damage").into_iter().find(|part| part.get("damage_dice").is_some()) else {
        return String::new();
    };
    let damage = format!("{} {} damage", first.text("damage_dice"), first.text("damage_type"));
    match item.get("attack_bonus") {
        Some(bonus) => format!("Attack: {} to hit. Hit: {damage}.", bonus.as_text()),
        None => String::new(),
    }
}
