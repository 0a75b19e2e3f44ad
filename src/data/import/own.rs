//! Skirmish's own files, as one table hands them to another.

use std::{path::Path, sync::Arc};

use super::{
    block::Entry,
    encounter::{Encounter, cast},
    found::Imported,
    text::{one_line, pattern},
};
use crate::{
    data::{
        load::{FileError, builtin, check_creature, is_save, load_text, to_ron},
        schema::{Catalog, CreatureDef},
    },
    units::Id,
};

/// Opens the first line of an exported board, before its name. The second line says who is on it.
const SHARED: &str = "// A Skirmish encounter: ";

/// A library file with one stat block, or why that would not be enough.
pub fn creature_file(creature: &CreatureDef) -> Result<String, String> {
    stands_alone(creature)?;
    // The key of the map gives the id.
    let entry = (creature.id, Arc::new(CreatureDef { id: Id::default(), ..creature.clone() }));
    Ok(to_ron(&Catalog { bestiary: [entry].into(), ..Catalog::default() }))
}

/// `board` is a save.
pub fn encounter_file(name: &str, cast: &str, board: &str) -> String {
    format!("{SHARED}{}\n// {}\n{board}", one_line(name), one_line(cast))
}

fn stands_alone(creature: &CreatureDef) -> Result<(), String> {
    check_creature(creature, &[builtin()])
        .map_err(|cause| format!("it needs definitions that only its encounter has, so share that encounter: {cause}"))
}

pub fn is_ours(text: &str) -> bool {
    pattern!(r#"\A(?:\s|//[^\n]*\n|#!\[[^\n]*\n)*\((?:\s|//[^\n]*\n)*"?[a-z_]+"? ?:"#).is_match(text)
}

/// The stat blocks of a library file, or else the encounter that the file is.
pub fn read(text: &str, path: &Path) -> Result<Imported, FileError> {
    let whole = |name: Option<&str>, cast: String, text: &str| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = one_line(name.filter(|name| !name.trim().is_empty()).unwrap_or(&stem));
        let encounter = Encounter { name, cast, text: text.to_owned(), warnings: Vec::new() };
        Ok(Imported { encounters: vec![encounter], ..Imported::default() })
    };
    if is_save(text) {
        let shared = text.trim_start().strip_prefix(SHARED).and_then(|rest| rest.split_once("\n// "));
        return match shared.and_then(|(name, rest)| Some((name, rest.split_once('\n')?))) {
            Some((name, (cast, board))) => whole(Some(name), one_line(cast), board),
            None => whole(None, "a saved fight".into(), text),
        };
    }
    let loaded = load_text(text, path, &[])?;
    if !loaded.files.is_empty() {
        return Err(FileError::new(path, "it includes other files; open it, and export it as one"));
    }
    if !loaded.creatures.is_empty() {
        let names = loaded.creatures.iter().map(|placed| {
            let named = placed.fields.iter().find(|field| field.path == "name").map(|field| field.value.clone());
            let of_block = |id: Id| loaded.catalog.bestiary.get(&id).map_or_else(|| id.title(), |own| own.name.clone());
            (named.or(placed.from.map(of_block)).unwrap_or_default(), placed.count as usize)
        });
        return whole(loaded.title.as_deref(), cast(names), text);
    }
    let mut imported = Imported::default();
    for creature in loaded.catalog.bestiary.values() {
        match stands_alone(creature) {
            Ok(()) => imported.creatures.push(Entry { creature: (**creature).clone(), warnings: Vec::new() }),
            Err(reason) => imported.fail(&creature.name, || creature.id.to_string(), reason),
        }
    }
    if imported.is_empty() {
        return Err(FileError::new(path, "it holds no creature; `include` it in a fight to use its definitions"));
    }
    if (Catalog { bestiary: Default::default(), ..loaded.catalog }) != Catalog::default() {
        imported.warnings.push("only its stat blocks are imported; `include` it in a fight to use the rest".into());
    }
    Ok(imported)
}
