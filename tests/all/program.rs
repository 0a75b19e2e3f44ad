//! The program's calls, as a script sees them.

use std::io::{BufRead, BufReader, Write};

use crate::sandbox::{Sandbox, encodings};

const FIGHT: &str = "# a comment\n\nnew Zoë max_hp=20\ndamage zoë 5\nget Zoë.hp\n";

#[test]
fn run_goes_on_after_a_refusal_and_exits_with_1() {
    let ran = Sandbox::new().run(&["run"], "new Ann max_hp=20\ndamage Zed 5\ndamage Ann 5\nget Ann.hp");
    assert_eq!((ran.status, ran.out.lines().last()), (1, Some("15")));
    assert!(ran.err.starts_with("line 2: ") && ran.err.contains("Zed") && !ran.out.contains("Zed"), "{ran:?}");
}

#[test]
fn piped_input_reads_alike_in_every_encoding() {
    let sandbox = Sandbox::new();
    let clean = sandbox.run(&["run"], FIGHT);
    assert_eq!((clean.status, clean.out.lines().last(), clean.err.as_str()), (0, Some("15"), ""));
    for input in encodings(FIGHT) {
        assert_eq!(sandbox.run(&["run"], &input), clean, "{input:?}");
    }
}

#[test]
fn scenes_and_encounters_read_alike_in_every_encoding() {
    let sandbox = Sandbox::new();
    let encounters = encodings("// Zoë\n(\ncreatures: [(name: \"Zoë\", max_hp: 20)],\n)\n");
    for (encounter, scene) in encounters.iter().zip(encodings("== é\ninclude a.ron\ndamage Zoë 5\n> Zoë takes 5\n"))
    {
        sandbox.write("a.ron", encounter);
        sandbox.write("a.scene", &scene);
        assert_eq!(sandbox.run(&["test", "a.scene"], "").out, "1 passed, 0 failed\n", "{scene:?}");
    }
}

#[test]
fn a_line_past_the_limit_is_refused_and_the_next_one_runs() {
    let padded = |length: usize| format!("roll{}7\n", " ".repeat(length - 5));
    let ran = Sandbox::new().run(&["run"], padded(65_536) + &padded(65_537) + &padded(3_000_000) + "roll 8\n");
    assert_eq!((ran.status, ran.err.matches("64 KiB").count()), (1, 2));
    assert!(ran.out.contains('7') && ran.out.contains('8'), "{ran:?}");
}

#[test]
fn the_rest_of_a_line_past_the_limit_is_passed_over_in_every_encoding() {
    let sandbox = Sandbox::new();
    for input in encodings(&format!("roll {}\nroll 8\n", "1".repeat(300_001))) {
        let ran = sandbox.run(&["run"], input);
        assert!(ran.err.lines().count() == 1 && ran.err.contains("64 KiB") && ran.out.contains('8'), "{ran:?}");
    }
}

#[test]
fn a_seed_repeats_a_fight_and_a_save_keeps_its_stream() {
    let sandbox = Sandbox::new();
    let rolls = "roll 5d1000\n";
    let twice = sandbox.run(&["run", "--seed", "7"], rolls.repeat(2)).out;
    let first = sandbox.run(&["run", "--seed", "7", "--save", "a.ron"], rolls).out;
    assert_eq!(first + &sandbox.run(&["run", "a.ron"], rolls).out, twice);
    sandbox.write("b.ron", "(creatures: [(name: \"Ann\")])");
    assert_ne!(sandbox.run(&["run", "b.ron"], rolls), sandbox.run(&["run", "b.ron"], rolls));
    assert_eq!(
        sandbox.run(&["run", "b.ron", "--seed", "3"], rolls),
        sandbox.run(&["run", "b.ron", "--seed", "3"], rolls)
    );
}

#[test]
fn undo_survives_a_restart() {
    let sandbox = Sandbox::new();
    sandbox.run(&["run", "--save", "a.ron"], FIGHT);
    assert!(sandbox.run(&["run", "a.ron"], "undo\nget Zoë.hp\n").out.ends_with("\n20\n"));
}

