//! Findings as rates and means. Its serde form is what `--json` prints: add keys, and rename nothing.

use std::cmp::Reverse;

use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{
    Findings,
    lineup::listed,
    stats::{Estimate, share},
    sums::{HALF_SECOND, Sums, Worst},
    sweep::{Axis, variation},
};
use crate::{
    console::parse_path,
    rules::creature::Prevented,
    session::{Refusal, Request, Session},
    units::{Ratio, Ticks},
    view::words::count,
};

/// With this share of draws, the limit on rounds shapes the result.
const MANY_DRAWS: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub seed: u64,
    pub max_rounds: u32,
    /// The side that the worst fight and `someone_dies` are about.
    pub side: String,
    pub interrupted: bool,
    /// The varied fields. With none, there is one variant.
    pub paths: Vec<String>,
    /// Only those that have had a fight.
    pub variants: Vec<Variant>,
    pub solution: Option<Solution>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Variant {
    /// Its place in the study.
    #[serde(skip)]
    pub index: usize,
    #[serde(serialize_with = "as_map", skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<(String, Setting)>,
    pub fights: u64,
    pub draws: u64,
    #[serde(serialize_with = "as_map")]
    pub sides: Vec<(String, SideOdds)>,
    /// One of the study's side dies, or all of it falls.
    pub someone_dies: Estimate,
    pub someone_falls: Estimate,
    /// How many HP and spell slots the study's side ends a fight without, on average.
    pub hp_cost: f64,
    pub slot_cost: f64,
    pub rounds: Spread,
    /// Only on the real-time clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<Spread>,
    pub creatures: Vec<CreatureOdds>,
    pub typical: Typical,
    pub worst: Worst,
    /// Unset in a merge of shards that did not keep it.
    pub best: Option<Worst>,
    pub warnings: Vec<String>,
}

/// A field's value as typed. JSON has it as a number or a boolean where it is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SideOdds {
    pub wins: u64,
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Its win rate less that in the first variant, fight by fight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Estimate>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    pub sd: f64,
    pub min: u64,
    pub p5: u64,
    pub median: u64,
    pub p95: u64,
    pub max: u64,
    /// Each length that came up, and how often.
    pub histogram: Vec<(u64, u64)>,
}

/// Chances, and means for a fight.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CreatureOdds {
    pub name: String,
    pub side: String,
    pub falls: f64,
    pub dies: f64,
    pub dealt: f64,
    pub taken: f64,
    pub healed: f64,
    /// Damage dealt in each second of the fights. Only on the real-time clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dealt_per_second: Option<f64>,
    #[serde(serialize_with = "as_map")]
    pub prevented: Vec<(Prevented, f64)>,
    pub unmodelled: Vec<String>,
}

/// The first fight with the likeliest result and that result's median length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Typical {
    pub fight: u64,
    pub winner: Option<String>,
    /// In rounds, or in seconds on the real-time clock.
    pub length: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Solution {
    pub path: String,
    pub value: Setting,
    pub target: f64,
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Unset, the target lies outside what the range gives, or the search was stopped.
    pub found: bool,
}

impl Report {
    pub fn of(findings: &Findings) -> Self {
        let mut report = Self::unpaired(findings);
        for variant in report.variants.iter_mut().filter(|variant| variant.index > 0) {
            let sums = &findings.sums[variant.index];
            for ((_, side), change) in variant.sides.iter_mut().zip(&sums.changes) {
                side.difference = Some(Estimate::paired(change.gained, change.lost, sums.fights));
            }
        }
        if let Some(first) = report.variants.first_mut().filter(|_| !findings.interrupted) {
            let idle = findings.idle_paths().map(|path| format!("No value of {path} changed any fight."));
            first.warnings.extend(idle);
        }
        report
    }

    /// For variants that were played apart.
    pub(super) fn unpaired(findings: &Findings) -> Self {
        let plan = &findings.plan;
        let played = findings.sums.iter().zip(&plan.variants).enumerate().filter(|(_, (sums, _))| sums.fights > 0);
        let variants = played.map(|(index, (sums, values))| {
            let values = plan.paths.iter().cloned().zip(values.iter().cloned().map(Setting)).collect();
            Variant { index, values, ..Variant::of(sums, plan.max_rounds) }
        });
        Self {
            seed: plan.seed,
            max_rounds: plan.max_rounds,
            side: plan.side.clone(),
            interrupted: findings.interrupted,
            paths: plan.paths.clone(),
            variants: variants.collect(),
            solution: None,
        }
    }

