//! The window alone. A Windows program either has a console or has none, so `skirmish` keeps its own.

#![windows_subsystem = "windows"]

use std::process::ExitCode;

fn main() -> ExitCode {
    let Err(cause) = skirmish::open_window(std::env::args_os().nth(1).map(Into::into)) else {
        return ExitCode::SUCCESS;
    };
    rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Skirmish").set_description(cause).show();
    ExitCode::FAILURE
}
