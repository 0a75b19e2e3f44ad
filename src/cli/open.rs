//! Opening a fight for a subcommand.

use std::path::Path;

use super::output::complain;
use crate::{
    session::{Refusal, Session},
    store::Store,
};

/// A session for a subcommand, on `file` or an empty board. A `seed` replaces even a save's own dice.
pub fn open_session(store: Option<&Store>, file: Option<&Path>, seed: Option<u64>) -> Result<Session, Refusal> {
    let mut session = seed.map_or_else(Session::new, Session::seeded);
    store.inspect(|store| store.equip(&mut session));
    if let Some(Err(refusal)) = store.map(Store::user_library) {
        complain(refusal);
    }
    if let Some(file) = file {
        session.open_file(file)?;
        seed.inspect(|seed| session.reseed(*seed));
    }
    Ok(session)
}
