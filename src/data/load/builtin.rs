//! The data under `assets/`, embedded in the program.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, LazyLock},
};

use super::{document::Document, source::Source};
use crate::{
    data::{
        lookup::Lookup,
        schema::{Catalog, CreatureDef},
    },
    units::Id,
};

/// A file's name and its text.
type Asset = (&'static str, &'static str);

macro_rules! assets {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../assets/", $name)))),*] };
}

pub(super) const DEFINITIONS: &[Asset] = assets![
    "basics.ron",
    "weapons.ron",
    "conditions.ron",
    "features.ron",
    "arena.ron",
    "examples.ron",
    "timing.ron",
    "actions.ron",
    "characters.ron",
    "spells.ron",
    "spells/lasting.ron",
    "spells/low.ron",
    "spells/high.ron",
    "spells/peaceful.ron",
    "classes.ron",
    "monsters.ron"
];
pub(super) const REVISIONS: &[Asset] = assets!["srd2024.ron", "classes_2024.ron"];
pub(super) const REVISED_CREATURES: &[Asset] = assets!["bestiary_2024.ron"];
/// The end of the id of each monster of SRD 5.2.
const REVISED_SUFFIX: &str = "_2024";
pub(super) const CREATURES: &[Asset] = assets!["bestiary.ron"];

/// A test loads each asset as a user's file, with every check, so none can fail here.
fn merged(assets: &[Asset]) -> Catalog {
    let read = |(name, text): &Asset| Document::read(&Source::parse(text, Path::new(name))?);
    let mut catalog = Catalog::default();
    for document in assets.iter().flat_map(read) {
        catalog.merge(&document.catalog);
    }
    catalog
}

/// Every built-in definition except the creatures, which are in [`bestiary`].
pub fn builtin() -> &'static Arc<Catalog> {
    static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| Arc::new(merged(DEFINITIONS)));
    &CATALOG
}

/// The built-in creatures. They are read on first use, so a fight without them never pays for them.
pub fn bestiary() -> &'static BTreeMap<Id, Arc<CreatureDef>> {
    static BESTIARY: LazyLock<Catalog> = LazyLock::new(|| merged(CREATURES));
    &BESTIARY.bestiary
}

/// What SRD 5.2 changes in the built-in definitions.
pub fn revised() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
        let mut catalog = merged(REVISIONS);
        super::class::inherit_classes(&mut catalog, &[builtin()]);
        catalog
    });
    &CATALOG
}

/// The creatures of SRD 5.2, read on first use too.
pub fn revised_bestiary() -> &'static BTreeMap<Id, Arc<CreatureDef>> {
    static BESTIARY: LazyLock<Catalog> = LazyLock::new(|| merged(REVISED_CREATURES));
    &BESTIARY.bestiary
}

/// Every stat block that a fight can draw on, those that win first. The built-in ones are read only when reached.
pub fn stat_blocks(defs: Lookup<'_>) -> impl Iterator<Item = &Arc<CreatureDef>> {
    let shelved = defs.layers().flat_map(|layer| layer.bestiary.values());
    let editions = [
        Some(bestiary as fn() -> &'static BTreeMap<Id, Arc<CreatureDef>>),
        defs.revised.map(|_| revised_bestiary as fn() -> _),
    ];
    shelved.chain(editions.into_iter().flatten().flat_map(|read| read().values()))
}

pub fn stat_block(defs: Lookup<'_>, id: Id) -> Option<&Arc<CreatureDef>> {
    let of_edition = || defs.revised.and_then(|_| revised_namesake(id));
    defs.get(|all| &all.bestiary, id).or_else(|| built_in_creature(id)).or_else(of_edition)
}

/// The monster of SRD 5.2 that has this id, but for the suffix of its edition.
pub fn revised_namesake(id: Id) -> Option<&'static Arc<CreatureDef>> {
    revised_bestiary().get(&Id::new(&format!("{id}{REVISED_SUFFIX}")))
}

pub fn built_in_creature(id: Id) -> Option<&'static Arc<CreatureDef>> {
    if id.as_str().ends_with(REVISED_SUFFIX) { revised_bestiary() } else { bestiary() }.get(&id)
}

/// A built-in encounter file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    pub id: &'static str,
    pub title: &'static str,
    pub text: &'static str,
}

/// The sample encounters. The first is for the table, the next six are on the real-time clock, and the rest have maps.
pub fn samples() -> &'static [Sample] {
    macro_rules! samples {
        ($($id:literal: $title:literal),*) => {
            &[$(Sample { id: $id, title: $title, text: include_str!(concat!("../../../assets/samples/", $id, ".ron")) }),*]
        };
    }
    samples![
        "ambush": "Ambush at the Ford",
        "shield_duel": "Shield Duel",
        "last_stand": "Last Stand",
        "mage_fight": "Mage Fight",
        "parry_duel": "Parry Duel",
        "ember_king": "The Ember King",
        "horde": "The Horde", "keep": "The Border Keep", "cave": "The Chasm", "forest_road": "Fog on the Forest Road"
    ]
}

/// The image of a sample that has a map.
pub fn sample_map(id: &str) -> Option<&'static [u8]> {
    match id {
        "cave" => Some(include_bytes!("../../../assets/samples/cave.webp")),
        "forest_road" => Some(include_bytes!("../../../assets/samples/forest_road.webp")),
        "keep" => Some(include_bytes!("../../../assets/samples/keep.webp")),
        _ => None,
    }
}
