//! Forgiving access to a JSON or YAML object, and the fields that 5e-bits and Open5e spell alike.

use std::borrow::Cow;

use serde_json::Value;

use crate::data::{
    import::{
        block::{Feature, Section, StatBlock},
        text::{excerpt, flat, group, pattern},
    },
    schema::Resistance,
};

#[derive(Clone, Copy)]
pub struct Record<'a>(pub &'a Value);

fn letters(key: &str) -> impl Iterator<Item = u8> {
    key.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

impl<'a> Record<'a> {
    /// A field that is not null, whatever its case and however its words are joined.
    pub fn get(self, field: &str) -> Option<Record<'a>> {
        let fields = self.0.as_object()?;
        let alike = || fields.iter().find(|(key, _)| letters(key).eq(letters(field))).map(|(_, value)| value);
        fields.get(field).or_else(alike).filter(|value| !value.is_null()).map(Record)
    }

    /// A field by its dotted path.
    pub fn at(self, path: &str) -> Option<Self> {
        path.split('.').try_fold(self, Self::get)
    }

    pub fn text_at(self, path: &str) -> String {
        self.at(path).map(Record::as_text).unwrap_or_default()
    }

    /// The first of these fields that says anything.
    pub fn first_text(self, fields: &[&str]) -> String {
        fields.iter().map(|field| self.text(field)).find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// A small whole number, so that sums of them cannot overflow.
    pub fn int(self, field: &str) -> Option<i32> {
        self.number::<i16>(field).ok().flatten().map(i32::from)
    }

    pub fn flag(self, field: &str) -> bool {
        self.text(field) == "true"
    }

    /// The keys and values of a table.
    pub fn entries(self, field: &str) -> Vec<(&'a str, Self)> {
        let table = self.get(field).and_then(|table| table.0.as_object());
        table.into_iter().flatten().map(|(key, value)| (key.as_str(), Record(value))).collect()
    }

    /// Names the fields that say something and are not among `known`, so that a newer format loses nothing in silence.
    pub fn name_unread(self, mut block: StatBlock, known: &str) -> StatBlock {
        let is_known =
            |key: &str| known.split_whitespace().any(|known| letters(known).eq(letters(key.trim_end_matches("_json"))));
        let says_something =
            |value| !matches!(Record(value).as_text().as_str(), "" | "0" | "false" | "null" | "[]" | "{}");
        let unread =
            self.0.as_object().into_iter().flatten().filter(|(key, value)| !is_known(key) && says_something(value));
        let unread: Vec<_> = unread.take(20).map(|(key, _)| excerpt(key)).collect();
        if !unread.is_empty() {
            block.warnings.push(format!("fields that were not read: {}", unread.join(", ")));
        }
        block
    }

    /// The stat block inside a database row or a persistent character.
    pub fn unwrapped(self) -> Self {
        self.get("fields").or_else(|| self.get("stat_block")).filter(|inner| inner.0.is_object()).unwrap_or(self)
    }

    pub fn is_list(self, field: &str) -> bool {
        self.get(field).is_some_and(|value| value.0.is_array())
    }

    /// The items of a list. A lone value is a list of one.
    pub fn items(self, field: &str) -> Vec<Record<'a>> {
        self.get(field).map_or_else(Vec::new, Record::as_items)
    }

    pub fn as_items(self) -> Vec<Record<'a>> {
        match self.0 {
            Value::Array(items) => items.iter().map(Record).collect(),
            Value::Null => Vec::new(),
            Value::String(text) if text.trim().is_empty() => Vec::new(),
            _ => vec![self],
        }
    }

    pub fn text(self, field: &str) -> String {
        self.get(field).map(Record::as_text).unwrap_or_default()
    }

    /// Any value in words: a list with commas, a reference by its name, a table as `key value`.
    pub fn as_text(self) -> String {
        match self.0 {
            Value::Null => String::new(),
            Value::String(text) => text.trim().to_owned(),
            Value::Array(items) => items.iter().map(|item| Record(item).as_text()).collect::<Vec<_>>().join(", "),
            Value::Object(fields) => self.get("name").or_else(|| self.get("index")).map_or_else(
                || {
                    let said = fields.iter().filter(|(_, value)| !value.is_null() && **value != Value::Bool(false));
                    let pair = |(key, value): (&String, &Value)| match value {
                        Value::Bool(_) => key.clone(),
                        _ => format!("{} {}", key.replace('_', " "), Record(value).as_text()),
                    };
                    said.map(pair).collect::<Vec<_>>().join(", ")
                },
                Record::as_text,
            ),
            other => other.to_string(),
        }
    }

    /// A whole number, which may be quoted or have a note after it: `"15 (natural armor)"`.
    pub fn number<T: std::str::FromStr>(self, field: &str) -> Result<Option<T>, String> {
        self.get(field).map_or(Ok(None), |value| value.as_number(field))
    }

    pub fn as_number<T: std::str::FromStr>(self, what: &str) -> Result<Option<T>, String> {
        let value = if self.0.is_object() { self.get("value") } else { Some(self) };
        let text = flat(&value.map(Record::as_text).unwrap_or_default());
        if text.is_empty() {
            return Ok(None);
        }
        let number = pattern!(r"^([+-]?[0-9]+)(?:\.0+)?(?: *\(.*)?$").captures(&text);
        let number = number.and_then(|found| group(&found, 1).parse().ok());
        number
            .map(Some)
            .ok_or_else(|| format!("its {what} is '{}', which is not a usable whole number", excerpt(&text)))
    }

    /// A field, or the JSON inside the string `FIELD_json`, as Open5e's database keeps it.
    pub fn embedded(self, field: &str, block: &mut StatBlock) -> Cow<'a, Value> {
        let Some(Record(value)) = self.get(field).or_else(|| self.get(&format!("{field}_json"))) else {
            return Cow::Owned(Value::Null);
        };
        match value.as_str().map(str::trim) {
            Some(text) if text == "null" || text.starts_with(['[', '{']) => {
                Cow::Owned(serde_json::from_str(text).unwrap_or_else(|_| {
                    block.not_understood(field, text);
                    Value::Null
                }))
            }
            _ => Cow::Borrowed(value),
        }
    }
}

