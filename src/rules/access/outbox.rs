//! What a system that changes components has in hand besides them: its tasks, and a way to say what follows.

use std::ops::Deref;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{fight::write_entry, writing::ByRow};
use crate::{
    data::schema::Stage,
    rules::{
        agenda::{Agenda, Inboxes, Resolution, TaskKind},
        arena::{Clock, Listeners, Rules, TurnOrder},
        creature::{Changes, CreatureName, Identity, Membership, Roster, Secrecy},
        journal::{Event, Fact, Journal, Who},
        values::Occasion,
    },
    units::CreatureId,
};

type Names<'w, 's> =
    Query<'w, 's, (&'static Membership, &'static CreatureName, Option<&'static Secrecy>, &'static Identity)>;

pub struct Outbox<'a, O = &'a TurnOrder, C = &'a Clock> {
    pub arena: Entity,
    pub rules: &'a Rules,
    pub roster: &'a Roster,
    pub listeners: &'a Listeners,
    pub order: O,
    pub clock: C,
    pub agenda: &'a mut Agenda,
    pub journal: &'a mut Journal,
    pub changes: &'a mut Changes,
    name: &'a dyn Fn(Entity) -> Option<Who>,
}

/// The same for the two systems that move the order and the clock.
pub type ClockOutbox<'a> = Outbox<'a, &'a mut TurnOrder, &'a mut Clock>;

impl<O: Deref<Target = TurnOrder>, C: Deref<Target = Clock>> Outbox<'_, O, C> {
    /// A creature that is about to be changed, which undo has to know.
    #[inline(always)]
    pub fn creature(&mut self, id: CreatureId) -> Option<Entity> {
        self.roster.entity(id).inspect(|who| self.changes.touch(*who))
    }

    pub fn who(&self, id: CreatureId) -> Option<Who> {
        (self.name)(self.roster.entity(id)?)
    }

    #[inline(always)]
    pub fn is_recording(&self) -> bool {
        !self.journal.muted
    }

    /// Adds an entry. Where no journal is kept, the event is never built.
    #[inline(always)]
    pub fn record(&mut self, event: impl FnOnce(&Self) -> Option<Event>) {
        if self.is_recording()
            && let Some(event) = event(self)
        {
            let (roster, name) = (self.roster, self.name);
            write_entry(self.journal, event, &self.order, &self.clock, |id| name(roster.entity(id)?));
        }
    }

    #[inline(always)]
    pub fn note(&mut self, id: CreatureId, fact: impl FnOnce() -> Fact) {
        self.record(|out| Some(Event::About(out.who(id)?, fact())));
    }

    /// Opens something that has happened to triggers and reactions, if anyone may be listening.
    #[inline(always)]
    pub fn announce(&mut self, stage: Stage, occasion: impl FnOnce() -> Occasion) {
        if self.listeners.heard.has(stage) {
            self.agenda.then(Resolution::Raise(vec![Occasion { stage, ..occasion() }]));
        }
    }
}

macro_rules! tasks_param {
    ($(#[$meta:meta])* $name:ident, $calendar:ty, $outbox:ty) => {
        $(#[$meta])*
        #[derive(SystemParam)]
        pub struct $name<'w, 's> {
            arenas: ByRow<'w, 's, (&'static mut Agenda, &'static mut Journal, &'static Rules, &'static Roster, &'static Listeners, $calendar)>,
            names: Names<'w, 's>,
            inboxes: ResMut<'w, Inboxes>,
            changes: ResMut<'w, Changes>,
            batch: Local<'s, Vec<Entity>>,
        }

        impl $name<'_, '_> {
            /// Does the tasks of this kind that are next in each arena, and hands the arena on.
            #[inline(always)]
            pub fn each<T: TaskKind>(&mut self, mut perform: impl FnMut(&mut $outbox, T)) {
                let (inboxes, changes, names) = (&mut *self.inboxes, &mut *self.changes, &self.names);
                let name = &|who| {
                    let (member, name, secrecy, identity) = names.get(who).ok()?;
                    Some(Who::of((member, name, &secrecy.copied().unwrap_or_default(), identity)))
                };
                inboxes.swap(T::SUBJECT, &mut self.batch);
                let mut arenas = self.arenas.open();
                for arena in self.batch.drain(..) {
                    let Some((agenda, journal, rules, roster, listeners, (order, clock))) = arenas.get_mut(arena) else { continue };
                    let out = &mut Outbox { arena, rules, roster, listeners, order, clock, agenda, journal, changes, name };
                    while let Some(task) = out.agenda.take() {
                        perform(out, task);
                    }
                    inboxes.route(arena, out.agenda);
                }
            }
        }
    };
}

tasks_param!(Tasks, (&'static TurnOrder, &'static Clock), Outbox);
tasks_param!(ClockTasks, (&'static mut TurnOrder, &'static mut Clock), ClockOutbox);
