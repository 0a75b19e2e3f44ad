//! What only the window asks of a session. Each is a line that leads to the part that does the work.

use std::{collections::BTreeMap, path::PathBuf};

use bevy::prelude::*;

use super::{
    Session,
    commands::{self, amend::failed_save_of},
    fields::Found,
    history::Timeline,
    paths,
    reply::Refusal,
    request::{Path, Use},
};
use crate::{
    rules::{access::Fight, creature::Roster, journal::Journal},
    units::{Amount, CreatureId},
};

impl Session {
    pub(crate) fn ask<T>(&self, question: impl FnOnce(&Fight) -> T) -> T {
        self.context.ask(question)
    }

    pub(crate) fn journal(&self) -> &Journal {
        self.of_arena()
    }

    pub(crate) fn name(&self, id: CreatureId) -> String {
        self.names().name(id)
    }

    pub(crate) fn resolve(&self, path: &Path) -> Result<(Found, Vec<Entity>), Refusal> {
        paths::resolve(self.names(), path)
    }

    pub(crate) fn undo_label(&self) -> Option<&str> {
        self.undo.undo_label()
    }

    pub(crate) fn redo_label(&self) -> Option<&str> {
        self.undo.redo_label()
    }

    pub(crate) fn timeline(&self) -> &Timeline {
        &self.tuning.timeline
    }

    pub(crate) fn overlay_text(&self) -> String {
        self.tuning.overlay_text(self.names())
    }

    pub(crate) fn sources(&self) -> &BTreeMap<PathBuf, Vec<PathBuf>> {
        self.files.sources()
    }

    pub(crate) fn follow_file(&mut self, path: &std::path::Path) {
        self.files.follow(self.context.defs(), path);
    }

    pub(crate) fn usual_total(&self, wish: &Use) -> Option<Amount> {
        commands::usual_total(&self.context, wish)
    }

    /// The autopilot's best options for the turn under way: what it would do, and why.
    pub(crate) fn suggestions(&mut self) -> Vec<(String, String)> {
        let options = crate::ai::suggest(&mut self.context.world, self.context.arena);
        options.iter().map(|option| crate::view::words::suggestion(self.viewer(), option)).collect()
    }

    /// Those whose legendary resistance would undo a save that the last step failed.
    pub(crate) fn could_resist(&self) -> Vec<CreatureId> {
        let members = self.of_arena::<Roster>().members().iter().map(|(id, _)| *id);
        members.filter(|id| failed_save_of(&self.context, &self.undo, *id).is_some()).collect()
    }
}
