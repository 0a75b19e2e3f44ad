//! The players' window: a second window of the system's, which is given nothing but a [`PlayersView`].

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    ecs::schedule::ScheduleLabel,
    prelude::*,
    window::{Monitor, PresentMode, RequestRedraw, WindowCloseRequested, WindowMode, WindowRef},
};
use bevy_egui::{
    EguiContext, EguiSchedule,
    egui::{self, Key, LayerId, Ui, UiBuilder},
};

use super::{
    board::canvas::{Canvas, flat_camera},
    fonts::Fallback,
    players::Screen,
    state::AppState,
    theme,
};
use crate::view::PlayersView;

/// The window is laid out for this size in points, and scaled to whatever size it has.
const DESIGN_SIZE: egui::Vec2 = egui::vec2(1000.0, 640.0);
const WARM_UP_FRAMES: u32 = 8;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct PlayersPass;

/// The window, its camera and its board.
#[derive(Component)]
struct Part;

#[derive(Component, Default)]
struct ContextSetup {
    frames: u32,
    fonts: Fallback,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (list_monitors, open_and_close)).add_systems(PlayersPass, draw);
}

fn list_monitors(monitors: Query<(Entity, &Monitor)>, mut state: ResMut<AppState>) {
    let describe = |(entity, monitor): (Entity, &Monitor)| {
        let name = monitor.name.as_deref().unwrap_or("a monitor");
        (entity, format!("{name}, {}×{}", monitor.physical_width, monitor.physical_height))
    };
    state.players.monitors = monitors.iter().map(describe).collect();
}

fn open_and_close(
    mut commands: Commands,
    mut state: ResMut<AppState>,
    mut windows: Query<&mut Window, With<Part>>,
    parts: Query<Entity, With<Part>>,
    mut closings: MessageReader<WindowCloseRequested>,
    mut redraw: MessageWriter<RequestRedraw>,
) {
    let wanted = &mut state.players;
    wanted.is_open &= !closings.read().any(|closing| windows.contains(closing.window));
    // Bevy panics over a monitor that has been unplugged.
    let is_gone = |chosen: &mut MonitorSelection| matches!(chosen, MonitorSelection::Entity(chosen) if wanted.monitors.iter().all(|(monitor, _)| monitor != chosen));
    wanted.full_screen.take_if(is_gone);
    let mode = wanted.full_screen.map_or(WindowMode::Windowed, WindowMode::BorderlessFullscreen);
    match (wanted.is_open, windows.single_mut()) {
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
            commands.spawn((
                flat_camera(),
                RenderTarget::Window(target),
                pass,
                layer.clone(),
                ContextSetup::default(),
                Part,
            ));
            commands.spawn((Canvas::default(), layer, Part));
        }
        (false, _) if !parts.is_empty() => parts.iter().for_each(|part| commands.entity(part).try_despawn()),
        _ => return,
    }
    redraw.write(RequestRedraw);
}

fn draw(
    camera: Single<(&mut EguiContext, &mut ContextSetup)>,
    mut canvas: Single<&mut Canvas, With<Part>>,
    mut state: ResMut<AppState>,
) {
    let (mut context, mut setup) = camera.into_inner();
    let (ctx, state) = (context.get_mut(), &mut *state);
    if setup.frames < WARM_UP_FRAMES {
        setup.frames += 1;
        ctx.request_repaint();
    }
    if setup.frames == 1 {
        state.panels.screen = Screen::default();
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
        let wanted = &mut state.players;
        wanted.full_screen = (toggles && wanted.full_screen.is_none()).then_some(MonitorSelection::Current);
        ctx.request_repaint();
    }

    // A replay from the Lab is the game master's business.
    let ping = state.panels.board.display.ping;
    let points_an_inch = state.players.inches.map(|inches| ctx.viewport_rect().size().length() / inches);
    let (session, screen) = match &mut state.behind_replay {
        Some((fight, panels)) => (&fight.session, &mut panels.screen),
        None => (&state.fight.session, &mut state.panels.screen),
    };
    if screen.revision.replace(session.revision()) != Some(session.revision()) {
        screen.take(PlayersView::of(session.world(), session.arena()));
        screen.texts().for_each(|text| setup.fonts.cover(ctx, text));
    }
    (screen.display.ping, screen.display.true_scale) = (ping, points_an_inch.map(|points| points / 5.0));
    canvas.begin(ctx);
    let whole = UiBuilder::new().layer_id(LayerId::background()).max_rect(ctx.viewport_rect());
    screen.show(&mut Ui::new(ctx.clone(), "players".into(), whole), &mut canvas);
}
