//! Runs the rules once an update: the game's messages, and then the frame's time.

use std::time::Duration;

use bevy::{
    ecs::{entity::EntityHashMap, message::MessageCursor},
    prelude::*,
};

use super::{
    Acted, Blocked, Died, Direct, HitLanded, LastStood, Missed, Refused, SkirmishSystems, TurnStarted, UseAction,
    host::{follow_edits, restore_components},
    inspect::{arena_of, find_field},
    orders::Direction,
    publish::publish,
};
use crate::{
    data::{load, lookup::Lookup},
    rules::{
        Arena, Board, Clock, CreatureName, DamagePipeline, DefaultArena, Health, Hit, Identity, Limit, Membership,
        Mode, Order, Roster, Terms, TurnOrder, read, run_arenas, settle, with_board,
    },
    session::fields,
    units::{Id, Ticks, unknown},
    view::words,
};

/// How far the game's messages have been read, and each arena's pace.
#[derive(Resource, Default)]
struct Inbox {
    directions: MessageCursor<Direct>,
    actions: MessageCursor<UseAction>,
    hits: MessageCursor<Hit>,
    paces: EntityHashMap<Pace>,
}

#[derive(Default)]
struct Pace {
    autopilot: bool,
    /// The time not yet turned into ticks, times the ticks in a second.
    spare: Duration,
}

pub(super) fn plugin(app: &mut App) {
    if app.world().contains_resource::<Inbox>() {
        return;
    }
    app.add_message::<UseAction>().add_message::<Direct>().add_message::<Refused>();
    app.add_message::<Acted>().add_message::<Missed>();
    app.add_message::<HitLanded>()
        .add_message::<Blocked>()
        .add_message::<LastStood>()
        .add_message::<Died>()
        .add_message::<TurnStarted>();
    let systems = (build_pipeline.run_if(run_once), restore_components, follow_edits, run_rules);
    app.init_resource::<Inbox>().add_systems(PostUpdate, systems.chain().in_set(SkirmishSystems));
}

/// A mistake in the order of steps shows at the start, and not at the first hit.
fn build_pipeline(world: &mut World) -> Result {
    world.schedule_scope(DamagePipeline, |world, pipeline| {
        let built = pipeline.initialize(world);
        built.map(drop).map_err(|error| {
            format!("Use add_step, or order the steps fully. {}", error.to_string(pipeline.graph(), world)).into()
        })
    })
}

fn run_rules(world: &mut World) {
    let mut inbox = std::mem::take(&mut *world.resource_mut::<Inbox>());
    let arenas: Vec<_> = world.query_filtered::<Entity, With<Arena>>().iter(world).collect();
    arenas.iter().for_each(|arena| _ = with_board(world, *arena, |board| board.close_ranks()));
    settle(world);
    for Direct { subject, direction } in inbox.directions.read(world.resource()).cloned().collect::<Vec<_>>() {
        let subject = subject.unwrap_or(world.resource::<DefaultArena>().0);
        let result = direct(world, &mut inbox, subject, &direction);
        answer(world, subject, result);
    }
    for wish in inbox.actions.read(world.resource()).cloned().collect::<Vec<_>>() {
        let result = with_board(world, read::<Membership>(world, wish.user).arena, |board| use_action(board, &wish));
        answer(world, wish.user, result.unwrap_or(Err("It is no combatant.".into())));
    }
    for hit in inbox.hits.read(world.resource()).cloned().collect::<Vec<_>>() {
        send(world, hit);
    }
    settle(world);
    inbox.paces.retain(|arena, _| arenas.contains(arena));
    for &arena in &arenas {
        advance(world, arena, inbox.paces.entry(arena).or_default());
    }
    *world.resource_mut::<Inbox>() = inbox;
    publish(world, &arenas);
}

fn send(world: &mut World, hit: Hit) {
    let subject = hit.target;
    // One whom the game has despawned meanwhile is no mistake.
    let Ok(has_health) = world.get_entity(subject).map(|target| target.contains::<Health>()) else { return };
    let reason = if !has_health {
        "It has no Health, so it takes no hits."
    } else if with_board(world, read::<Membership>(world, subject).arena, |board| board.send(hit)).is_none() {
        "It is no combatant, or its arena is gone."
    } else {
        return;
    };
    world.write_message(Refused { subject, reason: reason.into() });
}

fn answer(world: &mut World, subject: Entity, result: Result<(), String>) {
    settle(world);
    if let Err(reason) = result {
        world.write_message(Refused { subject, reason });
    }
}

