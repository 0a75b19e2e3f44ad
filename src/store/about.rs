//! The note beside an autosave.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::session::Session;

/// What a list shows of a fight without opening it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct About {
    pub title: String,
    pub origin: Option<PathBuf>,
    pub status: String,
}

impl About {
    pub fn new(title: &str, origin: Option<&Path>) -> Self {
        let origin = origin.and_then(|file| std::path::absolute(file).ok()).filter(|file| file.to_str().is_some());
        Self { title: title.into(), origin, status: String::new() }
    }

    pub fn updated(&self, session: &Session) -> Self {
        let title = Some(session.title()).filter(|title| !title.is_empty()).unwrap_or(&self.title).into();
        Self { title, status: crate::view::words::describe(session.viewer()), ..self.clone() }
    }
}
