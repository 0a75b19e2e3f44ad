//! Splitting text outside its quotes. Pieces keep their quotes until they are read.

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

/// `a,b,"c, d"`, or `none`.
pub fn join_list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let quoted = |item: String| if item.contains(',') { quote(&item) } else { item };
    let list = items.into_iter().map(|item| quoted(item.to_string())).collect::<Vec<_>>().join(",");
    if list.is_empty() { "none".into() } else { list }
}
