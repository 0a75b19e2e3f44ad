//! Exact quantities and stable names. Nothing here rounds differently on another machine.

mod amount;
mod id;
mod known;
pub mod quotes;
mod ratio;
mod segment;
mod space;
mod square;
mod suggest;
mod text;
mod ticks;

pub use amount::{
    Amount, MAX_AMOUNT, MAX_CREATURES, MAX_EFFECTS, MAX_REPEATS, MAX_STATISTIC, parse_amount, parse_count, saturate,
    thousands,
};
pub use id::{CreatureId, Id, MAX_NAME, fold};
pub(crate) use known::known;
pub use ratio::{Chance, Ratio};
pub use segment::Segment;
pub use space::{Degrees, Feet, Point};
pub use square::{HALF_SQUARE, Square, SquareSet, squares};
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

/// Implements `Deserialize` for types that a file may give as a string or as a bare number: `"30%"` or `0.3`.
///
/// `serde_with::DeserializeFromStr` would refuse the number. They are written with `serde_with::SerializeDisplay`.
macro_rules! number_or_text {
    ($($name:ty),*) => {$(
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::units::deserialize_text(deserializer)
            }
        }
    )*};
}
pub(crate) use number_or_text;

/// Declares an enum whose variants are single words, spelt alike in commands and files.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident $what:literal { $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(strum::Display, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] #[strum(serialize = $word)] $variant),+
        }
        #[allow(dead_code, reason = "not every keyword type is listed somewhere")]
        impl $name {
            pub(crate) const ALL: &'static [Self] = <Self as strum::VariantArray>::VARIANTS;
            pub(crate) const WORDS: &'static [&'static str] = <Self as strum::VariantNames>::VARIANTS;
            pub(crate) fn word(self) -> &'static str {
                self.into()
            }
        }
        // `strum::EnumString` ignores case, but does not take a space for `_`.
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

#[cfg(test)]
mod tests {
    use super::*;

    keywords! {
        Rule "rule" { Off = "off", SingleHit = "single_hit" }
    }

    #[test]
    fn a_keyword_is_spelt_alike_everywhere() {
        assert_eq!((Rule::ALL, Rule::WORDS), (&[Rule::Off, Rule::SingleHit][..], &["off", "single_hit"][..]));
        assert_eq!(format!("{:5}|{}", Rule::Off, Rule::SingleHit.word()), "off  |single_hit");
        assert_eq!(ron::to_string(&Rule::SingleHit).unwrap(), "single_hit");
        assert_eq!("Single Hit".parse(), Ok(Rule::SingleHit));
        assert!("single_hut".parse::<Rule>().unwrap_err().0.ends_with("It is one of: off, single_hit."));
    }

    #[test]
    fn a_file_may_leave_the_quotes_off_a_number() {
        let bare: (Chance, Feet, Ticks, Id) = ron::from_str("(0.3, 30, 0, 5)").unwrap();
        assert_eq!(ron::from_str(r#"("30%", "30", "0s", "5")"#), Ok(bare));
        assert_eq!(ron::to_string(&(bare.1, bare.3)).unwrap(), r#"("30","5")"#);
    }
}
