//! Results go to standard output and errors to standard error, with no one else's escape codes in them.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use crate::{
    data::load::FileError,
    session::{Refusal, Reply},
    units::{ParseError, printable},
    view::Tone,
};

/// Why a subcommand did not end well.
#[derive(Debug)]
pub enum Stop {
    /// Status 1, with this message.
    Failed(String),
    /// Status 1; the causes have been printed.
    Reported,
    /// Status 2, with this message.
    Usage(String),
    /// Whoever read the output has all that they want.
    PipeClosed,
}

impl Stop {
    pub fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    /// Status 1 when anything was reported as wrong.
    pub fn unless(all_well: bool) -> Result<(), Self> {
        if all_well { Ok(()) } else { Err(Self::Reported) }
    }
}

macro_rules! fails {
    ($($error:ty),*) => {$(
        impl From<$error> for Stop {
            fn from(error: $error) -> Self {
                Self::failed(error)
            }
        }
    )*};
}
fails!(Refusal, FileError, ParseError);

pub fn exit_code(outcome: Result<(), Stop>) -> ExitCode {
    let (status, message) = match outcome {
        Ok(()) | Err(Stop::PipeClosed) => (0, None),
        Err(Stop::Reported) => (1, None),
        Err(Stop::Failed(message)) => (1, Some(message)),
        Err(Stop::Usage(message)) => (2, Some(message)),
    };
    if let Some(message) = message {
        complain(message);
    }
    ExitCode::from(status)
}

/// Bytes that are the program's own, or already safe.
pub fn write(bytes: &[u8]) -> Result<(), Stop> {
    let mut output = io::stdout().lock();
    output.write_all(bytes).and_then(|()| output.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::PipeClosed,
        _ => Stop::failed(format!("Cannot write the output: {error}")),
    })
}

/// A result, and the end of its line.
pub fn say(text: impl Display) -> Result<(), Stop> {
    write((printable(&text.to_string()) + "\n").as_bytes())
}

/// An error. If it cannot be written, there is nowhere left to say so.
pub fn complain(text: impl Display) {
    let text = printable(&text.to_string());
    let text = if has_colour(&io::stderr()) { paint(&text, "31") } else { text };
    writeln!(io::stderr(), "{text}").ok();
}

pub fn show(reply: &Reply) -> Result<(), Stop> {
    write(styled(reply).as_bytes())
}

/// A reply as standard output takes it.
pub fn styled(reply: &Reply) -> String {
    let colour = has_colour(&io::stdout());
    let mut text = String::new();
    for line in &reply.lines {
        for span in &line.0 {
            let plain = printable(&span.text);
            text += &style(span.tone).filter(|_| colour).map_or_else(|| plain.clone(), |style| paint(&plain, style));
        }
        text.push('\n');
    }
    text
}

pub fn has_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    // The old Windows console prints escape codes as text, and sets neither of these.
    let understood = !cfg!(windows) || !variable("WT_SESSION").is_empty() || !variable("TERM").is_empty();
    stream.is_terminal() && understood && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

pub fn paint(text: &str, style: &str) -> String {
    format!("\x1b[{style}m{text}\x1b[0m")
}

fn style(tone: Tone) -> Option<&'static str> {
    match tone {
        Tone::Plain => None,
        Tone::Dim => Some("2"),
        Tone::Strong => Some("1"),
        Tone::Damage => Some("31"),
        Tone::Healing => Some("32"),
        Tone::Turn => Some("33"),
        Tone::Effect => Some("35"),
        Tone::Temp => Some("36"),
    }
}

/// Prints a report as its text, or as JSON.
pub fn report(report: &(impl std::fmt::Display + serde::Serialize), as_json: bool) -> Result<(), Stop> {
    if as_json {
        say(serde_json::to_string_pretty(report).map_err(Stop::failed)?)
    } else {
        say(report.to_string().trim_end())
    }
}
