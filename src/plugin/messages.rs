//! What a game sends to the rules, and what it hears back.

use std::{sync::Arc, time::Duration};

use bevy::{
    ecs::{entity::EntityHashMap, message::MessageCursor},
    prelude::*,
};

use super::SkirmishSystems;
use crate::{
    fields,
    rules::{
        Agenda, Arena, Board, Clock, DefaultArena, Event, Fact, Health, Hit, HitRecord, Journal, Life, Limit,
        Membership, Mode, Order, Phase, Roster, Tags, Who, read, run_arenas, settle, with_board,
    },
    units::{Amount, Id, Ticks, unknown},
    view::words,
};

/// Asks a combatant to use an action: one of its own, its weapon, or one from a library.
#[derive(Message, Clone, Debug)]
pub struct UseAction {
    user: Entity,
    action: Id,
    targets: Vec<Entity>,
}

impl UseAction {
    /// With no target, an action is aimed at its user.
    pub fn new(user: Entity, action: impl Into<Id>) -> Self {
        Self { user, action: action.into(), targets: Vec::new() }
    }

    /// Adds a target.
    pub fn on(mut self, target: Entity) -> Self {
        self.targets.push(target);
        self
    }
}

/// Directs a fight: sets a field, rolls initiative, passes the turn, or turns the autopilot on.
#[derive(Message, Clone, Debug)]
pub struct Direct {
    /// A combatant or an arena; unset, the default arena.
    subject: Option<Entity>,
    direction: Direction,
}

#[derive(Clone, Debug)]
enum Direction {
    Set(String, String),
    RollInitiative,
    NextTurn,
    EndCombat,
    Seed(u64),
    Autopilot(bool),
}

impl Direct {
    fn of(direction: Direction) -> Self {
        Self { subject: None, direction }
    }

    /// Sets a field as the console does: `rules.ties` or, [`on`](Self::on) a combatant, `weapon` or `items.sword`.
    pub fn set(path: &str, value: impl ToString) -> Self {
        Self::of(Direction::Set(path.to_owned(), value.to_string()))
    }

    /// Has everyone alive join the combat and roll. The first turn begins, if none has.
    pub fn roll_initiative() -> Self {
        Self::of(Direction::RollInitiative)
    }

    /// Passes the turn on.
    pub fn next_turn() -> Self {
        Self::of(Direction::NextTurn)
    }

    /// Ends the combat. HP and effects stay.
    pub fn end_combat() -> Self {
        Self::of(Direction::EndCombat)
    }

    /// Starts the dice anew. Until then every arena has the seed 0.
    pub fn seed(seed: u64) -> Self {
        Self::of(Direction::Seed(seed))
    }

    /// Has the autopilot play everyone without a [`Pilot`](crate::Pilot): each tick in real time, or a turn each update.
    pub fn autopilot(on: bool) -> Self {
        Self::of(Direction::Autopilot(on))
    }

    /// Aims it at a combatant or an arena, instead of the default arena.
    pub fn on(self, subject: Entity) -> Self {
        Self { subject: Some(subject), ..self }
    }
}

/// Damage or healing has gone through the pipeline.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HitLanded {
    /// Who dealt it.
    pub source: Option<Entity>,
    /// Who took it.
    pub target: Entity,
    /// The damage that reached temporary HP and HP. Healing is negative.
    pub amount: Amount,
    /// The target's health afterwards.
    pub health: Health,
    /// What kind of hit it was.
    pub tags: Tags,
}

/// A block took some of this hit.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Deref)]
pub struct Blocked(pub HitLanded);

/// This hit cost its target a last stand charge.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Deref)]
pub struct LastStood(pub HitLanded);

/// A combatant has died.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Died {
    /// Who died.
    pub creature: Entity,
    /// Who dealt the last hit, if a hit was the cause.
    pub killer: Option<Entity>,
}

/// A combatant's turn has begun.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TurnStarted {
    /// Whose turn it is.
    pub creature: Entity,
    /// The round, from 1.
    pub round: u32,
}

/// A [`UseAction`] or a [`Direct`] could not be carried out, and changed nothing.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refused {
    /// The user, or the subject.
    pub subject: Entity,
    /// Why, in words.
    pub reason: String,
}

pub(super) type Handler = Arc<dyn Fn(&mut World, &HitLanded) + Send + Sync>;

#[derive(Resource, Clone, Default)]
pub(super) struct Handlers(pub Vec<(Id, Handler)>);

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
    app.add_message::<HitLanded>()
        .add_message::<Blocked>()
        .add_message::<LastStood>()
        .add_message::<Died>()
        .add_message::<TurnStarted>();
    app.init_resource::<Inbox>().add_systems(PostUpdate, run_rules.in_set(SkirmishSystems));
}

fn run_rules(world: &mut World) {
    let mut inbox = std::mem::take(&mut *world.resource_mut::<Inbox>());
    world.resource_mut::<Agenda>().departed = Some(Vec::new());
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
        with_board(world, read::<Membership>(world, hit.target).arena, |board| board.send(hit));
    }
    settle(world);
    inbox.paces.retain(|arena, _| arenas.contains(arena));
    for arena in arenas {
        advance(world, arena, inbox.paces.entry(arena).or_default());
        publish(world, arena);
    }
    *world.resource_mut::<Inbox>() = inbox;
}

fn answer(world: &mut World, subject: Entity, result: Result<(), String>) {
    settle(world);
    if let Err(reason) = result {
        world.write_message(Refused { subject, reason });
    }
}

