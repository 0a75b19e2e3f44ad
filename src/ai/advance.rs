//! Going to the fight, or to a dying friend, when nothing is in reach.

use bevy::prelude::*;

use super::{
    fighter::Fighter,
    footing::{Footing, NEAR},
    hazard::Hazard,
    moves::{Move, Role},
    survey::Winding,
};
use crate::{
    rules::{
        access::Resolver,
        creature::{Life, flags},
        map, movement,
    },
    units::{Feet, Segment},
};

/// For this many rounds it would rather wait for a spell to end than lose half of its HP in it.
const PATIENCE: u32 = 10;

/// A way of more than so many times its speed is a long one.
const DETOUR: f64 = 3.0;

impl Footing<'_, '_> {
    /// Whether going up to this foe would put a character ahead of sturdier friends. Monsters rush in.
    pub fn would_be_alone(&self, foe: Entity) -> bool {
        let is_sturdier = |friend: &Fighter| !friend.moves.is_ranged && friend.hp > 1.1 * self.survey.me.hp;
        // An expert knows when it can stand there, and so does anyone whom the foes would be long in felling.
        let is_frail = || self.survey.me.hp < 2.5 * self.threat_near(self.planner.spot(foe));
        let is_wary = self.survey.me.moves.keeps_back || (!self.survey.style.reads_threat && is_frail());
        is_wary && self.survey.friends.iter().any(is_sturdier) && self.would_be_first(foe)
    }

    /// Whether it is a character, and nobody of its side is near this foe yet.
    pub fn would_be_first(&self, foe: Entity) -> bool {
        let (rules, there) = (self.planner.rules, map::Standpoint::of(self.planner, foe));
        self.planner.identity(self.survey.me.who).is_player()
            && self.survey.friends.iter().all(|friend| !friend.place.is_within(rules, Feet::new(10), there))
    }

    /// Whether someone with no cantrip for a foe may as well take its blade to it, since a friend keeps it busy.
    pub fn may_join_in(&self, foe: &Fighter) -> bool {
        let me = &self.survey.me;
        me.hp > 2.0 * foe.threat && self.is_held_up(foe) && !me.can_hurt_with(self.planner, foe, Move::is_a_cantrip)
    }

    /// Whether a walk to this foe would take it more than a move away from a far worse one, which is upon its friends.
    pub fn would_desert(&self, foe: &Fighter) -> bool {
        let (planner, survey) = (self.planner, self.survey);
        let is_left = |worse: &Fighter| {
            worse.threat > 2.0 * foe.threat
                && worse.gap < foe.gap
                && !worse.can_wait
                && !worse.place.is_within(planner.rules, planner.speed(survey.me.who) + Feet::SQUARE, foe.place)
                && self.company().any(|friend| friend.place.is_within(planner.rules, NEAR, worse.place))
        };
        survey.foes.iter().any(is_left)
    }

