//! Open5e v2, as its API serves it and as its database keeps it.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::data::{
    import::{
        block::{Feature, Section, StatBlock},
        record::Record,
        wording::{SENSES, SKILLS, SPEEDS, distances},
    },
    schema::{Ability, Resistance},
};

pub fn is_creature(record: Record) -> bool {
    record.get("ability_scores").or_else(|| record.get("ability_score_strength")).is_some()
}

/// The database keeps actions and traits in rows of their own. This moves them into their creatures.
pub fn join_rows(rows: &mut Vec<Value>) {
    let mut children: BTreeMap<String, Vec<(&str, Value)>> = BTreeMap::new();
    rows.retain_mut(|row| {
        let list = match Record(row).text("model").as_str() {
            "api_v2.creatureaction" => "actions",
            "api_v2.creaturetrait" => "traits",
            other => return other == "api_v2.creature" || !other.starts_with("api_v2."),
        };
        let parent = Record(row).unwrapped().text("parent");
        children.entry(parent).or_default().push((list, row["fields"].take()));
        false
    });
    for row in rows {
        let own = children.remove(&Record(row).text("pk")).unwrap_or_default();
        let Some(fields) = row.get_mut("fields").and_then(Value::as_object_mut) else { continue };
        for (list, child) in own {
            if let Value::Array(items) = fields.entry(list).or_insert(Value::Array(Vec::new())) {
                items.push(child);
            }
        }
    }
}

pub fn read(mut block: StatBlock, record: Record) -> Result<StatBlock, String> {
    // The API has `ability_scores.strength` where the database has `ability_score_strength`.
    let part = |table: &str, prefix: &str, key: &str| {
        record.get(table).and_then(|table| table.get(key)).or_else(|| record.get(&format!("{prefix}{key}")))
    };
    (block.creature.max_hp, block.creature.ac) = (record.number("hit_points")?, record.number("armor_class")?);
    block.note("Armor", &record.text("armor_detail"));
    block.read_hit_dice(&record.text("hit_dice"));
    for (ability, name) in Ability::ALL.iter().zip(Ability::IN_FULL) {
        let number = |table, prefix| part(table, prefix, name).map_or(Ok(None), |value| value.as_number::<i32>(name));
        block.scores[*ability as usize] = number("ability_scores", "ability_score_")?;
        block.saves.extend(number("saving_throws", "saving_throw_")?.map(|bonus| (*ability, bonus)));
    }
    // The 2014 documents have no such number, and some give 0 for it.
    block.initiative = record.number("initiative_bonus")?.filter(|bonus| *bonus != 0);
    block.read_kind_of(&record.text("size"), &record.text("type"), "", &record.text("alignment"));
    block.read_challenge(&record.first_text(&[
        "challenge_rating_text",
        "challenge_rating",
        "challenge_rating_decimal",
    ]));
    let text = |table, prefix, key: &str| part(table, prefix, key).map(Record::as_text).unwrap_or_default();
    let unit = if text("speed", "", "unit").starts_with('m') { "m" } else { "ft." };
    let hover = if text("speed", "", "hover") == "true" { " (hover)" } else { "" };
    block.read_speed(&(distances(SPEEDS, unit, |kind| text("speed", "", kind)) + hover));
    let skill =
        |(name, _): &(&str, _)| Some(format!("{name} {}", part("skill_bonuses", "skill_bonus_", name)?.as_text()));
    block.read_skills(&SKILLS.iter().filter_map(skill).collect::<Vec<_>>().join(", "));
    let senses = distances(SENSES, "ft.", |sense| record.text(&format!("{sense}_range")));
    block.read_senses_with(&senses, record.int("passive_perception"));
    let spoken = record.at("languages.as_string").or_else(|| record.get("languages_desc"));
    block.note("Languages", &spoken.map(Record::as_text).unwrap_or_default());

    let defences = record.get("resistances_and_immunities").unwrap_or(record);
    // The line as printed keeps `from nonmagical attacks`, which the list loses.
    let line = |field: &str| defences.first_text(&[&format!("{field}_display"), field]);
    for (field, flag, is) in [
        ("damage_vulnerabilities", "", Resistance::Vulnerable),
        ("damage_resistances", "nonmagical_attack_resistance", Resistance::Resistant),
        ("damage_immunities", "nonmagical_attack_immunity", Resistance::Immune),
    ] {
        let line = line(field);
        let limit = if record.flag(flag) && !line.contains("magic") { " from nonmagical attacks" } else { "" };
        block.damage_lines.push((is, line + limit));
    }
    block.condition_immunities = line("condition_immunities");

    let feature = |section, item: Record| Feature::new(section, item.text("name"), item.text("desc"));
    block.features.extend(record.items("traits").into_iter().map(|item| feature(Section::Traits, item)));
    let mut actions = record.items("actions");
    actions.sort_by_key(|action| action.int("order_in_statblock").or(action.int("order")));
    if actions.is_empty() && record.get("ability_scores").is_none() {
        block.warnings.push("it has no actions: import CreatureAction.json and CreatureTrait.json with it".into());
    }
    for action in actions {
        let section = match action.text("action_type").as_str() {
            "BONUS_ACTION" => Section::BonusActions,
            "REACTION" => Section::Reactions,
            "LEGENDARY_ACTION" => Section::Legendary,
            "LAIR_ACTION" => Section::Lair,
            _ => Section::Actions,
        };
        let mut feature = feature(section, action);
        let count = action.at("usage_limits.param").or_else(|| action.get("uses_param")).map(Record::as_text);
        let count = count.unwrap_or_else(|| "1".into());
        match action.at("usage_limits.type").or_else(|| action.get("uses_type")).map(Record::as_text).as_deref() {
            Some("RECHARGE_ON_ROLL" | "RECHARGE") => feature.limit(&format!("Recharge {count}")),
            Some("PER_DAY") => feature.limit(&format!("{count}/Day")),
            Some("RECHARGE_AFTER_REST") => feature.limit("Recharges after a Short or Long Rest"),
            Some(other) => block.not_understood(&format!("Limit of {}", feature.title), other),
            None => {}
        }
        let cost = action.int("legendary_action_cost").or(action.int("legendary_cost"));
        if let Some(cost) = cost.filter(|cost| *cost > 1 && section == Section::Legendary) {
            feature.limit(&format!("Costs {cost} Actions"));
        }
        feature.limit(&action.first_text(&["limited_to_form", "form_condition"]));
        block.features.push(feature);
    }
    Ok(block)
}
