//! A part of a study as a file, and the merge that gives the whole study's findings exactly.
//!
//! A shard file is the part's own JSON report with one more key, `shard`, which holds the exact sums.
//! `tests/fixtures/shards` holds frozen files of each version.

use std::{
    fmt,
    ops::Range,
    path::{Path, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Serialize};

use super::{Findings, MAX_FIGHTS, Report, Study, Watch, lineup::listed, report::to_json, study::Plan, sums::Sums};
use crate::{
    data::load::{FileError, read_text},
    session::Refusal,
};

/// The newest format that this program reads, and the one that it writes.
const VERSION: u32 = 1;

/// The `index`th of `of` parts, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Portion {
    index: u32,
    of: u32,
}

impl Portion {
    fn fits(self, fights: u64) -> bool {
        (1..=self.of).contains(&self.index) && u64::from(self.of) <= fights && fights <= MAX_FIGHTS
    }

    /// Its share of fights 1 to `fights`.
    pub fn of(self, fights: u64) -> Range<u64> {
        let edge = |index: u32| 1 + fights * u64::from(index) / u64::from(self.of);
        edge(self.index - 1)..edge(self.index)
    }
}

impl FromStr for Portion {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let read = |(index, of): (&str, &str)| Some(Self { index: index.parse().ok()?, of: of.parse().ok()? });
        let portion = text.split_once('/').and_then(read).filter(|portion| portion.fits(MAX_FIGHTS));
        portion.ok_or_else(|| Refusal::new("a shard is I/N with I from 1 to N, such as 2/8"))
    }
}

impl fmt::Display for Portion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.of)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Shard {
    version: u32,
    /// Another version of the program may play the same seed differently.
    program: String,
    /// A hash of the fight that it starts from.
    fight: String,
    portion: Portion,
    plan: Plan,
    sums: Vec<Sums>,
}

#[derive(Deserialize)]
struct Keyed<T> {
    shard: T,
}

impl Shard {
    pub fn play(study: &Study, portion: Portion, threads: usize, watch: Watch) -> Result<Self, Refusal> {
        let fights = study.plan().fights;
        if !portion.fits(fights) {
            return Err(Refusal::new(format!("There are more shards, {}, than fights, {fights}.", portion.of)));
        }
        let Findings { plan, sums, .. } = study.run_part(portion.of(fights), threads, watch, |_| {})?;
        let fight = format!("{:016x}", fnv1a(study.base().session().save_text().as_bytes()));
        Ok(Self { version: VERSION, program: env!("CARGO_PKG_VERSION").into(), fight, portion, plan, sums })
    }

    fn size(&self) -> u64 {
        let fights = self.portion.of(self.plan.fights);
        fights.end - fights.start
    }

    pub fn is_whole(&self) -> bool {
        self.sums.iter().all(|sums| sums.fights >= self.size())
    }

    pub fn text(&self) -> String {
        #[derive(Serialize)]
        struct File<'a> {
            #[serde(flatten)]
            report: Report,
            shard: &'a Shard,
        }
        let findings = Findings { plan: self.plan.clone(), sums: self.sums.clone(), interrupted: !self.is_whole() };
        to_json(&File { report: Report::of(&findings), shard: self }, false)
    }

    fn read(path: &Path) -> Result<Self, FileError> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let text = read_text(path)?;
        let no_shard = |error| FileError::new(path, format!("it is not what `sim --shard` writes: {error}"));
        let version = serde_json::from_str::<Keyed<Head>>(&text).map_err(no_shard)?.shard.version;
        if version != VERSION {
            return Err(FileError::new(path, format!("its format is version {version}; this program reads {VERSION}")));
        }
        let shard = serde_json::from_str::<Keyed<Self>>(&text).map_err(no_shard)?.shard;
        let Plan { fights, paths, variants, .. } = &shard.plan;
        let has_shape = shard.portion.fits(*fights)
            && !variants.is_empty()
            && variants.len() == shard.sums.len()
            && variants.iter().all(|values| values.len() == paths.len());
        if has_shape && !shard.is_whole() {
            Err(FileError::new(path, format!("shard {} was interrupted, so run it again", shard.portion)))
        } else if has_shape && shard.sums.iter().all(|sums| sums.is_sound(shard.size())) {
            Ok(shard)
        } else {
            Err(FileError::new(path, "it is damaged: its sums do not add up"))
        }
    }

    /// What keeps two shards from being parts of one study.
    fn difference(&self, other: &Self) -> Option<&'static str> {
        let (own, theirs) = (&self.plan, &other.plan);
        let has_lineups = self.sums.iter().zip(&other.sums).all(|(own, theirs)| own.lineup == theirs.lineup);
        let checks = [
            ("version of the program", self.program == other.program),
            ("seed", own.seed == theirs.seed),
            ("number of fights", own.fights == theirs.fights),
            ("number of shards", self.portion.of == other.portion.of),
            ("--max-rounds", own.max_rounds == theirs.max_rounds),
            ("--vary", (&own.paths, &own.variants) == (&theirs.paths, &theirs.variants)),
            ("fight", self.fight == other.fight && has_lineups),
            ("--side", own.side == theirs.side),
        ];
        checks.into_iter().find(|(_, is_same)| !is_same).map(|(what, _)| what)
    }
}

/// Joins all the shards of one study, given in any order.
pub fn merge(paths: &[PathBuf]) -> Result<Findings, Refusal> {
    let (first, others) = paths.split_first().ok_or_else(|| Refusal::new("There is no shard to merge."))?;
    let mut whole = Shard::read(first)?;
    let mut seen = std::collections::BTreeMap::from([(whole.portion.index, first)]);
    for path in others {
        let shard = Shard::read(path)?;
        if let Some(what) = whole.difference(&shard) {
            return Err(FileError::new(path, format!("it has another {what} than {}", first.display())).into());
        }
        if let Some(twin) = seen.insert(shard.portion.index, path) {
            return Err(
                FileError::new(path, format!("it repeats shard {} of {}", shard.portion, twin.display())).into()
            );
        }
        whole.sums.iter_mut().zip(shard.sums).for_each(|(sums, part)| sums.merge(part));
    }
    let of = whole.portion.of;
    let missing = (1..=of).filter(|index| !seen.contains_key(index)).map(|index| Portion { index, of }.to_string());
    match missing.take(5).collect::<Vec<_>>() {
        none if none.is_empty() => Ok(Findings { plan: whole.plan, sums: whole.sums, interrupted: false }),
        some => Err(Refusal::new(format!("Only {} of {of} shards are given. Missing: {}.", seen.len(), listed(&some)))),
    }
}

/// The standard library's hash may change from one release to the next, and this one cannot.
fn fnv1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3))
}
