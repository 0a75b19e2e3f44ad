//! Recognises traits, reactions and actions by the rows of `assets/import_patterns.ron` and `import_actions.ron`.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde::{Deserialize, Deserializer, de::DeserializeOwned};

use super::{
    prose::Heading,
    text::{compile, count, flat, group, one_line, pattern, slug, without_brackets},
};
use crate::{
    data::schema::{ActionDef, Activation, Application, Catalog, CreatureDef, Expr, Size, ron_dialect},
    units::Id,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Patterns {
    traits: Vec<Row>,
    reactions: Vec<Row>,
    actions: Vec<Row>,
    riders: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    #[serde(default)]
    name: Option<Pattern>,
    #[serde(default)]
    text: Vec<Pattern>,
    gives: String,
    #[serde(default)]
    only_if: Option<Expr>,
    #[serde(default)]
    amends: Option<(Id, String)>,
    #[serde(default)]
    without: Vec<Id>,
}

/// What some words that were left to the game master add to an action.
pub struct Rider {
    pub gives: ActionDef,
    pub only_if: Option<Expr>,
    pub amends: Option<(Id, Application)>,
    pub without: Vec<Id>,
}

type Blanks<'a> = BTreeMap<&'a str, String>;

struct Pattern(Regex);

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|source| Self(compile(&source)))
    }
}

const SOURCE: &str = include_str!("../../../assets/import_patterns.ron");
/// A test reads the file, so the fallback is never seen.
static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| ron_dialect().from_str(SOURCE).unwrap_or_default());

const ACTION_SOURCE: &str = include_str!("../../../assets/import_actions.ron");
static ACTIONS: LazyLock<Patterns> = LazyLock::new(|| ron_dialect().from_str(ACTION_SOURCE).unwrap_or_default());

/// A whole action that is known by its name or its words.
pub fn of_action(name: &str, text: &str, catalog: &Catalog) -> Option<ActionDef> {
    first_match(&ACTIONS.actions, name, text, None, catalog)
}

/// Takes all that is known out of `left`, a part of the text of the action with this name.
pub fn take_riders(name: &str, text: &str, left: &mut String, catalog: &Catalog) -> Vec<Rider> {
    let (name, text) = (slug(&without_brackets(name)), flat(text).to_ascii_lowercase());
    let mut riders = Vec::new();
    for row in &ACTIONS.riders {
        let Some(Pattern(own)) = row.text.first() else { continue };
        loop {
            let lower = left.to_ascii_lowercase();
            let Some(span) = own.find(&lower).map(|found| found.range()).filter(|span| !span.is_empty()) else { break };
            let subjects = std::iter::once(lower.as_str()).chain(std::iter::repeat(text.as_str()));
            let rider = row.blanks(name.as_str(), subjects, &text, catalog).and_then(|blanks| {
                let amends = match &row.amends {
                    Some((effect, terms)) => Some((*effect, filled(terms, &blanks)?)),
                    None => None,
                };
                Some(Rider {
                    gives: filled(&row.gives, &blanks)?,
                    only_if: row.only_if.clone(),
                    amends,
                    without: row.without.clone(),
                })
            });
            let Some(rider) = rider else { break };
            riders.push(rider);
            *left = one_line(&format!("{} {}", &left[..span.start], &left[span.end..]));
        }
    }
    riders
}

/// The fields of a stat block that make a trait work.
pub fn of_trait(heading: &Heading, text: &str, catalog: &Catalog) -> Option<CreatureDef> {
    let uses = heading.uses.as_ref().map(|uses| uses.count).filter(|count| *count > 0);
    first_match(&PATTERNS.traits, &heading.name, text, uses, catalog)
}

/// When a reaction may be taken, and what it does.
pub fn of_reaction(action: &ActionDef, text: &str, catalog: &Catalog) -> Option<ActionDef> {
    let rows = if action.takes == Some(Activation::Reaction) { &PATTERNS.reactions[..] } else { &[] };
    first_match(rows, &action.name, text, None, catalog)
}

fn first_match<T: DeserializeOwned>(
    rows: &[Row],
    name: &str,
    text: &str,
    uses: Option<u32>,
    catalog: &Catalog,
) -> Option<T> {
    let (name, text) = (slug(&without_brackets(name)), flat(text).to_ascii_lowercase());
    rows.iter().find_map(|row| {
        let mut blanks = row.blanks(name.as_str(), std::iter::repeat(text.as_str()), &text, catalog)?;
        blanks.extend(uses.map(|count| ("uses", count.to_string())));
        filled(&row.gives, &blanks)
    })
}

