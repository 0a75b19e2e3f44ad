//! What each request does: a file a subject, and a function a request.
//!
//! A handler takes the [`Context`], and the undo steps, the tuning or the files only if it needs them. It need not
//! clean up before it refuses, because [`attempt`] puts everything back.

mod actions;
pub mod amend;
mod attack;
mod board;
mod combat;
pub mod company;
mod context;
mod dice;
mod dispatch;
mod effects;
mod explain;
mod fifth;
pub mod files;
mod ground;
mod health;
mod log;
mod maps;
pub mod mend;
mod placing;
mod play;
mod player;
mod populate;
mod rating;
mod reactions;
mod recruit;
mod reload;
mod retake;
mod rewind;
pub mod script;
mod table;
pub mod undo;
mod values;

#[cfg(feature = "gui")]
pub use actions::usual_total;
pub use context::Context;
pub use dispatch::attempt;
