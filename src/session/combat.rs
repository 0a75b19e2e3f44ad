//! Requests that begin and end a combat, change its order and move its turn.

use bevy::prelude::*;

use super::{
    Refusal, Session,
    reply::{Done, refuse},
};
use crate::{
    rules::{Fact, Initiative, Phase, Rules, Secrecy, Ties, TurnOrder, settle},
    units::CreatureId,
    view::{Line, Tone, words},
};

impl Session {
    pub(super) fn require_combat(&self) -> Done {
        match self.of_arena::<TurnOrder>().phase {
            Phase::Idle => refuse("No combat is running. Begin one with 'start'."),
            Phase::Setup | Phase::Running => Ok(()),
        }
    }

    pub(super) fn require_running(&self) -> Done {
        self.require_combat()?;
        if self.of_arena::<TurnOrder>().is_running() {
            Ok(())
        } else {
            refuse("Initiative is not rolled yet. Roll it with 'rollforinitiative'.")
        }
    }

    fn seated(&self, who: Entity) -> Result<Entity, Refusal> {
        self.require_combat()?;
        if self.of::<Initiative>(who).in_combat() {
            Ok(who)
        } else {
            self.refuse_about(who, |name| format!("{name} is not in combat."))
        }
    }

    fn all_seated(&self, ids: &[CreatureId]) -> Result<Vec<Entity>, Refusal> {
        self.creatures(ids)?.into_iter().map(|who| self.seated(who)).collect()
    }

    pub(super) fn start(&mut self) -> Done {
        if self.require_combat().is_ok() {
            return refuse("A combat is already under way. End it first with 'end'.");
        }
        self.on_board(|board| board.start_combat());
        Ok(())
    }

    pub(super) fn end(&mut self) -> Done {
        self.require_combat()?;
        if self.of_arena::<TurnOrder>().is_running() {
            self.say_all(words::summary(self.viewer()))?;
        }
        self.on_board(|board| board.end_combat());
        Ok(())
    }

    pub(super) fn remove(&mut self, ids: &[CreatureId]) -> Done {
        let leaving = self.all_seated(ids)?;
        let made: Vec<_> = leaving.iter().copied().filter(|who| self.of::<Initiative>(*who).provisional).collect();
        self.on_board(|board| {
            leaving.iter().for_each(|who| board.note(*who, || Fact::Left));
            board.withdraw(&leaving);
        });
        self.discard(&made);
        Ok(())
    }

    pub(super) fn surprise(&mut self, ids: &[CreatureId]) -> Done {
        let surprised = self.all_seated(ids)?;
        self.on_board(|board| {
            let loses_turn = !board.rules.is_2024() && board.order.round <= 1;
            for who in surprised {
                board.initiative_mut(who).surprised = true;
                board.note(who, || Fact::Surprised { loses_turn });
            }
        });
        Ok(())
    }

    pub(super) fn conceal(&mut self, ids: &[CreatureId], secrecy: Secrecy) -> Done {
        let creatures = self.creatures(ids)?;
        self.on_board(|board| creatures.into_iter().for_each(|who| board.conceal(who, secrecy)));
        Ok(())
    }

    pub(super) fn roll_initiative(&mut self) -> Done {
        self.require_combat()?;
        let order = self.of_arena::<TurnOrder>();
        if order.is_running() {
            return refuse("Initiative is already rolled. Change one with 'initiative NAME set N'.");
        }
        if order.seats.is_empty() {
            return refuse("There are no combatants yet. Add some with 'add'.");
        }
        self.on_board(|board| board.roll_initiative());
        settle(&mut self.world);
        if self.of_arena::<Rules>().ties == Ties::Manual {
            self.point_out_ties()?;
        }
        Ok(())
    }

    fn point_out_ties(&mut self) -> Done {
        let score = |id: CreatureId| self.entity(id).and_then(|who| self.of::<Initiative>(who).score);
        let seats = self
            .of_arena::<TurnOrder>()
            .seats
            .chunk_by(|a, b| score(a.id) == score(b.id))
            .filter(|tied| tied.len() > 1);
        let ties: Vec<_> =
            seats.map(|tied| tied.iter().map(|seat| self.true_name(seat.id)).collect::<Vec<_>>().join(", ")).collect();
        ties.into_iter().try_for_each(|tied| {
            self.confide(Line::toned(
                Tone::Strong,
                format!("Tie: {tied}. Settle it with 'initiative NAME before NAME'."),
            ))
        })
    }

    pub(super) fn set_initiative(&mut self, id: CreatureId, score: i32) -> Done {
        let who = self.creature(id)?;
        if score.unsigned_abs() > 1_000_000 {
            return refuse("That initiative is past the limit of 1,000,000.");
        }
        self.on_board(|board| board.set_initiative(who, score));
        Ok(())
    }

    pub(super) fn put_before(&mut self, id: CreatureId, other_id: CreatureId) -> Done {
        let (who, other) = (self.seated(self.creature(id)?)?, self.seated(self.creature(other_id)?)?);
        let score = |who: Entity| self.of::<Initiative>(who).score;
        if who == other || score(who).is_none() || score(who) != score(other) {
            return refuse("'before' settles a tie: the two must be different creatures with the same initiative.");
        }
        self.on_board(|board| board.put_before(who, other));
        self.confide(format!("{} goes before {}.", self.true_name(id), self.true_name(other_id)))?;
        self.confide("Turn order updated.")
    }

    pub(super) fn next_turn(&mut self, of: Option<CreatureId>) -> Done {
        self.require_running()?;
        if let Some(id) = of.filter(|id| self.of_arena::<TurnOrder>().turn != Some(*id)) {
            return self.refuse_about(self.creature(id)?, |name| format!("It is not {name}'s turn."));
        }
        if !self.ask(|board| {
            board.order.seats.iter().filter_map(|seat| board.entity(seat.id)).any(|who| !board.is_dead(who))
        }) {
            return refuse("Nobody is left to take a turn. End the combat with 'end'.");
        }
        self.on_board(|board| board.pass_turn());
        Ok(())
    }

    pub(super) fn give_turn(&mut self, id: CreatureId) -> Done {
        self.require_running()?;
        let who = self.living(self.seated(self.creature(id)?)?)?;
        self.on_board(|board| board.give_turn(who));
        Ok(())
    }
}
