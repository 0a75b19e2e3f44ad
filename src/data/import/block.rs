//! A stat block as any format gives it, before its prose is read.

use std::collections::BTreeMap;

use super::{
    prose::creature_types,
    text::{as_typed, excerpt, flat, group, one_line, pattern},
};
use crate::{
    data::schema::{Ability, CreatureDef, Resistance},
    units::{Amount, Feet},
};

/// The part of a stat block that a feature stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Traits,
    Actions,
    BonusActions,
    Reactions,
    Legendary,
    Lair,
}

/// A named paragraph. Its title carries its limits: `Fire Breath (Recharge 5-6)`.
#[derive(Clone)]
pub struct Feature {
    pub section: Section,
    pub title: String,
    pub text: String,
    /// The format's own numbers for it, put into words. They serve where `text` cannot be read.
    pub fallback: String,
}

#[derive(Default)]
pub struct StatBlock {
    /// What needs no reading is set here directly.
    pub creature: CreatureDef,
    pub scores: [Option<i32>; 6],
    pub saves: BTreeMap<Ability, i32>,
    pub initiative: Option<i32>,
    pub current_hp: Option<Amount>,
    pub damage_lines: Vec<(Resistance, String)>,
    pub condition_immunities: String,
    pub features: Vec<Feature>,
    /// The paragraph that says how many legendary actions it takes.
    pub legendary_intro: String,
    pub warnings: Vec<String>,
}

impl StatBlock {
    pub fn named(name: &str) -> Self {
        let mut block = Self::default();
        block.creature.name = if name.contains("</") { flat(name) } else { one_line(name) };
        block
    }

    /// Keeps a line that the rules have no use for.
    pub fn note(&mut self, label: &str, text: &str) {
        let text = as_typed(text);
        if !text.is_empty() {
            let notes = &mut self.creature.notes;
            notes.extend([
                if notes.is_empty() { "" } else { "\n" },
                label,
                if label.is_empty() { "" } else { ": " },
                &text,
            ]);
        }
    }

    pub fn not_understood(&mut self, what: &str, text: &str) {
        self.warnings.push(format!("{what} '{}' was not understood, and is kept as a note", excerpt(text)));
        self.note(what, text);
    }

    /// `Small humanoid (goblinoid), neutral evil`.
    pub fn read_kind(&mut self, line: &str) {
        let line = &flat(line);
        let lower = line.to_ascii_lowercase();
        let size = pattern!(r"\b<size>\b").find(&lower);
        self.creature.size = size.and_then(|size| size.as_str().parse().ok()).unwrap_or_default();
        self.creature.creature_type = creature_types(&lower).first().copied();
        let only_size_and_type = pattern!("^ *(?:<size>)? ?[a-z]*[, ]*$").is_match(&lower);
        if !only_size_and_type
            || (self.creature.creature_type.is_none() && size.is_none_or(|s| s.len() < line.trim().len()))
        {
            self.note("Type", line.trim_end_matches([',', ' ']));
        }
    }

    /// `30 ft., fly 60 ft.`: the fastest counts.
    pub fn read_speed(&mut self, line: &str) {
        let speeds: Vec<i64> = pattern!("[0-9]{1,5}").find_iter(line).filter_map(|n| n.as_str().parse().ok()).collect();
        self.creature.speed = speeds.iter().copied().max().map(Feet::new);
        if speeds.is_empty() && !line.trim().is_empty() {
            self.not_understood("Speed", line);
        } else if !pattern!(r"(?i)^ *(?:walk )?[0-9]*(?:<feet>)? *$").is_match(line) {
            self.note("Speed", line);
        }
    }

    /// The dice in `(2d8 + 2)`.
    pub fn read_hit_dice(&mut self, text: &str) {
        self.creature.hit_dice = pattern!("<dice>").find(text).and_then(|dice| dice.as_str().parse().ok());
    }

    pub fn read_challenge(&mut self, text: &str) {
        self.creature.cr = text.parse().ok();
        if self.creature.cr.is_none() && !matches!(text.trim().to_lowercase().as_str(), "" | "-" | "--" | "none") {
            self.not_understood("Challenge rating", text);
        }
    }

    /// `Dex +5, Con +11`.
    pub fn read_saves(&mut self, line: &str) {
        let lower = line.to_ascii_lowercase();
        let bonus = pattern!(r"\b(<ability>):? ?([+-]? ?[0-9]{1,3})\b");
        for found in bonus.captures_iter(&lower) {
            if let (Ok(ability), Ok(bonus)) = (group(&found, 1)[..3].parse(), group(&found, 2).replace(' ', "").parse())
            {
                self.saves.insert(ability, bonus);
            }
        }
        if bonus.replace_all(&lower, "").contains(char::is_alphanumeric) {
            self.not_understood("Saving throws", line);
        }
    }
}
