//! Work on another thread, which wakes the window when it has news.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{
            AtomicBool, AtomicU64,
            Ordering::{Acquire, Relaxed, Release},
        },
    },
    thread,
    time::{Duration, Instant},
};

use bevy_egui::egui::Context;

use crate::sim::{Watch, all_threads};

/// How often mere progress wakes the window.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// Dropping it stops the work, and does not wait for it.
pub struct Job<T>(Arc<Shared<T>>);

struct Shared<T> {
    stop: AtomicBool,
    ended: AtomicBool,
    played: AtomicU64,
    /// The latest that the window has not taken.
    news: Mutex<Option<T>>,
}

/// Marks the job as ended, even if its thread panics or never starts.
struct Ending<T>(Arc<Shared<T>>, Context);

impl<T> Drop for Ending<T> {
    fn drop(&mut self) {
        self.0.ended.store(true, Release);
        self.1.request_repaint();
    }
}

impl<T: Send + 'static> Job<T> {
    /// `work` gets a number of threads that leaves the window a core, its watch, and a way to send news.
    pub fn start(
        ctx: &Context,
        shows_progress: bool,
        work: impl FnOnce(usize, Watch, &dyn Fn(T)) + Send + 'static,
    ) -> Self {
        let shared = Arc::new(Shared { stop: false.into(), ended: false.into(), played: 0.into(), news: None.into() });
        let ending = Ending(shared.clone(), ctx.clone());
        let run = move || {
            let (Ending(shared, ctx), woken) = (&ending, Mutex::new(Instant::now()));
            let played = |fights| {
                shared.played.fetch_add(fights, Relaxed);
                if let Ok(mut woken) = woken.try_lock()
                    && shows_progress
                    && woken.elapsed() >= PROGRESS_INTERVAL
                {
                    *woken = Instant::now();
                    ctx.request_repaint();
                }
            };
            work((all_threads() - 1).max(1), Watch { stop: &shared.stop, played: &played }, &|news| {
                *shared.news.lock().unwrap_or_else(PoisonError::into_inner) = Some(news);
                ctx.request_repaint();
            });
        };
        thread::Builder::new().name("lab".into()).spawn(run).ok();
        Self(shared)
    }

    /// The latest news, and whether the work has ended, so that there will be no more.
    pub fn poll(&self) -> (Option<T>, bool) {
        let has_ended = self.0.ended.load(Acquire);
        (self.0.news.lock().unwrap_or_else(PoisonError::into_inner).take(), has_ended)
    }
}

impl<T> Job<T> {
    pub fn stop(&self) {
        self.0.stop.store(true, Relaxed);
    }

    pub fn played(&self) -> u64 {
        self.0.played.load(Relaxed)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.stop();
    }
}
