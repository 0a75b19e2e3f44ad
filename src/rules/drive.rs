//! Runs the private schedules until nothing is left to happen.

use bevy::{
    ecs::{
        schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor},
        system::SystemState,
    },
    prelude::*,
};

use super::{
    Agenda, BeginTurns, Board, Boards, DamagePipeline, DoChores, Fights, PassTurns,
    clock::Elapse,
    is_extended,
    tactics::{PlayRealtime, PlayTurns, RefreshMoves},
    take_wave,
};

/// A schedule that runs in one order on one thread. Two systems that could run either way are an error.
pub fn private_schedule(label: impl ScheduleLabel) -> Schedule {
    let mut schedule = Schedule::new(label);
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
    schedule
}

/// Resolves all queued hits and chores, then what is due, then any turns that are passing.
pub fn settle(world: &mut World) {
    world.resource_mut::<Agenda>().is_extended = is_extended(world);
    loop {
        drain_queue(world);
        let agenda = world.resource_mut::<Agenda>().into_inner();
        if let Some(stage) = agenda.due.iter_mut().find(|stage| !stage.is_empty()) {
            agenda.queue.extend(stage.drain(..));
        } else if let Some(body) = agenda.removals.pop() {
            world.try_despawn(body).ok();
        } else if !agenda.beginning.is_empty() {
            world.run_schedule(BeginTurns);
        } else if !agenda.passing.is_empty() {
            world.run_schedule(PassTurns);
        } else {
            return;
        }
    }
}

fn drain_queue(world: &mut World) {
    while !world.resource::<Agenda>().queue.is_empty() {
        if take_wave(world) {
            world.run_schedule(DamagePipeline);
        }
        if !world.resource::<Agenda>().chores.is_empty() {
            world.run_schedule(DoChores);
        }
    }
    world.resource_mut::<Agenda>().chain_links.clear();
}

/// Brings every creature's [`super::Moves`] up to date.
pub fn refresh_moves(world: &mut World) {
    world.run_schedule(RefreshMoves);
}

/// Advances the arenas in [`Agenda::running`] until each has done what its [`super::Autopilot`] asks.
pub fn run_arenas(world: &mut World, realtime: bool) {
    world.resource_mut::<Agenda>().touch_anyone();
    refresh_moves(world);
    settle(world);
    while !world.resource::<Agenda>().running.is_empty() {
        if realtime {
            refresh_moves(world);
            world.run_schedule(PlayRealtime);
            settle(world);
            world.run_schedule(Elapse);
        } else {
            world.run_schedule(PlayTurns);
        }
        settle(world);
    }
}

#[derive(Resource, Default)]
struct BoardsState(Option<Box<SystemState<Fights<'static, 'static>>>>);

/// Works on all arenas from outside a system.
pub fn with_boards<T>(world: &mut World, work: impl FnOnce(&mut Boards) -> T) -> Option<T> {
    let kept = world.get_resource_or_init::<BoardsState>().0.take();
    let mut state = kept.unwrap_or_else(|| Box::new(SystemState::new(world)));
    let result = state.get_mut(world).ok().map(|fights| work(&mut fights.open()));
    world.resource_mut::<BoardsState>().0 = Some(state);
    result
}

/// Works on one arena from outside a system. What it queues waits for [`settle`].
pub fn with_board<T>(world: &mut World, arena: Entity, work: impl FnOnce(&mut Board) -> T) -> Option<T> {
    with_boards(world, |boards| boards.enter(arena).map(|mut board| work(&mut board))).flatten()
}
