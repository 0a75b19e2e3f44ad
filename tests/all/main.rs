//! The integration tests. They link as one binary, since linking Bevy is slow.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a test's helpers fail by panicking, as tests do")]

#[cfg(feature = "cli")]
mod battlefield;
mod custom;
mod extending;
mod faults;
mod game;
mod homebrew;
#[cfg(feature = "cli")]
mod import;
#[cfg(feature = "cli")]
mod lab;
mod layers;
mod manual;
mod meddling;
mod offers;
#[cfg(all(feature = "cli", feature = "web"))]
mod phones;
mod plugin;
#[cfg(feature = "cli")]
mod program;

mod released;
#[cfg(feature = "cli")]
mod sandbox;
mod saves;
mod scenes;
mod seeds;
