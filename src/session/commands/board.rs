//! Requests that put creatures on the board, move them and take them off.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{
    actions::refuse_for,
    context::Context,
    placing::{self, gives_position},
};
use crate::{
    data::schema::CreatureDef,
    rules::{
        agenda::{Arrival, MovementTask, Resolution, Walk},
        arena::Encounter,
        arrival,
        creature::{CreatureName, Life, Roster},
        journal::Fact,
        movement::plan_walk,
    },
    session::{
        fields,
        reply::{Done, Refusal},
        request::Setting,
    },
    units::{CreatureId, Feet, Point, Square},
};

pub fn make_room_for(cx: &Context, more: usize) -> Done {
    Ok(arrival::make_room_for(&cx.world, cx.arena, more)?)
}

/// A named creature, blank or from a stat block.
pub fn spawn(cx: &mut Context, name: &str, def: Option<&CreatureDef>, one_of_many: bool) -> Result<Entity, Refusal> {
    let who = arrival::spawn(&mut cx.world, cx.arena, name, def, one_of_many)?;
    let id = cx.id(who);
    cx.reply.created.push(id);
    Ok(who)
}

pub fn apply_fields(cx: &mut Context, who: Entity, fields: &[Setting]) -> Done {
    let pairs = fields.iter().map(|(path, value)| (path.as_str(), value.as_str()));
    cx.silently(|cx| fields::set_all(&mut cx.world, cx.arena, who, pairs)).map_err(|(_, error)| error.into())
}

pub fn new_creature(cx: &mut Context, name: &str, fields: &[Setting]) -> Done {
    let who = spawn(cx, name, None, false)?;
    apply_fields(cx, who, fields)?;
    if !gives_position(fields.iter().map(|(path, _)| path.as_str())) {
        placing::find_squares(cx, &[who]);
    }
    cx.note(who, Fact::Created);
    Ok(())
}

pub fn delete(cx: &mut Context, ids: &[CreatureId]) -> Done {
    let doomed = cx.names().creatures(ids)?;
    cx.resolve(|resolver| doomed.iter().for_each(|who| resolver.note(*who, || Fact::Deleted)));
    discard(cx, &doomed);
    Ok(())
}

/// Takes creatures off the board, and closes up the numbers of their namesakes.
pub fn discard(cx: &mut Context, doomed: &[Entity]) {
    let names: BTreeSet<_> = doomed.iter().map(|who| cx.of::<CreatureName>(*who).base.clone()).collect();
    let ids = cx.ids(doomed);
    cx.resolve(|resolver| resolver.agenda.remove_creatures(ids));
    cx.settle();
    names.iter().for_each(|name| arrival::close_up(&mut cx.world, cx.arena, name));
}

pub fn clear_dead(cx: &mut Context) -> Done {
    let everyone = cx.of_arena::<Roster>().members().iter();
    let dead: Vec<_> = everyone.filter(|(_, who)| *cx.of::<Life>(*who) == Life::Dead).map(|(id, _)| *id).collect();
    if dead.is_empty() { cx.confide("Nobody is dead.") } else { delete(cx, &dead) }
}

/// The game master's correction: it costs nothing and sets nothing off.
pub fn move_to(cx: &mut Context, id: CreatureId, to: Point) -> Done {
    cx.names().creature(id)?;
    let is_stepped = cx.ask(|fight| fight.rules.has_grid() && !fight.clock.is_realtime());
    let to = if is_stepped { Square::at(to).centre() } else { to };
    cx.submit(MovementTask::Place { who: id, to, how: Arrival::Corrected });
    Ok(())
}

pub fn walk(cx: &mut Context, id: CreatureId, to: Point, z: Option<Feet>, force: bool) -> Done {
    let who = cx.names().creature(id)?;
    match cx.ask(|fight| plan_walk(fight, who, to, z, force)) {
        Ok(way) => cx.submit(Resolution::Walk(Walk::along(id, way, force))),
        Err(obstacle) => return refuse_for(cx, who, "Walk", &[], obstacle),
    }
    cx.submit(Resolution::Review(id));
    Ok(())
}

pub fn place_marker(cx: &mut Context, spot: Point) -> Done {
    let encounter = Encounter { marker: spot, ..cx.of_arena::<Encounter>().clone() };
    cx.world.entity_mut(cx.arena).insert(encounter);
    cx.say(format!("The marker is at {spot}."))
}
