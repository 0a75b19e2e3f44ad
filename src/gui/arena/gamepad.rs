//! A gamepad as controls. Bevy hears of real ones only with the `gamepad` feature.

use bevy::prelude::*;
use bevy_egui::egui;

use super::bindings::Control;

const DEAD_ZONE: f32 = 0.25;
const BUTTONS: [(GamepadButton, Control); 9] = [
    (GamepadButton::RightTrigger, Control::Slot(0)),
    (GamepadButton::RightTrigger2, Control::Slot(1)),
    (GamepadButton::LeftTrigger2, Control::Slot(2)),
    (GamepadButton::West, Control::Slot(3)),
    (GamepadButton::North, Control::Slot(4)),
    (GamepadButton::South, Control::Slot(5)),
    (GamepadButton::East, Control::Dodge),
    (GamepadButton::RightThumb, Control::LockOn),
    (GamepadButton::Start, Control::Pause),
];

/// What all gamepads together say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pad {
    pub walk: egui::Vec2,
    pub aim: egui::Vec2,
    pub blocking: bool,
    /// What went down or, with false, up since the controls last took these.
    pub changes: Vec<(Control, bool)>,
}

impl Pad {
    pub fn read<'a>(&mut self, gamepads: impl IntoIterator<Item = &'a Gamepad>) {
        *self = Self::default();
        let tilt =
            |stick: Vec2| if stick.length() > DEAD_ZONE { egui::vec2(stick.x, stick.y) } else { egui::Vec2::ZERO };
        for pad in gamepads {
            self.walk += tilt(pad.left_stick() + pad.dpad());
            self.aim += tilt(pad.right_stick());
            self.blocking |= pad.pressed(GamepadButton::LeftTrigger);
            let changed = BUTTONS.iter().filter(|(button, _)| pad.just_pressed(*button) || pad.just_released(*button));
            self.changes.extend(changed.map(|(button, control)| (*control, pad.just_pressed(*button))));
        }
    }
}
