//! Going to the fight, or to a dying friend, when nothing is in reach.

use bevy::prelude::*;

use super::{
    footing::{Footing, NEAR},
    hazard::Hazard,
    moves::{Move, Role},
    survey::Fighter,
};
use crate::{
    rules::{access::Resolver, creature::Life, map, movement},
    units::{Feet, Segment},
};

/// For this many rounds it would rather wait for a spell to end than lose half of its HP in it.
const PATIENCE: u32 = 10;

impl Footing<'_, '_> {
    /// Whether going up to this foe would put a character ahead of sturdier friends. Monsters rush in.
    pub fn would_be_alone(&self, foe: Entity) -> bool {
        let is_sturdier = |friend: &Fighter| !friend.moves.is_ranged && friend.hp > 1.1 * self.survey.me.hp;
        let (rules, there) = (self.planner.rules, map::Standpoint::of(self.planner, foe));
        let is_behind = |friend: &Fighter| !friend.place.is_within(rules, Feet::new(10), there);
        // An expert knows when it can stand there, and so does anyone whom the foes would be long in felling.
        let is_frail = || self.survey.me.hp < 2.5 * self.threat_near(there.spot);
        let is_wary = self.survey.me.moves.keeps_back || (!self.survey.style.reads_threat && is_frail());
        is_wary
            && self.planner.identity(self.survey.me.who).is_player()
            && self.survey.friends.iter().any(is_sturdier)
            && self.survey.friends.iter().all(is_behind)
    }

    /// The nearest foe that is worth going up to.
    fn quarry(&self, range: Feet) -> Option<&Fighter<'_>> {
        let (planner, me) = (self.planner, &self.survey.me);
        let is_feared = |foe: &Fighter| self.is_afraid_of(me.place.spot.towards(foe.place.spot, Feet::SQUARE));
        let mut open = self.survey.foes.iter().filter(|foe| !is_feared(foe) && !foe.is_driven_off);
        let has_a_way =
            |foe: &&Fighter| !planner.ways_wind() || self.survey.way_to_strike(planner, foe.who, range).is_some();
        let best = open.clone().filter(|foe| !foe.can_wait && me.can_hurt(planner, foe)).take(3).find(has_a_way);
        best.or_else(|| open.next())
    }

    /// A caster who has its action still to use need go no nearer than this, though its weapon may do more.
    fn cantrip_range(&self) -> Feet {
        let (planner, me) = (self.planner, &self.survey.me);
        let is_a_cantrip = |own: &&Move| own.role == Role::Harm && own.is_a_cantrip();
        let is_of_use =
            |own: &&Move| self.survey.foes.iter().any(|foe| planner.worth_against(me.who, own, foe.who) > 0.01);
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
        let is_idle = || !survey.foes.iter().any(|foe| survey.me.can_hurt(planner, foe));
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
        if planner.can_strike(me.who, range, foe.who) {
            return false;
        }
        let has_action = !planner.economy(me.who).action;
        let here = planner.spot(me.who);
        let way_to = |range: Feet| planner.ways_wind().then(|| self.survey.way_to_strike(planner, foe.who, range));
        let end = way_to(range).flatten().filter(|way| way.cost <= stride + stride).and_then(|way| way.end);
        let line =
            Segment::new(here, end.unwrap_or(here.towards(foe.body.spot, (foe.gap - range).min(stride + stride))));
        let has_company = self.survey.friends.iter().skip(1).any(|friend| planner.can_act(friend.who));
        let is_a_character = planner.identity(me.who).is_player();
        let is_passing = |hazard: &Hazard| hazard.zone.remaining.is_some();
        let bearable = if planner.order.round <= PATIENCE { me.hp / 2.0 } else { me.hp };
        let is_too_dear = || match has_action {
            true if !me.can_hurt(planner, foe) => {
                (me.moves.keeps_back && has_company) || self.cost_of_ground(line) + self.cost_of_staying(line.to) > 0.0
            }
            // A character whom one round would fell leaves the first blow to the others.
            true if me.hp < foe.threat
                && has_company
                && is_a_character
                && range <= NEAR
                && foe.gap > stride + range =>
            {
                foe.gap <= stride + stride + range && planner.order.round <= PATIENCE
            }
            // It waits for a spell to end, but not for the map to change.
            true => {
                self.cost_of_ground(line) + self.cost_of_staying(line.to) >= bearable
                    && self.survey.hazards(planner).iter().any(is_passing)
            }
            false if movement::dragged(planner, me.who).next().is_some() => true,
            false => me.hp < foe.threat || self.toll(foe, range) > 1.0 || self.would_be_alone(foe.who),
        };
        if is_too_dear() {
            return false;
        }
        let (dash, is_early) = (stride + planner.speed(me.who), planner.order.round <= 2);
        let threat_of = |shoots: bool| -> f64 {
            self.survey.foes.iter().filter(|foe| foe.moves.keeps_back == shoots).map(|foe| foe.threat).sum()
        };
        let would_be_mobbed = is_a_character
            && threat_of(false) >= me.hp
            && self.survey.friends.iter().all(|friend| friend.place.gap(planner.rules, foe.place) > NEAR);
        let lets_them_come = (self.survey.style.waits || would_be_mobbed || self.would_be_alone(foe.who))
            && threat_of(true) < 0.5 * threat_of(false);
        let their_reach = self.reach_of(foe).map(|reach| reach + planner.speed(foe.who) + Feet::SQUARE);
        let waits_at = their_reach.filter(|reach| is_early && lets_them_come && foe.gap + Feet::SQUARE > *reach);
        if would_be_mobbed && has_company && is_early && lets_them_come && waits_at.is_none() && range <= NEAR {
            return false;
        }
        let stops_at = waits_at.unwrap_or(range).max(range);
        if foe.gap < stops_at + Feet::SQUARE && stops_at > range {
            return false;
        }
        let cost = match way_to(stops_at) {
            Some(None) => return false,
            Some(Some(way)) => way.cost,
            None => foe.gap - stops_at,
        };
        let is_a_stroll = (Feet::new(1)..=stride).contains(&cost) && (stops_at > range || !planner.has_rooms());
        let dashes = has_action && !is_a_stroll;
        if dashes {
            planner.dash(resolver, me.who);
        }
        planner.walk_up(resolver, me.who, foe.who, stops_at, if dashes { dash } else { stride });
        true
    }
}
