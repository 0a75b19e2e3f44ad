//! `skirmish forecast`, `day`, `balance`, `make`, `scale` and `evidence`: preparation, checked by simulation.

use std::{
    cell::Cell,
    path::{Path, PathBuf},
};

use super::{
    open::open_session,
    output::{self, Stop},
    progress::watched,
};
use crate::{
    data::{import::creature_file, schema::Challenge},
    session::{Refusal, Session, save::write_atomically},
    sim::{
        self, Scenario, all_threads, fresh_seed,
        prep::{self, Hardness, Proposal},
    },
    store::Store,
    units::{Id, printable_line},
};

fn open(file: Option<&Path>) -> Result<Session, Refusal> {
    open_session(Store::locate().ok().as_ref(), file, Some(0))
}

/// Asked before the work, so that none is wasted.
fn check_room(path: Option<&Path>, may_replace: bool) -> Result<(), Stop> {
    match path.filter(|path| path.exists() && !may_replace) {
        Some(path) => {
            Err(Stop::failed(format!("{} is there already. Name another file, or add --replace.", path.display())))
        }
        None => Ok(()),
    }
}

fn save_with(mut session: Session, proposal: &Proposal, path: &Path) -> Result<(), Stop> {
    session.execute(proposal.request.clone())?;
    Ok(write_atomically(path, &session.save_text())?)
}

#[derive(clap::Args)]
pub struct Forecast {
    /// An encounter or a save
    file: PathBuf,
}

impl Forecast {
    pub fn run(self) -> Result<(), Stop> {
        let (scenario, last) = (Scenario::of(&open(Some(&self.file))?), Cell::new(None));
        watched(None, |watch| sim::forecast(scenario, all_threads(), watch, |news| last.set(Some(news))));
        match last.into_inner() {
            Some(sim::Forecast::Odds(prospect)) => output::say(prospect),
            Some(sim::Forecast::Withheld(reason)) => Err(Stop::failed(reason)),
            None => Err(Stop::failed("Interrupted.")),
        }
    }
}

#[derive(clap::Args)]
pub struct Day {
    /// Such as (party: "heroes.ron", day: ["ambush.ron", "short rest", "lair.ron"])
    file: PathBuf,
    /// How often to play the day
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    days: u64,
    /// Decides every die; otherwise it comes from the system, and the report states it
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Prints the report as JSON
    #[arg(long)]
    json: bool,
}

impl Day {
    pub fn run(self) -> Result<(), Stop> {
        let (day, seed) = (prep::Day::read(&self.file, |file| open(Some(file)))?, self.seed.unwrap_or_else(fresh_seed));
        output::report(&watched(Some(self.days), |watch| day.play(seed, self.days, all_threads(), watch))?, self.json)
    }
}

#[derive(clap::Args)]
pub struct Balance {
    /// An encounter with a party and its foes
    file: PathBuf,
    /// easy, medium, hard or deadly
    #[arg(long, value_name = "DIFFICULTY")]
    to: Hardness,
    /// Writes the encounter with one of the changes made
    #[arg(long, value_name = "OUT")]
    save: Option<PathBuf>,
    /// Overwrites that file if it is there
    #[arg(long, requires = "save")]
    replace: bool,
    /// Which change that is
    #[arg(long, value_name = "N", default_value_t = 1, requires = "save", value_parser = clap::value_parser!(u8).range(1..=3))]
    take: u8,
    /// Prints the proposals as JSON
    #[arg(long)]
    json: bool,
}

impl Balance {
    pub fn run(self) -> Result<(), Stop> {
        check_room(self.save.as_deref(), self.replace)?;
        let session = open(Some(&self.file))?;
        let found = watched(None, |watch| prep::balance(&Scenario::of(&session), self.to, all_threads(), watch))?;
        output::report(&found, self.json)?;
        let Some(path) = &self.save else { return Ok(()) };
        if found.now.is(self.to) {
            return Ok(write_atomically(path, &session.save_text())?);
        }
        let taken = found.proposals.get(usize::from(self.take) - 1);
        save_with(
            session,
            taken.ok_or_else(|| Stop::failed(format!("There is no change {} to save.", self.take)))?,
            path,
        )
    }
}

#[derive(clap::Args)]
pub struct Make {
    /// A file with the party
    file: PathBuf,
    /// easy, medium, hard or deadly
    #[arg(long, value_name = "DIFFICULTY")]
    to: Hardness,
    /// A creature type, such as undead [default: any]
    #[arg(long = "type", value_name = "TYPE")]
    of_type: Option<Id>,
    /// Decides which monsters are tried; otherwise it comes from the system
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Writes the encounter
    #[arg(long, value_name = "OUT")]
    save: Option<PathBuf>,
    /// Overwrites that file if it is there
    #[arg(long, requires = "save")]
    replace: bool,
}

impl Make {
    pub fn run(self) -> Result<(), Stop> {
        check_room(self.save.as_deref(), self.replace)?;
        let (session, seed) = (open(Some(&self.file))?, self.seed.unwrap_or_else(fresh_seed));
        let made = watched(None, |watch| {
            prep::make(&Scenario::of(&session), self.of_type, self.to, seed, all_threads(), watch)
        })?;
        output::say(format!("{} (seed {seed}) proves {}.", printable_line(&made.change), made.then))?;
        if !made.then.is(self.to) {
            output::say(format!(
                "No band that it tried is {}. Try another seed or type, or balance this one.",
                self.to
            ))?;
        }
        self.save.map_or(Ok(()), |path| save_with(session, &made, &path))
    }
}

#[derive(clap::Args)]
pub struct Scale {
    /// A creature's id or name
    name: String,
    /// The challenge rating to reach, such as 5 or 1/2
    cr: Challenge,
    /// The library file to write; otherwise it is printed
    out: Option<PathBuf>,
    /// Overwrites that file if it is there
    #[arg(long, requires = "out")]
    replace: bool,
}

impl Scale {
    pub fn run(self) -> Result<(), Stop> {
        check_room(self.out.as_deref(), self.replace)?;
        let session = open(None)?;
        let creature = session.stat_block_named(&self.name)?;
        let scaled =
            watched(None, |watch| prep::scale(&Scenario::of(&session), creature, self.cr, all_threads(), watch))?;
        let text = creature_file(&scaled.creature).map_err(Stop::failed)?;
        match &self.out {
            Some(path) => write_atomically(path, &text).map_err(Stop::from).and_then(|()| output::say(scaled)),
            None => output::say(format!("// {scaled}\n{}", text.trim_end())),
        }
    }
}

pub fn evidence() -> Result<(), Stop> {
    watched(None, |watch| {
        let evidence = sim::Evidence { threads: all_threads(), watch };
        output::say(sim::damage_a_round(10_000, all_threads(), watch)?)?;
        output::say(evidence.mirror_matches()?)?;
        output::say(evidence.losses_by_difficulty()?)?;
        output::say(evidence.misleading_ratings()?)
    })
}
