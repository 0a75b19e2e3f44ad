//! Fields to vary, and their values: `Hero.ac=12..18:2`, `@foes.weapon=club,greataxe`.

use crate::{
    console::parse_path,
    session::{Path, Refusal, Request, Session, fields::Form, paths},
    units::{
        Ratio, Ticks,
        quotes::{is_quoted, items, split_bare, unquote},
    },
};

pub const MAX_VARIANTS: usize = 10_000;

/// One field and the values that it takes.
#[derive(Clone, Debug)]
pub struct Axis {
    /// The path as it was typed.
    pub label: String,
    pub path: Path,
    pub values: Vec<String>,
}

impl Axis {
    /// Reads `PATH=A..B:STEP` or `PATH=a,b,c`. A list may hold ranges.
    pub fn parse(session: &Session, text: &str) -> Result<Self, Refusal> {
        let (mut axis, form, list) = Self::parse_field(session, text)?;
        for item in items(list) {
            if item.is_empty() {
                return Err(Refusal::new(format!("{}: a value is missing. Write A..B:STEP or a,b,c.", axis.label)));
            } else if item.contains("..") && !is_quoted(item) {
                let steps = Steps::parse(item, form)?;
                axis.values.extend((0..steps.count).take(MAX_VARIANTS + 1).map(|index| steps.value(index)));
            } else {
                axis.values.push(unquote(item));
            }
            count_variants([axis.values.len()])?;
        }
        Ok(axis)
    }

    /// An axis with no values yet, the form of its field, and what follows the `=`.
    pub(super) fn parse_field<'a>(session: &Session, text: &'a str) -> Result<(Self, Form, &'a str), Refusal> {
        let (label, rest) = split_bare(text, '=').ok_or_else(|| {
            Refusal::new(format!("'{text}' lacks its values. Write PATH=A..B:STEP, such as Hero.ac=12..18:2."))
        })?;
        let path = parse_path(session, label)?;
        let form = paths::resolve(session.names(), &path)?.0.field().form;
        Ok((Self { label: label.trim().into(), path, values: Vec::new() }, form, rest))
    }
}

/// The number of combinations of axes of these lengths.
pub(super) fn count_variants(lengths: impl IntoIterator<Item = usize>) -> Result<usize, Refusal> {
    let count = lengths.into_iter().fold(1, usize::saturating_mul);
    if count > MAX_VARIANTS { Err(Refusal::new("That is past the limit of 10,000 variants.")) } else { Ok(count) }
}

/// The values of one combination. The last axis changes fastest.
pub(super) fn values_of(axes: &[Axis], mut variant: usize) -> Vec<String> {
    let mut values = Vec::new();
    for axis in axes.iter().rev() {
        values.insert(0, axis.values[variant % axis.values.len()].clone());
        variant /= axis.values.len();
    }
    values
}

/// The request that gives a fight these values. Whoever is full stays full when its maximum changes.
pub(super) fn variation(session: &Session, axes: &[Axis], values: &[String]) -> Result<Request, Refusal> {
    let value_of = |who, field: &str| {
        let (found, subjects) = paths::resolve(session.names(), &Path::Creatures(vec![who], field.into()))?;
        Ok::<_, Refusal>(subjects.first().map(|subject| found.get(session.world(), session.arena(), *subject)))
    };
    // Maximums go first, or they would cut a varied `hp` short.
    let (mut maximums, mut others) = (Vec::new(), Vec::new());
    for (axis, value) in axes.iter().zip(values) {
        let set = Request::Set(axis.path.clone(), value.clone());
        match &axis.path {
            Path::Creatures(ids, field) if ["max_hp", "max_stamina", "max_mana"].contains(&field.as_str()) => {
                maximums.push(set);
                let pool = field.trim_start_matches("max_");
                for id in ids.iter().filter(|_| value.parse::<Ratio>().is_ok()) {
                    if value_of(*id, pool)? == value_of(*id, field)? {
                        maximums.push(Request::Set(Path::Creatures(vec![*id], pool.into()), value.clone()));
                    }
                }
            }
            _ => others.push(set),
        }
    }
    maximums.append(&mut others);
    Ok(Request::Batch(maximums))
}

/// An inclusive range, counted in whole units so that no value drifts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steps {
    unit: Unit,
    first: i64,
    step: i64,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    Millionths,
    /// Millionths that were typed as a percentage.
    Percent,
    Ticks,
}

impl Steps {
    /// Reads `A..B` or `A..B:STEP`. It may run downwards.
    pub fn parse(text: &str, form: Form) -> Result<Self, Refusal> {
        let (ends, step) = text.split_once(':').map_or((text, None), |(ends, step)| (ends, Some(step.trim())));
        let (first, last) = ends
            .split_once("..")
            .filter(|(_, last)| !last.starts_with('.') || last[1..].starts_with(char::is_numeric))
            .ok_or_else(|| Refusal::new(format!("'{text}' is not a range such as 10..20 or 0..1:0.1.")))?;
        let unit = match form {
            Form::Duration => Unit::Ticks,
            _ if ends.contains('%') => Unit::Percent,
            _ => Unit::Millionths,
        };
        let read = |text: &str| match unit {
            Unit::Ticks => text.parse::<Ticks>().map(|ticks| ticks.0.cast_signed()),
            Unit::Millionths | Unit::Percent => text.parse().map(Ratio::millionths),
        };
        let (first, last) = (read(first)?, read(last)?);
        let size = match (step, form) {
            (Some(step), _) => read(if last < first { step.trim_start_matches('-') } else { step })?,
            (None, Form::Whole(..) | Form::Dice) => read("1")?,
            (None, Form::Duration) => read("0.1s")?,
            (None, _) if first.abs_diff(last) >= Ratio::whole(10).millionths().unsigned_abs() => read("1")?,
            (None, _) => read("0.01")?,
        };
        if size <= 0 {
            return Err(Refusal::new(format!("The step of {text} must be above 0.")));
        }
        let count = first.abs_diff(last) / size.unsigned_abs() + 1;
        Ok(Self { unit, first, step: if last < first { -size } else { size }, count })
    }

    pub fn value(self, index: u64) -> String {
        let units = self.first + self.step * index.cast_signed();
        match self.unit {
            Unit::Millionths => Ratio::from_millionths(units).to_string(),
            Unit::Percent => format!("{}%", Ratio::from_millionths(units.saturating_mul(100))),
            Unit::Ticks => Ticks(units.unsigned_abs()).to_string(),
        }
    }
}
