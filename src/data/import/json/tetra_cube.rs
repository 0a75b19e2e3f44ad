//! Tetra-cube's `.monster` files. They hold what was typed in its form, so AC, HP and bonuses are worked out here.

use crate::{
    data::{
        import::{
            block::{Feature, Section, StatBlock},
            record::Record,
            text::{group, pattern},
            wording::{SENSES, SPEEDS, distances, with_average},
        },
        schema::{Ability, Resistance, Size, proficiency_at},
    },
    dice::Dice,
};

pub fn is_creature(record: Record) -> bool {
    record.get("strPoints").is_some()
}

pub fn read(mut block: StatBlock, record: Record) -> Result<StatBlock, String> {
    for ability in Ability::ALL {
        block.scores[*ability as usize] = record.number(&format!("{ability}Points"))?;
    }
    block.read_kind_of(&record.text("size"), &record.text("type"), &record.text("tag"), &record.text("alignment"));
    let is_custom = record.text("cr") == "*";
    let challenge = record.text(if is_custom { "customCr" } else { "cr" });
    block.read_challenge(challenge.split(' ').next().unwrap_or_default());
    let usual = proficiency_at(block.creature.cr.map_or(0, |cr| cr.whole()));
    let proficiency = record.int("customProf").filter(|_| is_custom).unwrap_or(usual);
    read_armor(&mut block, record)?;
    if record.flag("customHP") {
        block.read_hit_points(&record.text("hpText"))?;
    } else {
        let count = record.number::<u16>("hitDice")?.ok_or("it has no hit dice")?;
        let die = match block.creature.size {
            Size::Gargantuan => 20,
            size => 4 + 2 * size as u32,
        };
        let dice: Dice = format!("{count}d{die}").parse().map_err(|error| format!("its hit dice: {error}"))?;
        let dice = dice.plus(i64::from(count) * i64::from(block.modifier(Ability::Con)));
        block.read_hit_points(&with_average(&dice))?;
    }
    let speeds = distances(SPEEDS, "ft.", |kind| record.text(&format!("{}Speed", kind.trim_start_matches("walk"))));
    let hover = if record.flag("hover") { " (hover)" } else { "" };
    block.read_speed(&if record.flag("customSpeed") { record.text("speedDesc") } else { speeds + hover });

    let bonus =
        |block: &StatBlock, name: &str, times: i32| Some(block.modifier(name.parse().ok()?) + times * proficiency);
    for save in record.items("sthrows") {
        let name = save.as_text();
        block.read_saves(&format!("{name} {:+}", bonus(&block, &name, 1).unwrap_or(0)));
    }
    let mut passive = 10 + block.modifier(Ability::Wis);
    let mut skills = Vec::new();
    for skill in record.items("skills") {
        // The note marks expertise.
        let bonus = bonus(&block, &skill.text("stat"), if skill.get("note").is_some() { 2 } else { 1 }).unwrap_or(0);
        passive = if skill.as_text().eq_ignore_ascii_case("perception") { 10 + bonus } else { passive };
        skills.push(format!("{} {bonus:+}", skill.as_text()));
    }
    block.read_skills(&skills.join(", "));
    block.read_senses_with(&distances(SENSES, "ft.", |sense| record.text(sense)), Some(passive));
    let language = |language: Record| match language.text("speaks").as_str() {
        "false" => format!("understands {}", language.as_text()),
        _ => language.as_text(),
    };
    let telepathy = Some(distances(["telepathy"], "ft.", |kind| record.text(kind))).filter(|far| !far.is_empty());
    let languages: Vec<_> = record.items("languages").into_iter().map(language).chain(telepathy).collect();
    block.note("Languages", &languages.join(", "));
    for entry in record.items("damagetypes").into_iter().chain(record.items("specialdamage")) {
        let is = match entry.text("type").as_str() {
            "v" => Resistance::Vulnerable,
            "i" => Resistance::Immune,
            _ => Resistance::Resistant,
        };
        block.damage_lines.push((is, entry.as_text()));
    }
    block.condition_immunities = record.text("conditions");

    block.legendary_intro = record.text("legendariesDescription");
    // The form keeps what was typed under a box that is no longer ticked, and does not show it.
    for (field, section, shown) in [
        ("abilities", Section::Traits, true),
        ("actions", Section::Actions, true),
        ("bonusActions", Section::BonusActions, true),
        ("bonus", Section::BonusActions, true),
        ("reactions", Section::Reactions, true),
        ("legendaries", Section::Legendary, record.flag("isLegendary")),
        ("mythics", Section::Legendary, record.flag("isMythic")),
        ("lairs", Section::Lair, record.flag("isLair")),
    ] {
        for item in record.items(field).into_iter().filter(|_| shown) {
            // Its texts are Markdown.
            let lines =
                crate::data::import::markdown::lines(&fill_tags(&item.text("desc"), &block, record, proficiency));
            let text = lines.into_iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
            let mut feature = Feature::new(section, item.text("name"), text);
            if field == "mythics" {
                feature.is_mythic = true;
            }
            block.features.push(feature);
        }
    }
    for effect in record.items("regionals").into_iter().filter(|_| record.flag("isRegional")) {
        block.note("Regional effect", &effect.text("desc"));
    }
    Ok(block)
}

