//! Exact quantities and stable names. Nothing here rounds differently on another machine.

mod amount;
mod id;
pub mod quotes;
mod ratio;
mod space;
mod suggest;
mod text;
mod ticks;

pub use amount::{
    Amount, MAX_AMOUNT, MAX_CREATURES, MAX_EFFECTS, MAX_STATISTIC, parse_amount, parse_count, saturate, thousands,
};
pub use id::{CreatureId, Id, MAX_NAME, fold};
pub use ratio::{Chance, Ratio};
pub use space::{Degrees, Feet, Point};
pub use suggest::{nearest, unknown};
pub use text::{printable, printable_line, steers};
pub use ticks::Ticks;

/// Text that is not a value of the kind asked for. It displays the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub(crate) String);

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
