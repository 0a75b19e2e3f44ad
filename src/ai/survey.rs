//! The fight as one creature sizes it up: who matters, what each can do, and what a point of its HP is worth.
//!
//! Worth is counted in the HP of an average foe.

use std::cell::{OnceCell, RefCell};

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    fighter::{Fighter, HARMLESS},
    hazard::Hazard,
    known::KnownMoves,
    moves::Moves,
    planner::Planner,
    presence::bursts_of,
    rating::USUAL_HIT,
    style::{MINDED, Style},
    subdual::{
        can_run_on, dies_with_its_giver, is_sinking, is_summoned, may_come_round, price_while_it_waits, will_regrow,
    },
};
use crate::{
    data::schema::{Ability, Stage},
    rules::{
        access::Fight,
        creature::{Secrecy, Targets, flags},
        map::{self, Standpoint},
        modifiers, movement,
    },
    units::{Feet, Point},
};

/// A foe that cannot be seen is still heard this far off, unless it hides.
const EARSHOT: Feet = Feet::new(30);

/// Nobody runs after a foe that flees further off than this.
pub const CHASE: Feet = Feet::new(60);
/// However slow a foe is, within this it counts like the rest.
const NEAR_ENOUGH: Feet = Feet::new(15);
/// Foes with less than this share of a side's round of damage left are not worth a slot.
const MOPPING_UP: f64 = 0.2;

/// The share of its usual round that a side is taken to deal, whatever its foes resist.
const SURELY_DEALT: f64 = 0.2;

/// What it is worth that no harm comes to a friend who is dying.
pub const A_DEATH: f64 = 150.0;

/// The least INT of a creature that is more than a beast.
const CLEVER: i32 = 5;

/// A walk that squares, walls or ground have a say in.
#[derive(Clone, Copy)]
pub struct Winding {
    pub cost: Feet,
    pub end: Option<Point>,
    /// The damage of the opportunity attacks on the way.
    pub blows: f64,
    /// The damage of the zones that it leads through.
    pub ground: f64,
}

pub struct Survey<'w> {
    pub me: Fighter<'w>,
    pub style: Style,
    /// It has the wit to help a friend, or to wait for one.
    pub is_clever: bool,
    /// All of its foes hide, and nobody on its side has found one.
    pub has_lost_its_foes: bool,
    /// The nearest first.
    pub foes: Vec<Fighter<'w>>,
    /// The foes who are down, and will get up unless the right damage stops that.
    pub regrowing: Vec<Fighter<'w>>,
    /// Itself first. The fallen are among them.
    pub friends: Vec<Fighter<'w>>,
    /// What the most dangerous foe deals in a round.
    pub worst_threat: f64,
    /// None of them flies, or lies in a pit.
    pub is_level: bool,
    /// For how many more rounds something that lasts is likely to matter.
    pub horizon: f64,
    /// How much it minds spending slots and uses: more when the fight is nearly won, and less when it is going badly.
    pub thrift: f64,
    /// A friend is down, or its side stands to lose half of its HP.
    pub is_dire: bool,
    /// These are asked for again and again.
    fighting_range: OnceCell<Option<Feet>>,
    guards: OnceCell<Vec<(usize, Feet)>>,
    hazards: OnceCell<Vec<Hazard<'w>>>,
    ways: Answers<Option<Winding>>,
    pub tolls: Answers<f64>,
}

/// What has been worked out about getting within a range of a creature.
#[derive(Default)]
pub struct Answers<T>(RefCell<Vec<(Entity, Feet, T)>>);

impl<T: Copy> Answers<T> {
    pub fn get(&self, target: Entity, range: Feet, work_out: impl FnOnce() -> T) -> T {
        let known = self.0.borrow().iter().find(|asked| (asked.0, asked.1) == (target, range)).map(|asked| asked.2);
        known.unwrap_or_else(|| {
            let answer = work_out();
            self.0.borrow_mut().push((target, range, answer));
            answer
        })
    }
}