/// Reads one list of `{name, desc}`. `complete` adds what only one format knows.
pub fn read_features(block: &mut StatBlock, section: Section, list: Record, complete: fn(Record, &mut Feature)) {
    for item in list.as_items() {
        let text = ["desc", "content", "description"].iter().find_map(|field| item.get(field));
        let paragraphs = text.map(Record::as_items).unwrap_or_default();
        let text = paragraphs.into_iter().map(Record::as_text).collect::<Vec<_>>().join("\n");
        let mut feature = Feature::new(section, item.text("name").trim_end_matches(','), text);
        if !item.0.is_object() {
            block.not_understood("Trait or action", &item.as_text());
        } else if !feature.title.is_empty() || !feature.text.is_empty() {
            complete(item, &mut feature);
            block.features.push(feature);
        }
    }
}

/// Everything but AC, saves and skills.
pub fn read_snake_case(
    block: &mut StatBlock,
    record: Record,
    complete: fn(Record, &mut Feature),
) -> Result<(), String> {
    block.creature.max_hp = record.number("hit_points")?;
    for (score, field) in block.scores.iter_mut().zip(crate::data::schema::Ability::IN_FULL) {
        *score = record.number(field)?;
    }
    block.read_kind_of(&record.text("size"), &record.text("type"), &record.text("subtype"), &record.text("alignment"));
    let either = |first, second| record.get(first).or_else(|| record.get(second)).map(Record::as_text);
    block.read_hit_dice(&either("hit_points_roll", "hit_dice").unwrap_or_default());
    block.read_challenge(&either("challenge_rating", "cr").unwrap_or_default());
    let speed = record.embedded("speed", block);
    block.read_speed(&Record(&speed).as_text());
    for (field, is) in [
        ("damage_vulnerabilities", Resistance::Vulnerable),
        ("damage_resistances", Resistance::Resistant),
        ("damage_immunities", Resistance::Immune),
    ] {
        block.damage_lines.extend(record.items(field).into_iter().map(|phrase| (is, phrase.as_text())));
    }
    block.condition_immunities = record.text("condition_immunities");
    block.read_senses(&record.text("senses"));
    block.note("Languages", &record.text("languages"));
    block.note("", &record.text("desc"));
    block.legendary_intro = record.text("legendary_desc");
    for (field, section) in [
        ("special_abilities", Section::Traits),
        ("actions", Section::Actions),
        ("bonus_actions", Section::BonusActions),
        ("reactions", Section::Reactions),
        ("legendary_actions", Section::Legendary),
        ("lair_actions", Section::Lair),
    ] {
        let list = record.embedded(field, block);
        read_features(block, section, Record(&list), complete);
    }
    Ok(())
}
