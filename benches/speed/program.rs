//! Measures of the whole program, each run as a process of its own.

use std::{
    error::Error,
    fmt::Write,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    Outcome, median,
    process::{Bench, Cost, measure},
};

const REFERENCE: &str = include_str!("../reference_fight.txt");
const TURNS: usize = 5;

impl Bench {
    fn reference() -> Result<Self, Box<dyn Error>> {
        let bench = Self::new()?;
        bench.play(REFERENCE, &["--save", "fight.ron"])?;
        Ok(bench)
    }

    fn sim(&self, file: &str, fights: u64, threads: u32, more: &[&str]) -> Result<Cost, Box<dyn Error>> {
        let (fights, threads) = (fights.to_string(), threads.to_string());
        measure(
            self.skirmish("sim")
                .args([file, "--seed", "1", "--json", "--fights", &fights, "--threads", &threads])
                .args(more),
        )
    }

    fn build_floor(&self) -> Result<PathBuf, Box<dyn Error>> {
        let (source, floor) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/baseline/floor.rs"), self.path("floor.exe"));
        measure(Command::new("rustc").arg("-O").arg(source).arg("-o").arg(&floor))?;
        Ok(floor)
    }
}

pub fn against_the_floor() -> Outcome {
    const FIGHTS: u64 = 1_000_000;
    /// The engine plays a tenth as many, so that the turns stay close together.
    const SHARE: u64 = 10;
    let bench = Bench::reference()?;
    // No fire is dealt, so the effect never comes into play.
    let oiled = format!("{REFERENCE}effect @heroes oiled\neffect @raiders oiled\n");
    bench.play(&oiled, &["--save", "oiled.ron"])?;
    let floor = bench.build_floor()?;
    let (mut floors, mut ours, mut oiled) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..TURNS {
        floors.push(measure(Command::new(&floor).arg(FIGHTS.to_string()))?.cpu);
        ours.push(bench.sim("fight.ron", FIGHTS / SHARE, 1, &[])?.cpu * SHARE as f64);
        oiled.push(bench.sim("oiled.ron", FIGHTS / SHARE, 1, &[])?.cpu * SHARE as f64);
    }
    let (floor, ours, oiled) = (median(floors), median(ours), median(oiled));
    println!("  CPU a fight: floor {floor:.2} µs   skirmish {ours:.2} µs   {:.1}×", ours / floor);
    println!("  with `oiled` on everyone: {oiled:.2} µs   {:.2}× the plain fight", oiled / ours);
    Ok(())
}

pub fn threads() -> Outcome {
    let bench = Bench::reference()?;
    let (mut one, mut two) = (Vec::new(), Vec::new());
    for _ in 0..TURNS {
        one.push(bench.sim("fight.ron", 500_000, 1, &[])?.wall);
        two.push(bench.sim("fight.ron", 500_000, 2, &[])?.wall);
    }
    let (one, two) = (median(one), median(two));
    println!("  500,000 fights: one thread {one:.2} s   two {two:.2} s   {:.2}×", one / two);
    Ok(())
}

pub fn memory() -> Outcome {
    let bench = Bench::reference()?;
    let (few, many) =
        (bench.sim("fight.ron", 100_000, 2, &[])?.mebibytes, bench.sim("fight.ron", 10_000_000, 2, &[])?.mebibytes);
    println!("  peak: 100,000 fights {few:.1} MiB   10,000,000 fights {many:.1} MiB   {:.2}×", many / few);
    Ok(())
}

/// Two armies ten ranks deep, with swords, stamina and shields, that are tough enough to last the minute.
fn armies(fighters: usize, max_hp: u32) -> String {
    let mut script = String::from("set encounter.clock realtime\n");
    for index in 0..fighters {
        let (side, sign, facing) = [("blue", -1, 0), ("red", 1, 180)][index % 2];
        let (x, y) = (sign * (15 + 5 * (index / 2 % 10) as i64), 5 * (index / 20));
        let gear = "items.sword=1 max_stamina=50 stamina_regen=10 block.chance=0.3 block.reduction=0.5 block.angle=120";
        writeln!(script, "new {side} side={side} x={x} y={y} facing={facing} max_hp={max_hp} {gear}").ok();
    }
    script
}

pub fn melee() -> Outcome {
    const SECONDS: f64 = 60.0;
    let bench = Bench::new()?;
    let cost_of = |fighters: usize| -> Result<f64, Box<dyn Error>> {
        let board = armies(fighters, 600);
        let mut costs = Vec::new();
        for _ in 0..3 {
            let whole = bench.play(&format!("{board}auto {SECONDS}s\nexpect encounter.time {SECONDS}s\n"), &[])?;
            costs.push(whole.cpu - bench.play(&board, &[])?.cpu);
        }
        Ok(median(costs))
    };
    let (small, large) = (cost_of(1000)?, cost_of(10_000)?);
    println!(
        "  CPU for {SECONDS} s with a log: 1,000 fighters {small:.2} s   10,000 fighters {large:.2} s   {:.1}×",
        large / small
    );
    println!("  10,000 fighters run at {:.1}× real time", SECONDS / large);
    Ok(())
}

pub fn evening() -> Outcome {
    let bench = Bench::new()?;
    let evening_of = |commands: usize| {
        let round = ["damage wolf 3 --roll 1d8", "heal wolf 3 8", "nextturn", "temphp wolf 5 3", "damage wolf 5 3"];
        let lines: Vec<_> = round.into_iter().cycle().take(commands).collect();
        format!("start\nadd wolf --count 20 max_hp=100\nrollforinitiative\n{}\n", lines.join("\n"))
    };
    for (label, arguments) in [("in memory", &[][..]), ("saved after each", &["--save", "evening.ron"][..])] {
        let (short, long) = (bench.play(&evening_of(5000), arguments)?, bench.play(&evening_of(50_000), arguments)?);
        println!(
            "  {label}: 5,000 commands {:.2} s, {:.0} MiB   50,000 commands {:.2} s, {:.0} MiB   {:.1}× the CPU time",
            short.cpu,
            short.mebibytes,
            long.cpu,
            long.mebibytes,
            long.cpu / short.cpu,
        );
    }
    let minutes = |count: usize| format!("{}{}", armies(20, 1_000_000), "auto 1s\n".repeat(60 * count));
    let (short, long) = (bench.play(&minutes(30), &[])?, bench.play(&minutes(120), &[])?);
    println!("  real time, 20 fighters: half an hour {:.0} MiB   two hours {:.0} MiB", short.mebibytes, long.mebibytes);
    Ok(())
}
