//! Those who leave the fight: for lack of heart, or because they have been driven off.

use bevy::prelude::*;

use super::{
    moves::{Move, Moves},
    plan::Plan,
    planner::Planner,
    subdual::{is_an_exile, is_out_for_good},
    survey::CHASE,
};
use crate::{
    data::schema::Activation,
    rules::{
        access::Resolver,
        agenda::{Dose, Resolution, TurnTask, Walk},
        creature::{ActiveEffect, flags},
        journal::Fact,
        map,
        movement::{self, Way},
    },
    units::{Feet, Ratio, Ticks},
};

/// Someone who flees has got away once no foe is this near.
const OUT_OF_REACH: Feet = Feet::new(30);

impl<'w> Planner<'w> {
    #[inline(always)]
    pub(super) fn would_flee(&self, who: Entity, moves: &Moves) -> bool {
        !self.economy(who).action && self.has_lost_heart(who, moves) && self.can_run(who) && !self.is_cornered(who)
    }

    fn is_cornered(&self, who: Entity) -> bool {
        let is_upon_it = |foe: &Entity| map::has_barriers(self) && map::gap(self, who, *foe) <= OUT_OF_REACH;
        let foe = self.nearest_threat(who).filter(is_upon_it);
        foe.is_some_and(|foe| movement::way_off(self, who, foe, self.stride(who) + self.speed(who)).is_none())
    }

    /// Whether it is on the run, or its side is down to the share of its HP at which it flees.
    #[inline(always)]
    pub(super) fn has_lost_heart(&self, who: Entity, moves: &Moves) -> bool {
        self.effective(who).has_flag(flags::FLEEING)
            || moves.tactics.morale.is_some_and(|morale| self.is_side_down_to(who, morale.ratio()))
    }

    fn is_side_down_to(&self, who: Entity, share: Ratio) -> bool {
        let side = self.roster.entities().filter(|other| self.are_friends(who, *other) && self.is_fighter(*other));
        let (left, whole) = side
            .filter_map(|friend| self.health(friend))
            .fold((0, 0), |(left, whole), health| (left + health.current(), whole + health.max()));
        left <= share.of(whole)
    }

    pub(super) fn can_run(&self, who: Entity) -> bool {
        self.speed(who) > Feet::ZERO
    }

    fn nearest_threat(&self, who: Entity) -> Option<Entity> {
        self.sides.foes(self.identity(who).side()).min_by_key(|foe| map::gap(self, who, *foe))
    }

    /// Whether all who are left of its side are statues, exiles, or monsters that have run off in fear.
    pub(super) fn is_routed(&self, who: Entity) -> bool {
        let has_run_off = |one: &Entity| {
            self.effective(*one).has_flag(flags::FRIGHTENED)
                && !self.identity(*one).is_player()
                && self.economy(*one).moved > Feet::ZERO
                && self.nearest_threat(*one).is_some_and(|foe| map::gap(self, *one, foe) > CHASE + CHASE)
        };
        let is_out = |one: &Entity| {
            let is_from_a_foe =
                |dose: &ActiveEffect| dose.source.is_some_and(|id| !self.are_friends(*one, self.anyone(id)));
            let exiles = |dose: &ActiveEffect| is_an_exile(dose) && is_from_a_foe(dose);
            has_run_off(one) || self.status(*one).effects.iter().any(|dose| is_out_for_good(dose) || exiles(dose))
        };
        let side = || self.sides.friends(self.identity(who).side()).iter();
        self.can_act_on(who) && is_out(&who) && side().filter(|friend| self.can_act_on(**friend)).all(is_out)
    }

    pub(super) fn leave(&self, resolver: &mut Resolver, who: Entity) {
        let is_afoot = (self.can_act(who) && !self.is_absent(who)) || self.economy(who).moved > Feet::ZERO;
        resolver.note(who, || Fact::Said(if is_afoot { "has fled the fight." } else { "is out of the fight." }.into()));
        resolver.agenda.soon(TurnTask::Withdraw(vec![self.id(who)]));
    }

    /// A teleport that takes it some of a way, for a bonus action.
    fn leap_along(&self, who: Entity, moves: &'w Moves, way: &Way) -> Option<Plan<'w>> {
        let is_at_hand = |own: &&Move| {
            own.travel.is_some_and(|travel| travel.blinks)
                && own.action.activation() == Activation::Bonus
                && self.has_turn_for(who, own, false)
                && self.is_ready(who, own)
        };
        let (own, here, end) = (moves.all.iter().find(is_at_hand)?, self.spot(who), way.end()?);
        let spot = here.towards(end, here.distance(end).min(own.range? - Feet::SQUARE));
        self.leap(who, own, spot)
    }

    /// Plays the turn of someone whose morale is broken. Returns whether there is more to do.
    pub(super) fn flee(&self, resolver: &mut Resolver, who: Entity, moves: &'w Moves) -> bool {
        let (id, dose) = (self.id(who), self.status(who).effect(flags::FLEEING));
        let nearest = self.nearest_threat(who);
        let exit =
            moves.all.iter().find(|own| own.travel.is_some_and(|travel| travel.leaves) && self.is_ready(who, own));
        let is_clear = dose.is_some_and(|dose| {
            dose.remaining.is_some_and(|left| left <= Ticks::ROUND)
                || nearest.is_none_or(|foe| map::gap(self, who, foe) > OUT_OF_REACH)
        });
        if is_clear || exit.is_some() || !self.rules.map {
            exit.inspect(|own| _ = Plan::at(own, who, 0.0).carry_out(resolver, who, false, false));
            self.leave(resolver, who);
            return false;
        }
        let way = nearest.and_then(|foe| movement::way_off(self, who, foe, self.stride(who) + self.speed(who)));
        let is_at_hand = |own: &&Move| own.slips_away() && !self.economy(who).bonus && self.is_ready(who, own);
        let draws_blows = || way.as_ref().is_some_and(|way| !movement::provokers(self, who, way).is_empty());
        if let Some(own) = moves.all.iter().find(is_at_hand).filter(|_| draws_blows()) {
            Plan::disengaging(own, who).carry_out(resolver, who, false, false);
            return true;
        }
        if let Some(leap) = way.as_ref().filter(|_| draws_blows()).and_then(|way| self.leap_along(who, moves, way)) {
            leap.carry_out(resolver, who, false, false);
            return true;
        }
        let fleeing = self.defs.get(|all| &all.effects, flags::FLEEING).filter(|_| dose.is_none());
        fleeing.inspect(|def| resolver.agenda.then(Dose::task(id, def, default())));
        if let Some(way) = way {
            self.dash(resolver, who);
            resolver.agenda.then(Resolution::Walk(Walk::along(id, way, true)));
        }
        false
    }
}
