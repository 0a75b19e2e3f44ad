//! The console: command lines as requests, completion, help, and scenes.

mod args;
#[cfg(test)]
mod bestiary_tests;
mod campaign;
mod commands;
mod complete;
mod help;
mod lookup;
mod markdown;
mod names;
mod path;
mod scene;
mod split;
#[cfg(test)]
mod tests;
mod words;

use std::path::PathBuf;

pub use campaign::{Errand, run_errand};
pub use complete::{Completion, complete};
#[cfg(feature = "gui")]
pub use markdown::log_markdown;
#[cfg(feature = "gui")]
pub use names::living as find_living;
pub use path::parse_path;
pub use scene::{SceneFailures, SceneResult, is_scene, junit, run_scenes, run_scenes_in};
pub use words::{MAX_LINE, line_too_long};

use self::{args::Args, commands::Command};
use crate::{
    rules::Audience,
    session::{Refusal, Reply, Request, Session},
};

/// What a line asks for.
enum Order {
    Request(Box<Request>),
    Help(Option<&'static Command>),
    ExportScene(PathBuf),
    ExportLog(PathBuf, Audience),
    Campaign(Errand),
}

impl From<Request> for Order {
    fn from(request: Request) -> Self {
        Self::Request(Box::new(request))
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
            Some(order) => obey(self, order),
            None => Ok(Reply::default()),
        }
    }
}

fn parse(session: &Session, line: &str) -> Result<Option<Order>, Refusal> {
    if line.len() > MAX_LINE {
        return Err(line_too_long());
    }
    let line = words::without_marks(line);
    let line = line.trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    let read = || {
        let (command, start) = commands::find(line)?;
        // A stat block has quoting rules of its own.
        if words::has_open_quote(line) && command.name != "define" {
            return Err(Refusal::new("A quote is opened and never closed. Inside quotes, write one as two."));
        }
        (command.parse)(&Args::new(session, command, &line[start..])?)
    };
    read().map(Some).map_err(|refusal| lookup::without_secrets(session, line, refusal))
}

fn obey(session: &mut Session, order: Order) -> Result<Reply, Refusal> {
    match order {
        Order::Request(request) => session.execute(*request),
        Order::Help(topic) => Ok(help::help(topic)),
        Order::ExportScene(file) => scene::export(session, &file),
        Order::ExportLog(file, audience) => markdown::export(session, &file, audience),
        Order::Campaign(errand) => run_errand(session, errand),
    }
}
