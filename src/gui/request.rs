//! What a panel may ask of the application. The frame loop carries it out within the same frame.

use std::{path::PathBuf, sync::Arc};

use super::files::FilePurpose;
use crate::{
    data::{load::Sample, schema::CreatureDef},
    store::PausedFight,
    units::CreatureId,
};

/// Anything that is not a [`Request`](crate::session::Request) to the open fight.
pub enum AppRequest {
    OpenDialog(OpenDialog),
    PickFile(FilePurpose),
    /// Puts the open fight away, saved, and takes up another.
    SwitchFight(FightSource),
    /// Stops real-time play.
    Pause,
    /// Ends the combat, and shows how it went.
    EndFight,
    TakeOver(CreatureId),
    /// A line from the console.
    Run(String),
    CloseNotice,
    /// Shows the Act tab's list of actions.
    OpenPalette,
    OpenTuning,
    /// Shows the Tuning tab at the rules.
    OpenRules,
    #[cfg(feature = "web")]
    InvitePlayers,
    ToggleLab,
    /// Puts the open fight aside and shows the Lab's fight of this number.
    StartReplay(u64),
    EndReplay,
}

/// A dialog to open, in place of any other.
pub enum OpenDialog {
    Shortcuts,
    NewCreature,
    /// `imported` is how many creatures have just been imported.
    Library {
        search: String,
        imported: Option<usize>,
    },
    Editor {
        creature: Arc<CreatureDef>,
        in_place: bool,
        /// Where it came from, if it is newly made.
        news: Option<String>,
    },
    Character(CreatureId),
    Difficulty,
    Keys,
    /// With no files, it asks for a text.
    ImportFiles(Vec<PathBuf>),
    ImportText(String),
    Encounters,
    /// For the undo step with this serial.
    Mend(u64),
    Summary,
}

impl OpenDialog {
    pub const LIBRARY: Self = Self::Library { search: String::new(), imported: None };
    pub const IMPORT: Self = Self::ImportFiles(Vec::new());
}

impl From<OpenDialog> for AppRequest {
    fn from(dialog: OpenDialog) -> Self {
        Self::OpenDialog(dialog)
    }
}

/// Where the next fight comes from.
pub enum FightSource {
    Empty,
    Sample(Sample),
    File(PathBuf),
    Prepared { title: String, path: PathBuf },
    Paused(PausedFight),
}
