//! Handles requests about walls, doors, zones and measuring.

use std::sync::Arc;

use bevy::prelude::*;

use super::{board, context::Context};
use crate::{
    data::schema::{
        Cue, DamageDice, DoorState, FeatureDef, Ground, MAX_WALLS, Outcome, Outline, Trigger, Wall, WallKind,
    },
    rules::{
        agenda::{EffectTask, Resolution, Zone},
        arena::{Encounter, Explored, Walls, Zones},
        creature::{Roster, change},
        map, modifiers,
        values::Holding,
    },
    session::{
        reply::{Done, refuse},
        request::ground::GroundRequest,
    },
    units::{CreatureId, Feet, Id, MAX_EFFECTS, Point, Segment, Square, unknown},
    view::Line,
};

/// The most squares that one request uncovers.
const MAX_FOG_SQUARES: i64 = 1_000_000;

/// Whether the request ends what is waiting first.
pub fn goes_on(request: &GroundRequest) -> bool {
    !matches!(request, GroundRequest::Measure(..))
}

pub fn perform(cx: &mut Context, request: &GroundRequest) -> Done {
    match request {
        GroundRequest::Wall(wall) => draw_wall(cx, *wall),
        GroundRequest::RemoveWall(name) => remove_wall(cx, *name),
        GroundRequest::Door(name, state) => set_door(cx, *name, *state),
        GroundRequest::Zone { name, outline, ground, damage } => {
            lay_zone(cx, *name, *outline, *ground, damage.as_ref())?;
            cx.confide(format!("Zone {} is laid.", name.title()))
        }
        GroundRequest::RemoveZone(name) => remove_zone(cx, *name),
        GroundRequest::Measure(from, to) => measure(cx, *from, *to),
        GroundRequest::Fog { from, to, uncovers } => paint_fog(cx, Segment::new(*from, *to).corners(), *uncovers),
        GroundRequest::Fly { who, to, z, force } => board::walk(cx, *who, *to, Some(*z), *force),
    }
}

/// Replaces all walls. A door that is gone takes its state along.
pub fn set_walls(cx: &mut Context, walls: Vec<Wall>) -> Done {
    if walls.len() > MAX_WALLS {
        return refuse("That is past the limit of 100,000 wall segments.");
    }
    let mut doors = cx.of_arena::<Encounter>().doors.clone();
    doors.retain(|name, _| walls.iter().any(|wall| wall.name == *name && wall.kind == WallKind::Door));
    change(&mut cx.world, cx.arena, |encounter: &mut Encounter| encounter.doors = doors);
    cx.world.entity_mut(cx.arena).insert(Walls::from(walls));
    Ok(())
}

fn draw_wall(cx: &mut Context, wall: Wall) -> Done {
    if wall.from == wall.to {
        return refuse("A wall needs two ends that differ.");
    }
    let others = cx.of_arena::<Walls>().all().iter().filter(|other| other.name != wall.name);
    set_walls(cx, others.copied().chain([wall]).collect())?;
    cx.confide(format!("{} runs from {} to {}.", wall.name.title(), wall.from, wall.to))
}

/// The players learn no names of walls that they have not seen.
fn no_such(cx: &Context, what: &str, name: Id, known: impl Iterator<Item = Id>) -> Done {
    Err(unknown(what, name.as_str(), known.filter(|_| cx.viewer().is_gm())).into())
}

fn remove_wall(cx: &mut Context, name: Id) -> Done {
    let all = cx.of_arena::<Walls>().all();
    if all.iter().all(|wall| wall.name != name) {
        return no_such(cx, "wall", name, all.iter().map(|wall| wall.name));
    }
    set_walls(cx, all.iter().filter(|wall| wall.name != name).copied().collect())?;
    cx.confide(format!("{} is removed.", name.title()))
}

fn set_door(cx: &mut Context, door: Id, state: DoorState) -> Done {
    let all = cx.of_arena::<Walls>().all();
    match all.iter().find(|wall| wall.name == door) {
        None => {
            return no_such(
                cx,
                "door",
                door,
                all.iter().filter(|wall| wall.kind == WallKind::Door).map(|wall| wall.name),
            );
        }
        Some(wall) if wall.kind != WallKind::Door => {
            return refuse(format!("{} is no door. Draw it again with --door.", door.title()));
        }
        Some(_) => {}
    }
    if (cx.of_arena::<Encounter>().door(door), state) == (DoorState::Locked, DoorState::Open) {
        return refuse(format!("{} is locked. Unlock it first.", door.title()));
    }
    cx.submit(EffectTask::Door { door, state, by: None });
    cx.confide(format!("{} is {state}.", door.title()))
}

