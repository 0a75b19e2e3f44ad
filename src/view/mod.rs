//! What the game master and the players see: projections of the fight, and all wording.

#[cfg(feature = "gui")]
mod answers;
#[cfg(feature = "gui")]
mod beat;
#[cfg(feature = "gui")]
mod board;
mod describe;
#[cfg(feature = "gui")]
mod due;
#[cfg(feature = "gui")]
mod explained;
mod line;
mod log;
mod lost_pictures;
#[cfg(feature = "gui")]
mod players;
#[cfg(feature = "gui")]
mod previews;
#[cfg(feature = "gui")]
mod scenery;
#[cfg(feature = "gui")]
mod sheet;
mod stat_block;
#[cfg(feature = "gui")]
mod table;
mod viewer;
pub mod words;

pub use describe::{describe_action, describe_limits};
pub use line::{Line, Tone};
pub use log::{LogItem, log_items, log_lines};
pub use lost_pictures::lost_pictures;
pub use stat_block::{BlockEntry, stat_block};
pub use viewer::Viewer;
#[cfg(feature = "gui")]
pub use {
    answers::{Answers, OfferLine},
    beat::{Beat, Remark},
    board::{Board, Token},
    due::{Due, DueRoll, Means},
    explained::Explained,
    players::{PlayersRow, PlayersToken, PlayersView, Seen, Vitality},
    previews::{AimPreview, WalkPreview},
    scenery::{Fog, Scenery, WallShape, ZoneShape},
    sheet::{ActionLine, Sheet},
    table::{ChipKind, Gauge, Row, Table},
};
