//! The fight that a simulation starts from.

use crate::{
    data::lookup::Libraries,
    session::{
        Session, Setup,
        history::Snapshot,
        replay::{play_out, stage},
    },
};

/// A fight as it stood, with the plugins and libraries that it was played with.
#[derive(Clone)]
pub struct Scenario {
    setup: Setup,
    libraries: Libraries,
    snapshot: Snapshot,
}

impl Scenario {
    pub fn of(session: &Session) -> Self {
        let libraries = session.world().resource::<Libraries>().clone();
        Self {
            setup: session.setup().clone(),
            libraries,
            snapshot: session.undo().snapshot(session.world()).into_owned(),
        }
    }

    /// A copy of the fight, with no log and no undo steps.
    pub fn session(&self) -> Session {
        Session::resume(self.setup.clone(), self.libraries.clone(), &self.snapshot)
    }

    /// A copy that is ready for the autopilot.
    pub(super) fn staged(&self) -> Session {
        let mut session = self.session();
        session.rig(stage);
        session
    }

    /// Plays fight `number` with a log.
    pub fn replay(&self, seed: u64, number: u64, max_rounds: u32) -> Session {
        let mut session = self.staged();
        session.rig(|world, arena| play_out(world, arena, seed, number, max_rounds));
        session
    }
}
