//! A character's classes, and what a sheet lists by name alone.

use std::sync::Arc;

use super::{
    block::StatBlock,
    text::{flat, group, pattern, slug, without_brackets},
};
use crate::{
    data::{
        load::{builtin, class_profile},
        schema::{Catalog, CreatureDef, Progression},
    },
    units::Id,
};

/// A class's name as it was written, and the levels in it.
pub type ClassLevels = (String, Option<u32>);

/// `Fighter`, `Fighter 5`, `Cleric (Life)`, `Level 3 Life Cleric` or `Fighter 3 / Wizard 2`.
pub fn read_classes(block: &mut StatBlock, line: &str) {
    let bare = without_brackets(&pattern!(r"(?i)\((?:level |lvl )?([0-9]+)\)").replace_all(&flat(line), " $1"));
    let one = |part: &str| {
        let level = pattern!(r"\b([1-9][0-9]?)(?:st|nd|rd|th)?\b").captures(part);
        (part.to_owned(), level.and_then(|found| group(&found, 1).parse().ok()))
    };
    let parts = pattern!(r"[/,;+&|]| and ").split(&bare).filter(|part| part.contains(char::is_alphabetic));
    let classes: Vec<_> = parts.map(one).collect();
    if !classes.is_empty() && classes.iter().all(|(name, _)| class_in(name).is_none()) {
        return block.not_understood("Class", line);
    }
    if !pattern!(r"(?i)^[a-z]* ?\(?(?:level |lvl )?[0-9]*\)?$").is_match(line.trim()) {
        block.note("Class", line);
    }
    take_classes(block, classes);
}

fn class_in(name: &str) -> Option<Id> {
    let lower = name.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphabetic());
    words.find_map(|word| builtin().classes.keys().find(|class| class.as_str() == word).copied())
}

/// The class with the most levels is its class, and the sum is its level.
pub fn take_classes(block: &mut StatBlock, classes: Vec<ClassLevels>) {
    let sum = classes.iter().map(|(_, level)| level.map(|level| level.min(30))).sum::<Option<u32>>();
    let sum = sum.filter(|sum| *sum > 0);
    if let (Some(stated), Some(sum)) = (block.creature.level, sum)
        && stated != sum
    {
        block.warnings.push(format!("its classes add up to level {sum}, and its stated level, {stated}, is used"));
    }
    block.creature.level = block.creature.level.or(sum);
    let whole = block.creature.level.unwrap_or(1);
    for (index, (name, level)) in classes.iter().enumerate() {
        let level = if classes.len() == 1 { Some(whole) } else { *level };
        match (class_in(name), level) {
            (None, _) => block.not_understood("Class", name),
            (Some(class), Some(level)) => block.classes.push((class, level.clamp(1, 20))),
            (Some(class), None) => {
                let share = if index == 0 { whole.saturating_sub(classes.len() as u32 - 1).clamp(1, 20) } else { 1 };
                block.warnings.push(format!("its levels as a {class} are not given, so {share} is used"));
                block.classes.push((class, share));
            }
        }
    }
    block.creature.class = block.classes.iter().rev().max_by_key(|(_, level)| *level).map(|(class, _)| *class);
    if block.creature.class.is_some() && block.creature.level.is_none() {
        block.warnings.push("it has a class and no level, so level 1 is used".into());
    }
    block.creature.full_sheet |= classes.len() > 1 && block.creature.class.is_some();
}

