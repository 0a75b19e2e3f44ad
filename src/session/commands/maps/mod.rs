//! Lays maps and the ground of encounter files, and puts pictures on tokens.

use std::path::Path;

use bevy::prelude::*;

use super::{context::Context, ground};
use crate::{
    data::{
        load::{self, FileError, Located, Place, Terrain},
        picture::{Backdrop, Grid, Picture, PictureKey, Pictures, Portrait, vtt},
        schema::{DoorState, Ground, Light, Outline, Wall, WallKind},
    },
    rules::arena::{Encounter, Walls, Zones},
    session::{
        files::Files,
        reply::{Done, Refusal, refuse},
        request::maps::{Fit, MapsRequest},
    },
    units::Id,
};

/// The key of a creature's picture in an encounter file.
pub const PICTURE: &str = "picture";

pub fn perform(cx: &mut Context, files: &Files, request: &MapsRequest) -> Done {
    match request {
        MapsRequest::Lay { file, fit } => {
            let path = files.locate(file);
            lay(cx, &path, load::read_bytes(&path)?, *fit)
        }
        MapsRequest::Align(fit) => {
            let backdrop = laid(cx)?;
            let grid = fitted(backdrop.grid, *fit)?;
            set_backdrop(cx, Some(Backdrop { grid, ..backdrop }));
            cx.confide(format!("A square of the map is {} pixels wide.", grid.square))
        }
        MapsRequest::Remove => {
            laid(cx)?;
            set_backdrop(cx, None);
            survey(cx, None)?;
            cx.confide("The map is removed.")
        }
        MapsRequest::Portray(ids, file) => {
            let key = file.as_ref().map(|file| read_picture(cx, &files.locate(file))).transpose()?;
            for who in cx.names().creatures(ids)? {
                match key {
                    Some(key) => cx.world.entity_mut(who).insert(Portrait(key)),
                    None => cx.world.entity_mut(who).remove::<Portrait>(),
                };
            }
            cx.confide(if key.is_some() { "The picture is on." } else { "The picture is off." })
        }
    }
}

fn laid(cx: &Context) -> Result<Backdrop, Refusal> {
    cx.world.get::<Backdrop>(cx.arena).cloned().ok_or_else(|| Refusal::new("There is no map. 'map FILE' lays one."))
}

fn fitted(grid: Grid, fit: Fit) -> Result<Grid, Refusal> {
    Ok(Grid { square: fit.square.unwrap_or(grid.square), offset: fit.offset.unwrap_or(grid.offset) }.check()?)
}

fn keep(cx: &mut Context, picture: Picture) -> PictureKey {
    cx.world.get_resource_or_init::<Pictures>().add(picture)
}

