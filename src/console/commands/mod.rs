//! The table of commands. Parsing, help, completion and the reference in `docs/` all come from it.

mod actions;
mod board;
mod campaign;
mod combat;
mod fifth;
mod ground;
mod health;
mod history;
mod maps;
mod reactions;
mod table;
mod values;

use super::{
    command::Command,
    words::{Word, words},
};
use crate::{
    session::Refusal,
    units::{fold, unknown},
};

pub const AREAS: &[(&str, &[Command])] = &[
    ("Board", board::BOARD),
    ("Battlefield", ground::GROUND),
    ("Maps", maps::MAPS),
    ("Combat", combat::COMBAT),
    ("Turns", combat::TURNS),
    ("Health", health::HEALTH),
    ("Fields", values::FIELDS),
    ("Dice", values::DICE),
    ("History", history::HISTORY),
    ("View", history::VIEW),
    ("Actions", actions::ACTIONS),
    ("5e", fifth::FIFTH),
    ("Reactions", reactions::REACTIONS),
    ("Table", table::TABLE),
    ("Phones", super::phones::PHONES),
    ("Campaign", campaign::CAMPAIGN),
];

pub fn all() -> impl Iterator<Item = &'static Command> {
    AREAS.iter().flat_map(|(_, commands)| *commands)
}

pub fn named(typed: &str) -> Result<&'static Command, Refusal> {
    lookup(typed).ok_or_else(|| {
        let hint = unknown("command", typed, all().map(|command| command.name));
        Refusal::new(format!("{hint} Type help for the list."))
    })
}

fn lookup(typed: &str) -> Option<&'static Command> {
    let name = fold(typed).replace('_', "");
    all().find(|command| command.name == name)
}

/// Where the command's name starts, after the optional `/` and `combat`.
pub fn name_start(line: &str) -> usize {
    let mut rest = line.trim_start().trim_start_matches('/').trim_start();
    if let Some((word, after)) = rest.split_at_checked("combat".len())
        && word.eq_ignore_ascii_case("combat")
        && after.starts_with(|c: char| c == '_' || c.is_whitespace())
    {
        rest = after.trim_start_matches(|c: char| c == '_' || c == '/' || c.is_whitespace());
    }
    line.len() - rest.len()
}

/// The command that `line` starts with, and where its arguments start. `next turn` is `nextturn`.
pub fn find(line: &str) -> Result<(&'static Command, usize), Refusal> {
    let start = name_start(line);
    let ends: Vec<usize> = words(&line[start..]).into_iter().take(3).map(Word::end).map(|end| start + end).collect();
    let first = ends.first().copied().unwrap_or(start);
    match ends.iter().rev().find_map(|end| Some((lookup(&line[start..*end])?, *end))) {
        Some(found) => Ok(found),
        None if first == line.len() && matches!(fold(&line[start..]).as_str(), "" | "combat" | "?") => {
            Ok((named("help")?, first))
        }
        None => Ok((named(&line[start..first])?, first)),
    }
}
