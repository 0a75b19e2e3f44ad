//! The Bevy app around the panels: the window, its camera, and sleeping while nothing moves.

use std::{
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bevy::{
    app::PanicHandlerPlugin,
    log::{Level, LogPlugin},
    prelude::*,
    render::{RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin},
    window::{PrimaryWindow, WindowResizeConstraints},
    winit::{EventLoopProxyWrapper, UpdateMode, WinitSettings, WinitUserEvent},
};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext,
    egui::{LayerId, Ui, UiBuilder},
};

use super::{
    board::canvas::{self, Canvas, flat_camera},
    frame_time, pacing, players_window, shell,
    state::AppState,
    theme,
};
use crate::store::Store;

/// Bevy takes a few frames to get its shaders and textures to the screen.
const WARM_UP_FRAMES: u32 = 12;

/// Set once the window is known to work.
static SHOWN: AtomicBool = AtomicBool::new(false);

/// The open fight's autosave, for the last words after a crash.
static SAVED_AT: Mutex<Option<PathBuf>> = Mutex::new(None);

/// The board of the game master's window.
#[derive(Component)]
struct MainBoard;

/// Opens the window on `file`, else on the last autosave, else on a sample, and returns when it is closed.
pub fn open(file: Option<PathBuf>) -> Result<(), String> {
    let state = Store::locate().and_then(|store| AppState::open(store, file.as_deref()));
    let state = state.map_err(|refusal| refusal.to_string())?;

    // Bevy reports a missing display or graphics driver only by panicking.
    static CAUSE: Mutex<Option<String>> = Mutex::new(None);
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| match CAUSE.lock() {
        Ok(mut cause) if !SHOWN.load(Ordering::Relaxed) => {
            cause.get_or_insert_with(|| info.payload_as_str().unwrap_or_default().into());
        }
        _ => usual_hook(info),
    }));
    let ending = panic::catch_unwind(AssertUnwindSafe(|| build(state).run()));
    drop(panic::take_hook());
    match ending {
        Ok(AppExit::Success) => Ok(()),
        Ok(AppExit::Error(code)) if code.get() == 130 => Ok(()),
        _ if SHOWN.load(Ordering::Relaxed) => {
            let saved = SAVED_AT.lock().ok().and_then(|mut path| path.take());
            let place = saved
                .map_or("Nothing had changed yet.".into(), |path| format!("The fight is saved in {}.", path.display()));
            Err(format!("The window failed. {place} Start it again to go on."))
        }
        _ => Err(explain(&CAUSE.lock().ok().and_then(|mut cause| cause.take()).unwrap_or_default())),
    }
}

fn explain(cause: &str) -> String {
    let reason = if cause.contains("event loop") {
        "there is no display".into()
    } else if cause.is_empty() || cause.contains("GPU") {
        "there is no usable graphics driver (Vulkan, Metal or DirectX 12)".into()
    } else {
        cause.lines().next().unwrap_or_default().trim_end_matches('.').to_owned()
    };
    format!("Cannot open the window: {reason}.\n`skirmish run` plays the same fight in a terminal.")
}

fn build(state: AppState) -> App {
    let window = Window {
        title: state.window_title(),
        name: Some("skirmish".into()),
        resolution: (1440, 900).into(),
        resize_constraints: WindowResizeConstraints { min_width: 1024.0, min_height: 640.0, ..default() },
        ..default()
    };
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            exit_condition: bevy::window::ExitCondition::OnPrimaryClosed,
            ..default()
        })
        .set(LogPlugin { level: Level::ERROR, filter: "wgpu_hal=off".into(), ..default() })
        // A sleeping window would not wake for a shader that is ready later, nor show a frame that lags behind.
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<PipelinedRenderingPlugin>()
        .disable::<PanicHandlerPlugin>();
    let asleep = UpdateMode::reactive_low_power(Duration::from_secs(60));
    let [red, green, blue, _] = theme::GROUND.to_array();

    let mut app = App::new();
    app.add_plugins((
        plugins,
        EguiPlugin::default(),
        canvas::plugin,
        super::board::pictures::plugin,
        pacing::plugin,
        frame_time::plugin,
    ))
    .add_plugins(players_window::plugin)
    .insert_resource(WinitSettings { focused_mode: asleep, unfocused_mode: asleep })
    .insert_resource(ClearColor(Color::srgb_u8(red, green, blue)))
    .insert_resource(state)
    .add_systems(PreStartup, spawn_camera)
    .add_systems(Startup, set_up_context)
    .add_systems(Update, fit_on_monitor)
    .add_systems(EguiPrimaryContextPass, draw);
    stay_on_one_thread(app.world_mut());
    app.get_sub_app_mut(bevy::render::RenderApp)
        .into_iter()
        .for_each(|renderer| stay_on_one_thread(renderer.world_mut()));
    app
}

/// The window's systems are so small that handing them to other threads costs more than running them.
fn stay_on_one_thread(world: &mut World) {
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(bevy::ecs::schedule::SingleThreadedExecutor::new());
    }
}

fn spawn_camera(mut commands: Commands, mut settings: ResMut<EguiGlobalSettings>) {
    settings.auto_create_primary_context = false;
    commands.spawn((flat_camera(), PrimaryEguiContext));
    commands.spawn((Canvas::default(), MainBoard));
}

fn set_up_context(
    mut context: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    proxy: Res<EventLoopProxyWrapper>,
    state: Res<AppState>,
) {
    let ctx = context.get_mut();
    theme::install(ctx);
    ctx.set_zoom_factor(state.settings.zoom());
    let proxy = (**proxy).clone();
    ctx.set_request_repaint_callback(move |request| {
        if request.delay.is_zero() {
            proxy.send_event(WinitUserEvent::WakeUp).ok();
        }
    });
}

/// A laptop's screen may be smaller than the window's usual size.
fn fit_on_monitor(
    monitors: Query<&bevy::window::Monitor>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    mut is_done: Local<bool>,
) {
    let sizes = monitors.iter().map(|monitor| monitor.physical_size().as_vec2() / monitor.scale_factor as f32);
    if let Some(screen) = sizes.reduce(Vec2::max).filter(|_| !*is_done) {
        *is_done = true;
        let size = window.size().min(screen - Vec2::new(0.0, 64.0)).max(Vec2::new(1024.0, 640.0));
        if size != window.size() {
            window.resolution.set(size.x, size.y);
        }
    }
}

fn draw(
    mut context: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    mut window: Single<&mut Window, With<PrimaryWindow>>,
    mut canvas: Single<&mut Canvas, With<MainBoard>>,
    mut state: ResMut<AppState>,
    gamepads: Query<&Gamepad>,
    mut frames: Local<u32>,
) {
    let ctx = context.get_mut();
    state.panels.controls.pad.read(gamepads);
    let whole = UiBuilder::new().layer_id(LayerId::background()).max_rect(ctx.viewport_rect());
    shell::show(&mut Ui::new(ctx.clone(), "window".into(), whole), &mut state, &mut canvas);

    SAVED_AT.lock().into_iter().for_each(|mut path| *path = state.fight.autosave.path());
    let title = state.window_title();
    if window.title != title {
        window.title = title;
    }
    if *frames < WARM_UP_FRAMES {
        *frames += 1;
        ctx.request_repaint();
        SHOWN.store(*frames > 2, Ordering::Relaxed);
    }
}
