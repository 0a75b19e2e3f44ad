//! Text from users, made safe to show.

/// Whether a terminal would obey it, or it reorders what follows.
pub fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with `�` for all that [`steers`], except the ends of lines. A tab is a space.
pub fn printable(text: &str) -> String {
    text.replace('\t', " ").replace(|c| c != '\n' && steers(c), "\u{fffd}")
}

/// The same on one line.
pub fn printable_line(text: &str) -> String {
    printable(text).replace('\n', " ")
}
