//! The board's tools: drawing and erasing ground, painting fog, the ruler, the ping, and lining a map up.

use bevy_egui::egui::{Color32, CursorIcon, DragValue, Key, Modifiers, PointerButton, Pos2, Response, Ui, vec2};

use super::{
    camera::{Camera, feet, snap},
    canvas::Canvas,
    display::BoardDisplay,
    hints::note,
    scenery::paint_outline,
    walls::{self, wall_at},
};
use crate::{
    data::{
        picture::Backdrop,
        schema::{Ground, Outline, Wall, WallKind},
    },
    gui::{
        fight::Fight,
        files::FilePurpose,
        request::AppRequest,
        theme::{MUTED, TEXT, TURN},
        widgets::{self, small_button},
    },
    rules::{arena::Rules, map::Space},
    session::{
        Path, Request,
        request::{
            ground::GroundRequest,
            maps::{Fit, MapsRequest},
        },
    },
    units::{Feet, Id, Point, Segment, Square},
    view::WallShape,
};

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Wall(WallKind),
    Ground(&'static str, Ground),
    Fog { uncovers: bool },
    Erase,
    Ruler,
    Ping,
    Align,
}

pub struct Tools {
    held: Option<Tool>,
    /// Where the drag, or the first of two clicks, began.
    from: Option<Pos2>,
    /// The width of the block whose corners line a map up.
    squares: u32,
}

impl Default for Tools {
    fn default() -> Self {
        Self { held: None, from: None, squares: 5 }
    }
}