fn direct(world: &mut World, inbox: &mut Inbox, subject: Entity, direction: &Direction) -> Result<(), String> {
    let arena = world.get::<Membership>(subject).map_or(subject, |member| member.arena);
    if world.get::<Arena>(arena).is_none() {
        return Err("It is no combatant and no arena.".into());
    }
    match direction {
        Direction::Set(path, value) => {
            let set = fields::find(world, arena, path, subject == arena)
                .and_then(|found| found.set(world, arena, subject, value));
            set.map_err(|error| error.to_string())?;
            let affected: Vec<_> =
                read::<Roster>(world, arena).entities().filter(|who| subject == arena || *who == subject).collect();
            fields::review(world, arena, &affected, true);
        }
        Direction::Autopilot(on) => inbox.paces.entry(arena).or_default().autopilot = *on,
        Direction::Seed(seed) => _ = with_board(world, arena, |board| board.dice.reseed(*seed)),
        Direction::RollInitiative => _ = with_board(world, arena, |board| board.enlist_everyone()),
        Direction::EndCombat => _ = with_board(world, arena, |board| board.end_combat()),
        Direction::NextTurn if read::<crate::rules::TurnOrder>(world, arena).phase != Phase::Running => {
            return Err("Initiative is not rolled yet.".into());
        }
        Direction::NextTurn => _ = with_board(world, arena, |board| board.pass_turn()),
    }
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
    let mode = if pace.autopilot { Mode::Everyone } else { Mode::Off };
    let limit = if clock.is_realtime() {
        pace.spare += world.get_resource::<Time>().map_or(Duration::ZERO, Time::delta) * Ticks::SECOND.0 as u32;
        let ticks = pace.spare.as_secs();
        pace.spare -= Duration::from_secs(ticks);
        Some(Limit::Time(clock.time + Ticks(ticks))).filter(|_| ticks > 0)
    } else {
        let is_its_turn = |board: &mut Board| {
            board
                .holder()
                .is_some_and(|holder| !board.pilots.contains(holder))
                .then(|| Limit::Past(board.order.round, board.order.cursor))
        };
        with_board(world, arena, is_its_turn).flatten().filter(|_| pace.autopilot)
    };
    if let Some(limit) = limit {
        with_board(world, arena, |board| board.start_run(mode, limit, !clock.is_realtime()));
        run_arenas(world, clock.is_realtime());
        with_board(world, arena, |board| board.end_run());
    }
}

/// The entity of someone in the journal, even one whose body has just been removed.
fn entity_of(world: &World, arena: Entity, who: &Who) -> Option<Entity> {
    let mut departed = world.resource::<Agenda>().departed.iter().flatten();
    let present = read::<Roster>(world, arena).entity(who.id);
    present.or_else(|| departed.find(|(member, _)| *member == Membership { arena, id: who.id }).map(|(_, body)| *body))
}

fn landed(world: &World, arena: Entity, hit: &HitRecord) -> Option<HitLanded> {
    let source = hit.source.as_ref().and_then(|source| entity_of(world, arena, source));
    let target = entity_of(world, arena, &hit.target).filter(|_| !hit.tags.has(Tags::CANCELLED))?;
    Some(HitLanded { source, target, amount: hit.total, health: hit.health, tags: hit.tags })
}

/// Plays the handlers of the hits from entry `from` on.
pub fn run_hit_handlers(world: &mut World, arena: Entity, from: u64) {
    let Some(handlers) = world.get_resource::<Handlers>().cloned() else { return };
    let mut due = Vec::new();
    for entry in read::<Journal>(world, arena).since(from) {
        if let Event::Hit(hit) = &entry.event
            && let Some(landed) = landed(world, arena, hit).filter(|_| !hit.tags.has(Tags::HEALING))
        {
            due.extend(
                hit.handlers
                    .iter()
                    .flat_map(|name| handlers.0.iter().filter(move |(own, _)| own == name))
                    .map(|(_, handle)| (handle, landed)),
            );
        }
    }
    for (handle, landed) in due {
        world.resource_mut::<Agenda>().touch_anyone();
        handle(world, &landed);
    }
}

/// Turns an arena's journal into messages, and empties it.
fn publish(world: &mut World, arena: Entity) {
    run_hit_handlers(world, arena, 0);
    let entries = world.get_mut::<Journal>(arena).map(|mut journal| journal.shed(0)).unwrap_or_default();
    for entry in entries {
        match &entry.event {
            Event::Hit(record) => {
                let Some(hit) = landed(world, arena, record) else { continue };
                world.write_message(hit);
                world.write_message_batch(hit.tags.has(Tags::BLOCKED).then_some(Blocked(hit)));
                world.write_message_batch(hit.tags.has(Tags::LAST_STAND).then_some(LastStood(hit)));
                world.write_message_batch(
                    hit.tags.has(Tags::FATAL).then_some(Died { creature: hit.target, killer: hit.source }),
                );
            }
            Event::About(who, Fact::Life { life: Life::Dead, .. }) => {
                _ = world
                    .write_message_batch(entity_of(world, arena, who).map(|creature| Died { creature, killer: None }));
            }
            Event::Turn { who, .. } => {
                _ = world.write_message_batch(
                    entity_of(world, arena, who).map(|creature| TurnStarted { creature, round: entry.round }),
                )
            }
            _ => {}
        }
    }
}
