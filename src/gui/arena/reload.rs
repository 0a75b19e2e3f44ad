//! Reads the fight's files again when they change on disk.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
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
    store::Store,
};

/// An editor may save in several steps: the file is read once it has been still for this long.
const SETTLING: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Reloader {
    /// The session's sources when the watches were set, and a watch for each.
    sources: BTreeMap<PathBuf, Vec<PathBuf>>,
    watches: Vec<(PathBuf, Watch)>,
    /// On the user's own library, which another copy of the program may import into.
    library: Option<Option<Watch>>,
}

impl Reloader {
    /// A broken edit is refused like any request: its error is shown, and the fight stays as it was.
    pub fn poll(&mut self, ctx: &Context, store: &Store, fight: &mut Fight) {
        let watch_library = || Watch::start(&[store.library_or_missing_folder()], ctx.clone()).ok();
        if self.library.get_or_insert_with(watch_library).as_ref().is_some_and(Watch::take_change) {
            // What changed may be a folder on the way to it.
            self.library = Some(watch_library());
            match store.user_library() {
                Ok(catalog) => fight.session.set_user_library(catalog),
                Err(refusal) => fight.notice = Some(Notice::problem(&refusal.to_string())),
            }
        }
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

/// Watches a set of files, and wakes the window when one changes.
struct Watch {
    _watcher: RecommendedWatcher,
    changed: Arc<AtomicBool>,
}

impl Watch {
    fn start(paths: &[PathBuf], ctx: Context) -> notify::Result<Self> {
        let (sender, events) = mpsc::channel::<notify::Result<notify::Event>>();
        let mut watcher = notify::recommended_watcher(sender)?;
        let real = |path: &PathBuf| {
            path.canonicalize().ok().or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
        };
        let paths: BTreeSet<_> = paths.iter().filter_map(real).collect();
        // Editors replace a file rather than write to it, so only a watch on its folder lasts.
        let folders: BTreeSet<_> = paths.iter().filter_map(|path| path.parent()).collect();
        folders.into_iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;

        let changed = Arc::new(AtomicBool::new(false));
        let flag = changed.clone();
        std::thread::spawn(move || {
            while let Ok(event) = events.recv() {
                if event
                    .is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(|path| paths.contains(path)))
                {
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
