//! The ground as someone sees it: the map, walls, zones and the fog of war.

use std::sync::Arc;

use bevy::prelude::*;

use super::{table::side_of, viewer::Viewer};
use crate::{
    data::{
        picture::{Backdrop, Picture, PictureKey, Pictures},
        schema::{DoorState, Ground, Light, Outline, Wall, WallKind},
    },
    rules::{
        access::{Fight, ask},
        agenda::Zone,
        fog, map,
    },
    units::{Id, Point, Segment, Square, SquareSet},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenery {
    /// The map's bottom left and top right corners.
    pub bounds: Option<(Point, Point)>,
    /// All of the map, so whoever draws it for the players must cover it with the fog.
    pub picture: Option<Arc<Picture>>,
    pub walls: Vec<WallShape>,
    pub zones: Vec<ZoneShape>,
    pub has_grid: bool,
    /// Positions count for something.
    #[cfg_attr(not(feature = "web"), allow(dead_code, reason = "only a page hides its board"))]
    pub has_map: bool,
    pub is_dark: bool,
    pub fog: Option<Fog>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fog {
    /// What the party sees now.
    pub seen: SquareSet,
    /// That, and what it has seen.
    pub explored: SquareSet,
    /// Whether what is not explored is blacked out, or only dimmed for the game master.
    pub is_opaque: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WallShape {
    /// For the game master only.
    pub name: Option<Id>,
    pub from: Point,
    pub to: Point,
    pub kind: WallKind,
    /// The players are not told of a lock.
    pub state: DoorState,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ZoneShape {
    /// Empty for the players where the game master laid it.
    pub name: String,
    pub outline: Outline,
    pub ground: Ground,
    /// Of its maker.
    pub side: Option<Id>,
    /// Part of the ground, and no spell.
    pub is_fixed: bool,
}

pub(super) fn picture(world: &World, key: PictureKey) -> Option<Arc<Picture>> {
    world.get_resource::<Pictures>()?.get(key).cloned()
}

impl Scenery {
    pub fn of(viewer: Viewer) -> Self {
        let backdrop = viewer.world.get::<Backdrop>(viewer.arena);
        ask(viewer.world, viewer.arena, |fight| {
            let fog = fight.rules.fog.then(|| {
                let (seen, mut explored) = (fog::party_view(fight), fight.explored().0.clone());
                explored.add(&seen);
                Fog { seen, explored, is_opaque: !viewer.is_gm() }
            });
            let known = fog.as_ref().filter(|fog| fog.is_opaque);
            let zones = fight.zones.0.iter().filter(|zone| is_known(viewer, fight, zone, known));
            Self {
                bounds: fight.encounter.bounds,
                picture: backdrop.and_then(|map| picture(viewer.world, map.picture?)),
                walls: walls(viewer, fight, known),
                zones: zones.map(|zone| ZoneShape::of(viewer, fight, zone)).collect(),
                has_grid: fight.rules.has_grid(),
                has_map: fight.rules.map,
                is_dark: fight.encounter.light == Light::Dark,
                fog,
            }
        })
    }
}

fn is_known(viewer: Viewer, fight: &Fight, zone: &Zone, fog: Option<&Fog>) -> bool {
    let mut tied = zone.holding.giver.into_iter().chain(zone.follows);
    let outline = map::outline_of(fight, zone);
    // A bank of fog hides its own squares, and is seen from the square beside it.
    let is_near = |square: Square| {
        let centre = square.centre();
        outline.meets(Segment::new(centre, centre.towards(outline.middle(), crate::units::Feet::SQUARE)))
    };
    tied.all(|id| fight.entity(id).is_none_or(|who| viewer.sees(&fight.who(who))))
        && fog.is_none_or(|fog| if zone.is_fixed { &fog.explored } else { &fog.seen }.iter().any(is_near))
}

impl ZoneShape {
    fn of(viewer: Viewer, fight: &Fight, zone: &Zone) -> Self {
        let maker = zone.holding.giver.and_then(|id| fight.entity(id));
        Self {
            name: if viewer.is_gm() || !zone.is_fixed { zone.holding.name().to_owned() } else { String::new() },
            outline: map::outline_of(fight, zone),
            ground: zone.ground,
            side: maker.and_then(|maker| side_of(fight.identity(maker))),
            is_fixed: zone.is_fixed,
        }
    }
}

fn walls(viewer: Viewer, fight: &Fight, fog: Option<&Fog>) -> Vec<WallShape> {
    let mut shapes = Vec::new();
    for wall in fight.walls().all() {
        let (parts, state) = (
            fog.map_or_else(|| vec![wall.segment()], |fog| parts_beside(wall, &fog.explored)),
            fight.encounter.door(wall.name),
        );
        let is_in_sight = || fog.is_none_or(|fog| !parts_beside(wall, &fog.seen).is_empty());
        let state =
            if viewer.is_gm() || (state == DoorState::Open && is_in_sight()) { state } else { DoorState::Closed };
        let name = viewer.is_gm().then_some(wall.name);
        shapes.extend(parts.into_iter().map(|Segment { from, to }| WallShape {
            name,
            from,
            to,
            kind: wall.kind,
            state,
        }));
    }
    shapes
}

/// The stretches of a wall that run beside some squares.
fn parts_beside(wall: &Wall, squares: &SquareSet) -> Vec<Segment> {
    const MOST_PIECES: f64 = 400.0;
    let (line, (x, y)) = (wall.segment(), wall.from.offset(wall.to));
    let length = line.length().to_f64().max(0.001);
    let (pieces, aside) = ((length / 2.5).ceil().min(MOST_PIECES), 2.4 / length);
    let mut parts: Vec<Segment> = Vec::new();
    for piece in (0..pieces as u32).map(f64::from) {
        let middle = line.at((piece + 0.5) / pieces);
        if [aside, -aside].into_iter().any(|side| squares.holds(Square::at(middle.shifted(-y * side, x * side)))) {
            let (from, to) = (line.at(piece / pieces), line.at((piece + 1.0) / pieces));
            match parts.last_mut().filter(|last| last.to == from) {
                Some(last) => last.to = to,
                None => parts.push(Segment::new(from, to)),
            }
        }
    }
    parts
}
