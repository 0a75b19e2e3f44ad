//! What a fighter is about to do and is doing: marked ground, the arc of a swing, a guard, a stagger.

use std::f32::consts::TAU;

use bevy_egui::egui::{Color32, Pos2, Vec2};

use super::{
    camera::{Camera, feet, heading},
    canvas::Canvas,
    tokens::Placed,
};
use crate::{
    data::schema::{Area, Stretch},
    gui::theme::{DAMAGE, TEMP_HP, TEXT, TURN},
    rules::creature::Life,
    units::Feet,
    view::stance::Underway,
};

/// Under the tokens. A shape fills as its wind-up goes on, and is white while it is live.
pub fn paint_reach(canvas: &mut Canvas, camera: &Camera, placed: &Placed) {
    let Some(Underway { action, stretch, aim, .. }) = &placed.token.stance.deed else { return };
    let (scaled, ahead) = (|length: Feet| length.to_f64() as f32 * camera.scale, heading(placed.facing));
    let progress = placed.token.casting.as_ref().map_or(1.0, |(_, progress)| *progress);
    let colour = if action.deals_damage() { danger_of(placed) } else { TEMP_HP };
    let aim = aim.map(|aim| camera.on_screen(feet(aim)));
    let towards = aim.filter(|aim| *aim != placed.centre).map_or(ahead, |aim| (aim - placed.centre).normalized());
    match (action.swing, action.area, stretch) {
        (Some(swing), _, Stretch::WindUp) => sector(
            canvas,
            placed.centre,
            scaled(swing.reach),
            ahead,
            swing.arc.to_f64().to_radians() as f32,
            progress,
            colour,
        ),
        (Some(swing), _, Stretch::Active) => {
            let reach = scaled(swing.reach);
            canvas.arc(
                placed.centre,
                reach,
                reach,
                ahead,
                swing.arc.to_f64().to_radians() as f32,
                TEXT.gamma_multiply(0.55),
            );
        }
        (None, Some(Area::Sphere(radius) | Area::Cube(radius)), Stretch::WindUp) => {
            let centre = aim.filter(|_| action.range.is_some()).unwrap_or(placed.centre);
            let radius = scaled(radius) / if matches!(action.area, Some(Area::Cube(_))) { 2.0 } else { 1.0 };
            sector(canvas, centre, radius, ahead, TAU, progress, colour);
        }
        (None, Some(Area::Cone(length)), Stretch::WindUp) => {
            sector(canvas, placed.centre, scaled(length), towards, 2.0 * 0.5_f32.atan(), progress, colour)
        }
        (None, Some(Area::Line(length, width)), Stretch::WindUp) => {
            for share in [1.0, progress] {
                let size = Vec2::new(scaled(length) * share, scaled(width));
                canvas.turned_rect(
                    placed.centre + towards * size.x / 2.0,
                    size,
                    towards,
                    0.0,
                    colour.gamma_multiply(0.08),
                );
            }
        }
        _ => {}
    }
}

/// Danger is red unless it is the player's own.
fn danger_of(placed: &Placed) -> Color32 {
    if placed.token.steered { TURN } else { DAMAGE }
}

fn sector(canvas: &mut Canvas, centre: Pos2, radius: f32, middle: Vec2, angle: f32, progress: f32, colour: Color32) {
    canvas.arc(centre, radius, radius, middle, angle, colour.gamma_multiply(0.03));
    canvas.arc(centre, radius * progress, radius * progress, middle, angle, colour.gamma_multiply(0.12));
    canvas.arc(centre, radius, 1.5, middle, angle, colour.gamma_multiply(0.6));
}

/// Over the token.
pub fn paint_state(canvas: &mut Canvas, placed: &Placed) {
    let &Placed { token, centre, radius, .. } = placed;
    if token.stance.is_helpless && token.life == Life::Alive {
        (0..8).for_each(|dash| {
            canvas.arc(centre, radius + 6.0, 3.0, Vec2::angled(dash as f32 * TAU / 8.0), TAU / 16.0, TURN)
        });
    }
    // A stretch that lends a flag protects: a dodge all round, a parry in front.
    if let Some(deed) = token
        .stance
        .deed
        .as_ref()
        .filter(|deed| deed.stretch == Stretch::Active && !deed.action.during.active.is_empty())
    {
        let angle = if deed.action.dash > Feet::ZERO { TAU } else { TAU / 2.0 };
        canvas.arc(centre, radius + 8.0, 6.0, heading(placed.facing), angle, TEMP_HP);
    }
}
