//! A stat block as any format gives it, before its prose is read.

use std::collections::BTreeMap;

use super::{
    prose::{Heading, creature_types},
    text::{as_typed, excerpt, flat, group, in_feet, number_in, one_line, pattern},
};
use crate::{
    data::schema::{AQUATIC, Ability, CreatureDef, FeatureDef, Modifier, Resistance, Senses, SkillName, Stat},
    units::{Amount, Feet, Id},
};

/// A creature that was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its id follows its name; the user's library makes it unique.
    pub creature: CreatureDef,
    /// What was not understood, or is left to the game master.
    pub warnings: Vec<String>,
}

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
    /// A legendary action that it has only once its mythic trait has set in.
    pub is_mythic: bool,
}

impl Feature {
    pub fn new(section: Section, title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { section, title: title.into(), text: text.into(), fallback: String::new(), is_mythic: false }
    }

    /// Adds a limit such as `Recharge 5` to its title, unless the title states one of that kind.
    pub fn limit(&mut self, limit: &str) {
        let (stated, new) = (Heading::read(&self.title), Heading::read(&format!("It ({limit})")));
        let is_stated = (stated.recharge.is_some() && new.recharge.is_some())
            || (stated.uses.is_some() && new.uses.is_some())
            || (stated.cost.is_some() && new.cost.is_some());
        if !is_stated && !self.title.contains(limit) {
            self.title = format!("{} ({limit})", self.title.trim_end_matches('.'));
        }
    }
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
    /// Where a format states these as numbers.
    pub legendary_actions: Option<u32>,
    pub legendary_resistances: Option<u32>,
    /// The titles of its attacks with a magic weapon.
    pub magical: Vec<String>,
    /// A character's levels in each class, its first class first.
    pub classes: Vec<(Id, u32)>,
    /// The sheet names all of its spells, so its classes give none.
    pub lists_spells: bool,
    /// What a character's sheet lists by name alone.
    pub named_features: Vec<String>,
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

    /// The same, from a format that keeps the parts apart.
    pub fn read_kind_of(&mut self, size: &str, kind: &str, subtype: &str, alignment: &str) {
        let subtype = if subtype.trim().is_empty() { String::new() } else { format!(" ({subtype})") };
        self.read_kind(&format!("{size} {kind}{subtype}, {alignment}"));
        if !pattern!("<size>|^$").is_match(&flat(size).to_lowercase()) {
            self.not_understood("Size", size);
        }
    }

    /// `30 ft., fly 60 ft.`: the fastest counts.
    pub fn read_speed(&mut self, line: &str) {
        let line = &in_feet(line);
        let lower = flat(line).to_lowercase();
        let speeds = pattern!("[0-9]{1,5}").find_iter(&lower).filter_map(|feet| feet.as_str().parse().ok());
        let fastest = speeds.max().filter(|_| !pattern!(r"[0-9] ?(?:km|kilomet|mi\b|mile|mph|sq)").is_match(&lower));
        self.creature.speed = fastest.map(Feet::new);
        self.creature.fly_speed =
            number_in(&lower, pattern!(r"\bfly(?:ing)?(?: speed)?:? ([1-9][0-9]{0,4})")).map(Feet::new);
        let walks = number_in(&lower, pattern!(r"(?:^|walk )([0-9]{1,5})")).is_some_and(|feet: i64| feet > 5);
        if lower.contains("swim") && !walks && self.creature.fly_speed.is_none() {
            self.creature.feats.push(AQUATIC);
        }
        if fastest.is_none() && !line.trim().is_empty() {
            self.not_understood("Speed", line);
        } else if !pattern!(r"^(?:walk )?[0-9]*(?:<feet>)?$").is_match(&lower) {
            self.note("Speed", line);
        }
    }

    /// `blindsight 10 ft., darkvision 60 ft., passive Perception 12`.
    pub fn read_senses(&mut self, line: &str) {
        let line = &in_feet(line);
        let lower = flat(line).to_lowercase();
        let reach = |sense| number_in(&lower, sense).map(Feet::new).unwrap_or_default();
        let senses = Senses {
            darkvision: reach(pattern!("darkvision:? ([0-9]{1,5})")),
            blindsight: reach(pattern!("blindsight:? ([0-9]{1,5})")),
            truesight: reach(pattern!("truesight:? ([0-9]{1,5})")),
        };
        self.creature.senses = Some(senses).filter(|senses| *senses != Senses::default());
        self.note("Senses", line);
    }

