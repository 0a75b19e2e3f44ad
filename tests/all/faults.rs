//! Nothing is lost when the program is killed or the disk says no.

use std::{
    io::{BufRead, BufReader, Write},
    thread,
    time::Duration,
};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use skirmish::Session;

use crate::sandbox::Sandbox;

const FULL_HP: usize = 100_000;

fn saved_hp(sandbox: &Sandbox, file: &str) -> usize {
    let mut session = Session::seeded(0);
    session.run(&format!("load \"{}\"", sandbox.path(file).display())).unwrap();
    session.run("get Ann.hp").unwrap().to_string().trim().parse().unwrap()
}

#[test]
fn after_a_kill_at_any_moment_the_save_holds_every_answered_command() {
    let sandbox = Sandbox::new();
    sandbox.write("start.ron", format!("(creatures: [(name: \"Ann\", max_hp: {FULL_HP})])"));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..200 {
        let mut child = sandbox.command(&["run", "start.ron", "--save", "fight.ron"]).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all("damage Ann 1\n".repeat(200).as_bytes()).unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut answers = lines.filter(|line| line.contains("takes 1"));
        let awaited = answers.by_ref().take(random.random_range(1..4)).count();
        thread::sleep(Duration::from_micros(random.random_range(0..8000)));
        child.kill().unwrap();
        child.wait().unwrap();
        let answered = awaited + answers.count();
        let held = FULL_HP - saved_hp(&sandbox, "fight.ron");
        assert!(answered > 0 && (answered..=answered + 1).contains(&held), "{answered} answered, {held} saved");
    }
}

#[test]
fn a_save_that_cannot_be_written_is_reported_and_the_fight_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.write("a-file", "");
    sandbox.write("a-folder/inside", "");
    for out in ["missing/fight.ron", "a-file/fight.ron", "a-folder"] {
        let input = format!("new Ann max_hp=20\ndamage Ann 5\nsave {out}\nsave rescued.ron\n");
        let ran = sandbox.run(&["run", "--save", out], input);
        assert!(ran.status == 1 && ran.err.contains("Not saved") && ran.err.contains(out), "{ran:?}");
        assert_eq!(saved_hp(&sandbox, "rescued.ron"), 15);
    }
}

/// A limit on the size of files fails a write halfway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_save_whole() {
    use crate::sandbox::{PROGRAM, finish};

    let sandbox = Sandbox::new();
    sandbox.run(&["run", "--save", "fight.ron"], format!("new Ann max_hp=20 notes={}\n", "x".repeat(4000)));
    let before = sandbox.read("fight.ron");
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" run fight.ron --save fight.ron";
    let ran = finish(sandbox.command_of("sh", &["-c", script, PROGRAM]), "damage Ann 5\nget Ann.hp\n");
    assert_eq!((ran.status, ran.out.lines().last()), (1, Some("15")));
    assert!(ran.err.contains("Not saved") && ran.err.contains("fight.ron"), "{ran:?}");
    assert_eq!(sandbox.read("fight.ron"), before);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1, "a partial file was left behind");
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_folder_leaves_the_old_save_whole() {
    use std::{fs, os::unix::fs::PermissionsExt};

    use crate::sandbox::{PROGRAM, finish};

    let sandbox = Sandbox::new();
    sandbox.write("kept/fight.ron", "(creatures: [(name: \"Ann\", max_hp: 20)])");
    let before = sandbox.read("kept/fight.ron");
    let set_mode = |mode| fs::set_permissions(sandbox.path("kept"), fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o555);
    // Root writes anywhere, until it gives that up.
    let is_root = fs::write(sandbox.path("kept/probe"), "").is_ok();
    let call = [
        "--bounding-set=-dac_override",
        "--inh-caps=-dac_override",
        PROGRAM,
        "run",
        "kept/fight.ron",
        "--save",
        "kept/fight.ron",
    ];
    let command = if is_root { sandbox.command_of("setpriv", &call) } else { sandbox.command(&call[3..]) };
    let ran = finish(command, "damage Ann 5\nsave rescued.ron\n");
    set_mode(0o755);
    assert!(ran.status == 1 && ran.err.contains("Not saved") && ran.err.contains("Permission denied"), "{ran:?}");
    assert_eq!((sandbox.read("kept/fight.ron"), saved_hp(&sandbox, "rescued.ron")), (before, 15));
}

#[test]
fn a_second_copy_does_not_save_over_the_first_ones_fight() {
    let sandbox = Sandbox::new();
    let mut first = sandbox.command(&["run", "--save", "fight.ron"]).spawn().unwrap();
    first.stdin.as_mut().unwrap().write_all(b"new Ann max_hp=20\n").unwrap();
    BufReader::new(first.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();

    let second = sandbox.run(&["run", "--save", "./fight.ron"], "new Ann max_hp=7\n");
    assert!(second.status == 1 && second.err.contains("Another copy"), "{second:?}");
    assert_eq!(saved_hp(&sandbox, "fight.ron"), 20);

    assert!(first.wait_with_output().unwrap().status.success());
    assert_eq!(sandbox.run(&["run", "--save", "fight.ron"], "new Ann max_hp=7\n").status, 0);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1, "the lock was left behind");
}

#[test]
fn a_damaged_or_newer_save_is_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.run(&["run", "--save", "fight.ron"], "new Ann max_hp=20\n");
    let whole = sandbox.read("fight.ron");
    for broken in [whole[..whole.len() / 2].to_owned(), whole.replacen("skirmish_save: 2", "skirmish_save: 999", 1)] {
        sandbox.write("fight.ron", &broken);
        let ran = sandbox.run(&["run", "fight.ron", "--save", "fight.ron"], "");
        assert!(ran.status == 1 && ran.err.contains("fight.ron"), "{ran:?}");
        assert_eq!(sandbox.read("fight.ron"), broken);
    }
}
