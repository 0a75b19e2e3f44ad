//! The game master's pointer on the board: select, drag, pan and zoom.

use bevy_egui::egui::{Align2, CursorIcon, Event, MouseWheelUnit, PointerButton, Pos2, Rect, Response, Ui, Vec2, vec2};

use super::{
    Hints,
    camera::{feet, snap},
    canvas::Canvas,
    display::{BoardDisplay, Highlights},
    walls::wall_at,
};
use crate::{
    data::schema::{DoorState, Wall, WallKind},
    gui::{
        fight::Fight,
        files::FilePurpose,
        menu,
        request::AppRequest,
        selection::Selection,
        theme::{self, PARTY, TEXT},
    },
    rules::creature::Life,
    session::{Request, request::ground::GroundRequest},
    units::CreatureId,
    view::{Board, Table, WallShape},
};

#[derive(Default)]
pub struct BoardInput {
    drag: Option<Drag>,
    hovered: Option<CreatureId>,
    /// Dropping the dragged token would be its own movement, and no correction.
    is_walk: bool,
    /// Where the open menu was asked for, and the token there.
    menu: (Pos2, Option<CreatureId>),
    /// The wall that the menu was opened on.
    wall: Option<WallShape>,
}

/// Spots are in feet.
#[derive(Clone, Copy)]
enum Drag {
    Pan,
    Tokens { from: Pos2, to: Pos2, grabbed: Pos2 },
    Box { from: Pos2, to: Pos2 },
}

impl BoardInput {
    /// The wheel zooms, and the middle button pans. These work whatever else has the pointer.
    pub fn steer_camera(ui: &Ui, response: &Response, display: &mut BoardDisplay) {
        let before = display.camera;
        if let Some(pointer) = response.hover_pos() {
            let factor = |event: &Event| match event {
                Event::MouseWheel { unit: MouseWheelUnit::Point, delta, .. } => (delta.y * 0.004).exp(),
                Event::MouseWheel { delta, .. } => (delta.y * 0.15).exp(),
                Event::Zoom(factor) => *factor,
                _ => 1.0,
            };
            let factor: f32 = ui.input(|input| input.events.iter().map(factor).product());
            if factor != 1.0 {
                display.camera.zoom(factor, pointer);
            }
        }
        if response.dragged_by(PointerButton::Middle) {
            display.camera.pan(response.drag_delta());
        }
        display.steered |= display.camera != before;
    }

    pub fn act(
        &mut self,
        ui: &Ui,
        response: &Response,
        display: &mut BoardDisplay,
        (table, board): (&Table, &Board),
        selection: &mut Selection,
        (requests, app_requests): (&mut Vec<Request>, &mut Vec<AppRequest>),
    ) {
        let (modifiers, pressed_at) = ui.input(|input| (input.modifiers, input.pointer.press_origin()));
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        self.hovered = pointer.filter(|_| self.drag.is_none()).and_then(|at| Some(display.token_at(board, at)?.id));
        let spot = pointer.map(|at| display.camera.on_board(at));
        let wall = pointer
            .and_then(|at| wall_at(&board.scenery.walls, &display.camera, at))
            .filter(|_| self.hovered.is_none());
        let door = wall.filter(|wall| wall.kind == WallKind::Door).and_then(|door| Some((door.name?, door.state)));
        if door.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        if response.clicked() {
            match self.hovered {
                None if let Some((name, state)) = door => {
                    let next = if state == DoorState::Open { DoorState::Closed } else { DoorState::Open };
                    requests.push(Request::Ground(GroundRequest::Door(name, next)));
                }
                Some(id) if modifiers.shift => selection.click(id, bevy_egui::egui::Modifiers::COMMAND, table),
                Some(id) => selection.click(id, modifiers, table),
                None => selection.set([]),
            }
        }
        if let Some(spot) = spot.filter(|_| response.secondary_clicked()) {
            (self.menu, self.wall) = ((spot, self.hovered), wall.copied());
        }
        response.context_menu(|ui| match self.menu {
            (_, Some(id)) => {
                menu::show(ui, table, &selection.around(id), requests);
                if ui.button("Give it a picture…").clicked() {
                    selection.set(selection.around(id));
                    app_requests.push(AppRequest::PickFile(FilePurpose::Portrait));
                }
            }
            _ if let Some(wall) = self.wall => wall_menu(ui, wall, requests),
            (spot, None) => ground_menu(ui, spot, requests),
        });

        if let Some(at) = pressed_at.filter(|_| response.drag_started_by(PointerButton::Primary)) {
            let from = display.camera.on_board(at);
            self.drag = Some(match display.token_at(board, at) {
                _ if modifiers.shift => Drag::Box { from, to: from },
                Some(token) => {
                    selection.set(selection.around(token.id));
                    Drag::Tokens { from, to: from, grabbed: feet(token.position) }
                }
                None => Drag::Pan,
            });
        }
        match (&mut self.drag, spot) {
            (Some(Drag::Pan), _) => {
                display.camera.pan(response.drag_delta());
                display.steered = true;
            }
            (Some(Drag::Tokens { to, .. } | Drag::Box { to, .. }), Some(spot)) => *to = spot,
            _ => {}
        }
        let holder = board.turn.and_then(|id| board.token(id)).filter(|token| token.life == Life::Alive);
        self.is_walk = !modifiers.command && holder.is_some_and(|token| selection.ids() == [token.id]);
        if self.drag.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
        if response.dragged() {
            return;
        }
        let was_dropped = response.drag_stopped() && ui.input(|input| input.pointer.any_released());
        match self.drag.take().filter(|_| was_dropped) {
            Some(Drag::Box { from, to }) => {
                let caught =
                    board.tokens.iter().filter(|token| Rect::from_two_pos(from, to).contains(feet(token.position)));
                selection.set(caught.map(|token| token.id));
            }
            Some(Drag::Tokens { from, to, grabbed }) => {
                let offset = feet(snap(grabbed + (to - from), if modifiers.alt { 0.5 } else { 5.0 })) - grabbed;
                let moved = selection.ids().iter().filter_map(|id| board.token(*id)).filter(|_| offset != Vec2::ZERO);
                let mut moves: Vec<_> =
                    moved
                        .map(|token| (token.id, snap(feet(token.position) + offset, 0.01)))
                        // The game master may let it go too far: the count of its feet turns red.
                        .map(|(who, to)| {
                            if self.is_walk {
                                Request::Walk { who, to, force: true }
                            } else {
                                Request::Move { who, to }
                            }
                        })
                        .collect();
                requests.extend(if moves.len() > 1 { Some(Request::Batch(moves)) } else { moves.pop() });
            }
            _ => {}
        }
    }

