//! What stands over the whole window.

use bevy_egui::egui::Context;

use super::{
    arena::Rebinding,
    campaign::{Browser, Character, Editor, Encounters, Import, Prepare, SummaryDialog},
    fight::Fight,
    help,
    mend::Mend,
    new_creature::NewCreature,
    request::{AppRequest, OpenDialog},
    settings::Settings,
};
use crate::store::Store;

pub enum Dialog {
    Shortcuts,
    NewCreature(Box<NewCreature>),
    Library(Box<Browser>),
    Editor(Box<Editor>),
    Character(Character),
    Difficulty(Box<Prepare>),
    Import(Box<Import>),
    Encounters(Box<Encounters>),
    Mend(Box<Mend>),
    Keys(Rebinding),
    Summary(Box<SummaryDialog>),
}

impl Dialog {
    pub fn new(wanted: OpenDialog, fight: &mut Fight, store: &Store) -> Self {
        match wanted {
            OpenDialog::Shortcuts => Self::Shortcuts,
            OpenDialog::NewCreature => Self::NewCreature(Box::default()),
            OpenDialog::Library { search, imported } => {
                let browser = Browser::new(fight, store, &search);
                Self::Library(Box::new(match imported {
                    Some(count) => browser.after_import(count),
                    None => browser,
                }))
            }
            OpenDialog::Editor { creature, in_place, news } => {
                Self::Editor(Editor::new(&creature, in_place, news).into())
            }
            OpenDialog::Character(who) => Self::Character(Character::new(who)),
            OpenDialog::Difficulty => Self::Difficulty(Prepare::new().into()),
            OpenDialog::Keys => Self::Keys(Rebinding::default()),
            OpenDialog::ImportFiles(files) => Self::Import(Import::of_files(store, &files).into()),
            OpenDialog::ImportText(text) => Self::Import(Import::of_text(store, text).into()),
            OpenDialog::Encounters => Self::Encounters(Encounters::new(fight, store).into()),
            OpenDialog::Mend(step) => Self::Mend(Mend::new(fight, step).into()),
            OpenDialog::Summary => Self::Summary(SummaryDialog::new(fight, store).into()),
        }
    }

    /// Gives false once it is closed.
    pub fn show(
        &mut self,
        ctx: &Context,
        fight: &mut Fight,
        store: &Store,
        settings: &mut Settings,
        app_requests: &mut Vec<AppRequest>,
    ) -> bool {
        match self {
            Self::Shortcuts => help::shortcuts(ctx),
            Self::NewCreature(form) => form.show(ctx, fight),
            Self::Library(browser) => browser.show(ctx, fight, app_requests),
            Self::Editor(editor) => {
                editor.show(ctx, store, app_requests);
                true
            }
            Self::Import(import) => import.show(ctx, fight, store, app_requests),
            Self::Encounters(encounters) => encounters.show(ctx, fight, store, app_requests),
            Self::Mend(mend) => mend.show(ctx, fight),
            Self::Character(sheet) => sheet.show(ctx, fight),
            Self::Difficulty(prepare) => prepare.show(ctx, fight, app_requests),
            Self::Keys(rebinding) => rebinding.show(ctx, &mut settings.keys),
            Self::Summary(summary) => summary.show(ctx, fight, store, app_requests),
        }
    }

    /// The names in it that come from outside the fight, and so may need another font.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Library(browser) => browser.shown_name().into_iter().collect(),
            Self::Import(import) => import.names().collect(),
            _ => Vec::new(),
        }
    }
}
