//! The system that keeps the order and passes the turn on. What ages on the way lands between two of its tasks.

use bevy::prelude::*;

use super::seating::{Seating, pass_turn};
use crate::{
    data::schema::{Kind, Stage},
    rules::{
        access::{ByRow, ClockOutbox, ClockTasks, Rows},
        agenda::{ArrivalTask, EffectTask, GoodsTask, Mode, Resolution, Task, TimeTask, TurnTask},
        arena::{Flights, InitiativeRule, Phase, PlayerDice, Reroll, Timed, TurnOrder, Zones},
        creature::{Activity, Economy, Effective, Initiative, Life, REACTION, Roster, Secrecy, SideIndex, Tally},
        journal::{Event, Fact},
        life,
        values::{Occasion, Sweep, TurnEdge},
    },
    units::{CreatureId, Ticks},
};

type Things = (&'static mut SideIndex, &'static Timed, &'static Flights, &'static Zones);

struct Turns<'a, 'w, 's> {
    seating: Seating<'w, 's>,
    economies: Rows<'a, &'static mut Economy>,
    lives: Rows<'a, &'static Life>,
    arenas: Rows<'a, Things>,
    tallies: Query<'w, 's, &'static mut Tally>,
    details: Query<'w, 's, (&'static Secrecy, &'static Effective, &'static Activity)>,
}

/// What an arena has that makes passing a turn more than moving a marker.
#[derive(Clone, Copy)]
struct Upkeep {
    has_timers: bool,
    has_things_that_age: bool,
    is_decided: bool,
}

