//! Where a creature wants to stand: out of reach, out of harm, behind cover, or on its way to the fight or out of it.

use bevy::prelude::*;

use super::{
    choose::{Plan, Planner},
    moves::Moves,
    survey::{Fighter, Survey},
};
use crate::{
    data::schema::{Activation, Cover},
    rules::{
        access::Resolver,
        agenda::{Dose, GoodsTask, Resolution, TurnTask, Walk},
        creature::flags,
        map::{self, Body},
        movement,
    },
    units::{Degrees, Feet, Point, Ticks},
};

/// Someone who flees has got away once no foe is this near.
const OUT_OF_REACH: Feet = Feet::new(30);

pub struct Footing<'a, 'w> {
    pub planner: &'a Planner<'w>,
    pub survey: &'a Survey<'w>,
}

impl Footing<'_, '_> {
    fn reach_of(&self, foe: &Fighter) -> Option<Feet> {
        self.planner.effective(foe.who).reach.filter(|_| !foe.moves.is_ranged && self.planner.can_act(foe.who))
    }

    pub fn is_engaged(&self) -> bool {
        self.planner.rules.map
            && self.survey.foes.iter().any(|foe| self.reach_of(foe).is_some_and(|reach| foe.gap <= reach))
    }

    /// The damage that it can expect at a spot, and what it loses by being too far from the fight.
    fn risk(&self, spot: Point) -> f64 {
        let (fight, me) = (self.planner.fight, &self.survey.me);
        let body = Body::standing(fight, me.who, spot);
        let gap = |other: &Fighter| map::gap_from(fight, me.who, spot, other.who);
        let company = self.survey.friends.iter().filter(|friend| !friend.is_down).count().max(1) as f64;
        let from_foe = |foe: &Fighter| match self.reach_of(foe) {
            _ if !me.moves.is_ranged => 0.0,
            Some(reach) if gap(foe) <= reach => foe.threat,
            Some(reach) if gap(foe) <= reach + self.planner.speed(foe.who) => foe.threat / company.sqrt(),
            None if map::may_have_cover(fight) => {
                match map::cover_from(fight, foe.who, Body::of(fight, foe.who), me.who, body) {
                    Cover::None => foe.threat / company,
                    Cover::Half => 0.8 * foe.threat / company,
                    Cover::ThreeQuarters | Cover::Total => 0.6 * foe.threat / company,
                }
            }
            _ => 0.0,
        };
        let is_harmful =
            |zone: &&crate::rules::agenda::Zone| map::harms(fight, zone, me.who) && map::zone_holds(fight, zone, body);
        let hazards = fight.zones.0.iter().filter(is_harmful).count() as f64;
        let range = self.survey.fighting_range(self.planner).unwrap_or_default();
        let is_in_the_fight = self.survey.foes.iter().any(|foe| {
            gap(foe) <= range + if me.moves.is_ranged { Feet::ZERO } else { self.planner.speed(me.who) }
                && map::has_line_of_effect(fight, body, Body::of(fight, foe.who))
        });
        let nearest_friend = self.survey.friends.iter().skip(1).map(gap).min().unwrap_or_default();
        self.survey.foes.iter().map(from_foe).sum::<f64>()
            + hazards * (0.4 * me.max_hp).min(15.0)
            + if is_in_the_fight { 0.0 } else { 0.3 * me.threat }
            + 0.03 * (nearest_friend - Feet::new(30)).to_f64().max(0.0)
    }

    /// The spot within `most` that is better than its own by more than `toll`, if there is one.
    pub fn safest(&self, most: Feet, toll: f64, is_a_leap: bool) -> Option<Point> {
        let (fight, me) = (self.planner.fight, self.survey.me.who);
        let (here, now) = (fight.spot(me), self.risk(fight.spot(me)));
        if now <= toll + 0.5 || most < Feet::SQUARE {
            return None;
        }
        let away = self.survey.foes.first().map_or(0.0, |foe| fight.spot(foe.who).bearing(here).to_f64());
        let ways = [0.0, 45.0, -45.0, 90.0, -90.0, 135.0, -135.0, 180.0]
            .map(|turn| Degrees::from_f64((away + turn).rem_euclid(360.0)));
        let lengths = [most - Feet::new(1), Feet::from_f64(most.to_f64() / 2.0)];
        let is_on_the_map = |spot: &Point| {
            fight
                .encounter
                .bounds
                .is_none_or(|(from, to)| crate::data::schema::Outline::Rect(from, to).holds(*spot, Feet::ZERO))
        };
        let spots =
            lengths.into_iter().flat_map(|length| ways.map(|way| here.along(way, length))).filter(is_on_the_map);
        let mut better: Vec<_> =
            spots.map(|spot| (self.risk(spot) + 0.01 * here.distance(spot).to_f64(), spot)).collect();
        better.retain(|(risk, _)| risk + toll + 0.5 < now);
        better.sort_by(|one, other| one.0.total_cmp(&other.0));
        let can_get_there = |spot: &Point| match is_a_leap {
            true => map::has_line_of_effect(fight, Body::of(fight, me), Body::point(*spot)),
            false => movement::way_to(fight, me, *spot, None).is_ok_and(|way| way.cost() <= most),
        };
        better.into_iter().take(4).map(|(_, spot)| movement::landing_square(fight, me, spot)).find(can_get_there)
    }

