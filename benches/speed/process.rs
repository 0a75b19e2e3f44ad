//! Runs the program in a folder of its own, and measures what it takes.

use std::{
    error::Error,
    fs::{self, File},
    path::PathBuf,
    process::{Command, Stdio},
    time::Instant,
};

use tempfile::TempDir;
use wait4::Wait4;

pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub mebibytes: f64,
}

/// The cost of a command, and whether it ended well.
pub fn attempt(command: &mut Command) -> Result<(Cost, bool), Box<dyn Error>> {
    let start = Instant::now();
    let used = command.stdout(Stdio::null()).spawn()?.wait4()?;
    let (cpu, mebibytes) =
        ((used.rusage.utime + used.rusage.stime).as_secs_f64(), used.rusage.maxrss as f64 / f64::from(1 << 20));
    Ok((Cost { cpu, wall: start.elapsed().as_secs_f64(), mebibytes }, used.status.success()))
}

pub fn measure(command: &mut Command) -> Result<Cost, Box<dyn Error>> {
    match attempt(command)? {
        (cost, true) => Ok(cost),
        (_, false) => Err(format!("{command:?} failed").into()),
    }
}

pub struct Bench(TempDir);

impl Bench {
    pub fn new() -> Result<Self, Box<dyn Error>> {
        Ok(Self(tempfile::tempdir()?))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn skirmish(&self, subcommand: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skirmish"));
        command.arg(subcommand).env("SKIRMISH_HOME", self.0.path()).current_dir(self.0.path());
        command
    }

    pub fn play(&self, script: &str, arguments: &[&str]) -> Result<Cost, Box<dyn Error>> {
        fs::write(self.path("script.txt"), script)?;
        measure(self.skirmish("run").args(["--seed", "1"]).args(arguments).stdin(File::open(self.path("script.txt"))?))
    }
}
