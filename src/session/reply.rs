//! What a request answers.

use std::fmt;

use crate::{
    data::load::FileError,
    units::{Amount, CreatureId, ParseError, printable},
    view::Line,
};

/// What an accepted command answers. It displays as the console prints it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub(crate) lines: Vec<Line>,
    /// The fight changed, so it wants saving.
    pub(crate) changed: bool,
    pub(crate) created: Vec<CreatureId>,
}

impl Reply {
    pub(crate) fn of<L: Into<Line>>(lines: impl IntoIterator<Item = L>) -> Self {
        Self { lines: lines.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.lines
            .iter()
            .enumerate()
            .try_for_each(|(index, line)| write!(formatter, "{}{line}", if index > 0 { "\n" } else { "" }))
    }
}

/// Why a command was refused. It has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

impl Refusal {
    pub(crate) fn new(text: impl fmt::Display) -> Self {
        Self(printable(&text.to_string()))
    }
}

impl From<ParseError> for Refusal {
    fn from(error: ParseError) -> Self {
        Self::new(error)
    }
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Self {
        Self::new(error)
    }
}

/// What one hit would do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preview {
    pub who: CreatureId,
    pub hp_after: Amount,
    pub line: Line,
}

/// What mending a step would change.
#[derive(Default)]
pub struct Forecast {
    pub differences: Vec<Line>,
    pub left_out: Vec<LeftOut>,
}

/// A step that was refused when it was played again.
pub struct LeftOut {
    pub step: u64,
    pub label: String,
    pub cause: Refusal,
}

pub(super) type Done = Result<(), Refusal>;

pub(super) fn refuse<T>(text: impl fmt::Display) -> Result<T, Refusal> {
    Err(Refusal::new(text))
}
