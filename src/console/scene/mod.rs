//! Scenes: fights written down as tests.

mod export;

mod junit;
mod result;
mod runner;
mod script;

use std::{
    collections::BTreeSet,
    fmt, fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::app::App;
pub use export::export;

pub use junit::junit;
pub use result::SceneResult;

use crate::{data::load::read_text, session::Session};

/// Why [`run_scenes`] failed. It prints each failure's file, line, expectation and actual output.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SceneFailures(String);

/// A test that returns this error, or unwraps it, prints it with `Debug`.
impl fmt::Debug for SceneFailures {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "\n{}", self.0)
    }
}

/// Runs a `.scene` file, or every one under a folder, and returns how many scenes passed.
///
/// Each scene gets a new app with the rules in it, to which `setup` adds your own plugins.
/// [`Session::with_plugins`] says which parts of them run.
///
/// ```no_run
/// # fn my_plugin(_: &mut bevy::app::App) {}
/// skirmish::run_scenes("tests/scenes", |app| {
///     app.add_plugins(my_plugin);
/// })?;
/// # Ok::<(), skirmish::SceneFailures>(())
/// ```
///
/// # Errors
///
/// When a scene fails, a file cannot be read, or there is no scene.
pub fn run_scenes(
    path: impl AsRef<Path>,
    setup: impl Fn(&mut App) + Send + Sync + 'static,
) -> Result<usize, SceneFailures> {
    let path = path.as_ref();
    let setup = Arc::new(setup);
    let new_session = |seed| {
        let setup = Arc::clone(&setup);
        Session::with_plugins(seed, move |app| setup(app))
    };
    let results = run_scenes_in(&[path.to_owned()], &new_session, &mut |_| {});
    let failures: Vec<_> = results.iter().filter_map(SceneResult::report).collect();
    match (results.len() - failures.len(), failures.len()) {
        (0, 0) => Err(SceneFailures(format!("No scene was found in {}.", path.display()))),
        (passed, 0) => Ok(passed),
        (passed, failed) => {
            Err(SceneFailures(format!("{}\n\n{passed} passed, {failed} failed", failures.join("\n\n"))))
        }
    }
}

/// Runs every scene in these files and folders, and shows `progress` each result as it comes.
pub fn run_scenes_in(
    paths: &[PathBuf],
    new_session: &dyn Fn(u64) -> Session,
    progress: &mut dyn FnMut(&SceneResult),
) -> Vec<SceneResult> {
    let mut files = Vec::new();
    let mut seen = BTreeSet::new();
    for path in paths {
        gather(path, &mut seen, &mut files);
    }
    let mut results = Vec::new();
    let mut record = |result| {
        progress(&result);
        results.push(result);
    };
    for file in files {
        let text = match read_text(&file) {
            Ok(text) => text,
            Err(error) => {
                record(SceneResult::unreadable(&file, error.cause));
                continue;
            }
        };
        for scene in script::scenes(&text) {
            let failure = runner::play(&scene, &file, new_session(runner::SEED), export).err();
            record(SceneResult { file: file.clone(), title: scene.title.into(), failure });
        }
    }
    results
}

/// A named file is taken whatever it is called. In a folder, only `.scene` files are, in order of name.
fn gather(path: &Path, seen: &mut BTreeSet<PathBuf>, files: &mut Vec<PathBuf>) {
    // A link may lead back to a folder that is being searched.
    if !seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.into())) {
        return;
    }
    let Ok(entries) = fs::read_dir(path) else {
        return files.push(path.into());
    };
    let entries: BTreeSet<_> = entries.flatten().map(|entry| entry.path()).collect();
    for entry in entries.iter().filter(|entry| is_scene(entry) || entry.is_dir()) {
        gather(entry, seen, files);
    }
}

pub fn is_scene(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scene"))
}
