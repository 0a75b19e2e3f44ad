//! Which numbers matter: what a small rise in each does to the win rate and to the length, on shared dice.

use std::{
    collections::BTreeSet,
    fmt::{self, Formatter},
};

use serde::Serialize;

use super::{
    kinds::Kin,
    report::Report,
    scenario::Scenario,
    stats::Estimate,
    study::{Design, Findings, Study},
    table::write_rows,
    words::{difference, fights, percent},
};
use crate::{
    dice::Dice,
    rules::creature::{Knowledge, read},
    session::{
        Path, Refusal, Request, Session,
        fields::{self, Form, Listing},
    },
    units::{Ratio, Ticks, printable_line},
};

/// A number rises by a tenth, or by its least step if that is more.
const RISE: f64 = 0.1;
/// The areas of the field table whose numbers describe a fighter's design.
const AREAS: [&str; 9] =
    ["Statistics", "Offence", "Health", "Defence", "Pools", "Action combat", "Tactics", "Own actions", "Actions"];

#[derive(Debug, Serialize)]
pub struct Weights {
    pub seed: u64,
    pub side: String,
    pub fights: u64,
    pub interrupted: bool,
    /// The side's win rate with nothing changed.
    pub wins: Estimate,
    /// `round` or `second`.
    pub unit: &'static str,
    /// The weightiest first.
    pub weights: Vec<Weight>,
    /// The changes that altered no fight at all.
    pub idle: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Weight {
    /// `Hero.ac 14 → 15`.
    pub change: String,
    pub win_rate: Estimate,
    pub length: Estimate,
}

impl Weights {
    pub fn study(session: &Session, design: Design) -> Result<Study, Refusal> {
        let (world, arena) = (session.world(), session.arena());
        let (mut changes, mut known) = (Vec::new(), BTreeSet::new());
        for kin in Kin::all(session) {
            for (field, value) in rises(fields::list(world, arena, kin.first())) {
                let label = format!("{}.{} {} → {value}", kin.name, field.path, field.value);
                changes.push((label, kin.set(session, &field.path, value)?));
            }
            known.extend(read::<Knowledge>(world, kin.first()).knows.iter().map(|id| format!("actions.{id}.")));
        }
        let mut shared = fields::list(world, arena, arena);
        shared.retain(|field| known.iter().any(|prefix| field.path.starts_with(prefix)));
        for (field, value) in rises(shared) {
            changes.push((
                format!("{} {} → {value}", field.path, field.value),
                Request::Set(Path::Arena(field.path), value),
            ));
        }
        Study::of_changes(Scenario::of(session), design, changes)
    }

    pub fn of(findings: &Findings) -> Result<Self, Refusal> {
        let report = Report::of(findings);
        let first =
            report.variants.first().ok_or_else(|| Refusal::new("Interrupted before the first fight had ended."))?;
        let per_unit = if first.seconds.is_some() { Ticks::SECOND.0 as f64 } else { 1.0 };
        let (mut weights, mut idle) = (Vec::new(), Vec::new());
        for variant in &report.variants[1..] {
            let (sums, change) = (&findings.sums[variant.index], variant.values[0].1.0.clone());
            let length =
                Estimate::mean(sums.delay.0 as f64 / per_unit, sums.delay.1 as f64 / per_unit / per_unit, sums.fights);
            match variant.side(&report.side).difference {
                Some(win_rate) if sums.delay.1 > 0 || sums.members != findings.sums[0].members => {
                    weights.push(Weight { change, win_rate, length })
                }
                _ => idle.push(change),
            }
        }
        // Where the winner is never in doubt, the length decides.
        let size = |weight: &Weight| {
            [weight.win_rate, weight.length].map(|change| if change.is_clear() { change.rate.abs() } else { 0.0 })
        };
        weights.sort_by(|one, other| size(other).partial_cmp(&size(one)).unwrap_or(std::cmp::Ordering::Equal));
        let (wins, unit) = (first.side(&report.side).estimate, first.length().1);
        Ok(Self {
            seed: report.seed,
            fights: first.fights,
            interrupted: report.interrupted,
            side: report.side.clone(),
            wins,
            unit,
            weights,
            idle,
        })
    }
}

/// Each number of a design that is in use, with its next value up.
fn rises(fields: Vec<Listing>) -> impl Iterator<Item = (Listing, String)> {
    let designed =
        fields.into_iter().filter(|field| field.is_writable && !field.is_state && AREAS.contains(&field.area));
    designed.filter_map(|field| risen(&field).map(|value| (field, value)))
}

fn risen(field: &Listing) -> Option<String> {
    let number = || field.value.parse().map(Ratio::to_f64).ok().filter(|value| *value != 0.0);
    let whole_rise = |value: f64| (value.abs() * RISE).round().max(1.0);
    match field.form {
        Form::Whole(..) => number().map(|value| value + whole_rise(value)).map(|value| value.to_string()),
        Form::Decimal(..) => number().map(|value| Ratio::from_f64(value * (1.0 + RISE)).to_string()),
        Form::Chance => number()
            .filter(|value| *value < 1.0)
            .map(|value| Ratio::from_f64((value * (1.0 + RISE)).min(1.0)).to_string()),
        Form::Duration => {
            let Ticks(ticks) = field.value.parse().ok().filter(|ticks: &Ticks| !ticks.is_zero())?;
            Some(Ticks(ticks + whole_rise(ticks as f64) as u64).to_string())
        }
        Form::Dice => {
            let dice = field.value.parse().ok().filter(|dice: &Dice| dice.average() > 0.0)?;
            let rise = whole_rise(Dice::average(&dice)) as i64;
            Some(dice.plus(rise).to_string())
        }
        _ => None,
    }
}

impl fmt::Display for Weights {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let stopped = if self.interrupted { "Interrupted after " } else { "" };
        let rate = percent(self.wins.rate, 2);
        writeln!(
            out,
            "{stopped}{} of each change, seed {}. Unchanged, {} wins {rate}.",
            fights(self.fights),
            self.seed,
            self.side
        )?;
        let unit = if self.unit == "round" { "Rounds" } else { "Seconds" };
        let mut rows = vec![["Change", "Win rate", "95% interval", unit, "95% interval"].map(String::from).into()];
        for Weight { change, win_rate, length } in &self.weights {
            let ([points, interval], [low, high]) = (difference(*win_rate), length.ci95);
            rows.push(vec![
                change.clone(),
                points,
                interval,
                format!("{:+.3}", length.rate),
                format!("{low:+.3} to {high:+.3}"),
            ]);
        }
        write_rows(out, &rows, 1)?;
        writeln!(
            out,
            "Each row is against the unchanged fight, on the same dice. Win rates are in percentage points."
        )?;
        if !self.idle.is_empty() {
            writeln!(out, "\nThese changed no fight:\n  {}", printable_line(&self.idle.join("; ")))?;
        }
        Ok(())
    }
}
