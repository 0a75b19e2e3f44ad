//! `execute`: a request is carried out whole and becomes one undo step, or is refused and leaves nothing changed.

use bevy::prelude::*;

use super::{
    Preview, Refusal, Reply, Request, Session,
    reply::{Done, refuse},
};
use crate::{
    dice::Roller,
    plugin::run_hit_handlers,
    rules::{Agenda, Audience, Event, Journal, settle},
    session::history::LOG_LENGTH,
    view::{Line, words},
};

/// How many entries may wait for a file before the oldest are forgotten.
const OLD_LOG_LENGTH: usize = 50_000;

impl Session {
    pub(crate) fn execute(&mut self, request: Request) -> Result<Reply, Refusal> {
        self.pass(request, true)
    }

    /// For a caller that shows the log and not the reply: the entries are not put into words.
    pub(crate) fn execute_quietly(&mut self, request: Request) -> Result<Reply, Refusal> {
        self.pass(request, false)
    }

    fn pass(&mut self, request: Request, worded: bool) -> Result<Reply, Refusal> {
        self.catch_up();
        self.answer = Reply::default();
        let revision = self.revision;
        match request {
            Request::Undo(count) => self.undo(count),
            Request::Redo(count) => self.redo(count),
            Request::Amend(hit, amendment) => self.amend_hit(hit, amendment),
            Request::LegendaryResistance(who) if self.failed_save_of(who).is_some() => self.amend_save(who),
            Request::Load(path) => self.load(&path),
            request => self.take_step(request, worded),
        }?;
        self.shed_log();
        debug_assert!(self.world.resource::<Agenda>().queue.is_empty());
        #[cfg(test)]
        assert!(self.ledger.is_true_to(&mut self.world), "a change escaped undo");
        Ok(Reply { changed: self.revision != revision, ..std::mem::take(&mut self.answer) })
    }

    pub(super) fn shed_log(&mut self) {
        let overflow = self.journal_mut().shed(LOG_LENGTH);
        self.old_log.extend(overflow);
        if self.old_log.len() > 2 * OLD_LOG_LENGTH {
            self.old_log.drain(..self.old_log.len() - OLD_LOG_LENGTH);
        }
    }

    fn take_step(&mut self, request: Request, worded: bool) -> Done {
        let (serial, log_from) = (self.serial(), self.journal().end());
        self.journal_mut().step = serial;
        let before = self.gesture.wants_base().then(|| self.ledger.snapshot().clone());
        self.attempt(&request, log_from)?;
        if worded {
            let told = self.told_since(log_from, self.audience);
            self.answer.lines.splice(..0, told);
        }
        self.finish_step(request, log_from, before)
    }

    pub(super) fn told_since(&self, log_from: u64, audience: Audience) -> Vec<Line> {
        words::reply(self.viewer_for(audience), self.journal().since(log_from).map(|entry| &**entry))
    }

    /// Carries a request out, and puts everything back if it is refused. It is not committed yet.
    pub(super) fn attempt(&mut self, request: &Request, log_from: u64) -> Done {
        let result = self.perform(request).and_then(|()| {
            run_hit_handlers(&mut self.world, self.arena, log_from);
            match self.of_arena::<Roller>().misfit {
                Some((face, sides)) => {
                    refuse(format!("A d{sides} has no face {face}. Empty the queue with 'dice clear'."))
                }
                None => Ok(()),
            }
        });
        if result.is_err() {
            self.take_back(log_from);
        }
        result
    }

    pub(super) fn take_back(&mut self, log_from: u64) {
        self.on_board(|board| board.end_run());
        self.ledger.roll_back(&mut self.world);
        if let Some(before) = self.jump.take() {
            self.ledger.restore(&mut self.world, &before);
        }
        self.journal_mut().truncate(log_from);
    }

    /// What a request would do to each target. It runs on other dice, and the fight's own are not touched.
    pub(crate) fn preview(&mut self, request: Request) -> Result<Vec<Preview>, Refusal> {
        if !matches!(request, Request::Damage(_) | Request::Heal { .. } | Request::Use(_) | Request::Attack(_)) {
            return Ok(Vec::new());
        }
        self.catch_up();
        let log_from = self.journal().end();
        self.world.entity_mut(self.arena).insert(Roller::seeded(0));
        self.attempt(&request, log_from)?;
        let previews = self.journal().since(log_from).filter_map(|entry| {
            let Event::Hit(hit) = &entry.event else { return None };
            let line = words::HitWords::new(self.viewer_for(Audience::Gm), hit)?.forecast();
            Some(Preview { who: hit.target.id, hp_after: hit.health.current(), line })
        });
        let previews = previews.collect();
        self.take_back(log_from);
        Ok(previews)
    }

