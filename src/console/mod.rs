//! The console: command lines as requests, completion, help, and scenes.

mod amend;
mod args;
#[cfg(test)]
mod bestiary_tests;
mod campaign;
mod command;
mod commands;
mod comment;
mod complete;
mod help;
mod line;
mod lookup;
mod markdown;
mod names;
mod order;
mod path;
mod phones;
mod scene;
mod share;
mod spelling;
mod split;
mod syntax;
#[cfg(test)]
pub mod tests;
mod words;

pub use campaign::{Errand, run_errand};
pub use complete::{Completion, complete};
#[cfg(feature = "gui")]
pub use markdown::log_markdown;
#[cfg(feature = "gui")]
pub use names::living as find_living;
#[cfg(feature = "web")]
pub use order::PhonesErrand;
pub use path::parse_path;
pub use scene::{SceneFailures, SceneResult, is_scene, junit, run_scenes, run_scenes_in};
pub use words::MAX_LINE;

use self::line::{obey, parse};
use crate::session::{Refusal, Reply, Session};

/// What a line asks of whoever serves the phones, if it is a `phones` command.
#[cfg(feature = "web")]
pub fn phones_errand(session: &Session, line: &str) -> Option<PhonesErrand> {
    commands::find(line).ok().filter(|(command, _)| command.name == "phones")?;
    match parse(session, line) {
        Ok(Some(order::Order::Phones(errand))) => Some(errand),
        _ => None,
    }
}

impl Session {
    /// Runs one console command, such as `damage wolf 2 5 --type fire`.
    ///
    /// A blank line, or one that starts with `#`, does nothing.
    ///
    /// # Errors
    ///
    /// A refusal names its cause, and leaves the fight as it was.
    pub fn run(&mut self, line: &str) -> Result<Reply, Refusal> {
        match parse(self, line)? {
            Some(order) => obey(self, order, scene::export),
            None => Ok(Reply::default()),
        }
    }
}

/// The line that a step stands for, with the names of its time.
#[cfg(feature = "gui")]
pub use amend::line_of_step;

/// Puts `lines` in the place of the step with this serial, or only says what that would change.
#[cfg(feature = "gui")]
pub fn amend_step(session: &mut Session, step: u64, lines: &str, preview: bool) -> Result<Reply, Refusal> {
    amend::amend(session, step, lines, preview, parse)
}
