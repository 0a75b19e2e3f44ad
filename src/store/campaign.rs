//! Saved parties and prepared encounters: a folder of files each, which users may add their own to.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use super::{Change, MAX_SLUG, OnClash, Store, failed, keep, slug};
use crate::{
    data::{import::Encounter, load::read_text},
    session::{Campaign, Kept, Refusal, Session, Shelf},
    units::{fold, printable_line, unknown},
};

/// Opens the second line of a file, since a file's own name cannot hold every character.
const NAME: &str = "// Name: ";

impl Campaign for Store {
    fn list(&self, shelf: Shelf) -> Vec<Kept> {
        if shelf == Shelf::Paused {
            let paused = self.paused().into_iter();
            return paused.map(|fight| Kept { name: fight.id, detail: fight.status, path: fight.path }).collect();
        }
        let files = fs::read_dir(self.shelf(shelf)).into_iter().flatten().flatten().map(|file| file.path());
        let is_ron = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
        let mut all: Vec<_> = files.filter(is_ron).filter(|path| path.is_file()).map(kept).collect();
        // A copy of a file states the same name as the file, and goes by its own.
        all.sort_by_key(|kept| (kept.path.file_name() != Some(file_name(&kept.name, 1).as_ref()), kept.path.clone()));
        let mut names = BTreeSet::new();
        all.iter_mut().filter(|kept| !names.insert(key(&kept.name))).for_each(|copy| copy.name = stem(&copy.path));
        all.sort_by_key(|kept| key(&kept.name));
        all
    }

    fn find(&self, shelf: Shelf, name: &str) -> Result<Kept, Refusal> {
        let all = self.list(shelf);
        let named = |matches: &dyn Fn(&str) -> bool| all.iter().find(|kept| matches(&kept.name));
        // A paused fight's name ends in a number; without one, the last played is meant.
        let numbered =
            |own: &str| shelf == Shelf::Paused && own.rsplit_once('-').is_some_and(|(title, _)| title == slug(name));
        let only_one_alike = all.iter().filter(|kept| slug(&kept.name) == slug(name)).count() == 1;
        let found = named(&|own| own == name)
            .or_else(|| named(&|own| key(own) == key(name)))
            .or_else(|| named(&|own| only_one_alike && slug(own) == slug(name)))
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
        let path = match self.namesake(shelf, name) {
            Some(old) => {
                fs::copy(&old.path, backup(&old.path)).map_err(|error| failed("back up", &old.path, &error))?;
                old.path
            }
            None => {
                let mut paths = (1..).map(|number| self.shelf(shelf).join(file_name(name, number)));
                paths.find(|path| !path.exists()).unwrap_or_default()
            }
        };
        keep(&path, &format!("// {}\n{NAME}{}\n{save}", printable_line(detail), printable_line(name)))?;
        Ok(kept(path))
    }

    fn rename(&self, shelf: Shelf, old: &Kept, name: &str) -> Result<(), Refusal> {
        check_name(name)?;
        if shelf == Shelf::Paused {
            return self.retitle(&old.path, name);
        }
        if let Some(other) = self.namesake(shelf, name).filter(|other| other.path != old.path) {
            return Err(Refusal::new(format!("The name {} is taken.", other.name)));
        }
        let text = crate::data::load::read_text(&old.path)?;
        let headed = text.lines().take(2).any(|line| line.starts_with(NAME));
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
    /// Puts an imported encounter among the prepared ones, once it has proved to open. Gives its name there.
    pub fn import_encounter(&self, encounter: &Encounter, on_clash: OnClash) -> Result<(String, Change), Refusal> {
        let mut trial = Session::seeded(0);
        self.equip(&mut trial);
        trial.open_text(&encounter.text, Path::new(&encounter.name))?;
        // That leaves room for a number.
        let plain: String = encounter.name.chars().take(MAX_SLUG - 6).collect();
        let plain = if plain.contains(char::is_alphanumeric) { plain.trim() } else { "Encounter" };
        let shelf = self.list(Shelf::Prepared);
        let mut number = 1;
        let (name, change) = loop {
            let name = if number == 1 { plain.to_owned() } else { format!("{plain} ({number})") };
            match shelf.iter().find(|kept| key(&kept.name) == key(&name)) {
                None => break (name, Change::Added),
                Some(old) if body(&old.path).is_ok_and(|body| body == encounter.text) => {
                    return Ok((old.name.clone(), Change::Unchanged));
                }
                Some(_) if on_clash == OnClash::Replace => break (name, Change::Replaced),
                Some(_) => number += 1,
            }
        };
        Ok((self.put(Shelf::Prepared, &name, &encounter.cast, &encounter.text)?.name, change))
    }

    pub fn namesake(&self, shelf: Shelf, name: &str) -> Option<Kept> {
        self.list(shelf).into_iter().find(|kept| key(&kept.name) == key(name))
    }

    fn shelf(&self, shelf: Shelf) -> PathBuf {
        match shelf {
            Shelf::Parties => self.root.join("parties"),
            Shelf::Prepared => self.root.join("encounters"),
            Shelf::Paused => self.fights_folder(),
        }
    }
}

fn check_name(name: &str) -> Result<(), Refusal> {
    if name.chars().count() > MAX_SLUG || !name.contains(char::is_alphanumeric) {
        return Err(Refusal::new(format!(
            "The name needs a letter or a digit, within the limit of {MAX_SLUG} characters."
        )));
    }
    Ok(())
}

/// The form in which names are the same. Files from before names were kept are called `goblin-cave`.
fn key(name: &str) -> String {
    fold(&name.replace('-', " "))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The comment on a file's first line describes it.
fn kept(path: PathBuf) -> Kept {
    let lines = File::open(&path).into_iter().flat_map(|file| BufReader::new(file.take(16 << 10)).lines());
    let mut lines = lines.map_while(Result::ok);
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let detail = first.trim_start_matches('\u{feff}').strip_prefix("//").unwrap_or_default().trim().into();
    Kept { name: second.strip_prefix(NAME).map_or_else(|| stem(&path), |name| name.trim().into()), detail, path }
}

/// What was put on the shelf, without the lines that describe it.
fn body(path: &Path) -> Result<String, Refusal> {
    Ok(read_text(path)?.splitn(3, '\n').nth(2).unwrap_or_default().into())
}

fn backup(path: &Path) -> PathBuf {
    path.with_extension("ron.bak")
}

fn file_name(name: &str, number: u32) -> String {
    let slug = slug(name);
    // Windows keeps these names for devices.
    let is_device =
        matches!(slug.trim_end_matches(|c: char| c.is_ascii_digit()), "con" | "prn" | "aux" | "nul" | "com" | "lpt");
    let number = if number > 1 { format!("_{number}") } else { String::new() };
    format!("{slug}{}{number}.ron", if is_device { "_" } else { "" })
}
