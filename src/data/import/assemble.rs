//! Reads a stat block's prose, and makes a creature of it.

use super::{
    actions,
    block::{Entry, StatBlock},
    character, defences, limits,
    text::{in_feet, slug},
    traits,
};
use crate::{
    data::{
        load::{builtin, check_creature},
        schema::Ability,
    },
    units::{Id, MAX_AMOUNT},
};

impl StatBlock {
    /// The creature, or why there can be none.
    pub fn build(mut self) -> Result<Entry, String> {
        let catalog = builtin();
        self.check()?;
        self.creature.id = slug(&self.creature.name);
        self.settle_abilities();
        if self.creature.ac.is_none() && self.creature.class.is_none() {
            self.warnings.push("it has no AC, so 10 is used".into());
        }
        if let (Some(hp), Some(max_hp)) = (self.current_hp, self.creature.max_hp) {
            if !(0..=max_hp).contains(&hp) {
                self.warnings.push(format!("its current HP of {hp} is outside 0 to {max_hp}, so the nearer is used"));
            }
            if hp < max_hp {
                self.creature.set.insert("hp".into(), hp.max(0).to_string());
            }
        }
        self.features.iter_mut().for_each(|feature| feature.text = in_feet(&feature.text));
        defences::read(&mut self, catalog);
        traits::read(&mut self, catalog);
        actions::read(&mut self, catalog);
        self.creature.legendary_resistances =
            self.legendary_resistances.filter(|count| *count > 0).unwrap_or(self.creature.legendary_resistances);
        if self.creature.full_sheet {
            character::fill_in_classes(&mut self, catalog);
        }
        character::take_named_features(&mut self, catalog);
        check_creature(&self.creature, &[catalog])?;
        Ok(Entry { creature: self.creature, warnings: self.warnings })
    }

    fn check(&self) -> Result<(), String> {
        let creature = &self.creature;
        limits::features(self.features.iter().map(|feature| feature.text.as_str()))?;
        if creature.name.is_empty() {
            return Err("it has no name".into());
        }
        creature.name.parse::<Id>().map_err(|error| error.to_string())?;
        match creature.max_hp {
            None if creature.class.is_none() => return Err("it has no hit points".into()),
            Some(hp) if !(1..=MAX_AMOUNT).contains(&hp) => {
                return Err(format!("its hit points are {hp}, not from 1 to 1,000,000,000"));
            }
            _ => {}
        }
        if let Some(ac) = creature.ac.filter(|ac| !(0..=100).contains(ac)) {
            return Err(format!("its AC is {ac}, not from 0 to 100"));
        }
        match self.scores.iter().zip(Ability::ALL).find(|(score, _)| score.is_some_and(|s| !(0..=100).contains(&s))) {
            Some((Some(score), ability)) => Err(format!("its {} is {score}, not from 0 to 100", ability.label())),
            _ => Ok(()),
        }
    }

    fn settle_abilities(&mut self) {
        let creature = &mut self.creature;
        let scores = self.scores.map(|score| score.unwrap_or(10));
        let given = || Ability::ALL.iter().zip(self.scores);
        let missing: Vec<_> = given().filter(|(_, score)| score.is_none()).map(|(name, _)| name.label()).collect();
        if creature.class.is_some() && !creature.full_sheet && !missing.is_empty() {
            // The class gives the others.
            creature.set.extend(given().filter_map(|(name, score)| Some((name.to_string(), score?.to_string()))));
        } else if missing.is_empty() || (missing.len() < scores.len() && creature.class.is_none()) {
            creature.abilities = Some(scores);
        }
        if !missing.is_empty() && creature.kind != crate::data::schema::Kind::Player {
            self.warnings.push(format!("it has no {}, so 10 is used", missing.join(", ")));
        }
        let follows = |ability: Ability, bonus: i32| {
            creature.class.is_none() && bonus == Ability::modifier(scores[ability as usize])
        };
        let saves = self.saves.iter().filter(|(ability, bonus)| !follows(**ability, **bonus));
        let (saves, initiative) = (
            saves.map(|(ability, bonus)| (*ability, *bonus)).collect(),
            self.initiative.filter(|bonus| !follows(Ability::Dex, *bonus)),
        );
        (creature.saves, creature.initiative_bonus) = (saves, initiative);
    }
}
