//! What every handler works with.

use bevy::prelude::*;

use crate::{
    data::lookup::Lookup,
    dice::Roller,
    rules::{
        access::{Fight, Resolver, ask, with_resolver},
        agenda::{Agenda, Task},
        creature::{Blank, Changes, Membership, read},
        drive,
        journal::{Audience, Fact, Journal},
    },
    session::{
        names::Names,
        reply::{Done, Reply},
    },
    units::CreatureId,
    view::{Line, Viewer},
};

pub struct Context {
    pub world: World,
    pub arena: Entity,
    pub audience: Audience,
    /// What the request under way answers with, besides the words for its entries.
    pub reply: Reply,
    /// The entry at which the request's own begin, after those of what it had to let go on.
    pub went_on_to: u64,
}

impl Context {
    pub fn of<T: Blank>(&self, creature: Entity) -> &T {
        read(&self.world, creature)
    }

    pub fn of_arena<T: Blank>(&self) -> &T {
        read(&self.world, self.arena)
    }

    pub fn defs(&self) -> Lookup<'_> {
        Lookup::of(&self.world, self.arena)
    }

    pub fn viewer(&self) -> Viewer<'_> {
        Viewer { world: &self.world, arena: self.arena, audience: self.audience }
    }

    pub fn names(&self) -> Names<'_> {
        Names(self.viewer())
    }

    pub fn journal(&self) -> &Journal {
        self.of_arena()
    }

    pub fn journal_mut(&mut self) -> &mut Journal {
        self.world
            .get_mut::<Journal>(self.arena)
            .map(Mut::into_inner)
            .unwrap_or_else(|| unreachable!("an arena requires its journal"))
    }

    pub fn dice(&mut self) -> &mut Roller {
        self.world
            .get_mut::<Roller>(self.arena)
            .map(Mut::into_inner)
            .unwrap_or_else(|| unreachable!("an arena requires its dice"))
    }

    pub fn id(&self, creature: Entity) -> CreatureId {
        self.of::<Membership>(creature).id
    }

    pub fn ids(&self, creatures: &[Entity]) -> Vec<CreatureId> {
        creatures.iter().map(|who| self.id(*who)).collect()
    }

    /// Has undo look at everyone, after a change that may reach anyone.
    pub fn touch_anyone(&mut self) {
        self.world.resource_mut::<Changes>().touch_anyone();
    }

    /// Asks the rules something, such as whether an action can be used.
    pub fn ask<T>(&self, question: impl FnOnce(&Fight) -> T) -> T {
        ask(&self.world, self.arena, question)
    }

    /// Decides something, with the fight's dice. What it queues waits for [`Self::settle`].
    pub fn resolve(&mut self, work: impl FnOnce(&mut Resolver)) {
        drive::refresh(&mut self.world);
        with_resolver(&mut self.world, self.arena, work);
    }

    pub fn note(&mut self, who: Entity, fact: Fact) {
        self.resolve(|resolver| resolver.note(who, || fact));
    }

    /// Queues a task behind all else. Every request ends with [`Self::settle`].
    pub fn submit(&mut self, task: impl Into<Task>) {
        if let Some(mut agenda) = self.world.get_mut::<Agenda>(self.arena) {
            agenda.later(task);
        }
    }

    /// Does all that is queued, or as much as can be done before someone has to be asked.
    pub fn settle(&mut self) {
        drive::settle(&mut self.world, self.arena);
    }

    /// Does a task now, for a request that needs its result. Nobody is asked anything meanwhile.
    pub fn perform(&mut self, task: impl Into<Task>) {
        drive::perform(&mut self.world, self.arena, task);
    }

    /// Leaves no entries: a creature that is being made has no story yet, and may be about to become a secret.
    pub fn silently<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let end = self.journal().end();
        let result = work(self);
        self.journal_mut().truncate(end);
        result
    }

    pub fn say(&mut self, line: impl Into<Line>) -> Done {
        self.say_all([line.into()])
    }

    /// A line that only the game master hears.
    pub fn confide(&mut self, line: impl Into<Line>) -> Done {
        if self.audience == Audience::Gm { self.say(line) } else { Ok(()) }
    }

    pub fn say_all(&mut self, lines: impl IntoIterator<Item = Line>) -> Done {
        self.reply.lines.extend(lines);
        Ok(())
    }
}
