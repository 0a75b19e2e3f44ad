//! What every handler works with.

use bevy::prelude::*;

use crate::{
    data::lookup::Lookup,
    rules::{Audience, Blank, Board, Journal, read, with_board},
    session::{
        names::Names,
        reply::{Done, Reply},
    },
    view::{Line, Viewer},
};

pub struct Context {
    pub world: World,
    pub arena: Entity,
    pub audience: Audience,
    /// What the request under way answers with, besides the words for its entries.
    pub reply: Reply,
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

    /// Asks the rules something, such as whether an action can be used. It must change nothing.
    pub fn ask<T: Default>(&mut self, question: impl FnOnce(&Board) -> T) -> T {
        self.on_board(|board| question(board))
    }

    pub fn on_board<T: Default>(&mut self, work: impl FnOnce(&mut Board) -> T) -> T {
        with_board(&mut self.world, self.arena, work).unwrap_or_default()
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
