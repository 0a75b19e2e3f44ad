//! Spell lists: slots, prepared spells and innate spells.

use std::sync::Arc;

use super::{
    block::{Feature, Section, StatBlock},
    prose::Heading,
    text::{flat, group, number_in, pattern, plain, slug, without_brackets},
};
use crate::{
    data::{
        load::revised,
        schema::{ActionDef, Casting, Catalog},
    },
    units::Id,
};

/// How a spell is paid for.
#[derive(Clone, Copy)]
enum Payment {
    Slot,
    /// So many times a day; 0 is at will.
    Innate(u32),
}

pub fn is_list(feature: &Feature) -> bool {
    let title = feature.title.to_ascii_lowercase();
    // A coven's spells are not one hag's.
    pattern!("spell ?casting|pact magic").is_match(&title)
        && !title.contains("only)")
        && feature.section != Section::Legendary
        && !title.contains("recharge")
}

/// Of a text in lower case.
pub fn has_no_components(text: &str) -> bool {
    pattern!("requiring no (?:spell )?components").is_match(text)
}

pub fn names_any(text: &str) -> bool {
    !named_spells(text, None).0.is_empty()
}

/// Gives the creature those of its spells that the library has. True if there is one.
pub fn read(block: &mut StatBlock, heading: &Heading, text: &str, catalog: &Catalog) -> bool {
    let creature = &mut block.creature;
    let lower = flat(text).to_ascii_lowercase();
    let ability = pattern!("ability is (<ability>)|(<ability>) as (?:the|its|her|his) spell").captures(&lower);
    let earlier = creature.casting.take().unwrap_or_default();
    creature.casting = Some(Casting {
        ability: earlier.ability.or_else(|| ability?.iter().skip(1).flatten().next()?.as_str()[..3].parse().ok()),
        dc: earlier.dc.or(number_in(&lower, pattern!(r"\bdc ?([0-9]{1,3})"))),
        attack: earlier.attack.or(number_in(&lower, pattern!("([+-] ?[0-9]{1,3}) to hit"))),
        level: earlier.level.or(number_in(&lower, pattern!("([0-9]{1,2})(?:st|nd|rd|th)[ -]level spell ?caster"))),
    });
    let (spells, slots) = named_spells(text, heading.uses.as_ref().map(|uses| uses.count));
    if !slots.is_empty() {
        creature.slots = slots;
    }
    let mut lacking = Vec::new();
    for (name, payment) in &spells {
        match (find(name, catalog), payment) {
            (None, _) => lacking.push(name.as_str()),
            (Some(id), Payment::Innate(uses)) => {
                creature.innate.insert(id, *uses);
                creature.actions.extend(stated_version(&lower, name, id, catalog).map(Arc::new));
            }
            (Some(id), Payment::Slot) if !creature.knows.contains(&id) => creature.knows.push(id),
            _ => {}
        }
    }
    if spells.is_empty() {
        block.warnings.push(format!("{}: no list of spells was found", heading.name));
    } else if !lacking.is_empty() {
        block.warnings.push(format!("spells that are not automated: {}", lacking.join(", ")));
    }
    if !lacking.is_empty() {
        block.note("Spells not automated", &lacking.join(", "));
    }
    lacking.len() < spells.len()
}

/// A spell that a list names as `fireball (level 5 version)`.
fn stated_version(list: &str, name: &str, id: Id, catalog: &Catalog) -> Option<ActionDef> {
    let mut notes = list.split(name).skip(1);
    let level = notes.find_map(|rest| number_in(rest, pattern!(r"^ \(level ([1-9]) version")))?;
    version(id, Some(level), catalog)
}

/// A copy of a spell, as SRD 5.2 has it, that takes no slot. Its level is the usual one unless given.
pub(super) fn version(id: Id, level: Option<u32>, catalog: &Catalog) -> Option<ActionDef> {
    let mut copy = ActionDef::clone(revised().actions.get(&id).or(catalog.actions.get(&id))?);
    let terms = copy.spell.as_mut()?;
    terms.cast_at = Some(level.unwrap_or(terms.level).max(terms.level));
    Some(copy)
}

pub(super) fn find(name: &str, catalog: &Catalog) -> Option<Id> {
    // Outside the SRD some spells carry their inventor's name.
    let anonymous = name.split_once("'s ").map(|(_, rest)| slug(rest));
    let is_spell = |id: &Id| catalog.actions.get(id).is_some_and(|action| action.spell.is_some());
    [slug(name), Id::new(name), slug(&format!("{name} spell"))].into_iter().chain(anonymous).find(is_spell)
}

/// The spells in lower case, and the slots from the first level up.
fn named_spells(text: &str, daily: Option<u32>) -> (Vec<(String, Payment)>, Vec<u32>) {
    // A footnote starts a line with the star that `plain` drops.
    let lower = plain(&pattern!(r"\n ?\*+ ?(?:The|These|It)\b.*").replace_all(text, "")).to_ascii_lowercase();
    let label = pattern!(
        r"(?:(cantrips?)(?: \([^()]*\))?|(at[ -]will)|([0-9]{1,2}) ?/ ?(?:day|[a-z ]*rest)(?: each)?",
        r"|(?:[1-9](?:st|nd|rd|th) ?- ?)?([1-9])(?:st|nd|rd|th)[ -]level \(([0-9]{1,2})[^()]*\)) ?:",
    );
    let labels: Vec<_> = label.captures_iter(&lower).collect();
    let (mut spells, mut slots) = (Vec::new(), Vec::new());
    let mut add = |list: &str, payment| {
        let list = without_brackets(&list.replace('\n', " "));
        let names = list.split('.').next().unwrap_or_default().split([',', ';']);
        let names = names.map(|name| name.trim_matches(|c: char| !c.is_alphanumeric()).trim_start_matches("and "));
        spells.extend(names.filter(|name| !name.is_empty()).map(|name| (name.to_owned(), payment)));
    };
    if let Some(found) = pattern!(r"can (?:innately )?cast ([a-z' ]+?)(?: at will|, requiring| \(|\.)").captures(&lower)
        && !group(&found, 1).contains("following")
    {
        add(&group(&found, 1).replace(" and ", ","), Payment::Innate(daily.unwrap_or(0)));
    }
    for (index, found) in labels.iter().enumerate() {
        let start = found.get_match().end();
        let end = labels.get(index + 1).map_or(lower.len(), |next| next.get_match().start());
        if let (Ok(level), Ok(count)) = (group(found, 4).parse::<usize>(), group(found, 5).parse()) {
            slots.resize(slots.len().max(level), 0);
            slots[level - 1] = count;
        }
        let innate = !group(found, 2).is_empty() || !group(found, 3).is_empty();
        add(
            &lower[start..end],
            if innate { Payment::Innate(group(found, 3).parse().unwrap_or(0)) } else { Payment::Slot },
        );
    }
    (spells, slots)
}
