//! Reads the fight's files again when they change on disk.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    time::Duration,
};

use bevy_egui::egui::Context;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::{
    gui::{fight::Fight, reply::Notice},
    session::Request,
};

/// An editor may save in several steps: the file is read once it has been still for this long.
const SETTLING: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Reloader {
    /// The session's sources when the watches were set, and a watch for each.
    sources: BTreeMap<PathBuf, Vec<PathBuf>>,
    watches: Vec<(PathBuf, Watch)>,
}

impl Reloader {
    /// A broken edit is refused like any request: its error is shown, and the fight stays as it was.
    pub fn poll(&mut self, ctx: &Context, fight: &mut Fight) {
        for (file, _) in self.watches.iter().filter(|(_, watch)| watch.take_change()) {
            fight.hold_gesture(false);
            fight.execute(Request::Reload(file.clone()));
        }
        if self.sources != *fight.session.sources() {
            self.sources = fight.session.sources().clone();
            self.watches.clear();
            for (file, parts) in self.sources.iter().filter(|(file, _)| file.is_file()) {
                match Watch::start(parts, ctx.clone()) {
                    Ok(watch) => self.watches.push((file.clone(), watch)),
                    Err(error) => {
                        fight.notice =
                            Some(Notice::problem(&format!("Cannot watch {} for edits: {error}", file.display())));
                    }
                }
            }
        }
    }
}

/// Watches a set of files and folders, and wakes the window when one changes.
struct Watch {
    _watcher: RecommendedWatcher,
    changed: Arc<AtomicBool>,
}

impl Watch {
    fn start(paths: &[PathBuf], ctx: Context) -> notify::Result<Self> {
        let (sender, events) = mpsc::channel::<notify::Result<notify::Event>>();
        let mut watcher = notify::recommended_watcher(sender)?;
        let paths: BTreeSet<_> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        // Editors replace a file rather than write to it, so only a watch on its folder lasts.
        let folders: BTreeSet<_> =
            paths.iter().filter_map(|path| if path.is_dir() { Some(&**path) } else { path.parent() }).collect();
        folders.into_iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;

        let changed = Arc::new(AtomicBool::new(false));
        let flag = changed.clone();
        std::thread::spawn(move || {
            let is_watched =
                |path: &Path| paths.contains(path) || path.parent().is_some_and(|folder| paths.contains(folder));
            while let Ok(event) = events.recv() {
                if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(|path| is_watched(path))) {
                    std::thread::sleep(SETTLING);
                    events.try_iter().for_each(drop);
                    flag.store(true, Ordering::Release);
                    ctx.request_repaint();
                }
            }
        });
        Ok(Self { _watcher: watcher, changed })
    }

    fn take_change(&self) -> bool {
        self.changed.swap(false, Ordering::Acquire)
    }
}
