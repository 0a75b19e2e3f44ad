//! Library files as Bevy assets, which take effect when they load and again when they change.

use std::{path::PathBuf, sync::Arc};

use bevy::{
    asset::{AssetEventSystems, AssetLoader, LoadContext, io::Reader},
    prelude::*,
};

use super::SkirmishSystems;
use crate::data::{
    load::{self, FileError},
    lookup::Libraries,
    schema::Catalog,
};

/// A library file, named `*.skirmish.ron`. Its definitions hold in every arena for as long as you keep its handle.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Library {
    path: PathBuf,
    text: String,
}

impl Library {
    /// One from a text. `name` is what errors call it.
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        Self { path: name.into(), text: text.into() }
    }
}

/// A [`Library`] has been read. With an error, the definitions that it had before stay.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LibraryRead {
    /// Which one.
    pub library: AssetId<Library>,
    /// Its file, line and cause.
    pub error: Option<FileError>,
}

#[derive(TypePath)]
struct Loader;

impl AssetLoader for Loader {
    type Asset = Library;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, (): &(), context: &mut LoadContext<'_>) -> Result<Library> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(Library { path: context.path().path().into(), text: load::decode(bytes)? })
    }

    fn extensions(&self) -> &[&str] {
        &["skirmish.ron"]
    }
}

pub(super) struct LibraryAssets;

impl Plugin for LibraryAssets {
    fn build(&self, app: &mut App) {
        register(app);
    }

    // `AssetPlugin` may be added after the rules.
    fn finish(&self, app: &mut App) {
        register(app);
    }
}

fn register(app: &mut App) {
    if app.world().contains_resource::<AssetServer>() && !app.world().contains_resource::<Assets<Library>>() {
        app.init_asset::<Library>()
            .register_asset_loader(Loader)
            .add_message::<LibraryRead>()
            .add_systems(PostUpdate, shelve.after(AssetEventSystems).before(SkirmishSystems));
    }
}

fn shelve(
    mut events: MessageReader<AssetEvent<Library>>,
    mut news: MessageWriter<LibraryRead>,
    assets: Res<Assets<Library>>,
    mut libraries: ResMut<Libraries>,
    mut shelved: Local<Vec<(AssetId<Library>, Arc<Catalog>)>>,
) {
    for event in events.read() {
        let (AssetEvent::Added { id } | AssetEvent::Modified { id } | AssetEvent::Removed { id }) = *event else {
            continue;
        };
        let former = shelved.iter().find(|(own, _)| *own == id).map(|(_, catalog)| catalog.clone());
        let is_former = |shelf: &Arc<Catalog>| former.as_ref().is_some_and(|former| Arc::ptr_eq(former, shelf));
        let others: Vec<_> = libraries.0.iter().filter(|shelf| !is_former(shelf)).map(|shelf| &**shelf).collect();
        let read = assets.get(id).map(|library| load::load_text(&library.text, &library.path, &others)).transpose();
        if assets.contains(id) {
            news.write(LibraryRead { library: id, error: read.as_ref().err().cloned() });
        }
        let Ok(loaded) = read else { continue };
        let place = libraries.0.iter().position(is_former).unwrap_or(0);
        libraries.0.retain(|shelf| !is_former(shelf));
        shelved.retain(|(own, _)| *own != id);
        if let Some(catalog) = loaded.map(|loaded| Arc::new(loaded.catalog)) {
            libraries.0.insert(place, catalog.clone());
            shelved.push((id, catalog));
        }
    }
}
