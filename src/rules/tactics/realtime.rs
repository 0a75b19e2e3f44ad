//! The autopilot in real time, and the fighters that a person steers.

use bevy::prelude::*;

use super::{Mode, choose::Situation, moves::Moves, turn::MARGIN};
use crate::{
    data::schema::{Targeting, sparse},
    rules::{Board, Fights},
    units::{CreatureId, Degrees, Feet, Ratio, Ticks},
};

/// Fighters with nothing to do look around four times a second.
const THINK: u64 = 15;
/// A legendary creature acts again every two seconds.
const LEGENDARY: u64 = 120;

sparse! {
    /// Takes a fighter off the autopilot and says what its player is holding down.
    #[derive(Component, Copy)]
    #[non_exhaustive]
    pub struct Pilot {
        /// The way that it walks.
        pub heading: Option<Degrees>,
        /// The way that it faces; unset, the way that it walks.
        pub facing: Option<Degrees>,
        /// Its block works for certain while this is set, and not at all otherwise.
        pub blocking: bool,
    }
}

sparse! {
    /// What a fighter on autopilot has in mind between two looks around.
    #[derive(Component, Copy)]
    pub struct Intent {
        pub foe: Option<CreatureId>,
        /// How near it wants to get, sizes included. Unset, it is there or has no reason to walk.
        pub closing_to: Option<Feet>,
        /// It found nothing to do, and waits for its next look around.
        pub waiting: bool,
    }
}

pub(super) fn play_realtime(fights: Fights) {
    let mut boards = fights.open();
    for index in 0..boards.agenda.running.len() {
        if let Some(mut board) = boards.enter(boards.agenda.running[index]) {
            board.play_tick();
        }
    }
}

impl Board<'_, '_, '_> {
    fn play_tick(&mut self) {
        if self.autopilot.mode == Mode::Off
            || self.is_over()
            || self.autopilot.limit == super::Limit::Time(self.clock.time)
        {
            return;
        }
        if self.autopilot.mode == Mode::Steering {
            for who in self.roster.entities() {
                self.pilots.get(who).ok().copied().into_iter().for_each(|pilot| self.obey(who, pilot));
            }
            return;
        }
        self.muster();
        self.autopilot.muster.sides.iter_mut().for_each(|side| side.tree = None);
        let steering = !self.pilots.is_empty();
        let thinks = self.clock.time.0.is_multiple_of(THINK);
        // All decide where they stand, and only then does anyone move: nobody gains by coming first.
        for index in 0..self.autopilot.muster.actors.len() {
            let who = self.autopilot.muster.actors[index];
            if (thinks || !self.intent(who).waiting) && !(steering && self.pilots.contains(who)) {
                self.decide(who, thinks);
            }
        }
        for index in 0..self.autopilot.muster.actors.len() {
            let who = self.autopilot.muster.actors[index];
            match self.pilots.get(who).ok().copied() {
                Some(pilot) => self.obey(who, pilot),
                None => self.walk_on(who),
            }
        }
    }

    fn step_length(&self, who: Entity) -> Feet {
        // The steps of a round differ by a millionth, so that they add up to the speed exactly.
        let (speed, round) = (self.speed(who).0.millionths(), Ticks::ROUND.0 as i64);
        let tick = (self.clock.time.0 % Ticks::ROUND.0) as i64;
        Feet(Ratio::from_millionths(speed * (tick + 1) / round - speed * tick / round))
    }

    fn obey(&mut self, who: Entity, pilot: Pilot) {
        if !self.can_act(who) {
            return;
        }
        if let Some(facing) = pilot.facing.or(pilot.heading) {
            self.position_mut(who).facing = facing;
        }
        if let Some(heading) = pilot.heading {
            self.stride(who, heading, self.step_length(who));
        }
    }

    fn decide(&mut self, who: Entity, thinks: bool) {
        let moves = self.moves(who);
        if moves.all.is_empty() || self.activity(who).is_busy() || !self.can_act(who) {
            return;
        }
        if thinks {
            self.stand_up(who);
            if self.clock.time.0 % LEGENDARY == LEGENDARY / 2 {
                self.act_legendarily(who);
                if self.activity(who).is_busy() {
                    return;
                }
            }
        }
        let Some(foe) = self.keep_or_pick_foe(who, moves, thinks) else {
            *self.intent_mut(who) = Intent { waiting: true, ..default() };
            // With no foe left it may still heal a friend.
            if let Some(plan) = self.choose(who, moves, Situation { foe: None, stride: Feet::ZERO, legendary: false }) {
                self.carry_out(who, &plan, false);
            }
            return;
        };
        let situation = Situation { foe: Some(foe), stride: Feet::ZERO, legendary: false };
        let owed = self.follow_through(who, moves, situation);
        let part = owed.is_some();
        let mut intent = Intent { foe: Some(self.id(foe)), ..default() };
        if let Some(plan) = owed.or_else(|| self.choose(who, moves, situation)) {
            self.carry_out(who, &plan, part);
            // The attacks of one action come a general cooldown apart.
            if part && self.activity(who).preparing.is_none() {
                self.activity_mut(who).general_cooldown = self.rules.general_cooldown;
            }
        } else {
            intent.waiting = true;
            let range = self
                .fighting_range(who, moves)
                .filter(|range| !moves.tactics.hold_ground && !self.is_within(who, *range, foe));
            intent.closing_to = range.map(|range| self.reach_between(who, foe, range));
            self.face(who, self.spot(foe));
        }
        *self.intent_mut(who) = intent;
    }

    /// It stays on a foe that is up. While it is still closing in, it turns to a nearer one.
    fn keep_or_pick_foe(&mut self, who: Entity, moves: &Moves, thinks: bool) -> Option<Entity> {
        let intent = *self.intent(who);
        let targeting = moves.tactics.targeting.unwrap_or(self.rules.targeting);
        let current = intent
            .foe
            .and_then(|id| self.entity(id))
            .filter(|foe| self.can_act_on(*foe) && !self.are_friends(who, *foe));
        let engaged = current.is_some_and(|foe| self.is_within(who, Feet::SQUARE, foe));
        match current {
            Some(foe) if engaged || !thinks || targeting == Targeting::Random => Some(foe),
            None if intent.foe.is_some() && !thinks => None,
            _ => self.pick_foe(who, targeting),
        }
    }

    fn walk_on(&mut self, who: Entity) {
        let intent = *self.intent(who);
        if !intent.waiting || !self.rules.map {
            return;
        }
        let keep_away = self.moves(who).tactics.keep_away;
        if intent.closing_to.is_none() && keep_away == Feet::ZERO {
            return;
        }
        let Some(foe) = intent.foe.and_then(|id| self.entity(id)).filter(|_| self.can_act(who)) else { return };
        let (here, goal) = (self.spot(who), self.spot(foe));
        match intent.closing_to {
            Some(gap) => {
                self.approach(who, goal, gap - MARGIN, self.step_length(who));
                if self.spot(who).within(gap, goal) {
                    *self.intent_mut(who) = Intent { foe: intent.foe, ..default() };
                }
            }
            None if here.within(keep_away, goal) => self.stride(who, goal.bearing(here), self.step_length(who)),
            None => {}
        }
    }
}
