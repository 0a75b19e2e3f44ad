//! `skirmish check`: validates files by opening them as the window would.

use std::path::{Path, PathBuf};

use super::open::open_session;
use super::output::{self, Stop};
use crate::{
    console::{SceneResult, is_scene, run_scenes_in},
    data::load,
    session::{Refusal, Session},
    sim::prep::Day,
    store::Store,
};

#[derive(clap::Args)]
pub struct Check {
    /// Encounter, library, overlay, day, save or scene files
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Check {
    pub fn run(self) -> Result<(), Stop> {
        let store = Store::locate().ok();
        let mut all_well = true;
        let mut said = Ok(());
        for file in &self.files {
            match check(store.as_ref(), file) {
                Ok(()) => said = said.and(output::say(format!("{}: ok", file.display()))),
                Err(refusal) => {
                    output::complain(refusal);
                    all_well = false;
                }
            }
        }
        Stop::unless(all_well).and(said)
    }
}

fn check(store: Option<&Store>, file: &Path) -> Result<(), Refusal> {
    if Day::is_in(file) {
        return Day::read(file, |part| open_session(store, Some(part), Some(0))).map(drop);
    } else if !is_scene(file) {
        let refusal = open_session(store, Some(file), Some(0)).err().map(|refusal| refusal.to_string());
        let library = store.and_then(|store| store.user_library().ok());
        let text = load::read_text(file).ok().filter(|text| !load::is_save(text));
        let reviewed = text.iter().flat_map(|text| load::review(text, file, library.as_deref().as_slice()));
        let mut mistakes: Vec<_> = reviewed.map(|mistake| mistake.to_string()).collect();
        let first = refusal.filter(|refusal| !mistakes.contains(refusal));
        mistakes.splice(..0, first);
        return if mistakes.is_empty() { Ok(()) } else { Err(Refusal::new(mistakes.join("\n"))) };
    }
    // Only playing a scene tells whether its lines are commands.
    let results = run_scenes_in(&[file.into()], &Session::seeded, &mut |_| {});
    if results.is_empty() {
        return Err(Refusal::new(format!("{}: it holds no scene", file.display())));
    }
    results.iter().find_map(SceneResult::report).map_or(Ok(()), |report| Err(Refusal::new(report)))
}
