use std::{cmp::Ordering, fmt, str::FromStr};

use bevy::ecs::intern::Interner;
use serde::{Deserialize, Serialize};

use super::{ParseError, number_or_text};

/// The longest name, in characters.
pub const MAX_NAME: usize = 256;

/// The form in which names compare: lower case, with one `_` for each run of spaces.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for word in text.split(|c: char| c == '_' || c.is_whitespace()).filter(|word| !word.is_empty()) {
        if !folded.is_empty() {
            folded.push('_');
        }
        folded.extend(word.chars().flat_map(char::to_lowercase).map(|c| match c {
            '’' | '‘' => '\'',
            '–' | '—' | '−' | '‑' => '-',
            // The lower case of a capital sigma depends on its place in the word.
            'ς' => 'σ',
            other => other,
        }));
    }
    folded
}

/// The name of a damage type, flag, item, action or effect: `fire`, `poison_ward`.
///
/// It ignores case, treats `_` as a space, and is `Copy`, so a hit can carry it for free.
#[derive(Clone, Copy, Eq, Hash, serde_with::SerializeDisplay)]
#[expect(clippy::derived_hash_with_manual_eq, reason = "equality is still that of the text")]
pub struct Id(&'static str);

impl PartialEq for Id {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // Equal ids are mostly the same interned text, and unequal ones mostly differ at once.
        let (one, other) = (self.0.as_bytes(), other.0.as_bytes());
        one.len() == other.len() && (one.as_ptr() == other.as_ptr() || (one.first() == other.first() && one == other))
    }
}

impl Ord for Id {
    /// That of the text. A search in a map is mostly settled by the first letter, with no call.
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.as_bytes().first().cmp(&other.0.as_bytes().first()).then_with(|| self.0.cmp(other.0))
    }
}

impl PartialOrd for Id {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Id {
    /// The id that `text` names.
    pub fn new(text: &str) -> Self {
        static NAMES: Interner<str> = Interner::new();
        Self(NAMES.intern(&fold(text)).0)
    }

    /// An id from text that is already folded.
    pub(crate) const fn known(folded: &'static str) -> Self {
        Self(folded)
    }

    /// The id in lower case with underscores.
    pub fn as_str(self) -> &'static str {
        self.0
    }

    /// `poison_ward` as `poison ward`.
    pub(crate) fn words(self) -> String {
        self.0.replace('_', " ")
    }

    /// `poison_ward` as `Poison Ward`.
    pub(crate) fn title(self) -> String {
        let capitalised = |word: &str| {
            let mut letters = word.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
        };
        self.0.split('_').map(capitalised).collect::<Vec<_>>().join(" ")
    }
}

impl Default for Id {
    fn default() -> Self {
        Self("unnamed")
    }
}

impl From<&str> for Id {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Id {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl AsRef<str> for Id {
    fn as_ref(&self) -> &str {
        self.0
    }
}

impl FromStr for Id {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text.chars().count() > MAX_NAME {
            Err(ParseError("a name is past the limit of 256 characters".into()))
        } else if fold(text).is_empty() {
            Err(ParseError("a name cannot be empty".into()))
        } else if text.chars().any(|c| c.is_control() && !c.is_whitespace()) {
            Err(ParseError("a name cannot hold control characters".into()))
        } else {
            Ok(Self::new(text))
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.0)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

number_or_text!(Id);

/// A creature's number in its arena. Unlike an `Entity`, it survives undo and saves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct CreatureId(pub(crate) u32);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_spacing_do_not_matter() {
        assert_eq!(Id::new(" Poison  WARD "), Id::known("poison_ward"));
        assert_eq!(fold("Élodie d’Arc"), "élodie_d'arc");
        assert_eq!(fold("ΟΔΥΣΣΕΥΣ"), fold("οδυσσευς"));
    }
}
