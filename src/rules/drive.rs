//! Runs the private schedules until every arena is idle or waiting.

use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use crate::rules::{
    actions,
    agenda::{Agenda, EffectTask, Inboxes, Mode, Run, SaveTerms, Subject, Task, Waiting},
    arena::Questions,
    creature::{Changes, SideIndex, equip, read},
    custom::Customs,
    damage::{self, DamagePipeline, Wave},
    modifiers::{Derive, NoticeChanges},
    values::RealDamage,
};

/// A schedule that runs in one order on one thread. Two systems that could run either way are an error.
pub fn private_schedule(label: impl ScheduleLabel) -> Schedule {
    let mut schedule = Schedule::new(label);
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.set_build_settings(ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() });
    schedule
}

/// Brings all that is derived up to date.
pub fn refresh(world: &mut World) {
    world.run_schedule(Derive);
    if !world.resource::<Changes>().unequipped.is_empty() {
        std::mem::take(&mut world.resource_mut::<Changes>().unequipped).into_iter().for_each(|who| equip(world, who));
        world.run_schedule(Derive);
    }
}

/// The same after changes that no rule has made.
pub fn notice_changes(world: &mut World) {
    world.run_schedule(NoticeChanges);
    refresh(world);
}

/// Puts a task behind all else that an arena has queued. It waits for [`settle`].
pub fn submit(world: &mut World, arena: Entity, task: impl Into<Task>) {
    if let Some(mut agenda) = world.get_mut::<Agenda>(arena) {
        agenda.soon(task);
    }
}

pub fn settle(world: &mut World, arena: Entity) {
    settle_all(world, &[arena]);
}

/// Is shown the world now and then while it settles.
#[derive(Resource, Default)]
pub struct Onlooker(pub Option<Box<dyn FnMut(&World) + Send + Sync>>);

/// How many systems run between two looks from outside.
const BETWEEN_LOOKS: u64 = 512;

/// Does all that these arenas have queued, side by side. One pass runs each system that has work once.
pub fn settle_all(world: &mut World, arenas: &[Entity]) {
    settle_while(world, arenas, &mut |world| {
        if let Some(mut look) = world.get_resource_mut::<Onlooker>().and_then(|mut onlooker| onlooker.0.take()) {
            look(world);
            world.resource_mut::<Onlooker>().0 = Some(look);
        }
        true
    });
}

/// The same, asking `goes_on` now and then. False if that stopped it, which leaves the world fit only to be dropped.
pub fn settle_while(world: &mut World, arenas: &[Entity], goes_on: &mut dyn FnMut(&mut World) -> bool) -> bool {
    refresh(world);
    let (mut inboxes, exposed) = (std::mem::take(&mut *world.resource_mut::<Inboxes>()), damage::exposed_steps(world));
    for &arena in arenas {
        if let Some(agenda) = world.get_mut::<Agenda>(arena) {
            inboxes.route(arena, agenda.into_inner());
        }
    }
    *world.resource_mut::<Inboxes>() = inboxes;
    world.resource_mut::<Wave>().exposed = exposed;
    let has_conditions = world.resource::<Customs>().conditions > 0;
    let (mut from, mut runs, mut schedules) = (0, 0_u64, Borrowed::default());
    let is_settled = loop {
        runs += 1;
        if runs.is_multiple_of(BETWEEN_LOOKS) && !goes_on(world) {
            break false;
        }
        let inboxes = world.resource::<Inboxes>();
        let next = inboxes.next_from(from);
        // Nearly every action starts a timer, and only these systems ask who has one.
        if matches!(next, None | Some(Subject::Effects | Subject::Time | Subject::Turns))
            && !world.resource::<Changes>().is_fresh()
        {
            refresh(world);
        }
        let Some(subject) = next else { break true };
        schedules.run(world, subject);
        // A game's step may have changed what a condition of its own reads.
        if !world.resource::<Changes>().is_fresh_but_for_timers() || (subject == Subject::Damage && has_conditions) {
            refresh(world);
        }
        from = subject as usize + 1;
    };
    schedules.give_back(world);
    is_settled
}

