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

    let bench = Bench::reference()?;
    // No fire is dealt, so the effect never comes into play.
    let oiled = format!("{REFERENCE}effect @heroes oiled\neffect @raiders oiled\n");
    bench.play(&oiled, &["--save", "oiled.ron"])?;
    let floor = bench.build_floor()?;
    bench.play(include_str!("../warband.txt"), &["--save", "warband.ron"])?;
    bench.play(include_str!("../dragon.txt"), &["--save", "dragon.ron"])?;
    let fights = [("fight.ron", 30_000), ("oiled.ron", 30_000), ("warband.ron", 1500), ("dragon.ron", 1000)];
    let (mut floors, mut costs) = (Vec::new(), [const { Vec::new() }; 4]);
    for _ in 0..TURNS {
        floors.push(measure(Command::new(&floor).arg(FIGHTS.to_string()))?.cpu);
        for ((file, count), costs) in fights.iter().zip(&mut costs) {
            costs.push(bench.sim(file, *count, 1, &[])?.cpu * (FIGHTS as f64 / *count as f64));
        }
    }
    let (floor, [ours, oiled, warband, dragon]) = (median(floors), costs.map(median));
    println!("  CPU a fight: floor {floor:.2} µs");
    for (name, cost) in [("reference fight", ours), ("warband", warband), ("dragon", dragon)] {
        println!("  {name}: {cost:.0} µs   {:.0}× the floor", cost / floor);
    }
    println!("  with `oiled` on everyone: {oiled:.0} µs   {:.2}× the reference fight", oiled / ours);
    // A forecast's first stage is eight fights. The program's start and the reading of the save come on top here.
    for file in ["warband.ron", "dragon.ron"] {
        let walls = (0..9).map(|_| Ok(bench.sim(file, 8, 1, &[])?.wall)).collect::<Result<_, Box<dyn Error>>>()?;
        println!("  {file}: the first figures after {:.0} ms", 1000.0 * median(walls));
    }
    Ok(())
}

/// Duels that last the whole minute: one of plain swords, and one whose priority lists are gone through on every tick.
pub fn duel() -> Outcome {
    let bench = Bench::new()?;
    bench.play(&armies(2, 60_000), &["--save", "swords.ron"])?;
    std::fs::write(bench.path("sample.ron"), include_str!("../../assets/samples/parry_duel.ron"))?;
    bench.play(
        "include sample.ron\nset @blue.max_hp 60000\nset @red.max_hp 60000\nheal @blue 60000\nheal @red 60000\n",
        &["--save", "parries.ron"],
    )?;
    for (file, fights) in [("swords.ron", 3000), ("parries.ron", 400)] {
        let costs = (0..3).map(|_| Ok(bench.sim(file, fights, 1, &["--max-rounds", "10"])?.cpu));
        let cost = median(costs.collect::<Result<_, Box<dyn Error>>>()?) / fights as f64;
        println!("  {file}: {:.2} ms for 60 s   {:.0}× real time", 1000.0 * cost, 60.0 / cost);
    }
    Ok(())
}

pub fn arrivals() -> Outcome {
    let bench = Bench::new()?;
    let add = |count: usize| bench.play(&format!("start\n{}", "add goblin --new\n".repeat(count)), &[]);
    let import = |count: usize| {
        let rows: String = (0..count).map(|hp| format!("Twin,{},12\n", hp + 1)).collect();
        let own = Bench::new()?;
        std::fs::write(own.path("twins.csv"), format!("Name,HP,AC\n{rows}"))?;
        measure(own.skirmish("import").arg("twins.csv").stderr(std::process::Stdio::null()))
    };
    println!("  10,000 of `add goblin --new` against 1,000: {:.1}×", add(10_000)?.cpu / add(1000)?.cpu);
    println!("  importing 3,000 namesakes against 300: {:.1}×", import(3000)?.cpu / import(300)?.cpu);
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
    bench.play(&armies(10_000, 600), &["--save", "melee.ron"])?;
    let simulated =
        |rounds: &str| Ok::<_, Box<dyn Error>>(bench.sim("melee.ron", 1, 1, &["--max-rounds", rounds])?.cpu);
    // The first round bears the loading of the file.
    let bare = simulated("11")? - simulated("1")?;
    println!(
        "  10,000 fighters: {:.1}× real time with a printed log, {:.1}× in a simulation",
        SECONDS / large,
        SECONDS / bare
    );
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
