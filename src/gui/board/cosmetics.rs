//! What a hit looks like: floating numbers, shields, flashes, a shaking camera, a body that dissolves.

use std::{collections::HashMap, f32::consts::TAU};

use bevy_egui::egui::{Color32, Painter, Pos2, Rect, Vec2, vec2};

use super::{camera::Camera, canvas::Canvas};
use crate::{
    gui::theme::{self, DAMAGE, GROUND, HEALTH, MUTED, PARTY, TEMP_HP, TEXT, TURN},
    units::{CreatureId, Id, known},
    view::{Beat, Remark},
};

const CAMERA_SHAKE: Id = known!("camera_shake");
const FLASH: Id = known!("flash");
const DISSOLVE: Id = known!("dissolve");

/// In a large battle, the oldest numbers give way.
const MOST_SHOWN: usize = 48;
const NUMBER_SECONDS: f32 = 1.4;
const BURST_SECONDS: f32 = 0.45;
const FLASH_SECONDS: f32 = 0.12;
/// Words that would have to move more lines than this from their token are left to the log.
const MOST_LINES: usize = 3;
const SHAKE_SECONDS: f32 = 0.35;
const DISSOLVE_SECONDS: f32 = 1.2;

#[derive(Default)]
pub struct Cosmetics {
    playing: Vec<Playing>,
    /// The strength of the camera's shake in points, and its age.
    shake: Option<(f32, f32)>,
    dissolving: HashMap<CreatureId, f32>,
}

struct Playing {
    beat: Beat,
    flashes: bool,
    /// In seconds.
    age: f32,
}

impl Cosmetics {
    /// With `flashes`, every blow does, whatever its target's handlers.
    pub fn start(&mut self, beats: Vec<Beat>, flashes: bool) {
        let skipped = beats.len().saturating_sub(MOST_SHOWN);
        for (index, beat) in beats.into_iter().enumerate() {
            if beat.handlers.contains(&CAMERA_SHAKE) {
                self.shake = Some((2.0 + 24.0 * beat.severity.min(0.4), 0.0));
            }
            if beat.handlers.contains(&DISSOLVE) && beat.fatal {
                self.dissolving.insert(beat.target, 0.0);
            }
            if index >= skipped {
                self.playing.push(Playing { flashes: flashes && beat.is_felt() && beat.change < 0, beat, age: 0.0 });
            }
        }
        self.playing.drain(..self.playing.len().saturating_sub(MOST_SHOWN));
    }

    /// Gives true while anything still moves.
    pub fn advance(&mut self, seconds: f32, is_dead: impl Fn(CreatureId) -> bool) -> bool {
        self.playing.iter_mut().for_each(|playing| playing.age += seconds);
        self.playing.retain(|playing| playing.age < NUMBER_SECONDS);
        self.shake =
            self.shake.map(|(strength, age)| (strength, age + seconds)).filter(|(_, age)| *age < SHAKE_SECONDS);
        let mut is_dissolving = false;
        // Undo and rewind bring a body back whole.
        self.dissolving.retain(|id, share| {
            *share = (*share + seconds / DISSOLVE_SECONDS).min(1.0);
            is_dissolving |= *share < 1.0;
            is_dead(*id)
        });
        is_dissolving || self.shake.is_some() || !self.playing.is_empty()
    }

    /// How far the camera is off its place.
    pub fn shake(&self) -> Vec2 {
        self.shake.map_or(Vec2::ZERO, |(strength, age)| {
            vec2((age * 83.0).sin(), (age * 61.0).cos()) * strength * (1.0 - age / SHAKE_SECONDS)
        })
    }

    pub fn dissolved(&self, id: CreatureId) -> Option<f32> {
        self.dissolving.get(&id).copied()
    }

