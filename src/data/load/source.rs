//! One file's text with its outline: typed reading and the places of mistakes.

use std::{fmt, path::Path, sync::Arc};

use serde::de::DeserializeOwned;

use super::{
    FileError, Place,
    error::explain,
    fault::{Fault, Step},
    outline::{self, Node, Position, Shape},
};
use crate::{data::schema::ron_dialect, units::fold};

pub struct Source {
    pub path: Arc<Path>,
    pub root: Node,
    text: String,
}

fn place(path: &Arc<Path>, at: Position) -> Place {
    Place { file: path.clone(), line: at.line, column: at.column }
}

impl Source {
    /// The text is copied last, so that a file past a limit is refused without that cost.
    pub fn parse(text: &str, path: &Path) -> Result<Self, FileError> {
        let path = Arc::from(path);
        let root = outline::parse(text).map_err(|(at, cause)| place(&path, at).error(cause))?;
        Ok(Self { path, root, text: text.to_owned() })
    }

    pub fn place(&self, node: &Node) -> Place {
        place(&self.path, node.at)
    }

    pub fn error(&self, node: &Node, cause: impl fmt::Display) -> FileError {
        self.place(node).error(cause)
    }

    pub fn spelling(&self, node: &Node) -> &str {
        &self.text[node.span.clone()]
    }

    /// Reads the value at `node` as a `T`.
    pub fn read<T: DeserializeOwned>(&self, node: &Node) -> Result<T, FileError> {
        let mut deserializer = ron::Deserializer::from_str_with_options(self.spelling(node), &ron_dialect())
            .map_err(|error| self.error(node, explain(&error.code)))?;
        T::deserialize(&mut deserializer).and_then(|value| deserializer.end().map(|()| value)).map_err(|error| {
            let culprit = stopped_at(node, node.span.end - deserializer.remainder().len());
            self.error(culprit, spelling_hint(&error, culprit).unwrap_or_else(|| explain(&error)))
        })
    }

    /// The keys and values of `node`, which `example` shows how to write.
    pub fn fields<'a>(&self, node: &'a Node, example: &str) -> Result<&'a [(Node, Node)], FileError> {
        match &node.shape {
            Shape::Fields(fields) => Ok(fields),
            Shape::List(items) if items.is_empty() => Ok(&[]),
            _ => Err(self.error(node, format!("expected names with their values, as in {example}"))),
        }
    }

    pub fn items<'a>(&self, node: &'a Node) -> Result<&'a [Node], FileError> {
        match &node.shape {
            Shape::List(items) => Ok(items),
            _ => Err(self.error(node, explain(&ron::Error::ExpectedArray))),
        }
    }

    /// Follows a fault's path as far as the file spells it out.
    pub fn locate(&self, fault: &Fault) -> FileError {
        let mut node = &self.root;
        for step in &fault.path {
            let next = match (step, &node.shape) {
                (Step::Item(index), Shape::List(items)) => items.get(*index),
                (Step::Key(_) | Step::Level(_), Shape::Fields(fields)) => {
                    fields.iter().find(|(key, _)| spells(key, &step.to_string())).map(|(_, value)| value)
                }
                _ => None,
            };
            let Some(next) = next else { break };
            node = next;
        }
        let culprit = fault.culprit.as_ref().and_then(|word| node.find(&|leaf| spells(leaf, word)));
        self.error(culprit.unwrap_or(node), &fault.cause)
    }
}

fn spells(leaf: &Node, word: &str) -> bool {
    leaf.text().is_some_and(|text| fold(text) == word)
}

/// The innermost part of `node` that the deserializer was at, or had just read, when it stopped at `offset`.
fn stopped_at(node: &Node, offset: usize) -> &Node {
    let reached = |child: &&Node| child.span.start <= offset && (offset < child.span.end || child.text().is_some());
    let child = match &node.shape {
        Shape::List(items) => items.iter().take_while(|item| item.span.start <= offset).last(),
        Shape::Fields(fields) => {
            fields.iter().flat_map(|(key, value)| [key, value]).take_while(|part| part.span.start <= offset).last()
        }
        Shape::Word(_) | Shape::Quoted(_) => None,
    };
    child.filter(reached).map_or(node, |child| stopped_at(child, offset))
}

/// Names are quoted and keywords are not. That is the commonest slip, and RON words it badly.
fn spelling_hint(error: &ron::Error, culprit: &Node) -> Option<String> {
    use ron::Error;
    match (error, &culprit.shape) {
        (Error::ExpectedString | Error::InvalidValueForType { .. }, Shape::Word(word)) => {
            Some(format!("put {word} in quotes: \"{word}\""))
        }
        (Error::ExpectedIdentifier, Shape::Quoted(word)) => Some(format!("write {word} without quotes")),
        (Error::ExpectedInteger | Error::ExpectedBoolean, Shape::Quoted(_)) => {
            Some(format!("{}, without quotes", explain(error)))
        }
        (Error::ExpectedComma | Error::TrailingCharacters, Shape::Word(word)) if word.parse::<f64>().is_ok() => {
            Some(format!("{word} is not a whole number"))
        }
        _ => None,
    }
}
