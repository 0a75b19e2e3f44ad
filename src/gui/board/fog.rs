//! The fog of war, over the ground and under the walls and tokens.

use bevy_egui::egui::{Color32, Rect, emath::GuiRounding, pos2};

use super::{
    camera::{Camera, snap},
    canvas::Canvas,
};
use crate::{gui::theme::GROUND, units::Square, view::Fog};

/// Further out than this, a square is under two pixels and the fog is drawn in blocks.
const MOST_ACROSS: i32 = 400;

pub fn paint(canvas: &mut Canvas, camera: &Camera, pixels_per_point: f32, fog: &Fog) {
    let [low, high] =
        [camera.rect.left_bottom(), camera.rect.right_top()].map(|at| Square::at(snap(camera.on_board(at), 0.1)));
    let step = 1 + (high.0 - low.0).max(high.1 - low.1) / MOST_ACROSS;
    let [unknown, remembered] = if fog.is_opaque { [255, 175] } else { [165, 110] };
    let darkness = |square: Square| match square {
        square if fog.seen.holds(square) => 0,
        square if fog.explored.holds(square) => remembered,
        _ => unknown,
    };
    // Edges on whole pixels leave no seams between translucent rows.
    let corner = |x: i32, y: i32| {
        camera.on_screen(pos2(x as f32 * 5.0 - 2.5, y as f32 * 5.0 - 2.5)).round_to_pixels(pixels_per_point)
    };
    let mut row = Vec::new();
    for y in (low.1..=high.1).step_by(step as usize) {
        row.clear();
        row.extend((low.0..=high.0).step_by(step as usize).map(|x| (x, darkness(Square(x, y)))));
        for run in row.chunk_by(|one, next| one.1 == next.1).filter(|run| run[0].1 > 0) {
            let rect = Rect::from_two_pos(corner(run[0].0, y), corner(run[run.len() - 1].0 + step, y + step));
            canvas.rect(rect, 0.0, Color32::from_rgba_unmultiplied(GROUND.r(), GROUND.g(), GROUND.b(), run[0].1));
        }
    }
}
