use std::{cmp::Reverse, collections::BTreeMap};

use bevy::prelude::*;

use super::{Phase, Place};
use crate::{
    data::schema::{Ability, Kind, sparse},
    rules::{Board, Event, Fact, Rules, Standing, Stats, Status, Ties, flags},
};

const LAIR_INITIATIVE: i32 = 20;
/// The room between two who joined one after the other, into which `before` fits others.
const RANK_GAP: i64 = 1 << 30;

sparse! {
    /// A creature's part in the turn order.
    #[derive(Component, Copy)]
    pub struct Initiative {
        pub(crate) score: Option<i32>,
        /// Replaces the computed bonus.
        pub(crate) bonus: Option<i32>,
        /// How many joined the combat before it. Unset outside combat.
        pub(crate) joined: Option<u32>,
        pub(crate) surprised: bool,
        /// Those with the same squad share one roll.
        pub(crate) squad: Option<u32>,
        pub(crate) roll_off: Option<i64>,
        /// The tie value and rank that the game master gave it with `before`.
        pub(crate) pinned: Option<(i64, i64)>,
        /// `add` made it during this set-up, so `remove` deletes it.
        pub(crate) provisional: bool,
    }
}

impl Initiative {
    /// An initiative set beforehand. It is kept, and no die is thrown for it.
    pub fn fixed(score: i32) -> Self {
        Self { score: Some(score), ..default() }
    }

    /// Its initiative, once rolled or set.
    pub fn score(&self) -> Option<i32> {
        self.score
    }

    /// Whether it is in the turn order.
    pub fn in_combat(&self) -> bool {
        self.joined.is_some()
    }

    pub(crate) fn clear(&mut self) {
        *self = Self { bonus: self.bonus, ..default() };
    }

    #[inline]
    pub(crate) fn total_bonus(&self, stats: &Stats, status: &Status, rules: &Rules) -> i32 {
        self.bonus.unwrap_or_else(|| {
            let (alert, expert) = (stats.has_feat("alert"), stats.has_feat("initiative_expertise"));
            let dabbler = stats.has_feat("jack_of_all_trades") && !alert && !expert && !rules.is_2024();
            let proficiency = stats.proficiency();
            stats.modifier(Ability::Dex, status)
                + i32::from(alert) * if rules.is_2024() { proficiency } else { 5 }
                + i32::from(expert) * 2 * proficiency
                + i32::from(dabbler) * proficiency.div_euclid(2)
        })
    }
}