fn read_picture(cx: &mut Context, path: &Path) -> Result<PictureKey, FileError> {
    let picture = Picture::checked(load::read_bytes(path)?).map_err(|cause| FileError::new(path, cause))?;
    Ok(keep(cx, picture))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn set_backdrop(cx: &mut Context, backdrop: Option<Backdrop>) {
    let bounds = backdrop.as_ref().filter(|backdrop| backdrop.pixels != (0, 0)).map(Backdrop::corners);
    let encounter = Encounter { bounds, ..cx.of_arena::<Encounter>().clone() };
    let mut arena = cx.world.entity_mut(cx.arena);
    arena.insert(encounter).remove::<Backdrop>();
    backdrop.map(|backdrop| arena.insert(backdrop));
}

fn lay(cx: &mut Context, path: &Path, bytes: Vec<u8>, fit: Fit) -> Done {
    let name = name_of(path);
    let (picture, surveyed) = if Picture::starts(&bytes) {
        (Ok(Picture::checked(bytes).map_err(|cause| FileError::new(path, cause))?), None)
    } else {
        let (picture, surveyed) = vtt::read(&bytes).map_err(|cause| FileError::new(path, cause))?;
        (picture, Some(surveyed))
    };
    // With no picture, any scale gives the map its size.
    let stated =
        surveyed.as_ref().map_or((0, 0), |own| ((own.squares.0 * 100.0) as u32, (own.squares.1 * 100.0) as u32));
    let pixels = picture.as_ref().map_or(stated, |picture| picture.pixels);
    let grid = surveyed
        .as_ref()
        .map_or_else(|| Grid::guess(&name, pixels), |own| Grid::of(f64::from(pixels.0) / own.squares.0));
    let grid = fitted(grid, fit)?;
    let [columns, rows] = [pixels.0, pixels.1].map(|side| (f64::from(side) / grid.square.to_f64()).round());
    let mut told = format!("The map is {name}: {columns} by {rows} squares");
    told += &match &surveyed {
        Some(own) => {
            let count = |kind| own.walls.iter().filter(|(_, own)| *own == kind).count();
            let [walls, doors, windows] = [WallKind::Wall, WallKind::Door, WallKind::Window].map(count);
            format!(". Wall segments: {walls}. Doors: {doors}. Windows: {windows}. Lights: {}.", own.lights.len())
        }
        None => format!(" of {} pixels. 'map --square PIXELS' lines the grid up.", grid.square),
    };
    if let Err(cause) = &picture {
        told += &format!(" It has no picture: {cause}.");
    }
    let picture = picture.ok().map(|picture| keep(cx, picture));
    set_backdrop(cx, Some(Backdrop { name, picture, pixels, grid }));
    survey(cx, surveyed)?;
    cx.confide(told)
}

/// Whether a wall or a light came in a map's file, which names them `map_door_3`.
fn is_of_map(name: Id) -> bool {
    name.as_str().starts_with("map_") && name.as_str().ends_with(|last: char| last.is_ascii_digit())
}

/// Replaces the walls and lights of the last map with those of the next.
fn survey(cx: &mut Context, surveyed: Option<vtt::Survey>) -> Done {
    let mut walls: Vec<_> = cx.of_arena::<Walls>().all().iter().filter(|wall| !is_of_map(wall.name)).copied().collect();
    ground::set_walls(cx, walls.clone())?;
    let mut zones = cx.of_arena::<Zones>().clone();
    zones.0.retain(|zone| !is_of_map(zone.holding.def.id));
    cx.world.entity_mut(cx.arena).insert(zones);
    let Some(surveyed) = surveyed else { return Ok(()) };
    let mut counts = [0; WallKind::ALL.len()];
    for (line, kind) in surveyed.walls {
        counts[kind as usize] += 1;
        let name = Id::new(&format!("map_{kind}_{}", counts[kind as usize]));
        walls.push(Wall { name, from: line.from, to: line.to, kind });
    }
    ground::set_walls(cx, walls)?;
    for (number, (spot, reach)) in (1..).zip(surveyed.lights) {
        let lit = Ground { light: true, ..default() };
        ground::lay_zone(cx, Id::new(&format!("map_light_{number}")), Outline::Sphere(spot, reach), lit, None)?;
    }
    let light = if surveyed.is_dark { Light::Dark } else { Light::Bright };
    let encounter = Encounter { light, ..cx.of_arena::<Encounter>().clone() };
    cx.world.entity_mut(cx.arena).insert(encounter);
    Ok(())
}

fn beside(place: &Place, name: &str) -> std::path::PathBuf {
    place.file.with_file_name(name.replace('\\', "/"))
}

/// A picture that cannot be read costs only itself: the token keeps a key that nothing answers to.
pub fn portray_from_file(cx: &mut Context, who: Entity, setting: &Located) {
    let key = read_picture(cx, &beside(&setting.place, &setting.value));
    cx.world.entity_mut(who).insert(Portrait(key.unwrap_or_else(|_| PictureKey::of(setting.value.as_bytes()))));
}

/// The `map`, `walls` and `zones` of an encounter file.
pub fn lay_terrain(cx: &mut Context, terrain: &Terrain) -> Done {
    if let Some((map, place)) = &terrain.map {
        let (path, fit) = (beside(place, &map.image), Fit { square: map.square, offset: map.offset });
        let grid = fitted(Grid::of(100.0), fit).map_err(|error| place.error(error))?;
        let built_in = map.image.strip_prefix("builtin:").and_then(load::sample_map);
        let bytes = built_in.map_or_else(|| load::read_bytes(&path), |bytes| Ok(bytes.to_vec()));
        match bytes.map_err(Refusal::from).and_then(|bytes| lay(cx, &path, bytes, fit)) {
            // Such a file holds the walls too, and the fight is not the same without them.
            Err(error) if map.image.to_lowercase().ends_with("vtt") => return Err(place.error(error).into()),
            Err(_) => set_backdrop(cx, Some(Backdrop { name: name_of(&path), picture: None, pixels: (0, 0), grid })),
            Ok(()) => {}
        }
    }
    if !terrain.walls.is_empty() {
        let is_kept = |wall: &&Wall| terrain.walls.iter().all(|(name, ..)| *name != wall.name);
        let mut walls: Vec<_> = cx.of_arena::<Walls>().all().iter().filter(is_kept).copied().collect();
        let mut encounter = cx.of_arena::<Encounter>().clone();
        for (name, def, place) in &terrain.walls {
            if def.through.len() < 2 || def.through.windows(2).any(|ends| ends[0] == ends[1]) {
                return refuse(place.error("a wall goes through two spots or more, each unlike the last").to_string());
            }
            let piece =
                |ends: &[_]| Wall { name: *name, from: Into::into(ends[0]), to: Into::into(ends[1]), kind: def.kind };
            walls.extend(def.through.windows(2).map(piece));
            encounter.doors.extend((def.state != DoorState::Closed).then_some((*name, def.state)));
        }
        cx.world.entity_mut(cx.arena).insert(encounter);
        ground::set_walls(cx, walls)?;
    }
    for (name, def, place) in &terrain.zones {
        let outline = def.outline().ok_or_else(|| place.error("a zone needs either a sphere or a rect"))?;
        ground::lay_zone(cx, *name, outline, def.ground(), def.damage.as_ref()).map_err(|error| place.error(error))?;
    }
    Ok(())
}
