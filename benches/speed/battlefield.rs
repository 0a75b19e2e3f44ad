//! A path and a line of sight on a large map full of walls, against the same on open ground.

use std::time::Instant;

use skirmish::Session;

use super::{Outcome, median};

const WALLS: i32 = 2000;
const CREATURES: i32 = 50;
const TURNS: usize = 60;

pub fn run() -> Outcome {
    let (mut open, mut walled) = (board(0)?, board(WALLS)?);
    for (what, lines) in [
        ("a path of 60 squares", ["walk Scout 300 300 --force", "walk Scout 0 0 --force"]),
        ("sight and cover", ["measure Scout C49x", "measure C1x C30x"]),
        ("a step, with the party's sight", ["move Scout 5 0", "move Scout 0 0"]),
    ] {
        for session in [&mut open, &mut walled] {
            session.run(&format!("set rules.fog {}", what.ends_with("sight")))?;
        }
        let (mut bare, mut dense) = (Vec::new(), Vec::new());
        for line in lines.iter().cycle().take(TURNS) {
            bare.push(millis(&mut open, line)?);
            dense.push(millis(&mut walled, line)?);
        }
        let (bare, dense) = (median(bare), median(dense));
        println!("  {what:32} open {bare:.2} ms   {WALLS} walls {dense:.2} ms   {:.1}×", dense / bare);
    }
    Ok(())
}

fn millis(session: &mut Session, line: &str) -> Result<f64, Box<dyn std::error::Error>> {
    let start = Instant::now();
    session.run(line)?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

/// 100 by 100 squares, with walls of one square's length strewn along the grid's lines.
fn board(walls: i32) -> Result<Session, Box<dyn std::error::Error>> {
    let mut session = Session::seeded(1);
    session.run("set rules.distance grid")?;
    for n in 0..walls {
        let place = n * 7919 % 10_000;
        let (x, y) = (f64::from(place % 100) * 5.0 + 2.5, f64::from(place / 100) * 5.0 + 2.5);
        let (across, up) = if n % 2 == 0 { (5.0, 0.0) } else { (0.0, 5.0) };
        session.run(&format!("wall w{n} {x} {y} {} {}", x + across, y + up))?;
    }
    session.run("new Scout kind=player max_hp=9")?;
    for n in 1..CREATURES {
        session.run(&format!("new C{n}x max_hp=9 x={} y={}", n * 37 % 100 * 5, n * 10))?;
    }
    Ok(session)
}
