//! `skirmish run` on a terminal: line editing, history and completion.

use rustyline::{
    ColorMode, CompletionType, Config, Context, Editor, Helper,
    completion::{Completer, Pair},
    error::ReadlineError,
    highlight::Highlighter,
    hint::Hinter,
    history::DefaultHistory,
    validate::Validator,
};

use super::{
    output::{self, Stop},
    table::{SharedTable, is_farewell},
};
use crate::{console::complete, store::Store, units::printable};

pub fn converse(table: SharedTable, store: Option<&Store>) -> Result<(), Stop> {
    let broken = |error: ReadlineError| Stop::failed(format!("Cannot read the terminal: {error}"));
    let colour = if output::has_colour(&std::io::stdout()) { ColorMode::Enabled } else { ColorMode::Disabled };
    let config = Config::builder().completion_type(CompletionType::List).color_mode(colour).max_history_size(1000);
    let mut editor =
        Editor::<SharedTable, DefaultHistory>::with_config(config.map_err(broken)?.build()).map_err(broken)?;
    #[cfg(feature = "web")]
    if table.lock().host.is_some() {
        table.lock().aside = editor.create_external_printer().ok().map(|printer| Box::new(printer) as _);
    }
    editor.set_helper(Some(table));
    // The console works as well without a history on disk.
    let history = store.and_then(Store::history_file);
    if let Some(file) = &history {
        editor.load_history(file).ok();
    }
    output::say("Type help for the commands. Tab completes, and quit or Ctrl-D leaves.")?;
    loop {
        let line = match editor.readline("> ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(broken(error)),
        };
        // Pasted text arrives whole.
        for line in line.lines() {
            if is_farewell(line) {
                return Ok(());
            }
            editor.add_history_entry(line).ok();
            editor.helper_mut().map(|table| table.lock().answer(line, "")).transpose()?;
        }
        if let Some(file) = &history {
            editor.append_history(file).ok();
        }
    }
}

impl Completer for SharedTable {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let completion = complete(&self.lock().session, &line[..cursor]);
        let pairs = completion.candidates.iter().map(|candidate| {
            let text = printable(&candidate.text);
            // A long detail would leave room for one candidate a line.
            let is_short = (1..=16).contains(&candidate.detail.chars().count());
            let display = if is_short { printable(&format!("{text} ({})", candidate.detail)) } else { text.clone() };
            let goes_on = text.ends_with(['.', ':', '=']) || completion.candidates.len() > 1;
            Pair { display, replacement: if goes_on { text } else { text + " " } }
        });
        Ok((completion.start, pairs.collect()))
    }
}

impl Hinter for SharedTable {
    type Hint = String;
}

impl Highlighter for SharedTable {}
impl Validator for SharedTable {}
impl Helper for SharedTable {}