impl<'w> Survey<'w> {
    pub fn of(planner: &Planner<'w>, known: &'w Query<&KnownMoves>, who: Entity, moves: &'w Moves) -> Self {
        let (side, style) =
            (planner.identity(who).side(), Style::of(moves.tactics.skill.unwrap_or(planner.rules.skill)));
        let here = Standpoint::of(planner, who);
        let add_nearest = |all: &mut Vec<Fighter<'w>>, others: &mut dyn Iterator<Item = Entity>, is_friend: bool| {
            let mut near: SmallVec<[(Feet, Entity); MINDED]> = SmallVec::new();
            others.for_each(|other| near.push((here.gap(planner.rules, Standpoint::of(planner, other)), other)));
            near.sort_by_key(|(gap, _)| *gap);
            for &(gap, other) in near.iter().take(MINDED - all.len()) {
                if let Ok(known) = known.get(other) {
                    all.push(Fighter::of(planner, other, known.get(planner.fight, other), is_friend, gap));
                }
            }
        };
        let room = |count: usize| Vec::with_capacity(count.min(MINDED));
        let company = planner.sides.friends(side).len();
        let (mut friends, mut foes) = (room(company), room(planner.sides.foes(side).count()));
        friends.push(Fighter::of(planner, who, moves, true, Feet::ZERO));
        let others = planner.sides.friends(side).iter().copied();
        add_nearest(&mut friends, &mut others.filter(|other| *other != who && !planner.is_dead(*other)), true);
        let present = || planner.sides.foes(side).filter(|foe| !planner.is_absent(*foe));
        add_nearest(&mut foes, &mut present().filter(|foe| is_known(planner, &friends, *foe)), false);
        // Those who are only out of sight still make a noise, or have left a trail.
        if foes.is_empty() {
            add_nearest(
                &mut foes,
                &mut present().filter(|foe| !planner.effective(*foe).has_flag(flags::HIDING)),
                false,
            );
        }
        let has_lost_its_foes = foes.is_empty() && present().next().is_some();
        let mut regrowing = Vec::new();
        add_nearest(
            &mut regrowing,
            &mut planner.sides.thinned_foes(side).filter(|foe| will_regrow(planner, *foe)),
            false,
        );
        let sum = |all: &[Fighter], of: fn(&Fighter) -> f64| all.iter().map(of).sum::<f64>().max(1.0);
        let [own_threat, their_threat] = [&friends, &foes].map(|all| sum(all, |one| one.threat));
        let their_hp = sum(&foes, |one| one.hp);
        let own_threat = (own_threat - shrugged_off(planner, &friends, &foes)).max(SURELY_DEALT * own_threat).max(1.0);
        // A point of HP is worth to a side what that side does with the time that it buys.
        let ours = (own_threat / their_threat).clamp(0.6, 1.6);
        let standing = friends.iter().filter(|friend| !friend.is_down).count().max(1) as f64;
        for friend in &mut friends {
            let is_beside = |foe: &Fighter| foe.place.is_within(planner.rules, Feet::SQUARE, friend.place);
            friend.is_engaged = foes.iter().any(|foe| !foe.moves.is_ranged && is_beside(foe));
            let share = if friend.is_engaged {
                1.5
            } else if friend.moves.is_ranged {
                0.5
            } else {
                1.0
            };
            // Nobody spends a great spell on a lesser helper.
            let is_helper = friend.who != who && !planner.identity(friend.who).is_player();
            let most = if planner.identity(who).is_player() { 0.4 } else { 1.0 };
            let weight = if is_helper { (friend.moves.threat / moves.threat.max(1.0)).clamp(0.25, most) } else { 1.0 };
            let is_fodder = is_helper && is_summoned(planner, friend.who);
            let weight = if is_fodder { 0.1 } else { weight };
            friend.clout = if is_fodder { 0.3 } else { 1.0 };
            (friend.price, friend.danger) = (ours * weight, (share * their_threat / standing).min(their_threat));
        }
        let count = foes.len().max(1) as f64;
        let waits = |foe: &Fighter| price_while_it_waits(planner, side, foe);
        let is_anyone_active = foes.iter().any(|foe| waits(foe).is_none());
        // When all of them wait, those that one turn would not fell are woken one at a time.
        let sleepers = foes.iter().filter(|foe| !is_anyone_active && waits(foe).is_some_and(|price| price < 0.0));
        let next = sleepers.min_by(|one, other| one.hp.total_cmp(&other.hp)).map(|foe| foe.who);
        let has_a_foe_at_hand = foes.first().is_some_and(|nearest| nearest.gap <= EARSHOT);
        let is_beset = friends.iter().any(|friend| friend.is_engaged);
        for foe in &mut foes {
            let is_remote = foe.gap > if is_beset { NEAR_ENOUGH } else { CHASE };
            let frailty = their_hp / count / foe.hp.max(1.0);
            let menace = (foe.threat * count / their_threat).max(0.1);
            let waiting = waits(foe);
            let weight = match is_summoned(planner, foe.who) {
                true => 0.5,
                false
                    if count > 1.0
                        && foe.moves.threat == 0.0
                        && !foe.moves.casts
                        && !planner.identity(foe.who).is_player() =>
                {
                    0.1
                }
                false if count > 1.0 && may_come_round(planner, foe.who) => 0.3,
                false if has_a_foe_at_hand && is_remote && is_turns_away(planner, foe, &friends) => 0.4,
                false if foe.moves.heals => style.healers,
                false => 1.0,
            };
            // Nor does it undo with a bonus action what it has just spent its action on.
            let is_next = next.is_none_or(|next| next == foe.who && !planner.economy(who).abstained);
            foe.is_driven_off = waiting.is_some()
                && foe.gap > CHASE
                && planner.can_act(foe.who)
                && foe.moves.threat > HARMLESS
                && can_run_on(planner, foe.who, who);
            let is_left_for_later = is_anyone_active
                || foe.is_driven_off
                || (waiting.is_some() && is_sinking(planner, foe.who))
                || (!is_next && foe.hp > moves.threat);
            foe.price = waiting.filter(|_| is_left_for_later).unwrap_or(weight * style.price(frailty, menace));
            (foe.can_wait, foe.is_subdued) = (is_left_for_later && waiting.is_some(), waiting.is_some());
            (foe.clout, foe.danger) = (ours, own_threat / count.sqrt());
        }
        // The last foe has to die, whatever comes of that.
        for index in (0..foes.len()).filter(|_| count > 1.0 && planner.listeners.heard.has(Stage::Fell)) {
            foes[index].wake = wake_of(planner, foes[index].who, [&foes, &friends]);
        }
        // To fell a foe saves the friend that it was about to fell.
        for friend in friends.iter().filter(|friend| friend.is_engaged && !friend.is_down) {
            let is_upon_it = |foe: &&mut Fighter| {
                friend.hp < foe.threat
                    && !foe.moves.is_ranged
                    && foe.place.is_within(planner.rules, Feet::SQUARE, friend.place)
            };
            foes.iter_mut().filter(is_upon_it).for_each(|foe| foe.wake += friend.hp * friend.price);
        }
        let (me, horizon) = (friends[0], (0.75 * their_hp / own_threat).clamp(0.75, 4.0));
        // A foe's death frees the friend that it holds helpless.
        for friend in friends.iter().filter(|friend| !friend.is_down && !planner.can_act(friend.who)) {
            for dose in planner.status(friend.who).effects.iter().filter(|dose| dies_with_its_giver(dose)) {
                let giver = foes.iter_mut().find(|foe| dose.source == Some(planner.id(foe.who)));
                giver.into_iter().for_each(|foe| foe.wake += friend.moves.threat * horizon.min(2.0));
            }
        }
        let is_level = foes.iter().chain(&friends).all(|one| one.body.z == Feet::ZERO);
        let (fighting_range, guards, hazards, ways, tolls) = default();
        let is_clever = planner.stats(who).abilities[Ability::Int as usize] >= CLEVER;
        let is_dire =
            their_threat * horizon > 0.5 * sum(&friends, |one| one.hp) || friends.iter().any(|one| one.is_down);
        let thrift = style.thrift
            * if is_dire {
                0.7
            } else if their_hp < MOPPING_UP * own_threat {
                5.0
            } else if horizon < 1.0 && planner.order.round > 1 && friends.iter().all(|one| one.hp > their_threat) {
                2.0
            } else {
                1.0
            };
        Self {
            me,
            style,
            thrift,
            is_dire,
            is_clever,
            has_lost_its_foes,
            worst_threat: foes.iter().map(|foe| foe.threat).fold(0.0, f64::max),
            foes,
            regrowing,
            friends,
            is_level,
            horizon,
            fighting_range,
            guards,
            hazards,
            ways,
            tolls,
        }
    }

    /// The walk to within `range` of a creature.
    pub fn way_to_strike(&self, planner: &Planner<'w>, target: Entity, range: Feet) -> Option<Winding> {
        self.ways.get(target, range, || {
            let way = movement::way_to_strike(planner, self.me.who, target, range)?;
            let provokers = movement::provokers(planner, self.me.who, &way);
            let blows = provokers.iter().filter_map(|foe| self.find(*foe)).map(|foe| foe.moves.strike).sum();
            Some(Winding { cost: way.cost(), end: way.end(), blows, ground: self.harm_on(planner, &way) })
        })
    }

    /// The damage of the zones that a way leads through.
    pub fn harm_on(&self, planner: &Planner<'w>, way: &movement::Way) -> f64 {
        let lines = way.lines(self.me.place.spot);
        self.hazards(planner).iter().map(|own| own.on_the_way(planner, self.me.body, lines.clone())).sum()
    }

    /// The zones that would harm it.
    pub fn hazards(&self, planner: &Planner<'w>) -> &[Hazard<'w>] {
        let fight = planner.fight;
        self.hazards
            .get_or_init(|| fight.zones.0.iter().filter_map(|zone| Hazard::of(fight, zone, self.me.who)).collect())
    }

    /// The foes who would strike at it for leaving their reach: the place of each in [`Self::foes`], and that reach.
    pub fn guards(&self, planner: &Planner) -> &[(usize, Feet)] {
        self.guards.get_or_init(|| {
            let is_free = planner.effective(self.me.who).has_flag(flags::DISENGAGED) || !planner.rules.map;
            let guard =
                |(index, foe): (usize, &Fighter)| Some((index, movement::threat_of(planner, foe.who, self.me.who)?));
            self.foes.iter().enumerate().filter(|_| !is_free).filter_map(guard).collect()
        })
    }

    pub fn fighting_range(&self, planner: &Planner) -> Option<Feet> {
        *self.fighting_range.get_or_init(|| planner.fighting_range(self.me.who, self.me.moves))
    }

    /// Whether foes that stand over a fallen friend have their turns or a legendary action before its turn, and would deal this much.
    pub fn would_fall_again(&self, fight: &Fight, friend: &Fighter, hp: f64) -> bool {
        let seats = &fight.order.seats;
        let Some(now) = seats.iter().position(|seat| Some(seat.id) == fight.order.turn) else { return false };
        let coming = seats[now + 1..].iter().chain(&seats[..now]).map(|seat| fight.anyone(seat.id));
        let first = coming.take_while(|who| *who != friend.who).filter(|who| fight.can_act(*who));
        let is_over_it =
            |foe: &&Fighter| !foe.is_friend && foe.place.is_within(fight.rules, Feet::new(10), friend.place);
        let in_turns: f64 = first.filter_map(|who| self.find(who)).filter(is_over_it).map(|foe| foe.threat).sum();
        let is_quick = |foe: &&Fighter| fight.reserves(foe.who).legendary_actions.left > 0 && fight.can_act(foe.who);
        let between: f64 = self.foes.iter().filter(is_over_it).filter(is_quick).map(|foe| foe.moves.strike).sum();
        in_turns.max(between) >= USUAL_HIT * hp
    }

    /// Whether no foe could strike its side in the next round.
    pub fn has_a_respite(&self, planner: &Planner) -> bool {
        planner.rules.map && self.foes.iter().all(|foe| is_turns_away(planner, foe, &self.friends))
    }

    /// Whether all of its foes are on the run from a spell.
    pub fn has_routed_its_foes(&self, fight: &Fight) -> bool {
        let runs = |foe: &Fighter| {
            foe.is_subdued && fight.can_act(foe.who) && fight.effective(foe.who).has_flag(flags::FRIGHTENED)
        };
        !self.foes.is_empty() && self.foes.iter().all(runs)
    }

    /// How much of a spell's time it can expect to hold on to it for.
    pub fn staying_power(&self) -> f64 {
        (self.me.hp / (2.0 * self.me.danger)).clamp(0.4, 1.0)
    }

    /// Whether leaving its place would draw a blow.
    pub fn is_guarded(&self, planner: &Planner) -> bool {
        self.guards(planner).iter().any(|(foe, reach)| self.foes[*foe].gap <= *reach)
    }

    pub fn everyone(&self) -> impl Iterator<Item = &Fighter<'w>> {
        self.foes.iter().chain(&self.friends)
    }

    pub fn find(&self, who: Entity) -> Option<&Fighter<'w>> {
        self.everyone().find(|one| one.who == who)
    }
}

