//! Saved parties and prepared encounters: a folder of files each, which users may add their own to.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::{MAX_SLUG, Store, failed, keep, slug};
use crate::session::{Campaign, Kept, Refusal, Shelf};
use crate::units::{printable_line, unknown};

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
        let found = named(&|own| own == name)
            .or_else(|| named(&|own| slug(own) == slug(name)))
            .or_else(|| named(&numbered))
            .or_else(|| {
                let paused = if shelf == Shelf::Paused { self.paused() } else { Vec::new() };
                let titled = paused.into_iter().find(|fight| slug(&fight.title) == slug(name))?;
                named(&|own| own == titled.id)
            });
        let what = match shelf {
            Shelf::Parties => "party",
            Shelf::Prepared => "prepared encounter",
            Shelf::Paused => "paused fight",
        };
        found.cloned().ok_or_else(|| unknown(what, name, all.iter().map(|kept| &kept.name)).into())
    }

    fn put(&self, shelf: Shelf, name: &str, detail: &str, save: &str) -> Result<Kept, Refusal> {
        // A longer name would be cut short, and could then replace another.
        check_name(name)?;
        let path = match self.find(shelf, name) {
            Ok(old) => {
                fs::copy(&old.path, backup(&old.path)).map_err(|error| failed("back up", &old.path, &error))?;
                old.path
            }
            Err(_) => self.shelf(shelf).join(file_name(name)),
        };
        keep(&path, &format!("// {}\n{NAME_LINE}{}\n{save}", printable_line(detail), printable_line(name.trim())))?;
        Ok(kept(path))
    }

    fn rename(&self, shelf: Shelf, old: &Kept, name: &str) -> Result<(), Refusal> {
        check_name(name)?;
        if shelf == Shelf::Paused {
            return self.retitle(&old.path, name);
        }
        if let Some(other) = self.find(shelf, name).ok().filter(|other| other.path != old.path) {
            return Err(Refusal::new(format!("The name {} is taken.", other.name)));
        }
        let text = crate::data::load::read_text(&old.path)?;
        let headed = text.lines().take(2).any(|line| line.starts_with(NAME_LINE));
        let body = if headed { text.splitn(3, '\n').last().unwrap_or_default() } else { &text };
        let new = self.put(shelf, name, &old.detail, body)?;
        if new.path == old.path { Ok(()) } else { self.discard(shelf, old) }
    }

    fn discard(&self, shelf: Shelf, kept: &Kept) -> Result<(), Refusal> {
        let _claim = (shelf == Shelf::Paused).then(|| super::fights::claim_of(&kept.path)).transpose()?;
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

/// A file's own name holds no capitals or punctuation, so its second line has the name as it was typed.
const NAME_LINE: &str = "// Name: ";

fn check_name(name: &str) -> Result<(), Refusal> {
    if name.chars().count() > MAX_SLUG || !name.contains(char::is_alphanumeric) {
        return Err(Refusal::new(format!(
            "The name needs a letter or a digit, within the limit of {MAX_SLUG} characters."
        )));
    }
    Ok(())
}

/// The comment on a file's first line describes it.
fn kept(path: PathBuf) -> Kept {
    let file = File::open(&path).into_iter();
    let mut lines = file.flat_map(|file| BufReader::new(file.take(8192)).lines().map_while(Result::ok));
    let (first, second) = (lines.next(), lines.next());
    let detail = first.as_deref().and_then(|line| line.trim_start_matches('\u{feff}').strip_prefix("//"));
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    // A file that was copied or renamed by hand goes by its new name.
    let typed =
        second.as_deref().and_then(|line| line.strip_prefix(NAME_LINE)).filter(|name| slug(name) == slug(&stem));
    let name = typed.unwrap_or(&stem).into();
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
