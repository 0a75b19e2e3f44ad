//! Requests that put creatures on the board, move them and take them off.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{
    context::Context,
    placing::{self, gives_position},
};
use crate::{
    data::schema::CreatureDef,
    rules::{Agenda, Combatant, CreatureName, Encounter, Fact, Life, Membership, Roster, settle},
    session::{
        fields::{self, apply_stat_block, assign_name, close_up},
        reply::{Done, Refusal, refuse},
        request::Setting,
    },
    units::{CreatureId, MAX_CREATURES, Point},
};

pub fn make_room_for(cx: &Context, more: usize) -> Done {
    if cx.of_arena::<Roster>().members().len().saturating_add(more) > MAX_CREATURES {
        return refuse("That is past the limit of 100,000 creatures on a board.");
    }
    Ok(())
}

/// A named creature, blank or from a stat block.
pub fn spawn(cx: &mut Context, name: &str, def: Option<&CreatureDef>, one_of_many: bool) -> Result<Entity, Refusal> {
    make_room_for(cx, 1)?;
    let who = cx.world.spawn(Combatant::in_arena(cx.arena)).id();
    assign_name(&mut cx.world, cx.arena, who, name, one_of_many)?;
    if let Some(def) = def {
        cx.silently(|cx| apply_stat_block(&mut cx.world, cx.arena, who, def))?;
    }
    cx.reply.created.push(cx.of::<Membership>(who).id);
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
    cx.on_board(|board| board.note(who, || Fact::Created));
    Ok(())
}

pub fn delete(cx: &mut Context, ids: &[CreatureId]) -> Done {
    let doomed = cx.names().creatures(ids)?;
    cx.on_board(|board| doomed.iter().for_each(|who| board.note(*who, || Fact::Deleted)));
    discard(cx, &doomed);
    Ok(())
}

/// Takes creatures off the board, and closes up the numbers of their namesakes.
pub fn discard(cx: &mut Context, doomed: &[Entity]) {
    let names: BTreeSet<_> = doomed.iter().map(|who| cx.of::<CreatureName>(*who).base.clone()).collect();
    cx.on_board(|board| board.delete(doomed));
    settle(&mut cx.world);
    names.iter().for_each(|name| close_up(&mut cx.world, cx.arena, name));
}

pub fn clear_dead(cx: &mut Context) -> Done {
    let everyone = cx.of_arena::<Roster>().members().iter();
    let dead: Vec<_> = everyone.filter(|(_, who)| *cx.of::<Life>(*who) == Life::Dead).map(|(id, _)| *id).collect();
    if dead.is_empty() { cx.confide("Nobody is dead.") } else { delete(cx, &dead) }
}

pub fn move_to(cx: &mut Context, id: CreatureId, to: Point) -> Done {
    let who = cx.names().creature(id)?;
    cx.world.resource_mut::<Agenda>().touch(who);
    cx.on_board(|board| {
        if board.order.turn == Some(id) {
            let distance = board.spot(who).distance(to);
            board.economy_mut(who).moved = board.economy(who).moved + distance;
        }
        board.relocate(who, to);
    });
    Ok(())
}

pub fn place_marker(cx: &mut Context, spot: Point) -> Done {
    let encounter = Encounter { marker: spot, ..cx.of_arena::<Encounter>().clone() };
    cx.world.entity_mut(cx.arena).insert(encounter);
    cx.say(format!("The marker is at {spot}."))
}
