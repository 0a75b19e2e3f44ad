//! A stat block or a board, as one file that another table can open.

use std::{path::Path, sync::Arc};

use super::lookup;
use crate::{
    data::{
        import::{cast, creature_file, encounter_file},
        load::{revised_namesake, stat_block, stat_blocks},
        lookup::Lookup,
        schema::CreatureDef,
    },
    rules::creature::{CreatureName, Roster, read},
    session::{Refusal, Reply, Session, save},
    units::{fold, unknown},
};

impl Session {
    /// The stat block of this id or name.
    pub(crate) fn stat_block_named(&self, name: &str) -> Result<&Arc<CreatureDef>, Refusal> {
        let defs = Lookup::of(self.world(), self.arena());
        let by_id = name.parse().ok().and_then(|id| stat_block(defs, id).or_else(|| revised_namesake(id)));
        let found = by_id.or_else(|| stat_blocks(defs).find(|def| fold(&def.name) == fold(name)));
        Ok(found.ok_or_else(|| unknown("creature", name, stat_blocks(defs).map(|def| def.id)))?)
    }

    /// The same, as a library file.
    pub(crate) fn creature_file(&self, name: &str) -> Result<String, Refusal> {
        let creature = self.stat_block_named(name)?;
        creature_file(creature).map_err(|cause| Refusal::new(format!("{} cannot go alone: {cause}", creature.name)))
    }

    /// The board with all that it includes, and with no log and no undo steps.
    pub(crate) fn encounter_file(&self, name: &str) -> String {
        let names =
            self.of_arena::<Roster>().entities().map(|who| read::<CreatureName>(self.world(), who).base.to_string());
        encounter_file(name, &cast(names.map(|name| (name, 1))), &save::board_text(self.world(), self.undo()))
    }
}

pub fn export(session: &Session, file: &Path, creature: Option<&str>) -> Result<Reply, Refusal> {
    let (what, text) = match creature {
        Some(name) => {
            let text =
                session.creature_file(name).map_err(|refusal| lookup::without_secrets(session, name, refusal))?;
            ("stat block", text)
        }
        None => ("encounter", session.encounter_file(session.title())),
    };
    save::write_atomically(&session.files.locate(file), &text)?;
    Ok(Reply::of([format!("Wrote the {what} to {}", file.display())]))
}
