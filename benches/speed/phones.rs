//! How long a command takes to reach the last of the phones, over loopback.

use std::{
    error::Error,
    io::{BufRead, BufReader, Write},
    process::Stdio,
    time::Instant,
};

use crate::{Outcome, median, process::Bench};

const PHONES: usize = 50;
const CHANGES: usize = 100;

pub fn run() -> Outcome {
    let (one, all) = (delays(1)?, delays(PHONES)?);
    let worst = all.iter().copied().fold(0.0, f64::max);
    let (one, all) = (median(one), median(all));
    println!("  one phone {one:.1} ms   {PHONES} phones {all:.1} ms, at worst {worst:.1} ms   {:.1}×", all / one);
    Ok(())
}

/// In milliseconds, from typing a hit until every phone has read it. Each phone plays a wizard of its own.
fn delays(phones: usize) -> Result<Vec<f64>, Box<dyn Error>> {
    let bench = Bench::new()?;
    let wizard = |n| format!("new W{n}x kind=player class=wizard level=5 max_hp=999 x={}\n", 5 * n);
    let party: String = (0..PHONES).map(wizard).collect();
    bench.play(&format!("{party}start\nadd --all\nrollforinitiative\n"), &["--save", "fight.ron"])?;
    let mut command = bench.skirmish("run");
    command.args(["fight.ron", "--save", "fight.ron", "--serve", "0"]);
    let mut program = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let (mut console, err) = program.stdin.take().zip(program.stderr.take()).ok_or("no pipes")?;
    let link = BufReader::new(err).lines().next().ok_or("no link")??.replace("Players: ", "");
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let mut streams = Vec::new();
    for n in 0..phones {
        let join = format!(r#"{{"serial": 1, "wish": {{"join": {{"character": "W{n}x", "player": ""}}}}}}"#);
        agent.post(format!("{link}requests?phone={n:016}")).content_type("application/json").send(join)?;
        streams
            .push(BufReader::new(agent.get(format!("{link}events?phone={n:016}")).call()?.into_body().into_reader()));
    }
    writeln!(console, "phones allow all")?;
    let mut delays = Vec::new();
    for change in 1..=CHANGES + 1 {
        let (start, awaited) = (Instant::now(), format!("\"{} / 999\"", 999 - change));
        writeln!(console, "damage W0x 1")?;
        for stream in &mut streams {
            stream.lines().map_while(Result::ok).find(|line| line.contains(&awaited)).ok_or("a phone was dropped")?;
        }
        // The first also waits for the phones to be seated.
        delays.extend((change > 1).then(|| start.elapsed().as_secs_f64() * 1e3));
    }
    drop(console);
    program.wait()?;
    Ok(delays)
}
