//! Reading a line, and doing what it says.

use std::path::Path;

use super::{
    args::Args,
    campaign::run_errand,
    commands, help, lookup, markdown,
    order::Order,
    words::{self, MAX_LINE, line_too_long},
};
use crate::session::{Refusal, Reply, Session};

/// Writes the fight as a scene. That plays lines in turn, so it is handed in from above.
pub type SceneExport = fn(&mut Session, &Path) -> Result<Reply, Refusal>;

pub fn parse(session: &Session, line: &str) -> Result<Option<Order>, Refusal> {
    if line.len() > MAX_LINE {
        return Err(line_too_long());
    }
    let line = words::without_marks(line);
    let line = line.trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    let line = super::comment::without_comment(session, line);
    let read = |line: &str| {
        let (command, start) = commands::find(line)?;
        // A stat block has quoting rules of its own.
        if words::has_open_quote(line) && command.name != "define" {
            return Err(Refusal::new("A quote is opened and never closed. Inside quotes, write one as two."));
        }
        (command.parse)(&Args::new(session, command.syntax(), &line[start..])?)
    };
    let untagged = |refusal| super::comment::without_tag(line).and_then(|line| read(line).ok()).ok_or(refusal);
    read(line).or_else(untagged).map(Some).map_err(|refusal| lookup::without_secrets(session, line, refusal))
}

pub fn obey(session: &mut Session, order: Order, export_scene: SceneExport) -> Result<Reply, Refusal> {
    match order {
        Order::Request(request) => session.execute(*request),
        Order::Help(None) => Ok(help::help(None)),
        Order::Help(Some(topic)) => match commands::find(&topic) {
            Ok((command, _)) => Ok(help::help(Some(command))),
            Err(refusal) => Err(lookup::without_secrets(session, &topic, refusal)),
        },
        Order::ExportScene(file) => export_scene(session, &file),
        Order::ExportLog(file, audience) => markdown::export(session, &file, audience),
        Order::Amend { back, line, preview } => {
            let step =
                session.step_back(back).ok_or_else(|| Refusal::new("That is further back than undo reaches."))?;
            super::amend::amend(session, step, &line, preview, parse)
        }
        Order::Share(file, creature) => super::share::export(session, &file, creature.as_deref()),
        Order::Campaign(errand) => run_errand(session, errand),
        Order::Phones(_) => Err(Refusal::new(
            "Nobody is invited. Use Players ▸ Invite players in the window, or start with skirmish run --serve.",
        )),
    }
}
