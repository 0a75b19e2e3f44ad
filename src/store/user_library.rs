//! The user's own creatures: one file, with a version on its first line and then a creature a line, in JSON.
//!
//! That reads several times faster than RON, and in parallel. A file that cannot be read is never written.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use super::{Store, failed, keep};
use crate::{
    data::{
        import::{Entry, slug},
        load::{bestiary, builtin, check_creature, normalise_creature, read_text},
        schema::{Catalog, CreatureDef},
    },
    session::Refusal,
    units::{Id, fold},
};

const VERSION: u32 = 1;

type Creatures = BTreeMap<Id, Arc<CreatureDef>>;

/// The library as it was last read, and the time and length that its file had then.
#[derive(Clone, Debug, Default)]
pub(super) struct Cache(Arc<Mutex<Option<((SystemTime, u64), Arc<Catalog>)>>>);

#[derive(Serialize, Deserialize)]
struct Header {
    skirmish_library: u32,
}

/// What to do with a creature whose name a different entry has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnClash {
    KeepBoth,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Replaced,
    /// The library had this very creature.
    Unchanged,
}

/// Where an imported creature went. `add ID` makes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Kept {
    pub id: Id,
    pub name: String,
    pub warnings: Vec<String>,
    pub change: Change,
}

impl Store {
    pub fn library_path(&self) -> PathBuf {
        self.root().join("library.jsonl")
    }

    /// What to watch for a change of the library: its file, or the first folder on the way that is still to be made.
    #[cfg(any(feature = "gui", test))]
    pub fn library_or_missing_folder(&self) -> PathBuf {
        let path = self.library_path();
        path.ancestors().find(|part| part.parent().is_some_and(Path::is_dir)).unwrap_or(&path).to_owned()
    }

    /// It differs once the library's file has been written.
    pub fn library_stamp(&self) -> Option<(SystemTime, u64)> {
        fs::metadata(self.library_path()).and_then(|file| Ok((file.modified()?, file.len()))).ok()
    }

    /// The user's creatures, for `Session::set_user_library`. The file is read again only when it has changed.
    pub fn user_library(&self) -> Result<Arc<Catalog>, Refusal> {
        let path = self.library_path();
        let stamp = self.library_stamp();
        let mut cache = self.library.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, library)) = cache.as_ref().filter(|(read_at, _)| Some(*read_at) == stamp) {
            return Ok(library.clone());
        }
        let library = Arc::new(Catalog { bestiary: read(&path)?, ..Catalog::default() });
        *cache = stamp.map(|stamp| (stamp, library.clone()));
        Ok(library)
    }

    /// Adds what an importer read, and reports on each in order.
    pub fn import(&self, entries: Vec<Entry>, on_clash: OnClash) -> Result<Vec<Kept>, Refusal> {
        self.change_library(|creatures| Ok(shelve(creatures, entries, on_clash)))
    }

    /// What [`Self::import`] would report if it might replace. Nothing is kept.
    #[cfg(feature = "gui")]
    pub fn try_import(&self, entries: Vec<Entry>) -> Result<Vec<Kept>, Refusal> {
        Ok(shelve(&mut self.user_library()?.bestiary.clone(), entries, OnClash::Replace))
    }

    /// Stores an edited creature over the user's entry `replacing`, or else as a new one. Returns its id.
    pub fn put_creature(&self, mut creature: CreatureDef, replacing: Option<Id>) -> Result<Id, Refusal> {
        if creature.name.trim().is_empty() {
            return Err(Refusal::new("A creature needs a name."));
        }
        normalise_creature(&mut creature);
        check_creature(&creature, &[builtin()]).map_err(Refusal::new)?;
        self.change_library(|creatures| {
            let own = replacing.filter(|id| creatures.contains_key(id));
            let id = own.unwrap_or_else(|| Ids::default().free(&creature.name, creatures));
            creatures.insert(id, Arc::new(CreatureDef { id, ..creature }));
            Ok(id)
        })
    }

    pub fn remove_creature(&self, id: Id) -> Result<Arc<CreatureDef>, Refusal> {
        self.change_library(|creatures| {
            creatures.remove(&id).ok_or_else(|| Refusal::new(format!("Your library has no '{id}'.")))
        })
    }

    /// Reads, changes and writes under a lock, so that the window and an import never lose each other's work.
    fn change_library<T>(&self, change: impl FnOnce(&mut Creatures) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let path = self.library_path();
        fs::create_dir_all(self.root()).map_err(|error| failed("create", self.root(), &error))?;
        let lock_path = path.with_extension("lock");
        let lock = fs::File::create(&lock_path).map_err(|error| failed("create", &lock_path, &error))?;
        // Some network drives have no locks, and the write is still whole there.
        lock.lock().ok();
        let before = read(&path)?;
        let mut creatures = before.clone();
        let result = change(&mut creatures)?;
        if creatures != before {
            keep(&path, &write(&creatures)?)?;
            // Two writes may fall in one tick of the file system's clock.
            self.library.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        }
        Ok(result)
    }
}

