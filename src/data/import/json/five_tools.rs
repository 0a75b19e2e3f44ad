//! The bestiary files of 5etools, and homebrew in their schema.

use serde_json::Value;

use crate::data::{
    import::{
        block::{Feature, Section, StatBlock, size_of_letter},
        record::Record,
        text::{excerpt, group, pattern},
        wording::{SPEEDS, SpellList, ability_name, distances, ordinal},
    },
    schema::{Ability, Resistance, proficiency_at},
};

pub fn is_creature(record: Record) -> bool {
    let has_its_hp = record.at("hp.average").or_else(|| record.at("hp.special")).is_some();
    has_its_hp || record.0.get("_copy").is_some() || (record.is_list("ac") && record.get("str").is_some())
}

pub fn read(mut block: StatBlock, record: Record) -> Result<StatBlock, String> {
    if let Some(original) = record.0.get("_copy").map(Record) {
        let original = excerpt(&original.as_text());
        return Err(format!("it is written as changes to '{original}'; download it from its page, which applies them"));
    }
    block.read_hit_points(&record.get("hp").map(|hp| hp.first_text(&["average", "special"])).unwrap_or_default())?;
    block.read_hit_dice(&record.text_at("hp.formula"));
    for (index, armor) in record.items("ac").into_iter().enumerate() {
        let value = if armor.0.is_object() { armor.first_text(&["ac", "special"]) } else { armor.as_text() };
        let detail = untag(&armor.first_text(&["from", "condition"]));
        if index == 0 {
            block.read_armor(&format!("{value} ({detail})"))?;
        } else {
            block.other_armor(&format!("{value} ({detail})"));
        }
    }
    for ability in Ability::ALL {
        block.scores[*ability as usize] = record.number(ability.word())?;
    }
    let size = record.items("size").first().map(|size| size.as_text()).unwrap_or_default();
    let kind = record.at("type.type.choose").or_else(|| record.at("type.type")).or_else(|| record.get("type"));
    let tag = |tag: Record| tag.get("tag").unwrap_or(tag).as_text();
    let tags: Vec<_> = record.get("type").iter().flat_map(|kind| kind.items("tags")).map(tag).collect();
    let alignment: Vec<_> = record.items("alignment").into_iter().map(alignment).collect();
    let kind = kind.map(Record::as_text).unwrap_or_default();
    block.read_kind_of(size_of_letter(&size), &kind, &tags.join(", "), alignment.join(" ").trim());
    block.read_challenge(
        &record
            .at("cr.cr")
            .or_else(|| record.get("cr"))
            .map(Record::as_text)
            .unwrap_or_default()
            .replace("Unknown", ""),
    );
    read_initiative(&mut block, record);
    let speed = |kind: &str| {
        let speed = record
            .get("speed")
            .and_then(|all| if all.0.is_object() { all.get(kind) } else { (kind == "walk").then_some(all) });
        // `true` stands for its walking speed.
        let speed = speed.and_then(|speed| if speed.0.is_boolean() { record.at("speed.walk") } else { Some(speed) });
        speed.map(|speed| speed.get("number").unwrap_or(speed).as_text()).unwrap_or_default()
    };
    let hover = if record.text_at("speed.canHover") == "true" { " (hover)" } else { "" };
    block.read_speed(&(distances(SPEEDS, "ft.", speed) + hover));
    block.read_saves(&record.text("save"));
    block.read_skills(&record.text("skill"));
    block.read_senses_with(&untag(&record.text("senses")), record.int("passive"));
    block.note("Languages", &untag(&record.text("languages")));
    for (field, is) in
        [("vulnerable", Resistance::Vulnerable), ("resist", Resistance::Resistant), ("immune", Resistance::Immune)]
    {
        block.damage_lines.push((is, defences(record, field)));
    }
    block.condition_immunities = defences(record, "conditionImmune");

    let count = record.int("legendaryActions").map(|count| format!("It can take {count}."));
    block.legendary_intro = count.unwrap_or_else(|| entries(record.items("legendaryHeader")));
    for (field, section) in [
        ("trait", Section::Traits),
        ("action", Section::Actions),
        ("bonus", Section::BonusActions),
        ("reaction", Section::Reactions),
        ("legendary", Section::Legendary),
        ("mythic", Section::Legendary),
    ] {
        for item in record.items(field) {
            let mut feature = Feature::new(section, untag(&item.text("name")), entries(item.items("entries")));
            if field == "mythic" {
                feature.is_mythic = true;
            }
            block.features.push(feature);
        }
    }
    record.items("spellcasting").into_iter().for_each(|casting| read_casting(&mut block, casting));
    if let Some(lair) = record.get("legendaryGroup") {
        block
            .warnings
            .push(format!("its lair, '{}', is kept in another file, and is left out", excerpt(&lair.as_text())));
    }
    for field in ["variant", "_versions"].into_iter().filter(|field| record.0.get(field).is_some()) {
        block.warnings.push(format!("its variants are left out: {}", excerpt(&record.text(field))));
    }
    Ok(block)
}

fn read_initiative(block: &mut StatBlock, record: Record) {
    let proficiency = proficiency_at(block.creature.cr.map_or(0, |cr| cr.whole()));
    let Some(initiative) = record.get("initiative") else { return };
    let trained = initiative.int("proficiency").map(|times| block.modifier(Ability::Dex) + times * proficiency);
    block.initiative = record.int("initiative").or(initiative.int("initiative")).or(trained);
    block.read_initiative_roll(&initiative.text("advantageMode"));
}

fn alignment(part: Record) -> &'static str {
    match part.as_text().as_str() {
        "L" => "lawful",
        "N" => "neutral",
        "C" => "chaotic",
        "G" => "good",
        "E" => "evil",
        "U" => "unaligned",
        "A" => "any alignment",
        _ => "",
    }
}

