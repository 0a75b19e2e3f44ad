//! Cleans up text from PDFs and web pages, and matches patterns in it.

use regex::{Captures, Regex};

use crate::units::Id;

/// A regular expression that is compiled once. See [`compile`] for its `<fragments>`.
macro_rules! pattern {
    ($($source:literal),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::data::import::text::compile(concat!($($source),+)));
        &*PATTERN
    }};
}
pub(super) use pattern;

/// Parts that many patterns share. They capture nothing, and match lower case.
const FRAGMENTS: &[(&str, &str)] = &[
    ("<dice>", r"[0-9]*d[0-9]+(?: ?[+-] ?[0-9]+(?:d[0-9]+)?)*"),
    ("<ability>", "(?:strength|dexterity|constitution|intelligence|wisdom|charisma|str|dex|con|int|wis|cha)"),
    ("<size>", "(?:tiny|small|medium|large|huge|gargantuan)"),
    ("<save>", "(?:saving throw|save)"),
    ("<feet>", r"[ -]?(?:feet|foot|ft\.?|')"),
    ("<target>", "(?:(?:the|that|a|each) (?:[a-z]+ )?(?:target|creature)|it|they)"),
    (
        "<condition>",
        "(?:blinded|charmed|deafened|frightened|grappled|incapacitated|invisible|paralyzed|petrified|poisoned|prone\
         |restrained|stunned|unconscious)",
    ),
];

#[expect(clippy::expect_used, reason = "every pattern is a literal, and the tests reach each one")]
pub(super) fn compile(source: &str) -> Regex {
    let expanded = FRAGMENTS.iter().fold(source.to_owned(), |source, (name, part)| source.replace(name, part));
    Regex::new(&expanded).expect("a valid pattern")
}

/// The text of a group, empty if it took no part in the match.
pub(super) fn group<'a>(captures: &Captures<'a>, index: usize) -> &'a str {
    captures.get(index).map_or("", |found| found.as_str())
}

/// The first group of the first match, as a number.
pub(super) fn number_in<T: std::str::FromStr>(text: &str, pattern: &Regex) -> Option<T> {
    let captures = pattern.captures(text)?;
    captures.iter().skip(1).flatten().next()?.as_str().replace(' ', "").parse().ok()
}

/// Replaces typographic characters and markup with plain text. Line breaks stay.
pub(super) fn plain(text: &str) -> String {
    let mut text = without_colours(text);
    if text.contains(['<', '&', '[', '\r']) {
        let broken = pattern!(r"(?i)\r\n?|<br ?/?>|</(?:p|div|li|tr|h[1-6])>").replace_all(&text, "\n");
        let spaced = pattern!(r"(?i)</t[dh]>|&nbsp;").replace_all(&broken, " ");
        let untagged = pattern!(r"(?i)</?(?:[abiup]|em|strong|span|div|[uo]l|li|t[dhr]|table|tbody|h[1-6r])\b[^<>]*>")
            .replace_all(&spaced, "");
        let unlinked = pattern!(r"\[([^\[\]]+)\]\([^()]*\)").replace_all(&untagged, "$1");
        text = html_escape::decode_html_entities(&unlinked).into_owned().into();
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            'ﬀ' => plain.push_str("ff"),
            'ﬁ' => plain.push_str("fi"),
            'ﬂ' => plain.push_str("fl"),
            'ﬃ' => plain.push_str("ffi"),
            'ﬄ' => plain.push_str("ffl"),
            'ﬅ' | 'ﬆ' => plain.push_str("st"),
            '‘' | '’' | 'ʼ' => plain.push('\''),
            '“' | '”' => plain.push('"'),
            '！'..='～' => plain.extend(char::from_u32(u32::from(c) - 0xfee0)),
            '—' => plain.push_str("--"),
            // The SRD's PDF spells one hyphen as three characters.
            '‐' | '‑' if plain.ends_with('-') => {}
            '‐' | '‑' | '‒' | '–' | '−' => plain.push('-'),
            '\n' | '\u{2028}' | '\u{2029}' => plain.push('\n'),
            '*' | '\u{ad}' | '\u{200b}' | '\u{feff}' => {}
            _ if c.is_whitespace() => plain.extend((!plain.ends_with([' ', '\n'])).then_some(' ')),
            _ if c.is_control() => {}
            _ => plain.push(c),
        }
    }
    if plain.contains('_') {
        plain = pattern!(r"\b_+|_+\b").replace_all(&plain, "").into_owned();
    }
    plain.trim().to_owned()
}

