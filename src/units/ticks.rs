use std::{fmt, ops, str::FromStr};

use super::{ParseError, Ratio, number_or_text};

/// A span of fight time, in sixtieths of a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde_with::SerializeDisplay)]
pub struct Ticks(pub u64);

impl Ticks {
    /// With the fraction, for an estimate.
    pub(crate) fn in_rounds(self) -> f64 {
        self.0 as f64 / Self::ROUND.0 as f64
    }
    /// No time.
    pub const ZERO: Self = Self(0);
    /// One second.
    pub const SECOND: Self = Self(60);
    /// One round on the turn clock: six seconds.
    pub const ROUND: Self = Self::seconds(6);
    const LONGEST: Self = Self::seconds(1_000_000_000);
    pub(crate) const HOUR: Self = Self::seconds(3600);

    /// A whole number of seconds.
    pub const fn seconds(seconds: u64) -> Self {
        Self(seconds.saturating_mul(Self::SECOND.0))
    }

    /// The span in seconds.
    pub fn as_secs_f64(self) -> f64 {
        self.0 as f64 / Self::SECOND.0 as f64
    }

    /// The number of rounds that it takes, a started one included.
    pub(crate) fn rounds(self) -> u64 {
        self.0.div_ceil(Self::ROUND.0)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.0 == 0
    }
}

/// Stops at 1,000,000,000 seconds, the longest that can be written down.
impl ops::Add for Ticks {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0)).min(Self::LONGEST)
    }
}

/// Stops at zero.
impl ops::Sub for Ticks {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl FromStr for Ticks {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let no_duration = || ParseError(format!("'{text}' is not a duration such as 3s, 0.5s or 2m"));
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        if !number.contains(|c: char| c.is_ascii_digit()) || number.contains('%') {
            return Err(no_duration());
        }
        let number: Ratio = number.parse()?;
        let milliseconds: i128 = match unit.to_lowercase().as_str() {
            "" if number == Ratio::ZERO => 0,
            "ms" => 1,
            "s" | "sec" | "second" | "seconds" => 1000,
            "r" | "rd" | "round" | "rounds" => 6000,
            "m" | "min" | "minute" | "minutes" => 60_000,
            "h" | "hour" | "hours" => 3_600_000,
            _ => return Err(no_duration()),
        };
        if number < Ratio::ZERO {
            return Err(ParseError(format!("a duration cannot be negative, as {text} is")));
        }
        let nanoseconds = i128::from(number.millionths()) * milliseconds;
        if nanoseconds > 1_000_000_000_000_000_000 {
            return Err(ParseError(format!("{text} is past the limit of 1,000,000,000 seconds")));
        }
        let nearest = (nanoseconds * 60 + 500_000_000) / 1_000_000_000;
        Ok(Self(nearest.max((nanoseconds > 0).into()) as u64))
    }
}

impl fmt::Display for Ticks {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let text = format!("{}.{:03}", self.0 / 60, (self.0 % 60 * 1000 + 30) / 60);
        formatter.pad(&format!("{}s", text.trim_end_matches('0').trim_end_matches('.')))
    }
}

number_or_text!(Ticks);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tick_count_survives_being_written() {
        for ticks in (0..700).map(Ticks) {
            assert_eq!(ticks.to_string().parse(), Ok(ticks));
        }
    }

    #[test]
    fn the_largest_sum_survives_being_written() {
        let sum = Ticks(u64::MAX) + Ticks::SECOND;
        assert_eq!(sum.to_string().parse(), Ok(sum));
    }

    #[test]
    fn a_duration_needs_its_unit() {
        assert_eq!("2m".parse(), Ok(Ticks(7200)));
        assert_eq!("2.9s".parse(), Ok(Ticks(174)));
        for text in ["3", "-1s", "s", "3 days", "5%s"] {
            assert!(text.parse::<Ticks>().is_err(), "{text}");
        }
    }
}
