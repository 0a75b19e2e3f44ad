//! Keeps input in order when much of it arrives within one slow frame.
//!
//! egui handles a frame's events widget by widget, not one by one. Text typed after Enter would join the line
//! before it, and a shortcut whose Ctrl is already up would be a letter.

use std::collections::VecDeque;

use bevy::{
    ecs::message::MessageCursor,
    input::keyboard::{Key as BevyKey, KeyboardInput},
    prelude::*,
    window::RequestRedraw,
};
use bevy_egui::{
    EguiInput, EguiInputSet, EguiPreUpdateSet,
    egui::{Event, Key},
};

pub fn plugin(app: &mut App) {
    app.register_required_components::<EguiInput, Backlog>().add_systems(
        PreUpdate,
        (
            hold_back_modifiers.after(bevy::input::InputSystems).before(EguiInputSet::InitReading),
            hold_back_events.after(EguiPreUpdateSet::ProcessInput).before(EguiPreUpdateSet::BeginPass),
        ),
    );
}

/// bevy_egui gives every key of a frame the modifiers that hold at its end.
fn hold_back_modifiers(
    mut keys: ResMut<Messages<KeyboardInput>>,
    mut read: Local<MessageCursor<KeyboardInput>>,
    mut waiting: Local<VecDeque<KeyboardInput>>,
    mut redraw: MessageWriter<RequestRedraw>,
) {
    waiting.extend(read.read(&keys).cloned());
    keys.clear();
    let is_modifier = |key: &KeyboardInput| {
        matches!(key.logical_key, BevyKey::Shift | BevyKey::Control | BevyKey::Alt | BevyKey::Super | BevyKey::Meta)
    };
    let first_key = waiting.iter().position(|key| !is_modifier(key) && key.state.is_pressed());
    let cut = first_key.and_then(|first| (first..waiting.len()).find(|index| is_modifier(&waiting[*index])));
    let count = cut.unwrap_or(waiting.len());
    keys.write_batch(waiting.drain(..count));
    read.clear(&keys);
    if !waiting.is_empty() {
        redraw.write(RequestRedraw);
    }
}

/// What has not yet reached one window's egui.
#[derive(Component, Default)]
struct Backlog {
    events: Vec<Event>,
    /// The modifiers that it last heard of.
    modifiers: Option<Event>,
}

fn hold_back_events(mut windows: Query<(&mut EguiInput, &mut Backlog)>, mut redraw: MessageWriter<RequestRedraw>) {
    for (mut input, mut backlog) in &mut windows {
        let (mut modifiers, events): (Vec<_>, Vec<_>) =
            input.events.drain(..).partition(|event| matches!(event, Event::ModifiersChanged(_)));
        backlog.events.extend(events);
        let count = fit_for_one_frame(&backlog.events);
        input.events.extend(backlog.events.drain(..count));
        // bevy_egui repeats the modifiers in every frame, and any event makes egui ask for another frame.
        if let Some(modifiers) = modifiers.pop().filter(|modifiers| backlog.modifiers.as_ref() != Some(modifiers)) {
            input.events.push(backlog.modifiers.insert(modifiers).clone());
        }
        if !backlog.events.is_empty() {
            redraw.write(RequestRedraw);
        }
    }
}

/// A key that acts on what was typed, or a button, has a frame without typing.
fn fit_for_one_frame(events: &[Event]) -> usize {
    let acts = |event: &Event| match event {
        Event::Key { key, pressed: true, modifiers, .. } => {
            matches!(key, Key::Enter | Key::Tab | Key::Escape | Key::ArrowUp | Key::ArrowDown) || modifiers.command
        }
        other => matches!(other, Event::PointerButton { .. }),
    };
    let Some(first) = events.iter().position(acts) else { return events.len() };
    let follows_typing = events[..first].iter().any(|event| matches!(event, Event::Text(_)));
    if follows_typing { first } else { first + 1 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_lines_typed_in_one_frame_stay_apart() {
        let text = |text: &str| Event::Text(text.into());
        let enter =
            Event::Key { key: Key::Enter, physical_key: None, pressed: true, repeat: false, modifiers: default() };
        let events = [text("1"), text("4"), enter, text("7")];
        assert_eq!(fit_for_one_frame(&events), 2);
        assert_eq!(fit_for_one_frame(&events[2..]), 1);
        assert_eq!(fit_for_one_frame(&events[3..]), 1);
    }
}
