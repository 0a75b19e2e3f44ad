//! `skirmish sim`: the balance lab.

use std::path::PathBuf;

use super::{
    open::open_session,
    output::{self, Stop},
    progress::watched,
};
use crate::{
    session::{Request, Session, replay::USUAL_ROUNDS, save::write_atomically},
    sim::{
        self, Autopsy, Axis, Design, MAX_FIGHTS, Portion, Practice, Report, Scenario, Search, Shard, Study,
        USUAL_FIGHTS, Weights,
    },
    store::Store,
    units::{Chance, ParseError, Ticks, parse_count},
};

const MAX_THREADS: i64 = 1024;
/// For each of the many variants that `--weights` plays.
const WEIGHED_FIGHTS: u64 = 1000;
/// The page reads the logs of this many fights, or fewer where that would be past this many creatures in all.
const LOGGED: (u64, u64) = (100, 2000);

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
    /// Ranks what a rise of a tenth in each number does to the win rate and the length [default fights: 1000]
    #[arg(long, conflicts_with_all = ["vary", "solve", "shard", "merge", "replay", "csv", "precision", "html", "dummy"])]
    weights: bool,
    /// Gives damage a second: the side strikes a dummy for this long, in whole rounds of 6 s
    #[arg(long, value_name = "TIME", num_args = 0..=1, default_missing_value = "60s", conflicts_with_all = [
        "vary", "solve", "shard", "merge", "replay", "csv", "precision", "html", "max_rounds",
    ])]
    dummy: Option<Ticks>,
    /// The AC of that dummy
    #[arg(long, value_name = "N", default_value_t = 10, requires = "dummy")]
    dummy_ac: i32,
    /// Also writes the report as one web page, with damage by action, kills, uptime and pools over time
    #[arg(long, value_name = "OUT", conflicts_with_all = ["solve", "shard", "merge", "replay"])]
    html: Option<PathBuf>,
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
        if self.weights {
            let study = Weights::study(&session, design)?;
            let total = study.plan().fights * study.plan().variants.len() as u64;
            return output::report(
                &Weights::of(&watched(Some(total), |watch| study.run(threads, watch, |_| {}))?)?,
                self.json,
            );
        } else if let Some(time) = self.dummy {
            let design = Design { max_rounds: time.rounds().try_into().unwrap_or(u32::MAX), ..design };
            let study = Practice::study(&Scenario::of(&session), design, self.dummy_ac)?;
            let report = Report::of(&watched(each, |watch| study.run(threads, watch, |_| {}))?);
            return Practice::of(&report, self.dummy_ac)
                .map_or_else(|| self.print(&report), |practice| output::report(&practice, self.json));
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
            let report = Report::of(&findings);
            if let Some(path) = &self.html {
                let logged =
                    (LOGGED.1 / study.cast().fighters.len() as u64).clamp(1, LOGGED.0).min(findings.sums[0].fights);
                let autopsy = watched(None, |watch| Autopsy::of(&study, 0, logged, watch))?;
                let title = Some(session.title().into())
                    .filter(|title: &String| !title.is_empty())
                    .unwrap_or_else(|| file.file_stem().unwrap_or_default().to_string_lossy().into());
                write_atomically(path, &report.html(&title, &autopsy)?)?;
            }
            self.print(&report)
        }
    }

    fn design(&self, session: &Session, seed: u64) -> Result<Design, Stop> {
        let usual = if self.precision.is_some() {
            MAX_FIGHTS
        } else if self.weights {
            WEIGHED_FIGHTS
        } else {
            USUAL_FIGHTS
        };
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
