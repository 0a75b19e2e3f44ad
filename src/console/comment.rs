//! A comment at the end of a line.

use super::words::words;
use crate::session::Session;

/// The line up to a `#` that stands alone outside quotes. The one in `wolf # 2` is part of a name.
pub fn without_comment<'a>(session: &Session, line: &'a str) -> &'a str {
    let words = words(line);
    let is_in_a_name = |at: usize| {
        let Some(number) = words.get(at + 1).map(|word| word.text.split([',', '.']).next().unwrap_or_default()) else {
            return false;
        };
        let names_one = |first: usize| {
            let name = line[words[first].start..words[at].start].rsplit(',').next().unwrap_or_default();
            session.names().find_exact(&format!("{name}{number}")).is_some()
        };
        number.parse::<u32>().is_ok() && (at.saturating_sub(4)..at).any(names_one)
    };
    let mark = (1..words.len()).find(|at| words[*at].text == "#" && !is_in_a_name(*at));
    mark.map_or(line, |at| line[..words[at].start].trim_end())
}

/// The line up to a word such as `#note`, which is a comment only where the line makes no sense with it.
pub fn without_tag(line: &str) -> Option<&str> {
    let is_tag =
        |text: &str| text.strip_prefix('#').is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    words(line).into_iter().skip(1).find(|word| is_tag(word.text)).map(|word| line[..word.start].trim_end())
}
