//! The brackets, keys and words of a RON file, each with its position.
//!
//! The `ron` crate reads definitions into types but forgets where they stood, drops bare words that no
//! type claims, and lets a repeated key win silently. The outline keeps all three.

use std::{collections::HashSet, ops::Range};

use crate::units::{MAX_CREATURES, fold};

const MAX_DEPTH: usize = 64;
/// Bounds the memory that a file of nothing but commas and digits could take.
const MAX_VALUES: usize = 10_000_000;
/// As many as a board holds, so that a file with more creatures is refused before the rest of it is read.
const MAX_ITEMS: usize = MAX_CREATURES;

#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

pub type Mistake = (Position, String);

#[derive(Debug)]
pub struct Node {
    pub span: Range<usize>,
    pub at: Position,
    pub shape: Shape,
}

#[derive(Debug)]
pub enum Shape {
    /// A number or a bare word.
    Word(String),
    Quoted(String),
    /// Values with no keys, in any brackets.
    List(Vec<Node>),
    /// Keys and their values, in any brackets.
    Fields(Vec<(Node, Node)>),
}

impl Node {
    /// The text of a word, number or string.
    pub fn text(&self) -> Option<&str> {
        match &self.shape {
            Shape::Word(text) | Shape::Quoted(text) => Some(text),
            Shape::List(_) | Shape::Fields(_) => None,
        }
    }

