//! Improved Initiative: stat blocks, persistent characters, and a user's full export.

use serde_json::Value;

use super::record::{Record, read_features};
use crate::data::{
    import::{
        Imported,
        block::{Feature, Section, StatBlock},
        text::{number_in, pattern},
    },
    schema::{Ability, Kind, Resistance},
};

/// Reads an object keyed `Creatures.ID`, `PersistentCharacters.ID` and so on. False if it is something else.
pub fn read_export(whole: &Value, imported: &mut Imported) -> bool {
    let (mut recognised, mut encounters) = (false, 0);
    for (key, value) in whole.as_object().into_iter().flatten() {
        match key.trim_start_matches("ImprovedInitiative.").split_once('.') {
            Some(("Creatures" | "PersistentCharacters" | "PlayerCharacters", _)) => {
                // A copy of the browser's storage holds each record as a string.
                let inner = value.as_str().and_then(|text| serde_json::from_str(text).ok());
                super::add(inner.as_ref().unwrap_or(value), imported, || key.clone());
                recognised = true;
            }
            Some(("SavedEncounters", _)) => encounters += 1,
            _ => {}
        }
    }
    if encounters > 0 {
        imported.warnings.push(format!("saved encounters are not imported ({encounters} in this file)"));
    }
    recognised || encounters > 0
}

/// `outer` is the persistent character that holds `record`, or else `record` itself.
pub fn read(mut block: StatBlock, outer: Record, record: Record) -> Result<StatBlock, String> {
    block.creature.max_hp = record.number("HP")?;
    block.creature.ac = record.number("AC")?;
    block.current_hp = outer.number("CurrentHP")?;
    block.read_hit_dice(&record.get("HP").map(|hp| hp.text("Notes")).unwrap_or_default());
    block.note("Armor", record.get("AC").map(|ac| ac.text("Notes")).unwrap_or_default().trim_matches(['(', ')']));
    for (score, ability) in block.scores.iter_mut().zip(Ability::ALL) {
        *score = record.get("Abilities").map_or(Ok(None), |scores| scores.number(ability.word()))?;
    }
    let dexterity = Ability::modifier(block.scores[Ability::Dex as usize].unwrap_or(10).clamp(0, 100));
    block.initiative = record.number("InitiativeModifier")?.map(|extra: i32| extra.saturating_add(dexterity));
    if record.text("InitiativeAdvantage") == "true" {
        block.not_understood("Initiative", "advantage");
    }

    let challenge = record.text("Challenge");
    if matches!(record.text("Player").as_str(), "" | "false") {
        block.read_challenge(&challenge);
    } else {
        block.creature.kind = Kind::Player;
        block.creature.level = number_in(&challenge, pattern!("^([0-9]{1,2})$"));
        if block.creature.level.is_none() && !challenge.is_empty() {
            block.not_understood("Level", &challenge);
        }
    }
    block.read_kind(&record.text("Type"));
    block.read_speed(&record.text("Speed"));
    let bonuses = |field| -> Result<String, String> {
        let bonus = |entry: Record| Ok(format!("{} {:+}", entry.as_text(), entry.number("Modifier")?.unwrap_or(0)));
        Ok(record.items(field).into_iter().map(bonus).collect::<Result<Vec<_>, String>>()?.join(", "))
    };
    block.read_saves(&bonuses("Saves")?);
    block.note("Skills", &bonuses("Skills")?);
    for (field, is) in [
        ("DamageVulnerabilities", Resistance::Vulnerable),
        ("DamageResistances", Resistance::Resistant),
        ("DamageImmunities", Resistance::Immune),
    ] {
        // The phrases were split at their commas, so they are read as one line.
        block.damage_lines.push((is, record.text(field)));
    }
    for condition in pattern!("<condition>|exhaustion").find_iter(&record.text("DamageImmunities").to_lowercase()) {
        block.warnings.push(format!("'{}' is no damage type, and is read as a condition", condition.as_str()));
    }
    block.condition_immunities = record.text("ConditionImmunities");
    block.note("Senses", &record.text("Senses"));
    block.note("Languages", &record.text("Languages"));
    block.note("", &record.text("Description"));
    block.note("", &outer.text("Notes"));
    for (field, section) in [
        ("Traits", Section::Traits),
        ("Actions", Section::Actions),
        ("BonusActions", Section::BonusActions),
        ("Reactions", Section::Reactions),
        ("LegendaryActions", Section::Legendary),
        ("MythicActions", Section::Legendary),
    ] {
        record.get(field).into_iter().for_each(|list| read_features(&mut block, section, list, complete));
    }
    Ok(block)
}

fn complete(item: Record, feature: &mut Feature) {
    let usage = item.text("Usage");
    if !usage.is_empty() {
        feature.title = format!("{} ({})", feature.title, usage.trim_matches(['(', ')']));
    }
}