/// Puts metres into feet as the translated rules do: `9 m` is `30 ft.`, and a `4.5-metre cone` a `15-foot cone`.
pub(super) fn in_feet(text: &str) -> String {
    let metres = pattern!(
        r"\b([0-9]{1,4}(?:[.,][0-9]{1,2})?)(?: ?/ ?([0-9]{1,4}(?:[.,][0-9])?))?(-|\s?)(?:met(?:er|re)s?\b|m\b\.?)"
    );
    let feet =
        |metres: &str| metres.replace(',', ".").parse().map(|metres: f64| (metres / 0.3).round().to_string()).ok();
    let convert = |found: &Captures| {
        let numbers: Vec<_> = [1, 2].into_iter().filter_map(|index| feet(group(found, index))).collect();
        numbers.join("/")
            + if group(found, 3) == "-" {
                "-foot"
            } else if found[0].ends_with(['m', '.']) {
                " ft."
            } else {
                " feet"
            }
    };
    metres.replace_all(text, convert).into_owned()
}

/// Plain text on one line.
pub(super) fn flat(text: &str) -> String {
    pattern!(r"([a-z]{2}\.)([A-Z][a-z])").replace_all(&one_line(&plain(text)).replace(" ,", ","), "$1 $2").into_owned()
}

/// The text as it was typed, less line breaks and control characters.
pub(super) fn one_line(text: &str) -> String {
    as_typed(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text as it was typed, less what could drive a terminal.
pub(super) fn as_typed(text: &str) -> String {
    without_colours(text)
        .trim()
        .replace('\t', " ")
        .chars()
        .filter(|c| *c == '\n' || !crate::units::steers(*c))
        .collect()
}

fn without_colours(text: &str) -> std::borrow::Cow<'_, str> {
    if text.contains('\u{1b}') { pattern!(r"\x1b\[[0-9;]*m").replace_all(text, "") } else { text.into() }
}

/// Splits one line at each full stop that comes before a capital or a number.
pub(super) fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for (stop, _) in text.match_indices(". ") {
        if text[stop + 2..].starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit()) {
            sentences.push(&text[start..=stop]);
            start = stop + 2;
        }
    }
    sentences.push(&text[start..]);
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Whether `text` is written like the name of a trait or an action: `Keen Sight and Smell (1/Day)`.
pub(super) fn is_title(text: &str) -> bool {
    const SMALL: &[&str] =
        &["a", "an", "and", "as", "at", "by", "for", "from", "in", "into", "of", "on", "or", "the", "to", "with", "&"];
    let name = without_brackets(text);
    let capital = |word: &str| word.starts_with(|c: char| c.is_uppercase() || c == '+');
    let words: Vec<_> = name.split_whitespace().collect();
    (1..=8).contains(&words.len())
        && capital(words[0])
        && words.iter().all(|word| capital(word) || SMALL.contains(word))
        && !pattern!(r"[.;()]|\b(?:Hit|Failure|Success|Trigger|Response|Roll|Throw|Will|Each):").is_match(&name)
}

pub(super) fn without_brackets(text: &str) -> String {
    pattern!(r" ?\([^()]*\)").replace_all(text, "").trim().to_owned()
}

/// An id that can be typed with no quotes: `Will-o'-Wisp` is `will_o_wisp`.
pub(crate) fn slug(name: &str) -> Id {
    let separates = |c: char| c.is_ascii_punctuation() || c.is_control() || "“”–—".contains(c);
    let spaced: String = name.replace(['\'', '’'], "").replace(separates, " ").chars().take(200).collect();
    spaced.parse().unwrap_or_default()
}

/// The start of a long text, for a message.
pub(super) fn excerpt(text: &str) -> String {
    let text = one_line(text);
    text.char_indices().nth(90).map_or_else(|| text.clone(), |(cut, _)| format!("{}…", text[..cut].trim_end()))
}

/// `three` or `3`.
pub(super) fn count(word: &str) -> Option<u32> {
    const WORDS: [&str; 12] =
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
    (1..).zip(WORDS).find(|(_, known)| *known == word).map(|(number, _)| number).or_else(|| word.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typography_and_markup_become_plain() {
        assert_eq!(plain("_Hit:_ 3 (1d4\u{a0}− 1) **ﬁre** <i>it’s</i>\r\nx\u{1b}"), "Hit: 3 (1d4 - 1) fire it's\nx");
        assert_eq!(plain("is [prone](https://example.org/prone) 5-\u{ad}‐‑foot"), "is prone 5-foot");
    }

    #[test]
    fn an_abbreviation_does_not_end_a_sentence() {
        assert_eq!(sentences("Within 5 ft. of it. It falls."), ["Within 5 ft. of it.", "It falls."]);
    }

    #[test]
    fn ids_need_no_quotes() {
        assert_eq!(slug("Will-o'-Wisp").as_str(), "will_o_wisp");
        assert_eq!(slug("St. Ébène, the Elder").as_str(), "st_ébène_the_elder");
        assert_eq!(slug("???").as_str(), "unnamed");
    }
}
