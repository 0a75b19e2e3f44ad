//! A board as it is being shown: the camera, tokens on their way, and the cosmetics of hits.

use std::{
    collections::HashMap,
    f32::consts::{PI, TAU},
    time::Instant,
};

use bevy_egui::egui::{Color32, Pos2, Rect, Ui, Vec2};

use super::{
    camera::{Camera, feet},
    canvas::Canvas,
    cosmetics::Cosmetics,
    crowd,
    pictures::Portraits,
    scenery,
    tokens::{self, Placed, radius_in_feet},
};
use crate::{
    data::schema::Kind,
    gui::theme::TURN,
    rules::creature::Life,
    units::CreatureId,
    view::{Board, Token},
};

/// The share of the way that is left after a second is `e` to the minus this.
const EASING: f32 = 16.0;
const PING_SECONDS: f32 = 2.4;

/// It takes no input, so it serves any window.
#[derive(Default)]
pub struct BoardDisplay {
    pub camera: Camera,
    pub cosmetics: Cosmetics,
    /// Someone has panned or zoomed, so the camera no longer keeps everyone in view.
    pub steered: bool,
    /// Points a foot, for a screen on which real miniatures stand.
    pub true_scale: Option<f32>,
    /// Where the game master pointed, and when.
    pub ping: Option<(Pos2, Instant)>,
    portraits: Portraits,
    /// Where the camera is going, and for how many tokens that was chosen.
    goal: Option<(Camera, usize)>,
    /// In the order of the board's tokens.
    poses: Vec<Pose>,
    was_moving: bool,
}

#[derive(Clone, Copy)]
struct Pose {
    id: CreatureId,
    spot: Pos2,
    facing: f32,
}

/// The tokens to single out.
#[derive(Default)]
pub struct Highlights<'a> {
    pub selected: &'a [CreatureId],
    pub hovered: Option<CreatureId>,
    /// How far the selected are being dragged, in feet.
    pub dragged: Option<Vec2>,
}

fn takes_room(token: &Token) -> bool {
    token.life != Life::Dead && token.kind != Kind::Thing
}

/// Where those that take room are drawn. None on the turn clock, where squares count, or in a large battle.
fn spread_spots(board: &Board) -> Vec<Pos2> {
    if !board.realtime || board.tokens.len() > crowd::LARGEST {
        return Vec::new();
    }
    let standing = board.tokens.iter().filter(|token| takes_room(token));
    let mut discs: Vec<_> = standing.map(|token| (feet(board.middle_of(token)), radius_in_feet(token))).collect();
    crowd::spread(&mut discs);
    discs.into_iter().map(|(centre, _)| centre).collect()
}

impl BoardDisplay {
    /// Brings everyone into view, and keeps them there.
    pub fn fit(&mut self) {
        (self.steered, self.goal) = (false, self.goal.map(|(camera, _)| (camera, usize::MAX)));
    }