    pub fn json(&self) -> String {
        to_json(self, true)
    }
}

impl Variant {
    fn of(sums: &Sums, max_rounds: u32) -> Self {
        let (lineup, fights, draws) = (&sums.lineup, sums.fights, sums.wins(None));
        let mean = |sum: u128| sum as f64 / fights as f64;
        let total_seconds = sums.ticks.max(1) as f64 / Ticks::SECOND.0 as f64;
        let sides = lineup.sides.iter().enumerate().map(|(index, name)| {
            let wins = sums.wins(Some(index));
            (name.clone(), SideOdds { wins, estimate: Estimate::wilson(wins, fights), difference: None })
        });
        let members = lineup.members.iter().zip(&sums.members);
        let creatures = members.map(|(member, sums)| CreatureOdds {
            name: member.name.clone(),
            side: lineup.sides[member.side].clone(),
            falls: share(sums.fell, fights),
            dies: share(sums.died, fights),
            dealt: mean(sums.dealt),
            taken: mean(sums.taken),
            healed: mean(sums.healed),
            dealt_per_second: lineup.realtime.then(|| sums.dealt as f64 / total_seconds),
            prevented: Prevented::ALL.iter().copied().zip(sums.prevented.map(mean)).collect(),
            unmodelled: member.unmodelled.clone(),
        });
        let lengths =
            |convert: fn(u64) -> u64| Spread::of(sums.endings.iter().map(|end| (convert(end.length), end.fights)));
        let seconds = || Spread { mean: mean(sums.ticks) / Ticks::SECOND.0 as f64, ..lengths(|halves| halves / 2) };
        let mut warnings = lineup.warnings.clone();
        if share(draws, fights) >= MANY_DRAWS {
            warnings.push(format!(
                "Many fights are draws: all sides fall, or none has won after {}.",
                count(max_rounds, "round")
            ));
        }
        if !sums.unused.is_empty() {
            let unused: Vec<_> = sums.unused.iter().collect();
            warnings.push(format!("Nobody ever used {}. Check ranges, costs and priorities.", listed(&unused)));
        }
        Self {
            index: 0,
            someone_falls: Estimate::wilson(sums.cost.falls, fights),
            hp_cost: mean(sums.cost.hp),
            slot_cost: mean(sums.cost.slots),
            best: sums.best,
            values: Vec::new(),
            fights,
            draws,
            sides: sides.collect(),
            someone_dies: Estimate::wilson(sums.deadly, fights),
            rounds: lengths(if lineup.realtime {
                |halves| halves.div_ceil(Ticks::ROUND.0 / HALF_SECOND)
            } else {
                |rounds| rounds
            }),
            seconds: lineup.realtime.then(seconds),
            creatures: creatures.collect(),
            typical: Typical::of(sums),
            worst: sums.worst.unwrap_or_default(),
            warnings,
        }
    }

    /// What gives a fight its values.
    #[cfg(feature = "gui")]
    pub fn request(&self, session: &Session) -> Result<Request, Refusal> {
        let axis = |(label, _): &(String, Setting)| {
            Ok(Axis { label: label.clone(), path: parse_path(session, label)?, values: Vec::new() })
        };
        let axes = self.values.iter().map(axis).collect::<Result<Vec<_>, Refusal>>()?;
        variation(session, &axes, &self.values.iter().map(|(_, value)| value.0.clone()).collect::<Vec<_>>())
    }

    /// A side that is not in this variant wins nothing.
    pub fn side(&self, name: &str) -> SideOdds {
        let absent = SideOdds { wins: 0, estimate: Estimate::wilson(0, self.fights), difference: None };
        self.sides.iter().find(|(side, _)| side == name).map_or(absent, |(_, odds)| *odds)
    }

    /// The fight's length on its own clock, with the unit.
    pub fn length(&self) -> (&Spread, &'static str) {
        self.seconds.as_ref().map_or((&self.rounds, "round"), |seconds| (seconds, "second"))
    }
}

