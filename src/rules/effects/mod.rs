//! Effects, flags, zones and the concentration that they hang on.

mod apply;
mod doses;
mod system;

pub use apply::{apply, end_turn, ended, expired, is_immune, resume_apply, review, tick};
pub use system::change_effects;
