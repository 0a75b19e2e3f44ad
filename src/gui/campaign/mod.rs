//! Around the fight: the library, imports, saved parties and encounters, and the summary.

mod browser;
mod editor;
mod import;
mod shelves;
mod stat_block;
mod summary;

use std::path::PathBuf;

use bevy_egui::egui::{Context, Event, Key, KeyboardShortcut, Modifiers, RichText, Ui};

use self::{browser::Browser, import::Import, shelves::Shelves, summary::SummaryPage};
use super::{
    state::{AppState, Dialog},
    theme,
};
use crate::{
    data::{import::read_pasted, load::read_text},
    rules::Phase,
    session::{Enlist, Recruits, Refusal, Request},
};

pub const LIBRARY: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::L);
pub const ENCOUNTERS: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::E);
pub const IMPORT: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::I);

/// A dialog that works on the whole desk.
pub trait Page: Send + Sync {
    /// Gives false once it is closed.
    fn show(&mut self, ctx: &Context, desk: &mut AppState) -> bool;
}

fn open(desk: &mut AppState, page: impl Page + 'static) {
    desk.dialog = Some(Dialog::Page(Box::new(page)));
}

pub fn open_library(desk: &mut AppState) {
    let browser = Browser::new(desk, "");
    open(desk, browser);
}

pub fn open_shelves(desk: &mut AppState) {
    let shelves = Shelves::new(desk);
    open(desk, shelves);
}

pub fn open_import(desk: &mut AppState, files: &[PathBuf]) {
    let import = Import::of_files(&desk.store, files);
    open(desk, import);
}

pub fn open_summary(desk: &mut AppState) {
    let summary = SummaryPage::new(desk);
    open(desk, summary);
}

/// Ends the combat, and shows how it went.
pub fn end_fight(desk: &mut AppState) {
    if desk.fight.table.phase == Phase::Running {
        open_summary(desk);
    }
    desk.pause();
    desk.fight.execute_quietly(Request::End);
}

pub fn keys(ctx: &Context, desk: &mut AppState) {
    let pressed = |shortcut| ctx.input_mut(|input| input.consume_shortcut(&shortcut));
    if pressed(LIBRARY) {
        open_library(desk);
    } else if pressed(ENCOUNTERS) {
        open_shelves(desk);
    } else if pressed(IMPORT) {
        open_import(desk, &[]);
    }
    // A stat block may be pasted anywhere. `bevy_egui` delivers a paste as typed text.
    let is_importable =
        |text: &str| text.contains('\n') && read_pasted(text, "").is_ok_and(|read| !read.creatures.is_empty());
    let pasted = ctx.input_mut(|input| {
        let place = input
            .events
            .iter()
            .position(|event| matches!(event, Event::Paste(text) | Event::Text(text) if is_importable(text)))?;
        Some(input.events.remove(place))
    });
    if let Some(Event::Paste(text) | Event::Text(text)) = pasted {
        let import = Import::of_text(&desk.store, text);
        open(desk, import);
    }
}

/// A dropped encounter or save is opened, and anything else is offered for import.
pub fn take_dropped(ctx: &Context, desk: &mut AppState) {
    let files: Vec<_> = ctx.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
    let is_ron = |text: String| {
        let mut lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with("//"));
        lines.next().is_some_and(|line| line.starts_with(['(']) || line.starts_with("#!["))
    };
    match &files[..] {
        [] => {}
        [file] if read_text(file).is_ok_and(is_ron) => desk.switch_to(|store| store.open_file(file)),
        _ => open_import(desk, &files),
    }
}

/// Adds creatures as one step. With no combat, it starts one for all on the board.
fn enlist(desk: &mut AppState, all: impl IntoIterator<Item = Enlist>) -> Result<usize, Refusal> {
    let start = [Request::Start, Request::Add(Enlist::new(Recruits::Everyone))];
    let start = start.into_iter().filter(|_| desk.fight.table.phase == Phase::Idle);
    let mut requests: Vec<_> = start.chain(all.into_iter().map(Request::Add)).collect();
    let request = if requests.len() == 1 { requests.remove(0) } else { Request::Batch(requests) };
    desk.pause();
    Ok(desk.fight.session.execute(request)?.created.len())
}

/// Gives the open fight the user's library as it is now.
fn share_library(desk: &mut AppState) -> Result<(), Refusal> {
    let (library, session) = (desk.store.user_library()?, &mut desk.fight.session);
    // Each new library counts as a change, which would give an untouched board an autosave.
    if session.world().resource::<crate::data::lookup::Libraries>().0.first() != Some(&library) {
        session.set_user_library(library);
    }
    Ok(())
}

/// How the last thing that a dialog tried went.
type Feedback = Option<Result<String, Refusal>>;

fn feedback(ui: &mut Ui, feedback: &Feedback) {
    match feedback {
        Some(Ok(news)) => ui.label(RichText::new(news).size(13.0).color(theme::HEALTH)),
        Some(Err(refusal)) => ui.label(RichText::new(refusal.to_string()).size(13.0).color(theme::DAMAGE)),
        None => ui.label(RichText::new(" ").size(13.0)),
    };
}

/// The height for a dialog's lists, when the rest of it takes `reserved`.
fn list_height(ctx: &Context, reserved: f32) -> f32 {
    (ctx.content_rect().height() - reserved).clamp(120.0, 560.0)
}
