//! The pages on the rules language print what really works.

use std::{fs, path::Path};

use skirmish::run_scenes;

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").filter_map(move |block| block.strip_prefix(language)).map(str::trim_start)
}

/// Each file of a page, under the name in its first line.
fn files(page: &str) -> impl Iterator<Item = (&str, &str)> {
    blocks(page, "ron").map(|block| block.strip_prefix("// ").unwrap().split_once('\n').unwrap())
}

#[test]
fn each_worked_example_is_the_file_that_its_scenes_play() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let printed: Vec<_> = files(include_str!("../../docs/homebrew.md")).collect();
    assert_eq!(printed.len(), fs::read_dir(root.join("examples/homebrew")).unwrap().count());
    for (name, text) in printed {
        assert_eq!(fs::read_to_string(root.join("examples/homebrew").join(name)).unwrap(), text);
        let scenes = fs::read_to_string(root.join("tests/scenes/homebrew").join(name).with_extension("scene")).unwrap();
        assert!(scenes.contains(&format!("examples/homebrew/{name}")), "{name}");
    }
}

#[test]
fn the_scenes_of_the_reference_play() {
    let folder = tempfile::tempdir().unwrap();
    let mut scenes = String::new();
    for page in [include_str!("../../docs/language.md"), include_str!("../../docs/reactions.md")] {
        files(page).for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        scenes.extend(blocks(page, "scene"));
    }
    fs::write(folder.path().join("manual.scene"), scenes).unwrap();
    assert_eq!(run_scenes(folder.path(), |_| {}).map_err(|failures| failures.to_string()), Ok(3));
}
