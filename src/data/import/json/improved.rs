//! Improved Initiative: stat blocks, persistent characters, saved encounters, and a user's full export.

use std::borrow::Cow;

use serde_json::Value;

use crate::data::{
    import::{
        block::{Feature, Section, StatBlock},
        encounter::{Encounter, Member},
        found::Imported,
        limits,
        record::{Record, read_features},
        text::{excerpt, number_in, one_line, pattern},
    },
    schema::{Ability, Kind, Resistance},
};

/// The fields that are read, or that mean nothing to a fight.
pub const FIELDS: &str = "Id Name Path Source Version LastUpdateMs ImageURL Type HP AC Speed Abilities Challenge Player \
    InitiativeModifier InitiativeAdvantage InitiativeSpecialRoll DamageVulnerabilities DamageResistances \
    DamageImmunities ConditionImmunities Saves Skills Senses Languages Description Notes CurrentHP Traits Actions \
    BonusActions Reactions LegendaryActions MythicActions";

/// The records of an object keyed `Creatures.ID`, `SavedEncounters.ID` and so on. `None` if it is something else.
pub fn export(whole: &Value) -> Option<Vec<(String, Cow<'_, Value>)>> {
    let is_record = |key: &str| {
        let shelf = key.trim_start_matches("ImprovedInitiative.").split_once('.').map(|(shelf, _)| shelf);
        matches!(shelf, Some("Creatures" | "PersistentCharacters" | "PlayerCharacters" | "SavedEncounters"))
    };
    let records = whole.as_object()?.iter().filter(|(key, _)| is_record(key)).map(|(key, value)| {
        // A copy of the browser's storage holds each record as a string.
        let inner = value.as_str().and_then(|text| serde_json::from_str(text).ok());
        (key.clone(), inner.map_or(Cow::Borrowed(value), Cow::Owned))
    });
    Some(records.collect::<Vec<_>>()).filter(|records| !records.is_empty())
}

pub fn is_encounter(record: Record) -> bool {
    record.is_list("Combatants")
}

pub fn read_encounter(record: Record, imported: &mut Imported, place: String) {
    let name =
        Some(one_line(&record.text("Name"))).filter(|name| !name.is_empty()).unwrap_or_else(|| "Encounter".into());
    let combatants = record.items("Combatants");
    let mut warnings = Vec::new();
    if record.get("ActiveCombatantId").is_some() {
        warnings.push("it was under way, and starts again with initiative to roll".into());
    }
    let member = |(number, combatant): (usize, &Record)| {
        member(*combatant, &mut warnings).map_err(|reason| {
            let name = excerpt(&combatant.unwrapped().text("Name"));
            format!("its combatant {number}, '{name}', cannot be read: {reason}")
        })
    };
    let members = limits::records(combatants.len())
        .and_then(|()| (1..).zip(&combatants).map(member).collect::<Result<Vec<_>, _>>());
    match members {
        Ok(members) if members.is_empty() => {
            imported.warnings.push(format!("the encounter '{}' is empty, and was left out", excerpt(&name)))
        }
        Ok(members) => imported.encounters.push(Encounter::of(&name, members, warnings)),
        Err(reason) => imported.fail(&name, || place, reason),
    }
}

fn member(combatant: Record, warnings: &mut Vec<String>) -> Result<Member, String> {
    let record = combatant.unwrapped();
    let mut block = record.name_unread(read(StatBlock::named(&record.text("Name")), record, record)?, FIELDS);
    // Older files keep rolled hit points beside the stat block.
    block.creature.max_hp = combatant.number("MaxHP")?.filter(|hp| *hp > 0).or(block.creature.max_hp);
    let entry = block.build()?;
    let max_hp = entry.creature.max_hp.unwrap_or(1);
    let hp = combatant.number::<i64>("CurrentHP")?.filter(|hp| *hp < max_hp).map(|hp| hp.max(0));
    let alias = Some(one_line(&combatant.text("Alias"))).filter(|alias| !alias.is_empty());
    let tags: Vec<_> =
        combatant.items("Tags").into_iter().map(|tag| tag.get("Text").unwrap_or(tag).as_text()).collect();
    if !tags.is_empty() {
        let name = alias.as_ref().unwrap_or(&entry.creature.name);
        warnings.push(format!("{}: its tags are left out: {}", excerpt(name), excerpt(&tags.join(", "))));
    }
    let fields = [
        ("name", alias),
        ("hp", hp.map(|hp| hp.to_string())),
        ("temp_hp", combatant.int("TemporaryHP").filter(|hp| *hp > 0).map(|hp| hp.to_string())),
        // Its players see nothing at all of a hidden combatant.
        ("unseen", combatant.flag("Hidden").then(|| "true".into())),
    ];
    Ok(Member { entry, fields: fields.into_iter().filter_map(|(path, value)| Some((path, value?))).collect() })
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
    let dexterity = block.modifier(Ability::Dex);
    block.initiative = record.number("InitiativeModifier")?.map(|extra: i32| extra.saturating_add(dexterity));
    let special = Some(record.text("InitiativeSpecialRoll")).filter(|roll| !roll.is_empty());
    block.read_initiative_roll(special.as_deref().unwrap_or(if record.flag("InitiativeAdvantage") {
        "advantage"
    } else {
        ""
    }));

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
    block.read_skills(&bonuses("Skills")?);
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
    block.read_senses(&record.text("Senses"));
    block.note("Languages", &record.text("Languages"));
    block.note("", &record.text("Description"));
    block.note("", &outer.text("Notes"));
    for (field, section) in [
        ("Traits", Section::Traits),
        ("Actions", Section::Actions),
        ("BonusActions", Section::BonusActions),
        ("Reactions", Section::Reactions),
        ("LegendaryActions", Section::Legendary),
    ] {
        record.get(field).into_iter().for_each(|list| read_features(&mut block, section, list, complete));
    }
    if let Some(list) = record.get("MythicActions") {
        read_features(&mut block, Section::Legendary, list, |item, feature| {
            complete(item, feature);
            feature.is_mythic = true;
        });
    }
    Ok(block)
}

fn complete(item: Record, feature: &mut Feature) {
    let usage = item.text("Usage");
    if !usage.is_empty() {
        feature.title = format!("{} ({})", feature.title, usage.trim_matches(['(', ')']));
    }
}
