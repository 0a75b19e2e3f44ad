//! The grid, the rooms, the zones, the marker and what is in flight.

use bevy_egui::egui::{Align2, Painter, Rect, vec2};

use super::{
    camera::{Camera, feet},
    canvas::Canvas,
    tokens::radius_in_feet,
};
use crate::{
    gui::theme::{self, GROUND, MUTED, TEXT},
    view::{Board, ZoneShape},
};

pub fn paint_ground(canvas: &mut Canvas, painter: &Painter, camera: &Camera, board: &Board) {
    let on_screen = |room: &crate::data::schema::RoomDef| {
        Rect::from_two_pos(camera.on_screen(feet(room.from)), camera.on_screen(feet(room.to)))
    };
    for room in &board.rooms {
        let tint = if room.terrain.is_some() { theme::STAMINA } else { MUTED };
        canvas.rect(on_screen(room), 0.0, theme::mix(GROUND, tint, 0.05));
    }
    grid(canvas, camera);
    for room in &board.rooms {
        let rect = on_screen(room);
        let corners = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom(), rect.left_top()];
        for wall in corners.windows(2) {
            canvas.line(wall[0], wall[1], 3.0, theme::mix(GROUND, MUTED, 0.45));
        }
        let mut label = if room.name.is_empty() { room.id.title() } else { room.name.clone() };
        room.flags.iter().for_each(|flag| label += &format!(" · {flag}"));
        // egui's words lie over every token, so the label takes a corner that is free.
        let label = painter.layout_no_wrap(label, theme::plain(12.0), MUTED);
        let corners = [Align2::LEFT_TOP, Align2::RIGHT_TOP, Align2::LEFT_BOTTOM, Align2::RIGHT_BOTTOM];
        let is_free = |place: &Rect| {
            board.tokens.iter().all(|token| {
                place.distance_to_pos(camera.on_screen(feet(token.position))) > radius_in_feet(token) * camera.scale
            })
        };
        let mut places =
            corners.into_iter().map(|corner| corner.align_size_within_rect(label.size(), rect.shrink(7.0)));
        if let Some(place) = places.find(is_free) {
            painter.with_clip_rect(rect).galley(place.min, label, MUTED);
        }
    }
    board.zones.iter().for_each(|zone| paint_zone(canvas, painter, camera, zone));
    if let Some(marker) = board.marker {
        let at = camera.on_screen(feet(marker));
        for arm in [vec2(5.0, 5.0), vec2(5.0, -5.0)] {
            canvas.line(at - arm, at + arm, 1.5, MUTED);
        }
    }
}

fn paint_zone(canvas: &mut Canvas, painter: &Painter, camera: &Camera, zone: &ZoneShape) {
    let (centre, radius) = (camera.on_screen(feet(zone.centre)), zone.radius.to_f64() as f32 * camera.scale);
    let colour = theme::mix(theme::EFFECT, theme::side_colour(zone.side), 0.4);
    canvas.disc(centre, radius, colour.gamma_multiply(0.035));
    canvas.ring(centre, radius, 1.5, colour.gamma_multiply(0.6));
    painter.text(centre - vec2(0.0, radius - 8.0), Align2::CENTER_TOP, &zone.name, theme::plain(12.0), colour);
}

/// Squares of 5 ft, centred on the multiples of 5; larger ones when those would be too small to see.
fn grid(canvas: &mut Canvas, camera: &Camera) {
    let mut side = 5.0;
    while side * camera.scale < 12.0 {
        side *= 5.0;
    }
    let (rect, step) = (camera.rect, side * camera.scale);
    let corner = camera.on_screen(bevy_egui::egui::pos2(2.5, 2.5));
    let lines = |from: f32, length: f32, through: f32| {
        let first = from + (through - from).rem_euclid(step);
        (0..=(length / step) as usize).map(move |index| (first + index as f32 * step).floor())
    };
    let colour = theme::mix(GROUND, MUTED, 0.08);
    for x in lines(rect.left(), rect.width(), corner.x) {
        canvas.rect(Rect::from_x_y_ranges(x..=x + 1.0, rect.y_range()), 0.0, colour);
    }
    for y in lines(rect.top(), rect.height(), corner.y) {
        canvas.rect(Rect::from_x_y_ranges(rect.x_range(), y..=y + 1.0), 0.0, colour);
    }
}

pub fn paint_projectiles(canvas: &mut Canvas, camera: &Camera, board: &Board) {
    let size = (camera.scale * 0.5).clamp(2.0, 7.0);
    for projectile in &board.projectiles {
        let (from, to) = (camera.on_screen(feet(projectile.from)), camera.on_screen(feet(projectile.to)));
        let head = from.lerp(to, projectile.progress);
        if !camera.rect.contains(head) {
            continue;
        }
        let colour = match projectile.element.map(|element| element.as_str()) {
            Some("fire" | "radiant") => theme::STAMINA,
            Some("cold" | "water" | "lightning") => theme::TEMP_HP,
            Some("poison" | "acid") => theme::HEALTH,
            Some("piercing" | "slashing" | "bludgeoning") => TEXT,
            _ => theme::EFFECT,
        };
        let tail = head - (to - from).normalized() * from.distance(head).min(size * 6.0);
        canvas.line(tail, head, size, colour.gamma_multiply(0.25));
        canvas.disc(head, size, colour);
        canvas.disc(head, size * 0.5, TEXT);
    }
}