    fn fields(&self) -> &[(Self, Self)] {
        match &self.shape {
            Shape::Fields(fields) => fields,
            _ => &[],
        }
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        self.fields().iter().find(|(key, _)| key.text() == Some(name)).map(|(_, value)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = &Self> {
        self.fields().iter().map(|(_, value)| value)
    }

    /// The first word, number or string in it, keys included, that passes `test`.
    pub fn find(&self, test: &impl Fn(&Self) -> bool) -> Option<&Self> {
        match &self.shape {
            Shape::Word(_) | Shape::Quoted(_) => Some(self).filter(|leaf| test(leaf)),
            Shape::List(items) => items.iter().find_map(|item| item.find(test)),
            Shape::Fields(fields) => fields.iter().find_map(|(key, value)| key.find(test).or_else(|| value.find(test))),
        }
    }
}

/// Whether `text` is a save, as opposed to a file that a person wrote.
pub fn is_save(text: &str) -> bool {
    let mut reader = Reader::new(text);
    reader.skip_preamble().is_ok()
        && ["(", "skirmish_save", ":"].iter().all(|token| reader.skip_blanks().is_ok() && reader.take(token))
}

pub fn parse(text: &str) -> Result<Node, Mistake> {
    let mut reader = Reader::new(text);
    reader.skip_preamble()?;
    if reader.rest().is_empty() {
        return Err((reader.at, "the file is empty; the least that it can hold is ( )".into()));
    }
    let root = reader.value(0)?;
    reader.skip_blanks()?;
    if reader.rest().is_empty() {
        Ok(root)
    } else if root.text().is_some() {
        Err((root.at, "a file is one pair of round brackets, with its fields inside: (title: \"...\")".into()))
    } else {
        Err((reader.at, "there is more after the file's closing bracket".into()))
    }
}

struct Reader<'a> {
    text: &'a str,
    offset: usize,
    at: Position,
    values: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, offset: 0, at: Position { line: 1, column: 1 }, values: 0 }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let passed = &self.rest()[..bytes];
        for c in passed.chars() {
            self.at.column += 1;
            if c == '\n' {
                self.at = Position { line: self.at.line + 1, column: 1 };
            }
        }
        self.offset += bytes;
        passed
    }

    fn advance_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest().find(|c| !test(c)).unwrap_or(self.rest().len()))
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Whether a word and a colon come next, as they do after a forgotten comma.
    fn is_at_key(&self) -> bool {
        self.rest().trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with(':')
    }

    /// Passes the `#![enable(..)]` lines that other RON tools write.
    fn skip_preamble(&mut self) -> Result<(), Mistake> {
        self.skip_blanks()?;
        while self.take("#![") {
            self.advance_while(|c| c != ']');
            self.take("]");
            self.skip_blanks()?;
        }
        Ok(())
    }

    fn skip_blanks(&mut self) -> Result<(), Mistake> {
        loop {
            self.advance_while(char::is_whitespace);
            let start = self.at;
            if !self.rest().starts_with('/') {
                return Ok(());
            } else if self.take("//") {
                self.advance_while(|c| c != '\n');
            } else if self.take("/*") {
                let mut open = 1;
                while open > 0 {
                    self.advance_while(|c| c != '*' && c != '/');
                    if self.take("*/") {
                        open -= 1;
                    } else if self.take("/*") {
                        open += 1;
                    } else if !self.take("*") && !self.take("/") {
                        return Err((start, "this comment is never closed with */".into()));
                    }
                }
            } else {
                return Ok(());
            }
        }
    }

    fn value(&mut self, depth: usize) -> Result<Node, Mistake> {
        let (start, at) = (self.offset, self.at);
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err((at, "the file is past the limit of 10,000,000 values".into()));
        }
        if ["\"", "r\"", "r#\"", "r##"].iter().any(|quote| self.rest().starts_with(quote)) {
            let shape = Shape::Quoted(self.string()?);
            return Ok(Node { span: start..self.offset, at, shape });
        }
        let raw = self.take("r#");
        let word = self.advance_while(|c| c.is_alphanumeric() || "_.+-%".contains(c));
        let word_end = self.offset;
        self.skip_blanks()?;
        let follows_on_line = self.at.line == at.line && !word.is_empty();
        let shape = match self.rest().chars().next() {
            Some(next)
                if follows_on_line
                    && (next == '/' || next == '\'' || (next.is_alphanumeric() && !self.is_at_key())) =>
            {
                let phrase = self.text[start..].split([',', ')', ']', '}', '\n']).next().unwrap_or(word).trim();
                return Err((at, format!("put {phrase} in quotes: \"{phrase}\"")));
            }
            Some('(') if word.is_empty() || word.starts_with(char::is_uppercase) => self.group("(", ")", depth)?,
            Some('[') if word.is_empty() => self.group("[", "]", depth)?,
            Some('{') if word.is_empty() => self.group("{", "}", depth)?,
            other if word.is_empty() => return Err((at, unexpected(other))),
            _ if !raw && needs_quotes(word) => return Err((at, format!("put {word} in quotes: \"{word}\""))),
            _ => return Ok(Node { span: start..word_end, at, shape: Shape::Word(word.into()) }),
        };
        Ok(Node { span: start..self.offset, at, shape })
    }

    fn string(&mut self) -> Result<String, Mistake> {
        let (rest, at) = (self.rest(), self.at);
        let plain = rest.strip_prefix('"').and_then(|body| body.split_once('"')).map(|(body, _)| body);
        if let Some(body) = plain.filter(|body| !body.contains('\\')) {
            self.advance(body.len() + 2);
            return Ok(body.into());
        }
        let mut deserializer = ron::Deserializer::from_str(rest).map_err(|error| (at, error.code.to_string()))?;
        let text = serde::Deserialize::deserialize(&mut deserializer).map_err(|error| match error {
            ron::Error::InvalidEscape(_) => (at, "in quotes, a backslash is written twice: \\\\".into()),
            _ => (at, "these quotes are never closed".into()),
        })?;
        self.advance(rest.len() - deserializer.remainder().len());
        Ok(text)
    }

    fn group(&mut self, open: &str, close: &str, depth: usize) -> Result<Shape, Mistake> {
        let opened = self.at;
        if depth >= MAX_DEPTH {
            return Err((opened, format!("nesting is past the limit of {MAX_DEPTH}")));
        }
        self.take(open);
        let (mut items, mut fields, mut keys) = (Vec::new(), Vec::new(), HashSet::new());
        let mut separated = true;
        loop {
            self.skip_blanks()?;
            if self.take(close) {
                return Ok(if fields.is_empty() { Shape::List(items) } else { Shape::Fields(fields) });
            } else if self.rest().is_empty() {
                return Err((opened, format!("this {open} is never closed with {close}")));
            } else if !separated || self.rest().starts_with([')', ']', '}']) {
                let cause = format!("expected a comma, or the {close} that closes the {open} of line {}", opened.line);
                return Err((self.at, cause));
            }
            let first = self.value(depth + 1)?;
            self.skip_blanks()?;
            match first.text().filter(|_| open != "[" && items.is_empty() && self.take(":")) {
                Some(key) if !keys.insert(fold(key)) => return Err((first.at, format!("'{key}' is given twice"))),
                Some(_) => {
                    self.skip_blanks()?;
                    fields.push((first, self.value(depth + 1)?));
                }
                None if !fields.is_empty() || self.rest().starts_with('=') => {
                    return Err((first.at, "expected a name, a colon and a value, as in max_hp: 20".into()));
                }
                None if items.len() >= MAX_ITEMS => {
                    return Err((
                        first.at,
                        "this is past the limit of 100,000 creatures, or other entries, in a list".into(),
                    ));
                }
                None => items.push(first),
            }
            self.skip_blanks()?;
            separated = self.take(",");
        }
    }
}

/// `3s`, `50%` and `2d6+3` are neither numbers nor words to RON.
fn needs_quotes(word: &str) -> bool {
    !word.starts_with(|c: char| c.is_alphabetic() || c == '_') && word.replace('_', "").parse::<f64>().is_err()
}

fn unexpected(found: Option<char>) -> String {
    match found {
        None => "the file ends where a value should be".into(),
        Some('“' | '”' | '„' | '‘' | '’' | '\'') => {
            "text goes in straight double quotes: \"like this\"".into()
        }
        Some('#') => "a comment starts with //".into(),
        Some(other) => format!("expected a value, and found '{}'", other.escape_debug()),
    }
}
