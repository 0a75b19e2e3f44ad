use regex::{Captures, Regex};

/// A place in a lower-case sentence. Copy it to try something and come back.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    rest: &'a str,
}

impl<'a> Scan<'a> {
    pub fn new(sentence: &'a str) -> Self {
        Self { rest: sentence.trim_end_matches(['.', ' ']) }
    }

    /// Moves past a match of `pattern`, which starts with `^`.
    pub fn take(&mut self, pattern: &Regex) -> Option<Captures<'a>> {
        let found = pattern.captures(self.rest)?;
        self.rest = &self.rest[found.get(0)?.end()..];
        Some(found)
    }

    pub fn skip(&mut self, pattern: &Regex) -> bool {
        pattern.find(self.rest).inspect(|found| self.rest = &self.rest[found.end()..]).is_some()
    }

    /// Runs `read`, and stays where it was if that finds nothing.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    pub fn rest(&self) -> &'a str {
        self.rest
    }
}