fn write(creatures: &Creatures) -> Result<String, Refusal> {
    let header = serde_json::to_string(&Header { skirmish_library: VERSION });
    let lines = std::iter::once(header).chain(creatures.values().map(serde_json::to_string));
    let lines: Result<Vec<_>, _> = lines.collect();
    let text = lines.map_err(|error| Refusal::new(format!("Cannot write the library: {error}")))?.join("\n") + "\n";
    if text.len() as u64 > crate::data::load::MAX_FILE_BYTES {
        return Err(Refusal::new("The library would be past the limit of 256 MiB for a file."));
    }
    Ok(text)
}

fn read(path: &Path) -> Result<Creatures, Refusal> {
    if !path.try_exists().map_err(|error| failed("read", path, &error))? {
        return Ok(Creatures::new());
    }
    let damaged = |line: usize, cause: &dyn std::fmt::Display| {
        let advice = "It is left as it is: mend that line, or move the file away to start a new library.";
        Refusal::new(format!("{}:{line}: your library cannot be read: {cause}. {advice}", path.display()))
    };
    let text = read_text(path)?;
    let lines: Vec<(usize, &str)> = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).collect();
    let header = lines.first().and_then(|(_, line)| serde_json::from_str::<Header>(line).ok());
    let version = header.ok_or_else(|| damaged(1, &"it does not start with its version"))?.skirmish_library;
    if version > VERSION {
        let path = path.display();
        return Err(Refusal::new(format!("{path} is from a newer Skirmish (format {version}); update to use it.")));
    }
    let parse = |lines: &[(usize, &str)]| -> Result<Vec<_>, Refusal> {
        let one = |(number, line): &(usize, &str)| {
            let creature: CreatureDef = serde_json::from_str(line).map_err(|error| {
                let cause = error.to_string().replace(" at line 1 column", " at column");
                damaged(*number, &cause)
            })?;
            Ok((*number, Arc::new(creature)))
        };
        lines.iter().map(one).collect()
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(8);
    let shares = lines[1..].chunks(lines.len().div_ceil(threads).max(200));
    let parsed = thread::scope(|scope| {
        let workers: Vec<_> = shares.map(|share| scope.spawn(|| parse(share))).collect();
        let stopped = || Err(Refusal::new("The library could not be read."));
        workers.into_iter().map(|worker| worker.join().unwrap_or_else(|_| stopped())).collect::<Result<Vec<_>, _>>()
    })?;
    let mut creatures = Creatures::new();
    for (number, creature) in parsed.into_iter().flatten() {
        if let Some(twin) = creatures.insert(creature.id, creature) {
            return Err(damaged(number, &format!("the id '{}' stands twice", twin.id)));
        }
    }
    Ok(creatures)
}

/// The same for creatures that differ in their ids alone.
fn fingerprint(creature: &CreatureDef) -> [u8; 32] {
    let text = serde_json::to_vec(&CreatureDef { id: Id::default(), ..creature.clone() }).unwrap_or_default();
    blake3::hash(&text).into()
}

