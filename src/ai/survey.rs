//! The fight as one creature sizes it up: who matters, what each can do, and what a point of its HP is worth.
//!
//! Worth is counted in the HP of an average foe.

use std::cell::OnceCell;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{choose::Planner, known::KnownMoves, moves::Moves};
use crate::{
    data::schema::Expertise,
    rules::{
        creature::{Secrecy, flags},
        map, movement,
    },
    units::Feet,
};

/// In a larger fight it minds only the nearest of each side.
const MINDED: usize = 12;
/// A foe that cannot be seen is still heard this far off, unless it hides.
const EARSHOT: Feet = Feet::new(30);

/// Where a typical player and an expert differ.
#[derive(Clone, Copy)]
pub struct Style {
    /// It goes for those who deal most for their HP, and not only for the weak.
    pub reads_threat: bool,
    /// What a level of a spell slot must bring.
    pub thrift: f64,
    pub upcasts: bool,
    /// It tries areas between foes too.
    pub aims_finely: bool,
    /// It lets foes with no reach come to it, so as to strike first.
    pub waits: bool,
    /// How much of a foe's round it counts for breaking its concentration.
    pub disrupts: f64,
}

impl Style {
    fn of(skill: Expertise) -> Self {
        let is_expert = skill == Expertise::Expert;
        Self {
            reads_threat: is_expert,
            thrift: if is_expert { 0.4 } else { 2.0 },
            upcasts: is_expert,
            aims_finely: is_expert,
            waits: is_expert,
            disrupts: if is_expert { 1.2 } else { 0.6 },
        }
    }
}

#[derive(Clone, Copy)]
pub struct Fighter<'w> {
    pub who: Entity,
    pub moves: &'w Moves,
    pub is_friend: bool,
    pub is_down: bool,
    pub hp: f64,
    pub max_hp: f64,
    /// The damage that it deals in a round, and that it can expect to take.
    pub threat: f64,
    pub danger: f64,
    /// The worth of one point of the damage that it deals, and of one of its HP.
    pub clout: f64,
    pub price: f64,
    pub gap: Feet,
}

