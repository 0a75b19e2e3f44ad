//! Time passing. Both clocks count the same timers down; they differ in when, and by how much.

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

use super::{Board, Chore, ClockKind, Fights, Limit, Mode, Place, Stage, TurnEdge, private_schedule};
use crate::{data::schema::Stat, units::Ticks};

/// Moves each running arena's real-time clock on to the next tick in which anything can happen.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Elapse;

pub(super) fn plugin(app: &mut App) {
    app.add_schedule(private_schedule(Elapse)).add_systems(Elapse, advance_clocks);
}

fn advance_clocks(fights: Fights) {
    let mut boards = fights.open();
    let mut running = std::mem::take(&mut boards.agenda.running);
    running.retain(|arena| boards.enter(*arena).is_some_and(|mut board| board.advance_clock()));
    boards.agenda.running = running;
}

impl Board<'_, '_, '_> {
    /// Returns whether the arena has further to go.
    fn advance_clock(&mut self) -> bool {
        let Limit::Time(end) = self.autopilot.limit else { return false };
        if self.clock.time >= end || self.is_over() {
            return false;
        }
        let step = if self.autopilot.mode == Mode::Off { self.next_due().min(end - self.clock.time) } else { Ticks(1) };
        self.clock.time = self.clock.time + step;
        self.elapse(step, |_| true);
        if self.clock.time.0.is_multiple_of(Ticks::ROUND.0) {
            self.when_due(Stage::Launches, Chore::NewRound);
        }
        self.clock.time < end
    }

    /// On the turn clock, the preparations and flights that have less than a round to go finish at once.
    pub fn switch_clock(&mut self, kind: ClockKind) {
        if std::mem::replace(&mut self.clock.kind, kind) == kind || kind == ClockKind::Realtime {
            return;
        }
        let mut landing: Vec<_> = self.flights.all.extract_if(.., |flight| flight.remaining < Ticks::ROUND).collect();
        landing.sort_by_key(|flight| flight.remaining);
        self.when_due(Stage::Landings, Chore::Land(landing));
        let mut launching = Vec::new();
        for who in self.roster.entities() {
            if let Some(preparing) =
                self.activity_mut(who).preparing.as_mut().filter(|own| own.remaining < Ticks::ROUND)
            {
                launching.push((std::mem::take(&mut preparing.remaining), preparing.serial, who));
            }
        }
        launching.sort_unstable();
        self.when_due(Stage::Launches, Chore::Launch(launching.into_iter().map(|(.., who)| who).collect()));
    }

    /// The time until something falls due, so that an idle hour takes few steps.
    fn next_due(&self) -> Ticks {
        let mut soonest = Ticks::ROUND - Ticks(self.clock.time.0 % Ticks::ROUND.0);
        let mut consider = |due: Option<Ticks>| soonest = due.map_or(soonest, |due| soonest.min(due));
        self.flights.all.iter().for_each(|flight| consider(Some(flight.remaining)));
        for who in self.roster.entities() {
            consider(self.activity(who).preparing.as_ref().map(|preparing| preparing.remaining));
            consider(self.remains.get(who).ok().filter(|_| self.is_dead(who)).and_then(|remains| remains.time_left()));
            for effect in &self.status(who).effects {
                consider(effect.remaining);
                consider(effect.def.every.map(|_| effect.next_tick));
            }
        }
        soonest.max(Ticks(1))
    }

    /// Counts down the timers whose place in the order `passes`, and queues what runs out.
    pub(super) fn elapse(&mut self, elapsed: Ticks, passes: impl Fn(Option<Place>) -> bool) {
        if !self.flights.all.is_empty() {
            for flight in self.flights.all.iter_mut().filter(|flight| passes(flight.place)) {
                flight.remaining = flight.remaining - elapsed;
            }
            let landing: Vec<_> = self.flights.all.extract_if(.., |flight| flight.remaining.is_zero()).collect();
            if !landing.is_empty() {
                self.when_due(Stage::Landings, Chore::Land(landing));
            }
        }
        let (mut ticks, mut expiring, mut launching) = (Vec::new(), Vec::new(), Vec::new());
        let placeless = passes(None);
        for who in self.roster.entities() {
            if self.is_dead(who) {
                if placeless {
                    self.age_remains(who, elapsed);
                }
                continue;
            }
            if placeless {
                self.regenerate_pools(who, elapsed);
            }
            let activity = self.activity(who);
            if activity.is_counting() && passes(activity.place) && self.activity_mut(who).count_down(elapsed) {
                launching.push(who);
            }
            if self.status(who).effects.iter().any(|effect| effect.is_timed() && passes(effect.place)) {
                for effect in self.status_mut(who).effects.iter_mut().filter(|effect| passes(effect.place)) {
                    match effect.age(elapsed) {
                        0 => {}
                        periods => ticks.push((who, effect.def.id, periods)),
                    }
                    if effect.remaining == Some(Ticks::ZERO) && expiring.last() != Some(&who) {
                        expiring.push(who);
                    }
                }
            }
        }
        if !ticks.is_empty() {
            self.when_due(Stage::Ticks, Chore::Tick(ticks));
        }
        if !expiring.is_empty() {
            self.when_due(Stage::Expiries, Chore::Expire(expiring));
        }
        if !launching.is_empty() {
            // Those who began first launch first.
            launching.sort_by_key(|who| self.activity(*who).preparing.as_ref().map(|preparing| preparing.serial));
            self.when_due(Stage::Launches, Chore::Launch(launching));
        }
    }

    fn regenerate_pools(&mut self, who: Entity, elapsed: Ticks) {
        let (pools, status) = (self.pools(who), self.status(who));
        let stamina = status.ratio(Stat::StaminaRegen, pools.stamina.regen);
        let mana = status.ratio(Stat::ManaRegen, pools.mana.regen);
        if pools.stamina.is_moving(stamina) || pools.mana.is_moving(mana) {
            let pools = self.pools_mut(who);
            pools.stamina.regenerate(stamina, elapsed);
            pools.mana.regenerate(mana, elapsed);
        }
    }

    /// In real time, everyone has the upkeep of a turn every six seconds.
    pub(super) fn new_realtime_round(&mut self) {
        self.meet_deadlines(None, TurnEdge::End);
        self.meet_deadlines(None, TurnEdge::Start);
        for who in self.roster.entities() {
            self.close_turn_of(who);
            self.open_turn_of(who);
            if self.autopilot.mode == Mode::Everyone {
                self.roll_due_death_save(who);
            }
        }
    }
}