    /// `place` gives a token's centre and radius on the screen.
    pub fn paint(
        &self,
        canvas: &mut Canvas,
        painter: &Painter,
        camera: &Camera,
        place: impl Fn(CreatureId) -> Option<(Pos2, f32)>,
    ) {
        let mut taken: Vec<Rect> = Vec::new();
        // The newest has the place on the token, and older ones make way downwards, clear of the cast bar.
        for Playing { beat, age, flashes } in self.playing.iter().rev() {
            let Some((centre, radius)) = place(beat.target).filter(|(at, _)| camera.rect.contains(*at)) else {
                continue;
            };
            let source = beat.source.and_then(&place).map(|(at, _)| at).filter(|at| *at != centre);
            if *flashes && *age < FLASH_SECONDS {
                canvas.disc(centre, radius, TEXT.gamma_multiply(1.0 - age / FLASH_SECONDS));
            }
            if *age < BURST_SECONDS {
                burst(canvas, beat, centre, radius, source, age / BURST_SECONDS);
            }
            // From far away, numbers would bury the tokens.
            if radius < 5.0 {
                continue;
            }
            let progress = age / NUMBER_SECONDS;
            let opacity = ((1.0 - progress) * 3.0).min(1.0);
            let (text, colour) = caption(beat);
            let size = if radius < 12.0 {
                12.0
            } else if beat.change == 0 {
                14.0
            } else {
                18.0
            };
            let words = painter.layout_no_wrap(text, theme::bold(size), colour.gamma_multiply(opacity));
            let first = Rect::from_center_size(
                centre - vec2(0.0, radius * 0.35 * progress.sqrt()),
                words.size() + vec2(8.0, 0.0),
            );
            let mut places = (0..MOST_LINES).map(|line| first.translate(vec2(0.0, line as f32 * 24.0)));
            if let Some(place) = places.find(|place| taken.iter().all(|other| !other.intersects(*place))) {
                painter.rect_filled(place, 6, GROUND.gamma_multiply(0.85 * opacity));
                painter.galley(place.min + vec2(4.0, 0.0), words, colour);
                taken.push(place);
            }
        }
    }
}

fn burst(canvas: &mut Canvas, beat: &Beat, centre: Pos2, radius: f32, source: Option<Pos2>, progress: f32) {
    let fading = |colour: Color32| colour.gamma_multiply(1.0 - progress);
    let towards = source.map(|source| (source - centre).normalized());
    let (middle, angle) = towards.map_or((Vec2::X, TAU), |towards| (towards, 2.2));
    if beat.handlers.contains(&FLASH) {
        canvas.arc(centre, radius, radius, middle, angle.max(3.0), fading(TEXT));
    }
    match beat.remark {
        Some(Remark::Blocked | Remark::Defended) => {
            canvas.arc(centre, radius * (1.45 + 0.3 * progress), radius * 0.26, middle, angle, fading(TEMP_HP));
        }
        Some(Remark::LastStand) => {
            canvas.disc(centre, radius * 1.3, fading(TURN).gamma_multiply(0.5));
            for reach in [1.5, 3.0] {
                canvas.ring(centre, radius * (1.2 + reach * progress), 4.0, fading(TURN));
            }
        }
        _ if beat.change < 0 => canvas.arc(centre, radius * (1.2 + 0.3 * progress), 3.0, middle, angle, fading(DAMAGE)),
        _ if beat.change > 0 => canvas.ring(centre, radius * (1.1 + 0.5 * progress), 2.5, fading(HEALTH)),
        _ => {}
    }
}

fn caption(beat: &Beat) -> (String, Color32) {
    if let Some(effect) = &beat.effect {
        return (effect.clone(), theme::EFFECT);
    }
    let number = match beat.change {
        0 if beat.remark.is_some() => String::new(),
        change if change > 0 => format!("+{change}"),
        change => format!("−{}", -change),
    };
    let Some(remark) = beat.remark else { return (number, if beat.change > 0 { HEALTH } else { DAMAGE }) };
    let colour = match remark {
        Remark::Blocked | Remark::Defended => TEMP_HP,
        Remark::LastStand | Remark::Critical => TURN,
        Remark::GuardBroken => DAMAGE,
        Remark::Interrupted | Remark::Fumbled => PARTY,
        Remark::Warded => theme::EFFECT,
        Remark::Missed | Remark::Dodged | Remark::Unharmed => MUTED,
    };
    (format!("{number} {}", remark.word()).trim().into(), colour)
}