    pub fn read_senses_with(&mut self, line: &str, passive: Option<i32>) {
        let passive = passive.map(|passive| format!("passive Perception {passive}"));
        let parts: Vec<_> = [line].into_iter().filter(|line| !line.is_empty()).chain(passive.as_deref()).collect();
        self.read_senses(&parts.join(", "));
    }

    /// `Perception +4, Stealth +6`.
    pub fn read_skills(&mut self, line: &str) {
        self.note("Skills", line);
        let bonus = |entry: &str| {
            let (name, bonus) = entry.trim().rsplit_once(' ')?;
            Some((Id::new(name).as_str().parse().ok()?, bonus.parse().ok()?))
        };
        self.creature.skills.extend(line.split(',').filter_map::<(SkillName, i32), _>(bonus));
    }

    /// `15 (natural armor)`.
    pub fn read_armor(&mut self, text: &str) -> Result<(), String> {
        let text = text.trim();
        if !text.is_empty() {
            self.creature.ac = Some(leading_number("AC", text)?);
            self.note("Armor", text.trim_start_matches(char::is_numeric).trim_matches([' ', '(', ')']));
        }
        Ok(())
    }

    pub fn other_armor(&mut self, text: &str) {
        self.warnings.push(format!("its other AC, {}, is kept as a note", excerpt(text)));
        self.note("Other AC", text);
    }

    /// `45 (6d10 + 12)`.
    pub fn read_hit_points(&mut self, text: &str) -> Result<(), String> {
        let text = flat(text);
        if pattern!("^[0-9]+ ?(?:[+×x]|plus|times)").is_match(&text) {
            return Err(format!("its HP is '{}', which depends on something else; put a number there", excerpt(&text)));
        }
        if !text.is_empty() {
            self.creature.max_hp = Some(leading_number("HP", &text)?.into());
            self.read_hit_dice(&text);
        }
        Ok(())
    }

    /// Adds the Constitution that some formats leave out of their hit dice, where the stated HP bear that out.
    pub fn complete_hit_dice(&mut self) {
        let Some(dice) = self.creature.hit_dice.clone().filter(|dice| dice.modifier() == 0) else { return };
        let count: Amount = number_in(&dice.to_string(), pattern!("^([0-9]+)d")).unwrap_or(0);
        let whole = dice.plus(count * Amount::from(self.modifier(Ability::Con)));
        if Some(whole.average().floor() as Amount) == self.creature.max_hp {
            self.creature.hit_dice = Some(whole);
        }
    }

    pub fn set_temp_hp(&mut self, hp: Option<i32>) {
        self.creature.set.extend(hp.filter(|hp| *hp > 0).map(|hp| ("temp_hp".into(), hp.to_string())));
    }

    /// `advantage`, `disadvantage`, or nothing.
    pub fn read_initiative_roll(&mut self, how: &str) {
        let (advantage, disadvantage) = (matches!(how, "advantage" | "adv"), matches!(how, "disadvantage" | "dis"));
        if advantage || disadvantage {
            let word = if advantage { "Advantage" } else { "Disadvantage" };
            self.creature.traits.push(FeatureDef {
                name: format!("{word} on Initiative"),
                modifiers: vec![Modifier { advantage, disadvantage, ..Modifier::of(Stat::Initiative) }],
                ..FeatureDef::default()
            });
        } else if !how.is_empty() {
            self.not_understood("Initiative", how);
        }
    }

    /// A score that is missing, or will be refused, counts as the nearest usable one.
    pub fn modifier(&self, ability: Ability) -> i32 {
        Ability::modifier(self.scores[ability as usize].unwrap_or(10).clamp(0, 100))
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

fn leading_number(what: &str, text: &str) -> Result<i32, String> {
    number_in(&pattern!("([0-9]),([0-9]{3})").replace_all(text, "$1$2"), pattern!(r"^([0-9]+)(?:$|[ (,;])"))
        .ok_or_else(|| format!("its {what} is '{}', which is not a whole number", excerpt(text)))
}

/// `H` as `Huge`. Anything else stays as it is.
pub fn size_of_letter(letter: &str) -> &str {
    let sizes = ["Tiny", "Small", "Medium", "Large", "Huge", "Gargantuan"];
    sizes.into_iter().find(|size| size[..1].eq_ignore_ascii_case(letter.trim())).unwrap_or(letter)
}
