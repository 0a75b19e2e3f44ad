//! `skirmish sim`: the balance lab.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};

use super::open::open_session;
use super::output::{self, Stop};
use crate::{
    session::{Request, Session, replay::USUAL_ROUNDS, save::write_atomically},
    sim::{self, Axis, Design, MAX_FIGHTS, Portion, Report, Scenario, Search, Shard, Study, USUAL_FIGHTS, Watch},
    store::Store,
    units::{Chance, ParseError, parse_count},
};

const MAX_THREADS: i64 = 1024;

#[derive(clap::Args)]
pub struct Sim {
    /// An encounter, or a save in mid-fight
    #[arg(required_unless_present = "merge")]
    file: Option<PathBuf>,
    /// Adds a file to the fight first, such as an overlay of tuned numbers; repeatable
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,
    /// How many fights of each variant; with --precision, the most [default: 10000]
    #[arg(long, value_name = "N", value_parser = fight_count)]
    fights: Option<u64>,
    /// Decides every die; otherwise it comes from the system, and the report states it
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// It never changes the result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
    /// A fight that is open after this many rounds is a draw; in real time a round is 6 s
    #[arg(long, value_name = "N", default_value_t = USUAL_ROUNDS)]
    max_rounds: u32,
    /// Whose win rate, deaths and worst fight to follow [default: the players', else the first]
    #[arg(long)]
    side: Option<String>,
    /// Plays each value of a field on the same dice: PATH=A..B:STEP or PATH=a,b,c; repeat it for a grid
    #[arg(long, value_name = "PATH=VALUES")]
    vary: Vec<String>,
    /// Plays until every win rate is known to within plus or minus this, such as 0.5%
    #[arg(long, value_name = "MARGIN")]
    precision: Option<Chance>,
    /// Finds the value of a field, within a range, that gives the --target win rate
    #[arg(long, value_name = "PATH=A..B[:STEP]", conflicts_with_all = ["vary", "shard", "replay"])]
    solve: Option<String>,
    /// The win rate that --solve looks for [default: 50%]
    #[arg(long, value_name = "RATE", requires = "solve")]
    target: Option<Chance>,
    /// Plays only part I of N, and prints it as JSON for --merge
    #[arg(long, value_name = "I/N", requires = "seed", conflicts_with_all = ["precision", "csv", "replay"], group = "saved")]
    shard: Option<Portion>,
    /// Joins all the shards of a study into its report
    #[arg(long, value_name = "SHARD", num_args = 1.., conflicts_with_all = [
        "file", "with", "fights", "seed", "max_rounds", "side", "vary", "precision", "solve", "shard", "replay",
    ])]
    merge: Vec<PathBuf>,
    /// Plays fight N alone, and prints its log
    #[arg(long, value_name = "N", value_parser = fight_count, group = "saved")]
    replay: Option<u64>,
    /// Writes the replayed fight as a save, or the shard, instead of printing it
    #[arg(long, value_name = "OUT", requires = "saved")]
    save: Option<PathBuf>,
    /// Prints the report as JSON
    #[arg(long)]
    json: bool,
    /// Prints the report as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

/// What is too large to hold is left for the limit on fights to refuse.
fn fight_count(text: &str) -> Result<u64, ParseError> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    parse_count(text).or_else(|error| if is_number { Ok(u64::MAX) } else { Err(error) })
}

impl Sim {
    pub fn run(self) -> Result<(), Stop> {
        let Some(file) = &self.file else { return self.print(&Report::of(&sim::merge(&self.merge)?)) };
        let seed = self.seed.unwrap_or_else(sim::fresh_seed);
        let mut session = open_session(Store::locate().ok().as_ref(), Some(file), Some(seed))?;
        for overlay in &self.with {
            session.execute(Request::Include(overlay.clone()))?;
        }
        let design = self.design(&session, seed)?;
        let threads = self.threads.map_or_else(sim::all_threads, usize::from);
        // With a precision, nobody knows how many fights it will take.
        let each = Some(design.fights).filter(|_| self.precision.is_none());
        if let Some(range) = &self.solve {
            let target = self.target.map_or(0.5, |target| target.ratio().to_f64());
            let search = Search::new(&session, design, range, target)?;
            let report = watched(each.map(|each| each * search.most_tries()), |watch| search.run(threads, watch))?;
            self.print(&report)?;
            let unsolved = report.solution.filter(|solution| !solution.found && !report.interrupted);
            return unsolved.map_or(Ok(()), |_| Err(Stop::failed("No value in that range gives the target win rate.")));
        }
        let study = Study::new(Scenario::of(&session), design)?;
        let variants = study.plan().variants.len() as u64;
        if let Some(number) = self.replay {
            self.replay(&study, number)
        } else if let Some(portion) = self.shard {
            let fights = portion.of(study.plan().fights);
            let total = (fights.end - fights.start) * variants;
            let shard = watched(Some(total), |watch| Shard::play(&study, portion, threads, watch))?;
            match &self.save {
                Some(path) => write_atomically(path, &(shard.text() + "\n"))?,
                None => output::say(shard.text())?,
            }
            if shard.is_whole() { Ok(()) } else { Err(Stop::failed("Interrupted: this shard cannot be merged.")) }
        } else {
            let findings = watched(each.map(|each| each * variants), |watch| study.run(threads, watch, |_| {}))?;
            self.print(&Report::of(&findings))
        }
    }

    fn design(&self, session: &Session, seed: u64) -> Result<Design, Stop> {
        let usual = if self.precision.is_some() { MAX_FIGHTS } else { USUAL_FIGHTS };
        Ok(Design {
            max_rounds: self.max_rounds,
            side: self.side.clone(),
            precision: self.precision.map(|margin| margin.ratio().to_f64()),
            axes: self.vary.iter().map(|text| Axis::parse(session, text)).collect::<Result<_, _>>()?,
            ..Design::new(seed, self.fights.unwrap_or(usual))
        })
    }

    fn replay(&self, study: &Study, number: u64) -> Result<(), Stop> {
        if study.plan().variants.len() > 1 {
            return Err(Stop::Usage("--replay plays one variant: give each --vary a single value.".into()));
        } else if number > MAX_FIGHTS {
            return Err(Stop::failed("That is past the limit of 1,000,000,000 fights."));
        } else if self.seed.is_none() {
            let seed = study.plan().seed;
            output::complain(format!("With no --seed this is no fight of an earlier report. Its seed is {seed}."));
        }
        let mut session = study.replay(0, number, self.max_rounds)?;
        match &self.save {
            Some(path) => Ok(write_atomically(path, &session.save_text())?),
            None => output::show(&session.execute(Request::Batch(vec![Request::Log(None), Request::Scoreboard]))?),
        }
    }

    fn print(&self, report: &Report) -> Result<(), Stop> {
        if report.variants.is_empty() {
            Err(Stop::failed("Interrupted before the first fight had ended."))
        } else if self.json {
            output::say(report.json())
        } else if self.csv {
            // The file has no place for these.
            report.warnings().into_iter().for_each(|warning| output::complain(format!("Warning: {warning}")));
            report.solution.iter().for_each(|solution| output::complain(solution.words(&report.side)));
            output::say(report.csv().trim_end_matches('\n'))
        } else {
            output::say(report.to_string().trim_end())
        }
    }
}

/// Works under a progress bar, which only a terminal gets. Ctrl-C stops the work, and a second one the program.
fn watched<T>(fights: Option<u64>, work: impl FnOnce(Watch) -> T) -> T {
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