    /// Fills `ui`.
    pub fn show(&mut self, ui: &Ui, canvas: &mut Canvas, board: &Board, highlights: &Highlights) {
        // The time since the last frame counts only if that frame asked for this one.
        let seconds = if self.was_moving { ui.input(|input| input.unstable_dt).min(0.25) } else { 1.0 / 60.0 };
        let share = 1.0 - (-EASING * seconds).exp();
        let is_dead = |id| board.token(id).is_some_and(|token| token.life == Life::Dead);
        self.was_moving = self.follow(ui.max_rect(), board, share * 0.35)
            | self.move_tokens(board, highlights, share)
            | self.cosmetics.advance(seconds, is_dead);
        if self.was_moving {
            ui.ctx().request_repaint();
        }

        let mut camera = self.camera;
        camera.pan(self.cosmetics.shake());
        scenery::paint_ground(canvas, ui.painter(), &camera, board);
        let mut selected = highlights.selected.to_vec();
        selected.sort_unstable();
        let mut placed = Vec::with_capacity(board.tokens.len());
        for (token, pose) in board.tokens.iter().zip(&self.poses) {
            let (centre, radius) = (camera.on_screen(pose.spot), (radius_in_feet(token) * camera.scale).max(2.0));
            if camera.rect.expand(radius + 40.0).contains(centre) {
                placed.push(Placed {
                    token,
                    centre,
                    radius,
                    facing: pose.facing,
                    has_turn: board.turn == Some(token.id),
                    selected: selected.binary_search(&token.id).is_ok(),
                    hovered: highlights.hovered == Some(token.id),
                    dissolved: self.cosmetics.dissolved(token.id),
                });
            }
        }
        placed.sort_by_key(|placed| (placed.token.life != Life::Dead, placed.has_turn || placed.selected));
        placed.iter().for_each(|placed| super::strokes::paint_reach(canvas, &camera, placed));
        placed.iter().for_each(|placed| tokens::paint(canvas, placed, board.realtime));
        placed.iter().for_each(|placed| super::strokes::paint_state(canvas, placed));
        scenery::paint_projectiles(canvas, &camera, board);
        for placed in placed.iter().filter(|placed| placed.dissolved.is_none()) {
            if let Some(picture) = &placed.token.picture {
                self.portraits.paint(
                    ui.painter(),
                    picture,
                    placed.centre,
                    placed.radius * 0.68,
                    placed.dimmed(Color32::WHITE),
                );
            }
        }
        self.paint_ping(ui, canvas);
        tokens::label(ui, &placed, board.realtime);
        self.cosmetics.paint(canvas, ui.painter(), &camera, |id| Some(self.place_of(board.token(id)?)));
    }

    /// A token's centre and radius on the screen.
    pub fn place_of(&self, token: &Token) -> (Pos2, f32) {
        (self.camera.on_screen(self.spot_of(token)) + self.cosmetics.shake(), radius_in_feet(token) * self.camera.scale)
    }

    fn paint_ping(&mut self, ui: &Ui, canvas: &mut Canvas) {
        self.ping.take_if(|(_, since)| since.elapsed().as_secs_f32() > PING_SECONDS);
        let Some((spot, since)) = self.ping else { return };
        for lag in [0.0, 0.5] {
            let progress = (since.elapsed().as_secs_f32() * 1.25 + lag).fract();
            canvas.ring(self.camera.on_screen(spot), 8.0 + 60.0 * progress, 4.0, TURN.gamma_multiply(1.0 - progress));
        }
        ui.ctx().request_repaint();
    }

    /// Miniatures cannot follow a map that drifts, so it moves only when the one with the turn is off the screen.
    fn keep_scale(&mut self, board: &Board, scale: f32) {
        let has_changed = (std::mem::replace(&mut self.camera.scale, scale) - scale).abs() > 0.01;
        let focus = board.turn.and_then(|id| board.token(id)).or(board.tokens.first().filter(|_| has_changed));
        let is_off = |spot: &Pos2| has_changed || !self.camera.rect.contains(self.camera.on_screen(*spot));
        self.camera.centre = focus.map(|token| feet(token.position)).filter(is_off).unwrap_or(self.camera.centre);
    }

    /// Where a token is drawn, in feet.
    fn spot_of(&self, token: &Token) -> Pos2 {
        let pose = self.poses.binary_search_by_key(&token.id, |pose| pose.id);
        pose.map_or(feet(token.position), |index| self.poses[index].spot)
    }

