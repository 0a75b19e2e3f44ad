//! The files and the scene that the manual prints are real.

use std::fs;

use skirmish::run_scenes;

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").filter_map(move |block| block.strip_prefix(language)).map(str::trim_start)
}

#[cfg(feature = "cli")]
#[test]
fn the_way_to_a_tuned_boss_can_be_followed() {
    let (sandbox, page) = (crate::sandbox::Sandbox::new(), include_str!("../../docs/designer.md"));
    sandbox.write("golem.ron", blocks(page, "ron").next().unwrap());
    let lines: Vec<_> = blocks(page, "sh").flat_map(str::lines).collect();
    for line in &lines {
        let (input, call) = line.split_once(" | ").unwrap_or(("", line));
        let input = input.trim_start_matches("printf ").trim_matches('\'').replace("\\n", "\n");
        let ran = sandbox.run(&call.split(' ').skip(1).collect::<Vec<_>>(), input);
        assert_eq!(ran.status, 0, "{line}\n{}{}", ran.out, ran.err);
    }
    assert!(lines.len() == 8 && sandbox.read("golem.html").contains("Smash"));
}

#[test]
fn the_scenes_of_the_autopilot_and_of_action_combat_play() {
    let folder = tempfile::tempdir().unwrap();
    let pages = [include_str!("../../docs/autopilot.md"), include_str!("../../docs/action-combat.md")];
    fs::write(
        folder.path().join("pages.scene"),
        pages.iter().flat_map(|page| blocks(page, "scene")).collect::<String>(),
    )
    .unwrap();
    assert_eq!(run_scenes(folder.path(), |_| {}).map_err(|failures| failures.to_string()), Ok(2));
}

#[test]
fn the_examples_load_and_the_walk_through_plays() {
    let folder = tempfile::tempdir().unwrap();
    let mut scenes = String::new();
    for page in [include_str!("../../docs/files.md"), include_str!("../../docs/actions.md")] {
        for file in blocks(page, "ron") {
            let name = file.lines().next().and_then(|line| line.strip_prefix("// ")).unwrap();
            fs::write(folder.path().join(name), file).unwrap();
            scenes += &format!("== {name}\ninclude {name}\n");
        }
        scenes.extend(blocks(page, "scene"));
    }
    scenes += "== The overlay\ninclude harder.ron\nexpect Goblin Chief.ac 18\nexpect Bog Hag.tactics lurker\n";
    fs::write(folder.path().join("manual.scene"), scenes).unwrap();
    assert_eq!(run_scenes(folder.path(), |_| {}).map_err(|failures| failures.to_string()), Ok(7));
}
