//! A mistake in a definition, and the way to it from the top of its file.

use std::fmt;

/// One step of the way from the top of a file to a value.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Key(&'static str),
    Item(usize),
    Level(u32),
}

impl From<&'static str> for Step {
    fn from(key: &'static str) -> Self {
        Self::Key(key)
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Item(index)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Key(key) => key.fmt(formatter),
            Self::Item(index) => (index + 1).fmt(formatter),
            Self::Level(level) => level.fmt(formatter),
        }
    }
}

#[derive(Debug)]
pub struct Fault {
    pub path: Vec<Step>,
    /// The word to point at, where the path ends at a list or a map.
    pub culprit: Option<String>,
    pub cause: String,
}
