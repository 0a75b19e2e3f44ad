//! Dashes, teleports and disengaging, which take a creature to where its action is worth more.

use super::Tactician;
use crate::{
    ai::{
        choice::Approach,
        fighter::Fighter,
        footing::{Footing, NEAR},
        moves::{Move, Role},
        plan::Plan,
    },
    data::schema::Activation,
    rules::{access::Resolver, actions, creature::flags, map, modifiers::Scope},
    units::Feet,
};

impl<'w> Tactician<'_, 'w> {
    /// Gets out of reach before it acts. Returns whether it does.
    pub(super) fn break_away(&self, resolver: &mut Resolver, footing: &Footing<'_, 'w>, stride: Feet) -> bool {
        match self.survey.is_guarded(self.planner).then(|| self.way_out(footing, stride)).flatten() {
            Some(plan) => self.prepare(resolver, &plan),
            None => !self.can_fell_its_guard() && footing.step_away(resolver, stride),
        }
    }

    /// Whether the one foe that would strike at it for leaving is so weak that it had better act first.
    fn can_fell_its_guard(&self) -> bool {
        let guards = self.survey.guards(self.planner).iter().map(|&(foe, reach)| (&self.survey.foes[foe], reach));
        let mut beside = guards.filter(|(foe, reach)| foe.gap <= *reach).map(|(foe, _)| foe);
        beside.next().is_some_and(|foe| foe.hp <= 0.5 * self.survey.me.threat) && beside.next().is_none()
    }

    /// What lets it leave once it has struck, if it should and has somewhere better to be.
    pub(super) fn way_back(&self, footing: &Footing<'_, 'w>, stride: Feet) -> Option<Plan<'w>> {
        let wants_out =
            self.survey.me.moves.slips_away && footing.shuns_melee() && self.survey.is_guarded(self.planner);
        wants_out.then(|| self.way_out(footing, stride)).flatten()
    }

    /// What spares it the blows that a walk would draw, if that costs it only a bonus action.
    pub(super) fn way_past(&self, walk: Approach) -> Option<Plan<'w>> {
        let (planner, me) = (self.planner, &self.survey.me);
        let draws_blows =
            || self.survey.way_to_strike(planner, walk.target, walk.range).is_some_and(|way| way.blows > 0.0);
        let is_guarded = me.moves.slips_away && walk.toll > 1.0 && !self.survey.guards(planner).is_empty();
        let quick = self.ready(&me.moves.all, false, |own| is_guarded && own.slips_away()).next();
        quick.filter(|_| draws_blows()).map(|own| self.disengaging(own))
    }

    fn disengaging(&self, own: &'w Move) -> Plan<'w> {
        Plan::disengaging(own, self.survey.me.who)
    }

    /// What gets it out of reach without its action.
    fn way_out(&self, footing: &Footing<'_, 'w>, stride: Feet) -> Option<Plan<'w>> {
        let me = self.survey.me;
        let mut quick = self
            .ready(&me.moves.all, false, |own| own.travel.is_some() && own.action.activation() != Activation::Action);
        quick.find_map(|own| match own.travel {
            Some(travel) if travel.disengages && stride > Feet::SQUARE => {
                footing.safest(stride, true).map(|_| self.disengaging(own))
            }
            Some(travel) if travel.blinks && (own.action.spell.is_none() || self.is_worth_a_slot(footing, own)) => {
                self.planner.leap(me.who, own, footing.safest(own.range?, true)?)
            }
            _ => None,
        })
    }

    /// Whether the blows at hand could fell it, a leap would spare it them, and it could still do something from there.
    fn is_worth_a_slot(&self, footing: &Footing, spell: &Move) -> bool {
        let (planner, survey, me) = (self.planner, &self.survey, &self.survey.me);
        let leap = spell.range.unwrap_or_default();
        // One whose only slots are high ones waits until the next round could fell it.
        let slot = actions::slot_for(planner, me.who, &spell.action, None).ok().flatten();
        let thrift = if slot.is_some_and(|slot| spell.action.upcast(Some(slot)) > 1) { 0.5 } else { 1.0 };
        let is_shaken_off = |foe: &Fighter| {
            let is_busy = || {
                survey
                    .friends
                    .iter()
                    .skip(1)
                    .any(|friend| !friend.is_down && friend.place.is_within(planner.rules, NEAR, foe.place))
            };
            footing.reach_of(foe).is_none_or(|reach| {
                foe.gap > reach || reach + planner.speed(foe.who) < leap + self.stride() || is_busy()
            })
        };
        let is_for_afar = |own: &Move| !own.takes_a_slot() && own.range > Some(NEAR);
        // Whoever is held fast is hit more often, and hits less.
        let rounds = match planner.effective(me.who).has_flag(flags::RESTRAINED) {
            true => 4.0,
            false if footing.is_crowded_at(me.place.spot) => 2.0,
            false => 1.0,
        };
        // It would only walk back to tend that one.
        let is_needed =
            |friend: &Fighter| friend.gap <= Feet::SQUARE && !friend.is_down && !planner.can_act(friend.who);
        me.hp < thrift * rounds * footing.menace()
            && !survey.friends.iter().any(is_needed)
            && (planner.speed(me.who) == Feet::ZERO || survey.foes.iter().all(is_shaken_off))
            && survey.foes.iter().any(|foe| me.can_hurt_with(planner, foe, is_for_afar))
    }

    /// What takes it far enough, without its action, for a much better one.
    pub(super) fn way_in(&self, footing: &Footing, worth: f64, stride: Feet) -> Option<Plan<'w>> {
        let (planner, me) = (self.planner, self.survey.me);
        let is_far = self.survey.foes.first().is_some_and(|nearest| nearest.gap > stride + Feet::SQUARE);
        let is_content = worth > 0.6 * me.threat && (me.moves.keeps_back || !is_far);
        if !planner.rules.map || me.moves.tactics.hold_ground || is_content {
            return None;
        }
        let is_a_way = |own: &Move| {
            own.travel.is_some() && own.role != Role::Heal && Scope::of(planner, me.who).allows(&own.action.deserves)
        };
        self.ready(&me.moves.all, false, is_a_way).find_map(|own| {
            let travel = own.travel.filter(|travel| travel.blinks || travel.dashes)?;
            let more = if travel.blinks { own.range? } else { planner.speed(me.who) };
            let is_quick = own.action.activation() != Activation::Action;
            let has_cast = is_quick && own.takes_a_slot();
            let actions = self
                .candidates(|own| own.action.activation() == Activation::Action && !(has_cast && own.takes_a_slot()));
            let best = self.options(stride + more).of(actions, false).into_iter().next()?;
            let is_free = own.action.spell.is_none() && own.action.uses.is_none();
            // With nothing else for its action, it would only dash to the same spot.
            let margin =
                if worth == 0.0 && !own.takes_a_slot() { self.survey.thrift } else { 2.0 + 2.0 * self.survey.thrift };
            let is_better = best.plan.worth > if is_free { 1.1 * worth } else { 1.5 * worth + margin };
            let Approach { target, range, .. } =
                best.walk.filter(|_| if is_quick { is_better } else { worth == 0.0 })?;
            // Someone who fights from afar does not leap into reach.
            let is_rash = |foe: &Fighter| {
                range <= NEAR && ((me.moves.is_ranged && !footing.may_join_in(foe)) || footing.hangs_back(foe, range))
            };
            if self.survey.find(target).is_some_and(|foe| foe.is_driven_off || is_rash(foe)) {
                return None;
            } else if !travel.blinks {
                return (is_quick && self.is_feasible(&best, stride + more)).then(|| Plan::at(own, me.who, 0.0));
            }
            let (here, gap) = (planner.spot(me.who), map::gap(planner, me.who, target));
            let spot = here.towards(planner.spot(target), (gap - range + Feet::new(1)).min(more - Feet::SQUARE));
            (gap > range && (is_quick || more > stride + stride)).then(|| planner.leap(me.who, own, spot))?
        })
    }
}
