//! The grid, the rooms, the zones, the marker and what is in flight.

use bevy_egui::egui::{Align2, Color32, Painter, Rect, vec2};

use super::{
    camera::{Camera, feet},
    canvas::Canvas,
    canvas::Underlay,
    tokens::radius_in_feet,
};
use crate::{
    data::schema::Outline,
    gui::theme::{self, DAMAGE, GROUND, MUTED, TEXT},
    units::Feet,
    view::{Board, Scenery, ZoneShape},
};

pub fn paint_ground(canvas: &mut Canvas, painter: &Painter, camera: &Camera, board: &Board) {
    let on_screen = |room: &crate::data::schema::RoomDef| {
        Rect::from_two_pos(camera.on_screen(feet(room.from)), camera.on_screen(feet(room.to)))
    };
    for room in &board.rooms {
        let tint = if room.terrain.is_some() { theme::STAMINA } else { MUTED };
        canvas.rect(on_screen(room), 0.0, theme::mix(GROUND, tint, 0.05));
    }
    let scenery = &board.scenery;
    let map =
        scenery.bounds.map(|(low, high)| Rect::from_two_pos(camera.on_screen(feet(low)), camera.on_screen(feet(high))));
    canvas.underlay = scenery.picture.clone().zip(map).map(|(picture, rect)| {
        let rect = rect.translate(-painter.ctx().viewport_rect().center().to_vec2()) * painter.ctx().zoom_factor();
        Underlay { picture, rect, tint: if scenery.is_dark { 0.72 } else { 0.92 } }
    });
    match map.filter(|_| scenery.picture.is_some()) {
        Some(map) => grid(canvas, camera, map.intersect(camera.rect), GROUND.gamma_multiply(0.3)),
        None => grid(canvas, camera, camera.rect, theme::mix(GROUND, MUTED, 0.08)),
    }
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
    scenery.zones.iter().for_each(|zone| paint_zone(canvas, painter, camera, zone, scenery));
    scenery.fog.iter().for_each(|fog| super::fog::paint(canvas, camera, painter.pixels_per_point(), fog));
    scenery.walls.iter().for_each(|wall| super::walls::paint(canvas, camera, wall, scenery.picture.is_some()));
    if let Some(marker) = board.marker {
        let at = camera.on_screen(feet(marker));
        for arm in [vec2(5.0, 5.0), vec2(5.0, -5.0)] {
            canvas.line(at - arm, at + arm, 1.5, MUTED);
        }
    }
}

fn paint_zone(canvas: &mut Canvas, painter: &Painter, camera: &Camera, zone: &ZoneShape, scenery: &Scenery) {
    let (ground, black) = (zone.ground, Color32::BLACK);
    let (word, fill, edge) = match () {
        _ if ground.pit > Feet::ZERO => ("pit", black.gamma_multiply(0.6), DAMAGE),
        _ if ground.dark || ground.magical_dark => ("dark", black.gamma_multiply(0.8), theme::MANA),
        _ if ground.obscured => ("fog", TEXT.gamma_multiply(0.16), TEXT),
        _ if ground.light && zone.is_fixed && !scenery.is_dark => return,
        _ if ground.light && zone.is_fixed => ("", theme::TURN.gamma_multiply(0.03), Color32::TRANSPARENT),
        _ if ground.difficult && zone.is_fixed => ("difficult", theme::STAMINA.gamma_multiply(0.04), theme::STAMINA),
        _ => {
            let colour = theme::mix(theme::EFFECT, theme::side_colour(zone.side), 0.4);
            ("", colour.gamma_multiply(0.05), colour)
        }
    };
    let bounds =
        paint_outline(canvas, camera, zone.outline, fill, edge.gamma_multiply(if zone.is_fixed { 0.3 } else { 0.6 }));
    // The players learn what the ground is by looking at it, and a word would show through the fog.
    if !zone.name.is_empty() && edge != Color32::TRANSPARENT && bounds.width() > 40.0 {
        let label = if word.is_empty() { &zone.name } else { word };
        // Above its edge, where nobody who stands in it covers the word.
        painter.text(bounds.center_top() - vec2(0.0, 2.0), Align2::CENTER_BOTTOM, label, theme::plain(12.0), edge);
    }
}

/// Returns the part of the screen that it covers.
pub fn paint_outline(canvas: &mut Canvas, camera: &Camera, outline: Outline, fill: Color32, edge: Color32) -> Rect {
    let [low, high] = outline.corners().map(|spot| camera.on_screen(feet(spot)));
    let rect = Rect::from_two_pos(low, high);
    match outline {
        Outline::Sphere(..) => {
            canvas.disc(rect.center(), rect.width() / 2.0, fill);
            canvas.ring(rect.center(), rect.width() / 2.0, 1.5, edge);
        }
        Outline::Rect(..) => {
            canvas.rect(rect, 0.0, fill);
            let corners = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom(), rect.left_top()];
            corners.windows(2).for_each(|side| canvas.line(side[0], side[1], 1.5, edge));
        }
        Outline::Strip(from, to, spread) => {
            let (from, to) = (camera.on_screen(feet(from)), camera.on_screen(feet(to)));
            canvas.line(from, to, 2.0 * spread.to_f64() as f32 * camera.scale, fill);
            canvas.line(from, to, 3.0, edge);
        }
    }
    rect
}

fn grid(canvas: &mut Canvas, camera: &Camera, rect: Rect, colour: Color32) {
    if !rect.is_positive() {
        return;
    }
    let mut side = 5.0;
    while side * camera.scale < 12.0 {
        side *= 5.0;
    }
    let step = side * camera.scale;
    let corner = camera.on_screen(bevy_egui::egui::pos2(2.5, 2.5));
    let lines = |from: f32, length: f32, through: f32| {
        let first = from + (through - from).rem_euclid(step);
        (0..).map(move |index| (first + index as f32 * step).floor()).take_while(move |at| *at <= from + length)
    };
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
