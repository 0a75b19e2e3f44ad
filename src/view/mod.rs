//! What the game master and the players see: projections of the fight, and all wording.

#[cfg(any(feature = "gui", feature = "web"))]
mod answers;
#[cfg(feature = "gui")]
mod beat;
#[cfg(any(feature = "gui", feature = "web"))]
mod board;
#[cfg(feature = "web")]
mod character;
mod chip;
mod describe;
pub mod difficulty;
#[cfg(any(feature = "gui", feature = "web"))]
mod due;
mod english;
#[cfg(any(feature = "gui", feature = "web"))]
mod explained;
mod line;
mod log;
mod lost_pictures;
#[cfg(any(feature = "gui", feature = "web"))]
mod players;
#[cfg(feature = "gui")]
mod previews;
#[cfg(any(feature = "gui", feature = "web"))]
mod scenery;
#[cfg(any(feature = "gui", feature = "web"))]
mod sheet;
#[cfg(feature = "gui")]
pub mod stance;
mod stat_block;
#[cfg(any(feature = "gui", feature = "web"))]
mod table;
mod viewer;
pub mod words;

#[cfg(feature = "gui")]
pub use beat::{Beat, Remark};
#[cfg(feature = "web")]
pub use character::{Aim, Ask, Character, Choice, MOST_TARGETS, RealDice};
pub use describe::{describe_action, describe_limits};
#[cfg(feature = "gui")]
pub use describe::{describe_area, explain_feature};
pub use line::{Line, Tone};
pub use log::{LogItem, log_items, log_lines};
pub use lost_pictures::lost_pictures;
#[cfg(feature = "gui")]
pub use previews::{AimPreview, WalkPreview};
pub use stat_block::{BlockEntry, stat_block};
pub use viewer::Viewer;
#[cfg(any(feature = "gui", feature = "web"))]
pub use {
    answers::{Answers, OfferLine},
    board::{Board, Token},
    chip::{Chip, ChipKind},
    due::{Due, DueRoll, Means},
    explained::Explained,
    players::{PlayersRow, PlayersToken, PlayersView, Seen, Vitality},
    scenery::{Fog, Scenery, WallShape, ZoneShape},
    sheet::{ActionLine, Sheet},
    table::{Gauge, Row, Table},
};
