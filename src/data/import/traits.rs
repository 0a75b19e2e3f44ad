//! The traits that the rules can play. The rest are kept to be shown.

use super::{
    block::{Feature, Section, StatBlock},
    prose::Heading,
    spells,
    text::{as_typed, flat, group, number_in, one_line, pattern, slug, without_brackets},
};
use crate::{
    data::schema::{Catalog, CreatureDef, FEATS, Regeneration, TraitDef},
    units::Id,
};

/// Takes the traits, and spellcasting wherever it stands, out of the block's features.
pub fn read(block: &mut StatBlock, catalog: &Catalog) {
    let is_trait = |feature: &Feature| feature.section == Section::Traits || spells::is_list(feature);
    let features: Vec<_> = block.features.extract_if(.., |feature| is_trait(feature)).collect();
    let mut manual = Vec::new();
    for feature in features {
        let heading = Heading::read(&feature.title);
        let mut text = as_typed(&feature.text);
        let automated = if spells::is_list(&feature) {
            if !feature.fallback.is_empty() && !spells::names_any(&text) {
                text = format!("{text}\n{}", feature.fallback);
            }
            spells::read(block, &heading, &text, catalog)
        } else {
            let automated = automate(&mut block.creature, &heading, &flat(&text).to_ascii_lowercase(), catalog);
            manual.extend((!automated).then_some(heading.name));
            automated
        };
        block.creature.traits.push(TraitDef { name: one_line(&feature.title), text, automated });
    }
    if !manual.is_empty() {
        block.warnings.push(format!("traits that are shown but not automated: {}", manual.join(", ")));
    }
}

fn automate(creature: &mut CreatureDef, heading: &Heading, text: &str, catalog: &Catalog) -> bool {
    let name = slug(&without_brackets(&heading.name));
    let magic_weapons = pattern!("(?:weapon )?attacks are magical").is_match(text);
    let feat = if magic_weapons { Id::known("magic_weapons") } else { name };
    if FEATS.contains(&feat.as_str()) {
        if !creature.feats.contains(&feat) {
            creature.feats.push(feat);
        }
        return true;
    }
    match name.as_str() {
        "legendary_resistance" | "legendary_resistances" => {
            creature.legendary_resistances = heading.uses.as_ref().map_or(0, |uses| uses.count);
            creature.legendary_resistances > 0
        }
        "regeneration" => {
            creature.regeneration = regeneration(text, catalog);
            creature.regeneration.is_some()
        }
        "sneak_attack" => {
            creature.sneak_attack = pattern!("<dice>").find(text).and_then(|dice| dice.as_str().parse().ok());
            creature.sneak_attack.is_some()
        }
        _ => pattern!(r"\(included in the attacks?\)\.?$").is_match(text),
    }
}

fn regeneration(text: &str, catalog: &Catalog) -> Option<Regeneration> {
    let hp = number_in(text, pattern!("regains ([0-9]{1,9}) (?:hit points|hp) at the start"))?;
    let stoppers = pattern!("takes ([^.]*)(?:doesn't|does not) function").captures(text);
    let stoppers = stoppers.as_ref().map_or("", |found| group(found, 1)).replace("holy water", "");
    Some(Regeneration {
        hp,
        stopped_by: catalog.types.iter().copied().filter(|name| stoppers.contains(name.as_str())).collect(),
        from_zero: text.contains("dies only if"),
    })
}