/// Work that has the whole world, and may have it settle. These are plain functions, since a schedule cannot run inside itself.
#[derive(Resource)]
pub struct WholeWorldWork {
    functions: [(Subject, fn(&mut World)); 2],
    /// How many are under way, one inside another.
    depth: u32,
}

impl WholeWorldWork {
    pub fn new(functions: [(Subject, fn(&mut World)); 2]) -> Self {
        Self { functions, depth: 0 }
    }

    pub fn takes(&self, subject: Subject) -> Option<fn(&mut World)> {
        self.functions.iter().find(|(own, _)| *own == subject).map(|(_, work)| *work)
    }

    /// A creature may arrive with an effect that brings another at once, and so on without end.
    pub fn is_too_deep(&self) -> bool {
        self.depth > 3
    }
}

/// Schedules that stay out of the world while it settles, since finding one costs more than most runs of it.
#[derive(Default)]
struct Borrowed(Vec<(Subject, Schedule)>);

impl Borrowed {
    fn run(&mut self, world: &mut World, subject: Subject) {
        if self.0.iter().all(|(own, _)| *own != subject) {
            if let Some(work) = world.resource::<WholeWorldWork>().takes(subject) {
                self.give_back(world);
                world.resource_mut::<WholeWorldWork>().depth += 1;
                work(world);
                return world.resource_mut::<WholeWorldWork>().depth -= 1;
            }
            let label = if subject == Subject::Damage { DamagePipeline.intern() } else { subject.intern() };
            self.0.extend(world.resource_mut::<Schedules>().remove(label).map(|schedule| (subject, schedule)));
        }
        self.0.iter_mut().filter(|(own, _)| *own == subject).for_each(|(_, schedule)| schedule.run(world));
    }

    fn give_back(&mut self, world: &mut World) {
        self.0.drain(..).for_each(|(_, schedule)| _ = world.resource_mut::<Schedules>().insert(schedule));
    }
}

/// Does one task now, with all that follows from it, whatever else is queued. Nobody is asked anything meanwhile.
pub fn perform(world: &mut World, arena: Entity, task: impl Into<Task>) {
    let Some(mut agenda) = world.get_mut::<Agenda>(arena) else { return };
    let waiting = std::mem::take(&mut *agenda);
    agenda.is_going_on = true;
    agenda.soon(task);
    let others = std::mem::take(&mut *world.resource_mut::<Inboxes>());
    settle(world, arena);
    *world.resource_mut::<Inboxes>() = others;
    if let Some(mut agenda) = world.get_mut::<Agenda>(arena) {
        *agenda = waiting;
    }
}

/// Ends whatever an arena is waiting for: every offer is passed, until the resolution is over.
pub fn go_on(world: &mut World, arena: Entity) {
    if let Some(mut agenda) = world.get_mut::<Agenda>(arena).filter(|agenda| agenda.waiting.is_some()) {
        (agenda.waiting, agenda.is_going_on) = (None, true);
        settle(world, arena);
    }
}

/// Plays a stretch of time or of turns. It stops early where someone has to be asked, and goes on with their answer.
pub fn play(world: &mut World, arena: Entity, run: Run) {
    start(world, arena, run);
    settle(world, arena);
}

pub fn start(world: &mut World, arena: Entity, run: Run) {
    if let Some(mut sides) = world.get_mut::<SideIndex>(arena) {
        sides.stale = true;
    }
    let open: Vec<_> = read::<Questions>(world, arena)
        .0
        .iter()
        .map(|question| question.who)
        .filter(|_| run.mode == Mode::Everyone)
        .collect();
    if let Some(mut agenda) = world.get_mut::<Agenda>(arena) {
        if matches!(agenda.waiting, Some(Waiting::Damage(..))) {
            actions::answer_damage(&mut agenda, RealDamage::Thrown);
        }
        agenda.start(run);
        open.into_iter().for_each(|id| agenda.later(EffectTask::Answer(id, SaveTerms::Throw)));
    }
}