impl Spread {
    /// `lengths` are in order, each with its number of fights.
    fn of(lengths: impl Iterator<Item = (u64, u64)>) -> Self {
        let mut histogram: Vec<(u64, u64)> = Vec::new();
        for (length, fights) in lengths {
            match histogram.last_mut() {
                Some((last, sum)) if *last == length => *sum += fights,
                _ => histogram.push((length, fights)),
            }
        }
        let fights = histogram.iter().map(|(_, fights)| fights).sum::<u64>();
        let average = |value: &dyn Fn(f64) -> f64| {
            histogram.iter().map(|(length, count)| value(*length as f64) * *count as f64).sum::<f64>() / fights as f64
        };
        let mean = average(&|length| length);
        let sd = average(&|length| (length - mean) * (length - mean)).sqrt();
        let [min, p5, median, p95, max] = [0, 5, 50, 95, 100].map(|percent| percentile(&histogram, percent));
        Self { mean, sd, min, p5, median, p95, max, histogram }
    }

    /// At most `most` bars of one width that cover all lengths: each bar's first length and fights, and the width.
    pub fn bars(&self, most: u64) -> (Vec<(u64, u64)>, u64) {
        let span = self.max - self.min;
        let width = span / most + 1;
        let mut bars: Vec<_> = (0..=span / width).map(|index| (self.min + index * width, 0)).collect();
        for (length, fights) in &self.histogram {
            bars[((length - self.min) / width) as usize].1 += fights;
        }
        (bars, width)
    }
}

/// The first value at or below which this many in a hundred lie.
fn percentile(counts: &[(u64, u64)], percent: u64) -> u64 {
    let rank = (counts.iter().map(|(_, count)| count).sum::<u64>() * percent).div_ceil(100);
    let mut seen = 0;
    let reached = counts.iter().find(|(_, count)| {
        seen += count;
        seen >= rank
    });
    reached.map_or(0, |(value, _)| *value)
}

impl Typical {
    fn of(sums: &Sums) -> Self {
        let results = (0..sums.lineup.sides.len()).map(Some).chain([None]);
        let winner = results.min_by_key(|winner| Reverse(sums.wins(*winner))).flatten();
        let endings = || sums.endings.iter().filter(|ending| ending.winner == winner);
        let length = percentile(&endings().map(|ending| (ending.length, ending.fights)).collect::<Vec<_>>(), 50);
        let fight = endings().find(|ending| ending.length == length).map_or(0, |ending| ending.first);
        let length = if sums.lineup.realtime { length / 2 } else { length };
        Self { fight, winner: winner.map(|side| sums.lineup.sides[side].clone()), length }
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a> {
            seed: u64,
            max_rounds: u32,
            side: &'a str,
            interrupted: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            solution: Option<&'a Solution>,
            #[serde(flatten)]
            only: Option<&'a Variant>,
            #[serde(skip_serializing_if = "Option::is_none")]
            variants: Option<&'a [Variant]>,
        }
        let Self { seed, max_rounds, side, interrupted, paths, variants, solution } = self;
        let (only, variants) = if paths.is_empty() { (variants.first(), None) } else { (None, Some(&variants[..])) };
        let (seed, max_rounds, interrupted) = (*seed, *max_rounds, *interrupted);
        Json { seed, max_rounds, side, interrupted, solution: solution.as_ref(), only, variants }.serialize(serializer)
    }
}

impl Serialize for Setting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.parse::<Ratio>() {
            Ok(number) if number == Ratio::whole(number.truncated()) => serializer.serialize_i64(number.truncated()),
            Ok(number) => serializer.serialize_f64(number.to_f64()),
            Err(_) => match self.0.parse() {
                Ok(flag) => serializer.serialize_bool(flag),
                Err(_) => serializer.serialize_str(&self.0),
            },
        }
    }
}

/// An object whose keys keep their order.
fn as_map<K: Serialize, V: Serialize, S: Serializer>(pairs: &[(K, V)], serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(pairs.len()))?;
    pairs.iter().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
    map.end()
}

pub(super) fn to_json(value: &impl Serialize, is_pretty: bool) -> String {
    let text = if is_pretty { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) };
    text.unwrap_or_else(|error| unreachable!("every key of a report is text: {error}"))
}
