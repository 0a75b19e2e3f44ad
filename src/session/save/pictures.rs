//! How a save travels with its pictures. A copy holds them. A file that is written again after every change keeps
//! them in a folder beside it, so that each is written once.

use std::{collections::BTreeMap, fmt::Write, fs, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use bevy::prelude::World;

use super::write_atomically;
use crate::data::{
    load::{FileError, MAX_FILE_BYTES, read_bytes},
    picture::{Picture, PictureKey, Pictures},
};

const FOLDER: &str = "skirmish-pictures";

fn mentioned<'a>(world: &'a World, text: &str) -> Vec<&'a Picture> {
    let Some(pictures) = world.get_resource::<Pictures>().filter(|all| !all.is_empty()) else { return Vec::new() };
    PictureKey::all_in(text).into_iter().filter_map(|key| Some(&**pictures.get(key)?)).collect()
}

/// The save with its pictures inside it, and those that would take it past the limit for a file.
fn embed(world: &World, mut text: String) -> (String, Vec<&Picture>) {
    let pictures = mentioned(world, &text);
    if pictures.is_empty() {
        return (text, pictures);
    }
    text.truncate(text.rfind(')').unwrap_or(text.len()));
    text.push_str("pictures: {\n");
    let mut left_out = Vec::new();
    for picture in pictures {
        if (text.len() + picture.bytes().len().div_ceil(3) * 4 + 4096) as u64 > MAX_FILE_BYTES {
            left_out.push(picture);
            continue;
        }
        write!(text, "\"{}\": \"", picture.key).ok();
        BASE64_STANDARD.encode_string(picture.bytes(), &mut text);
        text.push_str("\",\n");
    }
    (text + "},\n)\n", left_out)
}

/// A save that holds its pictures.
pub fn with_pictures(world: &World, text: String) -> String {
    embed(world, text).0
}

/// Writes a save as one file that can be sent to someone.
pub fn write_whole(world: &World, path: &Path, text: String) -> Result<(), FileError> {
    let (text, left_out) = embed(world, text);
    keep_beside(path, &left_out)?;
    write_atomically(path, &text)
}

/// Writes a save that will soon be written again. The fight is kept even if a picture cannot be.
pub fn write_again(world: &World, path: &Path, text: &str) -> Result<(), FileError> {
    let kept = keep_beside(path, &mentioned(world, text));
    write_atomically(path, text).and(kept)
}

fn keep_beside(save: &Path, pictures: &[&Picture]) -> Result<(), FileError> {
    let folder = save.with_file_name(FOLDER);
    for picture in pictures {
        let path = folder.join(picture.file_name());
        if !fs::metadata(&path).is_ok_and(|file| file.len() == picture.bytes().len() as u64) {
            // A folder that cannot be made is reported by the writing.
            fs::create_dir(&folder).ok();
            write_atomically(&path, picture.bytes())?;
        }
    }
    Ok(())
}

/// Takes in the pictures that a save mentions, from inside it or beside it. One that is not whole is left out.
pub fn gather(world: &mut World, text: &str, path: &Path, embedded: &BTreeMap<String, &str>) {
    let mut pictures = world.get_resource_or_init::<Pictures>();
    let folder = path.with_file_name(FOLDER);
    for key in PictureKey::all_in(text) {
        let is_whole = |bytes| Picture::new(bytes).ok().filter(|picture| picture.key == key);
        let inside = || is_whole(BASE64_STANDARD.decode(embedded.get(&key.to_string())?).ok()?);
        let beside = |extension| is_whole(read_bytes(&folder.join(format!("{key}.{extension}"))).ok()?);
        if pictures.get(key).is_none()
            && let Some(picture) = inside().or_else(|| ["png", "jpg", "webp"].into_iter().find_map(beside))
        {
            pictures.add(picture);
        }
    }
}