fn shelve(creatures: &mut Creatures, entries: Vec<Entry>, on_clash: OnClash) -> Vec<Kept> {
    let names: BTreeSet<_> = entries.iter().map(|entry| fold(&entry.creature.name)).collect();
    let namesakes: Vec<_> = creatures.values().filter(|creature| names.contains(&fold(&creature.name))).collect();
    let mut twins: BTreeMap<_, _> =
        namesakes.iter().rev().map(|creature| (fingerprint(creature), creature.id)).collect();
    let prints: Vec<_> = entries.iter().map(|entry| fingerprint(&entry.creature)).collect();
    // What this import brings, or has already, is never what it replaces.
    let claimed: BTreeSet<Id> = prints.iter().filter_map(|print| twins.get(print).copied()).collect();
    let mut elders: BTreeMap<_, Vec<Id>> = BTreeMap::new();
    for creature in namesakes.iter().rev().filter(|creature| !claimed.contains(&creature.id)) {
        elders.entry((fold(&creature.name), creature.kind.word())).or_default().push(creature.id);
    }
    let mut ids = Ids::default();
    let keep_one = |(Entry { creature, mut warnings }, print): (Entry, _)| {
        let name = creature.name.clone();
        if let Some(id) = twins.get(&print) {
            return Kept { id: *id, name, warnings, change: Change::Unchanged };
        }
        let elders = elders.entry((fold(&name), creature.kind.word())).or_default();
        let (id, change) = match elders.pop_if(|_| on_clash == OnClash::Replace) {
            Some(id) => (id, Change::Replaced),
            None => {
                let advice = |older| format!("your library's '{older}' has this name and differs, so both are kept");
                warnings.extend(elders.last().map(advice));
                (ids.free(&name, creatures), Change::Added)
            }
        };
        twins.insert(print, id);
        creatures.insert(id, Arc::new(CreatureDef { id, ..creature }));
        Kept { id, name, warnings, change }
    };
    entries.into_iter().zip(prints).map(keep_one).collect()
}

/// Hands out ids that name no other creature.
struct Ids {
    reserved: BTreeSet<Id>,
    /// How many suffixes each stem has used, so that a thousand namesakes are not a million tries.
    tried: BTreeMap<Id, u32>,
}

impl Default for Ids {
    fn default() -> Self {
        let built_in = bestiary().iter().flat_map(|(id, creature)| [*id, Id::new(&creature.name)]);
        let words = crate::rules::arrival::reserved_words().map(Id::new).chain([Id::default()]);
        Self { reserved: built_in.chain(words).collect(), tried: BTreeMap::new() }
    }
}