/// `["cold", {"resist": ["piercing"], "note": "from nonmagical attacks"}]` as a stat block's line.
fn defences(record: Record, field: &str) -> String {
    let phrase = |item: Record| match item.get(field) {
        Some(_) => {
            format!("{} {} {}", item.text("preNote"), defences(item, field).replace(';', ","), item.text("note"))
        }
        None => item.get("special").unwrap_or(item).as_text(),
    };
    untag(&record.items(field).into_iter().map(phrase).collect::<Vec<_>>().join("; "))
}

fn read_casting(block: &mut StatBlock, casting: Record) {
    let mut list = SpellList::default();
    let name = |spell: Record| untag(&spell.get("entry").unwrap_or(spell).as_text());
    casting.items("will").into_iter().for_each(|spell| list.add_innate(&name(spell), 0));
    for field in ["daily", "rest", "restLong", "weekly", "monthly", "yearly", "charges", "recharge", "legendary"] {
        for (uses, spells) in casting.entries(field) {
            let daily =
                uses.trim_end_matches('e').parse().ok().filter(|_| matches!(field, "daily" | "restLong" | "rest"));
            if daily.is_none() {
                block
                    .warnings
                    .push(format!("spells limited by '{field}' are cast once a day: {}", untag(&spells.as_text())));
            }
            spells.as_items().into_iter().for_each(|spell| list.add_innate(&name(spell), daily.unwrap_or(1)));
        }
    }
    for (level, spells) in casting.entries("spells") {
        let Some(level) = level.parse::<u32>().ok().filter(|level| *level <= 9) else { continue };
        spells.items("spells").into_iter().for_each(|spell| list.add(&name(spell), Some(level)));
        if level > 0 {
            list.slots.resize(list.slots.len().max(level as usize), 0);
            list.slots[level as usize - 1] = spells.int("slots").unwrap_or(0).unsigned_abs();
        }
    }
    let title = untag(&casting.text("name"));
    let title = if title.to_lowercase().contains("spellcasting") { title } else { format!("Spellcasting: {title}") };
    let text = format!("{}\n{}", entries(casting.items("headerEntries")), list.words());
    block.features.push(Feature::new(Section::Traits, title, text));
    block.note("", &entries(casting.items("footerEntries")));
}

/// Paragraphs, lists and named items, a line for each.
fn entries(list: Vec<Record>) -> String {
    let one = |entry: Record| match entry.0 {
        Value::Object(_) => {
            let inner = ["entry", "entries", "items", "rows"].iter().flat_map(|field| entry.items(field));
            let name = untag(&entry.text("name"));
            let name = if name.is_empty() { name } else { format!("{}. ", name.trim_end_matches(['.', ':'])) };
            name + &entries(inner.collect())
        }
        _ => untag(&entry.as_text()),
    };
    list.into_iter().map(one).collect::<Vec<_>>().join("\n")
}

/// `{@atk mw} {@hit 4} to hit` as the page shows it. Tags nest, and the innermost go first.
fn untag(text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..8 {
        let tag = pattern!(r"\{@([a-zA-Z0-9]+) ?([^{}]*)\}");
        if !tag.is_match(&text) {
            break;
        }
        text = tag.replace_all(&text, |found: &regex::Captures| shown(group(found, 1), group(found, 2))).into_owned();
    }
    text
}

fn shown(tag: &str, text: &str) -> String {
    let parts: Vec<_> = text.split('|').collect();
    let first = parts[0].trim();
    let label = |index: usize| parts.get(index).copied().filter(|label| !label.is_empty()).unwrap_or(first).to_owned();
    match tag {
        "atk" | "atkr" => {
            let kinds: Vec<_> = first.split(',').map(str::trim).collect();
            let has = |letter: char| kinds.iter().any(|kind| kind.contains(letter));
            let distance = [('m', "Melee"), ('r', "Ranged")].into_iter().filter(|(letter, _)| has(*letter));
            let distance = distance.map(|(_, word)| word).collect::<Vec<_>>().join(" or ");
            let means = if has('s') {
                " Spell"
            } else if has('w') {
                " Weapon"
            } else {
                ""
            };
            format!("{distance}{means} Attack{}:", if tag == "atkr" { " Roll" } else { "" })
        }
        "hit" | "d20" => first.parse().map_or(first.to_owned(), |bonus: i32| format!("{bonus:+}")),
        "h" => "Hit: ".into(),
        "m" => "Miss: ".into(),
        "hom" => "Hit or Miss: ".into(),
        "dc" => format!("DC {}", label(1)),
        "recharge" => format!("(Recharge {})", if first.is_empty() { "6" } else { first }),
        "actSave" => format!("{} Saving Throw:", ability_name(first).unwrap_or_default()),
        "actSaveFail" => match first.parse() {
            Ok(1) => "First Failure:".into(),
            Ok(2) => "Second Failure:".into(),
            Ok(number) => format!("{} Failure:", ordinal(number)),
            Err(_) => "Failure:".into(),
        },
        "actSaveFailBy" => format!("Failure by {first} or More:"),
        "actSaveSuccess" => "Success:".into(),
        "actSaveSuccessOrFail" => "Failure or Success:".into(),
        "actTrigger" => "Trigger:".into(),
        "actResponse" => "Response:".into(),
        "chance" if parts.len() == 1 => format!("{first} percent"),
        "damage" | "dice" | "chance" => label(1),
        "scaledamage" | "scaledice" => label(2),
        "quickref" => label(4),
        "filter" | "link" | "book" | "adventure" | "5etools" | "footnote" | "color" | "tip" => first.to_owned(),
        _ => pattern!(r" \[[^\[\]]*\]").replace_all(&label(2), "").into_owned(),
    }
}