impl Row {
    /// What its groups hold, if its name matches and each of its texts matches its subject.
    fn blanks<'a>(
        &self,
        name: &'a str,
        subjects: impl Iterator<Item = &'a str>,
        whole: &str,
        catalog: &Catalog,
    ) -> Option<Blanks<'_>> {
        let mut found = Blanks::new();
        for (Pattern(pattern), subject) in self.name.iter().zip([name]).chain(self.text.iter().zip(subjects)) {
            let captures = pattern.captures(subject)?;
            for key in pattern.capture_names().flatten() {
                let words = captures.name(key).map_or("", |words| words.as_str());
                let value = match key.rsplit_once('_').map_or(key, |(_, ending)| ending) {
                    "types" => types_in(words, catalog),
                    "id" if key != "id" => slug(words).to_string(),
                    "size" => (words.parse::<Size>().ok()? as u8).to_string(),
                    "count" => count(words)?.to_string(),
                    _ => words.to_owned(),
                };
                found.insert(key, value);
            }
        }
        if let Some(dc) = pattern!(r"\bdc ?([0-9]{1,3})").captures(whole) {
            found.entry("dc").or_insert_with(|| group(&dc, 1).to_owned());
        }
        Some(found)
    }
}

/// A blank that nothing fills stays as it is, and then the row does not parse.
fn filled<T: DeserializeOwned>(template: &str, blanks: &Blanks) -> Option<T> {
    let fill = |blank: &Captures| blanks.get(group(blank, 1)).map_or(group(blank, 0), String::as_str).to_owned();
    ron_dialect().from_str(&pattern!(r"\{([a-z_]+)\}").replace_all(template, fill)).ok()
}

/// The damage types that some words name, as the items of a list.
fn types_in(words: &str, catalog: &Catalog) -> String {
    let named = catalog.types.iter().filter(|name| words.contains(name.as_str()));
    named.flat_map(|name| ["\"", name.as_str(), "\","]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{
        load::{bestiary, builtin},
        schema::{Cue, Outcome},
    };

    fn reaction(takes: Activation, text: &str) -> Option<ActionDef> {
        of_reaction(&ActionDef { name: "Ward Off".into(), takes: Some(takes), ..ActionDef::default() }, text, builtin())
    }

    #[test]
    fn the_file_of_patterns_parses() {
        let patterns: Patterns = ron_dialect().from_str(SOURCE).unwrap();
        assert!(!patterns.traits.is_empty() && !patterns.reactions.is_empty());
        let patterns: Patterns = ron_dialect().from_str(ACTION_SOURCE).unwrap();
        assert!(!patterns.actions.is_empty() && !patterns.riders.is_empty());
    }

    #[test]
    fn a_reaction_is_known_by_its_words_in_either_edition() {
        for text in [
            "The duelist adds 3 to her AC against one melee attack that would hit her.",
            "Trigger: It is hit by a melee attack roll. Response: It adds 3 to its AC against that attack.",
        ] {
            let read = reaction(Activation::Reaction, text).unwrap();
            assert_eq!(
                (read.answers[0].on, read.does),
                (Cue::WouldBeHit, vec![Outcome::AddToAc("3".parse().unwrap())])
            );
            assert_eq!(reaction(Activation::Action, text), None);
        }
        let halves = reaction(Activation::Reaction, "It halves the damage that it takes from an attack that hits it.");
        assert_eq!(halves.unwrap().answers[0].on, Cue::WouldTakeDamage);
        assert_eq!(reaction(Activation::Reaction, "It sighs."), None);
    }

    #[test]
    fn a_trait_lifts_its_numbers_and_types() {
        let read = |title: &str, text: &str| of_trait(&Heading::read(title), text, builtin());
        let text = "It regains 20 hit points at the start of its turn. If it takes radiant damage, damage from holy \
                    water or acid damage, this trait doesn't function.";
        let regeneration = read("Regeneration", text).unwrap().regeneration.unwrap();
        assert_eq!((regeneration.hp, regeneration.from_zero), (20, false));
        assert_eq!(regeneration.stopped_by, ["radiant".into(), "acid".into()]);
        assert_eq!(read("Legendary Resistance (2/Day)", "").unwrap().legendary_resistances, 2);
        assert_eq!(read("Legendary Resistance", ""), None);
    }

    #[test]
    fn every_reaction_of_the_bestiary_plays() {
        let actions = bestiary().values().flat_map(|creature| &creature.actions);
        let reactions: Vec<_> = actions.filter(|action| action.takes == Some(Activation::Reaction)).collect();
        assert_eq!(reactions.len(), 12);
        assert!(reactions.iter().all(|action| action.is_playable() && !action.answers.is_empty()));
        let knows = |monster: &str, spell: &str| bestiary()[&monster.into()].knows.contains(&spell.into());
        assert!(knows("mage", "shield") && knows("mage", "counterspell") && knows("lich", "counterspell"));
    }
}
