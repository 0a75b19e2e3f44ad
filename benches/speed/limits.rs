//! What a refusal costs past each limit, from the start of the program to its end.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
};

use crate::{
    Outcome,
    process::{Bench, attempt},
};

/// A file of `middle` repeated between two ends. It is never in memory here, where it would count for the child too.
fn write(bench: &Bench, name: &str, [start, middle, end]: [&str; 3], times: usize) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(bench.path(name))?);
    file.write_all(start.as_bytes())?;
    (0..times).try_for_each(|_| file.write_all(middle.as_bytes()))?;
    file.write_all(end.as_bytes()).and_then(|()| file.flush())
}

fn write_files(bench: &Bench) -> io::Result<()> {
    write(bench, "crowd.ron", ["(creatures: [", "(name: \"Orc\", max_hp: 15),\n", "])"], 100_001)?;
    write(bench, "horde.ron", ["(creatures: [", "(name: \"Orc\", max_hp: 15),\n", "])"], 5_000_000)?;
    write(bench, "deep.ron", ["(creatures: ", "[", ")"], 10_000_000)?;
    write(bench, "deep.json", ["", "[", ""], 10_000_000)?;
    write(bench, "name.ron", ["(creatures: [(name: \"", "nnnnnnnnnn", "\")])"], 1_000_000)?;
    write(bench, "line.txt", ["roll ", "1111111111", "\n"], 10_000_000)?;
    write(bench, "line.scene", ["== a\nroll ", "1111111111", "\n"], 10_000_000)?;
    File::create(bench.path("huge.ron"))?.set_len((256 << 20) + 1)?;
    fs::write(bench.path("pair.ron"), r#"(creatures: [(name: "Ann", max_hp: 9), (from: "wolf")])"#)?;
    (0..20).try_for_each(|depth| {
        fs::write(bench.path(&format!("chain{depth}.ron")), format!("(include: [\"chain{}.ron\"])", depth + 1))
    })
}

pub fn run() -> Outcome {
    let bench = Bench::new()?;
    write_files(&bench)?;
    let tags: String = (0..=1000).map(|number| format!("tag Ann mark{number}\n")).collect();
    let cases = [
        ("creatures, by count", "run", "start\nadd wolf --count 1000000000"),
        ("creatures, 100,001 in a file", "run crowd.ron", ""),
        ("creatures, 5,000,000 in a file", "run horde.ron", ""),
        ("an amount", "run pair.ron", "damage Ann 1000000001"),
        ("decimals", "run pair.ron", "set Ann.dodge 0.1234567"),
        ("dice", "roll 1000000000d6", ""),
        ("sides", "roll d1000001", ""),
        ("nesting in RON", "check deep.ron", ""),
        ("nesting in JSON", "import deep.json", ""),
        ("includes", "check chain0.ron", ""),
        ("a name of 10 MB", "check name.ron", ""),
        ("a line of 100 MB", "run", "<line.txt"),
        ("the same in a scene", "check line.scene", ""),
        ("a file", "check huge.ron", ""),
        ("effects, the first 1,000 included", "run pair.ron", &tags),
        ("a wait", "run pair.ron", "set encounter.clock realtime\nwait 25h"),
        ("fights", "sim pair.ron --fights 1000000001", ""),
        ("variants", "sim pair.ron --vary Ann.ac=1..1000000:1 --vary Ann.str=1..1000000:1", ""),
    ];
    for (limit, call, input) in cases {
        fs::write(bench.path("input.txt"), input)?;
        let (mut words, input) = (call.split(' '), bench.path(input.strip_prefix('<').unwrap_or("input.txt")));
        let mut command = bench.skirmish(words.next().unwrap_or_default());
        command.args(words).stdin(File::open(input)?).stderr(File::create(bench.path("errors.txt"))?);
        let (cost, went_well) = attempt(&mut command)?;
        let said = fs::read_to_string(bench.path("errors.txt"))?;
        if went_well || !said.contains("limit") {
            return Err(format!("{limit}: no limit was named: {said:.300}").into());
        }
        println!("  {limit:<34} {:.3} s   {:.0} MiB", cost.wall, cost.mebibytes);
    }
    Ok(())
}
