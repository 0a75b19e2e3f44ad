//! Walls, doors and windows: how each looks, and which is under the pointer.

use bevy_egui::egui::{Pos2, Rect, emath::Rot2};

use super::{
    camera::{Camera, feet, snap},
    canvas::Canvas,
};
use crate::{
    data::schema::{DoorState, WallKind},
    gui::theme::{self, DAMAGE, GROUND, MUTED, STAMINA, TEMP_HP, TEXT},
    units::Segment,
    view::WallShape,
};

/// How near the pointer must be, in points.
const SLACK: f32 = 7.0;

/// Each kind has a shape of its own, as well as a colour.
pub fn paint(canvas: &mut Canvas, camera: &Camera, wall: &WallShape, has_picture: bool) {
    let (from, to) = (camera.on_screen(feet(wall.from)), camera.on_screen(feet(wall.to)));
    if !camera.rect.expand(8.0).intersects(Rect::from_two_pos(from, to)) {
        return;
    }
    let width = (camera.scale * 0.45).clamp(1.5, 5.0);
    let mut dashes = |on: f32, width: f32, colour| {
        let count = (from.distance(to) / (width * 4.0)).round().clamp(1.0, 200.0);
        for dash in (0..count as u32).map(|dash| dash as f32 + 0.5) {
            canvas.line(
                from.lerp(to, (dash - on / 2.0) / count),
                from.lerp(to, (dash + on / 2.0) / count),
                width,
                colour,
            );
        }
    };
    match wall.kind {
        // A picture shows its own walls, so ours only mark where they hold.
        WallKind::Wall if has_picture => canvas.line(from, to, width * 0.5, TEXT.gamma_multiply(0.35)),
        WallKind::Wall => canvas.line(from, to, width, theme::mix(GROUND, TEXT, 0.7)),
        WallKind::Half => dashes(0.1, width, MUTED),
        WallKind::ThreeQuarters => dashes(0.5, width, MUTED),
        WallKind::Slit => dashes(0.5, width * 0.8, TEMP_HP),
        WallKind::Window => {
            canvas.line(from, to, width * 1.3, TEMP_HP);
            canvas.line(from, to, width * 0.5, GROUND);
        }
        WallKind::Door => {
            let end = if wall.state == DoorState::Open { from + Rot2::from_angle(1.2) * (to - from) * 0.8 } else { to };
            canvas.line(from, end, width * 1.5 + 2.0, GROUND);
            canvas.line(from, end, width * 1.5, STAMINA);
            if wall.state == DoorState::Locked {
                canvas.disc(from.lerp(to, 0.5), width * 1.9, DAMAGE);
                canvas.disc(from.lerp(to, 0.5), width * 0.7, GROUND);
            }
        }
    }
}

pub fn wall_at<'a>(walls: &'a [WallShape], camera: &Camera, position: Pos2) -> Option<&'a WallShape> {
    let spot = snap(camera.on_board(position), 0.01);
    let gap = |wall: &WallShape| {
        Segment::new(wall.from, wall.to).nearest_to(spot).distance(spot).to_f64() as f32 * camera.scale
    };
    let near = walls.iter().map(|wall| (wall, gap(wall))).filter(|(_, gap)| *gap <= SLACK);
    near.min_by_key(|(wall, gap)| (wall.kind == WallKind::Wall, gap.to_bits())).map(|(wall, _)| wall)
}
