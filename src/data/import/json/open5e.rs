//! Open5e v1, as its database keeps it and as its API serves it.

use crate::data::import::record::{Record, read_snake_case};
use crate::data::{
    import::block::{Feature, StatBlock},
    schema::Ability,
};

/// The fields that are read, or that mean nothing to a fight.
pub const FIELDS: &str = "name slug desc size type subtype group alignment armor_class armor_desc hit_points hit_dice speed \
    strength dexterity constitution intelligence wisdom charisma strength_save dexterity_save constitution_save \
    intelligence_save wisdom_save charisma_save perception skills damage_vulnerabilities damage_resistances \
    damage_immunities condition_immunities senses languages challenge_rating cr actions bonus_actions reactions \
    legendary_desc legendary_actions lair_actions special_abilities spells spell_list page_no environments img_main \
    route created_at document document_slug document_title document_license_url document_url v2_converted_path";

pub fn read(mut block: StatBlock, record: Record) -> Result<StatBlock, String> {
    read_snake_case(&mut block, record, complete)?;
    block.creature.ac = record.number("armor_class")?;
    block.note("Armor", &record.text("armor_desc"));
    for (ability, name) in Ability::ALL.iter().zip(Ability::IN_FULL) {
        block.saves.extend(record.number(&format!("{name}_save"))?.map(|bonus: i32| (*ability, bonus)));
    }
    let skills = record.embedded("skills", &mut block);
    block.read_skills(&Record(&skills).as_text());
    Ok(block)
}

/// These numbers are often wrong, so they serve only where the prose states no attack at all.
fn complete(item: Record, feature: &mut Feature) {
    let number = |field| item.number::<i32>(field).ok().flatten().unwrap_or(0);
    let (bonus, dice) = (number("attack_bonus"), item.text("damage_dice"));
    if bonus != 0 && !dice.is_empty() {
        feature.fallback = format!("Attack: {bonus:+} to hit. Hit: {dice}{:+} damage.", number("damage_bonus"));
    }
}
