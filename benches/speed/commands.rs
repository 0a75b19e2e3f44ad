//! What one console command costs, from its text to its reply, on a small board and a large one.

use std::time::Instant;

use skirmish::{Refusal, Session};

use crate::{Outcome, median};

const SAMPLES: usize = 500;

fn fight_of(creatures: usize) -> Result<Session, Refusal> {
    let mut session = Session::seeded(1);
    session.run("start")?;
    session.run(&format!("add wolf --count {creatures} max_hp=1000000 resist.fire=resistant"))?;
    session.run("rollforinitiative")?;
    Ok(session)
}

/// Microseconds. The command is undone afterwards, so that the board keeps its size.
fn time(session: &mut Session, command: &str) -> Result<f64, Refusal> {
    let start = Instant::now();
    session.run(command)?;
    let elapsed = start.elapsed();
    session.run("undo")?;
    Ok(elapsed.as_secs_f64() * 1e6)
}

pub fn run() -> Outcome {
    let (mut small, mut large) = (fight_of(20)?, fight_of(10_000)?);
    for command in
        ["damage wolf 7 --roll 2d6+3 --type fire", "new Wolf max_hp=11", "heal wolf 7 5", "set wolf7.ac 15", "nextturn"]
    {
        let (mut few, mut many) = (Vec::new(), Vec::new());
        for _ in 0..SAMPLES {
            few.push(time(&mut small, command)?);
            many.push(time(&mut large, command)?);
        }
        let (few, many) = (median(few), median(many));
        println!("  {command:<40} 20 creatures {few:>6.1} µs   10,000 creatures {many:>7.1} µs   {:.2}×", many / few);
    }
    Ok(())
}
