//! The figures of `docs/performance.md`. Each is a ratio of two things measured in turn, in one run.
//!
//! `cargo bench --no-default-features --features cli [-- PART...]`

mod battlefield;
mod commands;
mod limits;
#[cfg(feature = "web")]
mod phones;
mod pipeline;
mod process;
mod program;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const PARTS: &[(&str, fn() -> Outcome)] = &[
    ("commands", commands::run),
    ("pipeline", pipeline::run),
    ("floor", program::against_the_floor),
    ("threads", program::threads),
    ("memory", program::memory),
    ("duel", program::duel),
    ("melee", program::melee),
    ("arrivals", program::arrivals),
    ("battlefield", battlefield::run),
    ("limits", limits::run),
    ("evening", program::evening),
    #[cfg(feature = "web")]
    ("phones", phones::run),
];

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without `--bench`.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let wanted: Vec<_> = arguments.iter().filter(|argument| !argument.starts_with('-')).collect();
    for (name, run) in PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|part| part == name)) {
        println!("\n{name}");
        run()?;
    }
    Ok(())
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