    pub(super) fn perform(&mut self, request: &Request) -> Done {
        use Request::*;
        // These say whom they touch, so that they cost the same on a board of any size.
        if !matches!(
            request,
            New { .. }
                | Damage(_)
                | Heal { .. }
                | TempHp(..)
                | AdjustHp(..)
                | Move { .. }
                | Set(..)
                | Get(_)
                | Expect(..)
                | QueueDice(_)
                | Roll(_)
                | Batch(_)
        ) {
            self.world.resource_mut::<Agenda>().touch_anyone();
        }
        match request {
            New { name, fields } => self.new_creature(name, fields),
            Delete(ids) => self.delete(ids),
            ClearDead => self.clear_dead(),
            Move { who, to } => self.move_to(*who, *to),
            Marker(spot) => self.place_marker(*spot),
            Arrange => self.arrange(),

            Start => self.start(),
            End => self.end(),
            Status => self.say_all(words::status(self.viewer())),
            Scoreboard => self.say_all(words::scoreboard(self.viewer())),
            Summary => self.say_all(words::summary(self.viewer())),
            Log(count) => self.print_log(*count),
            Add(enlist) => self.add(enlist),
            Remove(ids) => self.remove(ids),
            Surprise(ids) => self.surprise(ids),
            Conceal(ids, secrecy) => self.conceal(ids, *secrecy),

            RollInitiative => self.roll_initiative(),
            SetInitiative(who, score) => self.set_initiative(*who, *score),
            InitiativeBefore(who, other) => self.put_before(*who, *other),
            NextTurn => self.next_turn(None),
            EndTurn(who) => self.next_turn(Some(*who)),
            GiveTurn(who) => self.give_turn(*who),

            Damage(damage) => self.damage(damage),
            Heal { targets, input, by } => self.heal(targets, input, *by),
            TempHp(ids, amount) => self.temp_hp(ids, *amount),
            AdjustHp(who, by) => self.adjust_hp(*who, *by),

            Set(path, value) => self.set(path, value),
            Get(path) => self.get(path),
            Expect(path, value) => self.expect(path, value),

            Roll(dice) => self.roll(dice),
            QueueDice(faces) => self.queue_dice(faces),
            ClearDice => self.clear_dice(),
            Seed(seed) => self.seed(*seed),

            History => self.print_history(),
            Save(path) => self.save(path),
            Include(path) => self.include(path),
            Reload(path) => self.reload(path),
            Define(def) => self.define(def),
            View(audience) => {
                self.audience = *audience;
                self.say(format!("View: {audience}"))
            }

            Use(order) => self.use_action(order),
            Effect { targets, effect, lasts } => self.put_effect(targets, *effect, *lasts),
            RemoveEffect(ids, effect) => self.remove_effect(ids, *effect),
            Loot { body, to } => self.loot(*body, *to),
            Wait(time) => self.wait(*time),
            Auto(time) => self.auto(*time),
            Play(time) => self.play(*time),
            AutoTurn => self.auto_turn(None),
            AutoSide(side) => self.auto_turn(Some(*side)),
            Steer(who, pilot) => self.steer(*who, *pilot),
            Rewind(time) => self.rewind(*time),
            Replay { seed, number, max_rounds } => self.replay_fight(*seed, *number, *max_rounds),

            Attack(attack) => self.attack(attack),
            SavingThrow { targets, ability, dc, adv, dis, face } => {
                self.saving_throw(targets, (*ability, *dc), (*adv, *dis), *face)
            }
            DeathSave(who, face) => self.death_save(*who, *face),
            Stabilize(who) => self.stabilize(*who),
            Condition(condition) => self.condition(condition),
            Concentrate(who, label) => self.concentrate(*who, label.as_deref()),
            LegendaryResistance(who) => self.legendary_resistance(*who),
            Answer(who, face) => self.answer_save(*who, Some(*face)),
            RollAnswer(who) => self.answer_save(*who, None),
            Rest(rest) => self.rest(*rest),

            Batch(requests) => requests.iter().try_for_each(|request| self.perform(request)),
            Undo(_) | Redo(_) | Amend(..) | Load(_) => refuse("That cannot be part of a batch."),
        }?;
        settle(&mut self.world);
        Ok(())
    }

    pub(super) fn say(&mut self, line: impl Into<Line>) -> Done {
        self.say_all([line.into()])
    }

    /// A line that only the game master hears.
    pub(super) fn confide(&mut self, line: impl Into<Line>) -> Done {
        if self.audience == Audience::Gm { self.say(line) } else { Ok(()) }
    }

    pub(super) fn say_all(&mut self, lines: impl IntoIterator<Item = Line>) -> Done {
        self.answer.lines.extend(lines);
        Ok(())
    }

    pub(crate) fn journal(&self) -> &Journal {
        self.of_arena()
    }

    pub(super) fn journal_mut(&mut self) -> &mut Journal {
        self.world
            .get_mut::<Journal>(self.arena)
            .map(Mut::into_inner)
            .unwrap_or_else(|| unreachable!("an arena requires its journal"))
    }
}
