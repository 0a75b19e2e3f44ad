//! The players' window: a second window of the system's, which is given nothing but a [`PlayersView`].

mod screen;

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    ecs::schedule::ScheduleLabel,
    prelude::*,
    window::{Monitor, PresentMode, RequestRedraw, WindowCloseRequested, WindowMode, WindowRef},
};
use bevy_egui::{
    EguiContext, EguiSchedule,
    egui::{self, Key, KeyboardShortcut, LayerId, Modifiers, Ui, UiBuilder},
};
pub use screen::Screen;

use super::{app::flat_camera, board::canvas::Canvas, fonts::Fallback, state::AppState, theme, widgets};
use crate::{
    rules::{NpcHealth, Rules},
    session::{Path, Request},
    view::PlayersView,
};

pub const TOGGLE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::P);

/// The window is laid out for this size in points, and scaled to whatever size it has.
const DESIGN_SIZE: egui::Vec2 = egui::vec2(1000.0, 640.0);
const WARM_UP_FRAMES: u32 = 8;

/// What the game master has asked of it.
#[derive(Default)]
pub struct PlayersWindow {
    pub is_open: bool,
    full_screen: Option<MonitorSelection>,
    monitors: Vec<(Entity, String)>,
}

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct PlayersPass;

/// The window, its camera and its board.
#[derive(Component)]
struct Part;

#[derive(Component, Default)]
struct Dress {
    frames: u32,
    fonts: Fallback,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (list_monitors, open_and_close)).add_systems(PlayersPass, draw);
}

fn list_monitors(monitors: Query<(Entity, &Monitor)>, mut desk: ResMut<AppState>) {
    let describe = |(entity, monitor): (Entity, &Monitor)| {
        let name = monitor.name.as_deref().unwrap_or("a monitor");
        (entity, format!("{name}, {}×{}", monitor.physical_width, monitor.physical_height))
    };
    desk.players.monitors = monitors.iter().map(describe).collect();
}

fn open_and_close(
    mut commands: Commands,
    mut desk: ResMut<AppState>,
    mut windows: Query<&mut Window, With<Part>>,
    parts: Query<Entity, With<Part>>,
    mut closings: MessageReader<WindowCloseRequested>,
    mut redraw: MessageWriter<RequestRedraw>,
) {
    let wish = &mut desk.players;
    wish.is_open &= !closings.read().any(|closing| windows.contains(closing.window));
    // Bevy panics over a monitor that has been unplugged.
    let is_gone = |chosen: &mut MonitorSelection| matches!(chosen, MonitorSelection::Entity(chosen) if wish.monitors.iter().all(|(monitor, _)| monitor != chosen));
    wish.full_screen.take_if(is_gone);
    let mode = wish.full_screen.map_or(WindowMode::Windowed, WindowMode::BorderlessFullscreen);
    match (wish.is_open, windows.single_mut()) {
        (true, Ok(mut window)) if window.mode != mode => window.mode = mode,
        (true, Err(_)) => {
            let window = Window {
                title: "Players · Skirmish".into(),
                name: Some("skirmish".into()),
                resolution: (1280, 720).into(),
                // Two windows that each wait for the screen would halve the frame rate.
                present_mode: PresentMode::AutoNoVsync,
                focused: false,
                mode,
                ..default()
            };
            let (target, layer) = (WindowRef::Entity(commands.spawn((window, Part)).id()), RenderLayers::layer(1));
            let pass = EguiSchedule::new(PlayersPass);
            commands.spawn((flat_camera(), RenderTarget::Window(target), pass, layer.clone(), Dress::default(), Part));
            commands.spawn((Canvas::default(), layer, Part));
        }
        (false, _) if !parts.is_empty() => parts.iter().for_each(|part| commands.entity(part).try_despawn()),
        _ => return,
    }
    redraw.write(RequestRedraw);
}

fn draw(
    camera: Single<(&mut EguiContext, &mut Dress)>,
    mut canvas: Single<&mut Canvas, With<Part>>,
    mut desk: ResMut<AppState>,
) {
    let (mut context, mut apply_stat_block) = camera.into_inner();
    let (ctx, desk) = (context.get_mut(), &mut *desk);
    if apply_stat_block.frames < WARM_UP_FRAMES {
        apply_stat_block.frames += 1;
        ctx.request_repaint();
    }
    if apply_stat_block.frames == 1 {
        desk.panels.screen = Screen::default();
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        return theme::install(ctx);
    }
    let fit = (ctx.viewport_rect().size() / DESIGN_SIZE).min_elem();
    if (fit - 1.0).abs() > 0.02 && (0.3..8.0).contains(&(ctx.zoom_factor() * fit)) {
        ctx.set_zoom_factor(ctx.zoom_factor() * fit);
    }
    let (toggles, leaves) = ctx.input(|input| {
        let is_double_click = input.pointer.button_double_clicked(egui::PointerButton::Primary);
        (input.key_pressed(Key::F11) || is_double_click, input.key_pressed(Key::Escape))
    });
    if toggles || leaves {
        let wish = &mut desk.players;
        wish.full_screen = (toggles && wish.full_screen.is_none()).then_some(MonitorSelection::Current);
        ctx.request_repaint();
    }

    // A replay from the Lab is the game master's business.
    let (session, screen) = match desk.panels.lab.parked.as_deref_mut() {
        Some((fight, panels)) => (&fight.session, &mut panels.screen),
        None => (&desk.fight.session, &mut desk.panels.screen),
    };
    if screen.revision.replace(session.revision()) != Some(session.revision()) {
        screen.take(PlayersView::of(session.world(), session.arena()));
        screen.texts().for_each(|text| apply_stat_block.fonts.cover(ctx, text));
    }
    canvas.begin(ctx);
    let whole = UiBuilder::new().layer_id(LayerId::background()).max_rect(ctx.viewport_rect());
    screen.show(&mut Ui::new(ctx.clone(), "players".into(), whole), &mut canvas);
}

/// The game master's menu for it.
pub fn menu(ui: &mut Ui, desk: &mut AppState) {
    let wish = &mut desk.players;
    let verb = if wish.is_open { "Close the players' window" } else { "Open the players' window" };
    wish.is_open ^= ui.add(egui::Button::new(verb).shortcut_text(ui.ctx().format_shortcut(&TOGGLE))).clicked();
    for (monitor, name) in &wish.monitors {
        if ui.button(format!("Full screen on {name}")).clicked() {
            (wish.is_open, wish.full_screen) = (true, Some(MonitorSelection::Entity(*monitor)));
        }
    }
    if wish.full_screen.is_some() && ui.button("Leave full screen").clicked() {
        wish.full_screen = None;
    }
    ui.separator();
    let rules = desk.fight.session.of_arena::<Rules>();
    let mut set =
        |rule: &str, value: String| desk.requests.push(Request::Set(Path::Arena(format!("rules.{rule}")), value));
    if ui.checkbox(&mut { rules.reveal_on_turn }, "Reveal the hidden on their first turn").clicked() {
        set("reveal_on_turn", (!rules.reveal_on_turn).to_string());
    }
    ui.label(widgets::caption("  They see monsters' health as"));
    for shown in NpcHealth::ALL {
        if ui.radio(rules.npc_health == *shown, shown.word()).clicked() {
            set("npc_health", shown.to_string());
        }
    }
}
