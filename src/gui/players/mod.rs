//! What the players' window shows, and the game master's menu for it.

mod screen;

use bevy::prelude::{Entity, MonitorSelection};
use bevy_egui::egui::{self, Ui};
pub use screen::Screen;

use super::{shortcuts, widgets};
use crate::{
    rules::arena::{NpcHealth, Rules},
    session::{Path, Request},
};

/// What the game master has asked of the window.
#[derive(Default)]
pub struct PlayersWindow {
    pub is_open: bool,
    /// The diagonal of a screen that lies flat under miniatures.
    pub inches: Option<f32>,
    pub full_screen: Option<MonitorSelection>,
    pub monitors: Vec<(Entity, String)>,
}

/// The game master's menu for it.
pub fn menu(ui: &mut Ui, rules: &Rules, window: &mut PlayersWindow, requests: &mut Vec<Request>) {
    let verb = if window.is_open { "Close the players' window" } else { "Open the players' window" };
    window.is_open ^=
        ui.add(egui::Button::new(verb).shortcut_text(ui.ctx().format_shortcut(&shortcuts::PLAYERS))).clicked();
    for (monitor, name) in &window.monitors {
        if ui.button(format!("Full screen on {name}")).clicked() {
            (window.is_open, window.full_screen) = (true, Some(MonitorSelection::Entity(*monitor)));
        }
    }
    if window.full_screen.is_some() && ui.button("Leave full screen").clicked() {
        window.full_screen = None;
    }
    if ui.checkbox(&mut window.inches.is_some(), "One inch a square, in full screen").clicked() {
        window.inches = window.inches.xor(Some(43.0));
    }
    if let Some(inches) = &mut window.inches {
        ui.add(egui::Slider::new(inches, 10.0..=100.0).step_by(0.5).text("inches from corner to corner"));
    }
    ui.separator();
    let mut set = |rule: &str, value: String| requests.push(Request::Set(Path::Arena(format!("rules.{rule}")), value));
    if ui.checkbox(&mut { rules.reveal_on_turn }, "Reveal the hidden on their first turn").clicked() {
        set("reveal_on_turn", (!rules.reveal_on_turn).to_string());
    }
    ui.label(widgets::caption("  They see monsters' health as"));
    for shown in NpcHealth::ALL {
        if ui.radio(rules.npc_health == *shown, shown.word()).clicked() {
            set("npc_health", shown.to_string());
        }
    }
}
