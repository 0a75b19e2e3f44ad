//! The window's settings, and the versioned wrapping that every small file here shares.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Store, keep, set_aside};
use crate::{data::schema::ron_dialect, session::Refusal};

const VERSION: u32 = 1;
const SETTINGS: &str = "settings.ron";

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    data: T,
}

impl Store {
    /// The stored settings, or else the defaults. Give `T` `#[serde(default)]`, so that it can grow.
    pub fn settings<T: DeserializeOwned + Default>(&self) -> T {
        read_versioned(&self.root.join(SETTINGS)).unwrap_or_default()
    }

    /// Stores the settings. A damaged or newer file is set aside first.
    pub fn save_settings<T: Serialize + DeserializeOwned>(&self, settings: &T) -> Result<(), Refusal> {
        let path = self.root.join(SETTINGS);
        if path.exists() && read_versioned::<T>(&path).is_none() {
            set_aside(&path)?;
        }
        write_versioned(&path, settings)
    }
}

pub(super) fn read_versioned<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let text = fs::read_to_string(path).ok()?;
    let file: Versioned<T> = ron_dialect().from_str(text.trim_start_matches('\u{feff}')).ok()?;
    (file.version <= VERSION).then_some(file.data)
}

pub(super) fn write_versioned<T: Serialize>(path: &Path, data: &T) -> Result<(), Refusal> {
    let text = ron_dialect()
        .to_string_pretty(&Versioned { version: VERSION, data }, ron::ser::PrettyConfig::default())
        .map_err(|error| Refusal::new(format!("Cannot write {}: {error}", path.display())))?;
    keep(path, &text)
}
