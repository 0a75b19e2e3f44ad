//! A cone, a line or a sphere laid on the board. It selects those in it.

use std::sync::Arc;

use bevy_egui::egui::{
    Align, Align2, CursorIcon, Layout, PointerButton, Pos2, Rect, Response, Shape, Ui, UiBuilder, Vec2,
};

use crate::{
    data::schema::{ActionDef, Area},
    gui::{
        board::camera::{Camera, feet, snap},
        fight::Fight,
        selection::Selection,
        theme::{self, STAMINA},
        widgets::small_button,
    },
    rules::{
        creature::Life,
        map::{self, Body},
    },
    units::{CreatureId, Feet, Point, Square},
    view::Token,
};

/// Each shape by its name, made from the length of a drag.
const SHAPES: [(&str, fn(Feet) -> Area); 3] =
    [("Cone", Area::Cone), ("Line", |length| Area::Line(length, Feet::SQUARE)), ("Sphere", Area::Sphere)];

#[derive(Default)]
pub struct Template {
    /// The place in [`SHAPES`] of what the next drag draws.
    tool: Option<usize>,
    /// The action whose area it is, and its user.
    action: Option<(CreatureId, Arc<ActionDef>)>,
    /// The action's area follows the pointer.
    is_aiming: bool,
    laid: Option<Laid>,
}

#[derive(Clone)]
struct Laid {
    area: Area,
    origin: Point,
    aim: Point,
    /// Those that it reaches, where squares or walls decide that.
    squares: Option<Vec<Square>>,
}

fn squares_of(fight: &Fight, find: impl FnOnce(&crate::rules::access::Fight) -> Vec<Square>) -> Option<Vec<Square>> {
    fight.session.ask(|rules| (rules.rules.has_grid() || map::has_barriers(rules)).then(|| find(rules)))
}

impl Template {
    /// It has the pointer.
    pub fn is_armed(&self) -> bool {
        self.tool.is_some() || self.is_aiming
    }

    pub fn is_laid(&self) -> bool {
        self.laid.is_some()
    }

    /// Takes an action's area. One that spreads all round its user needs no aiming.
    pub fn take_up(&mut self, fight: &mut Fight, user: CreatureId, action: &Arc<ActionDef>, selection: &mut Selection) {
        let Some(area) = action.area else { return };
        *self = Self { action: Some((user, action.clone())), is_aiming: true, ..Self::default() };
        if matches!(area, Area::Sphere(_)) && action.range.is_none() {
            selection.set(self.aim_at(fight, user).unwrap_or_default());
        }
    }

    /// Lays the action's area on a creature, and gives those caught.
    pub fn aim_at(&mut self, fight: &mut Fight, target: CreatureId) -> Option<Vec<CreatureId>> {
        let caught = self.lay(fight, fight.board.token(target)?.position)?;
        self.is_aiming = false;
        Some(caught)
    }

    fn lay(&mut self, fight: &mut Fight, aim: Point) -> Option<Vec<CreatureId>> {
        let (id, action) = self.action.as_ref()?;
        let (user, area, origin) = (fight.session.entity(*id)?, action.area?, fight.board.token(*id)?.position);
        let aim = if matches!(area, Area::Sphere(_)) && action.range.is_none() { origin } else { aim };
        let squares = squares_of(fight, |rules| map::area_squares(rules, Body::of(rules, user), action, area, aim));
        self.laid = Some(Laid { area, origin, aim, squares });
        Some(
            fight.session.ask(|fight| {
                map::caught_by(fight, user, action, area, aim).into_iter().map(|who| fight.id(who)).collect()
            }),
        )
    }

    /// A shape that starts on a creature spares it, unless it is a sphere.
    fn draw(&mut self, fight: &Fight, shape: usize, from: Pos2, to: Pos2) -> Vec<CreatureId> {
        let (origin, length) = (snap(from, 2.5), (from.distance(to) / 5.0).round().clamp(1.0, 1000.0) as i64 * 5);
        let area = SHAPES[shape].1(Feet::new(length));
        let is_sphere = matches!(area, Area::Sphere(_));
        let aim = if is_sphere { origin } else { snap(to, 0.5) };
        let action = ActionDef { range: is_sphere.then_some(Feet::ZERO), ..ActionDef::default() };
        let squares = squares_of(fight, |rules| map::area_squares(rules, Body::point(origin), &action, area, aim));
        let covers = |token: &Token| match &squares {
            Some(squares) => {
                Square::at(token.position).block(token.size.squares() as i32).any(|own| squares.contains(&own))
            }
            None => area.covers(origin, aim, token.position),
        };
        self.laid = Some(Laid { area, origin, aim, squares: squares.clone() });
        let tokens = fight
            .board
            .tokens
            .iter()
            .filter(|token| token.life != Life::Dead && (is_sphere || token.position != origin));
        let caught = tokens.filter(|token| covers(token)).map(|token| token.id);
        caught.filter(|id| fight.table.row(*id).is_some_and(|row| row.health.is_some())).collect()
    }
}

