//! The window's shortcuts, and where the keyboard's focus rests.

use bevy_egui::egui::{Context, Event, Key, KeyboardShortcut, Modifiers, Popup};

use super::{
    files::Purpose,
    prompt, quick_hit,
    state::{AppState, Dialog, Tab},
    top_bar,
};
use crate::session::Request;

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

/// Runs before any panel, so a key that it takes reaches none of them.
pub fn handle(ctx: &Context, desk: &mut AppState) {
    let is_covered = desk.dialog.is_some() || ctx.memory(|memory| memory.top_modal_layer().is_some());
    if is_covered || desk.panels.controls.take_keys(ctx, &mut desk.panels.transport) {
        return;
    }
    super::campaign::keys(ctx, desk);
    let is_in_form = super::fifth::keys(ctx, desk);
    if !is_in_form && ctx.memory(|memory| memory.focused().is_none()) && !Popup::is_any_open(ctx) {
        ctx.memory_mut(|memory| memory.request_focus(prompt::field_id()));
    }
    let pressed = |shortcut: KeyboardShortcut| ctx.input_mut(|input| input.consume_shortcut(&shortcut));
    let key = |modifiers, key| pressed(KeyboardShortcut::new(modifiers, key));

    if pressed(HELP) {
        desk.dialog = Some(Dialog::Shortcuts);
    }
    if pressed(NEW_CREATURE) {
        desk.dialog = Some(Dialog::NewCreature(Box::default()));
    }
    for (shortcut, purpose) in [(OPEN, Purpose::Open), (SAVE, Purpose::Save)] {
        if pressed(shortcut) {
            desk.picker.ask(ctx, purpose, desk.fight.title());
        }
    }
    if pressed(super::players::TOGGLE) {
        desk.players.is_open ^= true;
        ctx.request_repaint();
    }
    if pressed(SEARCH) {
        ctx.memory_mut(|memory| memory.request_focus(super::log::search_id()));
    }
    if pressed(GO_ON) {
        top_bar::go_on(desk);
    }
    if let Some(id) = desk.panels.selection.primary().filter(|_| desk.fight.table.realtime && pressed(TAKE_OVER)) {
        desk.panels.controls.take_over(id, &mut desk.panels.transport);
    }
    for (arrow, forwards) in [(Key::ArrowDown, true), (Key::ArrowUp, false)] {
        let extend = key(Modifiers::ALT | Modifiers::SHIFT, arrow);
        if extend || key(Modifiers::ALT, arrow) {
            desk.panels.selection.step(forwards, extend, &desk.fight.table);
        }
    }

    // The rest would be typing in any other box, or in a console that is not empty.
    let in_console = ctx.memory(|memory| memory.has_focus(prompt::field_id()));
    if if in_console { !desk.prompt.text.is_empty() } else { ctx.text_edit_focused() } {
        return;
    }
    if pressed(REDO) || key(Modifiers::COMMAND, Key::Y) {
        desk.requests.push(Request::Redo(1));
    } else if pressed(UNDO) {
        desk.requests.push(Request::Undo(1));
    }
    let first_typed = ctx.input(|input| {
        input.events.iter().find_map(|event| if let Event::Text(text) = event { text.chars().next() } else { None })
    });
    match first_typed.filter(|_| !desk.panels.lab.is_open) {
        Some('0'..='9') if desk.panels.selection.primary().is_some() => {
            desk.panels.tab = Tab::Selected;
            desk.panels.quick_hit.text.clear();
            ctx.memory_mut(|memory| memory.request_focus(quick_hit::field_id()));
        }
        Some(typed @ (' ' | '.')) if in_console && desk.fight.table.realtime => {
            ctx.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Text(_))));
            if typed == ' ' { top_bar::go_on(desk) } else { desk.panels.transport.step(&mut desk.requests) }
        }
        _ => {}
    }
    let escaped = ctx.input(|input| input.key_pressed(Key::Escape)) && !Popup::is_any_open(ctx);
    let was_in_console = ctx.memory(|memory| memory.had_focus_last_frame(prompt::field_id()));
    if escaped && was_in_console && desk.fight.notice.take().is_none() {
        desk.panels.selection.set([]);
    }
}