impl Board<'_, '_, '_> {
    #[inline]
    pub fn initiative_bonus(&self, who: Entity) -> i32 {
        self.initiative(who).total_bonus(self.stats(who), self.status(who), self.rules)
    }

    #[inline]
    pub(super) fn place_of(&self, who: Entity) -> Place {
        let initiative = self.initiative(who);
        let tie = || match self.rules.ties {
            _ if self.identity(who).kind == Kind::Lair => i64::MIN,
            Ties::Bonus => self.initiative_bonus(who).into(),
            Ties::Dex => self.stats(who).score(Ability::Dex, self.status(who)).into(),
            Ties::Rolloff => initiative.roll_off.unwrap_or(0),
            Ties::Manual => 0,
        };
        let (tie, rank) =
            initiative.pinned.unwrap_or_else(|| (tie(), i64::from(initiative.joined.unwrap_or(0)) * RANK_GAP));
        Place(Reverse(initiative.score.unwrap_or(0)), Reverse(tie), rank)
    }

    /// Throws the dice, in the order of joining, and begins round 1.
    pub fn roll_initiative(&mut self) {
        self.order.phase = Phase::Running;
        let everyone = self.combatants();
        let mut rolls = self.roll_for(&everyone);
        self.record(|board| {
            let standing = |who: Entity| Standing {
                who: board.who(who),
                score: board.initiative(who).score.unwrap_or(0),
                roll: rolls.remove(&who),
                surprised: board.initiative(who).surprised,
            };
            Event::InitiativeRolled(board.combatants().into_iter().map(standing).collect())
        });
        self.pass_turn();
    }

    /// Gives a score to those who have none and seats them. Returns the rolls, where a journal is kept.
    pub(super) fn roll_for(&mut self, creatures: &[Entity]) -> BTreeMap<Entity, (Vec<u32>, i32, i32)> {
        let mut rolls = BTreeMap::new();
        let mut squads: BTreeMap<u32, i32> = creatures
            .iter()
            .rev()
            .map(|who| self.initiative(*who))
            .filter_map(|set| set.squad.zip(set.score))
            .collect();
        for &who in creatures {
            let Initiative { score, squad, surprised, .. } = *self.initiative(who);
            let lair = (self.identity(who).kind == Kind::Lair).then_some(LAIR_INITIATIVE);
            let score = score.or(lair).or(squad.and_then(|squad| squads.get(&squad).copied())).unwrap_or_else(|| {
                let first = self.dice.die(20);
                let (ahead, behind, penalty) = self.initiative_terms(who, surprised);
                let second = (ahead != behind).then(|| self.dice.die(20));
                let bonus = self.initiative_bonus(who) - penalty;
                if self.is_recording() {
                    let dex = self.stats(who).modifier(Ability::Dex, self.status(who));
                    rolls.insert(who, ([first].into_iter().chain(second).collect(), bonus, dex));
                }
                let score = second.map_or(first, |second| if ahead { first.max(second) } else { first.min(second) })
                    as i32
                    + bonus;
                squads.extend(squad.map(|squad| (squad, score)));
                score
            });
            let initiative = self.initiative_mut(who);
            (initiative.score, initiative.provisional) = (Some(score), false);
        }
        self.reseat();
        rolls
    }

    /// Whether the roll has advantage, whether it has disadvantage, and what exhaustion takes off. It is a DEX check.
    #[inline]
    fn initiative_terms(&self, who: Entity, surprised: bool) -> (bool, bool, i32) {
        let (status, is_2024) = (self.status(who), self.rules.is_2024());
        if status.is_plain() {
            return (false, surprised && is_2024, 0);
        }
        let (is_hindered, exhaustion) = (status.has_any(flags::CHECKS_WITH_DISADVANTAGE), status.exhaustion().min(6));
        if is_2024 {
            let behind = is_hindered || surprised || status.has_any(flags::INCAPACITATING);
            (status.has(flags::INVISIBLE), behind, 2 * exhaustion as i32)
        } else {
            (false, is_hindered || exhaustion > 0, 0)
        }
    }

    /// Sorts the order again. The turn stays with its holder.
    pub fn reseat(&mut self) {
        if !self.order.is_running() {
            return;
        }
        if self.rules.ties == Ties::Rolloff {
            self.roll_off();
        }
        let mut seats = std::mem::take(&mut self.order.seats);
        seats.retain_mut(|seat| self.entity(seat.id).map(|who| seat.place = self.place_of(who)).is_some());
        seats.sort_unstable_by_key(|seat| (seat.place, seat.id));
        self.order.seats = seats;
        if let Some(holder) = self.holder().filter(|holder| self.initiative(*holder).in_combat()) {
            self.order.cursor = Some(self.place_of(holder));
        }
    }

    /// Those who tie throw a d20, with the stream behind it to settle a second tie. The rest draw the same
    /// from the stream alone, so that a later arrival meets them fairly. A squad rolls once.
    fn roll_off(&mut self) {
        let mut everyone = self.combatants();
        everyone.retain(|who| self.identity(*who).kind != Kind::Lair);
        everyone.sort_by_key(|who| self.initiative(*who).joined);
        let party = |initiative: &Initiative| (initiative.score, initiative.squad.or(initiative.joined));
        let mut parties: BTreeMap<_, Option<i64>> = BTreeMap::new();
        for initiative in everyone.iter().map(|who| self.initiative(*who)) {
            let value = parties.entry(party(initiative)).or_default();
            *value = value.or(initiative.roll_off);
        }
        for who in everyone {
            let key = party(self.initiative(who));
            let value = parties.get(&key).copied().flatten().unwrap_or_else(|| {
                let tied = parties.range((key.0, None)..=(key.0, Some(u32::MAX))).nth(1).is_some();
                let face = if tied { self.dice.die(20) } else { self.dice.below(20) as u32 + 1 };
                i64::from(face) << 40 | (self.dice.draw() >> 24) as i64
            });
            parties.insert(key, Some(value));
            self.initiative_mut(who).roll_off = Some(value);
        }
    }

    pub fn set_initiative(&mut self, who: Entity, to: i32) {
        let initiative = self.initiative_mut(who);
        let from = initiative.score.replace(to);
        if from != Some(to) {
            initiative.pinned = None;
        }
        self.note(who, || Fact::Initiative { from, to });
        self.reseat();
    }

    /// Puts `who` just ahead of `other`, with whom it ties.
    pub fn put_before(&mut self, who: Entity, other: Entity) {
        let (id, Place(score, tie, rank)) = (self.id(who), self.place_of(other));
        let others = self.order.seats.iter().filter(|seat| seat.id != id).filter_map(|seat| self.entity(seat.id));
        let mut ahead: Vec<(i64, Entity)> = others
            .map(|rival| (self.place_of(rival), rival))
            .filter(|(place, _)| (place.0, place.1) == (score, tie) && place.2 < rank)
            .map(|(place, rival)| (place.2, rival))
            .collect();
        ahead.sort_unstable_by_key(|(rank, _)| Reverse(*rank));
        // Each one ahead moves up only if the newcomer leaves it no room.
        let mut next = rank - 1;
        self.initiative_mut(who).pinned = Some((tie.0, next));
        for (own, rival) in ahead {
            if own < next {
                break;
            }
            next -= 1;
            self.initiative_mut(rival).pinned = Some((tie.0, next));
        }
        self.reseat();
    }
}
