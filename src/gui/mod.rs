//! The window.
//!
//! A panel is a function of a `Ui`, a view and a list of requests; a form that must know how its request went is given
//! the fight. [`shell`] lays the panels out, and [`fight::Fight`] sends their requests to the session and keeps it saved.
//!
//! An idle window sleeps. Work on another thread wakes it with `Context::request_repaint`. Do not use
//! `request_repaint_after`: bevy_egui draws without pause until that time.

mod app;
mod arena;
mod board;
mod campaign;
mod fields;
mod fifth;
mod fight;
mod files;
mod fonts;
mod frame_time;
mod help;
mod keys;
mod lab;
mod log;
mod menu;
mod new_creature;
mod pacing;
mod players;
mod prompt;
mod quick_hit;
mod reply;
mod row;
mod scoreboard;
mod selected;
mod selection;
mod settings;
mod shell;
mod state;
#[cfg(test)]
mod tests;
mod theme;
mod top_bar;
mod widgets;

pub use app::open;
