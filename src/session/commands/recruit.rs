//! Bringing creatures into the combat.

use bevy::prelude::*;

use super::{
    board, combat,
    context::Context,
    placing::{self, gives_position},
};
use crate::{
    data::{
        load,
        schema::{Kind, Stat},
    },
    rules::{
        agenda::TurnTask,
        arena::{Encounter, TurnOrder},
        creature::{Health, Identity, Initiative, Position, change},
    },
    session::{
        fields,
        reply::{Done, Refusal, refuse},
        request::{Enlist, Recruits},
    },
    units::{Feet, Id},
    view::words,
};

pub fn add(cx: &mut Context, enlist: &Enlist) -> Done {
    combat::require_combat(cx)?;
    let is_named = matches!(enlist.recruits, Recruits::Creatures(_) | Recruits::Library { .. });
    let free = if is_named { Vec::new() } else { cx.ask(|fight| fight.bystanders()) };
    let bystanders = || free.iter().copied();
    let recruits = match &enlist.recruits {
        Recruits::Creatures(ids) => {
            cx.names().creatures(ids)?.into_iter().map(|who| free_to_join(cx, who)).collect::<Result<_, _>>()?
        }
        Recruits::Library { id, count } => summon(cx, *id, *count, enlist.rolled_hp)?,
        Recruits::Radius { feet, .. } if *feet < Feet::ZERO => return refuse("A radius cannot be negative."),
        Recruits::Radius { feet, around } => {
            let centre = match around {
                Some(id) => cx.of::<Position>(cx.names().creature(*id)?).spot,
                None => cx.of_arena::<Encounter>().marker,
            };
            bystanders().filter(|who| centre.within(*feet, cx.of::<Position>(*who).spot)).collect()
        }
        Recruits::Group(group) => {
            cx.names().find_group(group.as_str())?;
            bystanders().filter(|who| cx.of::<Identity>(*who).group == Some(*group)).collect()
        }
        Recruits::Everyone => bystanders().collect(),
    };
    for &who in &recruits {
        if let Some(secrecy) = enlist.secrecy {
            cx.world.entity_mut(who).insert(secrecy);
        }
        board::apply_fields(cx, who, &enlist.fields)?;
    }
    if matches!(enlist.recruits, Recruits::Library { .. })
        && !gives_position(enlist.fields.iter().map(|(path, _)| path.as_str()))
    {
        placing::find_squares(cx, &recruits);
    }
    let joining: Vec<_> = recruits.iter().copied().filter(|who| !cx.of::<Initiative>(*who).in_combat()).collect();
    cx.submit(TurnTask::Join(cx.ids(&joining), enlist.together));
    cx.settle();
    let viewer = cx.viewer();
    let seen = words::count(
        recruits.iter().filter(|who| viewer.name(&viewer.who(**who)).is_some()).count() as u64,
        "combatant",
    );
    match &enlist.recruits {
        Recruits::Radius { feet, .. } => cx.say(format!("Added {seen} within {feet} feet")),
        Recruits::Group(group) => cx.confide(format!("Added {seen} from {group}")),
        Recruits::Everyone if recruits.is_empty() => cx.confide("There is nobody left to add."),
        _ => Ok(()),
    }
}

fn free_to_join(cx: &Context, who: Entity) -> Result<Entity, Refusal> {
    if cx.of::<Initiative>(who).in_combat() {
        cx.names().refuse_about(who, |name| format!("{name} is already in combat."))
    } else {
        cx.names().living(who)
    }
}

fn summon(cx: &mut Context, id: Id, count: u32, rolled_hp: bool) -> Result<Vec<Entity>, Refusal> {
    let def =
        load::stat_block(cx.defs(), id).cloned().ok_or_else(|| Refusal::new(format!("The library has no '{id}'.")))?;
    if count == 0 {
        return refuse("The count must be 1 or more.");
    }
    board::make_room_for(cx, count as usize)?;
    let provisional = !cx.of_arena::<TurnOrder>().is_running();
    let name = if def.name.is_empty() { id.title() } else { def.name.clone() };
    let mut made = Vec::new();
    for _ in 0..count {
        let who = board::spawn(cx, &name, Some(&def), count > 1)?;
        change(&mut cx.world, who, |initiative: &mut Initiative| initiative.provisional = provisional);
        if let Some(dice) = def.hit_dice.as_ref().filter(|_| rolled_hp && def.kind != Kind::Player) {
            let rolled = cx.dice().total(dice, false).max(1);
            let max = fields::boosted(&mut cx.world, cx.arena, who, Stat::MaxHp, rolled);
            cx.world.entity_mut(who).insert(Health::new(max));
        }
        made.push(who);
    }
    Ok(made)
}
