//! How a scene went.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use crate::units::printable;

/// How one scene went. A file that cannot be read counts as one scene that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneResult {
    pub file: PathBuf,
    pub title: String,
    pub failure: Option<Failure>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Counted from 1; 0 for the file as a whole.
    pub line: usize,
    pub command: String,
    pub expected: String,
    pub actual: String,
}

impl SceneResult {
    pub(super) fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        let failure = Failure { line: 0, command: String::new(), expected: "scenes".into(), actual: cause.to_string() };
        Self { file: path.into(), title: "cannot be read".into(), failure: Some(failure) }
    }

    /// The file, the line, and what was expected and found, if it failed.
    pub fn report(&self) -> Option<String> {
        let Failure { line, command, expected, actual } = self.failure.as_ref()?;
        let line = if *line == 0 { String::new() } else { format!(":{line}") };
        let mut report = format!("{}{line}: {}", self.file.display(), self.title);
        for (label, text) in [("command:", command), ("expected:", expected), ("actual:", actual)] {
            if !text.is_empty() {
                report += &format!("\n  {label:<10}{}", text.trim_end().replace('\n', "\n            "));
            }
        }
        Some(printable(&report))
    }
}
