//! The traits that the rules can play. The rest are kept to be shown.

use super::{
    block::{Feature, Section, StatBlock},
    patterns,
    prose::Heading,
    spells,
    text::{as_typed, one_line},
};
use crate::{
    data::schema::{Catalog, FeatureDef},
    units::known,
};

/// Takes the traits, and spellcasting wherever it stands, out of the block's features.
pub fn read(block: &mut StatBlock, catalog: &Catalog) {
    let is_trait = |feature: &Feature| feature.section == Section::Traits || spells::is_list(feature);
    let features: Vec<_> = block.features.extract_if(.., |feature| is_trait(feature)).collect();
    let mut manual = Vec::new();
    for feature in features {
        let heading = Heading::read(&feature.title);
        let mut text = as_typed(&feature.text);
        let mut rules = FeatureDef::default();
        let automated = if spells::is_list(&feature) {
            if !feature.fallback.is_empty() && !spells::names_any(&text) {
                text = format!("{text}\n{}", feature.fallback);
            }
            rules
                .flags
                .extend(spells::has_no_components(&text.to_ascii_lowercase()).then_some(known!("casts_silently")));
            spells::read(block, &heading, &text, catalog)
        } else {
            let mut fields = patterns::of_trait(&heading, &text, catalog);
            // A pattern's own trait holds the rules of this one.
            rules = fields.as_mut().and_then(|fields| fields.traits.pop()).unwrap_or_default();
            match &fields {
                Some(fields) => block.creature.overlay(fields),
                None => manual.push(heading.name),
            }
            fields.is_some()
        };
        block.creature.traits.push(FeatureDef {
            name: one_line(&feature.title),
            text,
            automated: automated && !rules.is_automated(),
            ..rules
        });
    }
    if !manual.is_empty() {
        block.warnings.push(format!("traits that are shown but not automated: {}", manual.join(", ")));
    }
}
