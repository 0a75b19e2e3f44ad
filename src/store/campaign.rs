//! Saved parties and prepared encounters: a folder of files each, which users may add their own to.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use super::{MAX_SLUG, Store, failed, keep, slug};
use crate::{
    session::{Campaign, Kept, Refusal, Shelf},
    units::unknown,
};

impl Campaign for Store {
    fn list(&self, shelf: Shelf) -> Vec<Kept> {
        if shelf == Shelf::Paused {
            let paused = self.paused().into_iter();
            return paused.map(|fight| Kept { name: fight.id, detail: fight.status, path: fight.path }).collect();
        }
        let files = fs::read_dir(self.shelf(shelf)).into_iter().flatten().flatten().map(|file| file.path());
        let is_ron = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
        let mut all: Vec<_> = files.filter(is_ron).filter(|path| path.is_file()).map(kept).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    fn find(&self, shelf: Shelf, name: &str) -> Result<Kept, Refusal> {
        let all = self.list(shelf);
        let named = |matches: &dyn Fn(&str) -> bool| all.iter().find(|kept| matches(&kept.name));
        // A paused fight's name ends in a number; without one, the last played is meant.
        let numbered =
            |own: &str| shelf == Shelf::Paused && own.rsplit_once('-').is_some_and(|(title, _)| title == slug(name));
        let found =
            named(&|own| own == name).or_else(|| named(&|own| slug(own) == slug(name))).or_else(|| named(&numbered));
        let what = match shelf {
            Shelf::Parties => "party",
            Shelf::Prepared => "prepared encounter",
            Shelf::Paused => "paused fight",
        };
        found.cloned().ok_or_else(|| unknown(what, name, all.iter().map(|kept| &kept.name)).into())
    }

    fn put(&self, shelf: Shelf, name: &str, detail: &str, save: &str) -> Result<Kept, Refusal> {
        // A longer name would be cut short, and could then replace another.
        if name.chars().count() > MAX_SLUG || !name.contains(char::is_alphanumeric) {
            return Err(Refusal::new(format!(
                "The name needs a letter or a digit, within the limit of {MAX_SLUG} characters."
            )));
        }
        let path = match self.find(shelf, name) {
            Ok(old) => {
                fs::copy(&old.path, backup(&old.path)).map_err(|error| failed("back up", &old.path, &error))?;
                old.path
            }
            Err(_) => self.shelf(shelf).join(file_name(name)),
        };
        keep(&path, &format!("// {}\n{save}", crate::units::printable_line(detail)))?;
        Ok(kept(path))
    }

    fn discard(&self, kept: &Kept) -> Result<(), Refusal> {
        fs::rename(&kept.path, backup(&kept.path)).map_err(|error| failed("delete", &kept.path, &error))
    }
}

impl Store {
    fn shelf(&self, shelf: Shelf) -> PathBuf {
        match shelf {
            Shelf::Parties => self.root.join("parties"),
            Shelf::Prepared => self.root.join("encounters"),
            Shelf::Paused => self.fights_folder(),
        }
    }
}

/// The comment on a file's first line describes it.
fn kept(path: PathBuf) -> Kept {
    let first = File::open(&path).ok().and_then(|file| BufReader::new(file.take(1024)).lines().next()?.ok());
    let detail = first.as_deref().and_then(|line| line.trim_start_matches('\u{feff}').strip_prefix("//"));
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    Kept { name, detail: detail.unwrap_or_default().trim().into(), path }
}

fn backup(path: &Path) -> PathBuf {
    path.with_extension("ron.bak")
}

fn file_name(name: &str) -> String {
    let slug = slug(name);
    // Windows keeps these names for devices.
    let is_device =
        matches!(slug.trim_end_matches(|c: char| c.is_ascii_digit()), "con" | "prn" | "aux" | "nul" | "com" | "lpt");
    format!("{slug}{}.ron", if is_device { "_" } else { "" })
}
