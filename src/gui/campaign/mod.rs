//! Around the fight: the library, imports, saved parties and encounters, and the summary.

mod browser;
mod character;
mod common;
mod editor;
mod encounters;
mod import;
mod prepare;
mod stat_block;
mod summary;

use bevy_egui::egui::{Context, Event};

pub use self::{
    browser::{Browser, rating_chip},
    character::Character,
    editor::Editor,
    encounters::Encounters,
    import::Import,
    prepare::Prepare,
    summary::SummaryDialog,
};
use super::request::{AppRequest, FightSource, OpenDialog};
use crate::data::{import::read_pasted, load::read_text};

/// A stat block may be pasted anywhere.
pub fn take_pasted(ctx: &Context) -> Option<AppRequest> {
    // `bevy_egui` delivers a paste as typed text.
    let is_importable =
        |text: &str| text.contains('\n') && read_pasted(text, "").is_ok_and(|read| !read.creatures.is_empty());
    let pasted = ctx.input_mut(|input| {
        let place = input
            .events
            .iter()
            .position(|event| matches!(event, Event::Paste(text) | Event::Text(text) if is_importable(text)))?;
        Some(input.events.remove(place))
    });
    let (Event::Paste(text) | Event::Text(text)) = pasted? else { return None };
    Some(OpenDialog::ImportText(text).into())
}

/// A dropped encounter or save is opened, and anything else is offered for import.
pub fn take_dropped(ctx: &Context) -> Option<AppRequest> {
    let files: Vec<_> = ctx.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    let is_ron = |text: String| {
        let mut lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with("//"));
        lines.next().is_some_and(|line| line.starts_with(['(']) || line.starts_with("#!["))
    };
    match &files[..] {
        [] => None,
        [file] if read_text(file).is_ok_and(is_ron) => Some(AppRequest::SwitchFight(FightSource::File(file.clone()))),
        _ => Some(OpenDialog::ImportFiles(files).into()),
    }
}
