//! Splitting a line into words and lists. Pieces keep their quotes until they are read.

use std::borrow::Cow;

use crate::session::Refusal;

/// The longest command line, in bytes.
pub const MAX_LINE: usize = 64 * 1024;

const DASHES: [char; 7] = ['-', '‐', '‑', '‒', '–', '—', '−'];

pub fn line_too_long() -> Refusal {
    Refusal::new("The line is past the limit of 64 KiB.")
}

/// Word processors curl quotes, so any of these opens or closes one.
pub fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„' | '‟')
}

/// The characters outside quotes, with their offsets.
fn bare(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quoted = false;
    text.char_indices().filter(move |(_, c)| {
        quoted ^= is_quote(*c);
        !quoted && !is_quote(*c)
    })
}

pub fn has_open_quote(text: &str) -> bool {
    text.matches(is_quote).count() % 2 == 1
}

pub fn find_bare(text: &str, mark: char) -> Option<usize> {
    bare(text).find(|(_, c)| *c == mark).map(|(at, _)| at)
}

pub fn rfind_bare(text: &str, mark: char) -> Option<usize> {
    bare(text).filter(|(_, c)| *c == mark).last().map(|(at, _)| at)
}

/// Both sides of the first `mark` outside quotes.
pub fn split_bare(text: &str, mark: char) -> Option<(&str, &str)> {
    find_bare(text, mark).map(|at| (&text[..at], &text[at + mark.len_utf8()..]))
}

/// A run of text with no space outside quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Word<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }
}

fn pieces(text: &str, divides: impl Fn(char) -> bool) -> Vec<Word<'_>> {
    let mut start = 0;
    let mut pieces = Vec::new();
    for (at, divider) in bare(text).filter(|(_, c)| divides(*c)) {
        pieces.push(Word { start, text: &text[start..at] });
        start = at + divider.len_utf8();
    }
    pieces.push(Word { start, text: &text[start..] });
    pieces
}

pub fn words(text: &str) -> Vec<Word<'_>> {
    pieces(text, char::is_whitespace).into_iter().filter(|word| !word.text.is_empty()).collect()
}

/// The items of a list with commas.
pub fn items(text: &str) -> Vec<&str> {
    pieces(text, |c| c == ',').into_iter().map(|item| item.text.trim()).collect()
}

/// Everything before the last word, and that word.
pub fn split_last(text: &str) -> (&str, &str) {
    words(text).last().map_or(("", ""), |last| (text[..last.start].trim(), last.text))
}

/// The first word, and everything after it.
pub fn split_first(text: &str) -> (&str, &str) {
    let text = text.trim();
    let end = bare(text).find(|(_, c)| c.is_whitespace()).map_or(text.len(), |(at, _)| at);
    (&text[..end], text[end..].trim())
}

/// Whether `text` is all in one pair of quotes.
pub fn is_quoted(text: &str) -> bool {
    text.starts_with(is_quote) && bare(text).next().is_none()
}

/// The text without its quotes. Inside quotes, two in a row stand for one.
pub fn unquote(text: &str) -> String {
    let mut plain = String::new();
    let mut quoted = false;
    let mut letters = text.trim().chars().peekable();
    while let Some(c) = letters.next() {
        if !is_quote(c) || (quoted && letters.next_if(|next| is_quote(*next)).is_some()) {
            plain.push(c);
        } else {
            quoted = !quoted;
        }
    }
    plain
}

pub fn quote(text: &str) -> String {
    let doubled: String = text.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_quote(c)))).collect();
    format!("\"{doubled}\"")
}

/// A name as it must be typed.
pub fn spell_name(name: &str) -> String {
    let special = name.contains(|c| matches!(c, ',' | '.' | '=') || is_quote(c))
        || name.starts_with('@')
        || name.split_whitespace().any(|word| option_name(word).is_some());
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