fn direct(world: &mut World, inbox: &mut Inbox, subject: Entity, direction: &Direction) -> Result<(), String> {
    let arena = arena_of(world, subject).map_err(|error| error.to_string())?;
    match direction {
        Direction::Set(path, value) => {
            let (found, owner) = find_field(world, subject, path).map_err(|error| error.to_string())?;
            found.set(world, arena, owner, value).map_err(|error| error.to_string())?;
            let affected = if owner == arena { read::<Roster>(world, arena).entities().collect() } else { vec![owner] };
            fields::review(world, arena, &affected, true);
        }
        Direction::StatBlock(_) | Direction::ApplyEffect(_) | Direction::RemoveEffect(_) if subject == arena => {
            return Err("That needs a combatant: name one with `on`.".into());
        }
        Direction::StatBlock(id) => give_stat_block(world, arena, subject, *id)?,
        Direction::ApplyEffect(id) => {
            let def = Lookup::of(world, arena).effect(*id).map_err(|error| error.to_string())?.clone();
            with_board(world, arena, |board| board.apply_effect(subject, &def, Terms::default()));
        }
        Direction::RemoveEffect(id) => _ = with_board(world, arena, |board| board.cure(subject, *id)),
        Direction::Autopilot(on) => inbox.paces.entry(arena).or_default().autopilot = *on,
        Direction::Seed(seed) => _ = with_board(world, arena, |board| board.dice.reseed(*seed)),
        Direction::RollInitiative => _ = with_board(world, arena, |board| board.enlist_everyone()),
        Direction::EndCombat => _ = with_board(world, arena, |board| board.end_combat()),
        Direction::NextTurn if !read::<TurnOrder>(world, arena).is_running() => {
            return Err("Initiative is not rolled yet.".into());
        }
        Direction::NextTurn => _ = with_board(world, arena, |board| board.pass_turn()),
    }
    Ok(())
}

fn give_stat_block(world: &mut World, arena: Entity, who: Entity, id: Id) -> Result<(), String> {
    let defs = Lookup::of(world, arena);
    let Some(def) = load::stat_block(defs, id).cloned() else {
        return Err(unknown("creature", id.as_str(), load::stat_blocks(defs).map(|def| def.id)).to_string());
    };
    let (name, former) = (read::<CreatureName>(world, who), read::<Identity>(world, who).origin);
    let former = former.and_then(|id| load::stat_block(defs, id));
    let has_own_name = *name != default() && former.is_none_or(|former| former.name != *name.base);
    fields::apply_stat_block(world, arena, who, &def).map_err(|error| error.to_string())?;
    if !has_own_name {
        fields::assign_name(world, arena, who, &def.name, false).map_err(|error| error.to_string())?;
    }
    fields::review(world, arena, &[who], true);
    Ok(())
}

fn use_action(board: &mut Board, wish: &UseAction) -> Result<(), String> {
    let usable = || board.repertoire(wish.user).into_iter().map(|action| action.id);
    let action = board
        .find_action(wish.user, wish.action)
        .ok_or_else(|| unknown("action", wish.action.as_str(), usable()).to_string())?;
    if wish.targets.iter().any(|target| board.membership(*target).arena != board.arena) {
        return Err("A target is no combatant of this arena.".into());
    }
    let order = Order {
        user: board.id(wish.user),
        targets: wish.targets.iter().map(|target| board.id(*target)).collect(),
        at: wish.spot,
        ..default()
    };
    board
        .check(wish.user, &action, &order)
        .map_err(|obstacle| words::obstacle(&board.name(wish.user).to_string(), &action.title(), obstacle))?;
    board.begin(wish.user, &action, order);
    Ok(())
}

/// Lets the frame's time pass in whole ticks or, on the turn clock, has the autopilot play one turn.
fn advance(world: &mut World, arena: Entity, pace: &mut Pace) {
    let clock = *read::<Clock>(world, arena);
    let is_paused = world.get_resource::<Time<Virtual>>().is_some_and(Time::<Virtual>::is_paused);
    let limit = if clock.is_realtime() {
        pace.spare += world.get_resource::<Time>().map_or(Duration::ZERO, Time::delta) * Ticks::SECOND.0 as u32;
        let ticks = pace.spare.as_secs();
        pace.spare -= Duration::from_secs(ticks);
        Some(Limit::Time(clock.time + Ticks(ticks))).filter(|_| ticks > 0)
    } else {
        let is_its_turn = |board: &mut Board| {
            let is_its = board.holder().is_some_and(|holder| !board.pilots.contains(holder) || board.is_dead(holder));
            is_its.then(|| Limit::Past(board.order.round, board.order.cursor))
        };
        with_board(world, arena, is_its_turn).flatten().filter(|_| pace.autopilot && !is_paused)
    };
    if let Some(limit) = limit {
        with_board(world, arena, |board| {
            let without_autopilot = if board.pilots.is_empty() { Mode::Off } else { Mode::Steering };
            board.start_run(
                if pace.autopilot { Mode::Everyone } else { without_autopilot },
                limit,
                !clock.is_realtime(),
            );
        });
        run_arenas(world, clock.is_realtime());
        with_board(world, arena, |board| board.end_run());
    }
}
