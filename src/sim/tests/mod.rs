//! Seeded studies, small enough for a debug build.

mod fights;
mod studies;

use super::{Axis, Design, Findings, Report, Scenario, Study, Watch};
use crate::session::{Refusal, Session};

const REFERENCE: &str = include_str!("../../../benches/reference_fight.txt");

/// Short fights, on the turn clock.
const DUEL: &str = "set rules.map false
    set rules.ties rolloff
    new Ann side=red group=all max_hp=12 ac=12 attack.bonus=4 attack.damage=1d8+2
    new Bo side=blue group=all max_hp=12 ac=12 attack.bonus=4 attack.damage=1d8+2";

fn run(mut session: Session, commands: &str) -> Session {
    for line in commands.lines() {
        session.run(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}"));
    }
    session
}

fn board(commands: &str) -> Session {
    run(Session::seeded(1), commands)
}

fn study(session: &Session, fights: u64, axes: &[&str]) -> Result<Study, Refusal> {
    let axes = axes.iter().map(|text| Axis::parse(session, text)).collect::<Result<_, _>>()?;
    Study::new(Scenario::of(session), Design { axes, ..Design::new(7, fights) })
}

fn findings(study: &Study, threads: usize) -> Findings {
    study.run(threads, Watch::nobody(), |_| {}).unwrap()
}

fn report(session: &Session, fights: u64, axes: &[&str]) -> Report {
    Report::of(&findings(&study(session, fights, axes).unwrap(), 2))
}