    /// The nearest foe that is worth going up to.
    fn quarry(&self, range: Feet) -> Option<&Fighter<'_>> {
        let (planner, me) = (self.planner, &self.survey.me);
        let is_feared = |foe: &Fighter| self.is_afraid_of(me.place.spot.towards(foe.place.spot, Feet::SQUARE));
        let is_swallowed = |foe: &Fighter| planner.effective(foe.who).has_flag(flags::ENCLOSED);
        let mut open =
            self.survey.foes.iter().filter(|foe| !is_feared(foe) && !foe.is_driven_off && !is_swallowed(foe));
        let way_to = |foe: &&Fighter| self.survey.way_to_strike(planner, foe.who, range).map(|way| way.cost);
        let nearest = open.clone().filter(|foe| !foe.can_wait && me.can_hurt(planner, foe)).take(3);
        let mut reachable = nearest.filter(|foe| !planner.ways_wind() || way_to(foe).is_some());
        // Beyond a wall, the nearest may be the longest walk away.
        let best = if map::has_barriers(planner) { reachable.min_by_key(way_to) } else { reachable.next() };
        best.or_else(|| open.next())
    }

    /// A caster who has its action still to use need go no nearer than this, though its weapon may do more.
    fn cantrip_range(&self) -> Feet {
        let (planner, me) = (self.planner, &self.survey.me);
        let is_a_cantrip = |own: &&Move| own.role == Role::Harm && own.is_a_cantrip();
        let is_of_use = |own: &&Move| self.survey.foes.iter().any(|foe| planner.would_hurt(me.who, own, foe.who));
        let cantrips = me.moves.all.iter().filter(|_| me.moves.keeps_back).filter(is_a_cantrip).filter(is_of_use);
        cantrips.filter_map(|own| own.range).max().unwrap_or_default().min(Feet::new(30))
    }

    /// Someone who can hurt no foe runs to a friend who is dying. Returns whether it does.
    pub fn go_to_the_dying(&self, resolver: &mut Resolver, stride: Feet) -> bool {
        let (planner, survey) = (self.planner, self.survey);
        let is_dying = |friend: &&Fighter| *planner.life(friend.who) == Life::Unconscious;
        let is_in_reach = |friend: &&Fighter| {
            friend.gap > Feet::SQUARE
                && self.toll(friend, Feet::SQUARE) < survey.me.hp * survey.me.price
                && (!planner.ways_wind() || survey.way_to_strike(planner, friend.who, Feet::SQUARE).is_some())
        };
        let is_idle = || {
            let mut foes = survey.foes.iter().filter(|foe| !planner.is_charmed_by(survey.me.who, foe.who));
            !foes.any(|foe| survey.me.can_hurt(planner, foe))
        };
        let dying =
            survey.friends.iter().find(is_dying).filter(|_| survey.is_clever && stride > Feet::ZERO && is_idle());
        let Some(friend) = dying.filter(is_in_reach) else { return false };
        planner.dash(resolver, survey.me.who);
        planner.walk_up(resolver, survey.me.who, friend.who, Feet::SQUARE, stride + planner.speed(survey.me.who));
        true
    }

    /// With nothing in reach, it goes for the fight: at a dash, if it has its action and that would not leave it alone
    /// among foes. Returns whether it walks.
    pub fn close_in(&self, resolver: &mut Resolver, only: Option<Entity>, stride: Feet) -> bool {
        let (planner, me) = (self.planner, &self.survey.me);
        let Some(range) = self.survey.fighting_range(planner).map(|range| range.max(self.cantrip_range())) else {
            return false;
        };
        let Some(foe) = only.and_then(|only| self.survey.find(only)).or_else(|| self.quarry(range)) else {
            return false;
        };
        if planner.can_strike(me.who, range, foe.who) || self.is_proof_against_all(foe) {
            return false;
        }
        let has_action = !planner.economy(me.who).action;
        let is_too_dear = match has_action {
            true => self.is_too_dear_to_dash(foe, range, stride),
            false => {
                movement::dragged(planner, me.who).next().is_some()
                    || me.hp <= self.threat_met_at(foe)
                    || (planner.status(me.who).concentration.is_some() && self.holds_foes_back())
                    // It has kept off such a foe to strike, and will again.
                    || (self.backlash(foe, 1.0) > 0.0 && me.moves.all.iter().chain(&me.moves.thrown).any(|own| own.is_missile))
                    || self.toll(foe, range) > 1.0
                    || self.leads_into_harm(foe, range)
                    || self.would_be_alone(foe.who)
            }
        };
        let Some(stops_at) = (!is_too_dear).then(|| self.stopping_distance(foe, range)).flatten() else { return false };
        let cost = match planner.ways_wind() {
            true => self.survey.way_to_strike(planner, foe.who, stops_at).map(|way| way.cost),
            false => Some(foe.gap - stops_at),
        };
        // From the second rank it would rather wait for a gap than take a long way round.
        let is_next_in_line = |cost: &Feet| {
            let is_there = |friend: &Fighter| planner.can_strike(friend.who, Feet::SQUARE, foe.who);
            foe.gap <= NEAR && cost.to_f64() > DETOUR * planner.speed(me.who).to_f64() && self.company().any(is_there)
        };
        let Some(cost) = cost.filter(|cost| !is_next_in_line(cost)) else { return false };
        let is_a_stroll = cost > Feet::ZERO && cost <= stride && (stops_at > range || !planner.has_rooms());
        let dashes = has_action && !is_a_stroll;
        if dashes {
            planner.dash(resolver, me.who);
        }
        let budget = if dashes { stride + planner.speed(me.who) } else { stride };
        planner.walk_up(resolver, me.who, foe.who, stops_at, budget);
        true
    }

    /// Whether the squares of the real way to a foe cross a harmful zone that the straight line misses.
    fn leads_into_harm(&self, foe: &Fighter, range: Feet) -> bool {
        let (planner, survey) = (self.planner, self.survey);
        let is_harmful = |way: Winding| way.ground > 0.0 || way.end.is_some_and(|end| self.cost_of_settling(end) > 0.0);
        !survey.hazards(planner).is_empty()
            && planner.ways_wind()
            && survey.way_to_strike(planner, foe.who, range).is_some_and(is_harmful)
    }

    /// Whether it has company, and none of them can hurt this foe, so that standing in its way gains nothing.
    fn is_proof_against_all(&self, foe: &Fighter) -> bool {
        let may_hurt = |one: &Fighter| {
            !one.moves.can_harm() || one.can_hurt_with(self.planner, foe, |own| self.planner.can_count_on(one.who, own))
        };
        self.company().next().is_some() && !may_hurt(&self.survey.me) && !self.company().any(may_hurt)
    }

    /// What it would have to stand in a round beside a foe. Where friends are there already, they share the others.
    fn threat_met_at(&self, foe: &Fighter) -> f64 {
        let is_there = |friend: &Fighter| friend.place.is_within(self.planner.rules, NEAR, foe.place);
        let is_first = self.planner.identity(self.survey.me.who).is_player() && !self.company().any(is_there);
        if is_first { self.threat_near(foe.place.spot) } else { foe.threat }
    }

    /// Whether it would stop short of a foe, though it could get there at a dash.
    pub fn hangs_back(&self, foe: &Fighter, range: Feet) -> bool {
        self.would_be_alone(foe.who) && self.stopping_distance(foe, range) != Some(range)
    }

    /// Whether the spell that it holds keeps a foe from acting.
    fn holds_foes_back(&self) -> bool {
        let (planner, me) = (self.planner, Some(self.planner.id(self.survey.me.who)));
        let is_under_it = |foe: &Fighter| planner.status(foe.who).effects.iter().any(|dose| dose.concentration == me);
        self.survey.foes.iter().any(|foe| !planner.can_act(foe.who) && is_under_it(foe))
    }

    pub(super) fn company(&self) -> impl Iterator<Item = &Fighter<'_>> {
        self.survey.friends.iter().skip(1).filter(|friend| self.planner.can_act(friend.who))
    }

    fn is_too_dear_to_dash(&self, foe: &Fighter, range: Feet, stride: Feet) -> bool {
        let (planner, me, dash) = (self.planner, &self.survey.me, stride + stride);
        let way = planner.ways_wind().then(|| self.survey.way_to_strike(planner, foe.who, range)).flatten();
        let straight = me.place.spot.towards(foe.body.spot, (foe.gap - range).min(dash));
        let end = way.filter(|way| way.cost <= dash).and_then(|way| way.end).unwrap_or(straight);
        let crossing = way.map_or_else(|| self.cost_of_ground(Segment::new(me.place.spot, end)), |way| way.ground);
        let ground = crossing + self.cost_of_staying(end);
        if !me.can_hurt(planner, foe) {
            // It can only stand in that foe's way, which is for the sturdy.
            let is_frail =
                me.moves.can_harm() && (me.hp < 2.0 * foe.threat || planner.status(me.who).concentration.is_some());
            return ground > 0.0 || ((me.moves.keeps_back || is_frail) && self.company().next().is_some());
        }
        let is_patient = planner.order.round <= PATIENCE;
        // A character whom one round would fell leaves that foe to the archers, and does not run up to it empty-handed.
        let leaves_it = is_patient
            && me.hp < foe.threat
            && planner.identity(me.who).is_player()
            && range <= NEAR
            && (stride + range < foe.gap && foe.gap <= dash + range)
            && self.company().any(|friend| friend.moves.keeps_back);
        // It waits for a spell to end, but not for the map to change.
        let is_passing = |hazard: &Hazard| hazard.zone.remaining.is_some();
        // Foes who stand in it themselves have to come out.
        let holds_the_foe = |hazard: &Hazard| map::zone_has(planner, hazard.zone, foe.who);
        let bearable = match is_patient {
            // Waiting is no safer for one who is alone, and shot at.
            true if self.company().next().is_none() && self.survey.foes.iter().any(|foe| foe.moves.keeps_back) => {
                2.0 * me.hp
            }
            true if self.survey.hazards(planner).iter().any(holds_the_foe) && !foe.moves.keeps_back => me.hp / 8.0,
            true => me.hp / 2.0,
            false => me.hp,
        };
        leaves_it || ((ground >= bearable || crossing >= me.hp) && self.survey.hazards(planner).iter().any(is_passing))
    }

    /// How near it goes. As a fight opens it may wait outside the foe's charge or, with none, where it stands.
    fn stopping_distance(&self, foe: &Fighter, range: Feet) -> Option<Feet> {
        let (planner, survey) = (self.planner, self.survey);
        let threat_of = |shoots: bool| -> f64 {
            survey.foes.iter().filter(|foe| foe.moves.keeps_back == shoots).map(|foe| foe.threat).sum()
        };
        let would_be_mobbed = planner.identity(survey.me.who).is_player()
            && threat_of(false) >= survey.me.hp
            && survey.friends.iter().all(|friend| friend.place.gap(planner.rules, foe.place) > NEAR);
        let lets_them_come = planner.order.round <= 2
            && (survey.style.waits || would_be_mobbed || self.would_be_alone(foe.who))
            && threat_of(true) < 0.5 * threat_of(false);
        let charge = self.reach_of(foe).map(|reach| reach + planner.speed(foe.who) + Feet::SQUARE);
        match charge.filter(|charge| foe.gap + Feet::SQUARE > *charge) {
            _ if !lets_them_come => Some(range),
            Some(charge) if charge > range => (foe.gap >= charge + Feet::SQUARE).then_some(charge),
            None if would_be_mobbed && range <= NEAR && self.company().next().is_some() => None,
            _ => Some(range),
        }
    }
}
