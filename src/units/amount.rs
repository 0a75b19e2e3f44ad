//! Whole numbers, and their limits.

use super::ParseError;

/// A whole number of hit points, damage, stamina, gold or items.
pub type Amount = i64;

/// The largest amount. Results past it saturate.
pub const MAX_AMOUNT: Amount = 1_000_000_000;

pub const MAX_CREATURES: usize = 100_000;
/// On one creature.
pub const MAX_EFFECTS: usize = 1000;
/// The most strikes, copies or parts of a sequence in one action.
pub const MAX_REPEATS: i64 = 1000;

/// Keeps a result within the limit on amounts.
pub fn saturate(value: impl Into<i128>) -> Amount {
    let limit = i128::from(MAX_AMOUNT);
    value.into().clamp(-limit, limit) as Amount
}

/// The largest score, bonus, DC or count, either way from 0. Any sum of them fits an `i32`.
pub const MAX_STATISTIC: Amount = 1_000_000;

/// Reads a whole number within the limit on amounts.
pub fn parse_amount(text: &str) -> Result<Amount, ParseError> {
    let text = text.trim();
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(ParseError(format!("'{text}' is not a whole number")));
    }
    text.parse::<Amount>()
        .ok()
        .filter(|amount| (-MAX_AMOUNT..=MAX_AMOUNT).contains(amount))
        .ok_or_else(|| past_limit(text))
}

/// A count or a seed, which may be written `1,000,000` or `1_000_000`.
pub fn parse_count(text: &str) -> Result<u64, ParseError> {
    text.trim().replace([',', '_'], "").parse().map_err(|error: std::num::ParseIntError| match error.kind() {
        std::num::IntErrorKind::PosOverflow => ParseError(format!("{text} is past the limit of {}", u64::MAX)),
        _ => ParseError(format!("'{text}' is not a whole number from 0")),
    })
}

pub(super) fn past_limit(text: &str) -> ParseError {
    ParseError(format!("{text} is past the limit of 1,000,000,000"))
}

/// `1,000,000`.
pub fn thousands(number: impl Into<i128>) -> String {
    match number.into() {
        small @ -999..=999 => small.to_string(),
        large => format!("{},{:03}", thousands(large / 1000), (large % 1000).abs()),
    }
}
