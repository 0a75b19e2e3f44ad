//! Exact quantities and stable names. Nothing here rounds differently on another machine.

mod id;
mod ratio;
mod space;
mod ticks;

pub use id::{CreatureId, Id, fold};
pub use ratio::{Chance, Ratio};
pub use space::{Degrees, Feet, Point};
pub use ticks::Ticks;

/// A whole number of hit points, damage, stamina, gold or items.
pub type Amount = i64;

/// The largest amount. Results past it saturate.
pub const MAX_AMOUNT: Amount = 1_000_000_000;

/// Keeps a result within the limit on amounts.
pub fn saturate(value: impl Into<i128>) -> Amount {
    let limit = i128::from(MAX_AMOUNT);
    value.into().clamp(-limit, limit) as Amount
}

/// Text that is not a value of the kind asked for. It displays the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);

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

fn past_limit(text: &str) -> ParseError {
    ParseError(format!("{text} is past the limit of 1,000,000,000"))
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    // Comparing costs the product of both lengths, and no slip is longer than this.
    let clip = |text: &str| fold(text).chars().take(48).collect::<String>();
    let typed = clip(typed);
    let likeness = |known: &str| {
        let known = clip(known);
        // `hp` for `max_hp`.
        let is_its_ending = known.strip_suffix(&typed).is_some_and(|start| start.ends_with(['_', '.']));
        f64::from(u8::from(is_its_ending))
            + strsim::normalized_damerau_levenshtein(&typed, &known)
            + strsim::jaro_winkler(&typed, &known)
    };
    candidates
        .into_iter()
        .map(|candidate| (likeness(candidate.as_ref()), candidate))
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// Says that `typed` is no known `what`, and offers the nearest one.
pub fn unknown<S: AsRef<str>>(what: &str, typed: &str, known: impl IntoIterator<Item = S>) -> ParseError {
    ParseError(match nearest(typed, known) {
        Some(near) => format!("Unknown {what} '{typed}'. Did you mean '{}'?", near.as_ref()),
        None => format!("Unknown {what} '{typed}'."),
    })
}

/// Reads a number or a string in a file through the type's `FromStr`, so files and commands agree.
pub(crate) fn deserialize_text<'de, T, D>(deserializer: D) -> Result<T, D::Error>
where
    T: std::str::FromStr<Err = ParseError>,
    D: serde::Deserializer<'de>,
{
    use serde::de::{Error, Visitor};

    struct Text<T>(std::marker::PhantomData<T>);
    impl<T: std::str::FromStr<Err = ParseError>> Visitor<'_> for Text<T> {
        type Value = T;
        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a number or a quoted value")
        }
        fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }
        fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
            self.visit_str(&number.to_string())
        }
        fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
            self.visit_str(&number.to_string())
        }
        // RON offers a number as `f32` only when that loses nothing.
        fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
            self.visit_str(&number.to_string())
        }
    }
    deserializer.deserialize_any(Text(std::marker::PhantomData))
}

/// Stores a type as the text that a person would type.
macro_rules! serde_as_text {
    ($($name:ty),*) => {$(
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::units::deserialize_text(deserializer)
            }
        }
    )*};
}
pub(crate) use serde_as_text;

/// Declares an enum whose variants are single words, spelt alike in commands and files.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident $what:literal { $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant),+
        }
        #[allow(dead_code, reason = "not every keyword type is listed somewhere")]
        impl $name {
            pub(crate) const ALL: &'static [Self] = &[$(Self::$variant),+];
            pub(crate) const WORDS: &'static [&'static str] = &[$($word),+];
            pub(crate) fn word(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }
        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(self.word())
            }
        }
        impl std::str::FromStr for $name {
            type Err = $crate::units::ParseError;
            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let typed = $crate::units::fold(text);
                Self::ALL.iter().copied().find(|known| $crate::units::fold(known.word()) == typed).ok_or_else(|| {
                    let hint = $crate::units::unknown($what, text, Self::WORDS);
                    $crate::units::ParseError(format!("{hint} It is one of: {}.", Self::WORDS.join(", ")))
                })
            }
        }
    };
}
pub(crate) use keywords;
