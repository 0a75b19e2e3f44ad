//! What a system that decides has in hand: a fight to read, and its dice, journal and agenda.

use bevy::{
    ecs::system::{SystemParam, SystemState},
    prelude::*,
};

use super::{
    fight::{Fight, Fights, ReadFights, write_entry},
    writing::{ByRow, Rows},
};
use crate::{
    dice::Roller,
    rules::{
        agenda::{Agenda, ArrivalTask, Inboxes, Subject},
        journal::{Event, Fact, Journal},
    },
};

pub struct Resolver<'a> {
    pub fight: &'a Fight<'a>,
    pub dice: &'a mut Roller,
    pub journal: &'a mut Journal,
    pub agenda: &'a mut Agenda,
}

impl Resolver<'_> {
    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        !self.journal.muted
    }

    /// Adds an entry. Where no journal is kept, the event is never built.
    #[inline(always)]
    pub fn record(&mut self, event: impl FnOnce() -> Event) {
        if self.is_recording() {
            let fight = self.fight;
            write_entry(self.journal, event(), fight.order, fight.clock, |id| {
                fight.entity(id).map(|who| fight.who(who))
            });
        }
    }

    #[inline(always)]
    pub fn note(&mut self, who: Entity, fact: impl FnOnce() -> Fact) {
        let fight = self.fight;
        if who != Entity::PLACEHOLDER {
            self.record(|| Event::About(fight.who(who), fact()));
        }
    }

    /// Sees to it that a creature has all its components by the next task.
    pub fn equip(&mut self, who: Entity) {
        if self.fight.equipped(who).is_none() {
            self.agenda.then(ArrivalTask::Equip(self.fight.id(who)));
        }
    }

    /// Whether something at this depth may set off more. The first refusal is logged.
    pub fn may_chain(&mut self, depth: u8) -> bool {
        let link = self.agenda.link(depth);
        self.heed(link)
    }

    /// Whether the `ending` of one more effect or zone may happen.
    pub fn may_end(&mut self) -> bool {
        let link = self.agenda.count_ending();
        self.heed(link)
    }

    fn heed(&mut self, link: Result<(), bool>) -> bool {
        if link == Err(true) {
            self.record(|| Event::ChainStopped);
        }
        link.is_ok()
    }
}

#[derive(SystemParam)]
pub struct Resolvers<'w, 's> {
    pub fights: ReadFights<'w, 's>,
    pub work: ArenaWork<'w, 's>,
}

type Means = (&'static mut Roller, &'static mut Journal, &'static mut Agenda);

#[derive(SystemParam)]
pub struct ArenaWork<'w, 's> {
    arenas: ByRow<'w, 's, Means>,
    inboxes: ResMut<'w, Inboxes>,
    batch: Local<'s, Vec<Entity>>,
}

impl ArenaWork<'_, '_> {
    /// Works on one arena, and leaves it to the caller to hand it on.
    pub fn enter<T>(&mut self, fight: &Fight, work: impl FnOnce(&mut Resolver) -> T) -> Option<T> {
        let mut arenas = self.arenas.open();
        let (dice, journal, agenda) = arenas.get_mut(fight.arena)?;
        Some(work(&mut Resolver { fight, dice, journal, agenda }))
    }

    #[inline(always)]
    pub fn visits(&mut self) -> Visits<'_> {
        Visits { arenas: self.arenas.open(), inboxes: &mut self.inboxes }
    }
}

/// Work on one arena after another.
pub struct Visits<'a> {
    arenas: Rows<'a, Means>,
    inboxes: &'a mut Inboxes,
}

impl Visits<'_> {
    /// Works on one arena, and hands it to the system that it needs next, unless `work` keeps it.
    #[inline(always)]
    pub fn visit(&mut self, fight: &Fight, keeps: impl FnOnce(&mut Resolver) -> bool) {
        let Some((dice, journal, agenda)) = self.arenas.get_mut(fight.arena) else { return };
        if !keeps(&mut Resolver { fight, dice, journal, agenda }) {
            self.inboxes.route(fight.arena, agenda);
        }
    }
}

impl Resolvers<'_, '_> {
    /// Visits each arena that waits for this subject.
    #[inline(always)]
    pub fn each(&mut self, subject: Subject, mut keeps: impl FnMut(&mut Resolver) -> bool) {
        let (fights, work) = (self.fights.open(), &mut self.work);
        let mut batch = std::mem::take(&mut *work.batch);
        work.inboxes.swap(subject, &mut batch);
        let mut visits = work.visits();
        for arena in batch.drain(..) {
            visits.visit(&fights.get(arena), |resolver| keeps(resolver));
        }
        drop(visits);
        *work.batch = batch;
    }
}

#[derive(Resource, Default)]
struct KeptState(Option<Box<SystemState<Resolvers<'static, 'static>>>>);

/// Decides something in one arena from outside a system. What it queues waits for [`settle`](crate::rules::drive::settle).
pub fn with_resolver<T>(world: &mut World, arena: Entity, work: impl FnOnce(&mut Resolver) -> T) -> Option<T> {
    with_resolvers(world, |fights, arenas| arenas.enter(&fights.get(arena), work)).flatten()
}

pub fn with_resolvers<T>(world: &mut World, work: impl FnOnce(&Fights, &mut ArenaWork) -> T) -> Option<T> {
    let kept = world.get_resource_or_init::<KeptState>().0.take();
    let mut state = kept.unwrap_or_else(|| Box::new(SystemState::new(world)));
    let result = state.get_mut(world).ok().map(|mut all| work(&all.fights.open(), &mut all.work));
    world.resource_mut::<KeptState>().0 = Some(state);
    result
}
