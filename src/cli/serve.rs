//! `skirmish run --serve`: the players' phones beside the console.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    sync::mpsc,
    thread::{self, JoinHandle},
};

use super::{
    output::{self, Stop},
    table::SharedTable,
};
use crate::web::{Address, Host, QrCode};

/// The thread that attends to the phones. Dropping this stops listening, and waits for the request under way.
pub struct Attendant(SharedTable, Option<JoinHandle<()>>);

impl Drop for Attendant {
    fn drop(&mut self) {
        self.0.lock().host = None;
        self.1.take().map(JoinHandle::join);
    }
}

/// Listens, and prints the links.
pub fn invite(shared: &SharedTable, address: Address, file: Option<PathBuf>) -> Result<Attendant, Stop> {
    let (wake, woken) = mpsc::sync_channel(1);
    let mut table = shared.lock();
    let host = Host::invite(&table.session, address, file, move || _ = wake.try_send(()))?;
    let mut lines = host.link_lines().to_vec();
    if host.is_loopback() {
        lines.push("Only this computer can open them. For phones, use --serve 0.0.0.0.".into());
    } else if io::stderr().is_terminal() {
        let paint =
            |line: String| if output::has_colour(&io::stderr()) { output::paint(&line, "30;107") } else { line };
        lines.extend(QrCode::of(&host.links()[0]).iter().flat_map(QrCode::lines).map(paint));
    }
    writeln!(io::stderr(), "{}", lines.join("\n")).ok();
    table.host = Some(host);
    let own = shared.clone();
    let attend = move || woken.iter().for_each(|()| own.lock().attend());
    let thread = thread::Builder::new().name("attendant".into()).spawn(attend).map_err(Stop::failed)?;
    Ok(Attendant(shared.clone(), Some(thread)))
}
