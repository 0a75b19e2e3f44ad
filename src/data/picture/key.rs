//! What a picture is known by.

use std::{collections::BTreeSet, fmt, str::FromStr};

use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::units::ParseError;

const PREFIX: &str = "blake3-";
const DIGITS: usize = 32;

/// The start of the hash of a picture's file, so the same picture is kept once whatever it was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct PictureKey(u128);

impl PictureKey {
    pub fn of(bytes: &[u8]) -> Self {
        let mut start = [0; 16];
        blake3::Hasher::new().update(bytes).finalize_xof().fill(&mut start);
        Self(u128::from_be_bytes(start))
    }

    /// Those that a save mentions, on its board or in its undo steps.
    pub fn all_in(text: &str) -> BTreeSet<Self> {
        let key = |(at, _)| text.get(at..at + PREFIX.len() + DIGITS)?.parse().ok();
        text.match_indices(PREFIX).filter_map(key).collect()
    }
}

impl fmt::Display for PictureKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{PREFIX}{:032x}", self.0)
    }
}

impl FromStr for PictureKey {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let digits = text.strip_prefix(PREFIX).filter(|digits| digits.len() == DIGITS);
        let number = digits.and_then(|digits| u128::from_str_radix(digits, 16).ok());
        number.map(Self).ok_or_else(|| ParseError(format!("a picture's key is {PREFIX} and {DIGITS} hex digits")))
    }
}