pub struct Survey<'w> {
    pub me: Fighter<'w>,
    pub style: Style,
    /// The nearest first.
    pub foes: SmallVec<[Fighter<'w>; MINDED]>,
    /// Itself first. The fallen are among them.
    pub friends: SmallVec<[Fighter<'w>; MINDED]>,
    /// For how many more rounds something that lasts is likely to matter.
    pub horizon: f64,
    /// These two are asked for again and again.
    fighting_range: OnceCell<Option<Feet>>,
    parting_blows: OnceCell<f64>,
}

impl<'w> Survey<'w> {
    pub fn of(planner: &Planner<'w>, known: &'w Query<&KnownMoves>, who: Entity, moves: &'w Moves) -> Self {
        let (side, style) =
            (planner.identity(who).side(), Style::of(moves.tactics.skill.unwrap_or(planner.rules.skill)));
        let nearest = |all: &mut dyn Iterator<Item = Entity>, is_friend: bool| {
            let mut near: SmallVec<[_; MINDED]> =
                all.map(|other| (other != who, map::gap(planner, who, other), other)).collect();
            near.sort_by_key(|(is_other, gap, _)| (*is_other, *gap));
            let sized = |&(_, gap, other): &(bool, Feet, Entity)| {
                Some(Fighter::of(planner, other, known.get(other).ok()?.get(planner.fight, other), is_friend, gap))
            };
            near.iter().take(MINDED).filter_map(sized).collect::<SmallVec<[Fighter; MINDED]>>()
        };
        let others =
            planner.sides.friends(side).iter().copied().filter(|other| *other != who && !planner.is_dead(*other));
        let mut friends = nearest(&mut std::iter::once(who).chain(others), true);
        let present = || planner.sides.foes(side).filter(|foe| !planner.is_absent(*foe));
        let mut foes = nearest(&mut present().filter(|foe| is_known(planner, &friends, *foe)), false);
        if foes.is_empty() {
            foes = nearest(&mut present(), false);
        }
        let sum = |all: &[Fighter], of: fn(&Fighter) -> f64| all.iter().map(of).sum::<f64>().max(1.0);
        let [own_threat, their_threat] = [&friends, &foes].map(|all| sum(all, |one| one.threat));
        let their_hp = sum(&foes, |one| one.hp);
        // A point of HP is worth to a side what that side does with the time that it buys.
        let ours = (own_threat / their_threat).clamp(0.6, 1.6);
        let standing = friends.iter().filter(|friend| !friend.is_down).count().max(1) as f64;
        for friend in &mut friends {
            let is_engaged = foes
                .iter()
                .any(|foe| !foe.moves.is_ranged && map::is_within(planner, foe.who, Feet::SQUARE, friend.who));
            let share = if is_engaged {
                1.5
            } else if friend.moves.is_ranged {
                0.5
            } else {
                1.0
            };
            (friend.price, friend.danger) = (ours, (share * their_threat / standing).min(their_threat));
        }
        let count = foes.len().max(1) as f64;
        for foe in &mut foes {
            let frailty = their_hp / count / foe.hp.max(1.0);
            let menace = (foe.threat * count / their_threat).max(0.1);
            let is_asleep = !planner.can_act(foe.who)
                && planner.status(foe.who).effects.iter().any(|dose| moves.rating(planner.defs, &dose.def).is_fragile);
            let price = if style.reads_threat { frailty * menace } else { frailty.sqrt() };
            foe.price = price.clamp(0.35, 3.0) * if is_asleep && count > 1.0 { 0.1 } else { 1.0 };
            (foe.clout, foe.danger) = (ours, own_threat / count.sqrt());
        }
        let me = friends.first().copied().unwrap_or_else(|| Fighter::of(planner, who, moves, true, Feet::ZERO));
        let horizon = (0.75 * their_hp / own_threat).clamp(0.75, 4.0);
        Self { me, style, foes, friends, horizon, fighting_range: default(), parting_blows: default() }
    }

    pub fn fighting_range(&self, planner: &Planner) -> Option<Feet> {
        *self.fighting_range.get_or_init(|| planner.fighting_range(self.me.who, self.me.moves))
    }

    /// The damage that leaving its place would draw.
    pub fn parting_blows(&self, planner: &Planner) -> f64 {
        *self.parting_blows.get_or_init(|| {
            let me = self.me.who;
            let strikes =
                |foe: &&Fighter| movement::threat_of(planner, foe.who, me).is_some_and(|reach| foe.gap <= reach);
            let is_free = planner.effective(me).has_flag(flags::DISENGAGED) || !planner.rules.map;
            self.foes.iter().filter(|_| !is_free).filter(strikes).map(|foe| foe.moves.strike).sum()
        })
    }

    pub fn everyone(&self) -> impl Iterator<Item = &Fighter<'w>> {
        self.foes.iter().chain(&self.friends)
    }

    pub fn find(&self, who: Entity) -> Option<&Fighter<'w>> {
        self.everyone().find(|one| one.who == who)
    }
}

impl<'w> Fighter<'w> {
    fn of(planner: &Planner, who: Entity, moves: &'w Moves, is_friend: bool, gap: Feet) -> Self {
        let (hp, max_hp) = planner.health(who).map_or((0, 0), |health| (health.current(), health.max()));
        let is_down = planner.life(who).is_down();
        let ready = if is_down {
            0.0
        } else if planner.can_act(who) {
            1.0
        } else {
            0.4
        };
        let hp = (hp + planner.temp_hp(who).current()) as f64;
        // A table often tracks only a player's HP, and no monster would take that player for harmless.
        let is_unknown = moves.threat == 0.0 && planner.identity(who).is_player();
        let guessed = || planner.health(who).map_or(0.0, |health| health.max() as f64 * UNKNOWN_THREAT);
        let threat = if is_unknown { guessed() } else { moves.threat } * ready;
        Self {
            who,
            moves,
            is_friend,
            is_down,
            hp,
            max_hp: max_hp as f64,
            threat,
            danger: 0.0,
            clout: 1.0,
            price: 1.0,
            gap,
        }
    }
}

/// Whether a side can know where a foe is. What the game master keeps secret has shown itself by the second round.
fn is_known(planner: &Planner, side: &[Fighter], foe: Entity) -> bool {
    let is_heard = |friend: Entity| {
        !planner.effective(foe).has_flag(flags::HIDING) && map::is_within(planner, friend, EARSHOT, foe)
    };
    (*planner.secrecy(foe) == Secrecy::Visible || planner.order.round > 1)
        && side
            .iter()
            .any(|friend| !friend.is_down && (map::perceives(planner, friend.who, foe) || is_heard(friend.who)))
}

/// The share of its HP that a character deals in a usual round.
const UNKNOWN_THREAT: f64 = 0.25;
