//! The words of a command line: options, dashes, names and values as they are typed.

use std::borrow::Cow;

use crate::session::Refusal;
pub use crate::units::quotes::*;

/// The longest command line, in bytes.
pub const MAX_LINE: usize = 64 * 1024;

const DASHES: [char; 7] = ['-', '‐', '‑', '‒', '–', '—', '−'];

pub fn line_too_long() -> Refusal {
    Refusal::new("The line is past the limit of 64 KiB.")
}

/// A name as it must be typed.
pub fn spell_name(name: &str) -> String {
    let special = name.contains(|c| matches!(c, ',' | '.' | '=') || is_quote(c))
        || name.starts_with('@')
        || name.split_whitespace().any(|word| option_name(word).is_some() || word == "#");
    if special { quote(name) } else { name.into() }
}

/// The name in `--name`. A pasted line may hold a long dash in place of the two hyphens.
pub fn option_name(word: &str) -> Option<&str> {
    let name = word.trim_start_matches(DASHES);
    let dashes = &word[..word.len() - name.len()];
    (!matches!(dashes, "" | "-") && name.starts_with(char::is_alphabetic)).then_some(name)
}

pub fn is_dash(c: char) -> bool {
    DASHES.contains(&c)
}

/// A number or an option's name, with every pasted dash as a hyphen.
pub fn plain_dashes(text: &str) -> String {
    text.replace(DASHES, "-")
}

/// Drops the invisible marks that come with pasted text.
pub fn without_marks(line: &str) -> Cow<'_, str> {
    const MARKS: [char; 4] = ['\u{feff}', '\u{200b}', '\u{2060}', '\u{ad}'];
    if line.contains(MARKS) { line.replace(MARKS, "").into() } else { line.into() }
}

/// A field's value as the session takes it. In a list, only an item that holds a comma keeps its quotes.
pub fn value(text: &str) -> String {
    let text = text.trim();
    if is_quoted(text) {
        return unquote(text);
    }
    let items = items(text);
    if items.iter().any(|item| is_quoted(item)) {
        let item = |item: &&str| match unquote(item) {
            plain if plain.contains(',') => quote(&plain),
            plain => plain,
        };
        return items.iter().map(item).collect::<Vec<_>>().join(",");
    }
    let is_number = text.trim_start_matches(DASHES).starts_with(|c: char| c.is_ascii_digit() || c == '.');
    if is_number && text.starts_with(DASHES) { plain_dashes(text) } else { text.into() }
}

pub fn is_word(text: &str, word: &str) -> bool {
    text.trim().eq_ignore_ascii_case(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_of_any_shape_hold_a_word_together() {
        let texts: Vec<_> = words("a “b c”.hp\u{a0}\"d, e\"").iter().map(|word| word.text).collect();
        assert_eq!(texts, ["a", "“b c”.hp", "\"d, e\""]);
        assert_eq!(items("a b, \"c, d\""), ["a b", "\"c, d\""]);
    }

    #[test]
    fn any_text_survives_quoting() {
        for text in ["", "plain", "\"", "Jack \"Lucky\" Smith", "a “b”", "C:\\dir\\"] {
            assert_eq!(unquote(&quote(text)), text);
            assert_eq!(value(&quote(text)), text);
        }
    }

    #[test]
    fn a_list_keeps_only_the_quotes_that_it_needs() {
        assert_eq!(value(r#""Ann", "Adult Red Dragon",Bob"#), "Ann,Adult Red Dragon,Bob");
        assert_eq!(value(r#""Ann","Smith, John""#), r#"Ann,"Smith, John""#);
        assert_eq!(value("tall, and \"thin\" too"), "tall, and \"thin\" too");
        assert_eq!(value("–5"), "-5");
    }

    #[test]
    fn a_negative_number_is_no_option() {
        for word in ["--type", "—type", "–type", "––type"] {
            assert_eq!(option_name(word), Some("type"));
        }
        for word in ["-5", "–5", "--5", "-d4", "type", "--"] {
            assert_eq!(option_name(word), None);
        }
    }
}