fn drawing_tools() -> [(&'static str, Tool); 11] {
    let none = Ground::default();
    [
        ("Wall", Tool::Wall(WallKind::Wall)),
        ("Door", Tool::Wall(WallKind::Door)),
        ("Window", Tool::Wall(WallKind::Window)),
        ("Arrow slit", Tool::Wall(WallKind::Slit)),
        ("Low wall (half cover)", Tool::Wall(WallKind::Half)),
        ("Difficult ground", Tool::Ground("rough", Ground { difficult: true, ..none })),
        ("Fog bank", Tool::Ground("fog", Ground { obscured: true, ..none })),
        ("Darkness", Tool::Ground("dark", Ground { dark: true, ..none })),
        ("Light", Tool::Ground("light", Ground { light: true, ..none })),
        ("Pit, 20 ft deep", Tool::Ground("pit", Ground { pit: Feet::new(20), ..none })),
        ("Erase", Tool::Erase),
    ]
}

/// The nearest corner of a square, or the spot itself with Alt.
fn corner(ui: &Ui, spot: Pos2) -> Point {
    if ui.input(|input| input.modifiers.alt) {
        snap(spot, 0.25)
    } else {
        snap(spot - vec2(2.5, 2.5), 5.0).shifted(2.5, 2.5)
    }
}

/// The whole squares between two spots.
fn block(from: Pos2, to: Pos2) -> (Point, Point) {
    let [low, high] = Segment::new(snap(from, 5.0), snap(to, 5.0)).corners();
    (low.shifted(-2.5, -2.5), high.shifted(2.5, 2.5))
}

fn free_name(stem: &str, taken: impl Iterator<Item = Id>) -> Id {
    let number = |name: Id| name.as_str().strip_prefix(stem)?.strip_prefix('_')?.parse::<u32>().ok();
    Id::new(&format!("{stem}_{}", taken.filter_map(number).max().unwrap_or(0).saturating_add(1)))
}

impl Tools {
    fn take(&mut self, tool: Tool) {
        (self.held, self.from) = ((self.held != Some(tool)).then_some(tool), None);
    }

    /// The buttons, from right to left.
    pub fn bar(&mut self, ui: &mut Ui, fight: &Fight, requests: &mut Vec<Request>, app_requests: &mut Vec<AppRequest>) {
        widgets::small_menu(ui, "Map", |ui| self.menu(ui, fight, requests, app_requests));
        widgets::small_menu(ui, "Draw", |ui| {
            drawing_tools().into_iter().for_each(|(label, tool)| self.offer(ui, label, tool))
        });
        for (label, tool, help) in
            [("Ping", Tool::Ping, "Click a spot to show it to the players"), ("Ruler", Tool::Ruler, "Drag to measure")]
        {
            if ui.add(small_button(label).selected(self.held == Some(tool))).on_hover_text(help).clicked() {
                self.take(tool);
            }
        }
        if self.held == Some(Tool::Align) {
            ui.add(DragValue::new(&mut self.squares).range(1..=200).suffix(" squares"));
        }
    }

    fn offer(&mut self, ui: &mut Ui, label: &str, tool: Tool) {
        if ui.selectable_label(self.held == Some(tool), label).clicked() {
            self.take(tool);
        }
    }

    fn menu(&mut self, ui: &mut Ui, fight: &Fight, requests: &mut Vec<Request>, app_requests: &mut Vec<AppRequest>) {
        if ui
            .button("Lay a map…")
            .on_hover_text("An image or a Universal VTT file. You can also drop one on the window.")
            .clicked()
        {
            app_requests.push(AppRequest::PickFile(FilePurpose::Map));
        }
        let scenery = &fight.board.scenery;
        if scenery.bounds.is_some() {
            self.offer(ui, "Line the grid up", Tool::Align);
            if ui.button("Remove the map").clicked() {
                requests.push(Request::Maps(MapsRequest::Remove));
            }
        }
        ui.separator();
        for (label, path, is_on, [off, on]) in [
            ("Count in squares", "rules.distance", scenery.has_grid, ["straight", "grid"]),
            ("It is dark", "encounter.light", scenery.is_dark, ["bright", "dark"]),
            ("Players see only what the party sees", "rules.fog", scenery.fog.is_some(), ["false", "true"]),
        ] {
            if ui.checkbox(&mut { is_on }, label).clicked() {
                requests.push(Request::Set(Path::Arena(path.into()), if is_on { off } else { on }.into()));
            }
        }
        if scenery.fog.is_some() {
            self.offer(ui, "Paint the fog away", Tool::Fog { uncovers: true });
            self.offer(ui, "Paint the fog back", Tool::Fog { uncovers: false });
        }
    }

    /// Returns whether a tool has the pointer.
    pub fn act(
        &mut self,
        ui: &Ui,
        response: &Response,
        display: &mut BoardDisplay,
        fight: &Fight,
        requests: &mut Vec<Request>,
    ) -> bool {
        let Some(tool) = self.held else { return false };
        if response.secondary_clicked() || ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            self.take(tool);
            return true;
        }
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return true };
        ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        let (camera, scenery) = (display.camera, &fight.board.scenery);
        let spot = camera.on_board(pointer);
        if response.drag_started_by(PointerButton::Primary) && tool != Tool::Align {
            self.from = ui.input(|input| input.pointer.press_origin()).map(|at| camera.on_board(at));
            // The view must hold still under a drawing that changes what it has to fit.
            display.steered |= tool != Tool::Ruler && scenery.bounds.is_none();
        }
        if !response.clicked() && !response.drag_stopped_by(PointerButton::Primary) {
            return true;
        }
        let (first, wall) = (self.from.take(), wall_at(&scenery.walls, &camera, pointer));
        let (low, high) = block(first.unwrap_or(spot), spot);
        let request = match (tool, first) {
            (Tool::Wall(kind), Some(first)) => {
                let name = free_name(kind.word(), scenery.walls.iter().filter_map(|wall| wall.name));
                let (from, to) = (corner(ui, first), corner(ui, spot));
                (from != to).then_some(GroundRequest::Wall(Wall { name, from, to, kind }))
            }
            (Tool::Wall(kind), None) => {
                wall.filter(|wall| matches!(wall.kind, WallKind::Window | WallKind::Door)).and_then(|wall| {
                    Some(GroundRequest::Wall(Wall { name: wall.name?, from: wall.from, to: wall.to, kind }))
                })
            }
            (Tool::Ground(stem, ground), _) => {
                let name = free_name(stem, scenery.zones.iter().map(|zone| Id::new(&zone.name)));
                Some(GroundRequest::Zone { name, outline: Outline::Rect(low, high), ground, damage: None })
            }
            (Tool::Fog { uncovers }, _) => {
                Some(GroundRequest::Fog { from: low.shifted(2.5, 2.5), to: high.shifted(-2.5, -2.5), uncovers })
            }
            (Tool::Erase, _) => wall.and_then(|wall| wall.name).map(GroundRequest::RemoveWall).or_else(|| {
                let zone = scenery.zones.iter().rfind(|zone| zone.outline.holds(snap(spot, 0.1), Feet::ZERO))?;
                Some(GroundRequest::RemoveZone(Id::new(&zone.name)))
            }),
            (Tool::Align, None) => return self.from.replace(spot).is_none(),
            (Tool::Align, Some(first)) => {
                let backdrop = fight.session.world().get::<Backdrop>(fight.session.arena());
                let grid = backdrop.map(|map| map.grid_through(snap(first, 0.001), snap(spot, 0.001), self.squares));
                requests.extend(grid.map(|grid| {
                    Request::Maps(MapsRequest::Align(Fit { square: Some(grid.square), offset: Some(grid.offset) }))
                }));
                self.held = None;
                None
            }
            (Tool::Ping, _) => {
                (display.ping, self.held) = (Some((spot, std::time::Instant::now())), None);
                None
            }
            (Tool::Ruler, _) => None,
        };
        requests.extend(request.map(Request::Ground));
        true
    }

    pub fn paint(&self, ui: &Ui, canvas: &mut Canvas, camera: &Camera, fight: &Fight) {
        let Some(tool) = self.held else { return };
        let advice = match tool {
            Tool::Wall(_) => "Drag from corner to corner. Alt leaves the grid.".into(),
            Tool::Ground(..) | Tool::Fog { .. } => "Drag over the squares.".into(),
            Tool::Erase => "Click a wall or a zone.".into(),
            Tool::Ruler => "Drag from square to square.".into(),
            Tool::Ping => "Click what the players should look at.".into(),
            Tool::Align => {
                format!("Click two opposite corners of a block of the picture's squares, {} wide.", self.squares)
            }
        };
        note(ui, ui.max_rect().center_bottom(), &[(&format!("{advice} Esc puts the tool down."), MUTED)]);
        let Some((from, pointer)) = self.from.zip(ui.ctx().pointer_latest_pos()) else { return };
        let to = camera.on_board(pointer);
        let mut outline =
            |(from, to)| paint_outline(canvas, camera, Outline::Rect(from, to), Color32::TRANSPARENT, TURN);
        match tool {
            Tool::Ground(..) | Tool::Fog { .. } => _ = outline(block(from, to)),
            Tool::Align => _ = outline((snap(from, 0.01), snap(to, 0.01))),
            Tool::Wall(kind) => {
                let wall = WallShape {
                    name: None,
                    from: corner(ui, from),
                    to: corner(ui, to),
                    kind,
                    state: Default::default(),
                };
                walls::paint(canvas, camera, &wall, false);
            }
            Tool::Ruler => {
                let ends = [from, to].map(|spot| Square::at(snap(spot, 5.0)).centre());
                let length = Space::at(ends[0]).gap(Space::at(ends[1]), fight.session.of_arena::<Rules>().distance);
                let [from, to] = ends.map(|spot| camera.on_screen(feet(spot)));
                canvas.line(from, to, 2.5, TURN);
                [from, to].into_iter().for_each(|end| canvas.disc(end, 5.0, TURN));
                note(ui, to, &[(&format!("{:.0} ft", length.to_f64()), TEXT)]);
            }
            Tool::Erase | Tool::Ping => {}
        }
    }
}
