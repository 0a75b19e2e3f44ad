//! The window's shortcuts. `keys` acts on them, and `help` lists them.

use bevy_egui::egui::{Key, KeyboardShortcut, Modifiers};

const SHIFT_COMMAND: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const UNDO: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Z);
pub const REDO: KeyboardShortcut = KeyboardShortcut::new(SHIFT_COMMAND, Key::Z);
pub const GO_ON: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Enter);
pub const NEW_CREATURE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::N);
pub const OPEN: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::O);
pub const SAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::S);
pub const SEARCH: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::F);
pub const TAKE_OVER: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::T);
pub const HELP: KeyboardShortcut = KeyboardShortcut::new(Modifiers::NONE, Key::F1);
pub const ACT: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::K);
pub const ANSWER: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::D);
pub const AUTO_TURN: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::G);
pub const LIBRARY: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::L);
pub const ENCOUNTERS: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::E);
pub const IMPORT: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::I);
pub const PLAYERS: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::P);
// A letter would be typing in the console, which has the focus while an offer is open.
pub const TAKE_OFFER: KeyboardShortcut = KeyboardShortcut::new(Modifiers::NONE, Key::F2);
pub const PASS_OFFER: KeyboardShortcut = KeyboardShortcut::new(Modifiers::NONE, Key::F3);
pub const SUGGESTIONS: [KeyboardShortcut; 3] = [
    KeyboardShortcut::new(Modifiers::NONE, Key::F5),
    KeyboardShortcut::new(Modifiers::NONE, Key::F6),
    KeyboardShortcut::new(Modifiers::NONE, Key::F7),
];
