//! The files and the scene that the manual prints are real.

use std::fs;

use skirmish::run_scenes;

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").filter_map(move |block| block.strip_prefix(language)).map(str::trim_start)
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
