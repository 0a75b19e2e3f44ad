use std::{fmt, ops, str::FromStr};

use super::{Amount, MAX_AMOUNT, ParseError, amount::past_limit, number_or_text, saturate};

const SCALE: i64 = 1_000_000;
const LIMIT: i64 = MAX_AMOUNT * SCALE;

/// An exact decimal with six places, so 90 less 30% is 63 and never 62.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde_with::SerializeDisplay)]
pub struct Ratio(i64);

impl Ratio {
    /// Nothing.
    pub const ZERO: Self = Self(0);
    /// One half.
    pub const HALF: Self = Self(SCALE / 2);
    /// The whole.
    pub const ONE: Self = Self(SCALE);

    /// `percent` hundredths.
    pub const fn percent(percent: i32) -> Self {
        Self(percent as i64 * (SCALE / 100))
    }

    /// A whole number.
    pub const fn whole(number: Amount) -> Self {
        Self::from_millionths(number.saturating_mul(SCALE))
    }

    pub(crate) const fn from_millionths(millionths: i64) -> Self {
        Self(if millionths > LIMIT {
            LIMIT
        } else if millionths < -LIMIT {
            -LIMIT
        } else {
            millionths
        })
    }

    pub(crate) const fn millionths(self) -> i64 {
        self.0
    }

    /// The nearest ratio to a float.
    pub fn from_f64(value: f64) -> Self {
        // `round` is a call into the C library on most x86 targets.
        Self::from_millionths((value * SCALE as f64 + 0.5_f64.copysign(value)) as i64)
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / SCALE as f64
    }

    /// This share of `amount`, rounded towards 0.
    pub fn of(self, amount: Amount) -> Amount {
        if self == Self::ONE {
            return amount;
        }
        saturate(i128::from(amount) * i128::from(self.0) / i128::from(SCALE))
    }

    /// This rate times `amount`, rounded up, as every cost is.
    pub(crate) fn cost_of(self, amount: Amount) -> Amount {
        let scale = i128::from(SCALE);
        saturate((i128::from(amount) * i128::from(self.0) + scale - 1).div_euclid(scale))
    }

    /// Divided by `other`, towards 0. Dividing by 0 gives 0.
    pub(crate) fn over(self, other: Self) -> Self {
        let quotient = (i128::from(self.0) * i128::from(SCALE)).checked_div(other.0.into()).unwrap_or(0);
        Self(quotient.clamp((-LIMIT).into(), LIMIT.into()) as i64)
    }

    pub(crate) const fn floor(self) -> Self {
        Self::whole(self.0.div_euclid(SCALE))
    }

    pub(crate) const fn rounded_up(self) -> Amount {
        -(-self.0).div_euclid(SCALE)
    }

    /// The whole part.
    pub(crate) const fn truncated(self) -> Amount {
        self.0 / SCALE
    }
}

impl ops::Add for Ratio {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::from_millionths(self.0 + other.0)
    }
}

impl ops::Sub for Ratio {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::from_millionths(self.0 - other.0)
    }
}

impl ops::Mul for Ratio {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        // Dividing 128 bits is a call into a library.
        if let Some(product) = self.0.checked_mul(other.0) {
            return Self::from_millionths(product / SCALE);
        }
        let product = i128::from(self.0) * i128::from(other.0) / i128::from(SCALE);
        Self(product.clamp(i128::from(-LIMIT), i128::from(LIMIT)) as i64)
    }
}

impl FromStr for Ratio {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let (number, places) = text.strip_suffix('%').map_or((text, 6), |number| (number.trim_end(), 4));
        let unsigned = number.strip_prefix(['-', '+']).unwrap_or(number);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        if !all_digits || whole.len() + fraction.len() == 0 {
            return Err(ParseError(format!("'{text}' is not a number such as 0.3 or 30%")));
        }
        let fraction = fraction.trim_end_matches('0');
        if fraction.len() > places {
            return Err(ParseError(format!("{text} is past the limit of six decimals")));
        }
        let size = format!("{whole}{fraction:0<places$}").parse::<i64>().ok().filter(|size| *size <= LIMIT);
        let size = size.ok_or_else(|| past_limit(text))?;
        Ok(Self(if number.starts_with('-') { -size } else { size }))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sign = if self.0 < 0 { "-" } else { "" };
        let text = format!("{sign}{}.{:06}", self.0.abs() / SCALE, self.0.abs() % SCALE);
        formatter.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// A ratio from 0 to 1: a probability, or a share of something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde_with::SerializeDisplay)]
pub struct Chance(Ratio);

impl Chance {
    /// Never, or none of it.
    pub const NEVER: Self = Self(Ratio::ZERO);
    /// Always, or all of it.
    pub const ALWAYS: Self = Self(Ratio::ONE);

    /// `ratio`, clamped to 0..=1.
    pub fn new(ratio: Ratio) -> Self {
        Self(ratio.clamp(Ratio::ZERO, Ratio::ONE))
    }

    /// `percent` in a hundred, at most all.
    pub fn percent(percent: u8) -> Self {
        Self::new(Ratio::percent(percent.into()))
    }

    /// The chance as a ratio.
    pub fn ratio(self) -> Ratio {
        self.0
    }

    /// The chance that it does not happen, or the share that is left.
    pub(crate) fn rest(self) -> Self {
        Self(Ratio::ONE - self.0)
    }

    /// Whether it happens. A certain result draws nothing.
    pub(crate) fn happens(self, draw: impl FnOnce() -> u64) -> bool {
        match self {
            Self::NEVER => false,
            Self::ALWAYS => true,
            _ => (((u128::from(draw()) * SCALE as u128) >> 64) as i64) < self.0.0,
        }
    }
}

impl FromStr for Chance {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let ratio: Ratio = text.parse()?;
        if (Ratio::ZERO..=Ratio::ONE).contains(&ratio) {
            Ok(Self(ratio))
        } else {
            Err(ParseError(format!("a chance or a share is between 0 and 1 (0% and 100%), not {text}")))
        }
    }
}

impl fmt::Display for Chance {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

number_or_text!(Ratio, Chance);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_rounds_towards_zero_and_costs_round_up() {
        assert_eq!(Chance::percent(30).rest().ratio().of(90), 63);
        assert_eq!(Ratio::percent(-50).of(7), -3);
        assert_eq!(Ratio::percent(25).cost_of(5), 2);
        assert_eq!(Ratio::whole(MAX_AMOUNT).of(MAX_AMOUNT), MAX_AMOUNT);
    }

    #[test]
    fn percentages_and_decimals_are_the_same_number() {
        assert_eq!("30%".parse(), Ok(Ratio::percent(30)));
        assert_eq!(".300000000".parse(), Ok(Ratio::percent(30)));
        assert_eq!(Ratio::percent(-150).to_string(), "-1.5");
        assert_eq!(Ratio::whole(100).to_string(), "100");
        assert_eq!(ron::from_str::<Ratio>("0.3"), Ok(Ratio::percent(30)));
    }

    #[test]
    fn what_cannot_be_exact_is_refused() {
        for text in ["0.1234567", "1e3", "NaN", "", ".", "%", "1000000001"] {
            assert!(text.parse::<Ratio>().is_err(), "{text}");
        }
        assert!("1.01".parse::<Chance>().is_err());
    }
}