    /// The token at a position on the screen: the nearest, and the living before the dead.
    pub fn token_at<'a>(&self, board: &'a Board, position: Pos2) -> Option<&'a Token> {
        let (spot, slack) = (self.camera.on_board(position), 4.0 / self.camera.scale);
        let distances = board.tokens.iter().map(|token| (token, self.spot_of(token).distance(spot)));
        distances
            .filter(|(token, distance)| *distance <= radius_in_feet(token).max(slack))
            .min_by_key(|(token, distance)| (token.life == Life::Dead, distance.to_bits()))
            .map(|(token, _)| token)
    }

    fn follow(&mut self, rect: Rect, board: &Board, share: f32) -> bool {
        self.camera.rect = rect;
        self.true_scale.into_iter().for_each(|scale| self.keep_scale(board, scale));
        if self.steered || self.true_scale.is_some() {
            return false;
        }
        let mut bounds = Rect::NOTHING;
        // In real time the camera stays with the living.
        let follows_all = !board.realtime || board.tokens.iter().all(|token| token.life == Life::Dead);
        for token in board.tokens.iter().filter(|token| follows_all || token.life != Life::Dead) {
            bounds |= Rect::from_center_size(feet(board.middle_of(token)), Vec2::splat(2.0 * radius_in_feet(token)));
        }
        for room in &board.rooms {
            bounds |= Rect::from_two_pos(feet(room.from), feet(room.to));
        }
        let scenery = &board.scenery;
        let zones = scenery.zones.iter().map(|zone| zone.outline.corners());
        let drawn =
            zones.chain(scenery.walls.iter().map(|wall| [wall.from, wall.to])).filter(|_| scenery.bounds.is_none());
        for [one, other] in drawn.chain(scenery.bounds.map(<[_; 2]>::from)) {
            bounds |= Rect::from_two_pos(feet(one), feet(other));
        }
        let holds_all = |camera: &Camera| {
            let shown = Rect::from_two_pos(camera.on_screen(bounds.min), camera.on_screen(bounds.max));
            !bounds.is_finite() || rect.shrink(12.0).contains_rect(shown)
        };
        let fitting = self.camera.fitting(bounds, board.realtime, scenery.bounds.is_some());
        // In real time the camera also closes in as the fighters do.
        let is_too_far =
            |goal: &Camera| (board.realtime || scenery.bounds.is_some()) && fitting.scale > goal.scale * 1.4;
        let goal = match self.goal {
            Some((goal, count))
                if goal.rect == rect && count == board.tokens.len() && holds_all(&goal) && !is_too_far(&goal) =>
            {
                goal
            }
            Some(_) => fitting,
            None => {
                self.camera = fitting;
                self.camera
            }
        };
        self.goal = Some((goal, board.tokens.len()));
        let camera = &mut self.camera;
        if camera.centre.distance(goal.centre) * goal.scale < 1.0 && (camera.scale / goal.scale - 1.0).abs() < 0.005 {
            *camera = goal;
            return false;
        }
        camera.centre = camera.centre.lerp(goal.centre, share);
        camera.scale += (goal.scale - camera.scale) * share;
        true
    }

    fn move_tokens(&mut self, board: &Board, highlights: &Highlights, share: f32) -> bool {
        let true_pose = |token: &Token| Pose {
            id: token.id,
            spot: feet(board.middle_of(token)),
            facing: token.facing.to_f64().to_radians() as f32,
        };
        if !self.poses.iter().map(|pose| pose.id).eq(board.tokens.iter().map(|token| token.id)) {
            let old: HashMap<_, _> = self.poses.iter().map(|pose| (pose.id, *pose)).collect();
            let pose = |token: &Token| old.get(&token.id).copied().unwrap_or_else(|| true_pose(token));
            self.poses = board.tokens.iter().map(pose).collect();
        }
        let mut is_moving = false;
        let mut spread = spread_spots(board).into_iter();
        for (pose, token) in self.poses.iter_mut().zip(&board.tokens) {
            let spot = Some(token).filter(|token| takes_room(token)).and_then(|_| spread.next());
            let goal = Pose { spot: spot.unwrap_or(feet(board.middle_of(token))), ..true_pose(token) };
            let turn = (goal.facing - pose.facing + PI).rem_euclid(TAU) - PI;
            if let Some(offset) = highlights.dragged.filter(|_| highlights.selected.contains(&token.id)) {
                pose.spot = goal.spot + offset;
            } else if pose.spot.distance(goal.spot) * self.camera.scale < 0.3 && turn.abs() < 0.02 {
                *pose = goal;
            } else {
                pose.spot = pose.spot.lerp(goal.spot, share);
                pose.facing += turn * share;
                is_moving = true;
            }
        }
        is_moving
    }
}
