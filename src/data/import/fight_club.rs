//! The XML of Fight Club 5e and Game Master 5e: the monsters of a compendium.

use quick_xml::{Reader, events::Event};
use serde::Deserialize;

use super::{
    block::{Feature, Section, StatBlock},
    found::Imported,
    text::{excerpt, group, pattern},
    wording::SpellList,
};
use crate::data::schema::Resistance;

/// An element that may repeat is a list.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Monster {
    name: String,
    size: String,
    #[serde(rename = "type")]
    kind: String,
    alignment: String,
    ac: String,
    hp: String,
    speed: String,
    str: String,
    dex: String,
    con: String,
    int: String,
    wis: String,
    cha: String,
    init: String,
    save: Vec<String>,
    skill: Vec<String>,
    vulnerable: Vec<String>,
    resist: Vec<String>,
    immune: Vec<String>,
    #[serde(rename = "conditionImmune")]
    condition_immune: Vec<String>,
    senses: Vec<String>,
    passive: String,
    languages: Vec<String>,
    cr: String,
    #[serde(rename = "trait")]
    traits: Vec<Paragraph>,
    action: Vec<Paragraph>,
    bonus: Vec<Paragraph>,
    reaction: Vec<Paragraph>,
    legendary: Vec<Paragraph>,
    spells: Vec<String>,
    slots: String,
    description: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Paragraph {
    #[serde(rename = "@category")]
    category: String,
    name: String,
    text: Vec<String>,
    /// `Label|bonus|dice`.
    attack: Vec<String>,
    /// `D5`, `3/DAY`, `SHORT` or `LONG`.
    recharge: String,
}

pub fn is_xml(text: &str) -> bool {
    pattern!(r"\A(?s:<\?xml|(?:<!--.*?-->\s*)*<(?:compendium|monster|data|pc|campaign)[\s>])").is_match(text)
}

/// A mistake comes with the number of bytes before it, if it has a place.
pub fn read(text: &str) -> Result<Imported, (Option<usize>, String)> {
    super::limits::records(text.matches("<monster").count() + text.matches("<npc").count())
        .map_err(|cause| (None, cause))?;
    let mut reader = Reader::from_str(text);
    let (mut imported, mut others, mut depth) = (Imported::default(), 0, 0_u32);
    loop {
        let start = reader.buffer_position() as usize;
        let bad = |reader: &Reader<&[u8]>, error| (Some(reader.error_position() as usize), format!("bad XML: {error}"));
        match reader.read_event().map_err(|error| bad(&reader, error))? {
            Event::Start(tag) if matches!(tag.name().as_ref(), "monster" | "npc") => {
                reader.read_to_end(tag.name()).map_err(|error| bad(&reader, error))?;
                let source = text.get(start..reader.buffer_position() as usize).unwrap_or_default();
                let name = pattern!("<name>([^<]*)").captures(source).map_or("", |found| group(&found, 1));
                let monster = super::limits::prose(source)
                    .and_then(|()| quick_xml::de::from_str(source).map_err(|error| format!("bad XML: {error}")));
                let number = imported.creatures.len() + imported.failed.len() + 1;
                imported.add(name, || format!("monster {number}"), monster.and_then(read_monster));
            }
            Event::Start(_) => {
                others += u32::from(depth == 1);
                depth += 1;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => {
                return Err((Some(start), "bad XML: it ends too early, as if it were cut off".into()));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    if imported.is_empty() {
        return Err((None, "it holds no <monster> of Fight Club's".into()));
    }
    if others > 0 {
        imported.warnings.push(format!("only monsters are imported, and {others} other entries were left out"));
    }
    Ok(imported)
}

fn read_monster(monster: Monster) -> Result<StatBlock, String> {
    let mut block = StatBlock::named(&monster.name);
    block.read_armor(&monster.ac)?;
    block.read_hit_points(&monster.hp)?;
    let scores = [&monster.str, &monster.dex, &monster.con, &monster.int, &monster.wis, &monster.cha];
    for (score, text) in block.scores.iter_mut().zip(scores).filter(|(_, text)| !text.trim().is_empty()) {
        *score = Some(text.trim().parse().map_err(|_| format!("'{}' is no ability score", excerpt(text)))?);
    }
    block.read_kind_of(super::block::size_of_letter(&monster.size), &monster.kind, "", &monster.alignment);
    block.read_speed(&monster.speed);
    block.read_challenge(if monster.cr == "00" { "0" } else { &monster.cr });
    block.initiative = monster.init.trim().parse().ok();
    block.read_saves(&monster.save.join(", "));
    block.read_skills(&monster.skill.join(", "));
    block.read_senses_with(&monster.senses.join(", "), monster.passive.trim().parse().ok());
    block.note("Languages", &monster.languages.join(", "));
    block.note("", &monster.description.join("\n"));
    for (lines, is) in [
        (&monster.vulnerable, Resistance::Vulnerable),
        (&monster.resist, Resistance::Resistant),
        (&monster.immune, Resistance::Immune),
    ] {
        block.damage_lines.push((is, lines.join("; ")));
    }
    block.condition_immunities = monster.condition_immune.join(", ");
    for (paragraphs, section) in [
        (&monster.traits, Section::Traits),
        (&monster.action, Section::Actions),
        (&monster.bonus, Section::BonusActions),
        (&monster.reaction, Section::Reactions),
        (&monster.legendary, Section::Legendary),
    ] {
        paragraphs.iter().for_each(|paragraph| read_paragraph(&mut block, section, paragraph));
    }
    let mut spells = SpellList::default();
    monster.spells.iter().flat_map(|list| list.split(',')).for_each(|name| spells.add(name, None));
    spells.slots = monster.slots.split(',').map(|slots| slots.trim().parse().unwrap_or(0)).collect();
    match block.features.iter_mut().find(|feature| feature.title.to_lowercase().contains("spellcasting")) {
        Some(feature) => feature.fallback = spells.words(),
        None => spells.give_to(&mut block, ""),
    }
    Ok(block)
}

fn read_paragraph(block: &mut StatBlock, section: Section, paragraph: &Paragraph) {
    let (name, text) = (paragraph.name.trim(), paragraph.text.join("\n"));
    let lower = name.to_lowercase();
    if section == Section::Legendary && (name.is_empty() || lower.starts_with("legendary actions")) {
        let count = pattern!(r"\(([0-9])").captures(name).map(|found| format!("It can take {}. ", &found[1]));
        block.legendary_intro += &(count.unwrap_or_default() + &text);
        return;
    }
    if matches!(lower.as_str(), "source" | "proficiency bonus" | "treasure" | "regional effects") {
        return block.note(name, &text);
    }
    let section = if paragraph.category == "lair" || lower == "lair actions" { Section::Lair } else { section };
    let mut feature = Feature::new(section, name, text);
    feature.limit(&match paragraph.recharge.trim().to_uppercase().as_str() {
        "SHORT" => "Recharges after a Short or Long Rest".into(),
        "LONG" => "Recharges after a Long Rest".into(),
        other => other.strip_prefix('D').map_or(other.to_owned(), |face| format!("Recharge {face}")),
    });
    if let Some([_, bonus, dice]) =
        paragraph.attack.first().map(|attack| attack.split('|').collect::<Vec<_>>()).as_deref()
        && let Ok(bonus) = bonus.trim().parse::<i32>()
    {
        feature.fallback = format!("Attack: {bonus:+} to hit. Hit: {dice} damage.");
    }
    if paragraph.category == "mythic" {
        feature.is_mythic = true;
    }
    block.features.push(feature);
}
