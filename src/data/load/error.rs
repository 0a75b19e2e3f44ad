use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::units::{printable_line, unknown};

/// A mistake in a file. It displays as `path:line:column: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct FileError {
    /// The file, as it was named.
    pub path: PathBuf,
    /// Counted from 1; 0 when the mistake has no position.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// What is wrong.
    pub cause: String,
}

impl FileError {
    /// A mistake that concerns the whole file.
    pub(crate) fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), line: 0, column: 0, cause: cause.to_string() }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let position = if self.line == 0 { String::new() } else { format!(":{}:{}", self.line, self.column) };
        // A cause quotes the file, and the file's escape codes must not reach a terminal.
        let text = format!("{}{position}: {}", self.path.display(), self.cause);
        formatter.write_str(&printable_line(&text))
    }
}

/// Where something was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: Arc<Path>,
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub fn error(&self, cause: impl fmt::Display) -> FileError {
        FileError { line: self.line, column: self.column, ..FileError::new(&self.file, cause) }
    }
}

/// Words a RON error for someone who has never seen the Rust types.
pub(super) fn explain(error: &ron::Error) -> String {
    use ron::Error;
    match error {
        Error::NoSuchStructField { expected, found, .. } => unknown("field", found, *expected).0,
        Error::NoSuchEnumVariant { expected, found, .. } => {
            format!("{} It is one of: {}.", unknown("word", found, *expected), expected.join(", "))
        }
        Error::MissingStructField { field, .. } => format!("the field '{field}' is missing"),
        Error::DuplicateStructField { field, .. } => format!("'{field}' is given twice"),
        Error::ExpectedStructLike | Error::ExpectedNamedStructLike(_) | Error::ExpectedDifferentStructName { .. } => {
            "expected round brackets here: ( )".into()
        }
        Error::ExpectedArray => "expected a list here, in square brackets: [ ]".into(),
        Error::ExpectedMap => "expected a map here, in braces: {\"name\": value}".into(),
        Error::ExpectedInteger | Error::InvalidIntegerDigit { .. } => "expected a whole number".into(),
        Error::ExpectedBoolean => "expected true or false".into(),
        Error::IntegerOutOfBounds => "this number is negative, or past the limit".into(),
        Error::ExceededRecursionLimit => "nesting is past the limit of 64".into(),
        Error::ExpectedDifferentLength { expected, found } => format!("expected {expected}, and found {found} values"),
        Error::Eof => "the file ends too early".into(),
        other => other.to_string(),
    }
}