    /// Walks to a safer spot, if one is worth the blows that leaving draws. Returns whether it does.
    pub fn step_away(&self, resolver: &mut Resolver, stride: Feet, parting_blows: f64) -> bool {
        let (fight, me) = (self.planner.fight, &self.survey.me);
        let has_a_reason = me.moves.is_ranged || !fight.zones.0.is_empty();
        let spot = has_a_reason.then(|| self.safest(stride, parting_blows, false)).flatten();
        let way = spot
            .and_then(|spot| movement::way_to(fight, me.who, spot, None).ok())
            .filter(|way| way.cost() > Feet::ZERO);
        way.map(|way| resolver.agenda.then(Resolution::Walk(Walk::along(fight.id(me.who), way, false)))).is_some()
    }

    /// Whether going up to this foe would put it ahead of sturdier friends.
    pub fn would_be_alone(&self, foe: Entity) -> bool {
        let is_sturdier = |friend: &Fighter| !friend.moves.is_ranged && friend.hp > 1.1 * self.survey.me.hp;
        let is_behind = |friend: &Fighter| map::gap(self.planner, friend.who, foe) > Feet::new(10);
        self.survey.friends.iter().any(is_sturdier) && self.survey.friends.iter().all(is_behind)
    }

    /// With nothing in reach, it goes for the fight: at a dash, unless that would leave it alone among foes.
    /// Returns whether it walks.
    pub fn close_in(&self, resolver: &mut Resolver, only: Option<Entity>, stride: Feet) -> bool {
        let (planner, me) = (self.planner, &self.survey.me);
        let is_feared = |foe: &Fighter| planner.givers_of(me.who, flags::FRIGHTENED).any(|feared| feared == foe.who);
        let foe = only.and_then(|only| self.survey.find(only)).or(self.survey.foes.iter().find(|foe| !is_feared(foe)));
        let Some((foe, range)) = foe.zip(self.survey.fighting_range(planner)) else { return false };
        if planner.can_strike(me.who, range, foe.who) {
            return false;
        }
        let (dash, is_early) = (stride + planner.speed(me.who), planner.order.round <= 2);
        let threat_of = |is_ranged: bool| -> f64 {
            self.survey.foes.iter().filter(|foe| foe.moves.is_ranged == is_ranged).map(|foe| foe.threat).sum()
        };
        let would_be_alone = self.would_be_alone(foe.who);
        let lets_them_come = (self.survey.style.waits && threat_of(true) < 0.5 * threat_of(false)) || would_be_alone;
        let their_reach = self.reach_of(foe).map(|reach| reach + planner.speed(foe.who) + Feet::SQUARE);
        let stops_at =
            their_reach.filter(|reach| is_early && lets_them_come && foe.gap >= *reach).unwrap_or(range).max(range);
        if foe.gap <= stops_at && stops_at > range {
            return false;
        }
        let dashes = stops_at == range || foe.gap - stops_at > stride;
        if dashes {
            resolver.agenda.then(GoodsTask::Spend(planner.id(me.who), Activation::Action));
        }
        planner.walk_up(resolver, me.who, foe.who, stops_at, if dashes { dash } else { stride });
        true
    }
}

impl<'w> Planner<'w> {
    /// Whether its side is down to the share of its HP at which it flees.
    fn has_lost_heart(&self, who: Entity, moves: &Moves) -> bool {
        moves.tactics.morale.is_some_and(|morale| {
            let side = self.roster.entities().filter(|other| self.are_friends(who, *other) && self.is_fighter(*other));
            let (left, whole) = side
                .filter_map(|friend| self.health(friend))
                .fold((0, 0), |(left, whole), health| (left + health.current(), whole + health.max()));
            left <= morale.ratio().of(whole)
        })
    }

    /// Plays the turn of someone whose morale is broken. Returns whether it is such a turn.
    pub(super) fn flee(&self, resolver: &mut Resolver, who: Entity, moves: &'w Moves) -> bool {
        let (id, dose) = (self.id(who), self.status(who).effect(flags::FLEEING));
        if dose.is_none() && !self.has_lost_heart(who, moves) {
            return false;
        }
        let nearest = self.sides.foes(self.identity(who).side()).min_by_key(|foe| map::gap(self, who, *foe));
        let exit =
            moves.all.iter().find(|own| own.travel.is_some_and(|travel| travel.leaves) && self.is_ready(who, own));
        let is_clear = dose.is_some_and(|dose| {
            dose.remaining.is_some_and(|left| left <= Ticks::ROUND)
                || nearest.is_none_or(|foe| map::gap(self, who, foe) > OUT_OF_REACH)
        });
        if is_clear || exit.is_some() || !self.rules.map {
            exit.inspect(|own| _ = Plan::at(own, who, 0.0).carry_out(resolver, who, false, false));
            resolver.note(who, || crate::rules::journal::Fact::Said("has fled the fight.".into()));
            resolver.agenda.soon(TurnTask::Withdraw(vec![id]));
            return true;
        }
        let fleeing = self.defs.get(|all| &all.effects, flags::FLEEING).filter(|_| dose.is_none());
        fleeing.inspect(|def| resolver.agenda.then(Dose::task(id, def, default())));
        let (here, dash) = (self.spot(who), self.stride(who) + self.speed(who));
        let away = nearest.map_or(0.0, |foe| self.spot(foe).bearing(here).to_f64());
        let ways = [0.0, 45.0, -45.0, 90.0, -90.0].into_iter().filter_map(|turn: f64| {
            let goal = here.along(Degrees::from_f64((away + turn).rem_euclid(360.0)), dash);
            movement::way_to(self, who, goal, None).ok()
        });
        resolver.agenda.then(GoodsTask::Spend(id, Activation::Action));
        for way in ways.take(1) {
            resolver.agenda.then(Resolution::Walk(Walk::along(id, movement::shortened(self, who, way, dash), true)));
        }
        true
    }
}
