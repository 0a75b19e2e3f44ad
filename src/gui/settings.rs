//! What the window remembers from one start to the next.

use serde::{Deserialize, Serialize};

use super::arena::Bindings;

/// Users' files hold this: add defaulted fields, and rename nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub zoom: f32,
    /// The card that says what to do next has been closed.
    pub welcomed: bool,
    pub timeline: bool,
    pub forecast: bool,
    pub turn_timer: bool,
    /// The sheet turns to whoever's turn begins.
    pub follow_turn: bool,
    pub keys: Bindings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            zoom: 1.0,
            welcomed: false,
            timeline: true,
            forecast: false,
            turn_timer: false,
            follow_turn: true,
            keys: Bindings::default(),
        }
    }
}

impl Settings {
    /// The zoom, kept usable whatever the file said.
    pub fn zoom(&self) -> f32 {
        if self.zoom.is_finite() { self.zoom.clamp(0.5, 3.0) } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_still_loads() {
        let home = tempfile::tempdir().unwrap();
        let frozen = "(version: 1, data: (zoom: 1.5, welcomed: true, timeline: false))";
        std::fs::write(home.path().join("settings.ron"), frozen).unwrap();
        let settings: Settings = crate::store::Store::at(home.path()).settings();
        assert_eq!((settings.zoom, settings.welcomed, settings.timeline), (1.5, true, false));
    }
}
