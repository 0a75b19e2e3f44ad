//! With `SKIRMISH_FRAME_TIMES` set, prints what a frame costs the processor.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use bevy::{
    prelude::*,
    render::{Render, RenderApp, RenderSystems},
};

const FRAMES_A_REPORT: usize = 100;

#[derive(Default)]
struct Stopwatch {
    started: Option<Instant>,
    /// The frame so far, and the part of it before the renderer took over.
    spent: Duration,
    own: Duration,
    frames: Vec<(Duration, Duration)>,
}

/// The watch stops while the renderer waits for the screen, and before it rasterises.
pub fn plugin(app: &mut App) {
    if std::env::var_os("SKIRMISH_FRAME_TIMES").is_none() {
        return;
    }
    // Each frame plays one tick, as at 60 frames a second, however slow the rasteriser is.
    app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(Duration::from_nanos(16_666_667)));
    let watch = Arc::new(Mutex::new(Stopwatch::default()));
    let system = |step: fn(&mut Stopwatch)| {
        let watch = watch.clone();
        move || watch.lock().into_iter().for_each(|mut watch| step(&mut watch))
    };
    app.add_systems(First, system(Stopwatch::start)).add_systems(Last, system(Stopwatch::hand_over));
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        renderer.add_systems(
            Render,
            (
                system(Stopwatch::stop).before(bevy::render::view::prepare_windows).in_set(RenderSystems::PrepareViews),
                system(Stopwatch::start).after(bevy::render::view::prepare_windows).in_set(RenderSystems::PrepareViews),
                system(Stopwatch::finish).after(RenderSystems::Prepare).before(RenderSystems::Render),
            ),
        );
    }
}

impl Stopwatch {
    fn start(&mut self) {
        self.started = Some(Instant::now());
    }

    fn stop(&mut self) {
        self.spent += self.started.take().map_or(Duration::ZERO, |started| started.elapsed());
    }

    fn hand_over(&mut self) {
        self.own = self.started.map_or(Duration::ZERO, |started| started.elapsed());
    }

    fn finish(&mut self) {
        self.stop();
        self.frames.push((std::mem::take(&mut self.spent), self.own));
        if self.frames.len() == FRAMES_A_REPORT {
            let (mut whole, mut own): (Vec<_>, Vec<_>) = self.frames.drain(..).unzip();
            whole.sort();
            own.sort();
            let (median, high) = (FRAMES_A_REPORT / 2, FRAMES_A_REPORT * 95 / 100);
            eprintln!(
                "{FRAMES_A_REPORT} frames: median {:.2?} ({:.2?} before the renderer), 95th percentile {:.2?}",
                whole[median], own[median], whole[high]
            );
        }
    }
}