/// Its damage comes on first entering in a turn, and on starting a turn there.
pub fn lay_zone(cx: &mut Context, name: Id, outline: Outline, ground: Ground, damage: Option<&DamageDice>) -> Done {
    if matches!(outline, Outline::Sphere(_, size) | Outline::Strip(.., size) if size < Feet::ZERO)
        || ground.pit < Feet::ZERO
    {
        return refuse("A radius or a depth cannot be negative.");
    }
    if let Some(named) = damage.and_then(|damage| damage.damage_type).filter(|named| !cx.defs().types().contains(named))
    {
        return Err(unknown("damage type", named.as_str(), cx.defs().types()).into());
    }
    let mut zones = cx.of_arena::<Zones>().clone();
    zones.0.retain(|zone| !(zone.is_fixed && zone.holding.def.id == name));
    if zones.0.len() >= MAX_EFFECTS {
        return refuse("That is past the limit of 1,000 zones on a board.");
    }
    let hurts = |on: Cue| {
        let does = vec![Outcome::Damage(vec![damage?.clone()])];
        Some(Trigger { once_a_turn: on == Cue::Enters, quiet: true, ..Trigger::new(on, None, does) })
    };
    let triggers = [Cue::Enters, Cue::StartsTurn].into_iter().filter_map(hurts).collect();
    let def = Arc::new(FeatureDef { id: name, name: name.title(), triggers, ..default() });
    let (radius, shape) =
        if let Outline::Sphere(_, radius) = outline { (radius, None) } else { (Feet::ZERO, Some(outline)) };
    let holding = Holding { is_place: true, ..Holding::of(&def) };
    zones.0.push(Zone { holding, spot: outline.middle(), radius, shape, ground, is_fixed: true, ..default() });
    cx.world.entity_mut(cx.arena).insert(zones);
    if ground.pit > Feet::ZERO {
        cx.of_arena::<Roster>().members().to_vec().into_iter().for_each(|(id, _)| cx.submit(Resolution::Review(id)));
    }
    Ok(())
}

fn remove_zone(cx: &mut Context, name: Id) -> Done {
    let zones = &cx.of_arena::<Zones>().0;
    if zones.iter().all(|zone| zone.holding.def.id != name) {
        return no_such(cx, "zone", name, zones.iter().map(|zone| zone.holding.def.id));
    }
    cx.submit(EffectTask::RemoveZone(name));
    cx.confide(format!("Zone {} is removed.", name.title()))
}

fn measure(cx: &mut Context, from: CreatureId, to: CreatureId) -> Done {
    let (from, to) = (cx.names().creature(from)?, cx.names().creature(to)?);
    if cx.names().is_secret(from) || cx.names().is_secret(to) {
        return refuse("That cannot be measured.");
    }
    let (distance, cover, sees) = cx.ask(|fight| {
        (map::distance(fight, from, to), map::cover(fight, from, to), modifiers::perceives(fight, from, to))
    });
    let distance = (distance.to_f64() * 10.0).round() / 10.0;
    let sight = if sees { "yes" } else { "no" };
    cx.say_all(
        [format!("Distance: {distance} ft"), format!("Cover: {cover}"), format!("Sight: {sight}")].map(Line::from),
    )
}

fn paint_fog(cx: &mut Context, corners: [Point; 2], uncovers: bool) -> Done {
    let [low, high] = corners.map(Square::at);
    if i64::from(high.0 - low.0 + 1) * i64::from(high.1 - low.1 + 1) > MAX_FOG_SQUARES {
        return refuse("That is past the limit of 1,000,000 squares at a time.");
    }
    change(&mut cx.world, cx.arena, |Explored(squares): &mut Explored| {
        low.up_to(high).for_each(|square| if uncovers { _ = squares.insert(square) } else { squares.remove(square) });
    });
    cx.confide(if uncovers { "The fog is lifted there." } else { "The fog is back there." })
}
