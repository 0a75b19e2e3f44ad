//! The window.
//!
//! A panel is a function of a `Ui`, a view, its own state and lists of requests: `Request`s for the fight, and
//! [`request::AppRequest`]s for the application. A form that must ask the rules, or know how its request went, is given
//! the [`fight::Fight`].
//!
//! Only the frame loop sees all of [`state::AppState`]: [`app`] and [`players_window`] are its Bevy systems, [`shell`]
//! lays the panels out, and [`keys`] acts on shortcuts. No panel imports any of them.
//!
//! An idle window sleeps. Work on another thread wakes it with `Context::request_repaint`. Do not use
//! `request_repaint_after`: bevy_egui draws without pause until that time.

mod app;
mod arena;
mod board;
mod board_panel;
mod campaign;
mod console_panel;
mod dialog;
mod fields;
mod fifth;
mod fight;
mod files;
mod fonts;
mod frame_time;
mod help;
#[cfg(feature = "web")]
mod invite;
mod keys;
mod lab;
mod log;
mod mend;
mod menu;
mod new_creature;
mod pacing;
mod picker;
mod players;
mod players_window;
mod prompt;
mod quick_hit;
mod reply;
mod request;
mod row;
mod scoreboard;
mod selected;
mod selection;
mod settings;
mod shell;
mod shortcuts;
mod state;
mod tab;
#[cfg(test)]
mod tests;
mod theme;
mod top_bar;
mod widgets;

pub use app::open;
