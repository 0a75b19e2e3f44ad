//! What a line asks for.

use std::path::PathBuf;

use super::campaign::Errand;
use crate::{rules::journal::Audience, session::Request};

pub enum Order {
    Request(Box<Request>),
    /// With a command's name, as it was typed.
    Help(Option<String>),
    ExportScene(PathBuf),
    ExportLog(PathBuf, Audience),
    /// The board, or else the stat block of this name.
    Share(PathBuf, Option<String>),
    Campaign(Errand),
    /// An empty line drops the step.
    Amend {
        back: usize,
        line: String,
        preview: bool,
    },
    Phones(PhonesErrand),
}

impl From<Request> for Order {
    fn from(request: Request) -> Self {
        Self::Request(Box::new(request))
    }
}

/// What the game master can say about the players' phones. Whoever serves them carries it out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PhonesErrand {
    List,
    /// Allows or denies what waits under this number or character, or `all`. Empty, the one thing that waits.
    Decide {
        which: String,
        allow: bool,
    },
    /// Takes this character from its phone.
    Remove(String),
    /// Whether the players' requests wait for the game master.
    Hold(bool),
    Revoke,
}