    pub fn highlights<'a>(&self, selection: &'a Selection) -> Highlights<'a> {
        let dragged = match self.drag {
            Some(Drag::Tokens { from, to, .. }) => Some(to - from),
            _ => None,
        };
        Highlights { selected: selection.ids(), hovered: self.hovered, dragged }
    }

    /// The box being drawn, or how far a token would go.
    pub fn paint(
        &self,
        ui: &Ui,
        canvas: &mut Canvas,
        display: &BoardDisplay,
        (hints, fight, selection): (&mut Hints, &Fight, &Selection),
    ) {
        let on_screen = |spot| display.camera.on_screen(spot);
        match self.drag {
            Some(Drag::Box { from, to }) => {
                canvas.rect(Rect::from_two_pos(on_screen(from), on_screen(to)), 2.0, PARTY.gamma_multiply(0.1));
            }
            Some(Drag::Tokens { from, to, grabbed }) => {
                let goal =
                    feet(snap(grabbed + (to - from), if ui.input(|input| input.modifiers.alt) { 0.5 } else { 5.0 }));
                if let Some(walker) = selection.primary().filter(|_| self.is_walk) {
                    return hints.paint_walk(ui, canvas, &display.camera, fight, walker, snap(goal, 0.5));
                }
                canvas.line(on_screen(grabbed), on_screen(goal), 1.5, TEXT.gamma_multiply(0.3));
                let square = Rect::from_center_size(on_screen(goal), Vec2::splat(5.0 * display.camera.scale));
                canvas.rect(square, 4.0, TEXT.gamma_multiply(0.04));
                let distance = format!("{:.0} ft", grabbed.distance(goal));
                ui.painter().text(
                    square.center_top() - vec2(0.0, 10.0),
                    Align2::CENTER_BOTTOM,
                    distance,
                    theme::bold(14.0),
                    TEXT,
                );
            }
            Some(Drag::Pan) => {}
            None => {
                let actor = fight.board.turn.or(selection.primary());
                if let Some((actor, target)) = actor.zip(self.hovered).filter(|(actor, target)| actor != target) {
                    hints.paint_aim(ui, canvas, display, fight, actor, target);
                }
            }
        }
    }
}

fn ground_menu(ui: &mut Ui, spot: Pos2, requests: &mut Vec<Request>) {
    use crate::{
        session::{Enlist, Recruits},
        units::Feet,
    };

    crate::gui::widgets::menu_spacing(ui);
    let marker = Request::Marker(snap(spot, 5.0));
    if ui.button("Put the marker here").clicked() {
        requests.push(marker.clone());
    }
    ui.menu_button("Add to the fight all within", |ui| {
        for feet in [15, 30, 60, 120] {
            if ui.button(format!("{feet} ft")).clicked() {
                let nearby = Enlist::new(Recruits::Radius { feet: Feet::new(feet), around: None });
                requests.push(Request::Batch(vec![marker.clone(), Request::Add(nearby)]));
            }
        }
    });
    if ui.button("Line the sides up").clicked() {
        requests.push(Request::Arrange);
    }
}

fn wall_menu(ui: &mut Ui, WallShape { name, from, to, kind, state }: WallShape, requests: &mut Vec<Request>) {
    let Some(name) = name else { return };
    crate::gui::widgets::menu_spacing(ui);
    let mut offer = |label, applies: bool, request| {
        if applies && ui.button(label).clicked() {
            requests.push(Request::Ground(request));
        }
    };
    let (is_door, is_locked) = (kind == WallKind::Door, state == DoorState::Locked);
    offer("Lock", is_door && !is_locked, GroundRequest::Door(name, DoorState::Locked));
    offer("Unlock", is_door && is_locked, GroundRequest::Door(name, DoorState::Closed));
    offer(
        "Make it a door",
        kind == WallKind::Window,
        GroundRequest::Wall(Wall { name, from, to, kind: WallKind::Door }),
    );
    offer("Make it a window", is_door, GroundRequest::Wall(Wall { name, from, to, kind: WallKind::Window }));
    offer("Erase", true, GroundRequest::RemoveWall(name));
}