/// Gives true while a shape has the board's pointer. `on_drawn` is called once a shape has been dragged out.
pub fn on_board(
    ui: &Ui,
    response: &Response,
    camera: &Camera,
    template: &mut Template,
    on_drawn: impl FnOnce(),
    fight: &mut Fight,
    selection: &mut Selection,
) -> bool {
    if !template.is_armed() {
        return false;
    }
    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return true };
    ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
    let (to, pressed_at) = (camera.on_board(pointer), ui.input(|input| input.pointer.press_origin()));
    let caught = match (template.tool, pressed_at) {
        (Some(shape), Some(from)) if response.dragged_by(PointerButton::Primary) => {
            Some(template.draw(fight, shape, camera.on_board(from), to))
        }
        (Some(_), _) => None,
        (None, _) if response.clicked() || ui.input(|input| input.pointer.delta() != Vec2::ZERO) => {
            template.lay(fight, snap(to, 2.5))
        }
        (None, _) => None,
    };
    if let Some(caught) = caught.filter(|caught| caught != selection.ids()) {
        selection.set(caught);
        selection.reveal = None;
        ui.ctx().request_repaint();
    }
    if response.drag_stopped_by(PointerButton::Primary) || (response.clicked() && template.is_aiming) {
        template.is_aiming = false;
        if template.tool.take().is_some() {
            on_drawn();
        }
        ui.ctx().request_repaint();
    }
    true
}

/// The shape, and the buttons that choose one in a corner of `rect`.
pub fn paint_template(ui: &mut Ui, rect: Rect, camera: &Camera, template: &mut Template) {
    if let Some(Laid { area, origin, aim, ref squares }) = template.laid {
        let (start, goal) = (camera.on_screen(feet(origin)), camera.on_screen(feet(aim)));
        let (length, angle) = (area.extent().to_f64() as f32 * camera.scale, (goal - start).angle());
        let arc = |centre: Pos2, half: f32| {
            (-32..=32).map(move |step| centre + Vec2::angled(angle + half * step as f32 / 32.0) * length)
        };
        let outline: Vec<_> = match area {
            Area::Sphere(_) => arc(goal, std::f32::consts::PI).skip(1).collect(),
            Area::Cone(_) => [start].into_iter().chain(arc(start, 0.5_f32.atan())).collect(),
            Area::Line(_, width) | Area::Cube(width) => {
                let ahead = Vec2::angled(angle);
                let (side, end) = (ahead.rot90() * width.to_f64() as f32 * camera.scale / 2.0, start + ahead * length);
                vec![start + side, end + side, end - side, start - side]
            }
        };
        let painter = ui.painter().with_clip_rect(rect);
        match squares {
            Some(squares) => squares.iter().for_each(|square| {
                let tile = Rect::from_center_size(
                    camera.on_screen(feet(square.centre())),
                    Vec2::splat(5.0 * camera.scale - 1.5),
                );
                painter.rect_filled(tile, 2, STAMINA.gamma_multiply(0.3));
            }),
            None if matches!(area, Area::Cube(_))
                && template.action.as_ref().is_some_and(|(_, action)| action.range.is_some()) =>
            {
                painter.rect_filled(Rect::from_center_size(goal, Vec2::splat(length)), 0, STAMINA.gamma_multiply(0.2));
            }
            None => _ = painter.add(Shape::convex_polygon(outline, STAMINA.gamma_multiply(0.14), (1.5, STAMINA))),
        }
        let words = format!("{} ft", area.extent());
        painter.text(rect.left_top() + Vec2::new(10.0, 40.0), Align2::LEFT_TOP, words, theme::bold(14.0), STAMINA);
    }
    let mut ui = ui.new_child(UiBuilder::new().max_rect(rect.shrink(8.0)).layout(Layout::left_to_right(Align::Min)));
    ui.spacing_mut().button_padding = [8.0, 4.0].into();
    ui.spacing_mut().item_spacing.x = 4.0;
    for (shape, (name, _)) in SHAPES.iter().enumerate() {
        let is_chosen = template.tool == Some(shape);
        if ui
            .add(small_button(name).selected(is_chosen))
            .on_hover_text("Drag it on the board to select those in it")
            .clicked()
        {
            *template = Template { tool: (!is_chosen).then_some(shape), ..Template::default() };
        }
    }
}
