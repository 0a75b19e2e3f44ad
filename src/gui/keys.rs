//! The frame loop's first step: it acts on shortcuts, and decides where the keyboard's focus rests.

use bevy_egui::egui::{Context, Event, Key, KeyboardShortcut, Modifiers, Popup};

use super::{
    campaign,
    fifth::offer_card,
    files::FilePurpose,
    prompt, quick_hit,
    request::{AppRequest, OpenDialog},
    shortcuts,
    state::AppState,
    tab::Tab,
    top_bar,
};
use crate::session::Request;

/// Runs before any panel, so a key that it takes reaches none of them.
pub fn handle(ctx: &Context, state: &mut AppState) {
    let is_covered = state.dialog.is_some() || ctx.memory(|memory| memory.top_modal_layer().is_some());
    if is_covered || state.panels.controls.take_keys(ctx, &mut state.panels.playback) {
        return;
    }
    let pressed = |shortcut: KeyboardShortcut| ctx.input_mut(|input| input.consume_shortcut(&shortcut));
    let key = |modifiers, key| pressed(KeyboardShortcut::new(modifiers, key));

    for (shortcut, request) in [
        (shortcuts::LIBRARY, OpenDialog::LIBRARY.into()),
        (shortcuts::ENCOUNTERS, OpenDialog::Encounters.into()),
        (shortcuts::IMPORT, OpenDialog::IMPORT.into()),
        (shortcuts::HELP, OpenDialog::Shortcuts.into()),
        (shortcuts::NEW_CREATURE, OpenDialog::NewCreature.into()),
        (shortcuts::OPEN, AppRequest::PickFile(FilePurpose::Open)),
        (shortcuts::SAVE, AppRequest::PickFile(FilePurpose::Save)),
    ] {
        if pressed(shortcut) {
            state.app_requests.push(request);
        }
    }
    state.app_requests.extend(campaign::take_pasted(ctx));
    if pressed(shortcuts::ACT) {
        state.panels.act.open_palette(ctx, &mut state.panels.tab);
    }
    state.panels.turn_card.wants_focus |= pressed(shortcuts::ANSWER);
    if pressed(shortcuts::AUTO_TURN) {
        state.requests.push(Request::AutoTurn);
    }
    if pressed(shortcuts::TAKE_OFFER) {
        state.requests.extend(offer_card::take(&state.fight.answers));
    } else if pressed(shortcuts::PASS_OFFER) {
        state.requests.extend(offer_card::pass(&state.fight.answers));
    }
    let is_in_form = state.panels.act.take_keys(ctx, &mut state.panels.tab);
    if !is_in_form && ctx.memory(|memory| memory.focused().is_none()) && !Popup::is_any_open(ctx) {
        ctx.memory_mut(|memory| memory.request_focus(prompt::field_id()));
    }
    if pressed(shortcuts::PLAYERS) {
        state.players.is_open ^= true;
        ctx.request_repaint();
    }
    if pressed(shortcuts::SEARCH) {
        ctx.memory_mut(|memory| memory.request_focus(super::log::search_id()));
    }
    if pressed(shortcuts::GO_ON) {
        top_bar::go_on(&state.fight.table, &mut state.panels.playback, &mut state.requests);
    }
    if let Some(id) =
        state.panels.selection.primary().filter(|_| state.fight.table.realtime && pressed(shortcuts::TAKE_OVER))
    {
        state.panels.controls.take_over(id, &mut state.panels.playback);
    }
    for (arrow, forwards) in [(Key::ArrowDown, true), (Key::ArrowUp, false)] {
        let extend = key(Modifiers::ALT | Modifiers::SHIFT, arrow);
        if extend || key(Modifiers::ALT, arrow) {
            state.panels.selection.step(forwards, extend, &state.fight.table);
        }
    }

    // The rest would be typing in any other box, or in a console that is not empty.
    let in_console = ctx.memory(|memory| memory.has_focus(prompt::field_id()));
    if if in_console { !state.prompt.text.is_empty() } else { ctx.text_edit_focused() } {
        return;
    }
    if pressed(shortcuts::REDO) || key(Modifiers::COMMAND, Key::Y) {
        state.requests.push(Request::Redo(1));
    } else if pressed(shortcuts::UNDO) {
        state.requests.push(Request::Undo(1));
    }
    let first_typed = ctx.input(|input| {
        input.events.iter().find_map(|event| if let Event::Text(text) = event { text.chars().next() } else { None })
    });
    match first_typed.filter(|_| !state.panels.lab.is_open) {
        Some('0'..='9') if state.panels.selection.primary().is_some() => {
            state.panels.tab = Tab::Selected;
            state.panels.selected.quick_hit.text.clear();
            ctx.memory_mut(|memory| memory.request_focus(quick_hit::field_id()));
        }
        Some(typed @ (' ' | '.')) if in_console && state.fight.table.realtime => {
            ctx.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Text(_))));
            if typed == ' ' {
                top_bar::go_on(&state.fight.table, &mut state.panels.playback, &mut state.requests)
            } else {
                state.panels.playback.step(&mut state.requests)
            }
        }
        _ => {}
    }
    let escaped = ctx.input(|input| input.key_pressed(Key::Escape)) && !Popup::is_any_open(ctx);
    let was_in_console = ctx.memory(|memory| memory.had_focus_last_frame(prompt::field_id()));
    if escaped && was_in_console && state.fight.notice.take().is_none() {
        state.panels.selection.set([]);
    }
}
