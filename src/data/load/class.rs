use std::sync::Arc;

use crate::{
    data::schema::{Ability, Catalog, ClassDef, CreatureDef, Progression},
    units::Amount,
};

/// A typical character of `class` at `level`: every level up to that one, merged in order.
pub fn class_profile(class: &ClassDef, level: u32) -> CreatureDef {
    let level = level.max(1);
    let mut profile = CreatureDef::default();
    for gained in class.levels.range(..=level).map(|(_, gained)| gained) {
        profile.overlay(gained);
    }
    let scores = profile.abilities.unwrap_or([10; 6]);
    let modifier = |ability: Ability| Ability::modifier(scores[ability as usize]);
    let proficiency = crate::data::schema::proficiency_at(level);
    for ability in &class.saves {
        profile.saves.entry(*ability).or_insert(modifier(*ability) + proficiency);
    }
    for skill in &class.skills {
        *profile.skills.entry(*skill).or_insert(modifier(skill.ability())) += proficiency;
    }
    // The first level gives the whole die, and each later one its average, rounded up.
    let gain = |face: u32| (Amount::from(face) + Amount::from(modifier(Ability::Con))).max(1);
    let hp = gain(class.hit_die) + Amount::from(level - 1) * gain(class.hit_die / 2 + 1);
    profile.max_hp.get_or_insert(crate::units::saturate(hp));
    if let Some(progression) = class.spellcasting.filter(|_| profile.slots.is_empty()) {
        profile.slots = spell_slots(progression, level);
    }
    CreatureDef { name: class.name.clone(), level: Some(level), ..profile }
}

fn spell_slots(progression: Progression, level: u32) -> Vec<u32> {
    /// For each spell level, the levels at which a full caster gains one more slot of it.
    const GAINED_AT: [&[u32]; 9] =
        [&[1, 1, 2, 3], &[3, 3, 4], &[5, 5, 6], &[7, 8, 9], &[9, 10, 18], &[11, 19], &[13, 20], &[15], &[17]];
    let caster_level = match progression {
        Progression::Full => level,
        Progression::Half if level < 2 => 0,
        Progression::Half => level.div_ceil(2),
    };
    let slots = |levels: &&[u32]| levels.iter().filter(|gained| **gained <= caster_level).count() as u32;
    GAINED_AT.iter().map(slots).take_while(|slots| *slots > 0).collect()
}

/// Gives each class that is `like` another that one's levels. The first of `known` that has it counts.
pub fn inherit_classes(catalog: &mut Catalog, known: &[&Catalog]) {
    for class in catalog.classes.values_mut() {
        if let Some(base) = class.like.and_then(|like| known.iter().find_map(|layer| layer.classes.get(&like))) {
            *class = Arc::new(base.changed_by(class));
        }
    }
}

impl ClassDef {
    /// This class with the changes of one that is `like` it.
    fn changed_by(&self, changes: &Self) -> Self {
        let mut class = self.clone();
        for level in class.levels.values_mut() {
            [&mut level.knows, &mut level.feats, &mut level.effects]
                .into_iter()
                .for_each(|ids| ids.retain(|id| !changes.drops.contains(id)));
            level.actions.retain(|action| !changes.drops.contains(&action.id));
        }
        changes.levels.iter().for_each(|(level, gained)| class.levels.entry(*level).or_default().overlay(gained));
        Self {
            name: changes.name.clone(),
            hit_die: if changes.hit_die > 0 { changes.hit_die } else { class.hit_die },
            ..class
        }
    }
}

impl CreatureDef {
    /// Takes over what `newer` sets. Its actions and traits replace their namesakes; other lists add up.
    pub fn overlay(&mut self, newer: &Self) {
        macro_rules! replace_if_set {
            ($($field:ident),*) => {$(
                if !crate::data::schema::is_default(&newer.$field) {
                    self.$field.clone_from(&newer.$field);
                }
            )*};
        }
        fn add<T: Clone>(list: &mut Vec<T>, newer: &[T], same: impl Fn(&T, &T) -> bool) {
            for item in newer {
                match list.iter_mut().find(|own| same(own, item)) {
                    Some(own) => own.clone_from(item),
                    None => list.push(item.clone()),
                }
            }
        }
        replace_if_set!(id, name, kind, size, creature_type, cr, level, class, ac, max_hp, hit_dice, speed, abilities);
        replace_if_set!(initiative_bonus, regeneration, weapon, attacks, sneak_attack, casting, slots, notes);
        replace_if_set!(legendary_actions, legendary_resistances, full_sheet, fly_speed, senses);
        self.saves.extend(&newer.saves);
        self.innate.extend(&newer.innate);
        self.skills.extend(&newer.skills);
        add(&mut self.masteries, &newer.masteries, PartialEq::eq);
        self.set.extend(newer.set.clone());
        add(&mut self.resist, &newer.resist, PartialEq::eq);
        add(&mut self.immune, &newer.immune, PartialEq::eq);
        add(&mut self.feats, &newer.feats, PartialEq::eq);
        add(&mut self.knows, &newer.knows, PartialEq::eq);
        add(&mut self.effects, &newer.effects, PartialEq::eq);
        add(&mut self.actions, &newer.actions, |own, new| own.id == new.id);
        add(&mut self.traits, &newer.traits, |own, new| own.name == new.name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::load::builtin;

    fn profile(class: &str, level: u32) -> CreatureDef {
        class_profile(&builtin().classes[&class.into()], level)
    }

    #[test]
    fn a_profile_follows_from_its_level() {
        let fighter = profile("fighter", 7);
        assert_eq!((fighter.max_hp, fighter.attacks), (Some(12 + 6 * 8), Some(2)));
        assert_eq!(fighter.saves, [(Ability::Str, 5 + 3), (Ability::Con, 2 + 3)].into());
        assert_eq!(profile("barbarian", 20).actions.len(), 1);
    }

    #[test]
    fn slots_follow_the_srd_tables() {
        assert_eq!(profile("wizard", 1).slots, [2]);
        assert_eq!(profile("cleric", 7).slots, [4, 3, 3, 1]);
        assert_eq!(profile("bard", 20).slots, [4, 3, 3, 3, 3, 2, 2, 1, 1]);
        assert_eq!(profile("paladin", 1).slots, [0; 0]);
        assert_eq!(profile("paladin", 5).slots, [4, 2]);
        assert_eq!(profile("ranger", 20).slots, [4, 3, 3, 3, 2]);
        assert_eq!(profile("warlock", 5).slots, [0, 0, 2]);
    }
}
