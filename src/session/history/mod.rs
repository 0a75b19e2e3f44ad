//! Undo: before and after records of what each command changed.

mod ledger;
mod step;
mod steps;
mod timeline;
mod undo;

pub use ledger::{Change, Record, Snapshot, Subject};
pub use step::{LOG_LENGTH, LogTail, Step, StoredRequests};
pub use steps::History;
pub use timeline::{Frame, Timeline};
pub use undo::Undo;
