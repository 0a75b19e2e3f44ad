//! Which part of the board is in view.

use bevy_egui::egui::{Pos2, Rect, Vec2, pos2, vec2};

use crate::units::{Feet, Point};

/// Points on the screen for each foot.
const SCALES: std::ops::RangeInclusive<f32> = 0.05..=40.0;
const COMFORTABLE: f32 = 11.0;
const CLOSE: f32 = 15.0;
/// The height that the buttons along the top take, in points.
const BAR: f32 = 34.0;

/// Maps feet, with +y up, to egui's points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The spot in the middle of the view, in feet.
    pub centre: Pos2,
    pub scale: f32,
    /// Where the board is on the screen.
    pub rect: Rect,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: Pos2::ZERO, scale: COMFORTABLE, rect: Rect::ZERO }
    }
}

pub fn feet(point: Point) -> Pos2 {
    pos2(point.x.to_f64() as f32, point.y.to_f64() as f32)
}

/// `spot`, to the nearest multiple of `step` feet.
pub fn snap(spot: Pos2, step: f64) -> Point {
    let round = |value: f32| Feet::from_f64((f64::from(value) / step).round() * step);
    Point { x: round(spot.x), y: round(spot.y) }
}

/// The direction on the screen of a facing in radians.
pub fn heading(facing: f32) -> Vec2 {
    Vec2::angled(-facing)
}

impl Camera {
    pub fn on_screen(&self, spot: Pos2) -> Pos2 {
        let middle = self.rect.center();
        pos2(middle.x + (spot.x - self.centre.x) * self.scale, middle.y - (spot.y - self.centre.y) * self.scale)
    }

    pub fn on_board(&self, position: Pos2) -> Pos2 {
        self.centre + (position - self.rect.center()) * vec2(1.0, -1.0) / self.scale
    }

    pub fn pan(&mut self, points: Vec2) {
        self.centre -= points * vec2(1.0, -1.0) / self.scale;
    }

    /// What is under `anchor` stays there.
    pub fn zoom(&mut self, factor: f32, anchor: Pos2) {
        let before = self.on_board(anchor);
        self.scale = (self.scale * factor).clamp(*SCALES.start(), *SCALES.end());
        self.centre += before - self.on_board(anchor);
    }

    /// The camera that shows all of `bounds`, which are in feet. A fight in real time is shown from closer.
    pub fn fitting(self, bounds: Rect, realtime: bool, is_map: bool) -> Self {
        if !bounds.is_finite() {
            return Self { rect: self.rect, ..Self::default() };
        }
        // The margin is for names. A map may lie under the board's own buttons, and a token may not.
        let (margin, bar) = if is_map { (vec2(28.0, 28.0), 0.0) } else { (vec2(70.0, 80.0), BAR) };
        let room = (self.rect.size() - margin - vec2(0.0, bar)).max(Vec2::splat(40.0));
        let scale = (room / bounds.size().max(Vec2::splat(1.0)))
            .min_elem()
            .clamp(*SCALES.start(), if realtime || is_map { CLOSE } else { COMFORTABLE });
        Self { centre: bounds.center() + vec2(0.0, bar / 2.0 / scale), scale, rect: self.rect }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_spot_under_the_pointer() {
        let mut camera =
            Camera { rect: Rect::from_min_size(pos2(400.0, 50.0), vec2(600.0, 400.0)), ..Camera::default() };
        let pointer = camera.on_screen(pos2(10.0, 5.0));
        camera.zoom(2.0, pointer);
        assert_eq!(camera.scale, 22.0);
        assert_eq!(snap(camera.on_board(pointer), 0.5), Point::new(10, 5));
    }
}
