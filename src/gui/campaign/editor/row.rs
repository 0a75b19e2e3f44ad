//! A line of the editor's form: a value as text, and how to write it into a stat block.

use std::{fmt::Display, str::FromStr};

use crate::{data::schema::CreatureDef, gui::picker::Stock, units::Id};

pub type Write = Box<dyn Fn(&mut CreatureDef, &str) -> Result<(), String> + Send + Sync>;
pub type Change = Box<dyn Fn(&mut CreatureDef) + Send + Sync>;

pub enum Row {
    /// With a way to take away what it heads.
    Heading(String, Option<Change>),
    Value(Value),
}

pub struct Value {
    pub label: String,
    pub hint: &'static str,
    pub text: String,
    /// What a menu beside it offers, and whether a pick is added to a list.
    pub stock: Option<(Stock, bool)>,
    pub write: Write,
}

impl Value {
    pub fn new(
        label: &str,
        text: String,
        write: impl Fn(&mut CreatureDef, &str) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        Self { label: label.into(), hint: "", text, stock: None, write: Box::new(write) }
    }

    pub fn hinted(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub fn one_of(self, stock: Stock) -> Self {
        Self { stock: Some((stock, false)), ..self }
    }

    pub fn some_of(self, stock: Stock) -> Self {
        Self { stock: Some((stock, true)), ..self }
    }
}

pub fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|error: T::Err| match text.trim() {
        "" => "it cannot be empty".into(),
        typed if error.to_string().starts_with("invalid digit") => format!("'{typed}' is no whole number"),
        _ => error.to_string(),
    })
}

/// An empty box is nothing.
pub fn parse_optional<T: FromStr<Err: Display>>(text: &str) -> Result<Option<T>, String> {
    Some(text).filter(|text| !text.trim().is_empty()).map(parse).transpose()
}

pub fn parse_list<T: FromStr<Err: Display>>(text: &str) -> Result<Vec<T>, String> {
    text.split(',').filter(|item| !item.trim().is_empty()).map(parse).collect()
}

pub fn spell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub fn spell_list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn spell_ids<'a>(ids: impl IntoIterator<Item = &'a Id>) -> String {
    spell_list(ids.into_iter().map(|id| id.words()))
}