#[test]
fn escape_codes_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ron", "(creatures: [(name: \"Ann\\u{1b}[2J\")])");
    sandbox.write("a.scene", "== \x1b[2J\nbad\x1b[2J\n");
    let input =
        "new A\x1b[31mB\nnew Bob notes=\u{9b}2J\x07\nget Bob.notes\ndamage \x1b]0;x\x07 1\n\x1b[2J\nload \x1b[2J\n";
    for arguments in
        [&["run"][..], &["run", "a.ron"], &["check", "a.ron", "\x1b[2J"], &["test", "."], &["roll", "\x1b[2J"]]
    {
        let ran = sandbox.run(arguments, if arguments[0] == "run" { input } else { "" });
        assert!(!(ran.out + &ran.err).contains(|c: char| c.is_control() && c != '\n'), "{arguments:?}");
    }
}

#[test]
fn test_counts_scenes_and_writes_junit() {
    let sandbox = Sandbox::new();
    sandbox.write("scenes/deep/a.scene", "== Fish & <chips>\nnew Ann max_hp=4\nexpect Ann.hp 5\n== Fine\nstatus\n");
    sandbox.write("scenes/notes.txt", "no scene");
    let ran = sandbox.run(&["test", "scenes", "--junit", "report.xml"], "");
    assert_eq!((ran.status, ran.out.lines().last()), (1, Some("1 passed, 1 failed")));
    assert!(ran.out.contains("a.scene:3"), "{ran:?}");
    let xml = sandbox.read("report.xml");
    assert!(xml.contains(r#"<testsuites tests="2" failures="1">"#), "{xml}");
    assert!(xml.contains(r#"name="Fish &amp; &lt;chips&gt;""#) && !xml.contains("<chips>"), "{xml}");
}

#[test]
fn finding_no_scene_is_a_failure() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["test", "."], "").status, 1);
    sandbox.write("a.scene", "== a\nstatus\n");
    assert_eq!(sandbox.run(&["test", "."], "").status, 0);
    assert_eq!(sandbox.run(&["test", ".", "missing.scene"], "").status, 1);
}

#[test]
fn roll_prints_one_total_a_line() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["roll", "1d6 + 10", "--times", "600", "--seed", "1"], "");
    let totals: Vec<u32> = ran.out.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!((totals.len(), totals.iter().min(), totals.iter().max()), (600, Some(&11), Some(&16)));
    assert_eq!(sandbox.run(&["roll", "1d6", "+", "10", "--times", "600", "--seed", "1"], ""), ran);
    assert!(sandbox.run(&["roll", "3d1+4"], "").out.contains("= 7"));
    assert_eq!(sandbox.run(&["roll", "2d"], "").status, 1);
}

#[test]
fn check_gives_file_line_column_and_cause_for_each_file() {
    let sandbox = Sandbox::new();
    sandbox.write("good.ron", "(creatures: [(name: \"Ann\")])");
    sandbox.write("bad.ron", "(\n  creatures: [(name: \"Ann\", max_hpp: 3)],\n)");
    let ran = sandbox.run(&["check", "bad.ron", "good.ron", "gone.ron"], "");
    assert_eq!((ran.status, ran.out.as_str()), (1, "good.ron: ok\n"));
    assert!(ran.err.contains("bad.ron:2:") && ran.err.contains("'max_hp'") && ran.err.contains("gone.ron"), "{ran:?}");
}

#[test]
fn check_plays_a_scene() {
    let sandbox = Sandbox::new();
    sandbox.write("good.scene", "== a\nstatus\n");
    sandbox.write("bad.scene", "== a\nsttaus\n");
    let ran = sandbox.run(&["check", "bad.scene", "good.scene"], "");
    assert_eq!((ran.status, ran.out.as_str()), (1, "good.scene: ok\n"));
    assert!(ran.err.contains("bad.scene:2"), "{ran:?}");
}

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = Sandbox::new();
    for arguments in [&["--nope"][..], &["run", "--seed", "x"], &["test"], &["roll"], &["check"], &["rnu"], &["a", "b"]]
    {
        let ran = sandbox.run(arguments, "");
        assert_eq!((ran.status, ran.out.as_str()), (2, ""), "{arguments:?}");
    }
}

#[test]
fn version_and_completions() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["--version"], "").out, format!("skirmish {}\n", env!("CARGO_PKG_VERSION")));
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.run(&["completions", shell], "").out.contains("junit"), "{shell}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_program_points_to_run() {
    let ran = Sandbox::new().run(&[], "");
    assert!(ran.status == 1 && ran.err.contains("skirmish run"), "{ran:?}");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    for arguments in [&["roll", "d20", "--times", "1000000000"][..], &["run"]] {
        let mut child = sandbox.command(arguments).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(b"help\n").unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        // The program may have left already.
        input.write_all(b"help\n").ok();
        drop(input);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{arguments:?}");
    }
}
