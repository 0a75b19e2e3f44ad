//! Long work in a terminal.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};

use crate::sim::Watch;

/// Works under a progress bar, which only a terminal gets. Ctrl-C stops the work, and a second one the program.
pub fn watched<T>(fights: Option<u64>, work: impl FnOnce(Watch) -> T) -> T {
    static STOP: AtomicBool = AtomicBool::new(false);
    let mut first = None;
    let on_interrupt = move || {
        STOP.store(true, Ordering::Relaxed);
        // Wrappers such as `timeout` deliver one interrupt twice.
        if first.get_or_insert_with(Instant::now).elapsed() >= Duration::from_secs(1) {
            std::process::exit(130);
        }
    };
    // Without it Ctrl-C still ends the program, only with no report.
    ctrlc::set_handler(on_interrupt).ok();
    let (bar, template) = match fights {
        Some(fights) => (ProgressBar::new(fights), "{wide_bar} {human_pos} of {human_len} fights, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {human_pos} fights in {elapsed}"),
    };
    bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
    let result = work(Watch { stop: &STOP, played: &|fights| bar.inc(fights) });
    bar.finish_and_clear();
    result
}
