use std::{
    cmp::Ordering,
    collections::HashMap,
    fmt,
    hash::{Hash, Hasher},
    str::FromStr,
    sync::{LazyLock, PoisonError, RwLock},
};

use serde::{Deserialize, Serialize};

use super::{
    ParseError,
    known::{LISTED, Name},
    number_or_text,
};

/// The longest name, in characters.
pub const MAX_NAME: usize = 256;

/// The form in which names compare: lower case, with one `_` for each run of spaces.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for word in text.split(|c: char| c == '_' || c.is_whitespace()).filter(|word| !word.is_empty()) {
        if !folded.is_empty() {
            folded.push('_');
        }
        // Nearly every name is ASCII, and reading the built-in files folds a hundred thousand of them.
        if word.is_ascii() {
            folded.extend(word.chars().map(|c| c.to_ascii_lowercase()));
            continue;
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
#[derive(Clone, Copy, serde_with::SerializeDisplay)]
pub struct Id(&'static Name);

impl PartialEq for Id {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Id {}

impl Hash for Id {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.text.hash(state);
    }
}

impl Ord for Id {
    /// That of the text.
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let by_the_rest = || if self == other { Ordering::Equal } else { self.0.text.cmp(other.0.text) };
        self.0.prefix.cmp(&other.0.prefix).then_with(by_the_rest)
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
        static NAMES: LazyLock<RwLock<HashMap<&str, &Name>>> =
            LazyLock::new(|| RwLock::new(LISTED.iter().map(|name| (name.text, name)).collect()));
        let folded = fold(text);
        let found = NAMES.read().unwrap_or_else(PoisonError::into_inner).get(&*folded).copied();
        Self(found.unwrap_or_else(|| {
            let (text, mut names) = (&*folded.leak(), NAMES.write().unwrap_or_else(PoisonError::into_inner));
            names.entry(text).or_insert_with(|| Box::leak(Box::new(Name::of(text))))
        }))
    }

    /// It searches a list and panics, so it is for constants alone, as `known!` makes them.
    pub(crate) const fn listed(text: &str) -> Self {
        Self(&LISTED[Name::place_of(text)])
    }

    /// How many names the engine itself reads.
    pub(crate) const KNOWN: usize = LISTED.len();

    /// As [`Self::listed`], for the place that [`Self::place`] gives.
    pub(crate) const fn place_of(text: &str) -> usize {
        Name::place_of(text)
    }

    /// Its place among those, by which a table can be read.
    #[inline]
    pub(crate) fn place(self) -> Option<usize> {
        LISTED.element_offset(self.0)
    }

    /// The id in lower case with underscores.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0.text
    }

    /// `poison_ward` as `poison ward`.
    pub(crate) fn words(self) -> String {
        self.as_str().replace('_', " ")
    }

    /// `poison_ward` as `Poison Ward`.
    pub(crate) fn title(self) -> String {
        let capitalised = |word: &str| {
            let mut letters = word.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
        };
        self.as_str().split('_').map(capitalised).collect::<Vec<_>>().join(" ")
    }
}

impl Default for Id {
    fn default() -> Self {
        super::known!("unnamed")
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
        self.as_str()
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
        formatter.pad(self.as_str())
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(formatter)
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
        assert_eq!(Id::new(" Poison  WARD "), Id::new("poison_ward"));
        assert_eq!(Id::new(" Poison  WARD ").as_str(), "poison_ward");
        assert_eq!(fold("Élodie d’Arc"), "élodie_d'arc");
        assert_eq!(fold("ΟΔΥΣΣΕΥΣ"), fold("οδυσσευς"));
    }

    #[test]
    fn a_listed_name_is_the_one_that_its_text_gives() {
        assert!(LISTED.iter().all(|name| Id::new(name.text) == Id::listed(name.text)));
    }

    #[test]
    fn ids_are_in_the_order_of_their_texts() {
        let texts = ["a", "ab", "abcdefg", "abcdefgh", "abcdefgh_a", "abcdefghi", "b", "é"];
        for (one, other) in texts.iter().flat_map(|one| texts.map(|other| (*one, other))) {
            assert_eq!(Id::new(one).cmp(&Id::new(other)), one.cmp(other), "{one} and {other}");
        }
    }
}
