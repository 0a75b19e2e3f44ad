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
    Campaign(Errand),
}

impl From<Request> for Order {
    fn from(request: Request) -> Self {
        Self::Request(Box::new(request))
    }
}
