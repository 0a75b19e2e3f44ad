//! What a slip was meant to be.

use super::{ParseError, fold};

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
        // Below this, the two have too little in common for one to be a slip for the other.
        .filter(|(likeness, _)| *likeness >= 1.2)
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
