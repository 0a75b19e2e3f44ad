//! Every scene under `tests/scenes`, and the runner's own verdicts.

use std::{fs, path::Path};

use skirmish::run_scenes;

#[test]
fn every_scene_passes() {
    run_scenes(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join("scenes"), |_| {}).unwrap();
}

fn verdict(scene: &str) -> Result<usize, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mook.ron"), "(creatures: [(name: \"Mook\", max_hp: 9)])").unwrap();
    fs::write(folder.path().join("a.scene"), scene).unwrap();
    let verdict = run_scenes(folder.path(), |_| {}).map_err(|failures| failures.to_string());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "a scene wrote beside itself");
    verdict
}

#[test]
fn each_kind_of_line_can_fail() {
    let cases = [
        ("damage Ann 20\n> → 8", 4, "→ 80"),
        ("damage Ann 20\n> ann takes", 4, "Ann takes"),
        ("damage Ann 20\n> → 80\n> Ann takes", 5, "after the match above"),
        ("damage Ann 20\n> → 80\n>! Ann", 5, "does not hold: Ann"),
        ("damage Ann 20\n!", 4, "it was accepted"),
        ("damage Zed 20\n> Zed", 3, "the command is accepted"),
        ("damage Zed 20\n! dead", 4, "the refusal holds: dead"),
        ("damage Zed 20\n!\n>! Zed", 5, "does not hold: Zed"),
        ("expect Ann.hp 3", 3, "100"),
        ("save ../outside.ron", 3, "temporary folder"),
    ];
    for (lines, line, shown) in cases {
        let report = verdict(&format!("== The title\nnew Ann max_hp=100\n{lines}\n")).unwrap_err();
        for part in [&format!("a.scene:{line}: The title"), "expected:", "actual:", shown, "0 passed, 1 failed"] {
            assert!(report.contains(part), "{part} is not in:\n{report}");
        }
    }
}

#[test]
fn comments_and_blank_lines_do_not_part_a_command_from_its_checks() {
    assert_eq!(verdict("== a\ndamage Zed 1\n\n# why\n> Zed\n! ZED\n"), Ok(1));
}

#[test]
fn each_scene_starts_afresh_and_one_failure_stops_no_other() {
    let scenes = "== a\nnew Ann\nsave a.ron\n== b\nget Ann.hp\n!\nload a.ron\n!\n== c\n> nothing\n== d\nstatus\n";
    assert!(verdict(scenes).unwrap_err().ends_with("3 passed, 1 failed"));
}

#[test]
fn include_is_relative_to_the_scene() {
    assert_eq!(verdict("== a\ninclude mook.ron\nexpect Mook.hp 9\n"), Ok(1));
}

#[test]
fn no_scene_is_a_failure_and_no_command_is_passed_over() {
    assert!(verdict("# nothing yet\n").unwrap_err().contains("No scene"));
    assert!(verdict("damge Ann 1\n== a\n").unwrap_err().ends_with("1 passed, 1 failed"));
}
