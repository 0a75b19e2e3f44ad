//! Runs the rules once an update: the game's messages, and then the frame's time.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use bevy::{
    ecs::{entity::EntityHashMap, message::MessageCursor},
    prelude::*,
};

use super::{
    Direct, Refused, SkirmishSystems, UseAction,
    host::{adopt_arenas, check_handlers, find_edits, follow_edits, restore_components, take_names},
    inspect::{arena_of, find_field},
    offers,
    orders::Direction,
    pausing::Paused,
    publish::{note_contests, publish, tell},
    transforms,
};
use crate::{
    data::{
        load,
        lookup::Lookup,
        schema::{ActionDef, Stage, Word},
    },
    rules::{
        access::{Fight, ask, with_resolver},
        actions,
        agenda::{Agenda, Dose, EffectTask, Limit, Mode, Resolution, Run, Task, Terms, TurnTask},
        arena::{Arena, Clock, Phase, TurnOrder},
        arrival,
        creature::{
            CreatureName, DefaultArena, Health, Identity, Life, Membership, Resistances, Roster, Status, equip, read,
        },
        damage::{self, DamagePipeline, Hit},
        drive, repertoire, turns,
        values::{Edge, Occasion, Order, Origin, Tags},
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
    app.add_message::<UseAction>()
        .add_message::<Direct>()
        .add_plugins((super::publish::plugin, super::reflect::plugin));
    let systems = (
        build_pipeline.run_if(run_once),
        adopt_arenas,
        super::relations::move_house,
        restore_components,
        take_names,
        check_handlers,
        transforms::read,
        find_edits.pipe(follow_edits),
        run_rules,
        super::relations::relate,
        transforms::write,
    );
    #[cfg(feature = "asset")]
    app.add_plugins(super::assets::LibraryAssets);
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

    let mut directions: VecDeque<_> = inbox.directions.read(world.resource()).cloned().collect();
    let mut wishes: Vec<_> = inbox.actions.read(world.resource()).cloned().collect();
    let mut hits: Vec<_> = inbox.hits.read(world.resource()).cloned().collect();
    // Directions set the scene for actions and hits, but a turn or a stretch of time waits for what was made before it.
    loop {
        let moves_on = |next: &Direct| {
            matches!(next.direction, Direction::NextTurn | Direction::EndCombat | Direction::Advance(_))
        };
        while let Some(next) = directions.pop_front_if(|next| !moves_on(next)) {
            obey(world, &mut inbox, next);
        }
        note_contests(world, &arenas);
        let next = directions.pop_front();
        for wish in wishes.extract_if(.., |wish| next.as_ref().is_none_or(|next| wish.serial < next.serial)) {
            let result = use_action(world, &wish);
            answer(world, wish.user, result);
        }
        hits.drain(..).for_each(|hit| send(world, hit));
        drive::settle_all(world, &arenas);
        let Some(next) = next else { break };
        obey(world, &mut inbox, next);
    }
    inbox.paces.retain(|arena, _| arenas.contains(arena));
    for &arena in &arenas {
        advance(world, arena, inbox.paces.entry(arena).or_default());
    }
    *world.resource_mut::<Inbox>() = inbox;
    publish(world, &arenas);
}

fn obey(world: &mut World, inbox: &mut Inbox, Direct { subject, direction, .. }: Direct) {
    let subject = subject.unwrap_or(world.resource::<DefaultArena>().0);
    let result = direct(world, inbox, subject, &direction);
    answer(world, subject, result);
}

/// Any word is a damage type, so only one that is a letter away from a known one is taken for a slip.
fn misspelt_type(world: &World, arena: Entity, hit: &Hit) -> Option<String> {
    let (defs, own) = (Lookup::of(world, arena), read::<Resistances>(world, hit.target));
    let is_known = |typed: &Id| {
        defs.layers().any(|layer| layer.types.contains(typed)) || own.entries.keys().any(|(name, _)| name == typed)
    };
    let typed = hit.parts().iter().filter_map(|part| part.damage_type).find(|typed| !is_known(typed))?;
    let meant =
        defs.types().into_iter().find(|known| strsim::damerau_levenshtein(known.as_str(), typed.as_str()) == 1)?;
    Some(unknown("damage type", typed.as_str(), [meant]).0)
}

fn send(world: &mut World, hit: Hit) {
    let subject = hit.target;
    // One whom the game has despawned meanwhile is no mistake.
    let Ok(has_health) = world.get_entity(subject).map(|target| target.contains::<Health>()) else { return };
    let reason = match arena_of(world, subject) {
        _ if !has_health => "It has no Health, so it takes no hits.".into(),
        Err(_) => "It is no combatant, or its arena is gone.".into(),
        _ if hit.was_negative => "An amount cannot be negative. Use Hit::healing to heal.".into(),
        _ if hit.tags().has(Tags::HEALING) && *read::<Life>(world, subject) == Life::Dead => {
            "It is dead, and cannot be healed.".into()
        }
        Ok(arena) if let Some(slip) = misspelt_type(world, arena, &hit) => slip,
        Ok(arena) => {
            drive::go_on(world, arena);
            with_resolver(world, arena, |resolver| damage::send(resolver, hit));
            return;
        }
    };
    tell(world, Refused { subject, reason });
}

fn answer(world: &mut World, subject: Entity, result: Result<(), String>) {
    if let Ok(arena) = arena_of(world, subject) {
        drive::settle(world, arena);
    }
    if let Err(reason) = result {
        tell(world, Refused { subject, reason });
    }
}

/// An offer never blocks: whatever else changes the fight passes it first.
fn carry_out(world: &mut World, arena: Entity, task: impl Into<Task>) {
    drive::go_on(world, arena);
    drive::submit(world, arena, task);
}

fn direct(world: &mut World, inbox: &mut Inbox, subject: Entity, direction: &Direction) -> Result<(), String> {
    let arena = arena_of(world, subject).map_err(|error| error.to_string())?;
    let who = read::<Membership>(world, subject).id;
    if subject != arena {
        equip(world, subject);
    }
    match direction {
        Direction::Set(path, value) => {
            let (found, owner) = find_field(world, subject, path).map_err(|error| error.to_string())?;
            found.check(value).map_err(|error| error.to_string())?;
            go_on_with(world, subject)?;
            found.set(world, arena, owner, value).map_err(|error| error.to_string())?;
            let affected = if owner == arena { read::<Roster>(world, arena).entities().collect() } else { vec![owner] };
            fields::review(world, arena, &affected, true);
        }
        Direction::StatBlock(_) | Direction::ApplyEffect { .. } | Direction::RemoveEffect(_) | Direction::React(_)
            if subject == arena =>
        {
            return Err("That needs a combatant: name one with `on`.".into());
        }
        Direction::StatBlock(id) => give_stat_block(world, arena, subject, *id)?,
        Direction::Advance(_) if !read::<Clock>(world, arena).is_realtime() => {
            return Err("That needs the real-time clock.".into());
        }
        Direction::Advance(time) => {
            drive::go_on(world, arena);
            play(
                world,
                arena,
                inbox.paces.entry(arena).or_default(),
                Limit::Time(read::<Clock>(world, arena).time + *time),
            );
        }
        Direction::ApplyEffect { effect, source, lasts } => {
            let def = Lookup::of(world, arena).effect(*effect).map_err(|error| error.to_string())?;
            let member =
                |source| world.get::<Membership>(source).filter(|member| member.arena == arena).map(Membership::id);
            let source =
                source.map(|source| member(source).ok_or("The source is no combatant of this arena.")).transpose()?;
            let dose = Dose::task(who, def, Terms { source, lasts: *lasts, ..default() });
            carry_out(world, arena, dose);
        }
        Direction::RemoveEffect(id) => {
            let (defs, status) = (Lookup::of(world, arena), read::<Status>(world, subject));
            let is_known = defs.layers().flat_map(|layer| layer.effects.values()).any(|def| def.answers_to(*id))
                || defs.types().contains(id);
            if !is_known && !status.has(*id) && !status.effects.iter().any(|dose| dose.def.answers_to(*id)) {
                return Err(unknown("effect", id.as_str(), defs.all(|all| &all.effects).into_keys()).0);
            }
            carry_out(world, arena, EffectTask::Cure(who, *id));
        }
        Direction::Raise(event) => return raise(world, arena, subject, *event),
        Direction::Autopilot(on) => inbox.paces.entry(arena).or_default().autopilot = *on,
        Direction::Seed(seed) => _ = with_resolver(world, arena, |resolver| resolver.dice.reseed(*seed)),
        Direction::RollInitiative => enlist_everyone(world, arena),
        Direction::EndCombat => carry_out(world, arena, TurnTask::End),
        Direction::NextTurn if !read::<TurnOrder>(world, arena).is_running() => {
            return Err("Initiative is not rolled yet.".into());
        }
        Direction::NextTurn => {
            drive::go_on(world, arena);
            with_resolver(world, arena, |resolver| turns::pass_turn(resolver.agenda));
        }
        Direction::React(action) => return offers::react(world, arena, subject, *action),
        Direction::Pass => return offers::pass(world, arena, (subject != arena).then_some(who)),
    }
    Ok(())
}

fn raise(world: &mut World, arena: Entity, subject: Entity, event: Id) -> Result<(), String> {
    let events: Vec<_> = Lookup::of(world, arena).layers().flat_map(|layer| layer.added(Word::Event)).collect();
    if !events.contains(&event) {
        return Err(unknown("event", event.as_str(), events).0);
    }
    let occasions = ask(world, arena, |fight| {
        let concerned = fight
            .roster
            .members()
            .iter()
            .filter(|(_, who)| *who == subject || (subject == arena && !fight.is_dead(*who)));
        let origin = Origin { action: Some(event), ..default() };
        concerned.map(|(id, _)| Occasion { origin: origin.clone(), ..Occasion::about(*id, Stage::Custom) }).collect()
    });
    carry_out(world, arena, Resolution::Raise(occasions));
    Ok(())
}

/// Passes the offers in the subject's arena, which the subject may not survive.
fn go_on_with(world: &mut World, subject: Entity) -> Result<Entity, String> {
    let arena = arena_of(world, subject).map_err(|error| error.to_string())?;
    drive::go_on(world, arena);
    arena_of(world, subject).map_err(|error| error.to_string())
}

fn enlist_everyone(world: &mut World, arena: Entity) {
    equip(world, arena);
    drive::go_on(world, arena);
    let (phase, ids) = ask(world, arena, |fight| {
        (fight.order.phase, fight.bystanders().into_iter().map(|who| fight.id(who)).collect())
    });
    if phase == Phase::Idle {
        drive::submit(world, arena, TurnTask::Start);
    }
    drive::submit(world, arena, TurnTask::Join(ids, false));
    if phase != Phase::Running {
        drive::submit(world, arena, TurnTask::Roll);
    }
}

fn give_stat_block(world: &mut World, arena: Entity, who: Entity, id: Id) -> Result<(), String> {
    let defs = Lookup::of(world, arena);
    let Some(def) = load::stat_block(defs, id).cloned() else {
        return Err(unknown("creature", id.as_str(), load::stat_blocks(defs).map(|def| def.id)).to_string());
    };
    let (name, former) = (read::<CreatureName>(world, who), read::<Identity>(world, who).origin);
    let former = former.and_then(|id| load::stat_block(defs, id));
    let has_own_name = *name != default() && former.is_none_or(|former| former.name != *name.base);
    go_on_with(world, who)?;
    arrival::apply_stat_block(world, arena, who, &def).map_err(|error| error.to_string())?;
    if !has_own_name {
        arrival::assign_name(world, arena, who, &def.name, false).map_err(|error| error.to_string())?;
    }
    fields::review(world, arena, &[who], true);
    Ok(())
}

fn use_action(world: &mut World, wish: &UseAction) -> Result<(), String> {
    let arena = read::<Membership>(world, wish.user).arena;
    if world.get::<Arena>(arena).is_none() {
        return Err("It is no combatant.".into());
    }
    equip(world, wish.user);
    drive::refresh(world);
    // One that is refused passes no offer.
    if read::<Agenda>(world, arena).waiting.is_some() {
        ask(world, arena, |fight| plan(fight, wish))?;
        go_on_with(world, wish.user)?;
    }
    let (action, order) = ask(world, arena, |fight| plan(fight, wish))?;
    with_resolver(world, arena, |resolver| {
        actions::count_attack(resolver, wish.user, &action);
        actions::begin(resolver, wish.user, &action, order);
    });
    Ok(())
}

fn plan(fight: &Fight, wish: &UseAction) -> Result<(Arc<ActionDef>, Order), String> {
    let usable = || repertoire::all_of(fight, wish.user).into_iter().map(|action| action.id);
    let action = repertoire::find(fight, wish.user, wish.action)
        .ok_or_else(|| unknown("action", wish.action.as_str(), usable()).to_string())?;
    if wish.targets.iter().any(|target| fight.membership(*target).arena != fight.arena) {
        return Err("A target is no combatant of this arena.".into());
    }
    let targets = wish.targets.iter().map(|target| fight.id(*target)).collect();
    let edge = Edge::called(wish.advantage, wish.disadvantage);
    let mut order = Order { user: fight.id(wish.user), targets, at: wish.spot, slot: wish.slot, edge, ..default() };
    let action =
        if fight.clock.is_realtime() { actions::follow_combo(fight, wish.user, &action, &mut order) } else { action };
    if wish.is_in_turn && actions::takes_turns(fight) {
        if fight.holder() != Some(wish.user) {
            return Err(format!("It is not {}'s turn.", fight.name(wish.user)));
        } else if actions::spent_share(fight, wish.user, &action).is_some() {
            return Err(format!("{} has used that part of its turn.", fight.name(wish.user)));
        }
    }
    actions::check(fight, wish.user, &action, &order)
        .map_err(|obstacle| words::obstacle(&fight.name(wish.user).to_string(), &action.title(), obstacle))?;
    Ok((action, order))
}

/// Lets the frame's time pass in whole ticks or, on the turn clock, has the autopilot play one turn.
fn advance(world: &mut World, arena: Entity, pace: &mut Pace) {
    // The clock stands while someone is asked, and does not catch up afterwards.
    if read::<Agenda>(world, arena).waiting.is_some() || world.get::<Paused>(arena).is_some() {
        return;
    }
    let clock = *read::<Clock>(world, arena);
    let is_paused = world.get_resource::<Time<Virtual>>().is_some_and(Time::<Virtual>::is_paused);
    let limit = if clock.is_realtime() {
        pace.spare += world.get_resource::<Time>().map_or(Duration::ZERO, Time::delta) * Ticks::SECOND.0 as u32;
        let ticks = pace.spare.as_secs();
        pace.spare -= Duration::from_secs(ticks);
        Some(Limit::Time(clock.time + Ticks(ticks))).filter(|_| ticks > 0)
    } else {
        let its_turn = |fight: &Fight| {
            let is_its = fight.holder().is_some_and(|holder| fight.pilot(holder).is_none() || fight.is_dead(holder));
            is_its.then_some(Limit::Past(fight.order.round, fight.order.cursor))
        };
        ask(world, arena, its_turn).filter(|_| pace.autopilot && !is_paused)
    };
    limit.into_iter().for_each(|limit| play(world, arena, pace, limit));
}

fn play(world: &mut World, arena: Entity, pace: &Pace, limit: Limit) {
    if pace.autopilot {
        equip(world, arena);
    }
    let is_steered = |fight: &Fight| fight.roster.entities().any(|who| fight.pilot(who).is_some());
    let mode = match pace.autopilot {
        true => Mode::Everyone,
        false if ask(world, arena, is_steered) => Mode::Steering,
        false => Mode::Waiting,
    };
    drive::play(world, arena, Run::new(mode, limit, !read::<Clock>(world, arena).is_realtime()));
}
