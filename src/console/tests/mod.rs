mod completion;
mod grammar;
pub mod lines;
mod properties;
mod reactions;
mod secrets;

use crate::session::Session;

/// A session in which every one of these lines was accepted.
pub fn played(lines: &str) -> Session {
    let mut session = Session::seeded(1);
    for line in lines.lines() {
        session.run(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}"));
    }
    session
}

/// What a line prints, be it a reply or a refusal.
fn output(session: &mut Session, line: &str) -> Result<String, String> {
    session.run(line).map(|reply| reply.to_string()).map_err(|refusal| refusal.to_string())
}

/// The board that the examples in the table of commands speak of.
const EXAMPLE_BOARD: &str = "new Ann kind=player max_hp=30 weapon=longsword
    new Bob kind=player max_hp=30
    new Goblin Chief max_hp=22
    start
    add wolf --count 2 group=pack
    damage Goblin Chief 1";
