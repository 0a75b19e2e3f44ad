//! Telling how far a long request has come.

use super::Session;
use crate::rules::{
    arena::{Clock, TurnOrder},
    creature::read,
    drive::Onlooker,
};

impl Session {
    /// While `work` runs, `tell` is told now and then what time or round the fight has reached.
    pub(crate) fn with_progress<T>(
        &mut self,
        mut tell: impl FnMut(String) + Send + Sync + 'static,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let arena = self.arena();
        let onlooker = Onlooker(Some(Box::new(move |world| {
            let clock = read::<Clock>(world, arena);
            let round = || format!("round {}", read::<TurnOrder>(world, arena).round);
            tell(if clock.is_realtime() { clock.time.to_string() } else { round() });
        })));
        *self.context.world.get_resource_or_init::<Onlooker>() = onlooker;
        let result = work(self);
        self.context.world.get_resource_or_init::<Onlooker>().0 = None;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_auto_tells_how_far_it_has_come() {
        let mut session = Session::seeded(1);
        for name in ["Ann kind=player", "Bob"] {
            session.run(&format!("new {name} max_hp=1000000 weapon=dagger")).unwrap();
        }
        let (sender, told) = std::sync::mpsc::channel();
        session.with_progress(move |reached| sender.send(reached).unwrap(), |session| session.run("auto 1h")).unwrap();
        let rounds: Vec<u32> =
            told.iter().map(|reached| reached.strip_prefix("round ").unwrap().parse().unwrap()).collect();
        assert!(rounds.len() > 1 && rounds.is_sorted(), "{rounds:?}");
    }
}
