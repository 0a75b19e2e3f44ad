//! Which key does what while a fighter is taken over, and the dialog that changes that.

use std::collections::BTreeMap;

use bevy_egui::egui::{Button, Context, Event, Grid, InputState, Key, WidgetType};
use serde::{Deserialize, Serialize};

use crate::gui::{theme, widgets};

pub const SLOTS: usize = 9;

/// Users' settings hold this: add variants, and rename nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Control {
    Up,
    Left,
    Down,
    Right,
    Block,
    Dodge,
    LockOn,
    Pause,
    /// Counted from 0.
    Slot(usize),
}

const USUAL: [(Control, Key, &str); 8] = [
    (Control::Up, Key::W, "Up"),
    (Control::Left, Key::A, "Left"),
    (Control::Down, Key::S, "Down"),
    (Control::Right, Key::D, "Right"),
    (Control::Block, Key::E, "Block"),
    (Control::Dodge, Key::Space, "Dodge"),
    (Control::LockOn, Key::Q, "Lock on"),
    (Control::Pause, Key::P, "Pause"),
];
const SLOT_KEYS: [Key; SLOTS] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

fn usual() -> impl Iterator<Item = (Control, Key, String)> {
    let slots = SLOT_KEYS
        .into_iter()
        .enumerate()
        .map(|(index, key)| (Control::Slot(index), key, format!("Action {}", index + 1)));
    USUAL.into_iter().map(|(control, key, label)| (control, key, label.into())).chain(slots)
}

/// The names of the keys that differ from the usual ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bindings(BTreeMap<Control, String>);

impl Bindings {
    pub fn key(&self, control: Control) -> Key {
        let own = self.0.get(&control).and_then(|name| Key::from_name(name));
        own.or_else(|| usual().find(|(own, ..)| *own == control).map(|(_, key, _)| key)).unwrap_or(Key::F35)
    }

    pub fn name(&self, control: Control) -> &'static str {
        self.key(control).name()
    }

    /// Whatever had that key gets this one's old key, so that none is left without.
    fn bind(&mut self, control: Control, key: Key) {
        let holder = usual().map(|(own, ..)| own).find(|own| self.key(*own) == key);
        let old = self.name(control);
        self.0.extend(holder.map(|holder| (holder, old.into())));
        self.0.insert(control, key.name().into());
    }

    /// Each control whose key went down or, with false, up in this frame.
    pub fn changes(&self, input: &InputState) -> Vec<(Control, bool)> {
        let change = |event: &Event| {
            let Event::Key { key, physical_key, pressed, repeat: false, .. } = event else { return None };
            // With Shift held, a digit's key gives a symbol.
            let find = |key: Key| usual().map(|(own, ..)| own).find(|own| self.key(*own) == key);
            Some((find(*key).or_else(|| find((*physical_key)?))?, *pressed))
        };
        input.events.iter().filter_map(change).collect()
    }
}

#[derive(Default)]
pub struct Rebinding {
    awaited: Option<Control>,
}

impl Rebinding {
    /// Gives false once it is closed.
    pub fn show(&mut self, ctx: &Context, keys: &mut Bindings) -> bool {
        if let Some(control) = self.awaited {
            ctx.input_mut(|input| {
                let pressed = input.events.iter().find_map(|event| {
                    if let Event::Key { key, pressed: true, .. } = event { Some(*key) } else { None }
                });
                pressed.filter(|key| *key != Key::Escape).into_iter().for_each(|key| keys.bind(control, key));
                self.awaited.take_if(|_| pressed.is_some());
                input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_)));
            });
        }
        widgets::dialog(ctx, "Keys for fighting", 440.0, |ui| {
            Grid::new("keys").spacing([14.0, 4.0]).show(ui, |ui| {
                let all: Vec<_> = usual().collect();
                for row in 0..SLOTS {
                    for column in [all[..USUAL.len()].get(row), all[USUAL.len()..].get(row)] {
                        let Some((control, _, label)) = column else {
                            (0..2).for_each(|_| drop(ui.label("")));
                            continue;
                        };
                        ui.label(theme::muted(label));
                        let is_awaited = self.awaited == Some(*control);
                        let button = Button::new(if is_awaited { "Press a key" } else { keys.name(*control) })
                            .selected(is_awaited);
                        let button = ui.add(button.min_size([110.0, 26.0].into()).sense(bevy_egui::egui::Sense::CLICK));
                        widgets::name(&button, WidgetType::Button, &format!("Key for {label}"));
                        self.awaited = button.clicked().then_some(*control).or(self.awaited);
                    }
                    ui.end_row();
                }
            });
            ui.label(
                theme::muted(
                    "The arrows always move, Shift and the right button block, and the middle button locks on.",
                )
                .size(13.0),
            );
            if ui.button("The usual keys").clicked() {
                *keys = Bindings::default();
            }
        })
    }
}
