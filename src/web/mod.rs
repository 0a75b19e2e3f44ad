//! The players' page, and the server that gives it to their phones.
//!
//! The server has a thread of its own and never sees the fight. It passes each [`wish::Envelope`] to the game
//! master's thread, and sends whatever [`published::Published`] that thread last made. Neither waits for the other.

mod address;
mod ground;
mod host;
mod invitation;
mod limits;
mod lobby;
mod published;
mod routes;
mod scene;
mod server;
#[cfg(test)]
mod tests;
mod wish;

pub use address::{Address, QrCode, local_addresses};
pub use host::Host;
pub use invitation::{file_for, was_left_open};
pub use lobby::News;
