//! What a console does around each command: it keeps up with the library, and shows that a long command is alive.

use std::time::{Duration, Instant, SystemTime};

use indicatif::ProgressBar;

use super::output::complain;
use crate::{
    session::{Refusal, Reply, Session},
    store::Store,
};

/// A command that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Attendant {
    /// With the library's stamp when it was last read.
    store: Option<(Store, Option<(SystemTime, u64)>)>,
}

impl Attendant {
    pub fn new() -> Self {
        Self { store: Store::locate().ok().map(|store| (store.clone(), store.library_stamp())) }
    }

    pub fn run(&mut self, session: &mut Session, line: &str) -> Result<Reply, Refusal> {
        if let Some((store, read_at)) = &mut self.store
            && std::mem::replace(read_at, store.library_stamp()) != *read_at
        {
            store.user_library().map_or_else(complain, |library| session.set_user_library(library));
        }
        let (start, mut spinner) = (Instant::now(), None);
        // Only a terminal gets the spinner, and it is cleared when it is dropped.
        let show = move |reached: String| {
            if start.elapsed() >= PATIENCE {
                let spinner: &mut ProgressBar = spinner.get_or_insert_with(ProgressBar::new_spinner);
                spinner.set_message(format!("Playing: {reached}"));
                spinner.tick();
            }
        };
        session.with_progress(show, |session| session.run(line))
    }
}