pub fn change_turns(
    mut tasks: ClockTasks,
    seating: Seating,
    mut economies: ByRow<&'static mut Economy>,
    mut lives: ByRow<&'static Life>,
    mut arenas: ByRow<Things>,
    tallies: Query<&'static mut Tally>,
    details: Query<(&'static Secrecy, &'static Effective, &'static Activity)>,
) {
    let (economies, lives, arenas) = (economies.open(), lives.open(), arenas.open());
    let mut turns = Turns { seating, economies, lives, arenas, tallies, details };
    tasks.each(|out, task: TurnTask| {
        let Some((sides, timed, flights, zones)) = turns.arenas.get_mut(out.arena) else { return };
        let has_timers = !timed.0.is_empty();
        let upkeep = Upkeep {
            has_timers,
            has_things_that_age: has_timers || !flights.all.is_empty() || !zones.0.is_empty(),
            is_decided: sides.is_decided(),
        };
        if matches!(
            task,
            TurnTask::Start | TurnTask::End | TurnTask::Join(..) | TurnTask::Withdraw(_) | TurnTask::Reconcile(_)
        ) {
            sides.stale = true;
        }
        match task {
            TurnTask::Pass => turns.pass(out, upkeep),
            TurnTask::MoveMarker => turns.move_marker(out, upkeep),
            TurnTask::Begin => turns.begin(out, upkeep),
            TurnTask::Open(loses_turn) => turns.open(out, upkeep, loses_turn),
            TurnTask::Begun(loses_turn) => turns.begun(out, loses_turn),
            task => turns.arrange(out, task),
        }
    });
}

impl Turns<'_, '_, '_> {
    #[inline(never)]
    fn arrange(&mut self, out: &mut ClockOutbox, task: TurnTask) {
        match task {
            TurnTask::Start => {
                *out.order = TurnOrder { phase: Phase::Setup, ..default() };
                out.roster.members().iter().for_each(|(id, _)| self.clear_tally(out, *id));
                out.record(|_| Some(Event::Started));
            }
            TurnTask::Roll => {
                out.order.phase = Phase::Running;
                out.agenda.then(Resolution::RollInitiative {
                    ids: out.order.seats.iter().map(|seat| seat.id).collect(),
                    opens_combat: true,
                });
            }
            TurnTask::End => self.end(out),
            TurnTask::Join(ids, together) => {
                ids.iter().for_each(|id| self.clear_tally(out, *id));
                self.seating.join(out, ids, together);
            }
            TurnTask::Withdraw(ids) => {
                ids.iter().for_each(|id| self.drop_readied(out, *id));
                self.seating.withdraw(out, &ids);
            }
            TurnTask::Seat { scores, opens_combat } => self.seating.seat(out, &scores, opens_combat),
            TurnTask::Reseat => self.seating.reseat(out),
            TurnTask::SetInitiative(id, score) => self.seating.set_initiative(out, id, score),
            TurnTask::PutBefore(id, other) => self.seating.put_before(out, id, other),
            TurnTask::Reconcile(ids) => self.seating.reconcile(out, &ids),
            TurnTask::Surprise(id) => {
                self.seating.change(out, id, |initiative| initiative.surprised = true);
                let loses_turn = !out.rules.is_2024() && out.order.round <= 1;
                out.note(id, || Fact::Surprised { loses_turn });
            }
            TurnTask::Concealed(id) => {
                let secrecy = self.secrecy(out, id);
                if secrecy != Secrecy::Unseen && out.order.turn == Some(id) && out.order.announced == out.order.round {
                    out.order.last_seen = (out.order.round, Some(id));
                }
                out.note(id, || Fact::Concealed(secrecy));
            }
            TurnTask::Give(id) => {
                (out.order.turn, out.order.cursor) = (Some(id), self.seating.place_of(out.rules, out.roster, id));
                self.announce(out, id);
            }
            TurnTask::RealtimeRound => self.realtime_round(out),
            TurnTask::Pass | TurnTask::MoveMarker | TurnTask::Begin | TurnTask::Open(_) | TurnTask::Begun(_) => {}
        }
    }

    fn clear_tally(&mut self, out: &mut ClockOutbox, id: CreatureId) {
        out.creature(id)
            .and_then(|who| self.tallies.get_mut(who).ok())
            .into_iter()
            .for_each(|mut tally| _ = tally.set_if_neq(default()));
    }

    /// For one who will have no next turn.
    fn drop_readied(&self, out: &mut ClockOutbox, id: CreatureId) {
        let details = out.roster.entity(id).and_then(|who| self.details.get(who).ok());
        if details.is_some_and(|(.., activity)| activity.readied.is_some()) {
            out.agenda.then(GoodsTask::Lapse(id));
        }
    }

    fn secrecy(&self, out: &ClockOutbox, id: CreatureId) -> Secrecy {
        out.roster
            .entity(id)
            .and_then(|who| self.details.get(who).ok())
            .map(|(secrecy, ..)| *secrecy)
            .unwrap_or_default()
    }

    #[inline(always)]
    fn is_dead(&mut self, roster: &Roster, id: CreatureId) -> bool {
        self.lives.get_mut(roster.anyone(id)).is_none_or(|life| *life == Life::Dead)
    }

    /// Deletes nobody. Keeps HP, pools and timed effects, and clears initiative and surprise.
    fn end(&mut self, out: &mut ClockOutbox) {
        out.record(|_| Some(Event::Ended));
        for &(id, who) in out.roster.members() {
            self.drop_readied(out, id);
            self.seating.change(out, id, Initiative::clear);
            self.economies.get_mut(who).into_iter().for_each(Economy::refresh);
        }
        *out.order = default();
        out.agenda.then(TimeTask::Unplace);
        out.agenda.then(EffectTask::EndZones(None));
    }

    #[inline(always)]
    fn pass(&mut self, out: &mut ClockOutbox, upkeep: Upkeep) {
        // The last blow of a fight on autopilot is the end of it, in the round in which it fell.
        let is_over = upkeep.is_decided && out.agenda.run.is_some_and(|run| run.to_the_finish);
        if !out.order.is_running() || (is_over && out.order.turn.is_some()) {
            return;
        }
        if let Some(holder) = out.order.turn.filter(|_| upkeep.has_timers || out.listeners.heard.has(Stage::TurnEnd)) {
            out.agenda.then(EffectTask::MeetDeadlines(Some(holder), TurnEdge::End));
            out.agenda.then(Resolution::EndTurn(holder));
            return out.agenda.when_settled(TurnTask::MoveMarker);
        }
        self.move_marker(out, upkeep);
    }

    /// At the end of a round, has initiative rolled again. Says whether the marker has to wait for that.
    #[cold]
    fn rolls_anew(&mut self, out: &mut ClockOutbox) -> bool {
        let living: Vec<_> =
            out.order.seats.iter().copied().filter(|seat| !self.is_dead(out.roster, seat.id)).collect();
        let is_over = out.order.round > 0 && living.last().is_some_and(|last| Some(last.place) <= out.order.cursor);
        let mut has_players = false;
        match out.order.reroll {
            Reroll::Rolled => return false,
            Reroll::NotDue if !is_over || out.clock.is_realtime() => return false,
            Reroll::NotDue => {
                living.iter().for_each(|seat| has_players |= self.seating.forget_roll(out, seat.id) == Kind::Player)
            }
            Reroll::Due => {}
        }
        let waits = has_players && out.rules.player_dice == PlayerDice::Ask && !out.agenda.is_played_by(Mode::Everyone);
        (out.order.turn, out.order.reroll) = (None, if waits { Reroll::Due } else { Reroll::Rolled });
        if !waits {
            let ids = living.iter().map(|seat| seat.id).collect();
            out.agenda.then(Resolution::RollInitiative { ids, opens_combat: true });
        }
        true
    }

    /// Moves the marker to the next of the living, and ages what it passes.
    #[inline(always)]
    fn move_marker(&mut self, out: &mut ClockOutbox, upkeep: Upkeep) {
        if (out.rules.initiative == InitiativeRule::EachRound || out.order.reroll != Reroll::NotDue)
            && self.rolls_anew(out)
        {
            return;
        }
        let (roster, order) = (out.roster, &mut *out.order);
        let (from, next) = (order.cursor, order.seats.partition_point(|seat| Some(seat.place) <= order.cursor));
        let is_new_order = std::mem::take(&mut order.reroll) == Reroll::Rolled;
        let (earlier, later) = order.seats.split_at(if is_new_order { order.seats.len() } else { next });
        let found = later
            .iter()
            .map(|seat| (*seat, false))
            .chain(earlier.iter().map(|seat| (*seat, true)))
            .find(|(seat, _)| !self.is_dead(roster, seat.id));
        order.turn = found.map(|(seat, _)| seat.id);
        let Some((seat, wraps)) = found else { return };
        order.cursor = Some(seat.place);
        if wraps || order.round == 0 {
            order.round = order.round.saturating_add(1);
        }
        if wraps && !out.clock.is_realtime() {
            out.clock.time = out.clock.time + Ticks::ROUND;
        }
        if wraps && out.order.round == 2 {
            for &(id, _) in roster.members() {
                if self.seating.get(roster, id).surprised {
                    self.seating.change(out, id, |initiative| initiative.surprised = false);
                }
            }
        }
        match from.filter(|_| upkeep.has_things_that_age).map(|from| Box::new(Sweep { from, to: seat.place, wraps })) {
            Some(sweep) => {
                if !out.clock.is_realtime() {
                    out.agenda.then(TimeTask::Age(sweep.clone()));
                }
                out.agenda.then(EffectTask::LapseDeadlines(sweep));
                out.agenda.when_settled(TurnTask::Begin);
            }
            None => self.begin(out, upkeep),
        }
    }

    #[inline(always)]
    fn begin(&mut self, out: &mut ClockOutbox, upkeep: Upkeep) {
        let Some(id) = out.order.turn else { return pass_turn(out.agenda) };
        if upkeep.has_things_that_age && self.is_dead(out.roster, id) {
            return pass_turn(out.agenda);
        }
        let loses_turn = !out.rules.is_2024() && self.seating.get(out.roster, id).surprised;
        if loses_turn {
            out.note(id, || Fact::LostTurn);
            // Surprise from before the fight lasts out round 1; a later one costs this turn and is gone.
            let lasts = out.order.round == 1;
            self.seating.change(out, id, |initiative| initiative.surprised = lasts);
        } else if out.rules.reveal_on_turn && self.secrecy(out, id) != Secrecy::Visible {
            out.agenda.then(ArrivalTask::Reveal(id));
            return out.agenda.then(TurnTask::Open(false));
        }
        self.open(out, upkeep, loses_turn);
    }

    #[inline(always)]
    fn open(&mut self, out: &mut ClockOutbox, upkeep: Upkeep, loses_turn: bool) {
        let Some(id) = out.order.turn else { return };
        if !loses_turn && out.is_recording() {
            self.announce(out, id);
        }
        let Some((economy, life)) =
            out.creature(id).and_then(|who| self.economies.get_mut(who).zip(self.lives.get_mut(who)))
        else {
            return pass_turn(out.agenda);
        };
        economy.refresh();
        let is_up = *life == Life::Alive;
        if upkeep.has_timers {
            out.agenda.then(EffectTask::MeetDeadlines(Some(id), TurnEdge::Start));
            out.agenda.then(GoodsTask::Upkeep(id));
        }
        out.announce(Stage::TurnStart, || Occasion::about(id, Stage::TurnStart));
        if out.agenda.has_added() {
            out.agenda.when_settled(TurnTask::Begun(loses_turn));
        } else if loses_turn || !is_up {
            self.begun(out, loses_turn);
        }
    }

    fn begun(&mut self, out: &mut ClockOutbox, loses_turn: bool) {
        match out.order.turn.filter(|id| !loses_turn && !self.is_dead(out.roster, *id)) {
            Some(id) if self.owes_death_save(out.roster, id) => out.note(id, || Fact::DeathSaveDue),
            Some(_) => {}
            None => pass_turn(out.agenda),
        }
    }

    fn owes_death_save(&mut self, roster: &Roster, id: CreatureId) -> bool {
        let who = roster.anyone(id);
        let (Some(economy), Some(life), Ok((_, effective, _))) =
            (self.economies.get_mut(who), self.lives.get_mut(who), self.details.get(who))
        else {
            return false;
        };
        life::owes_death_save(*life, economy, effective)
    }

    fn announce(&mut self, out: &mut ClockOutbox, id: CreatureId) {
        let current = out.order.round;
        let round = (std::mem::replace(&mut out.order.announced, current) != current).then_some(current);
        let seen_round = (out.order.last_seen.0 != current).then_some(current);
        if out.who(id).is_some_and(|who| who.has_row()) {
            out.order.last_seen = (current, Some(id));
        }
        out.record(|out| Some(Event::Turn { who: out.who(id)?, round, seen_round }));
    }

    /// In real time, everyone has the upkeep of a turn every six seconds.
    fn realtime_round(&mut self, out: &mut ClockOutbox) {
        out.agenda.then(EffectTask::MeetDeadlines(None, TurnEdge::End));
        out.agenda.then(EffectTask::MeetDeadlines(None, TurnEdge::Start));
        let mut upkeep = Vec::new();
        for &(id, who) in out.roster.members() {
            if self.is_dead(out.roster, id) {
                continue;
            }
            let (Some(economy), Ok((_, _, activity)), Some((_, timed, ..))) =
                (self.economies.get_mut(who), self.details.get(who), self.arenas.get_mut(out.arena))
            else {
                continue;
            };
            out.changes.touch(who);
            economy.refresh();
            // A reaction comes back six seconds after it was taken.
            economy.reaction = activity.cooldowns.contains_key(&REACTION);
            if timed.holds(id) || out.listeners.heard.has(Stage::TurnEnd) {
                out.agenda.then(Resolution::EndTurn(id));
            }
            upkeep.extend(timed.holds(id).then(|| GoodsTask::Upkeep(id).into()));
            upkeep.extend(
                out.listeners
                    .heard
                    .has(Stage::TurnStart)
                    .then(|| Resolution::Raise(vec![Occasion::about(id, Stage::TurnStart)]).into()),
            );
            if out.agenda.is_played_by(Mode::Everyone) && self.owes_death_save(out.roster, id) {
                upkeep.push(Resolution::DeathSave(id, None).into());
            }
        }
        out.agenda.then(Task::All(upkeep));
    }
}