/// Whether a foe that fights hand to hand could strike none of them in its next turn.
fn is_turns_away(planner: &Planner, foe: &Fighter, friends: &[Fighter]) -> bool {
    let charge = planner.speed(foe.who) + planner.effective(foe.who).reach.unwrap_or_default();
    !foe.moves.keeps_back && friends.iter().all(|friend| !friend.place.is_within(planner.rules, charge, foe.place))
}

/// How much of a round of their weapons the sturdiest foe would not feel.
fn shrugged_off(fight: &Fight, friends: &[Fighter], foes: &[Fighter]) -> f64 {
    let sturdiest = foes.iter().max_by(|one, other| one.hp.total_cmp(&other.hp));
    let Some(foe) = sturdiest.filter(|foe| !fight.resistances(foe.who).entries.is_empty()) else { return 0.0 };
    let lost = |friend: &Fighter| {
        let (tags, damage_type) = friend.blow(fight)?;
        Some(friend.threat * (1.0 - tags.share_taken(foe.who, damage_type)).max(0.0))
    };
    friends.iter().filter(|friend| !(friend.moves.casts && friend.moves.keeps_back)).filter_map(lost).sum()
}

/// The worth of what a foe's death would do to the others.
fn wake_of(fight: &Fight, foe: Entity, sides: [&[Fighter]; 2]) -> f64 {
    let worth = |(caught, damage): (Targets, f64)| {
        let gain = |one: &Fighter| {
            let lost = damage.min(one.hp) * one.price + if damage >= one.hp { one.threat } else { 0.0 };
            if one.is_friend { -lost - if one.is_down { A_DEATH } else { 0.0 } } else { lost }
        };
        sides.into_iter().flatten().filter(|one| one.who != foe && caught.contains(&one.who)).map(gain).sum::<f64>()
    };
    bursts_of(fight, foe).map(worth).sum()
}

/// Whether a side can know where a foe is. What the game master keeps secret has shown itself by the second round.
fn is_known(planner: &Planner, side: &[Fighter], foe: Entity) -> bool {
    let is_heard = |friend: Entity| {
        !planner.effective(foe).has_flag(flags::HIDING) && map::is_within(planner, friend, EARSHOT, foe)
    };
    (*planner.secrecy(foe) == Secrecy::Visible || planner.order.round > 1)
        && side
            .iter()
            .any(|friend| !friend.is_down && (modifiers::perceives(planner, friend.who, foe) || is_heard(friend.who)))
}
