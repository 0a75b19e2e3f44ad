//! The `skirmish` program: its arguments, and a file for each subcommand.

mod attendant;
mod check;
mod export;
mod import;
mod input;
mod open;
mod output;
mod prep;
mod progress;
mod prompt;
mod roll;
mod run;
#[cfg(feature = "web")]
mod serve;
mod sim;
mod table;
mod test;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use self::output::Stop;

/// A combat engine: a 5e table tracker, a real-time arena and a balance lab on one set of rules.
#[derive(Parser)]
#[command(name = "skirmish", version, args_conflicts_with_subcommands = true, after_help = AFTER_HELP)]
struct Program {
    /// An encounter or a save to open in the window; otherwise the last autosave, or else a sample
    file: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

const AFTER_HELP: &str = "\
Exit status: 0 all well; 1 a refused command, a failed scene or a bad file; 2 wrong usage.
SKIRMISH_HOME replaces the data folder. NO_COLOR turns colour off.";

#[derive(Subcommand)]
enum Command {
    /// The console with no window; it reads commands from standard input
    Run(run::Run),
    /// Runs .scene files
    Test(test::Test),
    /// Rolls dice
    Roll(roll::Roll),
    /// Validates encounter, library and save files
    Check(check::Check),
    /// Adds stat blocks, characters or encounters to your library
    Import(import::Import),
    /// Writes a creature or a prepared encounter as one file that another table can import
    Export(export::Export),
    /// Plays a fight many times, and reports the odds
    Sim(Box<sim::Sim>),
    /// Gives a party's odds and costs, as played by novices and by experts too
    Forecast(prep::Forecast),
    /// Plays a chain of encounters and rests, with wounds and resources carried over
    Day(prep::Day),
    /// Proposes three small changes that bring an encounter to a difficulty
    Balance(prep::Balance),
    /// Makes an encounter for a party, from a creature type and a difficulty
    Make(prep::Make),
    /// Scales a monster to another challenge rating
    Scale(prep::Scale),
    /// Measures how well the autopilot plays; it takes some minutes
    Evidence,
    /// Prints a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let program = Program::parse();
    let outcome = match program.command {
        Some(Command::Run(run)) => run.run(),
        Some(Command::Test(test)) => test.run(),
        Some(Command::Roll(roll)) => roll.run(),
        Some(Command::Check(check)) => check.run(),
        Some(Command::Import(import)) => import.run(),
        Some(Command::Export(export)) => export.run(),
        Some(Command::Sim(sim)) => sim.run(),
        Some(Command::Forecast(forecast)) => forecast.run(),
        Some(Command::Day(day)) => day.run(),
        Some(Command::Balance(balance)) => balance.run(),
        Some(Command::Make(make)) => make.run(),
        Some(Command::Scale(scale)) => scale.run(),
        Some(Command::Evidence) => prep::evidence(),
        Some(Command::Completions { shell }) => completions(shell),
        None => window(program.file),
    };
    output::exit_code(outcome)
}

fn completions(shell: clap_complete::Shell) -> Result<(), Stop> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Program::command(), "skirmish", &mut script);
    output::write(&script)
}

fn window(file: Option<PathBuf>) -> Result<(), Stop> {
    if let Some(word) = file.as_ref().filter(|file| !file.exists()).and_then(|file| file.to_str())
        && word.chars().all(char::is_alphabetic)
    {
        let program = Program::command();
        let hint = crate::units::unknown("subcommand", word, program.get_subcommands().map(clap::Command::get_name));
        return Err(Stop::Usage(format!("{hint} There is no such file either. See skirmish --help.")));
    }
    #[cfg(feature = "gui")]
    return crate::gui::open(file).map_err(Stop::failed);
    #[cfg(not(feature = "gui"))]
    Err(Stop::failed(
        "This build has no window: it lacks the gui feature. `skirmish run [FILE]` is the same console with no window.",
    ))
}
