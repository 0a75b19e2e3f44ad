use std::fmt::{self, Write};

/// What a piece of text is, for whoever can colour it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Dim,
    Strong,
    Damage,
    Healing,
    /// Temporary HP.
    Temp,
    Turn,
    /// Conditions and effects.
    Effect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub tone: Tone,
}

/// One line of output. Nothing in it can steer a terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line(pub Vec<Span>);

impl Line {
    pub fn toned(tone: Tone, text: impl fmt::Display) -> Self {
        Self::default().then(tone, text)
    }

    pub fn then(mut self, tone: Tone, text: impl fmt::Display) -> Self {
        let mut text = text.to_string();
        if text.contains(crate::units::steers) {
            text = crate::units::printable_line(&text);
        }
        if !text.is_empty() {
            self.0.push(Span { text, tone });
        }
        self
    }

    pub fn plain(self, text: impl fmt::Display) -> Self {
        self.then(Tone::Plain, text)
    }
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self::toned(Tone::Plain, text)
    }
}

impl From<&str> for Line {
    fn from(text: &str) -> Self {
        Self::toned(Tone::Plain, text)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().flat_map(|span| span.text.chars()).try_for_each(|c| formatter.write_char(c))
    }
}
