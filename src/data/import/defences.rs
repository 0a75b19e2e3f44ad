//! Resistances, immunities and vulnerabilities, as stat blocks phrase them.

use super::{
    block::StatBlock,
    text::{excerpt, flat, pattern},
};
use crate::{
    data::schema::{Against, Catalog, ResistDef, Resistance},
    units::{Id, known},
};

const PHYSICAL: [Id; 3] = [known!("bludgeoning"), known!("piercing"), known!("slashing")];

pub fn read(block: &mut StatBlock, catalog: &Catalog) {
    let mut lines = std::mem::take(&mut block.damage_lines);
    lines.push((Resistance::Immune, std::mem::take(&mut block.condition_immunities)));
    for (is, line) in lines {
        for phrase in flat(&line).split(';') {
            read_phrase(block, is, phrase.trim(), catalog);
        }
    }
}

/// `cold, bludgeoning, piercing, and slashing from nonmagical attacks that aren't silvered`.
fn read_phrase(block: &mut StatBlock, is: Resistance, phrase: &str, catalog: &Catalog) {
    let lower = pattern!("non[ -]magic").replace_all(&phrase.to_ascii_lowercase(), "nonmagic").into_owned();
    if is == Resistance::Resistant && pattern!("^(?:damage from )?spells$").is_match(&lower) {
        return block.creature.feats.push(Id::new("spell_damage_resistance"));
    }
    let (mut types, mut limited) = (Vec::new(), Vec::new());
    let mut strange = false;
    let qualified = pattern!(r"\b(?:from|nonmagical|magical|that|except|while|by|against)\b|\(").is_match(&lower);
    for word in lower.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty()) {
        let known = catalog.types.iter().find(|known| known.as_str() == word);
        match (known, condition(word)) {
            // Some formats lose the semicolon that sets the qualified weapon types apart from the rest.
            (Some(name), _) if qualified && PHYSICAL.contains(name) => limited.push(*name),
            (Some(name), _) => types.push(*name),
            (None, Some(name)) if is == Resistance::Immune => {
                if !block.creature.immune.contains(&name) {
                    block.creature.immune.push(name);
                }
            }
            _ => strange |= !is_filler(word),
        }
    }
    let against = match (lower.contains("silver"), lower.contains("adamantine")) {
        _ if !lower.contains("nonmagic") => {
            (!strange && pattern!(r"\bmagic(?:al)? ").is_match(&lower)).then_some(Against::Magical)
        }
        (true, false) => Some(Against::Nonsilvered),
        (false, true) => Some(Against::Nonadamantine),
        (both, _) => {
            strange |= both;
            Some(Against::Nonmagical)
        }
    };
    if qualified && limited.is_empty() && against.is_some() {
        limited = std::mem::take(&mut types);
        if limited.is_empty() {
            limited.extend(PHYSICAL);
        }
    }
    let applied = !types.is_empty() || (against.is_some() && !limited.is_empty());
    add(block, types, is, Against::All);
    match against {
        Some(against) => add(block, limited, is, against),
        None => strange |= !limited.is_empty(),
    }
    if strange {
        let what = match is {
            Resistance::Immune => "Immunity",
            Resistance::Vulnerable => "Vulnerability",
            _ => "Resistance",
        };
        if applied {
            block.warnings.push(format!("{what} '{}' is applied as far as it was understood", excerpt(phrase)));
            block.note(what, phrase);
        } else {
            block.not_understood(what, phrase);
        }
    }
}

fn condition(word: &str) -> Option<Id> {
    let word = match word {
        "exhausted" => "exhaustion",
        "paralysed" => "paralyzed",
        other => other,
    };
    pattern!("^(?:<condition>|exhaustion)$").is_match(word).then(|| Id::new(word))
}

fn is_filler(word: &str) -> bool {
    pattern!(
        "^(?:and|or|damage|from|nonmagical|nonmagic|magical|magic|attacks?|weapons?|that|aren't|are|isn't|is|not|non",
        "|made|with|silver|silvered|nonsilver|nonsilvered|adamantine|none)$",
    )
    .is_match(word)
}

fn add(block: &mut StatBlock, to: Vec<Id>, is: Resistance, against: Against) {
    let resist = &mut block.creature.resist;
    match resist.iter_mut().find(|known| known.is == is && known.against == against) {
        Some(known) => known.to.extend(to),
        None if to.is_empty() => {}
        None => resist.push(ResistDef { to, is, against }),
    }
}
