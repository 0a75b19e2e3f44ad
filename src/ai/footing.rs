//! Where a creature wants to stand: out of reach, out of harm, behind cover, or on its way to the fight or out of it.

use bevy::prelude::*;

use super::{
    choose::{Plan, Planner},
    moves::{Moves, Role},
    rating::cost_of_crossing,
    survey::{Fighter, Survey},
};
use crate::{
    data::schema::{Activation, Cover},
    rules::{
        access::Resolver,
        agenda::{Dose, GoodsTask, Resolution, TurnTask, Walk, Zone},
        creature::flags,
        map::{self, Body},
        movement,
    },
    units::{Degrees, Feet, Point, Segment, Ticks},
};

/// Someone who flees has got away once no foe is this near.
const OUT_OF_REACH: Feet = Feet::new(30);

/// How much more damage counts when it would be the last.
const LETHAL: f64 = 10.0;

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

    /// What it loses by walking to within `range` of a creature: the blows of those whom it leaves or passes, and
    /// harmful ground.
    pub fn toll(&self, to: &Fighter, range: Feet) -> f64 {
        let (fight, me) = (self.planner.fight, &self.survey.me);
        let (here, length) = (fight.spot(me.who), to.gap - range);
        let line = Segment::new(here, here.towards(fight.spot(to.who), length));
        let blow = |&(foe, reach): &(usize, Feet)| {
            let foe = &self.survey.foes[foe];
            let reaches = |spot: Point| map::is_within_from(fight, me.who, spot, reach, foe.who);
            // A way that winds goes round those who merely stand on the line.
            let is_passed =
                || foe.gap < length + reach && !self.planner.ways_wind() && reaches(line.nearest_to(foe.body.spot));
            let is_left = foe.who != to.who && (foe.gap <= reach || is_passed()) && !reaches(line.to);
            if is_left { foe.moves.strike } else { 0.0 }
        };
        // A free blow also costs it the hold that it had on that foe.
        let blows = 2.0 * self.survey.guards(self.planner).iter().map(blow).sum::<f64>();
        self.peril(blows + self.cost_of_ground(line)) * me.price + 0.01 * to.gap.to_f64()
    }

    /// How much it minds taking this damage on its way.
    fn peril(&self, damage: f64) -> f64 {
        if damage < self.survey.me.hp { damage } else { LETHAL * damage }
    }

    /// The damage of the harmful zones that a straight walk would take it into.
    fn cost_of_ground(&self, line: Segment) -> f64 {
        let (fight, me) = (self.planner.fight, &self.survey.me);
        let crosses = |zone: &&Zone| {
            map::harms(fight, zone, me.who)
                && map::outline_of(fight, zone).meets(line)
                && !map::zone_holds(fight, zone, me.body)
        };
        fight.zones.0.iter().filter(crosses).map(|zone| cost_of_crossing(fight.defs, zone)).sum()
    }

    /// For a spot: the damage that it can expect there, and what it loses by being too far from the fight.
    fn risks(&self) -> impl Fn(Point) -> f64 {
        let (planner, survey, fight, me) = (self.planner, self.survey, self.planner.fight, &self.survey.me);
        let company = survey.friends.iter().filter(|friend| !friend.is_down).count().max(1) as f64;
        let reaches = |foe: &Fighter| self.reach_of(foe).map(|reach| (reach, reach + planner.speed(foe.who)));
        let foes: Vec<_> = survey.foes.iter().map(|foe| (foe, reaches(foe))).collect();
        let harmful = fight.zones.0.iter().filter(|zone| map::harms(fight, zone, me.who));
        let harmful: Vec<_> = harmful.map(|zone| (zone, cost_of_crossing(fight.defs, zone))).collect();
        let range = survey.fighting_range(planner).unwrap_or_default()
            + if me.moves.is_ranged { Feet::ZERO } else { planner.speed(me.who) };
        let blasts = survey.foes.iter().filter_map(|foe| foe.moves.blast).filter(|_| me.moves.is_ranged);
        let (blast, width) = blasts.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or_default();
        move |spot| {
            let (body, gap) = (Body::standing(fight, me.who, spot), |who| map::gap_from(fight, me.who, spot, who));
            let (mut risk, mut is_in_the_fight) = (0.0, false);
            for &(foe, reaches) in &foes {
                let gap = gap(foe.who);
                is_in_the_fight = is_in_the_fight || (gap <= range && map::has_line_of_effect(fight, body, foe.body));
                risk += match reaches {
                    _ if !me.moves.is_ranged => 0.0,
                    Some((reach, _)) if gap <= reach => foe.threat,
                    Some((_, charge)) if gap <= charge => foe.threat / company.sqrt(),
                    None if map::may_have_cover(fight) => match map::cover_from(fight, foe.who, foe.body, me.who, body)
                    {
                        Cover::None => foe.threat / company,
                        Cover::Half => 0.8 * foe.threat / company,
                        Cover::ThreeQuarters | Cover::Total => 0.6 * foe.threat / company,
                    },
                    _ => 0.0,
                };
            }
            risk += harmful
                .iter()
                .filter(|(zone, _)| map::zone_holds(fight, zone, body))
                .map(|(_, cost)| cost)
                .sum::<f64>();
            let nearest_friend = survey.friends.iter().skip(1).map(|friend| gap(friend.who)).min();
            // One area catches those who stand together.
            let is_bunched = nearest_friend.is_some_and(|gap| gap <= width);
            risk + if is_in_the_fight { 0.0 } else { 0.3 * me.threat }
                + if is_bunched { survey.style.spreads * blast } else { 0.0 }
                + 0.03 * (nearest_friend.unwrap_or_default() - Feet::new(30)).to_f64().max(0.0)
        }
    }

    /// The spot within `most` that is better than its own by more than `toll`, if there is one.
    pub fn safest(&self, most: Feet, toll: f64, is_a_leap: bool) -> Option<Point> {
        let (fight, me) = (self.planner.fight, self.survey.me.who);
        let risk = (most >= Feet::SQUARE).then(|| self.risks())?;
        let (here, now) = (fight.spot(me), risk(fight.spot(me)));
        if now <= toll + 0.5 {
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
        let on_the_way =
            |line: Segment| 0.01 * line.length().to_f64() + if is_a_leap { 0.0 } else { self.cost_of_ground(line) };
        let mut better: Vec<_> = spots.map(|spot| (risk(spot) + on_the_way(Segment::new(here, spot)), spot)).collect();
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
        let spot = has_a_reason.then(|| self.safest(stride, self.peril(parting_blows), false)).flatten();
        let way = spot
            .and_then(|spot| movement::way_to(fight, me.who, spot, None).ok())
            .filter(|way| way.cost() > Feet::ZERO);
        way.map(|way| resolver.agenda.then(Resolution::Walk(Walk::along(fight.id(me.who), way, false)))).is_some()
    }

    /// Whether going up to this foe would put it ahead of sturdier friends.
    pub fn would_be_alone(&self, foe: Entity) -> bool {
        let is_sturdier = |friend: &Fighter| !friend.moves.is_ranged && friend.hp > 1.1 * self.survey.me.hp;
        let is_behind = |friend: &Fighter| !map::is_within(self.planner, friend.who, Feet::new(10), foe);
        self.survey.friends.iter().any(is_sturdier) && self.survey.friends.iter().all(is_behind)
    }

    /// The nearest foe that is worth going up to.
    fn quarry(&self) -> Option<&Fighter<'_>> {
        let (planner, me) = (self.planner, &self.survey.me);
        let is_feared = |foe: &Fighter| planner.givers_of(me.who, flags::FRIGHTENED).any(|feared| feared == foe.who);
        let can_be_hurt = |foe: &&Fighter| {
            me.moves.all.iter().any(|own| own.role == Role::Harm && planner.worth_against(me.who, own, foe.who) > 0.01)
        };
        let mut open = self.survey.foes.iter().filter(|foe| !is_feared(foe) && !foe.is_driven_off);
        let best = open.clone().filter(|foe| !foe.can_wait).find(can_be_hurt);
        best.or_else(|| open.next())
    }

    /// With nothing in reach, it goes for the fight: at a dash, if it has its action and that would not leave it alone
    /// among foes. Returns whether it walks.
    pub fn close_in(&self, resolver: &mut Resolver, only: Option<Entity>, stride: Feet) -> bool {
        let (planner, me) = (self.planner, &self.survey.me);
        let foe = only.and_then(|only| self.survey.find(only)).or_else(|| self.quarry());
        let Some((foe, range)) = foe.zip(self.survey.fighting_range(planner)) else { return false };
        let has_action = !planner.economy(me.who).action;
        let here = planner.spot(me.who);
        let line = Segment::new(here, here.towards(foe.body.spot, (foe.gap - range).min(stride + stride)));
        let is_passing = |zone: &Zone| zone.remaining.is_some() && map::harms(planner, zone, me.who);
        let is_too_dear = || match has_action {
            // It waits for a spell to end, but not for the map to change.
            true => 2.0 * self.cost_of_ground(line) >= me.hp && planner.zones.0.iter().any(is_passing),
            false => self.toll(foe, range) > 1.0 || self.would_be_alone(foe.who),
        };
        if planner.can_strike(me.who, range, foe.who) || is_too_dear() {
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
        let dashes = has_action && (stops_at == range || foe.gap - stops_at > stride);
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