/// For a full sheet: writes in what its classes give at its levels in each. What the sheet itself states wins.
pub fn fill_in_classes(block: &mut StatBlock, catalog: &Catalog) {
    let mut whole = CreatureDef::default();
    let mut caster_levels = Vec::new();
    let mut hp = 0;
    // The first class comes last, so that its saves and its typical gear are the ones that stay.
    for (class, level) in block.classes.iter().rev().filter_map(|(id, level)| Some((catalog.classes.get(id)?, *level)))
    {
        let profile = class_profile(class, level);
        caster_levels.extend(class.spellcasting.map(|pace| if pace == Progression::Full { level } else { level / 2 }));
        hp += profile.max_hp.unwrap_or(0);
        whole.saves.clear();
        whole.overlay(&CreatureDef { attacks: profile.attacks.max(whole.attacks), ..profile });
    }
    if caster_levels.len() > 1 {
        whole.slots = full_caster_slots(caster_levels.iter().sum(), catalog);
    }
    whole.max_hp = Some(hp).filter(|hp| *hp > 0);
    if block.lists_spells {
        let is_spell = |id: &Id| catalog.actions.get(id).is_some_and(|action| action.spell.is_some());
        whole.knows.retain(|id| !is_spell(id));
        whole.innate.retain(|id, _| !is_spell(id));
    }
    let own = &block.creature;
    if own.actions.iter().any(|action| action.attack.is_some()) {
        whole.weapon = None;
    }
    // The profile's saves follow its typical scores.
    let (typical, scores) = (whole.abilities.unwrap_or([10; 6]), block.scores);
    let scores: [i32; 6] = std::array::from_fn(|index| scores[index].unwrap_or(typical[index]));
    let proficiency = crate::data::schema::proficiency_at(own.level.unwrap_or(1));
    for (ability, bonus) in &mut whole.saves {
        *bonus = crate::data::schema::Ability::modifier(scores[*ability as usize]) + proficiency;
    }
    whole.abilities = Some(scores);
    whole.overlay(own);
    whole.actions.iter_mut().map(Arc::make_mut).for_each(|action| {
        if action.name.is_empty() {
            action.name = action.id.title();
        }
    });
    block.creature = whole;
}

/// The slots of a caster of this level, where a sheet does not state them.
pub fn full_caster_slots(level: u32, catalog: &Catalog) -> Vec<u32> {
    let full = catalog.classes.values().find(|class| class.spellcasting == Some(Progression::Full));
    full.filter(|_| level > 0).map(|class| class_profile(class, level.min(20)).slots).unwrap_or_default()
}

/// Gives a character the library's features of these names, and names those that neither they nor its class cover.
pub fn take_named_features(block: &mut StatBlock, catalog: &Catalog) {
    let mut manual: Vec<String> = Vec::new();
    for name in std::mem::take(&mut block.named_features) {
        let own = &mut block.creature;
        let id = slug(&without_brackets(name.rsplit(':').next().unwrap_or(&name)));
        let mut names = own.traits.iter().map(|own| &own.name).chain(own.actions.iter().map(|own| &own.name));
        let has_it = names.any(|name| slug(&without_brackets(name)) == id)
            || [&own.feats, &own.knows, &own.effects].iter().any(|ids| ids.contains(&id))
            || pattern!(
                "^(?:extra_attack|sneak_attack|spellcasting|pact_magic|hit_points|proficiencies|equipment|languages|age",
                "|size|speed|alignment|creature_type|darkvision|unarmored_defense|ability_score_.*|core_.*_traits)$",
            )
            .is_match(id.as_str());
        if has_it || manual.contains(&name) {
        } else if catalog.features.get(&id).is_some_and(|feature| !is_in_the_numbers(feature)) {
            own.feats.push(id);
        } else if !catalog.features.contains_key(&id) {
            manual.push(name);
        }
    }
    if !manual.is_empty() {
        block.warnings.push(format!("features that are not automated: {}", manual.join(", ")));
        block.note("Features not automated", &manual.join(", "));
    }
}

/// A sheet's AC, HP, speed and scores already count such a feature.
fn is_in_the_numbers(feature: &crate::data::schema::FeatureDef) -> bool {
    use crate::data::schema::Stat;
    let counted = |stat: Stat| matches!(stat, Stat::Ac | Stat::MaxHp | Stat::Speed | Stat::Initiative);
    feature.triggers.is_empty()
        && !feature.modifiers.is_empty()
        && feature.modifiers.iter().all(|modifier| counted(modifier.of) && !modifier.advantage)
}