impl Ids {
    /// `bog_wight`, else `bog_wight_v2`; `my_goblin` where `goblin` is built in.
    fn free(&mut self, name: &str, creatures: &Creatures) -> Id {
        let plain = slug(name);
        // A number at the end of `add wolf 2` could be taken for a count, or for Wolf #2.
        let numeric = plain.as_str().bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
        let stem = if numeric || self.reserved.contains(&plain) { Id::new(&format!("my_{plain}")) } else { plain };
        let tried = self.tried.entry(stem).or_default();
        loop {
            *tried += 1;
            let id = if *tried == 1 { stem } else { Id::new(&format!("{stem}_v{tried}")) };
            if !creatures.contains_key(&id) && !self.reserved.contains(&id) {
                return id;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::import::read_pasted;

    fn store() -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path());
        (folder, store)
    }

    fn import(store: &Store, rows: &str, on_clash: OnClash) -> Result<Vec<(&'static str, Change)>, Refusal> {
        let entries = read_pasted(&format!("Name,HP,AC\n{rows}"), "party.csv").unwrap().creatures;
        Ok(store.import(entries, on_clash)?.iter().map(|kept| (kept.id.as_str(), kept.change)).collect())
    }

    fn hp(store: &Store) -> Vec<(&'static str, i64)> {
        store.user_library().unwrap().bestiary.values().map(|own| (own.id.as_str(), own.max_hp.unwrap())).collect()
    }

    #[test]
    fn namesakes_get_ids_of_their_own_and_a_second_import_adds_nothing() {
        let (_folder, store) = store();
        let rows = "Goblin,9,12\nAnn,20,15\nAnn,30,15\nAnn,20,15\nNone,5,10";
        let ids = ["my_goblin", "ann", "ann_v2", "ann", "my_none"];
        assert_eq!(import(&store, rows, OnClash::KeepBoth).unwrap().iter().map(|kept| kept.0).collect::<Vec<_>>(), ids);
        for on_clash in [OnClash::KeepBoth, OnClash::Replace] {
            assert_eq!(import(&store, rows, on_clash).unwrap(), ids.map(|id| (id, Change::Unchanged)));
        }
        assert_eq!(hp(&store), [("ann", 20), ("ann_v2", 30), ("my_goblin", 9), ("my_none", 5)]);
    }

    #[test]
    fn an_entry_is_replaced_only_when_asked() {
        let (_folder, store) = store();
        import(&store, "Ann,20,15", OnClash::KeepBoth).unwrap();
        assert_eq!(import(&store, "Ann,27,15", OnClash::Replace).unwrap(), [("ann", Change::Replaced)]);
        assert_eq!(import(&store, "Ann,34,15", OnClash::KeepBoth).unwrap(), [("ann_v2", Change::Added)]);
        assert_eq!(hp(&store), [("ann", 27), ("ann_v2", 34)]);
    }

    #[test]
    fn a_copy_of_any_built_in_creature_reads_back_equal() {
        let (_folder, store) = store();
        let entry = |creature: &Arc<CreatureDef>| Entry { creature: (**creature).clone(), warnings: Vec::new() };
        let kept = store.import(bestiary().values().map(entry).collect(), OnClash::KeepBoth).unwrap();
        let library = store.user_library().unwrap();
        for (kept, original) in kept.iter().zip(bestiary().values()) {
            assert_eq!(*library.bestiary[&kept.id], CreatureDef { id: kept.id, ..(**original).clone() });
        }
    }

    #[test]
    fn the_editor_puts_and_removes_one_creature() {
        let (_folder, store) = store();
        let wolf = (*bestiary()[&Id::new("wolf")]).clone();
        let id = store.put_creature(wolf.clone(), Some(wolf.id)).unwrap();
        store.put_creature(CreatureDef { max_hp: Some(99), ..wolf.clone() }, Some(id)).unwrap();
        assert!(store.put_creature(CreatureDef { max_hp: Some(-1), ..wolf }, Some(id)).is_err());
        assert_eq!(hp(&store), [("my_wolf", 99)]);
        store.remove_creature(id).unwrap();
        assert_eq!(hp(&store), []);
    }

    #[test]
    fn a_file_that_cannot_be_read_is_reported_and_left_alone() {
        let (_folder, store) = store();
        for (text, cause) in [
            ("{\"skirmish_library\":1}\n{\"id\":\"ann\",\"max_", "library.jsonl:2"),
            ("", "does not start with its version"),
            ("{\"skirmish_library\":2}\n", "newer Skirmish"),
        ] {
            fs::write(store.library_path(), text).unwrap();
            let refusal = import(&store, "Bo,9,12", OnClash::Replace).unwrap_err().to_string();
            assert!(refusal.contains(cause), "{refusal}");
            assert_eq!(fs::read_to_string(store.library_path()).unwrap(), text);
        }
    }

    #[test]
    fn a_library_is_watched_from_the_first_folder_that_is_missing() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path().join("data/skirmish"));
        assert_eq!(store.library_or_missing_folder(), folder.path().join("data"));
        import(&store, "Ann,20,15", OnClash::KeepBoth).unwrap();
        assert_eq!(store.library_or_missing_folder(), store.library_path());
    }

    #[test]
    fn format_1_still_reads() {
        let (_folder, store) = store();
        fs::write(store.library_path(), include_str!("../../tests/fixtures/import/library-v1.jsonl")).unwrap();
        assert_eq!(hp(&store), [("bog_lurker", 45), ("zoë", 31)]);
    }
}
