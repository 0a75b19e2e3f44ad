//! Puts a format's numbers into a stat block's words, so that one reader of prose serves every format.

use std::collections::BTreeMap;

use super::{
    block::{Feature, Section, StatBlock},
    text::{one_line, slug},
};
use crate::{
    data::{load::builtin, schema::Ability},
    dice::Dice,
};

/// The skills, in the order in which stat blocks list them.
pub const SKILLS: [(&str, Ability); 18] = {
    use Ability::{Cha, Dex, Int, Str, Wis};
    [
        ("Acrobatics", Dex),
        ("Animal Handling", Wis),
        ("Arcana", Int),
        ("Athletics", Str),
        ("Deception", Cha),
        ("History", Int),
        ("Insight", Wis),
        ("Intimidation", Cha),
        ("Investigation", Int),
        ("Medicine", Wis),
        ("Nature", Int),
        ("Perception", Wis),
        ("Performance", Cha),
        ("Persuasion", Cha),
        ("Religion", Int),
        ("Sleight of Hand", Dex),
        ("Stealth", Dex),
        ("Survival", Wis),
    ]
};

pub const SENSES: [&str; 4] = ["blindsight", "darkvision", "tremorsense", "truesight"];
pub const SPEEDS: [&str; 5] = ["walk", "burrow", "climb", "fly", "swim"];

/// `30 ft., fly 60 ft.`, of those that are above 0.
pub fn distances<'a>(kinds: impl IntoIterator<Item = &'a str>, unit: &str, of: impl Fn(&str) -> String) -> String {
    let one = |kind: &str| match (kind, of(kind)) {
        (_, far) if far.is_empty() => None,
        ("walk", far) => Some(format!("{far} {unit}")),
        (_, far) if far.parse() == Ok(0.0) => None,
        (_, far) => Some(format!("{kind} {far} {unit}")),
    };
    kinds.into_iter().filter_map(one).collect::<Vec<_>>().join(", ")
}

/// `7 (2d6)`, or a flat number alone.
pub fn with_average(dice: &Dice) -> String {
    if dice.is_flat() { dice.to_string() } else { format!("{} ({dice})", dice.average().floor().max(1.0)) }
}

/// `5 (1d6+2) slashing damage plus 3 (1d6) fire damage`.
pub fn damage(parts: &[(Dice, String)]) -> String {
    let part = |(dice, kind): &(Dice, String)| one_line(&format!("{} {kind} damage", with_average(dice)));
    parts.iter().map(part).collect::<Vec<_>>().join(" plus ")
}

/// `Dexterity`, from `dex` or the whole word.
pub fn ability_name(word: &str) -> Option<String> {
    let ability: Ability = word.trim().get(..3)?.to_ascii_lowercase().parse().ok()?;
    Some(crate::units::Id::new(Ability::IN_FULL[ability as usize]).title())
}

#[derive(Default)]
pub struct Attack {
    pub bonus: i32,
    pub is_spell: bool,
    pub reach: Option<i32>,
    /// Normal, and long.
    pub range: Option<(i32, Option<i32>)>,
}

impl Attack {
    /// All that stands before `Hit:`, less its full stop.
    pub fn words(&self) -> String {
        let reach = format!("reach {} ft.", self.reach.unwrap_or(5));
        let range = self.range.map(|(normal, long)| match long.filter(|long| *long > normal) {
            Some(long) => format!("range {normal}/{long} ft."),
            None => format!("range {normal} ft."),
        });
        let (kind, aim) = match range {
            Some(range) if self.reach.is_some() => ("Melee or Ranged", format!("{reach} or {range}")),
            Some(range) => ("Ranged", range),
            None => ("Melee", reach),
        };
        let means = if self.is_spell { "Spell" } else { "Weapon" };
        format!("{kind} {means} Attack: {:+} to hit, {aim}, one target", self.bonus)
    }
}

/// The spells of a format that lists them one by one.
#[derive(Default)]
pub struct SpellList {
    /// From the first level up.
    pub slots: Vec<u32>,
    by_level: BTreeMap<u32, Vec<String>>,
    /// By the casts in a day; 0 is at will.
    innate: BTreeMap<u32, Vec<String>>,
}

impl SpellList {
    /// A spell that takes a slot. The library knows the level where the format does not.
    pub fn add(&mut self, name: &str, level: Option<u32>) {
        let known = || Some(builtin().actions.get(&slug(name))?.spell.as_ref()?.level);
        Self::put(self.by_level.entry(level.or_else(known).unwrap_or(1).min(9)).or_default(), name);
    }

    pub fn add_innate(&mut self, name: &str, daily: u32) {
        Self::put(self.innate.entry(daily.min(99)).or_default(), name);
    }

    fn put(list: &mut Vec<String>, name: &str) {
        let name = one_line(&name.replace([',', ';', '.', ':'], " "));
        if !name.is_empty() && !list.contains(&name) {
            list.push(name);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_level.values().chain(self.innate.values()).all(Vec::is_empty)
    }

    /// A line for each level and each number of uses.
    pub fn words(&self) -> String {
        let mut lines = Vec::new();
        for (daily, names) in &self.innate {
            let label = if *daily == 0 { "At will".into() } else { format!("{daily}/day each") };
            lines.push(format!("{label}: {}", names.join(", ")));
        }
        for level in 0..=9 {
            let names = self.by_level.get(&level).map(|names| names.join(", ")).unwrap_or_default();
            let slots = level.checked_sub(1).and_then(|index| self.slots.get(index as usize)).copied().unwrap_or(0);
            match level {
                _ if names.is_empty() && slots == 0 => {}
                0 => lines.push(format!("Cantrips (at will): {names}")),
                _ => lines.push(format!("{} level ({} slots): {names}", ordinal(level), slots.min(99))),
            }
        }
        lines.join("\n")
    }

    /// Adds the trait, with `opening` before the list.
    pub fn give_to(&self, block: &mut StatBlock, opening: &str) {
        if !self.is_empty() {
            let text = format!("{opening}\n{}", self.words());
            block.features.push(Feature::new(Section::Traits, "Spellcasting", text));
        }
    }
}

pub fn ordinal(number: u32) -> String {
    let ending = match (number % 10, number % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// The sentence that gives a caster's numbers.
pub fn casting(ability: Ability, dc: i32, attack: i32) -> String {
    let name = ability_name(ability.word()).unwrap_or_default();
    format!("Its spellcasting ability is {name} (spell save DC {dc}, {attack:+} to hit with spell attacks).")
}