fn read_armor(block: &mut StatBlock, record: Record) -> Result<(), String> {
    let (name, dex) = (record.text("armorName").to_lowercase(), block.modifier(Ability::Dex));
    let worn = match name.trim_end_matches(" armor") {
        "other" => return block.read_armor(&record.text("otherArmorDesc")),
        "" | "none" | "mage" => 10 + dex,
        "natural" => 10 + dex + record.int("natArmorBonus").unwrap_or(0),
        "padded" | "leather" => 11 + dex,
        "studded" | "studded leather" => 12 + dex,
        "hide" => 12 + dex.min(2),
        "chain shirt" => 13 + dex.min(2),
        "scale mail" | "breastplate" => 14 + dex.min(2),
        "half plate" => 15 + dex.min(2),
        "ring mail" => 14,
        "chain mail" => 16,
        "splint" => 17,
        "plate" => 18,
        _ => return Err(format!("its armor, '{}', is not known", crate::data::import::text::excerpt(&name))),
    };
    let ac = worn + record.int("shieldBonus").unwrap_or(0);
    block.creature.ac = Some(ac);
    match name.as_str() {
        "none" => {}
        "mage armor" => block.note("Armor", &format!("{} with mage armor", ac + 3)),
        name => block.note("Armor", name),
    }
    Ok(())
}

/// `[MON]`, `[STR]`, `[STR ATK]`, `[CON SAVE]`, `[DEX 2D6]` and `[3D6]`, each with a bonus if it likes: `[STR ATK + 1]`.
fn fill_tags(text: &str, block: &StatBlock, record: Record, proficiency: i32) -> String {
    let tag =
        pattern!(r"(?i)\[ *(?:(mons?)|(str|dex|con|int|wis|cha)? *(atk|save|[0-9]*d[0-9]+)? *([+-] ?[0-9]{1,4})?) *\]");
    let fill = |found: &regex::Captures| {
        let [name, ability, kind] = [1, 2, 3].map(|index| group(found, index).to_lowercase());
        let extra: i32 = group(found, 4).replace(' ', "").parse().unwrap_or(0);
        let bonus = ability.parse().map_or(0, |ability| block.modifier(ability)) + extra;
        match (name.as_str(), kind.as_str()) {
            ("mon", _) => record.first_text(&["shortName", "name"]),
            ("mons", _) => record.first_text(&["pluralName", "name"]),
            (_, "" | "atk" | "save") if ability.is_empty() => found[0].to_owned(),
            (_, "") => format!("{bonus:+}"),
            (_, "atk") => format!("{:+}", bonus + proficiency),
            (_, "save") => (8 + bonus + proficiency).to_string(),
            (_, dice) => dice.parse().map_or(found[0].to_owned(), |dice: Dice| with_average(&dice.plus(bonus.into()))),
        }
    };
    tag.replace_all(text, fill).replace("\n>", "\n")
}
